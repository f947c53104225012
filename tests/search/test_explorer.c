#include "search/explorer_state.h"
#include "searching.h"

enum {
    PLENTY = 1000000
};

static const struct explore_options defaults;

static void assert_explores(const char *text, struct explore_options options, unsigned outcomes,
                            unsigned gaps) {
    struct rig *rig = rig_new(text);
    struct haul haul = rig_explore(rig, options, PLENTY);
    assert_int_equal(haul.outcomes.count, outcomes);
    assert_int_equal(haul.gaps, gaps);
    haul_free(&haul);
    rig_free(rig);
}

static void takes_one_run_for_each_order_of_a_lock(void **state) {
    (void)state;
    struct rig *rig = rig_load("../bench/appends-4x2");
    struct haul haul = rig_explore(rig, defaults, PLENTY);
    assert_int_equal(haul.outcomes.count, 2520);
    assert_int_equal(haul.runs, 2520);
    assert_int_equal(haul.gaps, 0);
    haul_free(&haul);
    rig_free(rig);
}

static void takes_one_run_for_threads_that_share_nothing(void **state) {
    (void)state;
    struct rig *rig = rig_new("vars: {x: 0}\n"
                              "coroutines: {main: [{for: t, in: 1..50, do: "
                              "[{thread: [read: x, read: x], as: t$t}]}]}");
    struct haul haul = rig_explore(rig, defaults, PLENTY);
    assert_int_equal(haul.runs, 1);
    assert_int_equal(haul.gaps, 0);
    haul_free(&haul);
    rig_free(rig);
}

static void is_unfinished_if_stopped_early(void **state) {
    (void)state;
    struct rig *rig = rig_load("../bench/appends-4x2");
    struct haul haul = rig_explore(rig, defaults, 2519);
    assert_int_equal(haul.gaps, GAP_BIT(GAP_UNFINISHED));
    haul_free(&haul);
    rig_free(rig);
}

static void tries_every_option(void **state) {
    (void)state;
    assert_explores("coroutines: {main: [{for: i, in: 1..3, do: "
                    "[choose: [[log: a], [log: b], [log: c]]]}]}",
                    defaults, 27, 0);
}

static void cancels_at_each_wait_once(void **state) {
    (void)state;
    const char *text = "coroutines: {main: [{for: i, in: 1..5, do: "
                       "[{try: [sleep: 1s], catch: {cancelled: [log: cut $i]}}]}]}";
    assert_explores(text, defaults, 1, 0);
    assert_explores(text, (struct explore_options){.inject_cancels = true}, 6, 0);
}

static void samples_the_ends_of_a_range_and_a_later_deadline(void **state) {
    (void)state;
    /* The ends, the deadline of 3.217s, and 1 ns to either side. */
    assert_explores("coroutines: {main: [spawn: [sleep: 1s..9s, log: $now], sleep: 0, "
                    "sleep: 3.217s, sleep: 10s]}",
                    defaults, 5, GAP_BIT(GAP_RANGE));
}

static void says_that_jitter_was_sampled(void **state) {
    (void)state;
    assert_explores("jitter: 1s\ncoroutines: {main: [log: $now]}", defaults, 2,
                    GAP_BIT(GAP_JITTER));
}

static void keeps_within_a_bound_and_says_so(void **state) {
    (void)state;
    const char *text = "vars: {x: 0}\n"
                       "coroutines:\n"
                       "  main: [{thread: two, as: a}, {thread: two, as: b}]\n"
                       "  two: [{for: i, in: 1..2, do: [{add: x, into: v}, log: $v]}]\n";
    const unsigned outcomes[] = {2, 4, 6};
    for (unsigned bound = 0; bound < COUNT_OF(outcomes); bound++)
        assert_explores(text, (struct explore_options){true, .max_preemptions = bound},
                        outcomes[bound], GAP_BIT(GAP_PREEMPTIONS));
    assert_explores(text, (struct explore_options){true, .max_preemptions = 20}, 6, 0);
}

static const char *busy_loop(unsigned yields, unsigned posts) {
    return formatted("coroutines:\n"
                     "  main:\n"
                     "    - {for: t, in: 1..%u, do: [{thread: poster, as: t$t}]}\n"
                     "    - {for: i, in: 1..%u, do: [sleep: 0]}\n"
                     "    - log: done\n"
                     "    - sleep: 1s\n"
                     "  poster: [{submit: [log: post $t], loop: main}]\n",
                     posts, yields);
}

static void lands_posts_on_every_turn_of_a_busy_loop(void **state) {
    (void)state;
    assert_explores(busy_loop(30, 2), defaults, 6, 0);
    assert_explores(busy_loop(500, 1), defaults, 2, 0);
}

/* As if its budget for polling were gone, and `steps` of that for endless searches. */
static struct haul explore_after_spending(struct rig *rig, uint64_t steps) {
    struct haul haul = {0};
    struct explorer *explorer = explorer_new(&defaults);
    explorer->poll_steps = UINT32_MAX;
    explorer->endless_steps = steps;
    for (struct chooser *chooser; (chooser = explorer_next(explorer));) {
        rig_run(rig, chooser);
        haul_add(&haul, rig);
    }
    haul.gaps = explorer_gaps(explorer);
    explorer_free(explorer);
    return haul;
}

static void thins_out_a_busy_loop_that_costs_too_much(void **state) {
    (void)state;
    struct rig *rig = rig_new(busy_loop(300, 2));
    struct haul haul = explore_after_spending(rig, 0);
    assert_int_equal(haul.outcomes.count, 6);
    assert_in_range(haul.runs, 6, 1000);
    assert_int_equal(haul.gaps, GAP_BIT(GAP_SPINNING));
    haul_free(&haul);
    rig_free(rig);
}

static void gets_past_a_thread_that_spins(void **state) {
    (void)state;
    const char *const polls[] = {"{read: flag, into: f}", "{read: flag, into: f}, sleep: 0",
                                 "{hold: m, do: [{read: flag, into: f}]}"};
    for (size_t i = 0; i < COUNT_OF(polls); i++)
        assert_explores(formatted("vars: {flag: 0}\nmutexes: [m]\ncoroutines: {main: ["
                                  "{thread: [{hold: m, do: [{write: flag, value: 1}]}], as: t}, "
                                  "let: {f: 0}, {while: $f == 0, do: [%s]}]}",
                                  polls[i]),
                        defaults, 1, GAP_BIT(GAP_SPINNING));
}

static void lets_time_pass_in_a_poll_with_a_range_from_zero(void **state) {
    (void)state;
    struct rig *rig = rig_new("coroutines: {main: [{while: $now < 2s, do: [sleep: 0..1s]}]}");
    struct haul haul = rig_explore(rig, defaults, 20);
    assert_int_equal(haul.failures, 0);
    assert_true(haul.gaps & GAP_BIT(GAP_SPINNING));
    haul_free(&haul);
    rig_free(rig);
}

static void is_fair_within_a_low_limit_of_steps(void **state) {
    (void)state;
    struct rig *rig = rig_new("vars: {flag: 0}\ncoroutines: {main: [{thread: [add: flag], as: t}, "
                              "let: {f: 0}, {while: $f == 0, do: [{read: flag, into: f}]}]}");
    rig->trial.subject->settings.max_steps = 200;
    struct haul haul = rig_explore(rig, defaults, PLENTY);
    assert_int_equal(haul.failures, 0);
    assert_int_equal(rig_fuzz(rig, (struct fuzz_options){0}, 500), 0);
    haul_free(&haul);
    rig_free(rig);
}

static void gives_up_on_endless_retries(void **state) {
    (void)state;
    assert_explores("coroutines: {main: [{while: 1, do: [choose: [[return: 0], []]]}]}", defaults,
                    1, GAP_BIT(GAP_CUT_SHORT));
}

static void gives_up_on_endless_livelocks(void **state) {
    (void)state;
    struct rig *rig = rig_new("vars: {x: 0}\n"
                              "coroutines:\n"
                              "  main: [{thread: spin, as: t}, run: spin]\n"
                              "  spin: [{while: 1, do: [add: x]}]\n");
    rig->trial.subject->settings.max_steps = 1000;
    struct haul haul = explore_after_spending(rig, EXPLORE_ENDLESS_STEPS - 10000);
    assert_in_range(haul.runs, 10, 11);
    assert_int_equal(haul.failures, haul.runs);
    assert_int_equal(haul.gaps, GAP_BIT(GAP_CUT_SHORT));
    haul_free(&haul);
    rig_free(rig);
}

/* ---- What only C can do ---- */

struct tally {
    unsigned runs;
    uint64_t seen; /* a bit for each result */
    sl_var *var;
};

static unsigned explore_task(sl_task_fn task, struct tally *tally) {
    struct simulator *sim = simulator_new();
    struct explorer *explorer = explorer_new(&defaults);
    const struct program program = {.main = task, .arg = tally};
    for (struct chooser *chooser; (chooser = explorer_next(explorer)); tally->runs++)
        simulator_run(sim, &program, chooser, NULL);
    unsigned gaps = explorer_gaps(explorer);
    explorer_free(explorer);
    simulator_free(sim);
    return gaps;
}

static int meet_three_faults(void *arg, sl_value *out) {
    (void)out;
    unsigned faults = 0;
    for (unsigned i = 0; i < 3; i++)
        faults = faults << 1 | sl_fault("disk");
    ((struct tally *)arg)->seen |= 1U << faults;
    return SL_OK;
}

static void tries_every_fault(void **state) {
    (void)state;
    struct tally tally = {0};
    assert_int_equal(explore_task(meet_three_faults, &tally), 0);
    assert_int_equal(tally.runs, 8);
    assert_int_equal(tally.seen, 0xff);
}

static int draw_twice(void *arg, sl_value *out) {
    (void)out;
    uint64_t first = sl_random();
    ((struct tally *)arg)->seen = first != sl_random();
    return SL_OK;
}

static void says_that_random_numbers_were_sampled(void **state) {
    (void)state;
    struct tally tally = {0};
    assert_int_equal(explore_task(draw_twice, &tally), GAP_BIT(GAP_RANDOM));
    assert_true(tally.seen);
}

static int remember_earlier_runs(void *arg, sl_value *out) {
    (void)out;
    sl_choose(2 + ((struct tally *)arg)->runs);
    return SL_OK;
}

static void notices_a_subject_that_does_not_repeat(void **state) {
    (void)state;
    assert_int_equal(explore_task(remember_earlier_runs, &(struct tally){0}),
                     GAP_BIT(GAP_NONDETERMINISM));
}

static int write_the_var(void *arg, sl_value *out) {
    (void)out;
    struct tally *tally = arg;
    int status = sl_var_write(tally->var, 1);
    tally->seen |= 1;
    return status;
}

static int halt_beside_a_thread(void *arg, sl_value *out) {
    (void)out;
    struct tally *tally = arg;
    sl_var *other = NULL;
    if (sl_var_new("a", 0, &tally->var) == SL_OK && sl_var_new("b", 0, &other) == SL_OK &&
        sl_thread_start(write_the_var, tally, NULL, NULL) == SL_OK &&
        sl_var_write(other, 1) == SL_OK)
        sl_halt(1);
    return SL_OK;
}

static void lets_others_run_before_a_halt(void **state) {
    (void)state;
    struct tally tally = {0};
    assert_int_equal(explore_task(halt_beside_a_thread, &tally), GAP_BIT(GAP_CUT_SHORT));
    assert_true(tally.seen);
}

static void has_words_for_every_gap(void **state) {
    (void)state;
    for (enum explore_gap gap = 0; gap < GAP_KINDS; gap++)
        assert_contains(explore_gap_text(gap), " ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_one_run_for_each_order_of_a_lock),
        cmocka_unit_test(takes_one_run_for_threads_that_share_nothing),
        cmocka_unit_test(is_unfinished_if_stopped_early),
        cmocka_unit_test(tries_every_option),
        cmocka_unit_test(cancels_at_each_wait_once),
        cmocka_unit_test(samples_the_ends_of_a_range_and_a_later_deadline),
        cmocka_unit_test(says_that_jitter_was_sampled),
        cmocka_unit_test(keeps_within_a_bound_and_says_so),
        cmocka_unit_test(lands_posts_on_every_turn_of_a_busy_loop),
        cmocka_unit_test(thins_out_a_busy_loop_that_costs_too_much),
        cmocka_unit_test(gets_past_a_thread_that_spins),
        cmocka_unit_test(lets_time_pass_in_a_poll_with_a_range_from_zero),
        cmocka_unit_test(is_fair_within_a_low_limit_of_steps),
        cmocka_unit_test(gives_up_on_endless_retries),
        cmocka_unit_test(gives_up_on_endless_livelocks),
        cmocka_unit_test(tries_every_fault),
        cmocka_unit_test(says_that_random_numbers_were_sampled),
        cmocka_unit_test(notices_a_subject_that_does_not_repeat),
        cmocka_unit_test(lets_others_run_before_a_halt),
        cmocka_unit_test(has_words_for_every_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
