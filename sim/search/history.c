#include "search/history.h"

#include <stdlib.h>
#include <string.h>

#include "util/memory.h"

enum {
    MAX_STEPS = 1 << 20,
    MAX_CLOCK_WORDS = 1 << 26
};

void history_free(struct history *history) {
    free(history->steps);
    free(history->clocks);
    free(history->last_on_object);
    free(history->last_of_thread);
    id_table_free(&history->object_numbers);
}

void history_begin_run(struct history *history) {
    id_table_clear(&history->object_numbers);
    history_clock_moves(history);
}

void history_clock_moves(struct history *history) {
    history->count = 0;
    history->clocks_used = 0;
    history->thread_count = 0;
}

bool history_is_full(const struct history *history) {
    return history->count >= MAX_STEPS || history->clocks_used >= MAX_CLOCK_WORDS;
}

static void meet_new_threads(struct history *history, const struct simulator *sim) {
    if (history->thread_count == sim->thread_count)
        return;
    /* One block holds all four arrays, and only the first has to last. */
    size_t count = sim->thread_count;
    history->last_of_thread = must_grow(history->last_of_thread, &history->thread_capacity,
                                        4 * count, sizeof *history->last_of_thread);
    history->firsts = history->last_of_thread + count;
    history->seen = history->firsts + count;
    history->initials = history->seen + count;
    for (uint32_t i = history->thread_count; i < count; i++)
        history->last_of_thread[i] =
            history->count ? history->last_of_thread[sim->threads[i]->creator] : NO_STEP;
    memset(history->firsts, 0xff, count * sizeof *history->firsts);
    history->thread_count = sim->thread_count;
}

static uint32_t object_number(struct history *history, const struct sim_thread *thread) {
    uint32_t object = id_table_add(&history->object_numbers, thread->object->id);
    history->last_on_object = must_grow(history->last_on_object, &history->object_capacity,
                                        (size_t)object + 1, sizeof *history->last_on_object);
    return object;
}

static uint32_t last_on(const struct history *history, uint32_t object) {
    uint32_t last = history->last_on_object[object];
    return last < history->count && history->steps[last].object == object ? last : NO_STEP;
}

static bool happens_before(const struct history *history, uint32_t earlier,
                           const struct past_step *step) {
    uint32_t thread = history->steps[earlier].thread;
    return thread < step->width && history->clocks[step->clock + thread] > earlier;
}

static void join_clock(struct history *history, const struct past_step *into, uint32_t from) {
    const struct past_step *step = &history->steps[from];
    uint32_t *clock = &history->clocks[into->clock];
    const uint32_t *other = &history->clocks[step->clock];
    for (uint32_t i = 0; i < step->width; i++)
        clock[i] = clock[i] > other[i] ? clock[i] : other[i];
}

/* The step that `thread` would make now, knowing only what the thread itself knows. */
static struct past_step draft_step(struct history *history, const struct sim_thread *thread) {
    struct past_step step = {.thread = thread->index,
                             .object = object_number(history, thread),
                             .clock = (uint32_t)history->clocks_used,
                             .width = history->thread_count,
                             .op = thread->op,
                             .was_open = shared_is_open(thread->object)};
    step.previous = step.previous_unlike = last_on(history, step.object);
    if (step.previous != NO_STEP &&
        !accesses_conflict(access_of(step.op), access_of(history->steps[step.previous].op)))
        step.previous_unlike = history->steps[step.previous].previous_unlike;

    history->clocks = must_grow(history->clocks, &history->clock_capacity,
                                history->clocks_used + step.width, sizeof *history->clocks);
    memset(&history->clocks[step.clock], 0, step.width * sizeof *history->clocks);
    if (history->last_of_thread[step.thread] != NO_STEP)
        join_clock(history, &step, history->last_of_thread[step.thread]);
    return step;
}

static void find_conflicts(struct history *history, const struct sim_thread *thread,
                           const struct past_step *step) {
    for (uint32_t at = step->previous_unlike; at != NO_STEP; at = history->steps[at].previous) {
        const struct past_step *earlier = &history->steps[at];
        if (earlier->thread != step->thread &&
            accesses_conflict(access_of(step->op), access_of(earlier->op)))
            history->on_race(history, &(struct race){at, thread, step->object});
    }
}

/* Goes back through the runs of commuting steps on the object, up to the first run before which
 * the operation could have happened. So a lock races with the previous lock and not the unlock,
 * and a take with a post only if it had something else to wake for. */
static void find_races(struct history *history, const struct simulator *sim,
                       const struct sim_thread *thread, const struct past_step *step) {
    if (history->tells_every_conflict) {
        find_conflicts(history, thread, step);
        return;
    }
    bool needs_open = thread->gated && thread->deadline > sim->now;
    bool found = false;
    for (uint32_t at = step->previous_unlike; at != NO_STEP && !found;) {
        uint32_t end = history->steps[at].previous_unlike;
        if (!accesses_conflict(access_of(step->op), access_of(history->steps[at].op)))
            at = end;
        for (; at != end; at = history->steps[at].previous) {
            if (happens_before(history, at, step)) {
                found = true;
            } else if (!needs_open || history->steps[at].was_open) {
                found = true;
                history->on_race(history, &(struct race){at, thread, step->object});
                join_clock(history, step, at);
            }
        }
    }
}

void history_add(struct history *history, const struct simulator *sim,
                 const struct sim_thread *thread, uint32_t branch, bool is_new) {
    /* Until there has been a choice, nothing could have come in another order. */
    if (!history->count && branch == NO_BRANCH)
        return;
    meet_new_threads(history, sim);
    struct past_step step = draft_step(history, thread);
    if (is_new)
        find_races(history, sim, thread, &step);
    if (step.previous_unlike != NO_STEP) {
        uint32_t end = history->steps[step.previous_unlike].previous_unlike;
        for (uint32_t at = step.previous_unlike; at != end; at = history->steps[at].previous)
            if (!happens_before(history, at, &step))
                join_clock(history, &step, at);
    }

    uint32_t index = history->count++;
    const struct past_step *last = index ? &history->steps[index - 1] : NULL;
    bool goes_on = last && last->thread == step.thread;
    step.branch = branch;
    step.turn_start = goes_on ? last->turn_start : index;
    step.turn_branch = goes_on && last->turn_branch != NO_BRANCH ? last->turn_branch : branch;
    history->clocks[step.clock + step.thread] = index + 1;
    history->clocks_used += step.width;
    history->last_of_thread[step.thread] = history->last_on_object[step.object] = index;
    history->steps =
        must_grow(history->steps, &history->step_capacity, history->count, sizeof *history->steps);
    history->steps[index] = step;
}

void history_race_blocked(struct history *history, const struct simulator *sim) {
    if (!history->count)
        return;
    meet_new_threads(history, sim);
    for (uint32_t i = 0; i < sim->thread_count; i++) {
        const struct sim_thread *thread = sim->threads[i];
        if (thread->ended || thread->busy || thread->enabled)
            continue;
        struct past_step step = draft_step(history, thread);
        find_races(history, sim, thread, &step);
    }
}

/* Whether one of the first `count` threads seen has a first step that happens before `step`. */
static bool follows_a_first(const struct history *history, uint32_t count,
                            const struct past_step *step) {
    for (uint32_t i = 0; i < count; i++)
        if (happens_before(history, history->firsts[history->seen[i]], step))
            return true;
    return false;
}

/* The way to the reversal is the later steps that do not depend on the earlier one, then the
 * pending operation. A thread is an initial if its first of these follows none of the others. */
uint32_t history_initials(struct history *history, const struct race *race) {
    const struct sim_thread *racer = race->thread;
    uint32_t own = history->last_of_thread[racer->index];
    bool racer_leads = own == NO_STEP || own < race->earlier;
    uint32_t seen = 0;
    uint32_t count = 0;
    for (uint32_t at = race->earlier + 1; at < history->count; at++) {
        const struct past_step *step = &history->steps[at];
        if (happens_before(history, race->earlier, step))
            continue;
        if (step->object == race->object &&
            accesses_conflict(access_of(step->op), access_of(racer->op)))
            racer_leads = false;
        if (history->firsts[step->thread] != NO_STEP)
            continue;
        if (!follows_a_first(history, seen, step))
            history->initials[count++] = step->thread;
        history->firsts[step->thread] = at;
        history->seen[seen++] = step->thread;
    }
    while (seen)
        history->firsts[history->seen[--seen]] = NO_STEP;
    if (racer_leads)
        history->initials[count++] = racer->index;
    return count;
}
