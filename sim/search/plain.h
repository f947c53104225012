/* The plainest way to pick threads. Saved schedules end in it, so it is part of their format. */
#ifndef SUBLOOP_SEARCH_PLAIN_H
#define SUBLOOP_SEARCH_PLAIN_H

#include "virtual/simulator.h"

/* Starts zeroed. */
struct pace {
    uint64_t steps;
    struct sim_thread *last; /* which made the latest step */
    sl_time then;
};

static inline void pace_step(struct pace *pace, const struct simulator *sim,
                             struct sim_thread *thread) {
    *pace = (struct pace){pace->steps + 1, thread, sim->now};
}

/* Whether the thread that ran last could go on, and has not had to wait for the clock. */
static inline bool pace_can_go_on(const struct pace *pace, const struct simulator *sim) {
    return pace->last && pace->last->enabled && pace->then == sim->now;
}

static inline bool pace_is_preempted_by(const struct pace *pace, const struct simulator *sim,
                                        const struct sim_thread *next) {
    return pace->last != next && pace_can_go_on(pace, sim);
}

/* The thread that ran last if it is among `threads`, or else the oldest. So that none starves,
 * every 1,024th step goes to another. */
struct sim_thread *plain_pick(const struct pace *pace, struct sim_thread *const *threads,
                              uint32_t count);

#endif
