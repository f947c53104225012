/* Starting a task on another loop: submit, and run on a loop. The starter makes all that is needed,
 * so nothing can fail on the far side. */
#include "core/task.h"

static ALWAYS_INLINE void enrol_remote(struct thread *thread, struct task *task) {
    task_enrol(thread, task);
    if (LIKELY(!thread->loop->closing))
        return;
    emit_edge_case(thread, SL_EDGE_SUBMISSION_CANCELLED_BY_SHUTDOWN, task_id(task));
    cancel_wave_begin(thread->loop);
    task_cancel(thread, task, SL_CAUSE_SHUTDOWN);
}

static ALWAYS_INLINE bool post_task(struct thread *thread, struct task *task,
                                    void (*start)(struct thread *thread, struct job *job)) {
    task->step.run = start;
    return loop_post(thread, task->work.future.loop, &task->step, SL_POST_WORK, task_id(task));
}

static void start_submitted(struct thread *thread, struct job *job) {
    struct task *task = CONTAINER_OF(job, struct task, step);
    enrol_remote(thread, task);
    if (task->reply)
        chain_attach(thread, task->chain, &task->work.future, task->reply);
}

static int make_reply(struct thread *thread, struct task *task) {
    sl_future *future = &task->work.future;
    task->chain = chain_new(thread);
    if (task->chain)
        task->reply = future_new(thread, sizeof(sl_future), FUTURE_SUBMISSION, future->loop,
                                 HANDLE + REFERENCE);
    if (!task->reply)
        return SL_ENOMEM;
    emit_made(thread, task->reply->shared.id, SL_OBJECT_SHARED_FUTURE, future->name,
              future->loop->inbox.id);
    return SL_OK;
}

int sl_submit(sl_loop *loop, sl_task_fn fn, void *arg, const sl_task_options *options,
              sl_future **out) {
    struct thread *thread = NULL;
    struct task *task = NULL;
    handle_clear(out);
    int status = loop_handle_enter(loop, &thread);
    if (status != SL_OK)
        return work_refuse(arg, options, status);
    status = task_new(thread, loop, fn, arg, options, out ? 2 * REFERENCE : REFERENCE, &task);
    if (status != SL_OK)
        return status;
    task->chain = NULL;
    task->reply = NULL;
    if (out)
        status = make_reply(thread, task);
    sl_future *reply = task->reply;
    if (status == SL_OK && post_task(thread, task, start_submitted)) {
        if (out)
            *out = reply;
        return SL_OK;
    }
    if (reply)
        future_discard(thread, reply);
    chain_discard(thread, task->chain);
    task_discard(thread, task);
    return status == SL_OK ? SL_ECLOSED : status;
}

/* On the caller's stack, which stays until the remote task's end has come back. */
struct remote_run {
    struct wait wait;
    struct job reply; /* the remote task's done callback, then the post back */
    struct task *caller, *remote;
    bool cancel_sent;
};

static void reply_arrived(struct thread *thread, struct job *job) {
    const struct remote_run *run = CONTAINER_OF(job, struct remote_run, reply);
    run->caller->wait = NULL;
    loop_schedule(thread->loop, &run->caller->step);
}

static void send_reply(struct thread *thread, struct job *job) {
    const struct remote_run *run = CONTAINER_OF(job, struct remote_run, reply);
    job->run = reply_arrived;
    loop_post(thread, run->caller->work.future.loop, job, SL_POST_RESULT, run->wait.object);
}

static void start_run(struct thread *thread, struct job *job) {
    enrol_remote(thread, CONTAINER_OF(job, struct task, step));
}

static void first_cancel_arrived(struct thread *thread, struct job *job) {
    sl_future *future = &CONTAINER_OF(job, struct task, first_cancel)->work.future;
    future_cancel(thread, future);
    future_release(thread, future);
}

static sl_future *send_cancel(struct thread *thread, struct task *task, struct wait *wait,
                              size_t round) {
    struct remote_run *run = CONTAINER_OF(wait, struct remote_run, wait);
    sl_future *future = &run->remote->work.future;
    (void)task, (void)round;
    emit_edge_case(thread, SL_EDGE_CANCEL_SENT_TO_REMOTE_TASK, wait->object);
    if (run->cancel_sent) {
        future_post_cancel(thread, future);
        return NULL;
    }
    run->cancel_sent = true;
    run->remote->first_cancel.run = first_cancel_arrived;
    future_retain(thread, future);
    if (!loop_post(thread, future->loop, &run->remote->first_cancel, SL_POST_CANCEL, wait->object))
        future_release(thread, future);
    return NULL;
}

int sl_run_on_with(sl_loop *loop, sl_task_fn fn, void *arg, const sl_task_options *options,
                   sl_value *out) {
    static const struct wait_type type = {.cancel = send_cancel};
    struct thread *thread = NULL;
    struct remote_run run;
    value_clear(out);
    int status = task_enter(&thread);
    if (UNLIKELY(status == SL_OK && (!loop_is_valid(loop) || loop->runtime != thread->runtime)))
        status = SL_EINVAL;
    if (UNLIKELY(status != SL_OK))
        return work_refuse(arg, options, status);
    status = task_new(thread, loop, fn, arg, options, 2 * REFERENCE, &run.remote);
    if (UNLIKELY(status != SL_OK))
        return status;
    sl_future *future = &run.remote->work.future;
    wait_init(&run.wait, &type, SL_WAIT_REMOTE, task_id(run.remote));
    run.caller = thread->task;
    run.cancel_sent = false;
    run.reply.run = send_reply;
    list_append(&future->callbacks, &run.reply.link);
    if (UNLIKELY(!post_task(thread, run.remote, start_run))) {
        task_discard(thread, run.remote);
        return SL_ECLOSED;
    }
    task_switch_out(thread, run.caller, &run.wait);
    status = task_resumed(thread, run.caller, future_receive(future, out));
    future_release(thread, future);
    return status;
}

int sl_run_on(sl_loop *loop, sl_task_fn fn, void *arg, sl_value *out) {
    return sl_run_on_with(loop, fn, arg, NULL, out);
}
