about: After SCTBench's wronglock. One thread guards the counter with a mutex of its own.
mutexes: [right, wrong]
vars: {count: 0}
coroutines:
  main:
    - {thread: careful, as: the_careful}
    - {for: t, in: 1..7, do: [{thread: careless, as: careless$t}]}
  careful:
    - hold: right
      do:
        - {read: count, into: before}
        - {add: count}
        - {read: count, into: after}
        - assert: $after == $before + 1
  careless:
    - {hold: wrong, do: [add: count]}
