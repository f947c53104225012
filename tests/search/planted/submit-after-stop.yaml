about: A thread checks that the sub-loop is open, and submits after it has closed.
loops: [sub]
vars: {closed: 0}
coroutines:
  main:
    - {thread: client, as: the_client}
    - {write: closed, value: 1}
    - stop: sub
  client:
    - {read: closed, into: closed}
    - {if: $closed == 0, then: [{submit: [log: served], loop: sub}]}
