about: Five philosophers deadlock only if every one holds a left fork at once.
mutexes: [fork1, fork2, fork3, fork4, fork5]
vars: {meals: 0}
coroutines:
  main:
    - {thread: dine, with: {left: fork1, right: fork2}, as: p1}
    - {thread: dine, with: {left: fork2, right: fork3}, as: p2}
    - {thread: dine, with: {left: fork3, right: fork4}, as: p3}
    - {thread: dine, with: {left: fork4, right: fork5}, as: p4}
    - {thread: dine, with: {left: fork5, right: fork1}, as: p5}
  dine:
    - {hold: $left, do: [{hold: $right, do: [add: meals]}]}
