/* When blocking work held each thread: the one definition of a starved timeout. */
#ifndef SUBLOOP_CHECK_HOLDS_H
#define SUBLOOP_CHECK_HOLDS_H

#include <subloop/trace.h>

#include "util/id_table.h"

struct hold {
    sl_time from, to;
    sl_id task;
    const sl_place *place;
    size_t tag; /* given with its last piece */
};

/* Zeroed, it is empty. */
struct holds {
    uint64_t run; /* a thread's list that bears another number is empty */
    uint64_t run_of_last_add;
    struct id_table threads;
    struct thread_holds *lists;
    size_t list_capacity;
};

static inline void holds_reset(struct holds *holds) {
    holds->run++;
}

/* Takes an SL_TRACE_HELD. Unbroken work of one task and function becomes one hold. */
void holds_add(struct holds *holds, const sl_trace_event *held, size_t tag);
/* For an SL_TRACE_TIMED_OUT: the hold during which its deadline passed, or NULL. It is valid until
 * the next holds_add. */
const struct hold *holds_starving(const struct holds *holds, const sl_trace_event *timed_out);
void holds_free(struct holds *holds);

#endif
