about: Two holders each drop a count and then look at it, so both can free the buffer.
vars: {holders: 2, frees: 0}
coroutines:
  main:
    - {thread: drop, as: first}
    - {thread: drop, as: second}
  drop:
    - {add: holders, value: -1}
    - {read: holders, into: left}
    - if: $left == 0
      then: [{add: frees, into: frees}, assert: $frees == 1]
