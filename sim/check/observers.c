#include "check/observers.h"

static void tell_both(void *context, const sl_trace_event *event) {
    const struct observer_pair *pair = context;
    if (pair->first->kinds & SL_TRACE_BIT(event->kind))
        pair->first->notify(pair->first->context, event);
    if (pair->second->kinds & SL_TRACE_BIT(event->kind))
        pair->second->notify(pair->second->context, event);
}

const sl_observer *observers_join(struct observer_pair *pair, const sl_observer *first,
                                  const sl_observer *second) {
    if (!first || !second)
        return first ? first : second;
    *pair = (struct observer_pair){{first->kinds | second->kinds, tell_both, pair}, first, second};
    return &pair->both;
}
