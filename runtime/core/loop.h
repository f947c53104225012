/* A loop: its ready queue, timers and inbox. */
#ifndef SUBLOOP_CORE_LOOP_H
#define SUBLOOP_CORE_LOOP_H

#include "core/sync.h"
#include "seam/deadlines.h"

struct sl_loop {
    /* What other threads touch fills the first cache line. */
    struct block block;
    bool closing, ended; /* written inside a bracket on the inbox */
    bool stop_posted;
    struct runtime *runtime;
    struct shared inbox; /* its id is the loop's */
    struct link posts;
    char rest_of_line[8];

    struct link ready;
    struct link end_of_iteration; /* a mark in it */
    struct deadlines timers;
    struct link tasks;   /* unfinished, oldest first */
    struct link futures; /* the user's pending ones, oldest first */
    size_t doomed_tasks; /* cancelled by shutdown and not yet ended */
    uint32_t cancel_wave;
    /* Groups that ended are only ever reused as groups, so a stale handle is safe to check. */
    struct sl_scope *spare_groups;

    struct link in_runtime;
    struct job stop, own_stop; /* from other threads and from its own: stopping cannot fail */
    struct sync end;           /* an event, and a gate that opens with it */
};

/* A job with a deadline. */
struct timer {
    struct job job;
    deadline_slot slot;
};

static inline bool loop_is_valid(const sl_loop *loop) {
    return loop && loop->block.kind == BLOCK_LOOP;
}

/* Checks a user's handle and finds the calling thread. */
static inline int loop_handle_enter(const sl_loop *loop, struct thread **thread) {
    if (!loop_is_valid(loop))
        return SL_EINVAL;
    *thread = thread_in(loop->runtime);
    return *thread ? SL_OK : SL_ENORUN;
}

/* The loop detaches a job before it runs it, so list_detach withdraws one at any time. */
static inline void loop_schedule(sl_loop *loop, struct job *job) {
    list_append(&loop->ready, &job->link);
}

/* Tells of it, and returns false. */
bool loop_refuse_post(struct thread *thread, sl_loop *loop, sl_post_kind kind);

/* From any thread. False if the loop no longer takes such posts. On success the job, and whatever
 * holds it, may be gone already. */
static ALWAYS_INLINE bool loop_post(struct thread *thread, sl_loop *loop, struct job *job,
                                    sl_post_kind kind, sl_id about) {
    if (loop == thread->loop) {
        if (kind == SL_POST_WORK && loop->closing)
            return loop_refuse_post(thread, loop, kind);
        loop_schedule(loop, job);
        return true;
    }
    shared_begin(thread, &loop->inbox, OP_POST);
    bool refused = kind == SL_POST_WORK ? loop->closing : loop->ended;
    if (LIKELY(!refused)) {
        list_append(&loop->posts, &job->link);
        shared_set_open(&loop->inbox, true);
    }
    EMIT(thread, SL_TRACE_POSTED, .object = loop->inbox.id, .number = kind, .other = about,
         .status = refused ? SL_ECLOSED : SL_OK);
    shared_end(thread, &loop->inbox);
    return LIKELY(!refused) || loop_refuse_post(thread, loop, kind);
}

void loop_post_stop(struct thread *thread, sl_loop *loop);

sl_loop *loop_new(struct thread *thread, sl_id id);
void loop_take_thread(struct thread *thread, sl_loop *loop);
/* Runs the loop on this thread until it has ended. */
void loop_run(struct thread *thread, sl_loop *loop);
/* A job that begins the shutdown of this thread's loop. */
void loop_begin_closing(struct thread *thread, struct job *job);
/* Step 3 of shutdown. False if nothing was left to cancel. */
bool loop_cancel_leftovers(struct thread *thread, sl_loop *loop);
/* Stops each sub-loop in the order made, and waits for it. */
void loops_finish(struct thread *thread);

COLD bool timers_grow(struct thread *thread, struct deadlines *timers);

static inline bool timers_make_room(struct thread *thread) {
    struct deadlines *timers = &thread->loop->timers;
    return timers->count < timers->capacity || timers_grow(thread, timers);
}

static inline void timer_init(struct timer *timer, void (*run)(struct thread *, struct job *)) {
    list_init(&timer->job.link);
    timer->job.run = run;
    timer->slot = 0;
}

/* On this thread's loop. False without memory. A timer set for SL_FOREVER never fires. */
static inline bool timer_start(struct thread *thread, struct timer *timer, sl_time deadline,
                               sl_id scope) {
    if (deadline == SL_FOREVER)
        return true;
    if (!timers_make_room(thread))
        return false;
    deadlines_add(&thread->loop->timers, &timer->slot, deadline);
    EMIT(thread, SL_TRACE_TIMER_SET, .number = deadline, .object = scope);
    return true;
}

/* Also if it is due and stands in the ready queue, or has fired. */
static inline void timer_stop(sl_loop *loop, struct timer *timer) {
    if (timer->slot)
        deadlines_remove(&loop->timers, &timer->slot);
    else
        list_detach(&timer->job.link);
}

static inline sl_time deadline_in(struct thread *thread, sl_duration duration) {
    return duration == SL_FOREVER ? SL_FOREVER : time_after(thread->backend->now(thread), duration);
}

#endif
