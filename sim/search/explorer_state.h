/* What the three parts of the explorer share. */
#ifndef SUBLOOP_SEARCH_EXPLORER_STATE_H
#define SUBLOOP_SEARCH_EXPLORER_STATE_H

#include "search/explorer.h"
#include "search/history.h"
#include "search/plain.h"
#include "search/tree.h"

enum {
    EXPLORE_DEADLINES = 64,
    /* Behind a livelock or a spinning thread lie endless schedules. This much is spent on them. */
    EXPLORE_ENDLESS_STEPS = 30000000
};

struct explored_thread {
    uint32_t waited; /* steps that others made while it could have */
    uint32_t draws;  /* of random numbers */
    bool asleep;
};

struct explore_run {
    struct pace pace;
    uint32_t depth; /* branches passed */
    uint32_t threads_met, sleepers;
    uint32_t last_thread_branch; /* of the latest step, or NO_BRANCH */
    unsigned preemptions, samples;
    unsigned detours;      /* options and faults that were not the lowest */
    unsigned empty_sleeps; /* durations of zero since the clock last moved */
    bool cancelled;
    bool coasting; /* nothing more is to be learnt from it, so it just goes on to its end */
    size_t deadline_count;
    sl_time deadlines[EXPLORE_DEADLINES];
};

struct explorer {
    struct chooser chooser;
    struct explore_options options;
    struct tree tree;
    struct history history;
    bool started;
    uint32_t repeated; /* branches that this run has in common with the one before, plus one */
    unsigned gaps;
    uint64_t refusals;   /* of options that a race asked for */
    uint64_t poll_steps; /* spent on landing operations in the middle of a polling loop */
    uint64_t endless_steps;
    bool polls_thinned;
    bool has_spinner; /* a race asked for a thread to wait longer than any may */

    struct explore_run run;
    struct explored_thread *threads;
    struct sim_thread **awake;
    size_t thread_capacity, awake_capacity;
};

/* ---- explorer.c ---- */

/* Sets *branch to the next one of the path, or to NULL if the run has gone past its end. False if
 * the run is coasting, which it may start to here. */
bool explorer_follow(struct explorer *explorer, uint64_t question, struct branch **branch);
struct branch *explorer_push(struct explorer *explorer, uint32_t kind, uint64_t question);

/* Whether the run has taken the option in which it differs from the one before. */
static inline bool explorer_is_on_new_ground(const struct explorer *explorer) {
    return explorer->run.depth >= explorer->repeated;
}

void explorer_meet_threads(struct explorer *explorer, const struct simulator *sim);

/* ---- explore_threads.c ---- */

struct sim_thread *explore_pick_thread(struct chooser *chooser, const struct simulator *sim);
void explore_reverse_race(struct history *history, const struct race *race);
/* Has every thread tried at a branch. */
void explore_want_all(struct explorer *explorer, uint32_t branch);

/* ---- explore_values.c ---- */

bool explore_pick_value(struct chooser *chooser, const struct simulator *sim,
                        const struct choice *choice, int64_t *answer);
void explore_note_deadline(struct explorer *explorer, sl_time deadline);
/* Offers the deepest branch, a choice whose options have all been tried, any more that it has. */
void explore_offer_more(struct explorer *explorer);

#endif
