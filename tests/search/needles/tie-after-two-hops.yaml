about: A reply ties with a limit that is set later, after a range and a fixed delay.
loops: [sub]
coroutines:
  main:
    - {submit: [sleep: 1ms..5s, sleep: 700ms, return: 1], loop: sub, as: job}
    - sleep: 250ms
    - try: [{wait_for: job, within: 2.913s}]
      catch:
        timeout:
          - try: [{result: job, into: arrived}, assert: $arrived == 0]
            catch: {cancelled: []}
