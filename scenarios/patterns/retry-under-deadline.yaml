about: >-
  Retries on the network loop back off 100, 200 and 400 ms, under a 1 s deadline set on main.
  Attempt 4 answers exactly at the deadline.
loops: [net]
vars: {open: 0}
coroutines:
  main:
    - try:
        - timeout: 1s
          do: [{run: retry, loop: net, into: status}]
        - log: status $status at $now
      catch:
        timeout: [log: deadline at $now]
    - {read: open, into: n}
    - assert: $n == 0
  retry:
    - let: {attempt: 1, delay: 100ms}
    - while: true
      do:
        - try:
            - {run: request, into: status}
            - return: $status
          catch:
            refused:
              - sleep: $delay
              - let: {attempt: $attempt + 1, delay: $delay * 2}
  request:
    - log: attempt $attempt at $now
    - add: open
    - try:
        - sleep: 75ms
        - if: $attempt < 4
          then: [raise: refused]
        - return: 200
      finally: [{add: open, value: -1}]
expect:
  outcomes: 2
  always:
    log: {net: [attempt 1 at 0s, attempt 2 at 0.175s, attempt 3 at 0.45s, attempt 4 at 0.925s]}
    vars: {open: 0}
  sometimes: [logged: [status 200 at 1s], logged: [deadline at 1s]]
