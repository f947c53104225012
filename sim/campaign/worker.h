/* A process that makes runs, as it sees itself: how it starts, and how it ends. */
#ifndef SUBLOOP_CAMPAIGN_WORKER_H
#define SUBLOOP_CAMPAIGN_WORKER_H

#include "campaign/child.h"

/* ThreadSanitizer delivers this one at once, where it would hold back most others for ever from a
 * run that spins. */
#define WATCHDOG_SIGNAL SIGABRT
#define WATCHDOG_WORDS                                                                             \
    "the run really blocked or spun until the watchdog ended it. Simulated threads run one at a "  \
    "time, so they can wait only through Subloop"

/* Just after the fork. */
__attribute__((noreturn)) void worker_main(struct runner *runner, const struct child_plan *plan,
                                           int socket, pid_t parent);

#endif
