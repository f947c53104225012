#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "search/replay.h"
#include "searching.h"

/* The shrunk schedule of the first failure that this seed finds, as a word. */
static const char *shrunk_word(struct rig *rig, uint64_t seed, struct shrink_report *report) {
    assert_true(rig_fuzz(rig, (struct fuzz_options){.seed = seed}, 5000));
    struct schedule *schedule = rig_shrink(rig, report);
    assert_string_equal(rig_replay(rig, schedule), "");
    assert_int_equal(rig->verdict.signature, rig->wanted);
    const char *word = free_at_exit(schedule_to_word(schedule));
    schedule_free(schedule);
    return word;
}

static void leaves_one_preemption_among_a_hundred_threads(void **state) {
    (void)state;
    const char *const names[] = {"../bench/needle-reorder-100", "../bench/needle-twostage-100"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct rig *rig = rig_load(names[i]);
        struct shrink_report report;
        shrunk_word(rig, 1, &report);
        assert_true(report.before.preemptions > 50);
        assert_int_equal(report.after.preemptions, 1);
        rig_free(rig);
    }
}

static void assert_shrinks_to(const char *steps, const char *moves) {
    struct rig *rig = rig_new(formatted("coroutines: {main: [%s]}", steps));
    for (uint64_t seed = 1; seed <= 5; seed++)
        assert_contains(shrunk_word(rig, seed, NULL), moves);
    rig_free(rig);
}

static void leaves_the_plainest_duration_that_fails(void **state) {
    (void)state;
    assert_shrinks_to("sleep: 1ms..10s, assert: $now < 2.5s", "duration_3s");
    assert_shrinks_to("sleep: 1ms..10s, {if: $now > 4.21s, then: [assert: $now > 4.9s]}",
                      "duration_4.3s");
    assert_shrinks_to("{for: i, in: 1..50, do: [sleep: 1ms..2ms]}, sleep: 1s..9s, "
                      "assert: $now < 6s",
                      "duration_6s");
}

static void keeps_a_tie(void **state) {
    (void)state;
    struct rig *rig = rig_load("../bench/needle-deadline-tie");
    assert_contains(shrunk_word(rig, 1, NULL), "duration_3.217s");
    rig_free(rig);
}

static void saves_a_livelock_in_a_few_lines(void **state) {
    (void)state;
    struct rig *rig = rig_new("loops: [sub]\n"
                              "coroutines:\n"
                              "  main: [{submit: spin, loop: sub}, run: spin]\n"
                              "  spin: [{while: 1, do: [sleep: 0]}]\n");
    rig->trial.subject->settings.max_steps = 100000;
    assert_in_range(strlen(shrunk_word(rig, 1, NULL)), 1, 2000);
    assert_true(rig->verdict.failing & FINDING_BIT(FINDING_LIVELOCK));
    rig_free(rig);
}

static void keeps_every_decision_of_a_long_run_that_needs_them(void **state) {
    (void)state;
    struct rig *rig = rig_new("coroutines: {main: [{for: i, in: 1..40000, do: [sleep: 1ms..2ms]}, "
                              "log: $now]}");
    struct seeded_chooser seeded;
    seeded_chooser_init(&seeded, 1, false);
    rig_run(rig, &seeded.chooser);
    uint64_t outcome = rig->verdict.outcome;
    const struct simulator *sim = rig->trial.sim;
    struct schedule *schedule =
        schedule_from_decisions(sim->decisions, sim->decision_count, rig_attempt_outcome(rig));
    assert_string_equal(rig_replay(rig, schedule), "");
    assert_int_equal(rig->verdict.outcome, outcome);
    schedule_free(schedule);
    rig_free(rig);
}

static void gives_nothing_for_what_does_not_happen_again(void **state) {
    (void)state;
    struct rig *rig = rig_load("planted/lock-order");
    assert_true(rig_fuzz(rig, (struct fuzz_options){0}, 1000));
    struct attempt attempt = rig_attempt(rig);
    assert_null(shrink(NULL, 0, attempt, NULL, NULL));
    assert_null(schedule_from_decisions(NULL, 0, attempt));
    rig_free(rig);
}

static void keeps_to_its_limit_of_attempts(void **state) {
    (void)state;
    struct rig *rig = rig_load("../bench/needle-twostage-20");
    assert_true(rig_fuzz(rig, (struct fuzz_options){0}, 1000));
    struct shrink_report report;
    struct schedule *schedule =
        shrink(rig->trial.sim->decisions, rig->trial.sim->decision_count, rig_attempt(rig),
               &(struct shrink_limits){.max_attempts = 3}, &report);
    assert_int_equal(report.attempts, 3);
    assert_string_equal(rig_replay(rig, schedule), "");
    assert_int_equal(rig->verdict.signature, rig->wanted);
    schedule_free(schedule);
    rig_free(rig);
}

/* ---- A subject that kills its process ---- */

static int die_on_two_sevens(void *arg, sl_value *out) {
    (void)arg;
    (void)out;
    unsigned sevens = 0;
    for (unsigned i = 0; i < 6; i++)
        if (sl_choose(10) >= 7 && ++sevens == 2)
            raise(SIGKILL);
    return SL_OK;
}

static bool dies_in_a_child(void *sim, struct chooser *chooser) {
    int status = 0;
    pid_t child = fork();
    if (!child) {
        simulator_run(sim, &(struct program){.main = die_on_two_sevens}, chooser, NULL);
        _exit(0);
    }
    return waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

static void shrinks_a_crash_in_child_processes(void **state) {
    (void)state;
    const struct decision log[] = {
        {9, 0, CHOICE_OPTION}, {3, 0, CHOICE_OPTION}, {5, 0, CHOICE_OPTION}, {8, 0, CHOICE_OPTION}};
    struct simulator *sim = simulator_new();
    struct schedule *schedule =
        shrink(log, COUNT_OF(log), (struct attempt){dies_in_a_child, sim}, NULL, NULL);
    assert_string_equal(free_at_exit(schedule_to_word(schedule)),
                        "1/main:take,option_7,option_0_x2,option_7");
    struct replay *replay = replay_new(schedule);
    assert_true(dies_in_a_child(sim, replay_chooser(replay)));
    replay_free(replay);
    schedule_free(schedule);
    simulator_free(sim);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaves_one_preemption_among_a_hundred_threads),
        cmocka_unit_test(leaves_the_plainest_duration_that_fails),
        cmocka_unit_test(keeps_a_tie),
        cmocka_unit_test(saves_a_livelock_in_a_few_lines),
        cmocka_unit_test(keeps_every_decision_of_a_long_run_that_needs_them),
        cmocka_unit_test(gives_nothing_for_what_does_not_happen_again),
        cmocka_unit_test(keeps_to_its_limit_of_attempts),
        cmocka_unit_test(shrinks_a_crash_in_child_processes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
