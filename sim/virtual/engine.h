/* The simulator's insides. */
#ifndef SUBLOOP_VIRTUAL_ENGINE_H
#define SUBLOOP_VIRTUAL_ENGINE_H

#include "sanitize/sanitize.h"
#include "seam/deadlines.h"
#include "seam/heap.h"
#include "virtual/simulator.h"

/* Records, with their stacks, are kept from run to run. */
struct virtual_thread {
    struct sim_thread view;
    struct engine *engine;
    uint32_t enabled_at; /* its place in `enabled` */
    deadline_slot sleep;
    bool timed_out;
    struct virtual_thread *next_waiter, *previous_waiter; /* on its gated operation's object */
    struct virtual_thread *next_private;

    struct stack *stack;
    struct stack_pool
        own_stacks; /* under a sanitizer, whose view of a stack must not change thread */
    char *name;
    size_t name_room;
};

struct engine {
    struct simulator view;
    /* While this is 0 and one thread is enabled, there is nothing to decide. It counts the threads
     * in the private queue, and one more if every step needs attention. */
    uint32_t complications;
    struct virtual_thread *stepped; /* took the last step */
    struct virtual_thread *first_private, **to_last_private;
    struct deadlines sleepers;
    uint32_t alive;

    struct chooser *chooser;
    struct sim_settings settings;
    bool sees_every_step;
    bool is_careful; /* there is jitter, a sanitizer or a recorded clock */
    int halted;
    struct fiber outside; /* the caller of simulator_run */
    int *error_number;

    const sl_observer *observers[2];
    sl_observer both_observers;
    struct backend backend_without_clock;
    uint32_t records; /* of threads; the tables of threads have room for sleepers.capacity */
    size_t decision_room;
    struct heap heap;
    struct heap_cache cache;
    struct stack_pool task_stacks, thread_stacks;
};

static inline struct virtual_thread *virtual_thread_of(const struct thread *thread) {
    return CONTAINER_OF(thread, struct virtual_thread, view.base);
}

static inline void hide_own_work(void) {
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_hide();
}

static inline void unhide_own_work(void) {
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_unhide();
}

/* ---- scheduler.c: the backend's brackets, clock and choices ---- */

void virtual_begin(struct thread *thread, struct shared *object, enum op op);
bool virtual_begin_when_open(struct thread *thread, struct shared *object, enum op op,
                             sl_time deadline);
void virtual_end(struct thread *thread, struct shared *object);
sl_time virtual_stamp(struct thread *thread);
sl_time virtual_now_from_chooser(struct thread *thread);
void virtual_busy_for_chooser(struct thread *thread, sl_duration duration, bool modelled);
void virtual_halt_for_chooser(struct thread *thread, int status);
void virtual_busy(struct thread *thread, sl_duration duration, bool modelled);
int64_t virtual_choose(struct thread *thread, const struct choice *choice);
void virtual_halt(struct thread *thread, int status);

/* Has a new thread run up to its first operation before anything more is decided. */
void scheduler_admit(struct engine *engine, struct virtual_thread *thread);
/* From outside: returns when the run is over. */
void scheduler_run(struct engine *engine);
/* The entry of a simulated thread. */
void scheduler_thread_main(struct fiber *from, struct fiber *home);

#endif
