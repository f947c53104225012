about: A limit ends a shielded wait, while the write behind it goes on and can be awaited again.
coroutines:
  main:
    - {spawn: [sleep: 2s, return: 512], as: writing}
    - try: [{timeout: 1s, do: [shield: writing]}]
      catch:
        timeout: [log: stopped waiting at $now]
    - {await: writing, into: bytes}
    - log: $bytes bytes written at $now
expect:
  always:
    log: {main: [stopped waiting at 1s, 512 bytes written at 2s]}
    states: {writing: ok 512}
