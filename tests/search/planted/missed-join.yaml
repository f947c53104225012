about: Main waits for one of its two workers, and then reads the work of both.
vars: {done: 0}
coroutines:
  main:
    - {thread: [add: done], as: first}
    - {thread: [add: done], as: second}
    - await: second
    - {read: done, into: done}
    - assert: $done == 2
