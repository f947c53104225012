/* What each verb does, and how names and errors travel. */
#include "playing.h"

static void else_and_finally_run_as_in_python(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"log: body", "body|else|finally|got 0"},
        {"return: 5", "finally|got 5"},
        {"raise: known", "known|finally|got 0"},
        {"raise: other", "any other|finally|got 0"},
        {"raise: cancelled", "finally|cancelled"},
        {"{timeout: 1s, do: [sleep: 2s]}", "any timeout|finally|got 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            log_of(
                formatted(MAIN("{try: [{run: f, into: x}, log: got $x], catch: {cancelled: [log: "
                               "$error]}}") "  f: [{try: [%s], catch: {error: [log: any $error], "
                                            "known: [log: known]},"
                                            " else: [log: else], finally: [log: finally]}]\n",
                          cases[i][0])),
            cases[i][1]);
}

static char *ending_of(const char *steps) {
    return log_of(formatted(MAIN("{try: [{run: [%s], into: x}, log: $x], catch: {error: [log: "
                                 "$error]}}") "locks: [lock]\n",
                            steps));
}

static void what_a_finally_does_overrides_what_it_interrupts(void **state) {
    (void)state;
    assert_string_equal(ending_of("{try: [raise: lost], finally: [return: 2]}"), "2");
    assert_string_equal(ending_of("{try: [return: 1], finally: [return: 2]}"), "2");
    assert_string_equal(ending_of("{try: [return: 1], finally: [raise: late]}"), "late");
    assert_string_equal(ending_of("{try: [return: 1], finally: [run: [return: 9]]}"), "1");
    assert_string_equal(ending_of("{try: [], catch: {error: [return: 1]}, else: [raise: own]}"),
                        "own");
    assert_string_equal(ending_of("{try: [raise: a], catch: {a: [raise: b], b: [return: 1]}}"),
                        "b");
    assert_string_equal(ending_of("{try: [raise: a], catch: {error: [raise: re$error]}}"), "rea");
}

static void a_return_leaves_every_scope(void **state) {
    (void)state;
    assert_string_equal(
        ending_of(
            "{run: [{hold: lock, do: [{timeout: 1s, do: [protect: [group: [spawn: [sleep: 2s], "
            "return: 7]]]}]}], into: y}, {hold: lock, do: [assert: $now == 2s, return: $y]}"),
        "7");
    assert_string_equal(ending_of("group: [spawn: [raise: child], return: 7]"), "child");
}

static void a_failed_step_leaves_its_local_alone(void **state) {
    (void)state;
    assert_string_equal(
        log_of(MAIN("let: {x: 1}, {try: [{wait_for: [sleep: 2s, return: 2], within: "
                    "1s, into: x}], catch: {timeout: }}, log: $x")),
        "1");
}

static void a_coroutine_starts_with_a_copy_of_the_locals(void **state) {
    (void)state;
    assert_string_equal(
        log_of(MAIN("let: {a: 1, b: 2}, {spawn: middle, with: {a: $b, b: $a}, as: t}, let: {a: 5}, "
                    "await: t, log: main $a $b") "  middle: [run: inner]\n"
                                                 "  inner: [log: inner $a $b, let: {b: 9}]\n"),
        "inner 2 1|main 5 2");
}

static void a_second_call_starts_afresh(void **state) {
    (void)state;
    assert_contains(
        file_error_of(
            MAIN("{for: i, in: 1..2, do: [{run: f, loop: main}]}") "  f: [{if: $i == 1, then: "
                                                                   "[let: {x: 1}]}, log: $x]"),
        "`x` is not set");
    assert_string_equal(
        log_of(MAIN("{for: i, in: 1..2, do: [run: f]}") "  f: [{spawn: [], as: t$i}, {wait: [t*], "
                                                        "into: n}, log: $n]"),
        "1|1");
}

static void a_coroutine_sees_only_the_names_bound_before_it_started(void **state) {
    (void)state;
    assert_string_equal(
        log_of(MAIN("{for: i, in: 1..40, do: [{spawn: [return: $i], as: job}, "
                    "{spawn: [sleep: 1s, {await: $name, into: x}, {gather: [job*], into: y}, "
                    "{await: job, into: z}, assert: $x + $y + $z == 3 * $i], with: {name: job}, "
                    "as: t$i}]}, "
                    "{spawn: [return: 100], as: job2}, gather: [t*], log: done")),
        "done");
    assert_contains(file_error_of(MAIN("{spawn: [sleep: 1s, await: late], as: t}, "
                                       "{spawn: [], as: late}, await: t")),
                    "no future is named `late`");
    assert_contains(file_error_of(MAIN("let: {i: 1}, run: [{spawn: [], as: t$i}], await: t1")),
                    "no future is named `t1`");
}

static void a_wildcard_lists_names_in_the_order_first_bound(void **state) {
    (void)state;
    assert_string_equal(
        log_of(MAIN("{spawn: f, with: {n: old}, as: t2}, {spawn: f, with: {n: b}, as: t1}, "
                    "{spawn: f, with: {n: other}, as: u}, "
                    "run: [{spawn: f, with: {n: c}, as: t0}, {spawn: f, with: {n: a}, as: "
                    "t2}, "
                    "{try: [{timeout: 1s, do: [gather: [t*]]}], catch: {timeout: [log: "
                    "end]}}]") "  f: [{try: [sleep: forever], finally: [log: $n]}]\n"),
        "a|b|c|end|old|other");
}

static void wait_counts_a_future_once_and_gather_each_time(void **state) {
    (void)state;
    assert_string_equal(
        log_of(MAIN("{spawn: [return: 2], as: a}, {spawn: [sleep: 1s], as: b}, let: {how: first}, "
                    "{wait: [a, a, b], until: $how, into: n}, {gather: [a, a*], into: sum}, "
                    "{wait: [], into: none}, {gather: [], into: zero}, {wait: [b], within: 1ms, "
                    "into: late}, "
                    "log: $n $sum $none $zero $late")),
        "1 4 0 0 0");
}

static void a_refused_start_binds_no_name(void **state) {
    (void)state;
    struct played played = played_once(MAIN(
        "{spawn: [return: 1], as: job}, stop: sub, join: sub, "
        "{try: [{submit: [], loop: sub, as: job}], catch: {closed: []}}, {await: job, into: x}, "
        "log: $x") "loops: [sub]\n");
    assert_string_equal(played.outcome, "{'end': 'done', 'log': {'main': ['1']}, 'states': {'job': "
                                        "'ok 1', 'main': 'ok'}}");
}

static void only_a_spawn_written_in_the_group_is_its_child(void **state) {
    (void)state;
    assert_string_equal(log_of(MAIN("group: [spawn: [sleep: 1s], run: [spawn: [sleep: 5s]]], "
                                    "spawn: [], log: $now")),
                        "1s");
}

static void a_race_gives_the_first_value_after_the_losers_have_ended(void **state) {
    (void)state;
    assert_string_equal(
        log_of(MAIN(
            "{race: [[raise: early], slow, [sleep: 1s, return: $n]], with: {n: 4}, "
            "into: x, winner: w}, log: $w gave $x at $now") "  slow: [{try: [sleep: 5s], finally: "
                                                            "[sleep: 1s, log: lost $n]}]\n"),
        "lost 4|2 gave 4 at 2s");
}

static void choose_takes_each_of_its_branches(void **state) {
    (void)state;
    struct scenario *scenario = loaded(MAIN("choose: [[log: a], [], [log: c]], log: z"));
    const char *all = "";
    for (uint64_t seed = 1; seed <= 30; seed++)
        all = formatted("%s(%s)", all, play(scenario, seed).log);
    assert_contains(all, "(a|z)");
    assert_contains(all, "(z)");
    assert_contains(all, "(c|z)");
    assert_int_equal(
        occurrences(all, "(a|z)") + occurrences(all, "(z)") + occurrences(all, "(c|z)"), 30);
    scenario_free(scenario);
}

static void while_runs_until_its_condition_is_zero(void **state) {
    (void)state;
    assert_string_equal(
        log_of(MAIN("let: {n: 3}, {while: $n, do: [log: $n, let: {n: $n - 1}]}, "
                    "{while: False, do: [log: never]}, {while: true, do: [return: 0]}")),
        "3|2|1");
}

static void reschedule_moves_the_innermost_deadline_of_the_task(void **state) {
    (void)state;
    assert_string_equal(log_of(MAIN("{timeout: 9s, do: [{try: [{timeout: 1s, do: [run: "
                                    "[reschedule: 3s], sleep: forever]}], "
                                    "catch: {timeout: [log: $now]}}]}")),
                        "3s");
}

static void objects_are_found_by_computed_names(void **state) {
    (void)state;
    assert_string_equal(
        log_of(MAIN(
            "let: {i: 1}, set: e$i, await: e$i, {wait_for: e$i, within: 0}, clear: e$i, "
            "{put: q$i, value: 4}, {get: q$i, into: a}, {hold: s$i, do: [{add: v$i, value: $a}]}, "
            "{read: v$i, into: b}, {resolve: f$i, value: $b}, {result: f$i, into: c}, wrap: f$i, "
            "{run: [return: $c], loop: l$i, into: d}, log: $d") "events: [e1]\nqueues: {q1: "
                                                                "0}\nsemaphores: {s1: 1}\nvars: "
                                                                "{v1: 3}\n"
                                                                "futures: {f1: shared}\nloops: "
                                                                "[l1]\n"),
        "7");
}

static void a_step_that_cannot_be_done_is_an_error_in_the_file(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{thread: [run: [sleep: 1s]], as: t}",
         "`sleep: 1s` needs a task, but runs on the plain thread or job `t`"},
        {"{executor: [run: [spawn: []]], as: t}", "`spawn: []` needs a task"},
        {"{thread: [run: [protect: [log: a]]], as: t}", "`protect` needs a task"},
        {"{thread: [run: [wrap: f]], as: t}", "`wrap: f` needs a task"},
        {"{thread: [cancel: self], as: t}", "`self` is a task"},
        {"{thread: [put: q, put: q], as: t}", "needs a task to wait for room"},
        {"reschedule: 1s", "outside any `timeout`"},
        {"set: $x", "comes to `main`, which is not an event"},
        {"stop: $x", "not a sub-loop"},
        {"{wait: [f], until: $x}", "not `main`"},
        {"{spawn: [], as: f}, resolve: f", "only a declared future"},
        {"let: {e: cancelled}, {reject: f, error: $e}", "cannot be rejected with `cancelled`"},
        {"let: {y: e}, {await: $y, into: z}", "has no value"},
        {"add: v", "`add: v` overflows"},
        {"{resolve: f, value: 9223372036854775807}, {gather: [f, f], into: y}", "overflows"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(file_error_of(formatted(
                            MAIN("let: {x: main}, %s") "queues: {q: 1}\nevents: [e]\nfutures: {f: "
                                                       "shared}\nvars: {v: 9223372036854775807}\n",
                            cases[i][0])),
                        cases[i][1]);
}

static void a_failed_assertion_is_a_finding_even_if_caught(void **state) {
    (void)state;
    struct played played = played_once(
        MAIN("let: {n: 1}, {try: [assert: $n == 2], catch: {assertion: [log: $error]}}"));
    assert_string_equal(played.log, "assertion failed: $n == 2|assertion");
    assert_int_equal(played.verdict.failing, FINDING_BIT(FINDING_ASSERTION));
}

/* Under ThreadSanitizer this also shows that the interpreter's own state is guarded. */
static void real_threads_share_the_interpreter(void **state) {
    (void)state;
    struct scenario *scenario =
        loaded(MAIN("{for: i, in: 1..8, do: [{thread: work, as: t$i}, {executor: work, "
                    "as: e$i}, "
                    "{submit: tasks, loop: sub, as: s$i}]}, {gather: ['*'], into: sum}, "
                    "log: $sum") "  work:\n"
                                 "    - {for: j, in: 1..50, do: [{try: [run: [raise: "
                                 "e$i$j]], catch: {error: [log: $error]}}, add: n]}\n"
                                 "    - return: $i\n"
                                 "  tasks: [{for: j, in: 1..20, do: [{spawn: work, as: "
                                 "k$j}]}, gather: [k*]]\n"
                                 "loops: [sub]\nvars: {n: 0}\nexpect: {always: {vars: "
                                 "{n: 8800}, logged: [e11, e850]}}\n");
    for (int run = 0; run < 3; run++) {
        struct played played = play_on_threads(scenario, 1);
        assert_string_equal(played.log, "72");
        assert_int_equal(played.verdict.signature, 0);
    }
    struct scenario_coverage coverage = scenario_coverage(scenario);
    assert_int_equal(coverage.steps_reached, coverage.steps);
    scenario_free(scenario);
}

static void an_error_in_the_file_ends_a_run_on_real_threads(void **state) {
    (void)state;
    struct scenario *scenario = loaded(MAIN("{thread: [run: [sleep: 1s]], as: t}, sleep: forever"));
    assert_contains(play_on_threads(scenario, 1).file_error, "needs a task");
    scenario_free(scenario);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(else_and_finally_run_as_in_python),
        cmocka_unit_test(what_a_finally_does_overrides_what_it_interrupts),
        cmocka_unit_test(a_return_leaves_every_scope),
        cmocka_unit_test(a_failed_step_leaves_its_local_alone),
        cmocka_unit_test(a_coroutine_starts_with_a_copy_of_the_locals),
        cmocka_unit_test(a_second_call_starts_afresh),
        cmocka_unit_test(a_coroutine_sees_only_the_names_bound_before_it_started),
        cmocka_unit_test(a_wildcard_lists_names_in_the_order_first_bound),
        cmocka_unit_test(wait_counts_a_future_once_and_gather_each_time),
        cmocka_unit_test(a_refused_start_binds_no_name),
        cmocka_unit_test(only_a_spawn_written_in_the_group_is_its_child),
        cmocka_unit_test(a_race_gives_the_first_value_after_the_losers_have_ended),
        cmocka_unit_test(choose_takes_each_of_its_branches),
        cmocka_unit_test(while_runs_until_its_condition_is_zero),
        cmocka_unit_test(reschedule_moves_the_innermost_deadline_of_the_task),
        cmocka_unit_test(objects_are_found_by_computed_names),
        cmocka_unit_test(a_step_that_cannot_be_done_is_an_error_in_the_file),
        cmocka_unit_test(a_failed_assertion_is_a_finding_even_if_caught),
        cmocka_unit_test(real_threads_share_the_interpreter),
        cmocka_unit_test(an_error_in_the_file_ends_a_run_on_real_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
