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
  steps:
  - {main: 'take, loops, post, start x2, pool, future-write'}
  - {sub: 'take, future-write, take, read, duration 1s'}
  - {plain: 'read, duration 1s'}
  - {executor: 'future-write x2, post, pool, exit'}
  - {main: 'take x2, start, pool x2, sync, take, future-write'}
  - {main: 'take, sync, take, future-write x2, take, future-read'}
  - {main: future-wait}
  - {executor: 'next-job, future-write, lock, duration 0.001s, unlock, future-write'}
  - {executor: 'pool, exit'}
  - {main: 'future-wait, option 0, future-write x3'}
  - {sub: 'write, take, future-write, post'}
  - {main: take x2}
  - {plain: 'write, future-write, post, exit'}
  - {main: 'take x3, read, take, close, take, sync'}
  - {main: 'loops, post'}
  - {sub: 'take, close, take, sync'}
  - {main: 'join, loops, join, pool'}
  - {executor: next-job}
