/* Plain threads, and the executor's pool of them. */
#include "core/future.h"

/* On its own thread's stack. */
struct pool_thread {
    struct link in_idle;
    struct shared bell;     /* opens when `job` has been set */
    struct job_future *job; /* NULL dismisses it */
};

void workers_init(struct thread *thread, struct workers *workers, unsigned limit) {
    enum {
        DEFAULT_LIMIT = 4
    };
    shared_init(&workers->census, thread_new_id(thread), true);
    workers->unfinished = 0;
    shared_init(&workers->pool, thread_new_id(thread), false);
    list_init(&workers->queue);
    list_init(&workers->idle);
    workers->started = 0;
    workers->limit = limit ? limit : DEFAULT_LIMIT;
}

static void count_out(struct thread *thread) {
    struct workers *workers = &thread->runtime->workers;
    shared_begin(thread, &workers->census, OP_EXIT);
    shared_set_open(&workers->census, --workers->unfinished == 0);
    shared_end(thread, &workers->census);
}

static bool mark_running(struct thread *thread, struct job_future *job) {
    struct shared *shared = &job->work.future.shared;
    shared_begin(thread, shared, OP_FUTURE_WRITE);
    bool running = job->running = !future_has_ended(&job->work.future);
    shared_end(thread, shared);
    return running;
}

static void run_job(struct thread *thread, struct job_future *job) {
    sl_future *future = &job->work.future;
    sl_value value = sl_number(0);
    thread->job_name = future->name;
    EMIT(thread, SL_TRACE_JOB_STARTED, .object = future->shared.id);
    int status = job->work.fn(job->work.arg, &value);
    if (status != SL_OK)
        sl_value_drop(&value);
    work_drop_arg(thread, &job->work);
    future_end_shared(thread, future, status, value, NULL);
    thread->job_name = NULL;
    thread->place = NULL;
}

static void plain_thread_main(struct thread *thread, void *arg) {
    struct job_future *job = arg;
    run_job(thread, job);
    future_release(thread, &job->work.future);
    count_out(thread);
}

/* Takes the oldest queued job, or else joins the idle threads. */
static struct job_future *take_queued(struct thread *thread, struct pool_thread *self) {
    struct workers *workers = &thread->runtime->workers;
    struct job_future *job = NULL;
    shared_begin(thread, &workers->pool, OP_POOL);
    if (list_is_empty(&workers->queue)) {
        list_append(&workers->idle, &self->in_idle);
    } else {
        job = CONTAINER_OF(workers->queue.next, struct job_future, work.future.in_loop);
        list_remove(workers->queue.next);
    }
    shared_end(thread, &workers->pool);
    return job;
}

static struct job_future *wait_for_bell(struct thread *thread, struct pool_thread *self) {
    thread->blocked_on = SL_WAIT_IDLE;
    thread->backend->begin_when_open(thread, &self->bell, OP_NEXT_JOB, SL_FOREVER);
    thread->blocked_on = SL_WAIT_NONE;
    struct job_future *job = self->job;
    shared_set_open(&self->bell, false);
    shared_end(thread, &self->bell);
    return job;
}

static void ring_bell(struct thread *thread, struct pool_thread *idle, struct job_future *job) {
    shared_begin(thread, &idle->bell, OP_POOL);
    idle->job = job;
    shared_set_open(&idle->bell, true);
    shared_end(thread, &idle->bell);
}

static void pool_thread_main(struct thread *thread, void *arg) {
    struct pool_thread self;
    shared_init(&self.bell, thread_new_id(thread), false);
    for (struct job_future *job = arg; job;) {
        if (mark_running(thread, job))
            run_job(thread, job);
        work_drop_arg(thread, &job->work);
        future_release(thread, &job->work.future);
        job = take_queued(thread, &self);
        /* Only now, so that when no job is left every pool thread is listed as idle. */
        count_out(thread);
        if (!job)
            job = wait_for_bell(thread, &self);
    }
}

static int start_thread(struct thread *thread, const char *name,
                        void (*body)(struct thread *thread, void *arg), struct job_future *job) {
    const struct thread_plan plan = {thread_new_child_id(thread), name, body, job};
    emit_made(thread, plan.id, SL_OBJECT_THREAD, name, 0);
    return thread->backend->start_thread(thread, &plan);
}

static struct pool_thread *take_idle(struct workers *workers) {
    if (list_is_empty(&workers->idle))
        return NULL;
    struct pool_thread *idle = CONTAINER_OF(workers->idle.previous, struct pool_thread, in_idle);
    list_remove(&idle->in_idle);
    return idle;
}

static int give_to_pool(struct thread *thread, struct job_future *job) {
    struct workers *workers = &thread->runtime->workers;
    int status = SL_OK;
    shared_begin(thread, &workers->pool, OP_POOL);
    struct pool_thread *idle = take_idle(workers);
    if (!idle && workers->started == workers->limit)
        list_append(&workers->queue, &job->work.future.in_loop);
    else if (!idle && (status = start_thread(thread, "executor", pool_thread_main, job)) == SL_OK)
        workers->started++;
    shared_end(thread, &workers->pool);
    if (idle)
        ring_bell(thread, idle, job);
    return status;
}

static int launch(struct thread *thread, struct job_future *job) {
    struct workers *workers = &thread->runtime->workers;
    const char *name = job->work.future.name;
    shared_begin(thread, &workers->census, OP_SPAWN);
    workers->unfinished++;
    shared_set_open(&workers->census, false);
    shared_end(thread, &workers->census);
    int status = job->running ? start_thread(thread, name ? name : "thread", plain_thread_main, job)
                              : give_to_pool(thread, job);
    if (status != SL_OK)
        count_out(thread);
    return status;
}

static int start_job(sl_task_fn fn, void *arg, const sl_task_options *options, bool on_own_thread,
                     sl_future **out) {
    struct thread *thread = sl_seam_current;
    handle_clear(out);
    if (!fn || !thread)
        return work_refuse(arg, options, fn ? SL_ENORUN : SL_EINVAL);
    if (thread->runtime->finished)
        return work_refuse(arg, options, SL_ECLOSED);
    struct job_future *job =
        future_new(thread, sizeof *job, FUTURE_JOB, NULL, out ? HANDLE + REFERENCE : REFERENCE);
    if (!job)
        return work_refuse(arg, options, SL_ENOMEM);
    sl_future *future = &job->work.future;
    job->work.fn = fn;
    job->work.arg = arg;
    job->work.drop_arg = options ? options->drop_arg : NULL;
    job->running = on_own_thread;
    int status = SL_ENOMEM;
    if (!options || future_name_by(thread, future, options)) {
        emit_made(thread, future->shared.id, SL_OBJECT_SHARED_FUTURE, future->name,
                  on_own_thread ? 0 : thread->runtime->workers.pool.id);
        status = launch(thread, job);
    }
    if (status != SL_OK) {
        work_drop_arg(thread, &job->work);
        future_discard(thread, future);
    } else if (out) {
        *out = future;
    }
    return status;
}

int sl_execute(sl_task_fn fn, void *arg, const sl_task_options *options, sl_future **out) {
    return start_job(fn, arg, options, false, out);
}

int sl_thread_start(sl_task_fn fn, void *arg, const sl_task_options *options, sl_future **out) {
    return start_job(fn, arg, options, true, out);
}

void workers_finish(struct thread *thread, struct workers *workers) {
    thread_block(thread, &workers->census, OP_JOIN, SL_FOREVER, SL_WAIT_THREADS, 0);
    shared_end(thread, &workers->census);
    /* Nobody else is left to touch the pool. */
    for (struct pool_thread *idle; (idle = take_idle(workers));)
        ring_bell(thread, idle, NULL);
}
