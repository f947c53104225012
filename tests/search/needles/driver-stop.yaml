about: After SCTBench's bluetooth_driver. A request slips in while the driver stops.
vars: {stopping: 0, pending: 1, stopped: 0}
coroutines:
  main:
    - {thread: request, as: the_request}
    - {thread: stop, as: the_stop}
  request:
    - {read: stopping, into: refused}
    - {if: $refused, then: [return: 0]}
    - {add: pending}
    - {read: stopped, into: gone}
    - assert: $gone == 0
    - {add: pending, value: -1}
  stop:
    - {write: stopping, value: 1}
    - {add: pending, value: -1, into: left}
    - {if: $left == 0, then: [{write: stopped, value: 1}]}
