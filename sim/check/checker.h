/* The checkers that are on in every run. They hear only rare events and keep only bits and hashes,
 * and once warm they allocate nothing. For words, run the schedule again with a trace. */
#ifndef SUBLOOP_CHECK_CHECKER_H
#define SUBLOOP_CHECK_CHECKER_H

#include <pthread.h>

#include "check/finding.h"
#include "check/holds.h"
#include "virtual/simulator.h"

/* Where the first finding of one kind happened. */
struct finding_site {
    const sl_place *place;
    uint64_t detail;
};

struct checker {
    sl_observer observer; /* give this to the program */

    /* Of the latest run. `cancel_injected` may be read before checker_finish, the others after. */
    finding_set findings;
    uint64_t edge_cases; /* bit N is sl_edge_case N */
    bool cancel_injected;

    /* The rest is private. */
    struct finding_site sites[FINDING_KINDS]; /* valid where `findings` has the bit */
    struct {
        int rank;
        uint64_t least, greatest;
    } stuck;
    struct holds holds;
    pthread_mutex_t mutex;
};

/* The checker must not move afterwards. Only with `real_threads` does it take a lock. */
void checker_init(struct checker *checker, bool real_threads);
void checker_destroy(struct checker *checker);

/* Before each run. */
static inline void checker_reset(struct checker *checker) {
    checker->findings = 0;
    checker->edge_cases = 0;
    checker->cancel_injected = false;
    checker->stuck.rank = 0;
    holds_reset(&checker->holds);
}

/* After each run: adds what its ending shows, and returns `findings`. A run that was halted for
 * another reason than a deadlock or livelock keeps what was found until then. */
finding_set checker_finish(struct checker *checker, struct sim_ending ending);

/* Tells one failure from another, the same in any process: a hash of the first kind in `failing`
 * and, if the checker found that kind, of where. 0 only if `failing` is empty. Call it while the
 * run's places are still valid. */
uint64_t checker_signature(const struct checker *checker, finding_set failing);

/* The finding that one event shows by itself, or FINDING_KINDS. */
enum finding finding_of_event(const sl_trace_event *event);
/* The finding that a run's ending shows, or FINDING_KINDS. */
enum finding finding_of_ending(struct sim_ending ending, bool cancel_injected);

#endif
