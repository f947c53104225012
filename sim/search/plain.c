#include "search/plain.h"

#include "seam/random.h"

enum {
    TURN_STEPS = 1024
};

/* Lower goes first. */
static uint64_t place_in_line(const struct pace *pace, const struct sim_thread *thread) {
    if ((pace->steps + 1) % TURN_STEPS)
        return thread == pace->last ? 0 : thread->index + 1;
    /* By lot, since a fixed rotation could fall in step with the program's own loop. */
    return thread == pace->last ? UINT64_MAX : hash_word(pace->steps, thread->index);
}

struct sim_thread *plain_pick(const struct pace *pace, struct sim_thread *const *threads,
                              uint32_t count) {
    struct sim_thread *first = threads[0];
    for (uint32_t i = 1; i < count; i++)
        if (place_in_line(pace, threads[i]) < place_in_line(pace, first))
            first = threads[i];
    return first;
}
