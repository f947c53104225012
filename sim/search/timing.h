/* How a fuzzed run picks durations and jitter.
 *
 * A survey draws them, favouring the ends, and notes the deadlines that result. An aimed run draws
 * the same ones again but for one, which it moves so that two of those deadlines meet. */
#ifndef SUBLOOP_SEARCH_TIMING_H
#define SUBLOOP_SEARCH_TIMING_H

#include "virtual/simulator.h"

enum {
    SURVEY_DRAWS = 32,
    SURVEY_DEADLINES = 96,
    RECENT_DEADLINES = 16
};

enum timing_mode {
    TIMING_BLIND,
    TIMING_AIMED,
    TIMING_SURVEY, /* this and the next are told of deadlines */
    TIMING_TIES    /* many draws land on deadlines of the same run */
};

/* A thread's Nth draw depends on nothing but these, so it is the same in any order of threads. */
struct draw_style {
    uint64_t seed;
    uint8_t low_share, high_share; /* of 16 */
    uint8_t jitter_rarity;         /* one choice point in 2 to this power is held up */
};

struct draw {
    uint64_t key;
    sl_time now;
    sl_duration value, low, high;
};

/* Starts zeroed. */
struct timing {
    enum timing_mode mode;
    uint64_t random;
    struct draw_style style;
    uint64_t draws, extreme_until;
    uint64_t *keys; /* of each thread's latest draw */
    uint32_t threads_met;
    size_t thread_capacity;
    sl_time recent[RECENT_DEADLINES];
    uint64_t recent_count;
    uint64_t aimed_key;
    sl_time aimed_end;

    /* What the block has learnt. A survey of a long run covers a window of it. */
    uint64_t usual_draws;
    struct {
        struct draw_style style;
        uint64_t window_start;
        struct draw draws[SURVEY_DRAWS];
        sl_time deadlines[SURVEY_DEADLINES];
        uint32_t draw_count, deadline_count;
    } survey;
};

void timing_free(struct timing *timing);
/* The first run of a block also forgets. Returns whether it must be told of deadlines. */
bool timing_begin_run(struct timing *timing, uint64_t seed, bool first);
void timing_note_deadline(struct timing *timing, sl_time deadline);
sl_duration timing_pick(struct timing *timing, const struct simulator *sim,
                        const struct choice *choice);

#endif
