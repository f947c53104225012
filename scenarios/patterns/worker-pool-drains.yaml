about: Two workers on a sub-loop drain a bounded queue, and closing it sends them home.
loops: [net]
queues: {jobs: 1}
vars: {total: 0}
coroutines:
  main:
    - {for: w, in: 1..2, do: [{submit: worker, loop: net, as: worker$w}]}
    - {for: job, in: 1..3, do: [{put: jobs, value: $job}]}
    - close: jobs
    - {gather: [worker*], into: handled}
    - log: $handled jobs done at $now
  worker:
    - let: {handled: 0}
    - try:
        - while: true
          do:
            - {get: jobs, into: job}
            - sleep: 1s
            - {add: total, value: $job}
            - let: {handled: $handled + 1}
      catch:
        closed: [return: $handled]
expect:
  always: {log: {main: [3 jobs done at 2s]}, vars: {total: 6}}
