about: An inner limit is handled inside. The outer one passes the inner handler by, as a cancel.
coroutines:
  main:
    - try:
        - timeout: 3s
          do:
            - for: attempt
              in: 1..2
              do:
                - try: [{timeout: 2s, do: [sleep: forever]}]
                  catch:
                    timeout: [log: attempt $attempt timed out at $now]
      catch:
        timeout: [log: gave up at $now]
expect:
  always: {log: {main: [attempt 1 timed out at 2s, gave up at 3s]}}
