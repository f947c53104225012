#include "search/timing.h"

#include <stdlib.h>

#include "seam/random.h"
#include "util/memory.h"

enum {
    EARLY_DEADLINES = 8, /* noted even before the window: they are often the outer limits */
    AIM_TRIES = 16,
    LEAST_EXTREME_DRAWS = 256,
    LONG_RUN_DRAWS = 1024
};

/* Sums and differences of times below this cannot overflow. */
#define DISTANT (SL_FOREVER / 4)

void timing_free(struct timing *timing) {
    free(timing->keys);
}

/* On the deadline half of the time, and otherwise 1 ns to either side. */
static sl_duration near_miss(uint64_t bits) {
    return bits & 1 ? 0 : (sl_duration)(bits & 2) - 1;
}

static struct draw_style draw_style(uint64_t seed, bool extreme) {
    static const uint8_t mixed[][2] = {{3, 3}, {3, 3}, {1, 1}, {0, 0}};
    static const uint8_t extremes[][2] = {{16, 0}, {0, 16}, {8, 8}, {8, 8}};
    const uint8_t *shares = (extreme ? extremes : mixed)[seed & 3];
    return (struct draw_style){seed, shares[0], shares[1], (uint8_t)((seed >> 2) % 7)};
}

static sl_time any_deadline(struct timing *timing) {
    return timing->survey.deadlines[random_below(&timing->random, timing->survey.deadline_count)];
}

/* People write round durations, so this looks as if it was reckoned from `end`. */
static bool seems_to_follow(sl_time deadline, sl_time end) {
    return deadline >= end && (deadline - end) % SL_MICROSECONDS(1) == 0;
}

/* A deadline that should move with the end of a draw, if only that end itself. */
static sl_time moving_deadline(struct timing *timing, sl_time end) {
    uint64_t bits = random_next(&timing->random);
    for (unsigned tries = bits & 1 ? 0 : 8; tries; tries--) {
        sl_time later = any_deadline(timing);
        if (later > end && (seems_to_follow(later, end) || (bits & 6) == 0))
            return later;
    }
    return end;
}

static bool take_aim(struct timing *timing) {
    if (!timing->survey.draw_count || !timing->survey.deadline_count)
        return false;
    for (unsigned tries = 0; tries < AIM_TRIES; tries++) {
        const struct draw *draw =
            &timing->survey.draws[random_below(&timing->random, timing->survey.draw_count)];
        sl_time end = draw->now + draw->value;
        sl_time target = any_deadline(timing);
        /* A target that moves with the draw cannot be hit. Only an odd draw shows which do. */
        if (draw->value % SL_MICROSECONDS(1) && seems_to_follow(target, end))
            continue;
        sl_duration shift = target - moving_deadline(timing, end);
        sl_duration value = draw->value + shift + near_miss(random_next(&timing->random));
        if (shift && value >= draw->low && value <= draw->high) {
            timing->aimed_key = draw->key;
            timing->aimed_end = draw->now + value;
            return true;
        }
    }
    return false;
}

static bool listens(const struct timing *timing) {
    return timing->mode >= TIMING_SURVEY;
}

static enum timing_mode pick_mode(struct timing *timing) {
    uint64_t eighth = random_below(&timing->random, 8);
    /* Hearing of every deadline slows a run, and one survey of a long run has many to aim at. */
    bool reuses =
        timing->usual_draws > LONG_RUN_DRAWS && eighth < 7 && random_below(&timing->random, 4);
    if ((eighth < 4 || reuses) && take_aim(timing))
        return TIMING_AIMED;
    if (eighth == 6)
        return TIMING_TIES;
    return eighth == 7 ? TIMING_BLIND : TIMING_SURVEY;
}

bool timing_begin_run(struct timing *timing, uint64_t seed, bool first) {
    if (first || timing->draws)
        timing->usual_draws = first ? 0 : timing->draws;
    timing->random = seed;
    timing->draws = timing->recent_count = timing->aimed_key = 0;
    timing->threads_met = 0;
    if (first || !timing->usual_draws)
        timing->mode = first ? TIMING_SURVEY : TIMING_BLIND;
    else
        timing->mode = pick_mode(timing);

    bool extreme = timing->mode == TIMING_BLIND && timing->usual_draws;
    timing->extreme_until = extreme ? 2 * timing->usual_draws + LEAST_EXTREME_DRAWS : 0;
    timing->style = timing->mode == TIMING_AIMED ? timing->survey.style : draw_style(seed, extreme);
    if (timing->mode == TIMING_SURVEY) {
        uint64_t spare =
            timing->usual_draws > SURVEY_DRAWS ? timing->usual_draws - SURVEY_DRAWS : 0;
        timing->survey.style = timing->style;
        timing->survey.window_start = random_below(&timing->random, spare + 1);
        timing->survey.draw_count = timing->survey.deadline_count = 0;
    }
    return listens(timing);
}

static void survey_deadline(struct timing *timing, sl_time deadline) {
    if (timing->survey.deadline_count == SURVEY_DEADLINES)
        return;
    for (uint32_t i = 0; i < timing->survey.deadline_count; i++)
        if (timing->survey.deadlines[i] == deadline)
            return;
    timing->survey.deadlines[timing->survey.deadline_count++] = deadline;
}

void timing_note_deadline(struct timing *timing, sl_time deadline) {
    if (deadline >= DISTANT)
        return;
    timing->recent[timing->recent_count++ % RECENT_DEADLINES] = deadline;
    if (timing->mode == TIMING_SURVEY &&
        (timing->survey.draw_count || timing->recent_count <= EARLY_DEADLINES))
        survey_deadline(timing, deadline);
}

static uint64_t recent_known(const struct timing *timing) {
    return timing->recent_count < RECENT_DEADLINES ? timing->recent_count : RECENT_DEADLINES;
}

static void survey_draw(struct timing *timing, const struct draw *draw) {
    if (timing->draws <= timing->survey.window_start || timing->survey.draw_count == SURVEY_DRAWS ||
        draw->now >= DISTANT || draw->value >= DISTANT)
        return;
    if (!timing->survey.draw_count)
        for (uint64_t i = 0; i < recent_known(timing); i++)
            survey_deadline(timing, timing->recent[i]);
    timing->survey.draws[timing->survey.draw_count++] = *draw;
}

/* When a draw might best end, or -1: at a recent deadline, when some thread next wakes, or at a
 * deadline of the survey. */
static sl_time tying_end(struct timing *timing, const struct simulator *sim) {
    uint64_t bits = random_next(&timing->random);
    sl_time deadline = DISTANT;
    if ((bits & 7) < 3 && timing->recent_count)
        deadline = timing->recent[random_below(&timing->random, recent_known(timing))];
    else if ((bits & 7) == 3)
        deadline = sim->threads[random_below(&timing->random, sim->thread_count)]->deadline;
    else if ((bits & 7) < 6 && timing->survey.deadline_count)
        deadline = any_deadline(timing);
    return deadline < DISTANT ? deadline + near_miss(bits >> 3) : -1;
}

/* Half of the runs spare half of the threads, since it is one falling behind that shows bugs. */
static bool is_held_up(const struct draw_style *style, const struct sim_thread *thread,
                       uint64_t bits) {
    return bits % (1U << style->jitter_rarity) == 0 &&
           (style->seed >> 63 || mix64(style->seed + thread->base.id) & 1);
}

/* The low bits of `bits` pick the kind of value, and the high ones the value. */
static inline sl_duration styled_value(const struct draw_style *style, uint64_t bits,
                                       const struct choice *choice) {
    if ((bits & 15) < style->low_share)
        return choice->low;
    if (15 - (bits & 15) < style->high_share)
        return choice->high;
    /* Some are drawn from a small part of the range, or 1ms..10s would never be 5ms. */
    uint64_t span = (uint64_t)(choice->high - choice->low) >> (bits & 0x70 ? 0 : bits >> 7 & 15);
    return choice->low + (sl_duration)(__extension__(unsigned __int128) bits * (span + 1) >> 64);
}

static COLD void meet_new_threads(struct timing *timing, const struct simulator *sim) {
    timing->keys =
        must_grow(timing->keys, &timing->thread_capacity, sim->thread_count, sizeof *timing->keys);
    for (; timing->threads_met < sim->thread_count; timing->threads_met++)
        timing->keys[timing->threads_met] = mix64(sim->threads[timing->threads_met]->base.id);
}

static NEVER_INLINE sl_duration pick_with_care(struct timing *timing, const struct simulator *sim,
                                               const struct choice *choice) {
    if (timing->threads_met < sim->thread_count)
        meet_new_threads(timing, sim);
    uint64_t key = ++timing->keys[sim->current->index];
    sl_time end = -1;
    if (key == timing->aimed_key)
        end = timing->aimed_end;
    else if (timing->mode == TIMING_TIES)
        end = tying_end(timing, sim);
    if (end >= sim->now && end - sim->now >= choice->low && end - sim->now <= choice->high)
        return end - sim->now;

    uint64_t bits = mix64(timing->style.seed ^ key);
    bool spared =
        choice->kind == CHOICE_JITTER && !is_held_up(&timing->style, sim->current, bits >> 11);
    sl_duration value = spared ? choice->low : styled_value(&timing->style, bits, choice);
    if (timing->mode == TIMING_SURVEY)
        survey_draw(timing, &(struct draw){key, sim->now, value, choice->low, choice->high});
    return value;
}

sl_duration timing_pick(struct timing *timing, const struct simulator *sim,
                        const struct choice *choice) {
    /* A loop that polls with the shortest sleep every time might never get anywhere. */
    if (UNLIKELY(++timing->draws == timing->extreme_until))
        timing->style = draw_style(timing->style.seed, false);
    uint32_t thread = sim->current->index;
    if (listens(timing) || choice->kind == CHOICE_JITTER || thread >= timing->threads_met ||
        timing->keys[thread] + 1 == timing->aimed_key)
        return pick_with_care(timing, sim, choice);
    return styled_value(&timing->style, mix64(timing->style.seed ^ ++timing->keys[thread]), choice);
}
