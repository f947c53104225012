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
  time_scale: 0.05
  threads:
  - {sub: main}
  recording:
  - {main: 'no-take, loops, +1933500 post, lock, release'}
  - {sub: '+364075680 take, future-write, no-take, lock, release'}
  - {main: +702186100 busy 1s}
  - {sub: +303365020 busy 1s}
