/* Outcomes, and judging them. */
#include <string.h>

#include "playing.h"

#define PROGRAM                                                                                    \
    MAIN("{submit: [log: far, return: 7], loop: sub, as: job}, await: job, "                       \
         "{for: n, in: [0, 2], do: [{spawn: [return: $n], as: twice}, await: twice]}, "            \
         "{spawn: [raise: bad], as: failed}, {try: [await: failed], catch: {bad: []}}, "           \
         "{if: 0, then: [{spawn: [], as: unmade}]}, log: tick, sleep: 1s, log: tick, add: n")      \
    "loops: [sub, idle]\nvars: {n: 4}\nfutures: {open: shared, dropped: main}\n"

static struct played judged(const char *rule, const char *match) {
    return played_once(formatted(PROGRAM "expect: {%s: %s}\n", rule, match));
}

static void a_match_holds_if_all_its_parts_do(void **state) {
    (void)state;
    static const struct {
        const char *match;
        bool holds;
    } cases[] = {
        {"states: {main: ok, job: ok 7, job.task: ok, open: pending, dropped: cancelled}", true},
        {"states: {main: ok 0, failed: error}", true},
        {"states: {failed: error bad}", true},
        {"states: {failed: error worse}", false},
        {"states: {failed: ok}", false},
        {"states: {dropped: error}", false},
        {"states: {job: ok 8}", false},
        {"states: {open: ok}", false},
        {"states: {unmade: pending}", false},
        {"states: {failed.task: error}", false},
        {"states: {twice: ok}", true},
        {"states: {twice: ok 2}", false},
        {"states: {twice: 'ok, ok 2'}", true},
        {"states: {twice: 'ok 2, ok 2'}", false},
        {"states: {twice: 'ok, ok, ok'}", false},
        {"log: {main: [tick, tick], sub: [far], idle: []}", true},
        {"log: {main: [tick]}", false},
        {"log: {main: [tick, far]}", false},
        {"log: {sub: []}", false},
        {"log: {idle: [far]}", false},
        {"logged: [far, tick]", true},
        {"logged: [far, tock]", false},
        {"at: {tick: 0s, far: 0}", true},
        {"at: {tick: 1000ms}", true},
        {"at: {tick: 1.000000001s}", false},
        {"vars: {n: 5}", true},
        {"vars: {n: 4}", false},
        {"end: done", true},
        {"end: deadlock", false},
        {"end: done, vars: {n: 5}, logged: [tock]", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unsigned by_always =
            judged("always", formatted("{%s}", cases[i].match)).verdict.broken_rule;
        unsigned by_never =
            judged("never", formatted("[{%s}]", cases[i].match)).verdict.broken_rule;
        if (by_always != !cases[i].holds || by_never != cases[i].holds)
            fail_test_at(cases[i].match, __FILE__, __LINE__);
    }
}

static void a_broken_rule_shows_expected_beside_actual(void **state) {
    (void)state;
    char *said = judged("always", "{end: deadlock, states: {job: ok 8, main: ok, unmade: ok}, "
                                  "log: {main: [tick, tock, tack]}, logged: [fur], at: {tick: 2s}, "
                                  "vars: {n: 1}}")
                     .explanation;
    assert_contains_in_order(said, "s.yaml:6:", "expected  the run ends in deadlock",
                             "actual    the run ends in done", "expected  job ends as ok 8",
                             "actual    job ends as ok 7", "unmade is never made",
                             "the log of main differs from line 2 on\n"
                             "    expected   actual\n"
                             "    tick       tick\n"
                             "  ! tock       tick\n"
                             "  ! tack       (no more)\n",
                             "the nearest line is `far`", "`tick` is logged at 2s",
                             "it is logged at 0s, 1s", "n ends as 1", "n ends as 5");
    assert_lacks(said, "main ends as");
    struct played played = judged("never", "[vars: {n: 0}, log: {sub: [far], idle: []}]");
    assert_int_equal(played.verdict.broken_rule, 2);
    assert_contains_in_order(played.explanation, "`never`", "sub logs just `far`",
                             "idle logs nothing");
}

static void sometimes_is_met_by_any_run(void **state) {
    (void)state;
    struct scenario *scenario = loaded(
        MAIN("choose: [[log: a], [log: b]]") "expect:\n  outcomes: 2\n  findings: [lost_result]\n"
                                             "  sometimes:\n    - logged: [a]\n    - logged: [a, "
                                             "b]\n    - logged: [b]\n");
    struct subject *subject = scenario_subject(scenario);
    for (uint64_t seed = 1; seed <= 20; seed++)
        assert_int_equal(play(scenario, seed).verdict.broken_rule, 0);
    struct draft draft;
    assert_int_equal(subject->explain_unmet(subject, draft_begin(&draft)), 1);
    assert_contains_in_order(draft_text(&draft), "s.yaml:8:7: ", "`a` is logged", "`b` is logged");
    assert_true(subject->counts_outcomes);
    assert_int_equal(subject->expected_outcomes, 2);
    assert_int_equal(subject->expected_findings, FINDING_BIT(FINDING_LOST_RESULT));
    scenario_free(scenario);
}

static void threads_that_share_a_name_have_their_logs_sorted_and_joined(void **state) {
    (void)state;
    struct played played = played_once(MAIN(
        "{for: x, in: [b, a, b], do: [{thread: [log: $x, log: end, return: 1], as: t}]}, "
        "{thread: [log: b], as: t}") "expect: {always: {log: {t: [a, end, b, b, end, b, end]}}}");
    assert_string_equal(played.outcome,
                        "{'end': 'done', 'log': {'t': ['a', 'end', 'b', 'b', 'end', 'b', 'end']}, "
                        "'states': {'main': 'ok', 't': 'ok, ok 1, ok 1, ok 1'}}");
    assert_int_equal(played.verdict.broken_rule, 0);
}

/* Each outcome can come about in several ways, and some differ by very little. */
static void hashes_are_equal_just_when_outcomes_are(void **state) {
    (void)state;
    struct scenario *scenario = loaded(MAIN(
        "let: {n: 1}, choose: [[log: a1], [log: a$n], [log: a, log: '1'], [sleep: 1s]], "
        "{for: i, in: 1..2, do: [{thread: job, as: t}]}") "  job:\n    - choose: [[log: x], [log: "
                                                          "x, log: x], [], [raise: e$i], [raise: "
                                                          "e1], "
                                                          "[return: -1], [raise: cancelled]]\n");
    enum {
        RUNS = 400
    };
    static struct played runs[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        runs[i] = play(scenario, i + 1);
        for (size_t j = 0; j < i; j++)
            assert_int_equal(runs[i].verdict.outcome == runs[j].verdict.outcome,
                             strcmp(runs[i].outcome, runs[j].outcome) == 0);
    }
    scenario_free(scenario);
}

static void times_and_variables_are_judged_in_every_run_of_one_outcome(void **state) {
    (void)state;
    struct scenario *scenario = loaded(
        MAIN("choose: [[], [sleep: 1s], [add: n]], log: end") "vars: {n: 0}\nexpect: {never: [at: "
                                                              "{end: 1s}, vars: {n: 1}]}");
    for (uint64_t seed = 1; seed <= 40; seed++) {
        struct scenario *fresh = loaded(MAIN("choose: [[log: '0'], [log: '1'], [log: '2']]"));
        assert_string_equal(formatted("%u", play(scenario, seed).verdict.broken_rule),
                            play(fresh, seed).log);
        scenario_free(fresh);
    }
    scenario_free(scenario);
}

static unsigned broken_with_real_timing(const char *slept, const char *match) {
    struct scenario *scenario = loaded(formatted(
        MAIN("sleep: %s, log: woke, log: try 2 at $now") "expect: {always: {%s}}", slept, match));
    scenario_set_time_scale(scenario, 0.1);
    scenario_set_real_timing(scenario, true);
    unsigned broken = play(scenario, 0).verdict.broken_rule;
    scenario_free(scenario);
    return broken;
}

static void real_times_have_a_tolerance(void **state) {
    (void)state;
    static const char *const matches[] = {"at: {woke: 2s}", "logged: [try 2 at 2s]",
                                          "log: {main: [woke, try 2 at 2s]}",
                                          "at: {try 2 at 2s: 2s}"};
    for (size_t i = 0; i < COUNT_OF(matches); i++) {
        assert_false(broken_with_real_timing("2.24s", matches[i]));
        assert_false(broken_with_real_timing("1.91s", matches[i]));
        assert_true(broken_with_real_timing("2.26s", matches[i]));
        assert_true(broken_with_real_timing("1.89s", matches[i]));
    }
    assert_true(broken_with_real_timing("2s", "logged: [try 3 at 2s]"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_match_holds_if_all_its_parts_do),
        cmocka_unit_test(a_broken_rule_shows_expected_beside_actual),
        cmocka_unit_test(sometimes_is_met_by_any_run),
        cmocka_unit_test(threads_that_share_a_name_have_their_logs_sorted_and_joined),
        cmocka_unit_test(hashes_are_equal_just_when_outcomes_are),
        cmocka_unit_test(times_and_variables_are_judged_in_every_run_of_one_outcome),
        cmocka_unit_test(real_times_have_a_tolerance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
