about: An event that is set and cleared at once wakes those who wait already, and nobody who comes later.
loops: [sub]
events: [ready]
coroutines:
  main:
    - {submit: listener, loop: sub, as: listening}
    - set: ready
    - clear: ready
    - await: listening
  listener:
    - try: [{wait_for: ready, within: 1s}]
      catch:
        timeout: [log: missed it]
      else: [log: woken]
expect:
  outcomes: 2
  sometimes: [at: {woken: 0s}, at: {missed it: 1s}]
