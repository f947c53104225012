/* Each pass changes the hints for the best run so far and runs by them. The new run is kept if the
 * wanted thing happens in it and it is simpler, so every pass ends. */
#include "search/shrink.h"

#include "search/guide.h"

enum {
    DEFAULT_MAX_ATTEMPTS = 5000,
    DEFAULT_MAX_STEPS = 30000000,
    GAMBLES = 128
};

/* Compared in this order. */
enum measure {
    MEASURE_SURPRISES, /* pre-emptions, and values that are not the plainest */
    MEASURE_SWITCHES,
    MEASURE_DIGITS,
    MEASURE_MAGNITUDE,
    MEASURE_NEEDED,
    MEASURES
};

struct cost {
    uint64_t of[MEASURES];
};

struct shrinker {
    struct attempt attempt;
    struct shrink_limits limits;
    uint64_t attempts, steps, gains;
    uint64_t random;
    struct guide *guide;
    struct transcript *best, *spare;
    struct cost cost; /* of `best` */
};

static bool is_step(const struct transcript_line *line) {
    return line->kind == DECISION_THREAD;
}

static bool is_unusual_value(const struct transcript_line *line) {
    return line->value != line->low;
}

static bool is_time(const struct transcript_line *line) {
    return line->kind == CHOICE_DURATION || line->kind == CHOICE_JITTER;
}

static uint64_t above_low(const struct transcript_line *line) {
    return (uint64_t)line->value - (uint64_t)line->low;
}

static uint64_t significant_digits(uint64_t number) {
    uint64_t digits = 0;
    for (; number; number /= 10)
        digits += digits || number % 10;
    return digits;
}

static struct cost cost_of(const struct transcript *run) {
    struct cost cost = {{[MEASURE_SURPRISES] = run->size.preemptions + run->size.values,
                         [MEASURE_SWITCHES] = run->size.switches,
                         [MEASURE_NEEDED] = run->needed}};
    for (const struct transcript_line *line = run->lines; line < run->lines + run->needed; line++) {
        if (is_time(line) && is_unusual_value(line))
            cost.of[MEASURE_DIGITS] += significant_digits((uint64_t)line->value);
        uint64_t *magnitude = &cost.of[MEASURE_MAGNITUDE];
        if (__builtin_add_overflow(*magnitude, above_low(line), magnitude))
            *magnitude = UINT64_MAX;
    }
    return cost;
}

static bool is_cheaper(const struct cost *cost, const struct cost *than) {
    for (size_t i = 0; i < MEASURES; i++)
        if (cost->of[i] != than->of[i])
            return cost->of[i] < than->of[i];
    return false;
}

static bool may_go_on(const struct shrinker *shrinker) {
    return shrinker->attempts < shrinker->limits.max_attempts &&
           shrinker->steps < shrinker->limits.max_steps && shrinker->best->needed;
}

static struct hint *start_change(struct shrinker *shrinker) {
    return guide_start(shrinker->guide, shrinker->best);
}

/* Runs by the hints, and returns whether that run is now the best. */
static bool try_change(struct shrinker *shrinker) {
    if (!may_go_on(shrinker))
        return false;
    struct transcript *run = shrinker->spare;
    bool happened = guide_run(shrinker->guide, shrinker->attempt, run);
    shrinker->attempts++;
    shrinker->steps += run->sum.count + shrinker->best->count / 4;
    struct cost cost = cost_of(run);
    if (!happened || !is_cheaper(&cost, &shrinker->cost))
        return false;
    shrinker->spare = shrinker->best;
    shrinker->best = run;
    shrinker->cost = cost;
    shrinker->gains++;
    return true;
}

static void rerank(struct hint *step, uint64_t rank) {
    step->amount = rank;
    step->yields = false;
}

/* ---- Passes over stretches of the run, from the whole of it down to single lines ---- */

enum {
    PLAIN_ORDER = 1,
    PLAIN_VALUES = 2
};

static bool needs_flattening(const struct transcript_line *line, unsigned what) {
    return is_step(line) ? (what & PLAIN_ORDER) && line->preempts
                         : (what & PLAIN_VALUES) && is_unusual_value(line);
}

static bool try_flattening(struct shrinker *shrinker, size_t from, size_t to, unsigned what) {
    const struct transcript *best = shrinker->best;
    bool to_the_end = to >= best->needed;
    if (to_the_end)
        to = best->count;
    bool worth_trying = to_the_end && what & PLAIN_ORDER;
    for (size_t i = from; i < to && !worth_trying; i++)
        worth_trying = needs_flattening(&best->lines[i], what);
    if (!worth_trying)
        return false;
    struct hint *hints = start_change(shrinker);
    for (size_t i = from; i < to; i++) {
        if (is_step(&best->lines[i]) && what & PLAIN_ORDER)
            rerank(&hints[i], to_the_end ? RANK_PLAIN : 2 * from);
        else if (!is_step(&best->lines[i]) && what & PLAIN_VALUES)
            hints[i].amount = 0;
    }
    return try_change(shrinker);
}

/* Finds how early the run can turn plain. */
static void flatten_the_end(struct shrinker *shrinker) {
    size_t low = 0;
    size_t high = shrinker->best->needed;
    for (size_t from = 0; low < high && may_go_on(shrinker); from = low + (high - low) / 2) {
        if (try_flattening(shrinker, from, SIZE_MAX, PLAIN_ORDER | PLAIN_VALUES))
            high = from < shrinker->best->needed ? from : shrinker->best->needed;
        else
            low = from + 1;
    }
}

static void flatten_stretches(struct shrinker *shrinker, unsigned what, size_t shortest) {
    for (size_t length = shrinker->best->needed; length >= shortest; length /= 2)
        for (size_t from = 0; from < shrinker->best->needed && may_go_on(shrinker); from += length)
            try_flattening(shrinker, from, from + length, what);
}

/* ---- Passes over threads and their turns ---- */

/* Has these threads run only when no other can. */
static void try_postponing(struct shrinker *shrinker, uint32_t from, uint32_t to) {
    const struct transcript *best = shrinker->best;
    struct hint *hints = start_change(shrinker);
    bool worth_trying = false;
    for (size_t i = 0; i < best->count; i++) {
        const struct transcript_line *line = &best->lines[i];
        if (is_step(line) && line->thread >= from && line->thread < to) {
            rerank(&hints[i], RANK_LAST);
            worth_trying |= i < best->needed;
        }
    }
    if (worth_trying)
        try_change(shrinker);
}

static void postpone_threads(struct shrinker *shrinker) {
    for (uint32_t length = shrinker->best->thread_count / 2; length; length /= 2)
        for (uint32_t from = 0; from < shrinker->best->thread_count && may_go_on(shrinker);
             from += length)
            try_postponing(shrinker, from, from + length);
}

/* The first step from `from` on that is (or is not) of `thread`, or the number of lines. */
static size_t find_step(const struct transcript *run, size_t from, uint32_t thread, bool of_it) {
    while (from < run->count &&
           !(is_step(&run->lines[from]) && (run->lines[from].thread == thread) == of_it))
        from++;
    return from;
}

static bool try_ranking(struct shrinker *shrinker, uint32_t thread, size_t from, size_t to,
                        uint64_t rank) {
    struct hint *hints = start_change(shrinker);
    for (size_t i = from; i < to; i++)
        if (is_step(&shrinker->best->lines[i]) && shrinker->best->lines[i].thread == thread)
            rerank(&hints[i], rank);
    return try_change(shrinker);
}

/* Has the turn that ends before line `end` go on for as long as its thread can. */
static bool try_running_on(struct shrinker *shrinker, size_t start, size_t end) {
    struct hint *hints = start_change(shrinker);
    bool was_preempted = false;
    for (size_t i = start; i < end; i++) {
        was_preempted |= hints[i].yields;
        hints[i].yields = false;
    }
    return was_preempted && try_change(shrinker);
}

/* Joins the turn that starts at line `start` with its thread's next. */
static bool try_joining(struct shrinker *shrinker, size_t start) {
    const struct transcript *best = shrinker->best;
    uint32_t thread = best->lines[start].thread;
    size_t end = find_step(best, start, thread, false);
    size_t next = find_step(best, end, thread, true);
    return try_running_on(shrinker, start, end) ||
           try_ranking(shrinker, thread, start, end,
                       next < best->needed ? 2 * next - 1 : RANK_LAST);
}

static void join_turns(struct shrinker *shrinker) {
    for (size_t start = 0; start < shrinker->best->needed && may_go_on(shrinker);) {
        const struct transcript_line *line = &shrinker->best->lines[start];
        if (!is_step(line))
            start++;
        else if (!try_joining(shrinker, start))
            start = find_step(shrinker->best, start, line->thread, false);
    }
}

/* Takes away the pre-emption nearest to line `index`. */
static void drop_nearest_yield(struct hint *hints, size_t count, size_t index) {
    for (size_t distance = 0; distance < count; distance++) {
        size_t before = distance <= index ? index - distance : index;
        size_t after = index + distance < count ? index + distance : index;
        if (hints[before].yields || hints[after].yields) {
            hints[hints[before].yields ? before : after].yields = false;
            return;
        }
    }
}

/* Takes away a pre-emption, or trades two for one elsewhere, and shuffles the threads from some
 * line on. Small steps cannot get there, since each alone makes the failure go away. */
static void try_a_gamble(struct shrinker *shrinker) {
    const struct transcript *best = shrinker->best;
    uint64_t *random = &shrinker->random;
    struct hint *hints = start_change(shrinker);
    uint64_t shuffle = random_next(random);
    for (size_t i = shuffle & 1 ? 0 : random_below(random, best->needed); i < best->needed; i++)
        if (is_step(&best->lines[i]))
            hints[i].amount = 2 * best->needed + (hash_word(shuffle, best->lines[i].thread) >> 32);

    size_t index = random_below(random, best->needed);
    drop_nearest_yield(hints, best->needed, index);
    if (best->size.preemptions > 1 && shuffle & 6 && is_step(&best->lines[index])) {
        drop_nearest_yield(hints, best->needed, index);
        hints[index].yields = true;
    }
    for (size_t i = 0; i < best->needed; i++) {
        size_t next = hints[i].yields ? find_step(best, i + 1, best->lines[i].thread, true) : i;
        if (next > i && next < best->count && hash_word(shuffle, i) & 3)
            hints[next].amount = RANK_LAST;
    }
    try_change(shrinker);
}

static void gamble(struct shrinker *shrinker) {
    uint64_t gains = shrinker->gains;
    for (unsigned i = 0; i < GAMBLES && gains == shrinker->gains && may_go_on(shrinker); i++)
        if (shrinker->best->size.preemptions)
            try_a_gamble(shrinker);
}

/* ---- Passes over values ---- */

#define COARSEST_UNIT SL_SECONDS(1000000)

/* Rounds the durations among these lines together, which keeps equal ones equal. */
static bool try_rounding(struct shrinker *shrinker, size_t from, size_t to, int64_t unit, bool up) {
    struct hint *hints = NULL;
    for (size_t i = from; i < to; i++) {
        const struct transcript_line *line = &shrinker->best->lines[i];
        if (!is_time(line) || !is_unusual_value(line) || line->value % unit == 0 ||
            line->value < unit / 10)
            continue;
        uint64_t rounded = (uint64_t)(line->value / unit + up) * (uint64_t)unit;
        hints = hints ? hints : start_change(shrinker);
        hints[i].amount = rounded > (uint64_t)line->low ? rounded - (uint64_t)line->low : 0;
    }
    return hints && try_change(shrinker);
}

static void round_durations(struct shrinker *shrinker, size_t from, size_t to) {
    for (int64_t unit = COARSEST_UNIT; unit > 1; unit /= 10)
        if (try_rounding(shrinker, from, to, unit, false) ||
            try_rounding(shrinker, from, to, unit, true))
            return;
}

/* Lowers one value by halving steps, in units that keep it as round as it is. */
static void lower_value(struct shrinker *shrinker, size_t index) {
    struct transcript_line line = shrinker->best->lines[index];
    uint64_t unit = 1;
    while (is_time(&line) && unit < COARSEST_UNIT && (uint64_t)line.value % (unit * 10) == 0)
        unit *= 10;
    if ((uint64_t)line.value == unit && unit > 1)
        unit /= 10; /* 9s is as round as 10s */
    uint64_t above = above_low(&line);
    for (uint64_t units = above / unit; units; units -= (units + 1) / 2) {
        const struct transcript_line *now = &shrinker->best->lines[index];
        if (index >= shrinker->best->needed || now->kind != line.kind || above_low(now) != above)
            return;
        uint64_t lower = above - (units + 1) / 2 * unit;
        start_change(shrinker)[index].amount = lower;
        if (try_change(shrinker))
            above = lower;
    }
}

/* A duration that ties with a deadline may need a pre-emption that a longer one does not. */
static void try_the_highest(struct shrinker *shrinker, size_t index) {
    struct hint *hints = start_change(shrinker);
    hints[index].amount = UINT64_MAX;
    drop_nearest_yield(hints, shrinker->best->needed, index);
    try_change(shrinker);
}

static void simplify_values(struct shrinker *shrinker) {
    if (shrinker->best->size.values > 1)
        round_durations(shrinker, 0, shrinker->best->needed);
    for (size_t i = 0; i < shrinker->best->needed && may_go_on(shrinker); i++) {
        if (!is_unusual_value(&shrinker->best->lines[i]))
            continue;
        if (is_time(&shrinker->best->lines[i]) && shrinker->best->size.preemptions)
            try_the_highest(shrinker, i);
        if (i < shrinker->best->needed)
            round_durations(shrinker, i, i + 1);
        if (i < shrinker->best->needed && shrinker->best->lines[i].kind != CHOICE_RANDOM)
            lower_value(shrinker, i);
    }
}

/* Coarse changes come first, so that a long run is short before the budget goes on details. */
static void run_passes(struct shrinker *shrinker) {
    uint64_t gains = 0;
    do {
        gains = shrinker->gains;
        flatten_the_end(shrinker);
        flatten_stretches(shrinker, PLAIN_VALUES, shrinker->best->needed / 64 + 1);
        flatten_stretches(shrinker, PLAIN_ORDER, shrinker->best->needed / 16 + 2);
        postpone_threads(shrinker);
        flatten_stretches(shrinker, PLAIN_VALUES, 1);
        flatten_stretches(shrinker, PLAIN_ORDER, 4);
        join_turns(shrinker);
        simplify_values(shrinker);
        if (shrinker->gains == gains)
            gamble(shrinker);
    } while (shrinker->gains > gains);
}

struct schedule *schedule_from_decisions(const struct decision *decisions, size_t count,
                                         struct attempt attempt) {
    uint64_t attempts = 0;
    struct transcript *run = transcribe(decisions, count, attempt, &attempts);
    struct schedule *schedule = run ? transcript_schedule(run) : NULL;
    transcript_free(run);
    return schedule;
}

struct schedule *shrink(const struct decision *decisions, size_t count, struct attempt attempt,
                        const struct shrink_limits *limits, struct shrink_report *report) {
    struct shrinker shrinker = {.attempt = attempt};
    shrinker.limits.max_attempts =
        limits && limits->max_attempts ? limits->max_attempts : DEFAULT_MAX_ATTEMPTS;
    shrinker.limits.max_steps = limits && limits->max_steps ? limits->max_steps : DEFAULT_MAX_STEPS;
    shrinker.best = transcribe(decisions, count, attempt, &shrinker.attempts);
    if (!shrinker.best)
        return NULL;
    struct shrink_size before = shrinker.best->size;
    shrinker.cost = cost_of(shrinker.best);
    shrinker.spare = transcript_new(shrinker.best->capacity);
    shrinker.guide = guide_new();

    run_passes(&shrinker);

    if (report)
        *report = (struct shrink_report){shrinker.attempts, before, shrinker.best->size};
    struct schedule *schedule = transcript_schedule(shrinker.best);
    guide_free(shrinker.guide);
    transcript_free(shrinker.spare);
    transcript_free(shrinker.best);
    return schedule;
}
