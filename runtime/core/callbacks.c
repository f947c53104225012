/* Plain callbacks, soon and later. */
#include "core/future.h"

struct call {
    struct block block;
    struct job job;
    sl_callback callback;
    void *arg;
};

static void run_call(struct thread *thread, struct job *job) {
    struct call *call = CONTAINER_OF(job, struct call, job);
    call->callback(call->arg);
    heap_free(thread->heap, &call->block);
}

int sl_call_soon(sl_loop *loop, sl_callback callback, void *arg) {
    struct thread *thread = NULL;
    int status = callback ? loop_handle_enter(loop, &thread) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    struct call *call = heap_alloc(thread->heap, sizeof *call, BLOCK_PLAIN);
    if (!call)
        return SL_ENOMEM;
    call->job.run = run_call;
    call->callback = callback;
    call->arg = arg;
    if (loop_post(thread, loop, &call->job, SL_POST_CALLBACK, 0))
        return SL_OK;
    heap_free(thread->heap, &call->block);
    return SL_ECLOSED;
}

struct later_call {
    struct work work;
    sl_callback callback;
    sl_time deadline;
    struct timer timer; /* its job also carries the call to the loop */
    struct job ended;   /* holds a reference */
};

static void later_call_ended(struct thread *thread, struct job *job) {
    struct later_call *call = CONTAINER_OF(job, struct later_call, ended);
    timer_stop(thread->loop, &call->timer);
    work_drop_arg(thread, &call->work);
    future_release(thread, &call->work.future);
}

static void later_call_due(struct thread *thread, struct job *job) {
    struct later_call *call = CONTAINER_OF(job, struct later_call, timer.job);
    if (future_end(thread, &call->work.future, SL_OK, sl_number(0), NULL))
        call->callback(call->work.arg);
}

static void later_call_arrived(struct thread *thread, struct job *job) {
    struct later_call *call = CONTAINER_OF(job, struct later_call, timer.job);
    sl_future *future = &call->work.future;
    timer_init(&call->timer, later_call_due);
    future_watch_here(thread, future, &call->ended);
    if (future_has_ended(future))
        return;
    list_append(&thread->loop->futures, &future->in_loop);
    if (!timer_start(thread, &call->timer, call->deadline, 0))
        future_end_on_loop(thread, future, SL_ENOMEM, sl_number(0), NULL);
}

int sl_call_later(sl_loop *loop, sl_duration delay, sl_callback callback, void *arg,
                  sl_destructor drop_arg, sl_future **out) {
    const sl_task_options owner = {.drop_arg = drop_arg};
    struct thread *thread = NULL;
    handle_clear(out);
    int status = callback ? loop_handle_enter(loop, &thread) : SL_EINVAL;
    if (status != SL_OK)
        return work_refuse(arg, &owner, status);
    bool is_own = loop == thread->loop;
    struct later_call *call = NULL;
    if (!is_own || timers_make_room(thread))
        call =
            future_new(thread, sizeof *call, FUTURE_CALL, loop, 2 * REFERENCE + (out ? HANDLE : 0));
    if (!call)
        return work_refuse(arg, &owner, SL_ENOMEM);
    sl_future *future = &call->work.future;
    list_init(&future->in_loop);
    call->work.arg = arg;
    call->work.drop_arg = drop_arg;
    call->callback = callback;
    call->deadline = deadline_in(thread, delay);
    call->ended.run = later_call_ended;
    call->timer.job.run = later_call_arrived;
    emit_made(thread, future->shared.id, SL_OBJECT_LOOP_FUTURE, NULL, loop->inbox.id);
    if (is_own) {
        later_call_arrived(thread, &call->timer.job);
    } else if (!loop_post(thread, loop, &call->timer.job, SL_POST_CALLBACK, future->shared.id)) {
        future_discard(thread, future);
        return work_refuse(arg, &owner, SL_ECLOSED);
    }
    if (out)
        *out = future;
    return SL_OK;
}
