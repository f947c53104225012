about: The caller frees a buffer when it gives up, but the executor job cannot be cancelled.
vars: {freed: 0}
coroutines:
  main:
    - executor: [block: 10ms..1200ms, {read: freed, into: freed}, assert: $freed == 0]
      as: job
    - {try: [{wait_for: job, within: 1s}], catch: {timeout: [log: gave up]}}
    - {write: freed, value: 1}
