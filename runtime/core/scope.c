#include "core/scope.h"

static void *count_failure(struct task *task, int8_t error) {
    task->failed_scopes++;
    task->scope_error = error;
    return NULL;
}

void *scope_enter(size_t size, sl_object_kind kind, uint64_t *token) {
    struct thread *thread = sl_seam_current;
    struct task *task = thread ? thread->task : NULL;
    if (!token)
        return task ? count_failure(task, SL_EINVAL) : NULL;
    *token = SCOPE_OUTSIDE_TASK;
    if (!task)
        return NULL;
    struct sl_scope *scope = kind == SL_OBJECT_GROUP ? thread->loop->spare_groups : NULL;
    if (scope)
        thread->loop->spare_groups = scope->outer;
    else
        scope = heap_alloc(thread->heap, size, BLOCK_SCOPE);
    if (!scope) {
        *token = SCOPE_WITHOUT_MEMORY;
        return count_failure(task, SL_ENOMEM);
    }
    scope->kind = (uint8_t)kind;
    scope->protections = task->protections;
    scope->id = *token = thread_new_id(thread);
    scope->task = task;
    scope->outer = task->scopes;
    scope->request = (struct request){0};
    scope->deliveries = task->deliveries;
    task->scopes = scope;
    EMIT(thread, SL_TRACE_SCOPE_ENTERED, .object = scope->id, .number = kind);
    return scope;
}

void scope_fail(struct thread *thread, struct sl_scope *scope, uint64_t *token) {
    count_failure(scope->task, SL_ENOMEM);
    *token = SCOPE_WITHOUT_MEMORY;
    scope_leave(thread, scope, SL_ENOMEM);
}

int scope_begin_exit(uint64_t *token, sl_object_kind kind, struct thread **thread) {
    *thread = sl_seam_current;
    struct task *task = *thread ? (*thread)->task : NULL;
    if (!token) {
        if (task && task->failed_scopes && task->scope_error == SL_EINVAL)
            task->failed_scopes--;
        return SL_EINVAL;
    }
    if (!task)
        return SL_ENOTASK;
    if (*token == SCOPE_WITHOUT_MEMORY && task->failed_scopes) {
        task->failed_scopes--;
        *token = SCOPE_OUTSIDE_TASK;
        return SL_ENOMEM;
    }
    const struct sl_scope *scope = task->scopes;
    bool is_innermost = scope && scope->id == *token && scope->kind == kind &&
                        scope->protections == task->protections;
    return is_innermost ? SL_OK : SL_EINVAL;
}

void scope_withdraw_request(struct sl_scope *scope) {
    scope->task->pending_requests -= scope->request.pending;
    scope->request = (struct request){0};
}

int scope_leave(struct thread *thread, struct sl_scope *scope, int status) {
    scope_withdraw_request(scope);
    scope->task->scopes = scope->outer;
    EMIT(thread, SL_TRACE_SCOPE_LEFT, .object = scope->id, .status = status);
    if (scope->kind == SL_OBJECT_GROUP) {
        scope->id = 0;
        scope->outer = thread->loop->spare_groups;
        thread->loop->spare_groups = scope;
    } else {
        heap_free(thread->heap, &scope->block);
    }
    return status;
}

int scopes_abandon(struct thread *thread, struct task *task) {
    while (task->scopes) {
        task->protections = task->scopes->protections;
        if (task->scopes->kind == SL_OBJECT_GROUP)
            group_leave(thread, task->scopes, SL_EINVAL);
        else
            timeout_leave(thread, task->scopes, SL_EINVAL);
    }
    return SL_EINVAL;
}

void sl_protect_enter(void) {
    struct thread *thread = sl_seam_current;
    if (thread && thread->task)
        thread->task->protections++;
}

int sl_protect_exit(int status) {
    struct thread *thread = sl_seam_current;
    struct task *task = thread ? thread->task : NULL;
    if (!task)
        return SL_ENOTASK;
    if (task->protections == (task->scopes ? task->scopes->protections : 0))
        return SL_EINVAL;
    task->protections--;
    return status;
}
