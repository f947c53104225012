about: The third failed attempt in a row returns without giving its slot back.
vars: {slots: 1}
coroutines:
  main:
    - run: fetch
    - {read: slots, into: slots}
    - assert: $slots == 1
  fetch:
    - {add: slots, value: -1}
    - for: attempt
      in: 1..3
      do:
        - choose: [[{add: slots}, return: 1], [sleep: 100ms..2s]]
