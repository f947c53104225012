/* One run with a full trace, put into words and pages. */
#ifndef SUBLOOP_CAMPAIGN_TELLING_H
#define SUBLOOP_CAMPAIGN_TELLING_H

#include "campaign/runner.h"

struct telling {
    struct single_run run;
    bool counts;          /* as a run of the campaign */
    finding_set warnings; /* the kinds to put into words if they are found and do not fail it */
    const char *doubt;    /* NULL, or why the run counts as nondeterministic even if it repeats */
};

/* A batch of one run, and its digest and texts. */
void runner_tell(struct runner *runner, const struct telling *telling);
/* The texts and pages of the run in progress, as far as it got. Not safe in a signal handler: it is
 * worth a try once all else has been sent. */
void runner_tell_death(struct runner *runner, const struct death *death);

#endif
