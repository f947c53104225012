/* Words for a signal that ended a run. */
#ifndef SUBLOOP_HARNESS_CRASH_H
#define SUBLOOP_HARNESS_CRASH_H

#include "campaign/campaign.h"
#include "harness/words.h"

/* campaign_hooks.describe_signal. */
uint64_t crash_describe(struct subject *subject, const struct fatal_signal *signal, char *text,
                        size_t size);
/* "task fetch on net", "thread job" or "the tear-down": what is running now. */
void crash_name_culprit(struct words *words);

#endif
