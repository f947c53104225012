about: Passes every kind of choice point but a socket's, and fails if an update is lost.
loops: [sub]
workers: 1
mutexes: [door]
queues: {items: 1}
futures: {never: shared}
vars: {count: 0}
coroutines:
  main:
    - {submit: bump, loop: sub, as: remote}
    - {thread: bump, as: plain}
    - {executor: [{log: first job}], as: first}
    - await: first
    - {executor: [{hold: door, do: [{block: 1ms..2ms}]}], as: second}
    - {submit: [{put: items, value: 7}], loop: main, as: putter}
    - {get: items, into: item}
    - await: putter
    - result: putter
    - try: [{result: never, within: 1ms}]
      catch: {timeout: [{log: gave up at $now}]}
    - choose: [[{log: heads}], [{log: tails}]]
    - gather: [remote, plain, second]
    - {read: count, into: n}
    - log: item $item, count $n at $now
    - assert: $n == 2
  bump:
    - {read: count, into: n}
    - block: 1s..2s
    - {write: count, value: $n + 1}
schedule:
  format: 1
  time_scale: 0.05
  threads:
  - {sub: main}
  - {plain: main}
  - {executor: main}
  recording:
  - {main: 'no-take, loops, +22411620 post, start, +1191800 start, pool, future-write'}
  - {sub: '+1710560 take, future-write, no-take, read, duration 1.353694528s'}
  - {plain: 'read, duration 1.042337911s'}
  - {executor: 'future-write, +892140 now, future-write, post, release, pool, exit'}
  - {main: '+1145120 take, release, no-take, release x4, start, pool x2'}
  - {executor: 'next-job, future-write, lock, release, duration 0.001545505s'}
  - {main: 'sync, no-take, future-write, no-take, sync, release, no-take, release'}
  - {main: 'future-write x2, release x5, no-take, release x4, future-read, future-wait, release, +835040 now'}
  - {executor: '+1276920 busy 0.001545505s, unlock, future-write, release, pool, exit'}
  - {main: '+1117080 no-future-wait, release, +14220 now, +114580 now, option 1, +19620 now, future-write x3'}
  - {plain: '+1067889220 busy 1.042337911s, write, future-write, post, release, exit'}
  - {main: '+70471900 take, release, no-take, release x3'}
  - {sub: '+211336000 busy 1.353694528s, write, release, no-take, future-write, release, post, release x3'}
  - {main: '+2053900 take, release, no-take, release x3, no-take, release x3, read, +142800 now'}
  - {main: '+161240 now, +37060 now, release, no-take, close, take, sync, loops'}
  - {main: post}
  - {sub: '+1181380 take, close, take, sync'}
  - {main: '+2072900 join, loops, join, pool'}
  - {executor: next-job}
