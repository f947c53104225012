/* The chooser that follows a recording. Where the run departs from it, the run is halted with
 * SL_EHALTED. It is for single runs: a recorded run cannot be shrunk or saved as a schedule. */
#ifndef SUBLOOP_RECORD_PLAYBACK_H
#define SUBLOOP_RECORD_PLAYBACK_H

#include "record/recording.h"
#include "virtual/chooser.h"

struct playback;

/* Borrows the recording. */
struct playback *playback_new(const struct recording *recording);
/* Accepts NULL. */
void playback_free(struct playback *playback);

/* Good for any number of runs, each from the start of the recording. */
struct chooser *playback_chooser(struct playback *playback);

/* Ask after every run, halted or not: NULL if it fitted. Otherwise a sentence that lasts until the
 * next run, such as "the recording no longer fits at step 3: ...". It holds thread names as users
 * gave them. It takes a struct playback, so as to fit `misfit` of struct single_run. */
const char *playback_misfit(void *playback);

#endif
