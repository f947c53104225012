/* Finds nondeterminism: the same decisions, made again, must give the same events and outcome. */
#ifndef SUBLOOP_CAMPAIGN_RECHECK_H
#define SUBLOOP_CAMPAIGN_RECHECK_H

#include "campaign/runner.h"

/* Runs 0, 4, 16, 64 and 256, then one in 1,024. The first shows state that a run leaves behind. */
static inline bool recheck_is_due(uint64_t index) {
    return index % 1024 == 0 || index == 4 || index == 16 || index == 64 || index == 256;
}

/* Repeats the latest run, whose events are in the runner's trace 0. If the two differ, it adds the
 * finding to `verdict` and returns the first difference in words, to be freed. */
char *recheck(struct runner *runner, struct verdict *verdict);

#endif
