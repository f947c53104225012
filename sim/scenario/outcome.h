/* What a run ended in. `halted` is as in struct sim_ending. */
#ifndef SUBLOOP_SCENARIO_OUTCOME_H
#define SUBLOOP_SCENARIO_OUTCOME_H

#include "scenario/run.h"

/* Once after each run, before the rest: joins the logs of threads that share a name, and hashes. */
uint64_t outcome_settle(struct run *run, int halted);
const char *outcome_end(int halted);
/* NULL if no thread of that name logged. */
const struct lane *outcome_log(const struct run *run, const struct symbol *thread);
/* Each is new. */
json_t *outcome_states(const struct run *run);
json_t *outcome_json(const struct run *run, int halted);

/* Places count from 1, and 0 gives NULL. */
static inline struct log_line *line_at(const struct run *run, uint32_t place) {
    return place ? &run->lines[place - 1] : NULL;
}

#endif
