about: Fifty threads set a flag before its data. The one reader starts first and has work to do.
vars: {ready: 0, data: 0, work: 0}
coroutines:
  main:
    - {thread: reader, as: the_reader}
    - {for: t, in: 1..50, do: [{thread: publisher, as: publisher$t}]}
  publisher:
    - {write: ready, value: 1}
    - {write: data, value: 42}
  reader:
    - {for: i, in: 1..30, do: [add: work]}
    - {read: ready, into: ready}
    - {if: $ready, then: [{read: data, into: data}, assert: $data == 42]}
