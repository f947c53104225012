about: A cancel between the two updates leaves them unequal.
vars: {open: 0}
coroutines:
  main:
    - {spawn: [{add: open}, {sleep: 1s}, {add: open, value: -1}], as: job}
    - protect: [{wait: [job]}]
    - {read: open, into: n}
    - assert: $n == 0
schedule:
  format: 1
  steps:
  - {main: 'take, wait, take, write, cancel, take x3'}
  - {main: 'read, take, close, take, sync, loops'}
  - {main: join}
