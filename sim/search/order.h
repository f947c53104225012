/* How a fuzzed run picks its threads. */
#ifndef SUBLOOP_SEARCH_ORDER_H
#define SUBLOOP_SEARCH_ORDER_H

#include "search/fuzzer.h"
#include "search/sites.h"

enum {
    MAX_CHANGE_POINTS = 4,
    MAX_HOLDS = 3
};

/* Keeps threads waiting at a site, so that their operation sees later ones, or is not seen. */
struct hold {
    uint32_t shape;
    sl_id object;         /* 0 for any */
    uint32_t first, last; /* the arrivals that are held, from 0 */
    uint32_t arrivals;
    uint32_t conflicts; /* a held thread runs straight after this many; 0 waits for as long as any
                           other thread can run */
};

/* Starts zeroed. */
struct order {
    struct chooser chooser; /* only pick_thread and sees_every_step are the order's to set */
    struct sim_thread *(*pick)(struct chooser *chooser, const struct simulator *sim);
    uint64_t random;
    uint64_t picks;
    uint64_t next_step; /* if the simulator has made none unasked since the latest pick */

    uint64_t change_points[MAX_CHANGE_POINTS]; /* among the picks; the earliest is last */
    uint32_t change_count;
    struct hold holds[MAX_HOLDS];
    uint32_t hold_count;

    /* What the block has learnt. */
    uint64_t runs;
    /* After this many steps every pick is uniform, so that a loop that spins on another thread
     * ends about as soon as it would under a fair scheduler. */
    uint64_t patience;
    uint64_t usual_picks;
    uint64_t next_study; /* the run in which to look for more sites */
    struct sites sites;
};

void order_free(struct order *order);
/* Starts a block. Only the very first is `eager`, and studies a run before knowing that it pays. */
void order_forget(struct order *order, bool eager);
void order_begin_run(struct order *order, enum strategy strategy, uint64_t seed);
void order_end_run(struct order *order, const struct simulator *sim);

#endif
