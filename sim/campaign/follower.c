#include "campaign/follower.h"

static const struct decision *take(struct chooser *chooser, uint32_t kind) {
    struct follower *follower = CONTAINER_OF(chooser, struct follower, chooser);
    return follower->next != follower->end && follower->next->kind == kind ? follower->next++
                                                                           : NULL;
}

static struct sim_thread *pick_thread(struct chooser *chooser, const struct simulator *sim) {
    const struct decision *decision = take(chooser, DECISION_THREAD);
    if (decision && (uint64_t)decision->answer < sim->thread_count &&
        sim->threads[decision->answer]->enabled)
        return sim->threads[decision->answer];
    return sim->enabled[0];
}

static bool pick_value(struct chooser *chooser, const struct simulator *sim,
                       const struct choice *choice, int64_t *answer) {
    const struct decision *decision = take(chooser, choice->kind);
    (void)sim;
    bool fits = decision && decision->answer >= choice->low && decision->answer <= choice->high;
    *answer = fits ? decision->answer : choice->low;
    return true;
}

struct follower follower_of(const struct decision *decisions, size_t count) {
    struct follower follower = {.chooser = {.pick_thread = pick_thread, .pick_value = pick_value},
                                .next = decisions,
                                .end = count ? decisions + count : decisions};
    for (size_t i = 0; i < count; i++)
        follower.chooser.injects_cancels |= decisions[i].kind == CHOICE_CANCEL;
    return follower;
}
