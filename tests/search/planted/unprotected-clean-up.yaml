about: A cancel during the flush leaves the connection open. It needs an injected cancel.
vars: {open: 0}
coroutines:
  main:
    - {spawn: session, as: the_session}
    - protect: [wait: [the_session]]
    - {read: open, into: open}
    - assert: $open == 0
  session:
    - {add: open}
    - try: [sleep: 1s, sleep: 1s]
      finally: [sleep: 10ms, {add: open, value: -1}]
