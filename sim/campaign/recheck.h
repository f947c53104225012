/* Finds nondeterminism: the same decisions, made again, must give the same events and outcome. */
#ifndef SUBLOOP_CAMPAIGN_RECHECK_H
#define SUBLOOP_CAMPAIGN_RECHECK_H

#include "campaign/runner.h"

/* Run 0, which shows state that a run leaves behind; three more early ones, if runs are short; run
 * 256; and one in 1,024. The early ones follow a run of their own block, in any worker. */
static inline bool recheck_is_due(uint64_t index, uint64_t steps_of_last_run) {
    if (index % 256 == 0)
        return index % 1024 == 0 || index == 256;
    return index <= 48 && (index == 4 || index == 16 || index == 48) && steps_of_last_run < 5000;
}

/* Hears every event of a run. The first go into a trace, and the rest only into a hash, which is
 * many times cheaper. */
struct witness {
    struct trace *trace;
    size_t room;
    uint64_t rest;
};

#define WITNESS_ROOM 10000

/* One run, of which the runner's trace 0 or 1 gets the first `room` events. */
struct witness run_witnessed(struct runner *runner, struct chooser *chooser, size_t trace,
                             size_t room, struct verdict *verdict);

/* Repeats the latest run, which `first` saw with trace 0. If the two differ, it adds the finding to
 * `verdict` and returns the first difference in words, to be freed. */
char *recheck(struct runner *runner, const struct witness *first, struct verdict *verdict);

#endif
