/* The chooser that follows a schedule strictly. Where the run departs from it, the run is halted
 * with SL_EHALTED. */
#ifndef SUBLOOP_SEARCH_REPLAY_H
#define SUBLOOP_SEARCH_REPLAY_H

#include "search/schedule.h"
#include "virtual/chooser.h"

struct replay;

/* Borrows the schedule. */
struct replay *replay_new(const struct schedule *schedule);
void replay_free(struct replay *replay);

/* Good for any number of runs, each from the start of the schedule. */
struct chooser *replay_chooser(struct replay *replay);

/* Ask after every run, halted or not: NULL if it fitted. Otherwise a sentence that lasts until the
 * next run, such as "the schedule no longer fits at step 3: it has sub do post, but sub is about
 * to do lock". It holds thread names as users gave them. */
const char *replay_misfit(const struct replay *replay);

#endif
