about: A semaphore keeps six requests of any length to two at a time, and all end within their limit.
loops: [net]
semaphores: {slots: 2}
vars: {open: 0, done: 0}
coroutines:
  main:
    - group:
        - for: page
          in: 1..6
          do: [spawn: [{hold: slots, do: [{run: request, loop: net}]}]]
    - assert: $now <= 6s
  request:
    - {add: open, into: n}
    - assert: $n <= 2
    - sleep: 1ms..2s
    - {add: open, value: -1}
    - add: done
expect:
  outcomes: 1
  always: {vars: {open: 0, done: 6}}
