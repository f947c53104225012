about: A loop's future cannot be awaited elsewhere. A shared one can be wrapped by any loop.
loops: [sub]
futures: {local: main, anywhere: shared}
coroutines:
  main:
    - {submit: reader, loop: sub, as: reading}
    - {resolve: local, value: 7}
    - {chain: local, to: anywhere}
    - {await: reading, into: n}
    - log: the sub-loop read $n
  reader:
    - try: [await: local]
      catch:
        wrong_loop: [log: wrong loop]
    - {wrap: anywhere, as: wrapped}
    - {await: wrapped, into: n}
    - return: $n
expect:
  outcomes: 1
  always: {log: {sub: [wrong loop], main: [the sub-loop read 7]}}
