/* The steps made since the clock last moved, which of them happen before which, and the races
 * among them. A move of the clock orders everything, so nothing older matters. */
#ifndef SUBLOOP_SEARCH_HISTORY_H
#define SUBLOOP_SEARCH_HISTORY_H

#include "search/access.h"
#include "util/id_table.h"

#define NO_STEP UINT32_MAX
#define NO_BRANCH UINT32_MAX

struct past_step {
    uint32_t thread, object;
    uint32_t previous;        /* on the same object */
    uint32_t previous_unlike; /* on it, before the run of commuting steps that this one is in */
    uint32_t branch;          /* at which it was picked, or NO_BRANCH */
    uint32_t turn_start;      /* the step at which the thread last changed */
    uint32_t turn_branch;     /* the first branch since then, or NO_BRANCH */
    uint32_t clock, width;    /* its vector clock, in history->clocks */
    enum op op;
    bool was_open;
};

/* The pending operation of `thread` could have come before step `earlier`. */
struct race {
    uint32_t earlier;
    const struct sim_thread *thread;
    uint32_t object;
};

/* Starts zeroed but for the first two fields. */
struct history {
    void (*on_race)(struct history *history, const struct race *race);
    bool tells_every_conflict; /* and not only those that could be reversed on their own */

    struct past_step *steps;
    uint32_t count;
    uint32_t *clocks; /* per thread: 1 + the index of its latest step that happens before */
    size_t clocks_used;
    struct id_table object_numbers;
    uint32_t *last_on_object; /* may be left over from before the clock moved */
    uint32_t *last_of_thread; /* or its creator's step, until it makes one */
    uint32_t thread_count;
    uint32_t *firsts, *seen, *initials; /* scratch, per thread */
    size_t step_capacity, clock_capacity, object_capacity, thread_capacity;
};

void history_free(struct history *history);
void history_begin_run(struct history *history);
void history_clock_moves(struct history *history);
/* Whether it has outgrown its share of memory, and must be given no more steps. */
bool history_is_full(const struct history *history);

/* Adds the pending operation of `thread`, and tells of its races if `is_new`. */
void history_add(struct history *history, const struct simulator *sim,
                 const struct sim_thread *thread, uint32_t branch, bool is_new);
/* Tells of the races of the operations at which threads are blocked. */
void history_race_blocked(struct history *history, const struct simulator *sim);

/* Fills history->initials with the threads that can go first, in place of the earlier step, on the
 * way to reversing the race. Returns how many there are. */
uint32_t history_initials(struct history *history, const struct race *race);

#endif
