about: The limit on a gather cancels the children that have not ended, and leaves the others.
coroutines:
  main:
    - {for: t, in: [1, 3, 4], do: [{spawn: [sleep: $t], as: part$t}]}
    - try: [{timeout: 2s, do: [gather: [part*]]}]
      catch:
        timeout: [log: gave up]
expect:
  always:
    at: {gave up: 2s}
    states: {part1: ok, part3: cancelled, part4: cancelled}
