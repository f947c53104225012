#include "search/guide.h"

#include <stdlib.h>

#include "util/memory.h"

enum {
    FIRST_CAPACITY = 1 << 16,
    LINE_KINDS = DECISION_THREAD + 1
};

#define NO_LINE SIZE_MAX

/* ---- Following a raw log ---- */

struct log_follower {
    struct chooser chooser;
    const struct decision *next, *end;
    struct pace pace;
    struct transcript *out;
};

static struct sim_thread *pick_logged_thread(struct chooser *chooser, const struct simulator *sim) {
    struct log_follower *log = CONTAINER_OF(chooser, struct log_follower, chooser);
    struct sim_thread *wanted = plain_pick(&log->pace, sim->enabled, sim->enabled_count);
    if (sim->enabled_count > 1 && log->next < log->end && log->next->kind == DECISION_THREAD) {
        uint64_t index = (uint64_t)log->next++->answer;
        if (index < sim->thread_count && sim->threads[index]->enabled)
            wanted = sim->threads[index];
    }
    return transcript_step(log->out, sim, &log->pace, wanted);
}

static bool pick_logged_value(struct chooser *chooser, const struct simulator *sim,
                              const struct choice *choice, int64_t *answer) {
    struct log_follower *log = CONTAINER_OF(chooser, struct log_follower, chooser);
    int64_t wanted = choice->low;
    if (log->next < log->end && log->next->kind == choice->kind)
        wanted = log->next++->answer;
    if (wanted < choice->low || wanted > choice->high)
        wanted = choice->low;
    *answer = transcript_value(log->out, sim, choice, wanted);
    return true;
}

struct transcript *transcribe(const struct decision *decisions, size_t count,
                              struct attempt attempt, uint64_t *attempts) {
    struct decision *copy = must_alloc(count, sizeof *copy);
    struct chooser chooser = {.pick_thread = pick_logged_thread,
                              .pick_value = pick_logged_value,
                              .sees_every_step = true};
    for (size_t i = 0; i < count; i++) {
        copy[i] = decisions[i];
        chooser.injects_cancels |= copy[i].kind == CHOICE_CANCEL;
    }
    /* A livelock has millions of decisions, of which the first few thousand usually do. */
    struct transcript *found = NULL;
    bool cut = true;
    for (size_t capacity = FIRST_CAPACITY; cut && !found; capacity *= 8) {
        struct log_follower log = {chooser, copy, copy + count, {0}, transcript_new(capacity)};
        ++*attempts;
        if (attempt.run(attempt.context, &log.chooser)) {
            found = log.out;
        } else {
            cut = log.out->cut;
            transcript_free(log.out);
        }
    }
    free(copy);
    return found;
}

/* ---- Following hints ---- */

/* Where a thread stands among the lines of the base. */
struct cursor {
    size_t line[LINE_KINDS];
};

struct guide {
    struct chooser chooser;
    const struct transcript *base;
    struct hint *hints;
    struct cursor *firsts;  /* by index in the base */
    struct cursor *cursors; /* by index in this run */
    struct sim_thread **equals;
    size_t hint_capacity, first_capacity, cursor_capacity, equal_capacity;
    uint32_t threads_met;
    bool yields; /* the latest step does */
    struct pace pace;
    struct transcript *out;
};

static struct cursor cursor_at_end(void) {
    struct cursor cursor;
    for (size_t kind = 0; kind < LINE_KINDS; kind++)
        cursor.line[kind] = NO_LINE;
    return cursor;
}

static void meet_new_threads(struct guide *guide, const struct simulator *sim) {
    if (guide->threads_met == sim->thread_count)
        return;
    guide->cursors = must_grow(guide->cursors, &guide->cursor_capacity, sim->thread_count,
                               sizeof *guide->cursors);
    guide->equals = must_grow(guide->equals, &guide->equal_capacity, sim->thread_count,
                              sizeof(struct sim_thread *));
    uint32_t known = guide->base->thread_count;
    for (; guide->threads_met < sim->thread_count; guide->threads_met++) {
        uint32_t index = guide->threads_met;
        guide->cursors[index] = cursor_at_end();
        /* It usually has the same index as before. */
        for (uint32_t i = 0; i < known; i++) {
            uint32_t before = (index + i) % known;
            if (guide->base->threads[before].id == sim->threads[index]->base.id) {
                guide->cursors[index] = guide->firsts[before];
                break;
            }
        }
    }
}

static uint64_t next_amount(const struct guide *guide, const struct sim_thread *thread,
                            uint32_t kind, uint64_t otherwise) {
    size_t line = guide->cursors[thread->index].line[kind];
    return line == NO_LINE ? otherwise : guide->hints[line].amount;
}

static void pass_line(struct guide *guide, const struct sim_thread *thread, uint32_t kind) {
    size_t *line = &guide->cursors[thread->index].line[kind];
    if (*line != NO_LINE)
        *line = guide->hints[*line].next;
}

static struct sim_thread *lowest_ranked(struct guide *guide, const struct simulator *sim) {
    uint64_t lowest = RANK_LAST;
    uint32_t count = 0;
    for (uint32_t i = 0; i < sim->enabled_count; i++) {
        uint64_t rank = next_amount(guide, sim->enabled[i], DECISION_THREAD, RANK_PLAIN);
        rank += guide->yields && sim->enabled[i] == guide->pace.last && rank < RANK_LAST;
        if (rank < lowest) {
            lowest = rank;
            count = 0;
        }
        if (rank == lowest)
            guide->equals[count++] = sim->enabled[i];
    }
    return plain_pick(&guide->pace, guide->equals, count);
}

static struct sim_thread *pick_hinted_thread(struct chooser *chooser, const struct simulator *sim) {
    struct guide *guide = CONTAINER_OF(chooser, struct guide, chooser);
    meet_new_threads(guide, sim);
    struct sim_thread *thread = guide->pace.last;
    if (!pace_can_go_on(&guide->pace, sim) || guide->yields)
        thread = lowest_ranked(guide, sim);
    else if (next_amount(guide, thread, DECISION_THREAD, RANK_PLAIN) >= RANK_PLAIN)
        thread = plain_pick(&guide->pace, sim->enabled, sim->enabled_count);
    thread = transcript_step(guide->out, sim, &guide->pace, thread);
    size_t line = guide->cursors[thread->index].line[DECISION_THREAD];
    guide->yields = line != NO_LINE && guide->hints[line].yields;
    pass_line(guide, thread, DECISION_THREAD);
    return thread;
}

static bool pick_hinted_value(struct chooser *chooser, const struct simulator *sim,
                              const struct choice *choice, int64_t *answer) {
    struct guide *guide = CONTAINER_OF(chooser, struct guide, chooser);
    meet_new_threads(guide, sim);
    uint64_t above = next_amount(guide, sim->current, choice->kind, 0);
    pass_line(guide, sim->current, choice->kind);
    int64_t wanted = above < (uint64_t)choice->high - (uint64_t)choice->low
                         ? (int64_t)((uint64_t)choice->low + above)
                         : choice->high;
    *answer = transcript_value(guide->out, sim, choice, wanted);
    return true;
}

struct guide *guide_new(void) {
    struct guide *guide = must_alloc(1, sizeof *guide);
    guide->chooser = (struct chooser){.pick_thread = pick_hinted_thread,
                                      .pick_value = pick_hinted_value,
                                      .sees_every_step = true};
    return guide;
}

void guide_free(struct guide *guide) {
    free(guide->hints);
    free(guide->firsts);
    free(guide->cursors);
    free(guide->equals);
    free(guide);
}

struct hint *guide_start(struct guide *guide, const struct transcript *base) {
    guide->base = base;
    guide->hints =
        must_grow(guide->hints, &guide->hint_capacity, base->count, sizeof *guide->hints);
    guide->firsts =
        must_grow(guide->firsts, &guide->first_capacity, base->thread_count, sizeof *guide->firsts);
    for (uint32_t i = 0; i < base->thread_count; i++)
        guide->firsts[i] = cursor_at_end();
    guide->chooser.injects_cancels = false;
    bool next_preempts = false;
    for (size_t i = base->count; i-- > 0;) {
        const struct transcript_line *line = &base->lines[i];
        size_t *first = &guide->firsts[line->thread].line[line->kind];
        struct hint *hint = &guide->hints[i];
        *hint = (struct hint){(uint64_t)line->value - (uint64_t)line->low, false, *first};
        if (line->kind == DECISION_THREAD) {
            hint->amount = i < base->needed ? 2 * i : RANK_PLAIN;
            hint->yields = next_preempts;
            next_preempts = line->preempts && i < base->needed;
        }
        *first = i;
        guide->chooser.injects_cancels |= line->verb == VERB_CANCEL;
    }
    return guide->hints;
}

bool guide_run(struct guide *guide, struct attempt attempt, struct transcript *out) {
    transcript_clear(out);
    guide->out = out;
    guide->threads_met = 0;
    guide->yields = false;
    guide->pace = (struct pace){0};
    return attempt.run(attempt.context, &guide->chooser);
}
