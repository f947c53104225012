/* Each finding in words, and its near miss, which has none. */
#include "report/told.h"

/* Main has these steps, from line 3. */
static const char *findings_of(const char *steps) {
    return tell_of(formatted("coroutines:\n  main:\n%s", steps)).findings;
}

static const char *starving(const char *work) {
    return findings_of(formatted("  - {spawn: [{try: [{timeout: 2s, do: [sleep: 9s]}], catch: "
                                 "{timeout: []}}], as: waiter}\n"
                                 "  - sleep: 0\n"
                                 "  - run: work\n"
                                 "  - await: waiter\n"
                                 "  work: %s\n",
                                 work));
}

static void test_the_founding_starved_timeout(void **state) {
    (void)state;
    struct told told = tell_of(file_text("scenarios/timeouts/seed-one-loop.yaml"));
    assert_contains_in_order(told.findings,
                             "starved_timeout: wait0 timed out at 3s: long_calc held loop main "
                             "from 0s to 3s, past its deadline of 1.5s\n",
                             " in long_calc: block: 3s\n", "starved_timeout: wait1 timed out");
    assert_lacks(told.findings, "wait2");
    assert_string_equal(tell_of(file_text("scenarios/timeouts/seed-sub-loop.yaml")).findings, "");
}

static void test_unbroken_work_is_one_hold(void **state) {
    (void)state;
    assert_string_equal(starving("[{for: i, in: 1..3, do: [block: 1s]}]"),
                        "starved_timeout: waiter timed out at 3s: work held loop main from 0s to "
                        "3s, past its deadline of 2s\n"
                        "  held at t.yaml:7 in work: block: 1s\n");
}

static void test_blocking_on_a_result_starves_too(void **state) {
    (void)state;
    assert_contains(starving("[{thread: [block: 5s], as: slow}, result: slow]"),
                    "waiter timed out at 5s: work held loop main from 0s to 5s");
}

static void test_work_that_spares_the_deadline_starves_nobody(void **state) {
    (void)state;
    assert_string_equal(starving("[block: 2s]"), "");
    assert_string_equal(starving("[sleep: 2s, block: 1s]"), "");
    assert_string_equal(starving("[{thread: [block: 5s], as: slow}, await: slow]"), "");
    assert_string_equal(findings_of("  - {timeout: 1s, do: [block: 2s]}\n"), "");
    assert_string_equal(findings_of("  - try: [{timeout: 1s, do: [{try: [sleep: 5s], finally: "
                                    "[block: 2s]}]}]\n"
                                    "    catch: {timeout: []}\n"),
                        "");
}

static void test_an_assertion_counts_though_it_is_caught(void **state) {
    (void)state;
    assert_string_equal(
        findings_of("  - sleep: 1s\n  - {try: [assert: 1 == 2], catch: {assertion: []}}\n"),
        "assertion: 1 == 2, in main at 1s\n  at t.yaml:4 in main: assert: 1 == 2\n");
    assert_string_equal(findings_of("  - assert: 2 == 2\n"), "");
}

static void test_an_unhandled_error(void **state) {
    (void)state;
    const char *start = "  - {spawn: [sleep: 1s, raise: boom], as: child}\n  - sleep: 2s\n";
    assert_string_equal(findings_of(start),
                        "unhandled_error: child ended at 1s with error boom, which nobody "
                        "received\n  at t.yaml:3 in main: raise: boom\n");
    assert_string_equal(
        findings_of(formatted("%s  - {try: [await: child], catch: {boom: []}}\n", start)), "");
}

static void test_main_ending_badly(void **state) {
    (void)state;
    assert_string_equal(findings_of("  - sleep: 1s\n  - raise: boom\n"),
                        "unhandled_error: main ended at 1s with error boom\n"
                        "  at t.yaml:4 in main: raise: boom\n");
    assert_contains(findings_of("  - cancel: self\n  - sleep: 1s\n"),
                    "unhandled_error: main ended at 0s, cancelled\n");
}

static void test_a_lost_result(void **state) {
    (void)state;
    const char *start = "  - {executor: [block: 1s, return: 7], as: sum}\n  - sleep: 2s\n";
    assert_string_equal(findings_of(start),
                        "lost_result: job sum ended at 1s with the value 7, which nobody "
                        "received\n  at t.yaml:3 in main: return: 7\n");
    assert_string_equal(findings_of(formatted("%s  - await: sum\n", start)), "");
}

static const char *cancelling(const char *handler) {
    return findings_of(formatted("  - {spawn: [{try: [sleep: 5s], %s}], as: child}\n"
                                 "  - sleep: 1s\n"
                                 "  - cancel: child\n"
                                 "  - wait: [child]\n",
                                 handler));
}

static void test_a_swallowed_cancel(void **state) {
    (void)state;
    assert_string_equal(cancelling("catch: {cancelled: [sleep: 1s]}"),
                        "swallowed_cancel: child was cancelled by main at 1s, and still returned a "
                        "value at 2s\n  cancelled at t.yaml:3 in main: sleep: 5s\n");
    assert_string_equal(cancelling("finally: [sleep: 1s]"), "");
    assert_contains(findings_of("  - {spawn: [{try: [sleep: 5s], catch: {cancelled: []}}], as: a}\n"
                                "  - sleep: 1s\n"),
                    "a was cancelled by shutdown at 1s");
}

static void test_an_injected_cancel_may_end_main_but_not_be_swallowed(void **state) {
    (void)state;
    const struct telling injecting = {.cancel_at_wait = 1};
    struct told told = tell_with("coroutines:\n  main: [sleep: 1s]\n", injecting);
    assert_contains_in_order(told.story, "has a cancel injected", "ends: cancelled");
    assert_string_equal(told.findings, "");
    told =
        tell_with("coroutines:\n  main: [{try: [sleep: 1s], catch: {cancelled: []}}]\n", injecting);
    assert_contains(told.findings, "swallowed_cancel: main was cancelled by injection at 0s");
}

static void test_many_of_a_kind_are_counted(void **state) {
    (void)state;
    const char *findings =
        findings_of("  - {for: i, in: 1..300, do: [{spawn: [return: 1], as: twin}]}\n"
                    "  - sleep: 1s\n");
    assert_int_equal(occurrences(findings, "which nobody received"), 5);
    assert_contains(findings, "lost_result: and 295 more\n");
    assert_contains(findings, "lost_result: twin#");
}

static void test_a_finding_past_the_cut_is_still_told(void **state) {
    (void)state;
    const char *scenario = "coroutines:\n  main:\n"
                           "  - {for: i, in: 1..100, do: [sleep: 1s, log: line]}\n"
                           "  - {spawn: [raise: boom], as: late}\n"
                           "  - sleep: 1s\n";
    struct told told = tell_with(scenario, (struct telling){.trace_limit = 20});
    assert_contains(told.findings, "late ended at 101s with error boom");
    assert_contains(told.log, "... the trace was cut at 4s, after 20 events");
    assert_contains(told.story, "... the trace was cut at 4s");
    assert_contains(told.html, "the trace was cut at 4s");
    assert_contains(told.chrome, "the trace was cut at 4s");
    assert_lacks(tell_with(scenario, (struct telling){.trace_limit = 300}).log, "cut");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_founding_starved_timeout),
        cmocka_unit_test(test_unbroken_work_is_one_hold),
        cmocka_unit_test(test_blocking_on_a_result_starves_too),
        cmocka_unit_test(test_work_that_spares_the_deadline_starves_nobody),
        cmocka_unit_test(test_an_assertion_counts_though_it_is_caught),
        cmocka_unit_test(test_an_unhandled_error),
        cmocka_unit_test(test_main_ending_badly),
        cmocka_unit_test(test_a_lost_result),
        cmocka_unit_test(test_a_swallowed_cancel),
        cmocka_unit_test(test_an_injected_cancel_may_end_main_but_not_be_swallowed),
        cmocka_unit_test(test_many_of_a_kind_are_counted),
        cmocka_unit_test(test_a_finding_past_the_cut_is_still_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
