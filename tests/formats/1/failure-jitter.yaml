about: The reply is late only if a thread is held up.
loops: [sub]
jitter: 10ms
coroutines:
  main:
    - timeout: 1s
      do: [{run: [{sleep: 995ms}], loop: sub}]
schedule:
  format: 1
  steps:
  - {main: 'take, loops, jitter 0.006s, post'}
  - {sub: take x2}
  - {main: 'take, post'}
  - {sub: 'take x3, post'}
  - {main: 'take x3, close, take, sync, loops, post'}
  - {sub: 'take, close, take, sync'}
  - {main: 'join, loops, join'}
