about: Whatever the latency, the caller has its answer or its timeout within the limit.
loops: [net]
coroutines:
  main:
    - try:
        - timeout: 2s
          do: [{run: request, loop: net, into: status}]
        - log: status $status
      catch:
        timeout: [log: gave up]
    - assert: $now <= 2s
  request:
    - try: [sleep: 1ms..4s, return: 200]
      finally: [log: connection closed]
expect:
  outcomes: 2
  always: {log: {net: [connection closed]}}
  sometimes: [logged: [status 200], {logged: [gave up], at: {gave up: 2s}}]
