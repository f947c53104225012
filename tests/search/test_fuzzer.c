#include <math.h>

#include "seam/random.h"
#include "searching.h"

enum {
    SEEDS = 20,
    MAX_RUNS = 20000
};

static double mean_runs_to_failure(const char *name, enum strategy strategy) {
    struct rig *rig = rig_load(name);
    uint64_t total = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t runs = rig_fuzz(rig, (struct fuzz_options){seed, .strategy = strategy}, MAX_RUNS);
        assert_true(runs);
        total += runs;
    }
    rig_free(rig);
    return (double)total / SEEDS;
}

static void finds_the_reorder_and_twostage_needles_quickly(void **state) {
    (void)state;
    const char *const names[] = {"reorder-10", "reorder-100", "twostage-20", "twostage-100"};
    double product = 1;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        product *=
            mean_runs_to_failure(formatted("../bench/needle-%s", names[i]), STRATEGY_PORTFOLIO);
    assert_in_range(ceil(pow(product, 0.25)), 1, 14);
}

static void lands_on_deadlines_that_are_set_later(void **state) {
    (void)state;
    assert_in_range(ceil(mean_runs_to_failure("../bench/needle-deadline-tie", STRATEGY_PORTFOLIO)),
                    1, 50);
    assert_in_range(ceil(mean_runs_to_failure("needles/tie-after-two-hops", STRATEGY_PORTFOLIO)), 1,
                    300);
}

static void finds_other_needles_too(void **state) {
    (void)state;
    const char *const names[] = {"account",   "wronglock",    "driver-stop",
                                 "long-skew", "late-publish", "ring-of-locks"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_in_range(
            ceil(mean_runs_to_failure(formatted("needles/%s", names[i]), STRATEGY_PORTFOLIO)), 1,
            50);
}

static void each_strategy_has_a_name_and_finds_a_race(void **state) {
    (void)state;
    enum strategy named = STRATEGY_KINDS;
    for (enum strategy strategy = 0; strategy < STRATEGY_KINDS; strategy++) {
        assert_true(strategy_from_name(strategy_name(strategy), &named));
        assert_int_equal(named, strategy);
        assert_in_range(ceil(mean_runs_to_failure("needles/driver-stop", strategy)), 1, 200);
    }
    assert_false(strategy_from_name("", &named));
}

static uint64_t hash_of_block(struct rig *rig, struct fuzzer *fuzzer, uint64_t block) {
    uint64_t hash = 0;
    for (uint64_t run = block * FUZZ_BLOCK_RUNS; run < (block + 1) * FUZZ_BLOCK_RUNS; run++) {
        rig_run(rig, fuzzer_chooser(fuzzer, run));
        for (size_t i = 0; i < rig->trial.sim->decision_count; i++)
            hash = hash_word(hash, (uint64_t)rig->trial.sim->decisions[i].answer);
    }
    return hash;
}

static void a_block_is_the_same_whatever_came_before(void **state) {
    (void)state;
    const char *const names[] = {"planted/retry-leaks-a-slot", "planted/sleep-as-ordering",
                                 "planted/use-after-timeout", "needles/wronglock"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct rig *rig = rig_load(names[i]);
        const struct fuzz_options options = {.seed = 7, .inject_cancels = true};
        struct fuzzer *used = fuzzer_new(&options);
        uint64_t before = 0;
        for (uint64_t block = 0; block < 6; block++) {
            struct fuzzer *fresh = fuzzer_new(&options);
            uint64_t hash = hash_of_block(rig, used, block);
            assert_int_equal(hash, hash_of_block(rig, fresh, block));
            assert_int_not_equal(hash, before);
            before = hash;
            fuzzer_free(fresh);
        }
        fuzzer_free(used);
        rig_free(rig);
    }
}

static struct haul fuzz_text(const char *text, struct fuzz_options options, uint64_t runs) {
    struct rig *rig = rig_new(text);
    struct fuzzer *fuzzer = fuzzer_new(&options);
    struct haul haul = {0};
    rig->trial.subject->settings.max_steps = 20000;
    for (uint64_t run = 0; run < runs; run++) {
        rig_run(rig, fuzzer_chooser(fuzzer, run));
        haul_add(&haul, rig);
    }
    fuzzer_free(fuzzer);
    rig_free(rig);
    return haul;
}

static void no_strategy_starves_a_thread_that_others_spin_on(void **state) {
    (void)state;
    const char *relay =
        "vars: {turn: 0}\n"
        "coroutines:\n"
        "  main: [{for: me, in: 0..2, do: [{thread: runner, as: t$me}]}]\n"
        "  runner:\n"
        "    - for: lap\n"
        "      in: 0..19\n"
        "      do:\n"
        "        - let: {turn: -1}\n"
        "        - {while: $turn != $lap * 3 + $me, do: [{read: turn, into: turn}]}\n"
        "        - add: turn\n";
    for (enum strategy strategy = 0; strategy < STRATEGY_KINDS; strategy++) {
        struct haul haul = fuzz_text(relay, (struct fuzz_options){1, .strategy = strategy}, 200);
        assert_int_equal(haul.failures, 0);
        haul_free(&haul);
    }
}

static void a_poll_with_a_range_from_zero_lets_time_pass(void **state) {
    (void)state;
    struct haul haul = fuzz_text("coroutines: {main: [{while: $now < 2s, do: [sleep: 0..1s]}]}",
                                 (struct fuzz_options){0}, 500);
    assert_int_equal(haul.failures, 0);
    haul_free(&haul);
}

static void cancels_at_each_wait_in_turn(void **state) {
    (void)state;
    /* 30 waits take 30 of the first 40 runs, and the others have no cancel. */
    struct haul haul = fuzz_text("coroutines: {main: [{for: i, in: 1..30, do: "
                                 "[{try: [sleep: 1s], catch: {cancelled: [log: cut $i]}}]}]}",
                                 (struct fuzz_options){.inject_cancels = true}, 40);
    assert_int_equal(haul.outcomes.count, 31);
    haul_free(&haul);
}

static void reaches_the_ends_of_a_range_and_both_sides_of_a_deadline(void **state) {
    (void)state;
    const char *const times[] = {"1ms", "100s", "7.7s", "7.699999999s", "7.700000001s"};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        struct rig *rig =
            rig_new(formatted("coroutines: {main: [spawn: [sleep: 1ms..100s, assert: $now != %s], "
                              "sleep: 0, sleep: 7.7s, sleep: 200s]}",
                              times[i]));
        assert_true(rig_fuzz(rig, (struct fuzz_options){0}, 500));
        rig_free(rig);
    }
}

static int count_failed_tries(void *arg, sl_value *out) {
    (void)out;
    unsigned failures = 0;
    while (sl_fault("connect") || sl_fault("send") || sl_fault("receive") || sl_fault("close"))
        failures++;
    *(unsigned *)arg = failures;
    return SL_OK;
}

static void faults_come_in_bursts_that_end(void **state) {
    (void)state;
    struct simulator *sim = simulator_new();
    struct fuzzer *fuzzer = fuzzer_new(&(struct fuzz_options){0});
    unsigned failures = 0;
    unsigned clean = 0;
    unsigned most = 0;
    for (uint64_t run = 0; run < 200; run++) {
        simulator_run(sim, &(struct program){.main = count_failed_tries, .arg = &failures},
                      fuzzer_chooser(fuzzer, run), NULL);
        clean += !failures;
        most = failures > most ? failures : most;
    }
    assert_in_range(clean, 40, 160);
    assert_in_range(most, 10, 30);
    fuzzer_free(fuzzer);
    simulator_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_reorder_and_twostage_needles_quickly),
        cmocka_unit_test(lands_on_deadlines_that_are_set_later),
        cmocka_unit_test(finds_other_needles_too),
        cmocka_unit_test(each_strategy_has_a_name_and_finds_a_race),
        cmocka_unit_test(a_block_is_the_same_whatever_came_before),
        cmocka_unit_test(no_strategy_starves_a_thread_that_others_spin_on),
        cmocka_unit_test(a_poll_with_a_range_from_zero_lets_time_pass),
        cmocka_unit_test(cancels_at_each_wait_in_turn),
        cmocka_unit_test(reaches_the_ends_of_a_range_and_both_sides_of_a_deadline),
        cmocka_unit_test(faults_come_in_bursts_that_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
