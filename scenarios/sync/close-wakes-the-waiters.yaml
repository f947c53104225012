about: Closing a full queue fails the waiting put. The item inside can still be taken.
queues: {pages: 1}
coroutines:
  main:
    - {spawn: producer, as: producing}
    - sleep: 1s
    - close: pages
    - await: producing
    - {get: pages, into: page}
    - log: got page $page
    - try: [get: pages]
      catch:
        closed: [log: no more]
  producer:
    - try: [{for: page, in: 1..2, do: [{put: pages, value: $page}]}]
      catch:
        closed: [log: page $page refused]
expect:
  always: {log: {main: [page 2 refused, got page 1, no more]}}
