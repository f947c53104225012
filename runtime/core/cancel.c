/* Cancel requests: how they are filed, spread and delivered. */
#include "core/scope.h"

/* A task that several waiters lead to is interrupted by each, which a task on another loop can
 * tell. The bound keeps a wave linear in the tasks, however they wait for each other. */
enum {
    VISITS_PER_WAVE = 4
};

sl_future *wait_end_cancelled(struct thread *thread, struct task *task, struct wait *wait,
                              size_t round) {
    (void)thread, (void)wait, (void)round;
    task_wake(task, SL_ECANCELED);
    return NULL;
}

const struct wait_type interruptible_wait = {.cancel = wait_end_cancelled};

/* Scopes outside the innermost protection cannot reach the task. */
static bool is_within_reach(const struct sl_scope *scope) {
    return scope && scope->protections == scope->task->protections;
}

bool task_cancel_is_due(const struct task *task) {
    if (!task->pending_requests)
        return false;
    if (!task->protections)
        return true;
    for (const struct sl_scope *scope = task->scopes; is_within_reach(scope); scope = scope->outer)
        if (scope->request.pending)
            return true;
    return false;
}

static void deliver_one(struct task *task, struct request *request) {
    if (!request->pending)
        return;
    request->pending = false;
    request->delivered_in = task->deliveries;
    task->pending_requests--;
}

void task_deliver(struct thread *thread, struct task *task) {
    if (!task_cancel_is_due(task))
        return;
    task->deliveries++;
    if (!task->protections)
        deliver_one(task, &task->outside);
    for (struct sl_scope *scope = task->scopes; task->pending_requests && is_within_reach(scope);
         scope = scope->outer)
        deliver_one(task, &scope->request);
    EMIT(thread, SL_TRACE_CANCEL_DELIVERED, .task = task_id(task), .place = task->place);
}

int task_checkpoint(struct thread *thread, struct task *task) {
    if (LIKELY(!task_cancel_is_due(task)))
        return SL_OK;
    emit_edge_case(thread, SL_EDGE_CANCEL_AT_CHECKPOINT, task_id(task));
    task_deliver(thread, task);
    return SL_ECANCELED;
}

int sl_checkpoint(void) {
    struct thread *thread = NULL;
    int status = task_enter(&thread);
    return status == SL_OK ? task_checkpoint(thread, thread->task) : status;
}

/* True if the request can reach the task now. `scope` is NULL for one from outside. */
static bool file_request(struct thread *thread, struct task *task, struct sl_scope *scope,
                         sl_cancel_cause cause) {
    struct request *request = scope ? &scope->request : &task->outside;
    task->pending_requests += !request->pending;
    request->pending = true;
    EMIT(thread, SL_TRACE_CANCEL_REQUESTED, .object = task_id(task), .number = cause,
         .other = scope ? scope->id : 0);
    if ((scope ? scope->protections : 0) == task->protections)
        return true;
    emit_edge_case(thread, SL_EDGE_CANCEL_HELD_BY_PROTECTION, task_id(task));
    return false;
}

/* Puts the task's wait on top of the stack of a spreading cancel, and returns the new top. */
static struct task *push_wait(struct task *top, struct task *task) {
    uint32_t wave = task->work.future.loop->cancel_wave;
    if (task->cancel_wave != wave) {
        task->cancel_wave = wave;
        task->visits_in_wave = 0;
    }
    if (!task->wait || task->spreading || task->visits_in_wave == VISITS_PER_WAVE)
        return top;
    task->visits_in_wave++;
    task->spreading = true;
    task->wait->spread_from = top;
    task->wait->spread_round = 0;
    return task;
}

/* Cancels what the task waits for, and so on, depth first. No task runs meanwhile. */
static void interrupt(struct thread *thread, struct task *task) {
    for (struct task *top = push_wait(NULL, task); top;) {
        struct wait *wait = top->wait;
        sl_future *next = wait->type->cancel(thread, top, wait, wait->spread_round++);
        if (!next) {
            top->spreading = false;
            top = wait->spread_from;
        } else if (future_has_ended(next)) {
            continue;
        } else if (next->type != FUTURE_TASK) {
            future_end_on_loop(thread, next, SL_ECANCELED, sl_number(0), NULL);
        } else if (file_request(thread, task_of(next), NULL, SL_CAUSE_CALL)) {
            top = push_wait(top, task_of(next));
        }
    }
}

void task_cancel(struct thread *thread, struct task *task, sl_cancel_cause cause) {
    if (!future_has_ended(&task->work.future) && file_request(thread, task, NULL, cause))
        interrupt(thread, task);
}

void task_cancel_scope(struct thread *thread, struct sl_scope *scope, sl_cancel_cause cause) {
    cancel_wave_begin(thread->loop);
    if (file_request(thread, scope->task, scope, cause))
        interrupt(thread, scope->task);
}

static void offer_to_inject(struct thread *thread, struct task *task) {
    const struct choice choice = {CHOICE_CANCEL, 0, 1, task->work.future.name};
    if (!thread->backend->choose(thread, &choice))
        return;
    EMIT(thread, SL_TRACE_CANCEL_INJECTED, .object = task_id(task));
    file_request(thread, task, NULL, SL_CAUSE_INJECTED);
}

void task_suspending(struct thread *thread, struct task *task, sl_wait_kind kind, sl_id object) {
    if (thread->hooks & HOOK_INJECT_CANCELS)
        offer_to_inject(thread, task);
    if (task_cancel_is_due(task)) {
        cancel_wave_begin(thread->loop);
        interrupt(thread, task);
    }
    EMIT(thread, SL_TRACE_SUSPENDED, .number = kind, .object = object);
}

int task_resuming(struct thread *thread, struct task *task, int status) {
    EMIT(thread, SL_TRACE_RESUMED, .status = status);
    if (status == SL_ECANCELED)
        task_deliver(thread, task);
    else if (task_cancel_is_due(task))
        emit_edge_case(thread, SL_EDGE_RESULT_BEAT_CANCEL, task_id(task));
    return status;
}
