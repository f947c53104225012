about: A join ends after the loop's clean-up. Work or a cancel that is sent later harms nobody.
loops: [net]
futures: {reply: net}
coroutines:
  main:
    - {submit: connection, loop: net, as: open}
    - sleep: 1s
    - stop: net
    - join: net
    - log: joined
    - cancel: reply
    - try: [{run: [], loop: net}]
      catch:
        closed: [log: refused]
  connection:
    - try: [sleep: forever]
      finally: [sleep: 500ms, log: flushed]
expect:
  outcomes: 1
  always:
    log: {net: [flushed], main: [joined, refused]}
    at: {flushed: 1.5s, joined: 1.5s}
    states: {open: cancelled, reply: cancelled}
