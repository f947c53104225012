/* Waiting for time, or for one future. */
#include "core/task.h"

static ALWAYS_INLINE int yield(struct thread *thread) {
    struct task *task = thread->task;
    loop_schedule(thread->loop, &task->step);
    task_switch_out(thread, task, NULL);
    bool cancelled = UNLIKELY(task->pending_requests) && task_cancel_is_due(task);
    return task_resumed(thread, task, cancelled ? SL_ECANCELED : SL_OK);
}

int sl_yield(void) {
    struct thread *thread = NULL;
    int status = task_enter(&thread);
    return LIKELY(status == SL_OK) ? yield(thread) : status;
}

static void wake_sleeper(struct thread *thread, struct job *job) {
    (void)thread;
    task_wake(CONTAINER_OF(job, struct task, sleep.job), SL_OK);
}

static sl_future *cancel_sleep(struct thread *thread, struct task *task, struct wait *wait,
                               size_t round) {
    timer_stop(thread->loop, &task->sleep);
    return wait_end_cancelled(thread, task, wait, round);
}

int sl_sleep(sl_duration duration) {
    static const struct wait_type type = {.cancel = cancel_sleep};
    struct thread *thread = NULL;
    struct wait wait;
    if (duration <= 0)
        return sl_yield();
    int status = task_enter(&thread);
    if (UNLIKELY(status != SL_OK))
        return status;
    timer_init(&thread->task->sleep, wake_sleeper);
    if (UNLIKELY(!timer_start(thread, &thread->task->sleep, deadline_in(thread, duration), 0)))
        return SL_ENOMEM;
    wait_init(&wait, &type, SL_WAIT_SLEEP, 0);
    return task_suspend(thread, &wait);
}

int task_may_await(struct thread *thread, sl_future *future) {
    if (!future_is_valid(future) || future->runtime != thread->runtime)
        return SL_EINVAL;
    if (!future_is_usable_by(future, thread))
        return SL_EWRONGLOOP;
    if (future != &thread->task->work.future)
        return SL_OK;
    emit_edge_case(thread, SL_EDGE_WOULD_DEADLOCK, future->shared.id);
    return SL_EWOULDDEADLOCK;
}

struct future_wait {
    struct wait wait;
    sl_future *local;
    struct task *task; /* these two are a shield's */
    struct job ended;
};

static sl_future *pass_cancel_on(struct thread *thread, struct task *task, struct wait *wait,
                                 size_t round) {
    (void)thread, (void)task;
    return round ? NULL : CONTAINER_OF(wait, struct future_wait, wait)->local;
}

static int receive_at_once(struct thread *thread, sl_future *future, sl_value *out) {
    if (future->status == SL_ECANCELED)
        task_deliver(thread, thread->task);
    return future_receive(future, out);
}

static ALWAYS_INLINE int await_local(struct thread *thread, sl_future *local, sl_id awaited,
                                     sl_value *out) {
    static const struct wait_type type = {.cancel = pass_cancel_on};
    struct task *task = thread->task;
    struct future_wait wait;
    if (future_has_ended(local))
        return receive_at_once(thread, local, out);
    wait_init(&wait.wait, &type, SL_WAIT_FUTURE, awaited);
    wait.local = local;
    list_append(&local->callbacks, &task->step.link);
    task_switch_out(thread, task, &wait.wait);
    task->wait = NULL;
    return task_resumed(thread, task, future_receive(local, out));
}

static ALWAYS_INLINE int begin_await(sl_future *future, sl_value *out, struct thread **thread) {
    value_clear(out);
    int status = task_enter(thread);
    return LIKELY(status == SL_OK) ? task_may_await(*thread, future) : status;
}

int sl_await(sl_future *future, sl_value *out) {
    struct thread *thread = NULL;
    int status = begin_await(future, out, &thread);
    if (UNLIKELY(status != SL_OK))
        return status;
    if (!future_is_shared(future) && future_has_ended(future))
        return receive_at_once(thread, future, out);
    sl_id awaited = future->shared.id;
    sl_future *local = future_localize(thread, future);
    if (UNLIKELY(!local))
        return SL_ENOMEM;
    status = await_local(thread, local, awaited, out);
    future_release(thread, local);
    return status;
}

static void shielded_future_ended(struct thread *thread, struct job *job) {
    struct future_wait *wait = CONTAINER_OF(job, struct future_wait, ended);
    (void)thread;
    task_wake(wait->task, wait->local->status);
}

static sl_future *cancel_shield(struct thread *thread, struct task *task, struct wait *wait,
                                size_t round) {
    list_remove(&CONTAINER_OF(wait, struct future_wait, wait)->ended.link);
    emit_edge_case(thread, SL_EDGE_CANCEL_STOPPED_BY_SHIELD, wait->object);
    return wait_end_cancelled(thread, task, wait, round);
}

int sl_shield(sl_future *future, sl_value *out) {
    static const struct wait_type type = {.cancel = cancel_shield};
    struct thread *thread = NULL;
    int status = begin_await(future, out, &thread);
    if (status != SL_OK)
        return status;
    struct future_wait wait = {.task = thread->task, .ended.run = shielded_future_ended};
    wait_init(&wait.wait, &type, SL_WAIT_FUTURE, future->shared.id);
    wait.local = future_localize(thread, future);
    if (!wait.local)
        return SL_ENOMEM;
    if (future_has_ended(wait.local)) {
        status = receive_at_once(thread, wait.local, out);
    } else {
        list_append(&wait.local->callbacks, &wait.ended.link);
        status = task_suspend(thread, &wait.wait);
        if (status != SL_ECANCELED)
            future_receive(wait.local, out);
    }
    future_unlocalize(thread, wait.local);
    return status;
}

int sl_wait_for(sl_future *future, sl_duration limit, sl_value *out) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, limit);
    return sl_timeout_exit(&timeout, sl_await(future, out));
}

int sl_wait_for_task(sl_task_fn fn, void *arg, const sl_task_options *options, sl_duration limit,
                     sl_value *out) {
    struct thread *thread = NULL;
    struct task *child = NULL;
    sl_timeout timeout;
    value_clear(out);
    int status = task_enter(&thread);
    if (status != SL_OK)
        return work_refuse(arg, options, status);
    status = task_new(thread, thread->loop, fn, arg, options, 2 * REFERENCE, &child);
    if (status != SL_OK)
        return status;
    child->sheltered = thread->task->sheltered || thread->task->protections;
    task_enrol(thread, child);
    sl_timeout_enter(&timeout, limit);
    /* It must not run without its limit, nor outlive this call. */
    if (thread->task->failed_scopes)
        future_cancel(thread, &child->work.future);
    status =
        sl_timeout_exit(&timeout, await_local(thread, &child->work.future, task_id(child), out));
    future_release(thread, &child->work.future);
    return status;
}

static bool only_this_thread_could_end(struct thread *thread, sl_future *future) {
    if (future->type != FUTURE_SUBMISSION || future->loop != thread->loop)
        return false;
    shared_begin(thread, &future->shared, OP_FUTURE_READ);
    bool ended = future_has_ended(future);
    shared_end(thread, &future->shared);
    return !ended;
}

int sl_future_result(sl_future *future, sl_duration limit, sl_value *out) {
    struct thread *thread = NULL;
    value_clear(out);
    int status = future_enter(future, &thread);
    if (status != SL_OK)
        return status;
    if (!future_is_shared(future))
        return SL_EWRONGLOOP;
    if (only_this_thread_could_end(thread, future)) {
        emit_edge_case(thread, SL_EDGE_WOULD_DEADLOCK, future->shared.id);
        return SL_EWOULDDEADLOCK;
    }
    status = SL_ETIMEOUT;
    thread->blocked_from = __builtin_return_address(0);
    future_retain(thread, future);
    if (thread_block(thread, &future->shared, OP_FUTURE_WAIT, deadline_in(thread, limit),
                     SL_WAIT_RESULT, future->shared.id)) {
        shared_end(thread, &future->shared);
        status = future_receive(future, out);
    }
    future_release(thread, future);
    return status;
}
