/* Counted values. */
#ifndef SUBLOOP_CORE_VALUE_H
#define SUBLOOP_CORE_VALUE_H

#include "core/runtime.h"

struct sl_owner {
    struct block block;
    _Atomic uint32_t copies;
    struct runtime *runtime;
    struct shared shared;
    void *pointer;
    sl_destructor destroy; /* NULL once it has run */
    struct sl_owner *next_doomed;
};

void owner_release(struct thread *thread, struct sl_owner *owner);
/* Runs the destructor, whoever still holds a copy. */
void owner_destroy(struct thread *thread, struct sl_owner *owner);

static inline sl_value value_share(sl_value value) {
    if (value.owner)
        atomic_fetch_add_explicit(&value.owner->copies, 1, memory_order_relaxed);
    return value;
}

/* Never inside a bracket: it may be a choice point. */
static inline void value_drop(struct thread *thread, sl_value value) {
    if (UNLIKELY(value.owner))
        owner_release(thread, value.owner);
}

/* Gives the value to a caller who may not want it. */
static inline void value_hand_over(struct thread *thread, sl_value value, sl_value *out) {
    if (out)
        *out = value;
    else
        value_drop(thread, value);
}

static inline void value_clear(sl_value *out) {
    if (out)
        *out = sl_number(0);
}

/* For events, which must not depend on addresses. */
static inline int64_t value_as_told(sl_value value) {
    return value.owner ? 1 : value.number;
}

#endif
