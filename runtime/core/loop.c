/* One iteration after another, and the posts that feed them. */
#include "core/loop.h"

#include <stdio.h>
#include <string.h>

#include "core/task.h"

enum {
    FIRST_TIMER_ROOM = 10
};

bool timers_grow(struct thread *thread, struct deadlines *timers) {
    size_t capacity = timers->capacity ? 2 * timers->capacity : FIRST_TIMER_ROOM;
    struct deadline *entries = heap_alloc_bytes(thread->heap, capacity, sizeof *entries);
    if (!entries)
        return false;
    if (timers->count)
        memcpy(entries, timers->entries, timers->count * sizeof *entries);
    heap_free_bytes(thread->heap, timers->entries);
    timers->entries = entries;
    timers->capacity = capacity;
    return true;
}

bool loop_post(struct thread *thread, sl_loop *loop, struct job *job, sl_post_kind kind,
               sl_id about) {
    bool is_own = loop == thread->loop;
    if (!is_own)
        shared_begin(thread, &loop->inbox, OP_POST);
    bool refused = kind == SL_POST_WORK ? loop->closing : loop->ended;
    if (LIKELY(!refused))
        list_append(is_own ? &loop->ready : &loop->posts, &job->link);
    if (!is_own) {
        if (LIKELY(!refused))
            shared_set_open(&loop->inbox, true);
        EMIT(thread, SL_TRACE_POSTED, .object = loop->inbox.id, .number = kind, .other = about,
             .status = refused ? SL_ECLOSED : SL_OK);
        shared_end(thread, &loop->inbox);
    }
    if (UNLIKELY(refused))
        emit_edge_case(thread,
                       kind == SL_POST_WORK ? SL_EDGE_SUBMIT_TO_CLOSING_LOOP
                                            : SL_EDGE_POST_TO_ENDED_LOOP,
                       loop->inbox.id);
    return !refused;
}

void loop_post_stop(struct thread *thread, sl_loop *loop) {
    if (loop == thread->loop) {
        if (list_is_empty(&loop->own_stop.link))
            loop_schedule(loop, &loop->own_stop);
        return;
    }
    shared_begin(thread, &loop->inbox, OP_POST);
    if (!loop->stop_posted && !loop->ended) {
        loop->stop_posted = true;
        list_append(&loop->posts, &loop->stop.link);
        shared_set_open(&loop->inbox, true);
        EMIT(thread, SL_TRACE_POSTED, .object = loop->inbox.id, .number = SL_POST_STOP);
    }
    shared_end(thread, &loop->inbox);
}

/* Inside a bracket on the inbox, which it ends. */
static ALWAYS_INLINE void take_posts(struct thread *thread, sl_loop *loop) {
    if (!list_is_empty(&loop->posts))
        EMIT(thread, SL_TRACE_POSTS_TAKEN, .object = loop->inbox.id);
    list_splice(&loop->ready, &loop->posts);
    shared_set_open(&loop->inbox, false);
    shared_end(thread, &loop->inbox);
}

/* Steps 1 and 2. The time up to which timers fire is never later than the look at the inbox, so a
 * reply that came in time beats its limit however long the thread was held up in between. */
static ALWAYS_INLINE void gather_work(struct thread *thread, sl_loop *loop) {
    const struct backend *backend = thread->backend;
    bool is_idle = list_is_empty(&loop->ready);
    sl_time first_timer = deadlines_first(&loop->timers);
    sl_time now = loop->timers.count ? backend->now(thread) : 0;
    sl_time deadline = is_idle && first_timer > now ? first_timer : 0;
    bool reads_clock_again = deadline && loop->timers.count;
    if (UNLIKELY(thread->io) && thread->io_deadline < deadline)
        deadline = thread->io_deadline;

    bool has_posts = backend->begin_when_open(thread, &loop->inbox, OP_TAKE, deadline);
    if (reads_clock_again) {
        now = backend->now(thread);
        if (!has_posts && now > deadline)
            now = deadline;
    }
    if (has_posts)
        take_posts(thread, loop);
    if (UNLIKELY(thread->io))
        backend->collect_io(thread, &loop->ready, first_timer <= now);
    while (deadlines_first(&loop->timers) <= now)
        loop_schedule(loop,
                      &CONTAINER_OF(deadlines_take_first(&loop->timers), struct timer, slot)->job);
}

/* Inline, so that no call stands between the loop and the stack switch. */
static ALWAYS_INLINE void run_job(struct thread *thread, struct job *job) {
    if (job->run) {
        list_init(&job->link);
        job->run(thread, job);
        return;
    }
    struct task *task = CONTAINER_OF(job, struct task, step);
    if (!task->fiber.stack && !task_start(thread, task))
        return;
    thread->task = task;
    thread->fiber = &task->fiber;
    fiber_switch(&thread->home, &task->fiber, SWITCH_PLAIN);
    thread->task = NULL;
    thread->fiber = &thread->home;
    if (task->returned)
        task_finish(thread, task);
}

static void report_slow_task(struct thread *thread, const char *name, sl_duration held) {
    const sl_run_options *options = &thread->runtime->options;
    if (options->on_slow_task)
        options->on_slow_task(options->context, name, thread->name, held);
    else
        fprintf(stderr, "subloop: %s held loop %s for %.3f s\n", name, thread->name,
                (double)held / (double)SL_SECONDS(1));
}

static COLD void run_job_timed(struct thread *thread, struct job *job) {
    sl_future *task = job->run ? NULL : &CONTAINER_OF(job, struct task, step)->work.future;
    if (task)
        future_retain(task);
    sl_time start = thread->backend->stamp(thread);
    run_job(thread, job);
    sl_duration held = thread->backend->stamp(thread) - start;
    if (held > thread->runtime->options.slow_task_limit) {
        const char *name = task ? task->name : "a callback";
        report_slow_task(thread, name ? name : "an unnamed task", held);
    }
    if (task)
        future_release(thread, task);
}

/* Step 3. */
static ALWAYS_INLINE void run_ready(struct thread *thread, sl_loop *loop) {
    struct link batch;
    list_init(&batch);
    list_splice(&batch, &loop->ready);
    while (!list_is_empty(&batch)) {
        struct job *job = CONTAINER_OF(batch.next, struct job, link);
        batch.next = job->link.next;
        batch.next->previous = &batch;
        if (UNLIKELY(thread->hooks & HOOK_SLOW_TASKS))
            run_job_timed(thread, job);
        else
            run_job(thread, job);
    }
}

static bool try_to_end(struct thread *thread, sl_loop *loop) {
    shared_begin(thread, &loop->inbox, OP_LAST_TAKE);
    bool ended = loop->ended = list_is_empty(&loop->posts);
    take_posts(thread, loop);
    return ended;
}

static void do_nothing(struct thread *thread, struct job *job) {
    (void)thread, (void)job;
}

void loop_run(struct thread *thread, sl_loop *loop) {
    struct job stay_awake = {.run = do_nothing};
    for (;;) {
        bool is_drained =
            UNLIKELY(loop->closing) && list_is_empty(&loop->ready) && !loop->doomed_tasks;
        if (is_drained && !loop_cancel_leftovers(thread, loop)) {
            if (try_to_end(thread, loop))
                break;
        } else {
            /* Cancelling futures may have readied nothing, and the end must still be looked for. */
            if (is_drained)
                loop_schedule(loop, &stay_awake);
            gather_work(thread, loop);
        }
        run_ready(thread, loop);
    }
    if (thread->io)
        thread->backend->close_io(thread);
    heap_free_bytes(thread->heap, loop->timers.entries);
    thread->loop = NULL;
}
