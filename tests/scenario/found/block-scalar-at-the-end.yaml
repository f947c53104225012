coroutines:
  main:
    - log: |
        no line end