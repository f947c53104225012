/* What a suspended task waits for. Each kind of wait says how it is cancelled. */
#ifndef SUBLOOP_CORE_WAIT_H
#define SUBLOOP_CORE_WAIT_H

#include "core/runtime.h"

struct wait;

struct wait_type {
    /* Ends the wait with task_wake, or leaves it to end by itself, and returns NULL. Or it returns
     * the loop futures to pass the cancel on to, one a call, while `round` counts up from 0. */
    sl_future *(*cancel)(struct thread *thread, struct task *task, struct wait *wait, size_t round);
    /* Optional: tells of each thing that it still waits for, in place of `object`. */
    void (*list_awaited)(struct wait *wait, void (*tell)(void *context, sl_id object),
                         void *context);
};

/* It lives on the waiting task's stack. */
struct wait {
    const struct wait_type *type;
    sl_wait_kind kind;
    sl_id object;

    /* A frame of the explicit stack through which a cancel spreads. */
    struct task *spread_from;
    size_t spread_round;
};

static inline void wait_init(struct wait *wait, const struct wait_type *type, sl_wait_kind kind,
                             sl_id object) {
    wait->type = type;
    wait->kind = kind;
    wait->object = object;
}

/* The hook, and the type, of a wait that a cancel ends at once. */
sl_future *wait_end_cancelled(struct thread *thread, struct task *task, struct wait *wait,
                              size_t round);
extern const struct wait_type interruptible_wait;

#endif
