/* Files that release 0.1.0 wrote. They must open and replay in every later release, so they are
 * never edited or made again: a new format gets a folder of its own. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <subloop/record.h>
#include <subloop/test.h>

#include "formats/program.h"
#include "support/backends.h"

#define STORED "tests/formats/1/"

static const char *edited(const char *name, const char *script) {
    struct ran sed = RUN_PROGRAM("sed", "-E", script, formatted(STORED "%s", name));
    assert_exit(sed, 0);
    assert_string_not_equal(sed.out, file_text(formatted(STORED "%s", name)));
    return scratch_file(strrchr(formatted("/%s", name), '/') + 1, sed.out);
}

static void assert_replays_as_stored(const char *path, const char *name) {
    json_t *all = json_load_file(STORED "expected.json", 0, NULL);
    json_t *expected = json_object_get(all, name);
    struct ran ran = RUN_SUBLOOP("run", "--json", path);
    assert_non_null(expected);
    assert_exit(ran, json_is_true(json_object_get(expected, "ok")) ? 0 : 1);
    json_t *actual = json_loads(ran.out, 0, NULL);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (expected, key, value)
        if (!json_equal(json_object_get(actual, key), value))
            fail_test_at(formatted("%s has other %s: %s", name, key, ran.out), __FILE__, __LINE__);
    json_decref(actual);
    json_decref(all);
}

OUTSIDE_A_RUN(saved_failures_and_recordings_replay_to_their_outcomes) {
    char *names = RUN_SHELL("cd " STORED " && ls *.yaml").out;
    assert_int_equal(occurrences(names, "\n"), 9);
    for (char *name; *(name = strsep(&names, "\n"));)
        assert_replays_as_stored(formatted(STORED "%s", name), name);
}

/* As if a later release counted references in another way. */
OUTSIDE_A_RUN(a_recording_does_not_depend_on_its_releases) {
    static const char name[] = "recording-every-step.yaml";
    assert_replays_as_stored(edited(name, "s/, release( x[0-9]+)?//g"), name);
    assert_replays_as_stored(edited(name, "s/, (post|no-take)/, release x3, \\1/g"), name);
}

OUTSIDE_A_RUN(shards_merge) {
    const char *shards = STORED "shards";
    const char *lcov = formatted("%s/merged.info", scratch_folder());
    struct ran ran = RUN_SUBLOOP("merge", shards, "--json", "--lcov", lcov);
    assert_exit(ran, 1);
    assert_contains_in_order(ran.out, "\"sharded.yaml\", \"ok\": true, \"runs\": 400", "\"first\"",
                             "\"second\"", "\"deadlock.yaml\", \"ok\": false",
                             "the cycle is main -> other -> main");
    assert_contains_in_order(file_text(lcov), "sharded.yaml", "DA:6,400\n");
}

static sl_test_verdict replay_failure(const char *path, const char **text) {
    sl_test_result result;
    setenv("SUBLOOP_REPLAY", path, 1);
    sl_test_verdict verdict =
        sl_test_run(&(sl_test){.name = "stored", .main = stored_program}, &result);
    unsetenv("SUBLOOP_REPLAY");
    *text = formatted("%s", result.text);
    sl_test_result_free(&result);
    return verdict;
}

static sl_record_verdict replay_recording(const char *path, const char **text) {
    sl_record_result result;
    sl_record_verdict verdict =
        sl_replay(stored_program, NULL, NULL, &(sl_replay_options){.path = path}, &result);
    *text = formatted("%s", result.text);
    sl_record_result_free(&result);
    return verdict;
}

OUTSIDE_A_RUN(the_files_of_a_c_program_replay) {
    const char *text = NULL;
    assert_int_equal(replay_failure(STORED "program-failure.replay", &text), SL_TEST_FAILED);
    assert_contains(text, "the count is 1");
    assert_int_equal(replay_recording(STORED "program-recording.json", &text), SL_RECORD_FAILED);
    assert_contains_in_order(text, file_text(STORED "program-recording.log"), "the count is 1");
}

OUTSIDE_A_RUN(a_newer_format_is_refused_by_its_number) {
    static const char *const files[][2] = {{"run", "failure-deadlock.yaml"},
                                           {"run", "recording-deadlock.yaml"},
                                           {"merge", "shards/1-of-2.shard"}};
    static const char newer[] = "s/(format\"?: ?)1/\\12/";
    const char *text = NULL;
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        const char *path = edited(files[i][1], newer);
        struct ran ran = RUN_SUBLOOP(files[i][0], path);
        assert_exit(ran, 2);
        assert_contains_in_order(ran.err, path, "format 2", "newer");
    }
    assert_int_equal(replay_failure(edited("program-failure.replay", newer), &text),
                     SL_TEST_INVALID);
    assert_contains(text, "format 2");
    assert_int_equal(replay_recording(edited("program-recording.json", newer), &text),
                     SL_RECORD_REFUSED);
    assert_contains(text, "format 2, which is newer");
}

int main(void) {
    return run_listed_tests("stored files");
}
