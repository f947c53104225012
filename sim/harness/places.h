/* Source lines for the story of a C test. Scenario steps say where they stand; C code does not, so
 * the one run that people will read takes a backtrace at each event. */
#ifndef SUBLOOP_HARNESS_PLACES_H
#define SUBLOOP_HARNESS_PLACES_H

#include "check/trace.h"
#include "harness/backtrace.h"
#include "seam/seam.h"

/* NULL once the threads have stopped: clean-up then runs on the test's own stack, under a backend
 * that has nothing to halt. */
static inline const struct thread *running_thread(void) {
    const struct thread *thread = sl_seam_current;
    return thread && thread->backend->halt ? thread : NULL;
}

/* Zeroed, it is empty. */
struct places {
    struct backtrace *of_events;
    size_t count, capacity;
    const struct simulator *sim;
};

/* For every event of a run, in order. */
void places_note(struct places *places, const sl_trace_event *event);
/* Gives the events of that run's trace the places that they lack, and empties `places`. */
void places_apply(struct places *places, struct trace *trace);

#endif
