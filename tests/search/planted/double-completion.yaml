about: Two replies each check that nobody has answered, and then answer.
futures: {answer: shared}
vars: {answered: 0}
coroutines:
  main:
    - {thread: reply, as: first}
    - {thread: reply, as: second}
    - await: answer
  reply:
    - {read: answered, into: answered}
    - {if: $answered == 0, then: [{write: answered, value: 1}, {resolve: answer, value: 1}]}
