/* Schedules as text, and following them strictly. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "searching.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct schedule *from_word(const char *word) {
    char *error = NULL;
    struct schedule *schedule = schedule_from_word(word, &error);
    assert_null(error);
    return schedule;
}

/* The JSON that it is written back as, or the error. */
static const char *reread(const char *text) {
    char *error = NULL;
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    assert_non_null(json);
    struct schedule *schedule = schedule_from_json(json, &error);
    json_decref(json);
    if (!schedule)
        return free_at_exit(error);
    json = schedule_to_json(schedule);
    schedule_free(schedule);
    char *written = free_at_exit(json_dumps(json, 0));
    json_decref(json);
    return written;
}

static const char *reread_moves(const char *moves) {
    return reread(
        formatted("{\"format\": 1, \"steps\": [{\"a\": \"take\"}, {\"b\": \"%s\"}]}", moves));
}

static void reads_what_people_type(void **state) {
    (void)state;
    assert_string_equal(
        reread("{\"steps\": [{\"main\": \" take  x2 ,duration  1500 ms x1\"}], \"format\": \"1\"}"),
        "{\"format\": 1, \"steps\": [{\"main\": \"take x2, duration 1.5s\"}]}");
}

static void refuses_a_newer_format_by_name(void **state) {
    (void)state;
    char *error = NULL;
    assert_contains(reread("{\"format\": \"2\", \"novel\": []}"), "format 2, which is newer");
    assert_null(schedule_from_word("12/anything", &error));
    assert_contains(free_at_exit(error), "format 12, which is newer");
}

static void says_what_is_wrong_with_its_shape(void **state) {
    (void)state;
    assert_contains(reread("[]"), "a mapping");
    assert_contains(reread("{\"steps\": []}"), "`format: 1`");
    assert_contains(reread("{\"format\": 1}"), "`steps`");
    assert_contains(reread("{\"format\": 1, \"steps\": [], \"step\": 1}"), "no `step`");
    assert_contains(reread("{\"format\": 1, \"steps\": [\"take\"]}"), "step 1 ");
    assert_contains(reread("{\"format\": 1, \"steps\": [], \"rest\": \"plain to\"}"), "`rest`");
}

static void says_what_is_wrong_with_a_move(void **state) {
    (void)state;
    assert_string_equal(reread_moves("take, tkae x2, post"),
                        "step 2 of the schedule has `tkae x2`: there is no such move");
    assert_contains(reread_moves("take,"), "no such move");
    assert_contains(reread_moves("take 3"), "only a count");
    assert_contains(reread_moves("take x0"), "a number from 1");
    assert_contains(reread_moves("option"), "whole number");
    assert_contains(reread_moves("option 99999999999999999999"), "whole number");
    assert_contains(reread_moves("duration -1s"), "negative");
}

static void tells_a_recording_apart(void **state) {
    (void)state;
    json_t *json = json_pack("{si}", "format", 1);
    assert_false(schedule_json_is_recording(json));
    json_object_set_new(json, "recording", json_array());
    assert_true(schedule_json_is_recording(json));
    json_decref(json);
}

static const char *misfit(const char *main_steps, const char *word) {
    struct rig *rig = rig_new(formatted(
        "vars: {x: 0}\nmutexes: [m]\ncoroutines: {main: [{thread: [{hold: m, do: [block: 1s]}], "
        "as: t}, %s]}",
        main_steps));
    struct schedule *schedule = from_word(word);
    const char *why = rig_replay(rig, schedule);
    schedule_free(schedule);
    rig_free(rig);
    return why;
}

static void says_at_which_step_it_no_longer_fits_and_why(void **state) {
    (void)state;
    assert_string_equal(misfit("read: x", "1/main:take,start/t:lock/main:read/plain"), "");
    assert_string_equal(misfit("add: x", "1/main:take,start/t:lock/main:read/plain"),
                        "the schedule no longer fits at step 3: it has `main: read` next, but main "
                        "comes to `write`");
    assert_contains_in_order(misfit("read: x", "1/main:take,start/u:lock"), "step 2",
                             "no such thread");
    assert_contains(misfit("read: x", "1/main:take,start/t:lock,unlock"), "t is busy");
    assert_contains(misfit("read: x", "1/main:take,start,read/main:duration_1s"), "comes to `");
    assert_contains(misfit("sleep: 1s..2s", "1/main:take,start/t:lock"), "comes to `duration`");
    assert_contains(misfit("sleep: 1s..2s", "1/main:take,start,duration_3s"),
                    "from `duration 1s` to `duration 2s`");
    assert_contains(misfit("sleep: 1s", "1/main:take,start,take"), "main is still waiting");
    assert_contains(misfit("read: x", "1/main:take,start"), "after its last step, step 1");
    assert_contains(misfit("read: x", "1/main:take/plain_to_999_check_0"), "not as it was");
}

/* The word for the run that `seed` gives. */
static const char *word_of_run(struct rig *rig, uint64_t seed) {
    struct seeded_chooser seeded;
    seeded_chooser_init(&seeded, seed, seed == 0);
    rig_run(rig, &seeded.chooser);
    const struct simulator *sim = rig->trial.sim;
    struct schedule *schedule =
        schedule_from_decisions(sim->decisions, sim->decision_count, rig_attempt_outcome(rig));
    const char *word = free_at_exit(schedule_to_word(schedule));
    schedule_free(schedule);
    return word;
}

static void notices_a_run_that_ends_too_soon(void **state) {
    (void)state;
    struct rig *rig = rig_new("coroutines: {main: []}");
    struct schedule *schedule = from_word(formatted("%s/main:post", word_of_run(rig, 0)));
    assert_contains(rig_replay(rig, schedule), "the run has ended");
    schedule_free(schedule);
    rig_free(rig);
}

static void notices_an_edit_in_the_part_that_is_only_summed(void **state) {
    (void)state;
    const char *text = "vars: {x: 0}\ncoroutines: {main: [{for: i, in: 1..5000, do: "
                       "[add: x, sleep: 0]}, ";
    struct rig *before = rig_new(formatted("%sread: x]}", text));
    struct rig *after = rig_new(formatted("%sadd: x]}", text));
    const char *word = word_of_run(before, 0);
    assert_in_range(strlen(word), 1, 50);
    struct schedule *schedule = from_word(word);
    assert_string_equal(rig_replay(before, schedule), "");
    assert_contains(rig_replay(after, schedule), "not as it was");
    schedule_free(schedule);
    rig_free(before);
    rig_free(after);
}

static void repeats_any_run_exactly(void **state) {
    (void)state;
    struct rig *rig =
        rig_new("loops: [\"网 络/:\"]\njitter: 1ms\nvars: {x: 0}\n"
                "coroutines:\n"
                "  main:\n"
                "    - {for: i, in: 1..2, do: [{executor: [add: x], as: job}]}\n"
                "    - {run: [sleep: 1ms..3ms, add: x, log: $now], loop: \"网 络/:\"}\n"
                "    - {choose: [[sleep: 0], [sleep: 1ms]]}\n"
                "    - log: $now\n");
    struct fuzzer *fuzzer = fuzzer_new(&(struct fuzz_options){.inject_cancels = true});
    for (uint64_t run = 0; run < 300; run++) {
        rig_run(rig, fuzzer_chooser(fuzzer, run));
        const struct simulator *sim = rig->trial.sim;
        uint64_t order = sim->order;
        sl_time end = sim->now;
        struct schedule *made =
            schedule_from_decisions(sim->decisions, sim->decision_count, rig_attempt_outcome(rig));
        char *word = schedule_to_word(made);
        assert_null(strpbrk(word, " '\"$*#\\&;|<>()"));
        struct schedule *read = from_word(word);
        assert_string_equal(rig_replay(rig, read), "");
        assert_int_equal(rig->verdict.outcome, rig->wanted);
        assert_int_equal(sim->order, order);
        assert_int_equal(sim->now, end);
        free(word);
        schedule_free(read);
        schedule_free(made);
    }
    fuzzer_free(fuzzer);
    rig_free(rig);
}

static void numbers_threads_that_share_a_name(void **state) {
    (void)state;
    struct rig *rig = rig_new("vars: {x: 0}\ncoroutines: {main: [{for: i, in: 1..3, do: "
                              "[{thread: [add: x, add: x], as: w}]}]}");
    const char *word = word_of_run(rig, 1);
    assert_contains(word, "/w:");
    assert_contains(word, "/w@2:");
    assert_contains(word, "/w@3:");
    rig_free(rig);
}

/* The target aborts on an input that it does not handle. */
static void survives_the_inputs_of_its_fuzz_target(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob("tests/search/fuzz/inputs/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *text = file_text(found.gl_pathv[i]);
        for (size_t length = 0; length <= strlen(text); length++)
            LLVMFuzzerTestOneInput((const uint8_t *)text, length);
    }
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_people_type),
        cmocka_unit_test(refuses_a_newer_format_by_name),
        cmocka_unit_test(says_what_is_wrong_with_its_shape),
        cmocka_unit_test(says_what_is_wrong_with_a_move),
        cmocka_unit_test(tells_a_recording_apart),
        cmocka_unit_test(says_at_which_step_it_no_longer_fits_and_why),
        cmocka_unit_test(notices_a_run_that_ends_too_soon),
        cmocka_unit_test(notices_an_edit_in_the_part_that_is_only_summed),
        cmocka_unit_test(repeats_any_run_exactly),
        cmocka_unit_test(numbers_threads_that_share_a_name),
        cmocka_unit_test(survives_the_inputs_of_its_fuzz_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
