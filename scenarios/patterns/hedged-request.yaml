about: >-
  A second request goes out if the first has not answered in 50 ms. Both replies land at 100 ms.
  Either may win, and each connection is back in the pool before the call returns.
loops: [a, b]
queues: {pool: 2}
vars: {in_use: 0}
coroutines:
  main:
    - {put: pool, value: 1}
    - {put: pool, value: 2}
    - timeout: 1s
      do:
        - race:
            - [{run: attempt, loop: a, with: {takes: 100ms}, into: conn}, return: $conn]
            - [sleep: 50ms, {run: attempt, loop: b, with: {takes: 50ms}, into: conn}, return: $conn]
          into: conn
          winner: leg
    - log: leg $leg won on connection $conn at $now
    - {read: in_use, into: n}
    - assert: $n == 0
  attempt:
    - {get: pool, into: conn}
    - add: in_use
    - try: [sleep: $takes, return: $conn]
      finally:
        - {add: in_use, value: -1}
        - {put: pool, value: $conn}
expect:
  outcomes: 2
  always: {states: {main: ok}, vars: {in_use: 0}}
  sometimes:
    - logged: [leg 0 won on connection 1 at 0.1s]
    - logged: [leg 1 won on connection 2 at 0.1s]
