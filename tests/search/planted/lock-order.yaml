about: Two threads take the same mutexes in opposite orders.
mutexes: [a, b]
coroutines:
  main:
    - {thread: [{hold: a, do: [{hold: b, do: [log: a then b]}]}], as: first}
    - {thread: [{hold: b, do: [{hold: a, do: [log: b then a]}]}], as: second}
