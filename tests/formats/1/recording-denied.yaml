about: Fails only when starved timeouts are denied.
coroutines:
  main:
    - spawn: [{block: 3s}]
    - try: [{timeout: 1s, do: [{sleep: 2s}]}]
      catch: {timeout: [{log: starved}]}
schedule:
  format: 1
  time_scale: 0.05
  threads: []
  recording:
  - {main: 'no-take, +865100 now, +23440 now, +27440 now, no-take, +3063329540 busy 3s, release, +391800 now'}
  - {main: 'no-take x2, +130600 now, release, no-take, close, take, sync, loops'}
  - {main: join}
