about: Shutdown cancels the tasks, then a task that their clean-up started, then a pending future.
futures: {reply: main}
coroutines:
  main:
    - {spawn: server, as: serving}
    - sleep: 1s
  server:
    - try: [sleep: forever]
      finally:
        - spawn: [{try: [sleep: forever], finally: [log: goodbye cut short]}]
          as: goodbye
expect:
  always:
    at: {goodbye cut short: 1s}
    states: {serving: cancelled, goodbye: cancelled, reply: cancelled}
