#include "seam/random.h"
#include "virtual/simulator.h"

static struct seeded_chooser *seeded_of(struct chooser *chooser) {
    return CONTAINER_OF(chooser, struct seeded_chooser, chooser);
}

static struct sim_thread *pick_thread(struct chooser *chooser, const struct simulator *sim) {
    struct seeded_chooser *seeded = seeded_of(chooser);
    if (!seeded->keeps_running)
        return sim->enabled[random_below(&seeded->state, sim->enabled_count)];
    if (sim->current->enabled && ++seeded->streak < SEEDED_TIME_SLICE)
        return sim->current;
    /* After a whole slice the turn goes round, so that a thread which polls starves nobody. */
    uint32_t first = sim->current->enabled ? sim->current->index + 1 : 0;
    struct sim_thread *next = sim->enabled[0];
    for (uint32_t i = 1; i < sim->enabled_count; i++)
        if (sim->enabled[i]->index - first < next->index - first)
            next = sim->enabled[i];
    seeded->streak = 0;
    return next;
}

static bool pick_value(struct chooser *chooser, const struct simulator *sim,
                       const struct choice *choice, int64_t *answer) {
    (void)sim;
    *answer = choice->kind == CHOICE_FAULT || choice->kind == CHOICE_CANCEL
                  ? 0
                  : random_between(&seeded_of(chooser)->state, choice->low, choice->high);
    return true;
}

void seeded_chooser_init(struct seeded_chooser *seeded, uint64_t seed, bool keeps_running) {
    *seeded = (struct seeded_chooser){
        .chooser = {.pick_thread = pick_thread, .pick_value = pick_value},
        .state = mix64(seed),
        .keeps_running = keeps_running,
    };
}
