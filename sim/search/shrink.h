/* From the simulator's raw log of a run to a schedule: as it was, or made as plain as it can be. */
#ifndef SUBLOOP_SEARCH_SHRINK_H
#define SUBLOOP_SEARCH_SHRINK_H

#include "search/schedule.h"
#include "virtual/simulator.h"

/* Runs the subject once under `chooser`, and says whether the wanted thing (the same failure, the
 * same outcome) happened. It may fork and make the run in the child, which may crash: the chooser
 * keeps what it notes in shared memory. The chooser never halts a run. */
struct attempt {
    bool (*run)(void *context, struct chooser *chooser);
    void *context;
};

/* A zeroed field gives the default. Limits count work and not time, so the result is repeatable. */
struct shrink_limits {
    uint64_t max_attempts; /* 5,000 */
    uint64_t max_steps;    /* over all attempts: 30 million */
};

struct shrink_size {
    uint64_t preemptions; /* switches away from a thread that could go on */
    uint64_t switches;
    uint64_t values; /* durations, options, faults and cancels that are not the plainest */
};

struct shrink_report {
    uint64_t attempts;
    struct shrink_size before, after;
};

/* Both copy `decisions` first, so it may be sim->decisions itself. Both return NULL if the wanted
 * thing does not happen when those decisions are made again. */

/* The run as it was. */
struct schedule *schedule_from_decisions(const struct decision *decisions, size_t count,
                                         struct attempt attempt);
/* A run with the fewest switches and plainest values found. `limits` and `report` are optional. */
struct schedule *shrink(const struct decision *decisions, size_t count, struct attempt attempt,
                        const struct shrink_limits *limits, struct shrink_report *report);

#endif
