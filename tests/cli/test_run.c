#include <string.h>

#include "cli.h"
#include "support/platform.h"

static void plain_output_is_the_log_the_states_and_a_verdict(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", greeting);
    struct ran ran = SUBLOOP_IN(folder, "run a.yaml");
    assert_exit(ran, 0);
    assert_contains_in_order(ran.out, "0s", "main", "hello\n", "2s", "main", "bye\n",
                             "States:\n  main  ok\n", "PASS a.yaml\n");
    assert_string_equal(ran.err, "");
    assert_true(strlen(SUBLOOP_IN(folder, "run --verbose a.yaml").out) > strlen(ran.out));
    assert_contains_in_order(SUBLOOP_IN(folder, "run a.yaml a.yaml").out, "== a.yaml", "== a.yaml",
                             "2 files, 2 runs: 2 passed\n");
}

static void json_has_every_field(void **state) {
    (void)state;
    struct ran ran = SUBLOOP_IN(folder_with("a.yaml", greeting), "run --json a.yaml");
    json_t *line = json_line(ran.out, 0);
    assert_int_equal(occurrences(ran.out, "\n"), 1);
    assert_string_equal(text_field(line, "file"), "a.yaml");
    assert_string_equal(field(line, "ok"), "true");
    assert_int_equal(number_field(line, "runs"), 1);
    assert_true(json_real_value(json_object_get(line, "seconds")) > 0);
    assert_string_equal(
        field(line, "outcomes"),
        "[{\"end\":\"done\",\"log\":{\"main\":[\"hello\",\"bye\"]},\"states\":{\"main\":\"ok\"}}]");
    assert_string_equal(field(line, "findings"), "[]");
    assert_string_equal(field(line, "first_failure"), "null");
    assert_string_equal(field(line, "saved"), "null");
    assert_string_equal(field(line, "complete"), "absent");
    assert_int_equal(strlen(text_field(line, "digest")), 16);
}

static void one_seed_gives_one_digest_in_1000_processes(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", formatted("%sjitter: 1ms\n", crowd));
    const char *digest =
        text_field(json_line(SUBLOOP_IN(folder, "run --json --seed 7 a.yaml").out, 0), "digest");
    size_t processes = is_instrumented() ? 10 : 1000;
    struct ran ran =
        RUN_SHELL("cd '%s' && seq %zu | xargs -P 2 -I @ '%s' run --json --seed 7 a.yaml", folder,
                  processes, subloop_path());
    assert_exit(ran, 0);
    assert_int_equal(occurrences(ran.out, digest), processes);
    assert_lacks(SUBLOOP_IN(folder, "run --json --seed 8 a.yaml").out, digest);
}

static void a_broken_expectation_fails_and_is_saved_on_request(void **state) {
    (void)state;
    const char *folder =
        folder_with("a.yaml", formatted("%sexpect:\n  always: {logged: [farewell]}\n", greeting));
    struct ran ran = SUBLOOP_IN(folder, "run a.yaml");
    assert_exit(ran, 1);
    assert_contains_in_order(ran.out, "FAIL a.yaml", "a.yaml:7", "farewell");
    assert_string_equal(RUN_PROGRAM("ls", folder).out, "a.yaml\n");

    json_t *line = json_line(SUBLOOP_IN(folder, "run --json a.yaml --out kept").out, 0);
    assert_int_equal(number_field(line, "first_failure"), 1);
    assert_exit(SUBLOOP_IN(folder, "run %s", text_field(line, "saved")), 1);
}

static void run_leaves_the_other_expectations_alone(void **state) {
    (void)state;
    const char *text = formatted("%s  outcomes: 9\n  sometimes: [logged: [never]]\n"
                                 "  findings: [deadlock]\n",
                                 tie);
    assert_exit(SUBLOOP_IN(folder_with("a.yaml", text), "run a.yaml"), 0);
}

static void a_warning_fails_only_when_it_is_denied(void **state) {
    (void)state;
    const char *folder =
        folder_with("a.yaml", "coroutines:\n  main: [{spawn: [return: 7], as: job}, sleep: 1s]\n");
    struct ran ran = SUBLOOP_IN(folder, "run a.yaml");
    assert_exit(ran, 0);
    assert_contains_in_order(ran.out, "PASS", "without failing", "lost_result: ");
    ran = SUBLOOP_IN(folder, "run a.yaml --deny swallowed_cancel,lost_result");
    assert_exit(ran, 1);
    assert_contains_in_order(ran.out, "FAIL", "lost_result: ");
}

static void real_threads_are_recorded_and_replayed(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", crowd);
    struct ran real =
        SUBLOOP_IN(folder, "run --json --threads --time-scale 0.01 --record r.yaml a.yaml");
    assert_exit(real, 0);
    struct ran replayed = SUBLOOP_IN(folder, "run --json r.yaml");
    assert_exit(replayed, 0);
    assert_string_equal(field(json_line(replayed.out, 0), "outcomes"),
                        field(json_line(real.out, 0), "outcomes"));
    assert_contains(SUBLOOP_IN(folder, "run --seed 1 r.yaml").err, "schedule is not followed");
}

static void real_threads_scale_time_and_see_deadlocks(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", "futures: {never: main}\ncoroutines:\n"
                                               "  main: [sleep: 1h, log: woke, await: never]\n");
    struct ran ran = SUBLOOP_IN(folder, "run --threads --time-scale 0.000001 a.yaml");
    assert_exit(ran, 1);
    assert_contains_in_order(ran.out, "woke", "FAIL", "deadlock");
}

static void pages_and_traces_are_written(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", greeting);
    assert_exit(SUBLOOP_IN(folder, "run a.yaml --html a.html --trace a.trace"), 0);
    assert_contains_in_order(file_text(formatted("%s/a.html", folder)), "<html", "bye", "</html>");
    json_t *trace = json_load_file(formatted("%s/a.trace", folder), 0, NULL);
    assert_true(json_array_size(json_object_get(trace, "traceEvents")) > 0);
    json_decref(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_output_is_the_log_the_states_and_a_verdict),
        cmocka_unit_test(json_has_every_field),
        cmocka_unit_test(one_seed_gives_one_digest_in_1000_processes),
        cmocka_unit_test(a_broken_expectation_fails_and_is_saved_on_request),
        cmocka_unit_test(run_leaves_the_other_expectations_alone),
        cmocka_unit_test(a_warning_fails_only_when_it_is_denied),
        cmocka_unit_test(real_threads_are_recorded_and_replayed),
        cmocka_unit_test(real_threads_scale_time_and_see_deadlocks),
        cmocka_unit_test(pages_and_traces_are_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
