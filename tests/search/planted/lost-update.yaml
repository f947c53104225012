about: Two loops read a counter and write it back.
loops: [sub]
vars: {count: 0}
coroutines:
  main:
    - {submit: bump, loop: sub, as: other}
    - run: bump
    - await: other
    - {read: count, into: count}
    - assert: $count == 2
  bump:
    - {read: count, into: old}
    - {write: count, value: $old + 1}
