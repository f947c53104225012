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
    struct chooser chooser;
    struct fuzz_options options;
    uint64_t next_run;
    uint64_t lessons;    /* runs since the learning began */
    uint64_t next_study; /* among them: the next in which to look for racing sites */
    bool studies;
    struct order order;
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
    return CONTAINER_OF(chooser, struct fuzzer, chooser);
}

static struct sim_thread *pick_thread(struct chooser *chooser, const struct simulator *sim) {
    return order_pick(&fuzzer_of(chooser)->order, sim);
}

static struct sim_thread *pick_and_study(struct chooser *chooser, const struct simulator *sim) {
    struct order *order = &fuzzer_of(chooser)->order;
    /* PCT's change points count only real choices. */
    bool forced = sim->enabled_count == 1 && !order->hold_count;
    struct sim_thread *thread = forced ? sim->enabled[0] : order_pick(order, sim);
    sites_watch(&order->sites, sim, thread);
    return thread;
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
    struct fuzzer *fuzzer = fuzzer_of(chooser);
    order_end_run(&fuzzer->order, sim);
    if (fuzzer->studies)
        sites_learn(&fuzzer->order.sites);
}

struct fuzzer *fuzzer_new(const struct fuzz_options *options) {
    struct fuzzer *fuzzer = must_alloc(1, sizeof *fuzzer);
    fuzzer->options = *options;
    fuzzer->chooser = (struct chooser){.pick_value = pick_value,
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

static enum strategy strategy_of_run(const struct fuzzer *fuzzer) {
    /* Its length shares no factor with CANCEL_CYCLE, so each is tried with and without cancels. */
    static const enum strategy portfolio[] = {
        STRATEGY_RANDOM,     STRATEGY_READS_FROM, STRATEGY_READS_FROM,
        STRATEGY_POS,        STRATEGY_READS_FROM, STRATEGY_PCT,
        STRATEGY_READS_FROM, STRATEGY_POS,        STRATEGY_PCT};
    /* The first run is always uniform: it shows how long a fair run is. */
    if (!fuzzer->lessons || fuzzer->options.strategy == STRATEGY_PORTFOLIO)
        return portfolio[fuzzer->lessons % COUNT_OF(portfolio)];
    return fuzzer->options.strategy;
}

struct chooser *fuzzer_chooser(struct fuzzer *fuzzer, uint64_t run) {
    bool first = run % FUZZ_BLOCK_RUNS == 0 || run != fuzzer->next_run;
    if (first) {
        fuzzer->lessons = fuzzer->next_study = 0;
        order_forget(&fuzzer->order);
    }
    enum strategy strategy = fuzzer->options.strategy;
    fuzzer->studies = fuzzer->lessons == fuzzer->next_study &&
                      (strategy == STRATEGY_PORTFOLIO || strategy == STRATEGY_READS_FROM);
    if (fuzzer->studies)
        fuzzer->next_study = 3 * fuzzer->next_study + 3;

    uint64_t seeds = hash_word(mix64(fuzzer->options.seed), run);
    bool holds = order_begin_run(&fuzzer->order, strategy_of_run(fuzzer), random_next(&seeds));
    bool listens = timing_begin_run(&fuzzer->timing, random_next(&seeds), first);
    chance_begin_run(&fuzzer->chance, random_next(&seeds), first);
    if (fuzzer->options.inject_cancels && run % CANCEL_CYCLE)
        chance_plan_cancel(&fuzzer->chance, run - run / CANCEL_CYCLE - 1);

    struct chooser *chooser = &fuzzer->chooser;
    chooser->pick_thread = fuzzer->studies ? pick_and_study : pick_thread;
    chooser->sees_every_step = fuzzer->studies || holds;
    chooser->observer.kinds = listens ? SL_TRACE_BIT(SL_TRACE_TIMER_SET) : 0;
    chooser->clock_moves = listens ? clock_moves : NULL;
    fuzzer->lessons++;
    fuzzer->next_run = run + 1;
    return chooser;
}
