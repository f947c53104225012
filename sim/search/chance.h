/* How a fuzzed run picks options, faults and cancels. */
#ifndef SUBLOOP_SEARCH_CHANCE_H
#define SUBLOOP_SEARCH_CHANCE_H

#include "virtual/simulator.h"

struct thread_waits {
    uint64_t so_far; /* in this run */
    uint64_t most;   /* in a run of this block without a cancel */
};

/* Starts zeroed. */
struct chance {
    uint64_t random;
    uint64_t habits; /* random bits that give the run its rates and leanings */
    uint64_t fault_points, faults;
    uint64_t usual_fault_points;

    bool cancels; /* this run does, at the following wait */
    uint32_t cancel_thread;
    uint64_t cancel_wait;
    struct thread_waits *waits; /* by thread index */
    uint32_t waiting_threads;
    size_t wait_capacity;
};

void chance_free(struct chance *chance);
/* The first run of a block also forgets. */
void chance_begin_run(struct chance *chance, uint64_t seed, bool first);
/* Has this run cancel a task. Successive turns go through all the waits that have been counted. */
void chance_plan_cancel(struct chance *chance, uint64_t turn);

int64_t chance_pick_option(struct chance *chance, const struct choice *choice);
int64_t chance_pick_fault(struct chance *chance, const struct choice *choice);
bool chance_pick_cancel(struct chance *chance, const struct simulator *sim);

#endif
