/* Every decision of a simulated run comes from one chooser. Seeded strategies, replay, shrinking
 * and exhaustive search each embed one. Only pick_thread and pick_value are required. */
#ifndef SUBLOOP_VIRTUAL_CHOOSER_H
#define SUBLOOP_VIRTUAL_CHOOSER_H

#include "seam/seam.h"

struct simulator;
struct sim_thread;

struct chooser {
    /* Picks one of sim->enabled, whose pending operation then happens; or NULL, which ends the run
     * with SL_EHALTED. Asked only if there are two or more, unless `sees_every_step`. */
    struct sim_thread *(*pick_thread)(struct chooser *chooser, const struct simulator *sim);
    /* Stores an answer from choice->low to choice->high, for sim->current. False ends the run with
     * SL_EHALTED. Not asked if there is only one answer. */
    bool (*pick_value)(struct chooser *chooser, const struct simulator *sim,
                       const struct choice *choice, int64_t *answer);

    void (*run_begins)(struct chooser *chooser, const struct simulator *sim);
    /* The threads still stand at their pending operations. `halted` is SL_OK, SL_EDEADLOCK, ... */
    void (*run_ends)(struct chooser *chooser, const struct simulator *sim, int halted);
    /* No thread can run, and the clock is about to move. */
    void (*clock_moves)(struct chooser *chooser, const struct simulator *sim, sl_time to);

    /* For following a recording of real threads. If set, it answers every read of the clock and
     * the simulator keeps no time of its own. A thread whose gated operation has a deadline is
     * always enabled, and times out if it is picked while the object is closed. One that is busy or
     * about to halt the run is enabled too, with `busy` set and the length of its sl_busy (or 0) in
     * `deadline`, and goes on when it is picked. */
    sl_time (*read_clock)(struct chooser *chooser, const struct simulator *sim);
    sl_time step_time; /* with read_clock, pick_thread sets the time for the step's events */

    sl_observer observer; /* for what it wants to know, such as SL_TRACE_TIMER_SET */
    bool sees_every_step; /* read at the start of a run, like the next */
    bool injects_cancels; /* it is asked a CHOICE_CANCEL at each wait of each task */
};

/* Uniform choices from a seed, with every fault off. With `keeps_running` the thread changes only
 * when it must, to the oldest that can run, or when it has kept others waiting for a whole slice.
 */
struct seeded_chooser {
    struct chooser chooser;
    uint64_t state;
    bool keeps_running;
    uint32_t streak;
};

#define SEEDED_TIME_SLICE 1000

void seeded_chooser_init(struct seeded_chooser *seeded, uint64_t seed, bool keeps_running);

#endif
