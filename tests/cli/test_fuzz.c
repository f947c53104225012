#include "cli.h"

static json_t *first_failure(const json_t *line) {
    return json_array_get(json_object_get(line, "failures"), 0);
}

static void a_failure_is_explained_and_its_command_replays_it(void **state) {
    (void)state;
    const char *folder = folder_with("it's lost.yaml", lost_update);
    struct ran ran = SUBLOOP_IN(folder, "fuzz *.yaml");
    assert_exit(ran, 1);
    assert_contains_in_order(ran.out, "FAIL it's lost.yaml: ", "assertion: ", "$n == 2",
                             "Replay: ", "Timeline: ", "subloop-failures/");

    json_t *line = json_line(SUBLOOP_IN(folder, "fuzz --json *.yaml").out, 0);
    json_t *failure = first_failure(line);
    assert_string_equal(field(line, "ok"), "false");
    assert_int_equal(number_field(line, "first_failure"), number_field(line, "runs"));
    assert_string_equal(text_field(line, "saved"), text_field(failure, "saved"));
    assert_contains(ran.out, text_field(failure, "replay"));
    assert_true(file_exists(formatted("%s/%s", folder, text_field(failure, "page"))));

    ran = RUN_SHELL("cd '%s' && rm *.yaml && %s", folder, text_field(failure, "replay"));
    assert_exit(ran, 1);
    assert_contains(ran.out, "$n == 2");
}

static void an_edited_scenario_is_never_replayed_as_something_else(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", lost_update);
    const char *saved =
        text_field(json_line(SUBLOOP_IN(folder, "fuzz --json a.yaml").out, 0), "saved");
    RUN_SHELL("cd '%s' && sed 's/{write: count, value: .*}/log: gone/' %s > b.yaml", folder, saved);
    struct ran ran = SUBLOOP_IN(folder, "run b.yaml");
    assert_exit(ran, 2);
    assert_contains_in_order(ran.err, "b.yaml", "no longer fits at step");
}

static void a_denied_finding_stays_denied_in_its_saved_file(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", formatted("%s  outcomes: 4\n", tie));
    struct ran ran = SUBLOOP_IN(folder, "fuzz --runs 2000 a.yaml");
    assert_exit(ran, 0);
    assert_contains_in_order(ran.out, "PASS a.yaml: 2,000 runs", "4 outcomes", "lost_result: ");
    json_t *line = json_line(SUBLOOP_IN(folder, "fuzz --json --deny lost_result a.yaml").out, 0);
    assert_exit(SUBLOOP_IN(folder, "run %s", text_field(line, "saved")), 1);

    RUN_SHELL("cd '%s' && sed s/lost_result/lost/ %s > b.yaml", folder, text_field(line, "saved"));
    ran = SUBLOOP_IN(folder, "run b.yaml");
    assert_exit(ran, 2);
    assert_contains(ran.err, "`deny` must be a list of kinds of finding");
}

static const char *timeless(struct ran ran) {
    json_t *line = json_line(ran.out, 0);
    json_object_del(line, "seconds");
    return free_at_exit(json_dumps(line, 0));
}

static void the_seed_decides_the_result_and_the_jobs_do_not(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", crowd);
    const char *fuzz = "fuzz --json --runs 8000 a.yaml";
    const char *alone = timeless(SUBLOOP_IN(folder, "%s --seed 3 --jobs 1", fuzz));
    assert_string_equal(timeless(SUBLOOP_IN(folder, "%s --seed 3 --jobs 3", fuzz)), alone);
    assert_string_not_equal(timeless(SUBLOOP_IN(folder, "%s --seed 4", fuzz)), alone);
    assert_string_not_equal(timeless(SUBLOOP_IN(folder, "%s --seed 3 --strategy pct", fuzz)),
                            alone);
}

static void budgets_are_kept(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", greeting);
    scratch_file_in(folder, "b.yaml", lost_update);
    assert_int_equal(
        number_field(json_line(SUBLOOP_IN(folder, "fuzz --json a.yaml").out, 0), "runs"), 10000);
    json_t *line = json_line(SUBLOOP_IN(folder, "fuzz --json --time 100ms a.yaml").out, 0);
    assert_true(json_real_value(json_object_get(line, "seconds")) > 0.08);
    assert_string_equal(field(line, "ok"), "true");
    line = json_line(SUBLOOP_IN(folder, "fuzz --json --keep-going --runs 777 b.yaml").out, 0);
    assert_int_equal(number_field(line, "runs"), 777);
    assert_in_range(number_field(line, "failing_runs"), 2, 776);
    assert_int_equal(json_array_size(json_object_get(line, "failures")), 1);
}

static void injected_cancels_find_missing_clean_up(void **state) {
    (void)state;
    const char *folder =
        folder_with("a.yaml", "events: [done]\ncoroutines:\n"
                              "  main: [{spawn: [sleep: 1s, set: done], as: job}, await: done]\n");
    for (int explores = 0; explores < 2; explores++) {
        const char *verb = explores ? "explore" : "fuzz --runs 200";
        assert_exit(SUBLOOP_IN(folder, "%s a.yaml", verb), 0);
        struct ran ran = SUBLOOP_IN(folder, "%s --json --inject-cancel a.yaml", verb);
        assert_exit(ran, 1);
        ran = SUBLOOP_IN(folder, "run %s", text_field(json_line(ran.out, 0), "saved"));
        assert_exit(ran, 1);
        assert_contains(ran.out, "deadlock");
    }
}

static void injected_cancels_do_not_add_to_the_expected_outcomes(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", formatted("%sexpect: {outcomes: 1}\n", greeting));
    struct ran ran = SUBLOOP_IN(folder, "fuzz --json --runs 100 --inject-cancel a.yaml");
    assert_exit(ran, 0);
    assert_contains(field(json_line(ran.out, 0), "outcomes"), "cancelled");
}

static void explore_shows_what_differs(void **state) {
    (void)state;
    struct ran ran = SUBLOOP_IN(folder_with("a.yaml", formatted("%s  outcomes: 4\n", tie)),
                                "explore a.yaml --save-outcomes");
    assert_exit(ran, 0);
    assert_contains_in_order(ran.out, "4 outcomes, complete",
                             "In every outcome:", "\"asking\", ...\n", "Outcome 1", "saved as",
                             "Outcome 2", "Outcome 3");
    assert_int_equal(occurrences(ran.out, "connection closed"), 1);
    assert_int_equal(occurrences(ran.out, "..., \"gave up\"\n"), 3);
    assert_int_equal(occurrences(ran.out, "..., \"got 7\"\n"), 1);
}

static void explore_lists_all_in_json_and_some_for_people(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", crowd);
    json_t *line = json_line(SUBLOOP_IN(folder, "explore --json a.yaml").out, 0);
    assert_string_equal(field(line, "complete"), "true");
    assert_int_equal(json_array_size(json_object_get(line, "outcomes")), 2520);
    assert_contains(SUBLOOP_IN(folder, "explore a.yaml").out, "And 2,500 more outcomes");
}

static void explore_says_when_it_is_not_complete(void **state) {
    (void)state;
    static const char *const limits[] = {"a.yaml --runs 5", "a.yaml --preemptions 0",
                                         "a.yaml --time 1ns", "range.yaml"};
    const char *folder = folder_with("a.yaml", crowd);
    scratch_file_in(folder, "range.yaml", "coroutines: {main: [sleep: 1s..2s]}\n");
    scratch_file_in(folder, "fails.yaml", lost_update);
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        struct ran ran = SUBLOOP_IN(folder, "explore --json %s", limits[i]);
        assert_exit(ran, 3);
        assert_string_equal(field(json_line(ran.out, 0), "complete"), "false");
    }
    assert_contains_in_order(SUBLOOP_IN(folder, "explore range.yaml").out, "INCOMPLETE",
                             "not complete: ", "range");
    assert_exit(SUBLOOP_IN(folder, "explore range.yaml fails.yaml"), 1);
    assert_exit(SUBLOOP_IN(folder, "explore range.yaml fails.yaml gone.yaml"), 2);
}

static void both_judge_the_runs_as_a_whole(void **state) {
    (void)state;
    const char *folder = folder_with(
        "a.yaml",
        formatted("%s  outcomes: 2\n  sometimes: [logged: [never]]\n  findings: [deadlock]\n",
                  tie));
    for (int explores = 0; explores < 2; explores++) {
        struct ran ran = SUBLOOP_IN(folder, "%s a.yaml", explores ? "explore" : "fuzz --runs 2000");
        assert_exit(ran, 1);
        assert_contains_in_order(ran.out, "expected 2, but found 4", "expected deadlock",
                                 "a.yaml:20");
    }
}

static void outcomes_show_what_they_lack(void **state) {
    (void)state;
    const char *folder = folder_with(
        "a.yaml",
        "coroutines:\n  main:\n"
        "    - choose:\n"
        "        - [{thread: [log: aside], as: extra}, {for: i, in: 1..15, do: [log: $i]}]\n"
        "        - [sleep: 0]\n"
        "    - log: last\n");
    struct ran ran = SUBLOOP_IN(folder, "explore a.yaml");
    assert_contains_in_order(ran.out, "In every outcome", "..., \"last\"\n", "Outcome 1",
                             "\"12\" and 3 more lines, ...\n", "Outcome 2", "(never made)");
    assert_contains(ran.out, "(nothing more)\n");
    assert_contains(ran.out, "(nothing)\n");
    assert_contains(SUBLOOP_IN(folder_with("a.yaml", greeting), "explore a.yaml").out,
                    "  Outcome:\n");
}

static void a_long_name_is_cut_between_characters(void **state) {
    (void)state;
    const char *name = "";
    for (int i = 0; i < 80; i++)
        name = formatted("%s\xe5\x90\x8d", name);
    const char *folder = folder_with(formatted("%s.yaml", name), lost_update);
    struct ran ran = SUBLOOP_IN(folder, "fuzz --json . --out=-kept/");
    assert_exit(ran, 1);
    json_t *line = json_line(ran.out, 0);
    assert_contains(text_field(line, "saved"), formatted("-kept/%.99s-assertion-", name));
    assert_exit(RUN_SHELL("cd '%s' && %s", folder, text_field(first_failure(line), "replay")), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_is_explained_and_its_command_replays_it),
        cmocka_unit_test(an_edited_scenario_is_never_replayed_as_something_else),
        cmocka_unit_test(a_denied_finding_stays_denied_in_its_saved_file),
        cmocka_unit_test(the_seed_decides_the_result_and_the_jobs_do_not),
        cmocka_unit_test(budgets_are_kept),
        cmocka_unit_test(injected_cancels_find_missing_clean_up),
        cmocka_unit_test(injected_cancels_do_not_add_to_the_expected_outcomes),
        cmocka_unit_test(explore_shows_what_differs),
        cmocka_unit_test(explore_lists_all_in_json_and_some_for_people),
        cmocka_unit_test(explore_says_when_it_is_not_complete),
        cmocka_unit_test(both_judge_the_runs_as_a_whole),
        cmocka_unit_test(outcomes_show_what_they_lack),
        cmocka_unit_test(a_long_name_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
