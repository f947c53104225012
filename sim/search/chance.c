#include "search/chance.h"

#include <stdlib.h>
#include <string.h>

#include "seam/random.h"
#include "util/memory.h"
#include "util/text.h"

enum {
    /* Faults are this frequent for only so long, or a loop that retries might never end. */
    FAULT_BURST = 16,
    /* A prime, so that its multiples reach every wait, and a few runs already spread widely. */
    WAIT_STRIDE = 1000000007
};

void chance_free(struct chance *chance) {
    free(chance->waits);
}

void chance_begin_run(struct chance *chance, uint64_t seed, bool first) {
    if (first)
        chance->usual_fault_points = chance->waiting_threads = 0;
    else if (chance->fault_points)
        chance->usual_fault_points = chance->fault_points;
    chance->random = chance->habits = seed;
    chance->fault_points = chance->faults = 0;
    chance->cancels = false;
    for (uint32_t i = 0; i < chance->waiting_threads; i++)
        chance->waits[i].so_far = 0;
}

/* Half of the runs lean to one answer, since some bugs need the same one many times over. */
int64_t chance_pick_option(struct chance *chance, const struct choice *choice) {
    uint64_t bits = random_next(&chance->random);
    if ((chance->habits & 1) && (bits & 3)) {
        uint64_t favourite = chance->habits;
        return random_between(&favourite, choice->low, choice->high);
    }
    if (choice->high - choice->low > 16 && (bits & 12) == 0)
        return bits & 16 ? choice->low : choice->high;
    return random_between(&chance->random, choice->low, choice->high);
}

/* Half of the runs switch off half of the kinds of fault, so that one does not hide another. */
static bool is_switched_off(const struct chance *chance, const char *label) {
    return (chance->habits & 2) && label && hash_bytes(chance->habits, label, strlen(label)) & 1;
}

/* Out of 2 to the 32. */
static uint64_t fault_rate(const struct chance *chance) {
    static const uint8_t in_64[] = {0, 1, 4, 16, 32, 56};
    uint64_t rate = chance->habits >> 2 & 7;
    if (rate >= COUNT_OF(in_64)) /* about one in the run */
        return ((uint64_t)1 << 32) / (chance->usual_fault_points + 2);
    return (uint64_t)(chance->faults >= FAULT_BURST && in_64[rate] > 4 ? 4 : in_64[rate]) << 26;
}

int64_t chance_pick_fault(struct chance *chance, const struct choice *choice) {
    chance->fault_points++;
    if (random_next(&chance->random) >> 32 >= fault_rate(chance) ||
        is_switched_off(chance, choice->label))
        return choice->low;
    chance->faults++;
    return random_between(&chance->random, choice->low + 1, choice->high);
}

void chance_plan_cancel(struct chance *chance, uint64_t turn) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < chance->waiting_threads; i++)
        total += chance->waits[i].most;
    if (!total)
        return;
    chance->cancels = true;
    chance->cancel_wait = turn % total * WAIT_STRIDE % total;
    for (chance->cancel_thread = 0;
         chance->cancel_wait >= chance->waits[chance->cancel_thread].most;)
        chance->cancel_wait -= chance->waits[chance->cancel_thread++].most;
}

bool chance_pick_cancel(struct chance *chance, const struct simulator *sim) {
    uint32_t thread = sim->current->index;
    if (chance->waiting_threads <= thread)
        chance->waits = must_grow(chance->waits, &chance->wait_capacity, (size_t)thread + 1,
                                  sizeof *chance->waits);
    while (chance->waiting_threads <= thread)
        chance->waits[chance->waiting_threads++] = (struct thread_waits){0};
    struct thread_waits *waits = &chance->waits[thread];
    uint64_t wait = waits->so_far++;
    if (chance->cancels)
        return thread == chance->cancel_thread && wait == chance->cancel_wait;
    if (waits->most < waits->so_far)
        waits->most = waits->so_far;
    return false;
}
