#include "core/scope.h"

struct timeout {
    struct sl_scope scope;
    struct timer timer;
    sl_time deadline;
    bool expired;
};

static struct timeout *timeout_of(struct sl_scope *scope) {
    return CONTAINER_OF(scope, struct timeout, scope);
}

static void expire(struct thread *thread, struct job *job) {
    struct timeout *timeout = CONTAINER_OF(job, struct timeout, timer.job);
    timeout->expired = true;
    task_cancel_scope(thread, &timeout->scope, SL_CAUSE_TIMEOUT);
}

static ALWAYS_INLINE bool arm(struct thread *thread, struct timeout *timeout, sl_duration limit) {
    timeout->deadline = deadline_in(thread, limit);
    if (limit > 0)
        return timer_start(thread, &timeout->timer, timeout->deadline, timeout->scope.id);
    loop_schedule(thread->loop, &timeout->timer.job);
    EMIT(thread, SL_TRACE_TIMER_SET, .number = timeout->deadline, .object = timeout->scope.id);
    return true;
}

void sl_timeout_enter(sl_timeout *handle, sl_duration limit) {
    struct timeout *timeout =
        scope_enter(sizeof *timeout, SL_OBJECT_TIMEOUT, handle ? &handle->token : NULL);
    if (!timeout || !handle)
        return;
    timer_init(&timeout->timer, expire);
    timeout->expired = false;
    if (!arm(sl_seam_current, timeout, limit))
        scope_fail(sl_seam_current, &timeout->scope, &handle->token);
}

static bool others_delivered_since_entry(const struct sl_scope *scope) {
    for (const struct sl_scope *outer = scope->outer; outer; outer = outer->outer)
        if (outer->request.delivered_in > scope->deliveries)
            return true;
    return scope->task->outside.delivered_in > scope->deliveries;
}

static int status_after_expiry(struct thread *thread, struct timeout *timeout, int status) {
    struct sl_scope *scope = &timeout->scope;
    if (status != SL_ECANCELED) {
        if (scope->request.pending)
            emit_edge_case(thread, SL_EDGE_TIMEOUT_TIED_WITH_RESULT, scope->id);
        return status;
    }
    if (!scope->request.delivered_in)
        return status;
    if (others_delivered_since_entry(scope)) {
        emit_edge_case(thread, SL_EDGE_TIMEOUT_TIED_WITH_CANCEL, scope->id);
        return status;
    }
    EMIT(thread, SL_TRACE_TIMED_OUT, .object = scope->id, .number = timeout->deadline);
    return SL_ETIMEOUT;
}

int timeout_leave(struct thread *thread, struct sl_scope *scope, int status) {
    struct timeout *timeout = timeout_of(scope);
    timer_stop(thread->loop, &timeout->timer);
    if (timeout->expired)
        status = status_after_expiry(thread, timeout, status);
    return scope_leave(thread, scope, status);
}

int sl_timeout_exit(sl_timeout *handle, int status) {
    struct thread *thread = NULL;
    int refusal = scope_begin_exit(handle ? &handle->token : NULL, SL_OBJECT_TIMEOUT, &thread);
    return refusal == SL_OK ? timeout_leave(thread, thread->task->scopes, status) : refusal;
}

int sl_timeout_reschedule(sl_timeout *handle, sl_duration limit) {
    struct thread *thread = NULL;
    int status = task_enter(&thread);
    if (status != SL_OK)
        return status;
    struct sl_scope *scope = thread->task->scopes;
    while (scope && (scope->kind != SL_OBJECT_TIMEOUT || (handle && scope->id != handle->token)))
        scope = scope->outer;
    if (!scope)
        return SL_EINVAL;
    struct timeout *timeout = timeout_of(scope);
    if (timeout->expired)
        return SL_ESTATE;
    /* Room first, so that a failure leaves the old deadline standing. */
    if (!timers_make_room(thread))
        return SL_ENOMEM;
    timer_stop(thread->loop, &timeout->timer);
    arm(thread, timeout, limit);
    if (timeout->deadline == SL_FOREVER)
        EMIT(thread, SL_TRACE_TIMER_SET, .number = SL_FOREVER, .object = scope->id);
    return SL_OK;
}

sl_duration sl_time_left(void) {
    struct thread *thread = sl_seam_current;
    struct task *task = thread ? thread->task : NULL;
    sl_time nearest = SL_FOREVER;
    for (struct sl_scope *scope = task ? task->scopes : NULL;
         scope && scope->protections == task->protections; scope = scope->outer)
        if (scope->kind == SL_OBJECT_TIMEOUT && timeout_of(scope)->deadline < nearest)
            nearest = timeout_of(scope)->deadline;
    if (nearest == SL_FOREVER)
        return SL_FOREVER;
    sl_time now = thread->backend->now(thread);
    return nearest > now ? nearest - now : 0;
}
