about: Two threads take two mutexes in opposite orders. Some schedules deadlock.
mutexes: [left, right]
coroutines:
  main:
    - {thread: both, with: {first: left, second: right}, as: one}
    - {thread: both, with: {first: right, second: left}, as: other}
  both:
    - hold: $first
      do: [{hold: $second, do: [log: has both]}]
expect:
  outcomes: 2
  sometimes:
    - {end: done, states: {one: ok, other: ok}}
    - {end: deadlock, states: {one: pending, other: pending}}
  findings: [deadlock]
