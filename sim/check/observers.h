/* A run has one observer. This makes one of two, and pairs nest. */
#ifndef SUBLOOP_CHECK_OBSERVERS_H
#define SUBLOOP_CHECK_OBSERVERS_H

#include <subloop/trace.h>

struct observer_pair {
    sl_observer both;
    const sl_observer *first, *second;
};

/* Returns an observer that tells each of the two, in order, the kinds that it wants. If one is NULL
 * it returns the other, at no cost. `pair` must last as long as the result is in use. */
const sl_observer *observers_join(struct observer_pair *pair, const sl_observer *first,
                                  const sl_observer *second);

#endif
