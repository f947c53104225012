/* The backend of real threads. */
#ifndef SUBLOOP_THREADS_REAL_H
#define SUBLOOP_THREADS_REAL_H

#include <time.h>
#include <uv.h>

#include "seam/heap.h"
#include "threads/parking.h"

struct real_run {
    struct heap heap;
    int64_t start_ns;  /* CLOCK_MONOTONIC */
    double time_scale; /* 0 for none */
    bool may_spin;     /* there is another core to wait on */
    bool detects_deadlock;
    _Atomic int halted;
    _Atomic size_t movers; /* threads not waiting for ever; kept only to detect deadlock */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t all_left;
    struct link threads;          /* main, those running, and those abandoned */
    size_t running;               /* of those that it started */
    struct real_thread *unjoined; /* the latest to end; each joins the one before */
};

struct real_thread {
    struct thread base;
    struct real_run *run;
    struct heap_cache heap;
    struct stack_pool stacks;
    struct step_counter pace;
    struct fiber os_fiber; /* the body runs on `base.home`, so that it can be abandoned */
    uint64_t random;
    uint32_t spins_to_skip, spin_penalty;
    int old_timer_slack; /* 0 until it is changed */
    bool is_guest;
    bool finished; /* its body returned */

    struct link in_run;
    uv_thread_t handle;
    struct parker parker;
};

static inline struct real_thread *real_thread_of(const struct thread *thread) {
    return CONTAINER_OF(thread, struct real_thread, base);
}

static inline int64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SL_SECONDS(1) + now.tv_nsec;
}

/* ---- waiting.c: the backend's brackets and clock ---- */

/* real_begin without leaving a run that was halted. */
void real_lock(struct thread *thread, struct shared *object, enum op op);
void real_begin(struct thread *thread, struct shared *object, enum op op);
bool real_begin_when_open(struct thread *thread, struct shared *object, enum op op,
                          sl_time deadline);
void real_end(struct thread *thread, struct shared *object);
sl_time real_now(struct thread *thread);
void real_busy(struct thread *thread, sl_duration duration, bool modelled);
void real_close_io(struct thread *thread);
/* This thread can no longer move. If it was the last, the run is halted as deadlocked. */
void real_count_stuck(struct real_run *run);

/* ---- threads.c ---- */

void real_halt_all(struct real_run *run, int status);
/* Leaves the body of this thread for good. */
void real_abandon(struct real_thread *self);

#endif
