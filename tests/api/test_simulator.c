/* What the simulator promises of seeds, choice points, limits and its chooser. */
#include <subloop/sim.h>

#include "api/fixtures.h"
#include "seam/random.h"
#include "support/platform.h"
#include "virtual/simulator.h"

struct tally {
    sl_var *var;
    int64_t total;
    uint64_t digest;
};

TASK(add_carelessly) {
    int64_t value = 0;
    CHECK_OK(sl_var_read(arg, &value));
    return sl_var_write(arg, value + 1);
}

TASK(race_to_add) {
    struct tally *tally = arg;
    sl_future *thread = NULL;
    CHECK_OK(sl_var_new(NULL, 0, &tally->var));
    CHECK_OK(sl_thread_start(add_carelessly, tally->var, NULL, &thread));
    CHECK_OK(add_carelessly(tally->var, NULL));
    CHECK_OK(sl_await(thread, NULL));
    CHECK_OK(sl_var_read(tally->var, &tally->total));
    sl_future_release(thread);
    sl_var_free(tally->var);
    return SL_OK;
}

static void fold(void *context, const sl_trace_event *event) {
    uint64_t *digest = context;
    const uint64_t words[] = {event->kind, (uint64_t)event->time, event->thread, event->object,
                              (uint64_t)event->number};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        *digest = hash_word(*digest, words[i]);
}

static struct tally tally_of_seed(uint64_t seed) {
    struct tally tally = {0};
    const sl_observer observer = {SL_TRACE_ALL, fold, &tally.digest};
    CHECK_OK(sl_sim_run(race_to_add, &tally, &(sl_run_options){.observer = &observer}, seed));
    return tally;
}

OUTSIDE_A_RUN(one_seed_gives_one_run_and_seeds_differ) {
    unsigned totals = 0;
    for (uint64_t seed = 1; seed < 60; seed++) {
        struct tally tally = tally_of_seed(seed);
        CHECK(tally.digest == tally_of_seed(seed).digest);
        totals |= 1U << tally.total;
    }
    CHECK_EQUAL(totals, 1U << 1 | 1U << 2);
    CHECK_EQUAL(tally_of_seed(0).total, 2);
}

TASK(raise_flag) {
    return sl_var_write(arg, 1);
}

ON_SIMULATOR(a_thread_that_polls_starves_nobody, .seeds = 3) {
    sl_var *flag = new_var(0);
    start_thread(add_carelessly, new_var(0));
    start_thread(raise_flag, flag);
    for (int64_t raised = 0; !raised;)
        CHECK_OK(sl_var_read(flag, &raised));
}

TASK(sleep_and_tell) {
    CHECK_OK(sl_sleep(10));
    int64_t *first = arg;
    *first = *first ? *first : sl_thread_name()[0];
    return SL_OK;
}

TASK(tie_two_loops) {
    sl_loop *sub;
    CHECK_OK(sl_loop_start("sub", &sub));
    CHECK_OK(sl_spawn(sleep_and_tell, arg, NULL, NULL));
    CHECK_OK(sl_run_on(sub, sleep_and_tell, arg, NULL));
    return sl_sleep(1);
}

OUTSIDE_A_RUN(threads_due_at_one_instant_race) {
    bool main_won = false, sub_won = false;
    for (uint64_t seed = 1; seed < 40; seed++) {
        int64_t first = 0;
        CHECK_OK(sl_sim_run(tie_two_loops, &first, NULL, seed));
        *(first == 'm' ? &main_won : &sub_won) = true;
    }
    CHECK(main_won && sub_won);
}

/* ---- With a chooser and settings of one's own ---- */

static struct sim_ending run_with(sl_task_fn main, void *arg, struct chooser *chooser,
                                  struct sim_settings settings) {
    struct simulator *sim = simulator_new();
    struct sim_ending ending =
        simulator_run(sim, &(struct program){.main = main, .arg = arg}, chooser, &settings);
    simulator_free(sim);
    return ending;
}

static struct chooser *seeded(uint64_t seed) {
    static struct seeded_chooser chooser;
    seeded_chooser_init(&chooser, seed, false);
    return &chooser.chooser;
}

TASK(sleep_ten_times) {
    for (int i = 0; i < 10; i++)
        CHECK_OK(sl_sleep(100));
    *(sl_time *)arg = sl_now();
    return BROKEN;
}

OUTSIDE_A_RUN(a_run_past_either_limit_is_a_livelock) {
    const struct sim_settings tight[] = {{.max_steps = 5}, {.max_time = 999}};
    const struct sim_settings ample[] = {{.max_time = 1000}, {.max_time = SL_FOREVER}};
    for (size_t i = 0; i < 2; i++) {
        sl_time end = 0;
        struct sim_ending ending = run_with(sleep_ten_times, &end, seeded(1), tight[i]);
        CHECK(ending.halted == SL_ELIVELOCK && ending.status == SL_ELIVELOCK && end == 0);
        ending = run_with(sleep_ten_times, &end, seeded(1), ample[i]);
        CHECK(ending.halted == SL_OK && ending.status == BROKEN && end == 1000);
    }
}

OUTSIDE_A_RUN(jitter_only_delays) {
    sl_time end = 0;
    run_with(sleep_ten_times, &end, seeded(1), (struct sim_settings){.jitter = 9});
    CHECK(end > 1000 && end <= 1000 + 9 * 30);
    run_with(sleep_ten_times, &end, seeded(1), (struct sim_settings){.jitter = -9});
    CHECK_EQUAL(end, 1000);
}

static bool pick_highest(UNUSED struct chooser *chooser, UNUSED const struct simulator *sim,
                         const struct choice *choice, int64_t *answer) {
    *answer = choice->high;
    return !choice->label || choice->label[0] != '!';
}

TASK(meet_choices) {
    CHECK_EQUAL(sl_choose(5), 4);
    CHECK_EQUAL(sl_duration_between(-3, 8), 8);
    CHECK(sl_random() == UINT64_MAX);
    CHECK(sl_fault("disk") && sl_fault(NULL));
    tell_status("sleep", sl_sleep(1));
    return tell_status("refused", sl_fault("!"));
}

OUTSIDE_A_RUN(the_chooser_answers_injects_cancels_and_can_end_the_run) {
    struct chooser *chooser = seeded(1);
    chooser->pick_value = pick_highest;
    chooser->injects_cancels = true;
    CHECK_STATUS(run_with(meet_choices, NULL, chooser, (struct sim_settings){0}).status,
                 SL_EHALTED);
    CHECK_STORY("sleep:cancelled");
}

static struct sim_thread *pick_nobody(UNUSED struct chooser *chooser,
                                      UNUSED const struct simulator *sim) {
    return NULL;
}

OUTSIDE_A_RUN(a_chooser_that_picks_no_thread_ends_the_run) {
    struct tally tally = {0};
    struct chooser *chooser = seeded(1);
    chooser->pick_thread = pick_nobody;
    CHECK_STATUS(run_with(race_to_add, &tally, chooser, (struct sim_settings){0}).halted,
                 SL_EHALTED);
    CHECK_EQUAL(tally.total, 0);
}

TASK(sleep_for_ever) {
    return sl_sleep(SL_FOREVER);
}

TASK(get_stuck) {
    sl_loop *sub;
    CHECK_OK(sl_loop_start("a name that is longer than any before it", &sub));
    return sl_run_on(sub, sleep_for_ever, NULL, NULL);
}

OUTSIDE_A_RUN(a_run_does_not_depend_on_those_before_it) {
    struct simulator *sim = simulator_new();
    for (uint64_t seed = 1; seed < 20; seed++) {
        struct tally tally = {0};
        uint64_t choosers_digest = 0;
        const sl_observer observer = {SL_TRACE_ALL, fold, &tally.digest};
        const struct program program = {race_to_add, &tally, {.observer = &observer}};
        struct chooser *chooser = seeded(seed);
        chooser->observer = (sl_observer){SL_TRACE_ALL, fold, &choosers_digest};
        CHECK_OK(simulator_run(sim, &program, chooser, NULL).status);
        CHECK(tally.digest == tally_of_seed(seed).digest && tally.digest == choosers_digest);
        CHECK_STATUS(
            simulator_run(sim, &(struct program){.main = get_stuck}, seeded(seed), NULL).status,
            SL_EDEADLOCK);
    }
    simulator_free(sim);
    simulator_free(NULL);
}

TASK(block_on) {
    return sl_future_result(arg, SL_FOREVER, NULL);
}

ON_BOTH(hundreds_of_threads_can_wait_at_once, .seeds = 1) {
    sl_future *go = new_shared();
    for (size_t i = is_instrumented() ? 50 : 500; i--;)
        CHECK_OK(sl_thread_start(block_on, go, NULL, NULL));
    CHECK_OK(sl_future_resolve(go, sl_number(0)));
}

ON_SIMULATOR(past_the_limit_of_threads_none_starts, .seeds = 1) {
    if (is_instrumented())
        return;
    sl_future *go = new_shared();
    for (int i = 1; i < SIM_MAX_THREADS; i++)
        CHECK_OK(sl_thread_start(block_on, go, NULL, NULL));
    CHECK_STATUS(sl_thread_start(block_on, go, NULL, NULL), SL_ENOTHREAD);
    CHECK_OK(sl_future_resolve(go, sl_number(0)));
}

int main(void) {
    return run_listed_tests("simulator");
}
