about: Each message moves the deadline, so the connection is dropped only after 2 s of silence.
loops: [net]
queues: {messages: 0}
coroutines:
  main:
    - {submit: peer, loop: net}
    - try:
        - timeout: 2s
          do:
            - while: true
              do:
                - {get: messages, into: n}
                - log: message $n
                - reschedule: 2s
      catch:
        timeout: [log: idle]
  peer:
    - {for: n, in: 1..3, do: [sleep: 1.5s, {put: messages, value: $n}]}
expect:
  outcomes: 1
  always:
    log: {main: [message 1, message 2, message 3, idle]}
    at: {idle: 6.5s}
