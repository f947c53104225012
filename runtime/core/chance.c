/* The choices that a program leaves to its backend. */
#include "core/runtime.h"

static int64_t choose(enum choice_kind kind, int64_t low, int64_t high, const char *label) {
    struct thread *thread = sl_seam_current;
    if (!thread || high <= low)
        return low;
    return thread->backend->choose(thread, &(struct choice){kind, low, high, label});
}

uint64_t sl_random(void) {
    /* Shifted, so that the plainest answer is 0. */
    return (uint64_t)choose(CHOICE_RANDOM, INT64_MIN, INT64_MAX, NULL) - (uint64_t)INT64_MIN;
}

uint32_t sl_choose(uint32_t count) {
    return (uint32_t)choose(CHOICE_OPTION, 0, (int64_t)count - 1, NULL);
}

sl_duration sl_duration_between(sl_duration low, sl_duration high) {
    return choose(CHOICE_DURATION, low < 0 ? 0 : low, high, NULL);
}

bool sl_fault(const char *name) {
    if (!choose(CHOICE_FAULT, 0, 1, name))
        return false;
    EMIT(sl_seam_current, SL_TRACE_FAULT, .text = name ? name : "");
    return true;
}
