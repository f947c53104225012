about: Each loop blocks on the other. The report must name the cycle.
loops: [sub]
coroutines:
  main:
    - {submit: call_back, loop: sub, as: outer}
    - result: outer
  call_back:
    - {submit: [return: 1], loop: main, as: inner}
    - result: inner
expect:
  always: {end: deadlock, states: {outer: pending, inner: pending}}
  findings: [deadlock]
