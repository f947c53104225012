#ifndef SUBLOOP_HARNESS_WORKER_HOOKS_H
#define SUBLOOP_HARNESS_WORKER_HOOKS_H

#include "campaign/campaign.h"

/* What a campaign needs to know of C tests. */
extern const struct campaign_hooks C_TEST_HOOKS;

#endif
