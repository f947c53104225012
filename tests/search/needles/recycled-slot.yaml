about: A slot is freed and taken again between two reads, in one round of twenty.
vars: {owner: 0, round: 0}
coroutines:
  main:
    - {thread: recycler, as: the_recycler}
    - {thread: watcher, as: the_watcher}
  recycler:
    - {for: i, in: 1..20, do: [{write: round, value: $i}, {write: owner, value: $i}]}
  watcher:
    - {read: owner, into: first}
    - {read: owner, into: second}
    - if: $first == 12
      then: [assert: $second != 14]
