/* Turns what a sanitizer reports during a run into a finding: `data_race`, `leak` or `crash`. */
#ifndef SUBLOOP_HARNESS_SANITIZERS_H
#define SUBLOOP_HARNESS_SANITIZERS_H

#include <stdbool.h>

/* In the process that starts workers, around a campaign. */
void sanitizers_campaign_begins(bool traced);
void sanitizers_campaign_ends(void);

void sanitizers_worker_begins(void);
/* Before a worker ends: passes on what it has written to standard error. */
void sanitizers_flush_errors(void);

/* This is a worker of a program that has a sanitizer, or is under Valgrind. Only then call the
 * other two. */
extern bool sanitizers_watched;
void sanitizers_run_begins(void);
/* Ends the worker, through campaign_worker_dies, if anything was reported. */
void sanitizers_run_ends(bool abandoned);

#endif
