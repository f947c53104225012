about: Each of two replicas may answer or fail. The race fails only if both do, with the first error.
coroutines:
  main:
    - try:
        - race:
            - [sleep: 1s, choose: [[return: 1], [raise: near_down]]]
            - [sleep: 2s, choose: [[return: 2], [raise: far_down]]]
          into: replica
        - log: replica $replica answered at $now
      catch:
        error: [log: $error at $now]
expect:
  outcomes: 3
  sometimes:
    - logged: [replica 1 answered at 1s]
    - logged: [replica 2 answered at 2s]
    - logged: [near_down at 2s]
