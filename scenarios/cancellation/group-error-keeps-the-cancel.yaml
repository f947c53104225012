about: A cancel makes a child's clean-up fail. The error is handled, and the cancel is still there.
coroutines:
  main:
    - {spawn: server, as: serving}
    - sleep: 1s
    - cancel: serving
    - wait: [serving]
  server:
    - try:
        - group:
            - spawn: [{try: [sleep: forever], finally: [raise: flush_failed]}]
      catch:
        flush_failed: [log: logged the failure]
    - sleep: forever
expect:
  always: {log: {main: [logged the failure]}, states: {serving: cancelled}}
