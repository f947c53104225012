about: Main sends a sentinel for each worker that has signed in, and one may not have yet.
loops: [a, b]
queues: {jobs: 0}
vars: {workers: 0}
coroutines:
  main:
    - {submit: worker, loop: a, as: w1}
    - {submit: worker, loop: b, as: w2}
    - {run: [log: started], loop: a}
    - {read: workers, into: n}
    - {if: $n > 0, then: [{for: i, in: 1..$n, do: [{put: jobs, value: 0}]}]}
    - gather: [w*]
  worker:
    - {add: workers}
    - {get: jobs}
