about: A sleep stands in for a wait, and jitter makes the other side late.
loops: [sub]
jitter: 5ms
vars: {connected: 0}
coroutines:
  main:
    - {submit: [{write: connected, value: 1}], loop: sub}
    - sleep: 4ms
    - {read: connected, into: connected}
    - assert: $connected == 1
