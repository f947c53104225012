#include "cli.h"

static void help_and_version_succeed(void **state) {
    (void)state;
    static const char *const verbs[] = {"run", "fuzz", "explore", "check", "merge"};
    struct ran overview = RUN_SUBLOOP("--help");
    assert_exit(overview, 0);
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++) {
        struct ran ran = RUN_SUBLOOP(verbs[i], "--help");
        assert_exit(ran, 0);
        assert_contains(ran.out, formatted("Usage: subloop %s PATH...", verbs[i]));
        assert_string_equal(RUN_SUBLOOP("help", verbs[i]).out, ran.out);
        assert_contains(overview.out, formatted("\n  %s ", verbs[i]));
    }
    assert_contains(RUN_SUBLOOP("fuzz", "-h").out, "--keep-going");
    assert_lacks(RUN_SUBLOOP("run", "-h").out, "--keep-going");
    assert_contains(RUN_SUBLOOP("--version").out, "subloop 0.");
}

static void bad_usage_names_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "Usage: subloop VERB"},
        {"a.yaml", "'a.yaml' is no verb"},
        {"run", "at least one file"},
        {"run a.yaml --runs 3", "--runs is an option of `fuzz`, not of `run`"},
        {"run a.yaml --threads --time 1", "--time is an option of `fuzz`"},
        {"run a.yaml --bogus", "has no option --bogus"},
        {"run a.yaml -x", "no option -x"},
        {"run a.yaml --seed", "--seed needs a value"},
        {"run a.yaml --json=yes", "--json takes no value"},
        {"run a.yaml --seed -1", "--seed '-1'"},
        {"run a.yaml --seed 18446744073709551616", "whole number"},
        {"run a.yaml --time-scale 0.1", "needs --threads"},
        {"run a.yaml --threads --time-scale 0", "above 0"},
        {"run a.yaml --threads --time-scale nan", "above 0"},
        {"run a.yaml --record r.yaml", "needs --threads"},
        {"run a.yaml --html --json", "needs a path"},
        {"run a.yaml a.yaml --html page", "one run"},
        {"run a.yaml --deny lost", "lost_result"},
        {"fuzz a.yaml --runs 0", "above 0"},
        {"fuzz a.yaml --runs 1e6", "digits"},
        {"fuzz a.yaml --jobs 0", "from 1"},
        {"fuzz a.yaml --time soon", "--time 'soon'"},
        {"fuzz a.yaml --time 0s", "longer than 0s"},
        {"fuzz a.yaml --strategy best", "portfolio"},
        {"fuzz a.yaml --shard 0/4", "from 1 to N"},
        {"fuzz a.yaml --fail-under 101", "percentage"},
        {"fuzz a.yaml --fail-under lines=5", "percentage"},
        {"fuzz a.yaml --shard 1/2 --fail-under 5", "give it to `subloop merge`"},
        {"explore a.yaml --preemptions many", "whole number"},
    };
    const char *folder = folder_with("a.yaml", greeting);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct ran ran = SUBLOOP_IN(folder, "%s", cases[i][0]);
        assert_exit(ran, 2);
        assert_contains(ran.err, cases[i][1]);
        assert_string_equal(ran.out, "");
    }
}

static void a_folder_gives_its_scenarios_in_order(void **state) {
    (void)state;
    const char *folder = folder_with("b.yml", greeting);
    RUN_SHELL("cd '%s' && mkdir a .git subloop-failures kept && ln -s .. a/loop", folder);
    scratch_file_in(folder, "c.json", "{\"coroutines\": {\"main\": [{\"log\": \"hi\"}]}}");
    scratch_file_in(folder, "a/z.YAML", greeting);
    scratch_file_in(folder, "notes.txt", "no scenario");
    scratch_file_in(folder, ".git/config.yaml", "no scenario");
    scratch_file_in(folder, "subloop-failures/old.yaml", "no scenario");
    scratch_file_in(folder, "kept/old.yaml", "no scenario");
    struct ran ran = SUBLOOP_IN(folder, "fuzz --runs 1 --json . --out kept");
    assert_exit(ran, 0);
    assert_int_equal(occurrences(ran.out, "\n"), 3);
    assert_contains_in_order(ran.out, "\"./a/z.YAML\"", "\"./b.yml\"", "\"./c.json\"");
}

static void a_bad_file_gives_status_2_and_the_others_still_run(void **state) {
    (void)state;
    static const char *const verbs[] = {"run", "fuzz", "explore"};
    const char *folder = folder_with("good.yaml", greeting);
    scratch_file_in(folder, "bad.yaml", "coroutines:\n  main:\n    - slep: 1s\n");
    RUN_SHELL("mkdir '%s/empty'", folder);
    for (size_t i = 0; i < 3; i++) {
        struct ran ran =
            SUBLOOP_IN(folder, "%s --json bad.yaml gone.yaml empty good.yaml", verbs[i]);
        assert_exit(ran, 2);
        assert_contains_in_order(ran.err, "bad.yaml:3:7: ", "gone.yaml: ", "empty: error: ");
        assert_int_equal(occurrences(ran.out, "\n"), 4);
        assert_string_equal(field(json_line(ran.out, 0), "ok"), "false");
        assert_contains(text_field(json_line(ran.out, 0), "error"), "slep");
        assert_string_equal(field(json_line(ran.out, 3), "ok"), "true");
    }
}

static void an_error_that_only_some_runs_meet_is_a_bad_file(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", "coroutines:\n  main:\n"
                                               "    - choose: [[let: {x: 1}], [log: none]]\n"
                                               "    - log: $x\n");
    for (int explores = 0; explores < 2; explores++) {
        struct ran ran = SUBLOOP_IN(folder, "%s a.yaml", explores ? "explore" : "fuzz");
        assert_exit(ran, 2);
        assert_contains(ran.err, "a.yaml:4:");
    }
}

static void check_reads_files_and_their_schedules(void **state) {
    (void)state;
    const char *folder = folder_with("fails.yaml", lost_update);
    scratch_file_in(folder, "trap.yaml", "coroutines:\n  main:\n    - log: item #1\n");
    struct ran ran = SUBLOOP_IN(folder, "check .");
    assert_exit(ran, 0);
    assert_string_equal(ran.out, "2 files checked: no errors, 1 with warnings\n");
    assert_contains(ran.err, "trap.yaml:3:");

    scratch_file_in(folder, "new.yaml",
                    formatted("%sschedule: {format: 2, steps: []}\n", greeting));
    ran = SUBLOOP_IN(folder, "check new.yaml fails.yaml");
    assert_exit(ran, 2);
    assert_contains(ran.err, "new.yaml:6:");
    assert_contains(ran.out, "1 with errors");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_succeed),
        cmocka_unit_test(bad_usage_names_its_cause),
        cmocka_unit_test(a_folder_gives_its_scenarios_in_order),
        cmocka_unit_test(a_bad_file_gives_status_2_and_the_others_still_run),
        cmocka_unit_test(an_error_that_only_some_runs_meet_is_a_bad_file),
        cmocka_unit_test(check_reads_files_and_their_schedules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
