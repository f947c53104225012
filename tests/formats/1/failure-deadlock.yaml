about: Two threads take two mutexes in opposite orders.
loops: [sub]
mutexes: [a, b]
coroutines:
  main:
    - {submit: [{hold: b, do: [{block: 1s}, {hold: a, do: [{log: sub has both}]}]}], loop: sub, as: other}
    - hold: a
      do: [{block: 1s}, {hold: b, do: [{log: main has both}]}]
    - await: other
schedule:
  format: 1
  steps:
  - {main: 'take, loops, post, lock'}
  - {sub: 'take, future-write, take, lock'}
