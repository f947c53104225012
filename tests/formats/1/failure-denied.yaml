about: Fails only when starved timeouts are denied.
coroutines:
  main:
    - spawn: [{block: 3s}]
    - try: [{timeout: 1s, do: [{sleep: 2s}]}]
      catch: {timeout: [{log: starved}]}
schedule:
  format: 1
  steps:
  - {main: 'take x5, close, take, sync, loops, join'}
  deny:
  - starved_timeout
