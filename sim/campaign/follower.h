/* The chooser that makes a run's raw decisions again. Where one no longer fits, it takes the first
 * answer there is; it never halts a run. */
#ifndef SUBLOOP_CAMPAIGN_FOLLOWER_H
#define SUBLOOP_CAMPAIGN_FOLLOWER_H

#include "virtual/simulator.h"

struct follower {
    struct chooser chooser;
    const struct decision *next, *end;
};

/* Good for one run. It borrows the decisions, which must not be the simulator's own log. */
struct follower follower_of(const struct decision *decisions, size_t count);

#endif
