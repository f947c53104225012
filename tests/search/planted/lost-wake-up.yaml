about: The waiter clears the event after looking at the flag, and so can wipe out the only wake-up.
loops: [sub]
events: [wake]
vars: {ready: 0}
coroutines:
  main:
    - {submit: [{write: ready, value: 1}, set: wake], loop: sub}
    - {read: ready, into: ready}
    - {if: $ready == 0, then: [clear: wake, await: wake]}
