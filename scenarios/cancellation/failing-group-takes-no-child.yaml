about: Two children fail together. The group keeps the first error, and refuses a child from then on.
coroutines:
  main:
    - try:
        - group:
            - {spawn: [sleep: 1s, raise: first_fault], as: first}
            - {spawn: [sleep: 1s, raise: second_fault], as: second}
            - try: [sleep: forever]
              finally:
                - try: [spawn: []]
                  catch:
                    closed: [log: child refused]
      catch:
        error: [log: group failed with $error]
expect:
  always:
    log: {main: [child refused, group failed with first_fault]}
    states: {first: error first_fault, second: error second_fault}
