about: An error on a sub-loop travels along a chain, and counts as received where it is awaited.
loops: [net]
futures: {page: main}
coroutines:
  main:
    - {submit: [sleep: 1s, raise: not_found], loop: net, as: request}
    - {chain: request, to: page}
    - try: [await: page]
      catch:
        not_found: [log: no such page]
expect:
  outcomes: 1
  always:
    at: {no such page: 1s}
    states: {request.task: error not_found, request: error not_found, page: error not_found}
