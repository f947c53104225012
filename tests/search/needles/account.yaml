about: After SCTBench's account. The check is wrong, but shows it only if it comes last.
mutexes: [guard]
vars: {balance: 10, deposited: 0, withdrawn: 0}
coroutines:
  main:
    - {thread: check, as: the_check}
    - {thread: deposit, as: the_deposit}
    - {thread: withdraw, as: the_withdraw}
  deposit:
    - {hold: guard, do: [{add: balance, value: 2}, {write: deposited, value: 1}]}
  withdraw:
    - {hold: guard, do: [{add: balance, value: -4}, {write: withdrawn, value: 1}]}
  check:
    - hold: guard
      do:
        - {read: deposited, into: d}
        - {read: withdrawn, into: w}
        - {read: balance, into: b}
        - {if: $d + $w == 2, then: [assert: $b == 4]}
