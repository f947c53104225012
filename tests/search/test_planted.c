/* Each planted bug is found by fuzzing and by exploring, shrunk, saved and replayed. */
#include <stdlib.h>

#include "searching.h"

struct planted {
    const char *name;
    enum finding finding;
    unsigned preemptions, values; /* the fewest with which it fails */
    bool needs_cancel;
};

static const struct planted bugs[] = {
    {"lost-wake-up", FINDING_DEADLOCK, 1, 0, false},
    {"double-release", FINDING_ASSERTION, 1, 0, false},
    {"missed-join", FINDING_ASSERTION, 0, 0, false},
    {"lock-order", FINDING_DEADLOCK, 1, 0, false},
    {"lost-update", FINDING_ASSERTION, 1, 0, false},
    {"double-completion", FINDING_UNHANDLED_ERROR, 1, 0, false},
    {"submit-after-stop", FINDING_UNHANDLED_ERROR, 2, 0, false},
    {"use-after-timeout", FINDING_ASSERTION, 0, 1, false},
    {"deadline-tie", FINDING_ASSERTION, 1, 1, false},
    {"sleep-as-ordering", FINDING_ASSERTION, 0, 1, false},
    {"unprotected-clean-up", FINDING_ASSERTION, 0, 1, true},
    {"retry-leaks-a-slot", FINDING_ASSERTION, 0, 3, false},
    {"one-sentinel-for-two", FINDING_DEADLOCK, 0, 0, false},
};

static void assert_replays_from_a_file(const struct rig *rig, const struct schedule *schedule) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    json_t *json = schedule_to_json(schedule);
    scenario_write_copy(rig->scenario, json, out);
    fclose(out);
    json_decref(json);

    char *error = NULL;
    struct rig *saved = rig_new(free_at_exit(text));
    struct schedule *read = schedule_from_json(scenario_schedule(saved->scenario), &error);
    assert_null(error);
    assert_string_equal(rig_replay(saved, read), "");
    assert_int_equal(saved->verdict.signature, rig->wanted);
    schedule_free(read);
    rig_free(saved);
}

static void assert_replays_from_a_word(struct rig *rig, const struct schedule *schedule) {
    char *error = NULL;
    struct schedule *read = schedule_from_word(free_at_exit(schedule_to_word(schedule)), &error);
    assert_null(error);
    assert_string_equal(rig_replay(rig, read), "");
    assert_int_equal(rig->verdict.signature, rig->wanted);
    schedule_free(read);
}

static void is_fuzzed_shrunk_and_replayed(const struct planted *bug, struct rig *rig,
                                          uint64_t seed) {
    assert_true(
        rig_fuzz(rig, (struct fuzz_options){seed, .inject_cancels = bug->needs_cancel}, 2000));
    assert_true(rig->verdict.failing & FINDING_BIT(bug->finding));
    struct shrink_report report;
    struct schedule *schedule = rig_shrink(rig, &report);
    assert_in_range(report.after.preemptions + report.after.values, 0,
                    bug->preemptions + bug->values);
    assert_int_equal(schedule_injects_cancel(schedule), bug->needs_cancel);
    assert_replays_from_a_file(rig, schedule);
    assert_replays_from_a_word(rig, schedule);
    schedule_free(schedule);
}

static void is_found(void **state) {
    const struct planted *bug = *state;
    struct rig *rig = rig_load(formatted("planted/%s", bug->name));
    for (uint64_t seed = 1; seed <= 10; seed++)
        is_fuzzed_shrunk_and_replayed(bug, rig, seed);

    struct haul haul =
        rig_explore(rig, (struct explore_options){.inject_cancels = bug->needs_cancel}, 100000);
    assert_in_range(haul.failures, 1, haul.runs - 1);
    haul_free(&haul);
    rig_free(rig);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(bugs)];
    for (size_t i = 0; i < COUNT_OF(bugs); i++)
        tests[i] = (struct CMUnitTest){
            .name = bugs[i].name, .test_func = is_found, .initial_state = (void *)&bugs[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
