/* The virtual backend: simulated threads are fibers on one OS thread, under a virtual clock.
 *
 * A step is one thread's pending operation and all that it does up to its next one. What a new
 * thread does before its first operation, and what one does after busy time, touches nothing
 * shared, so the simulator runs that at once and asks no chooser. */
#ifndef SUBLOOP_VIRTUAL_SIMULATOR_H
#define SUBLOOP_VIRTUAL_SIMULATOR_H

#include "virtual/chooser.h"

/* What a chooser may read of a thread. It lasts until the next run begins. */
struct sim_thread {
    struct thread base; /* base.id is the same in every run in which its creator makes it alike */
    uint32_t index;     /* in sim->threads: the order of creation, with main at 0 */
    uint32_t creator;   /* index; its latest step made this thread */
    bool ended;
    bool enabled;
    bool busy; /* it has no pending operation: it is held until `deadline` */

    /* Its pending operation. */
    enum op op;
    bool gated;
    struct shared *object; /* valid only while the operation is pending; keep object->id */
    sl_time deadline;      /* of a gated operation, or SL_FOREVER */

    uint32_t trail;    /* its latest operations but takes: a byte of 1 + op each, the last lowest */
    uint32_t notes[2]; /* the chooser's to write; 0 at first */
};

/* An answer of the chooser. Threads are logged only where two or more were enabled. */
struct decision {
    int64_t answer;  /* for a thread, its index */
    uint32_t thread; /* index of the thread that asked, or was running */
    uint32_t kind;   /* enum choice_kind, or DECISION_THREAD */
};
enum {
    DECISION_THREAD = CHOICE_KINDS
};

struct simulator {
    struct sim_thread **threads;
    uint32_t thread_count;
    struct sim_thread **enabled; /* in an order that depends only on the run so far */
    uint32_t enabled_count;
    struct sim_thread *current; /* for pick_thread, the one that took the last step */
    sl_time now;
    union {
        uint64_t steps;
        struct step_counter pace; /* starts with them */
    };
    uint64_t max_steps; /* of this run */
    uint64_t order; /* a hash of the order in which each object saw its conflicting operations */
    struct decision *decisions; /* of this run so far; safe to read from a crash handler */
    size_t decision_count;
    struct network *network; /* sim/net's; it lasts from run to run */
};

#define SIM_DEFAULT_MAX_STEPS 10000000
#define SIM_DEFAULT_MAX_TIME SL_SECONDS(10LL * 365 * 24 * 3600)
#define SIM_MAX_THREADS 10000 /* in one run */

/* A zeroed field gives the default. */
struct sim_settings {
    sl_duration jitter;
    uint64_t max_steps; /* past either limit, the run ends with SL_ELIVELOCK */
    sl_time max_time;
};

struct sim_ending {
    int halted; /* SL_OK, SL_EDEADLOCK, SL_ELIVELOCK, or what sl_halt or the chooser gave */
    int status; /* what sl_run would return: `halted`, or else the main task's status */
};

/* It keeps its memory and stacks, so that a warm run makes no system call. NULL without memory. */
struct simulator *simulator_new(void);
void simulator_free(struct simulator *sim);

/* One whole run. `settings` is optional. Events go to the program's observer and the chooser's. */
struct sim_ending simulator_run(struct simulator *sim, const struct program *program,
                                struct chooser *chooser, const struct sim_settings *settings);

/* The simulator that runs `thread`. */
struct simulator *simulator_of(struct thread *thread);

#endif
