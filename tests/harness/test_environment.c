/* The environment variables of C tests, and the files that they read and write. */
#include <string.h>

#include "harness/user_program.h"

#define FAILING "programs/planted double_completion"
#define PASSING "programs/marked"

static char *json_of(const char *environment, const char *command, const char *stem) {
    const char *folder = scratch_folder();
    run_in(folder, formatted("SUBLOOP_REPORTS=new/folder %s", environment), command);
    return file_text(formatted("%s/new/folder/%s.json", folder, stem));
}

static void the_budget_overrides_the_fields(void **state) {
    (void)state;
    assert_contains(json_of("SUBLOOP_RUNS=", PASSING, "marked.a%2Fb"), "200,");
    assert_contains(json_of("SUBLOOP_RUNS=777", PASSING, "marked.a%2Fb"), "777,");
    assert_contains(json_of("SUBLOOP_RUNS=777 SUBLOOP_TIME=1h", PASSING, "marked.a%2Fb"), "777,");
}

static void a_budget_leaves_exploring_whole(void **state) {
    (void)state;
    assert_exit(run_in(scratch_folder(), "EXPLORE=1 SUBLOOP_RUNS=1", FAILING " fixed"), 0);
}

static const char *first_failure(const char *environment) {
    const char *json = json_of(environment, FAILING, "planted.double_completion");
    assert_contains(json, "\"first_failure\"");
    const char *field = strstr(json, "\"first_failure\"");
    return formatted("%.*s", (int)strcspn(field, ","), field);
}

static void the_seed_decides_the_runs_and_jobs_do_not(void **state) {
    (void)state;
    const char *first = first_failure("SUBLOOP_STRATEGY=random SUBLOOP_SEED=1 SUBLOOP_JOBS=1");
    assert_string_equal(first_failure("SUBLOOP_STRATEGY=random SUBLOOP_SEED=1 SUBLOOP_JOBS=3"),
                        first);
    int seed = 2;
    while (
        seed < 12 &&
        !strcmp(first_failure(formatted("SUBLOOP_STRATEGY=random SUBLOOP_SEED=%d", seed)), first))
        seed++;
    assert_true(seed < 12);
}

static void bad_values_are_refused_by_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"SUBLOOP_RUNS=0", "SUBLOOP_RUNS is \"0\": it must be a whole number from 1"},
        {"SUBLOOP_RUNS=1e6", "SUBLOOP_RUNS is \"1e6\""},
        {"SUBLOOP_SEED=-1", "SUBLOOP_SEED is \"-1\""},
        {"SUBLOOP_SEED=18446744073709551616", "SUBLOOP_SEED is"},
        {"SUBLOOP_JOBS=5000", "SUBLOOP_JOBS is \"5000\": it must be a whole number from 1 to"},
        {"SUBLOOP_TIME=soon", "SUBLOOP_TIME is \"soon\""},
        {"SUBLOOP_WATCHDOG=0s", "more than zero"},
        {"SUBLOOP_STRATEGY=best", "it must be portfolio, random"},
        {"SUBLOOP_DENY=lost_result,lost", "\"lost\": there is no such finding"},
        {"SUBLOOP_SHARD=3/2 SUBLOOP_REPORTS=r", "SUBLOOP_SHARD is \"3/2\""},
        {"SUBLOOP_SHARD=1/2", "set SUBLOOP_REPORTS too"},
        {"SUBLOOP_VERBOSE=yes", "from 0 to 1"},
        {"SUBLOOP_REPORTS=a-file/reports", "a-file/reports"},
        {"SUBLOOP_OUT=a-file/out", "a-file"},
        {"SUBLOOP_REPLAY=missing", "missing: No such file"},
        {"SUBLOOP_REPLAY=.", ".: Is a directory"},
        {"SUBLOOP_REPLAY=a-file", "a-file:1:"},
    };
    const char *folder = scratch_folder();
    scratch_file_in(folder, "a-file", "coroutines: {}\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct ran ran = run_in(folder, cases[i][0], PASSING);
        assert_exit(ran, 2);
        assert_contains(ran.out, cases[i][1]);
    }
}

static void a_failure_is_saved_with_its_page_and_replayed_with_reports(void **state) {
    (void)state;
    const char *folder = scratch_folder();
    struct ran found = run_in(folder, "SUBLOOP_OUT=kept SUBLOOP_REPORTS=reports", FAILING);
    assert_contains(found.out, "SUBLOOP_REPLAY=kept/planted.double_completion");
    assert_contains(RUN_SHELL("cat %s/kept/*.html", folder).out, "from server");
    const char *stem = formatted("%s/reports/planted.double_completion", folder);
    assert_contains(file_text(formatted("%s.xml", stem)), "<failure");

    const char *replay = replay_setting(found.out);
    assert_exit(run_in(folder, formatted("%s SUBLOOP_REPORTS=reports", replay), FAILING), 1);
    assert_contains(file_text(formatted("%s.replay.html", stem)), "from server");
    assert_contains(file_text(formatted("%s.replay.trace.json", stem)), "traceEvents");

    struct ran in_process = run_in(folder, formatted("%s SUBLOOP_FORK=0", replay), FAILING);
    assert_exit(in_process, 1);
    assert_contains(in_process.out, marked_line("planted", "second completion"));
}

static struct ran replay_edited(const char *edit, const char *command) {
    const char *folder = scratch_folder();
    assert_exit(RUN_SHELL("%s <tests/harness/format-1.replay >%s/edited", edit, folder), 0);
    return run_in(folder, "SUBLOOP_REPLAY=edited", command);
}

static void format_1_goes_on_replaying(void **state) {
    (void)state;
    assert_contains(replay_edited("cat", FAILING).out, "assertion: ");
    assert_contains(replay_edited("sed 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/'", FAILING).out,
                    "assertion: ");
}

static void other_files_are_never_replayed_silently(void **state) {
    (void)state;
    struct ran newer = replay_edited("sed '2s/1/2/'", FAILING);
    assert_exit(newer, 2);
    assert_contains(newer.out, "it has format 2");
    assert_contains(replay_edited("sed /double_completion/d", FAILING).out, "needs format, test");
    assert_exit(replay_edited("sed s/steps/stops/", FAILING), 2);

    struct ran misfit =
        replay_edited("sed s/double_completion/lock_order/", "programs/planted lock_order");
    assert_exit(misfit, 2);
    assert_contains(misfit.out, "no longer fits at step");
    struct ran other = replay_edited("cat", "programs/planted lock_order");
    assert_exit(other, 4);
    assert_contains(other.out, "a failure of double_completion");
}

static struct ran merge_shards(const char *first_argument, const char *second_argument) {
    const char *folder = scratch_folder();
    assert_exit(run_in(folder, "SUBLOOP_SHARD=1/2 SUBLOOP_REPORTS=.",
                       formatted(PASSING " %s", first_argument)),
                0);
    assert_exit(run_in(folder, "SUBLOOP_SHARD=2/2 SUBLOOP_REPORTS=.",
                       formatted(PASSING " %s", second_argument)),
                0);
    return RUN_SUBLOOP("merge", formatted("%s/marked.a%%2Fb.1-of-2.shard", folder),
                       formatted("%s/marked.a%%2Fb.2-of-2.shard", folder));
}

static void marks_are_judged_on_the_union_of_shards(void **state) {
    (void)state;
    struct ran met_in_one = merge_shards("9", "3");
    assert_exit(met_in_one, 0);
    assert_contains(met_in_one.out, "400 runs");
    struct ran met_in_none = merge_shards("9", "9");
    assert_exit(met_in_none, 1);
    assert_contains(met_in_none.out, "no run met the mark \"high\"");
}

static void verbose_lists_the_outcomes(void **state) {
    (void)state;
    struct ran ran = run_in(scratch_folder(), "SUBLOOP_VERBOSE=1", PASSING);
    assert_contains(ran.out, "drew <0>");
    assert_contains(ran.out, "drew <3>");
    assert_contains(ran.out, "cancel before start");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_budget_overrides_the_fields),
        cmocka_unit_test(a_budget_leaves_exploring_whole),
        cmocka_unit_test(the_seed_decides_the_runs_and_jobs_do_not),
        cmocka_unit_test(bad_values_are_refused_by_name),
        cmocka_unit_test(a_failure_is_saved_with_its_page_and_replayed_with_reports),
        cmocka_unit_test(format_1_goes_on_replaying),
        cmocka_unit_test(other_files_are_never_replayed_silently),
        cmocka_unit_test(marks_are_judged_on_the_union_of_shards),
        cmocka_unit_test(verbose_lists_the_outcomes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
