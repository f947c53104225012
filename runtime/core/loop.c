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

bool loop_refuse_post(struct thread *thread, sl_loop *loop, sl_post_kind kind) {
    emit_edge_case(
        thread, kind == SL_POST_WORK ? SL_EDGE_SUBMIT_TO_CLOSING_LOOP : SL_EDGE_POST_TO_ENDED_LOOP,
        loop->inbox.id);
    return false;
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

static NEVER_INLINE void schedule_due_timers(sl_loop *loop, sl_time now) {
    do {
        deadline_slot *slot = deadlines_take_first(&loop->timers);
        loop_schedule(loop, &CONTAINER_OF(slot, struct timer, slot)->job);
    } while (deadlines_first(&loop->timers) <= now);
}

/* False, outside any bracket, if no post has come by the deadline. */
static ALWAYS_INLINE bool look_at_inbox(struct thread *thread, sl_loop *loop, sl_time deadline) {
    struct step_counter *pace = thread->pace;
    thread->takes++;
    if (deadline || UNLIKELY(shared_is_open(&loop->inbox) || !pace_is_unwatched(pace)))
        return thread->backend->begin_when_open(thread, &loop->inbox, OP_TAKE, deadline);
    pace->steps++;
    return false;
}

/* Steps 1 and 2. The time up to which timers fire is never later than the look at the inbox, so a
 * reply that came in time beats its limit however long the thread was held up in between. */
static ALWAYS_INLINE void gather_work(struct thread *thread, sl_loop *loop, bool may_wait) {
    bool has_timers = loop->timers.count;
    sl_time deadline = may_wait ? SL_FOREVER : 0;
    if (!has_timers && !thread->io) {
        if (look_at_inbox(thread, loop, deadline))
            take_posts(thread, loop);
        return;
    }
    sl_time now = 0;
    if (has_timers) {
        now = thread->backend->now(thread);
        if (may_wait)
            deadline = deadlines_first(&loop->timers) > now ? deadlines_first(&loop->timers) : 0;
    }
    bool reads_clock_again = has_timers && deadline;
    if (UNLIKELY(thread->io) && thread->io_deadline < deadline)
        deadline = thread->io_deadline;

    bool has_posts = look_at_inbox(thread, loop, deadline);
    if (reads_clock_again) {
        now = thread->backend->now(thread);
        if (!has_posts && now > deadline)
            now = deadline;
    }
    if (has_posts)
        take_posts(thread, loop);
    if (UNLIKELY(thread->io))
        thread->backend->collect_io(thread, &loop->ready, deadlines_first(&loop->timers) <= now);
    if (has_timers && deadlines_first(&loop->timers) <= now)
        schedule_due_timers(loop, now);
}

/* Inline, so that no call stands between the loop and the stack switch. */
static ALWAYS_INLINE void run_job(struct thread *thread, struct job *job) {
    if (job->run) {
        list_init(&job->link);
        job->run(thread, job);
        return;
    }
    struct task *task = CONTAINER_OF(job, struct task, step);
    if (!task->started && !task_start(thread, task))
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
        future_retain(thread, task);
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

static ALWAYS_INLINE void run_next(struct thread *thread, struct link *link) {
    if (UNLIKELY(thread->hooks & HOOK_SLOW_TASKS))
        run_job_timed(thread, CONTAINER_OF(link, struct job, link));
    else
        run_job(thread, CONTAINER_OF(link, struct job, link));
}

/* Step 3: up to a mark, behind which lands whatever these jobs schedule. */
static ALWAYS_INLINE void run_ready(struct thread *thread, sl_loop *loop) {
    struct link *first = loop->ready.next;
    /* A reply makes its way one job an iteration, and a lone job needs no mark. */
    if (LIKELY(first == loop->ready.previous)) {
        list_init(&loop->ready);
        if (LIKELY(first != &loop->ready))
            run_next(thread, first);
        return;
    }
    list_append(&loop->ready, &loop->end_of_iteration);
    while ((first = list_take_first(&loop->ready)) != &loop->end_of_iteration)
        run_next(thread, first);
}

static NEVER_INLINE bool try_to_end(struct thread *thread, sl_loop *loop) {
    shared_begin(thread, &loop->inbox, OP_LAST_TAKE);
    bool ended = loop->ended = list_is_empty(&loop->posts);
    if (ended)
        shared_end(thread, &loop->inbox);
    else
        take_posts(thread, loop);
    return ended;
}

void loop_run(struct thread *thread, sl_loop *loop) {
    for (;; run_ready(thread, loop)) {
        bool may_wait = list_is_empty(&loop->ready);
        if (UNLIKELY(loop->closing) && may_wait && !loop->doomed_tasks) {
            if (!loop_cancel_leftovers(thread, loop)) {
                if (try_to_end(thread, loop))
                    break;
                continue;
            }
            may_wait = false;
        }
        gather_work(thread, loop, may_wait);
    }
    if (thread->io)
        thread->backend->close_io(thread);
    heap_free_bytes(thread->heap, loop->timers.entries);
    thread->loop = NULL;
}
