about: Two threads read and then write a counter with no lock, so one update may be lost.
vars: {count: 0}
coroutines:
  main:
    - {for: t, in: 1..2, do: [{thread: bump, as: bumper$t}]}
    - wait: [bumper*]
    - {read: count, into: n}
    - log: count $n
  bump:
    - {read: count, into: n}
    - {write: count, value: $n + 1}
expect:
  outcomes: 2
  sometimes: [vars: {count: 1}, vars: {count: 2}]
