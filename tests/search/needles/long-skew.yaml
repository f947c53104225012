about: One thread must make all of its two hundred steps before the other makes its second.
vars: {mine: 0, flag: 0, begun: 0}
coroutines:
  main:
    - {thread: slow, as: the_slow}
    - {thread: quick, as: the_quick}
  slow:
    - {for: i, in: 1..200, do: [add: mine]}
    - {read: begun, into: begun}
    - {read: flag, into: flag}
    - assert: $begun == $flag
  quick:
    - {write: begun, value: 1}
    - {write: flag, value: 1}
