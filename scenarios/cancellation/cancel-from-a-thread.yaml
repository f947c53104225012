about: A plain thread cancels a task as it ends. The task is cancelled, or has its result.
coroutines:
  main:
    - {spawn: [sleep: 1s, log: finished], as: job}
    - {thread: [block: 1s, cancel: job], as: watchdog}
    - wait: [job, watchdog]
expect:
  outcomes: 2
  sometimes:
    - {log: {main: []}, states: {job: cancelled}}
    - {log: {main: [finished]}, states: {job: ok}}
