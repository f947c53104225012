/* What timeout scopes and groups have in common: each may file one cancel request with its task.
 * They live in the heap, so one that its function forgot to leave cannot dangle. */
#ifndef SUBLOOP_CORE_SCOPE_H
#define SUBLOOP_CORE_SCOPE_H

#include "core/task.h"

struct sl_scope {
    struct block block;
    uint8_t kind;         /* SL_OBJECT_TIMEOUT or SL_OBJECT_GROUP */
    uint32_t protections; /* of the task, at its entry */
    sl_id id;
    struct task *task;
    struct sl_scope *outer;
    struct request request;
    uint64_t deliveries; /* of the task, at its entry */
};

/* The tokens of scopes that were not entered. */
#define SCOPE_OUTSIDE_TASK 0
#define SCOPE_WITHOUT_MEMORY UINT64_MAX

/* Opens a scope at the start of `size` bytes, or returns NULL. Either way *token says what it did.
 */
void *scope_enter(size_t size, sl_object_kind kind, uint64_t *token);
/* Turns the innermost scope, just entered, into one that failed. */
void scope_fail(struct thread *thread, struct sl_scope *scope, uint64_t *token);
/* SL_OK if `token` is that of the calling task's innermost scope, which it must now leave. */
int scope_begin_exit(uint64_t *token, sl_object_kind kind, struct thread **thread);
void scope_withdraw_request(struct sl_scope *scope);
int scope_leave(struct thread *thread, struct sl_scope *scope, int status);

int timeout_leave(struct thread *thread, struct sl_scope *scope, int status);
int group_leave(struct thread *thread, struct sl_scope *scope, int status);
/* Closes what a task left open when it returned. Returns the status that it ends with. */
COLD int scopes_abandon(struct thread *thread, struct task *task);

#endif
