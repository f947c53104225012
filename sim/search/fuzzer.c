/* Joins the three kinds of search, in order, time and chance, into the chooser of one run. */
#include "search/fuzzer.h"

#include <stdlib.h>
#include <string.h>

#include "seam/random.h"
#include "search/chance.h"
#include "search/order.h"
#include "search/timing.h"
#include "util/memory.h"

enum {
    CANCEL_CYCLE = 4 /* the first run of each cycle has no cancel, and counts the waits */
};

struct fuzzer {
    struct order order; /* holds the chooser */
    struct fuzz_options options;
    uint64_t next_run;
    struct timing timing;
    struct chance chance;
};

static const char *const strategy_names[STRATEGY_KINDS] = {
    [STRATEGY_PORTFOLIO] = "portfolio",
    [STRATEGY_RANDOM] = "random",
    [STRATEGY_PCT] = "pct",
    [STRATEGY_POS] = "pos",
    [STRATEGY_READS_FROM] = "reads-from",
};

const char *strategy_name(enum strategy strategy) {
    return strategy_names[strategy];
}

bool strategy_from_name(const char *name, enum strategy *out) {
    for (enum strategy strategy = 0; strategy < STRATEGY_KINDS; strategy++) {
        if (strcmp(name, strategy_names[strategy]) == 0) {
            *out = strategy;
            return true;
        }
    }
    return false;
}

static struct fuzzer *fuzzer_of(struct chooser *chooser) {
    return CONTAINER_OF(chooser, struct fuzzer, order.chooser);
}

static bool pick_value(struct chooser *chooser, const struct simulator *sim,
                       const struct choice *choice, int64_t *answer) {
    struct fuzzer *fuzzer = fuzzer_of(chooser);
    if (choice->kind == CHOICE_DURATION || choice->kind == CHOICE_JITTER)
        *answer = timing_pick(&fuzzer->timing, sim, choice);
    else if (choice->kind == CHOICE_OPTION)
        *answer = chance_pick_option(&fuzzer->chance, choice);
    else if (choice->kind == CHOICE_FAULT)
        *answer = chance_pick_fault(&fuzzer->chance, choice);
    else if (choice->kind == CHOICE_CANCEL)
        *answer = chance_pick_cancel(&fuzzer->chance, sim);
    else
        *answer = random_between(&fuzzer->chance.random, choice->low, choice->high);
    return true;
}

static void timer_set(void *timing, const sl_trace_event *event) {
    timing_note_deadline(timing, event->number);
}

/* The end of busy time is a deadline too, and is told only here. */
static void clock_moves(struct chooser *chooser, const struct simulator *sim, sl_time to) {
    (void)sim;
    timing_note_deadline(&fuzzer_of(chooser)->timing, to);
}

static void run_ends(struct chooser *chooser, const struct simulator *sim, int halted) {
    (void)halted;
    order_end_run(&fuzzer_of(chooser)->order, sim);
}

struct fuzzer *fuzzer_new(const struct fuzz_options *options) {
    struct fuzzer *fuzzer = must_alloc(1, sizeof *fuzzer);
    fuzzer->options = *options;
    fuzzer->order.chooser = (struct chooser){.pick_value = pick_value,
                                             .run_ends = run_ends,
                                             .observer = {0, timer_set, &fuzzer->timing},
                                             .injects_cancels = options->inject_cancels};
    return fuzzer;
}

void fuzzer_free(struct fuzzer *fuzzer) {
    if (!fuzzer)
        return;
    order_free(&fuzzer->order);
    timing_free(&fuzzer->timing);
    chance_free(&fuzzer->chance);
    free(fuzzer);
}

struct chooser *fuzzer_chooser(struct fuzzer *fuzzer, uint64_t run) {
    bool first = run % FUZZ_BLOCK_RUNS == 0 || run != fuzzer->next_run;
    if (first)
        order_forget(&fuzzer->order, run == 0);
    uint64_t seeds = hash_word(mix64(fuzzer->options.seed), run);
    order_begin_run(&fuzzer->order, fuzzer->options.strategy, random_next(&seeds));
    bool listens = timing_begin_run(&fuzzer->timing, random_next(&seeds), first);
    chance_begin_run(&fuzzer->chance, random_next(&seeds), first);
    if (fuzzer->options.inject_cancels && run % CANCEL_CYCLE)
        chance_plan_cancel(&fuzzer->chance, run - run / CANCEL_CYCLE - 1);

    struct chooser *chooser = &fuzzer->order.chooser;
    chooser->observer.kinds = listens ? SL_TRACE_BIT(SL_TRACE_TIMER_SET) : 0;
    chooser->clock_moves = listens ? clock_moves : NULL;
    fuzzer->next_run = run + 1;
    return chooser;
}
