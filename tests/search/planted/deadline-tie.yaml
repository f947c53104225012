about: The lease is checked and then renewed, which is wrong only on the very instant that it ends.
vars: {expired: 0}
coroutines:
  main:
    - {thread: [block: 1ms..9s, run: renew], as: holder}
    - sleep: 100ms
    - sleep: 4.2s
    - {write: expired, value: 1}
  renew:
    - {read: expired, into: before}
    - {read: expired, into: after}
    - assert: $before == $after
