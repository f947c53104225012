/* The forms in which people save a file, and the copies and tracefiles that are written of it. */
#include <iconv.h>
#include <string.h>

#include "playing.h"

#define CLEAN                                                                                      \
    "# 注释\n"                                                                                   \
    "loops: [网络]\n"                                                                            \
    "coroutines:\n"                                                                                \
    "  main:\n"                                                                                    \
    "    - {run: [sleep: 8s, log: no], loop: 网络}\n"                                            \
    "    - {run: [sleep: 8s, log: no], loop: 网络}\n"                                            \
    "    - log: 完成 😀 $now"
#define CLEAN_OUTCOME                                                                                   \
    "{'end': 'done', 'log': {'main': ['完成 😀 16s'], '网络': ['no', 'no']}, 'states': {'main': " \
    "'ok'}}"
#define IN_JSON                                                                                     \
    "\"loops\":[\"\\u7f51\\u7edc\"],\n\t\"coroutines\": {\"main\": [\n"                             \
    "\t{\"run\": [{\"sleep\": 8}, {\"log\": \"no\"}], \"loop\": \"网络\"},\n"                     \
    "\t{\"run\": [{\"sleep\": \"8\"}, {\"log\": \"no\"}], \"loop\": \"网络\", \"with\": null},\n" \
    "\t{\"log\": \"完成 \\ud83d\\ude00 $now\"}]}"

static const char *const forms[] = {
    CLEAN,
    CLEAN "\n\n\n",
    "\xef\xbb\xbf" CLEAN,
    "%YAML 1.1\n---\n" CLEAN "\n...\n",
    "--- # start\n" CLEAN "\n---\n",
    "format: '1'\nabout: |\n  Two\n  lines\n" CLEAN "\nexpect:\nlocks: ~\n",
    "schedule: {old: [1, 2]}\n" CLEAN,
    CLEAN "\nschedule:\n  old:\n  - 1\n# the end\n",
    "{" IN_JSON "}",
    "{\"schedule\": {\"old\": 1}, " IN_JSON "}\n",
    "{" IN_JSON ", \"schedule\": {\"old\": 1}}\n",
    "{loops: [网络], coroutines: {main: [&a {run: [sleep: 8, log: no], loop: 网络}, *a, log: 完成 "
    "😀 $now]}, # comma\n}",
    "  loops: [网络]\n  coroutines:\n    main:\n"
    "    - &step {run: [sleep: 8 s, log: !!str no], loop: 网络}\n    - *step\n    - log: 完成 😀 "
    "$now\n",
    "loops: [网络]\ncoroutines:\n  main:\n    - &base {run: [sleep: 8000ms, log: no], loop: 网络}\n"
    "    - {<<: [*base, {loop: main}]}\n    - log: >-\n        完成 😀\n        $now",
    "schedule: {old: &loop 网络}\nloops: [*loop]\ncoroutines:\n  main:\n"
    "    - {for: i, in: [1, 2], do: [{run: [sleep: 8, log: no], loop: *loop}]}\n    - log: 完成 😀 "
    "$now",
};

static char *with_line_ends(const char *text, const char *end) {
    struct draft draft;
    FILE *out = draft_begin(&draft);
    for (; *text; text++)
        fputs(*text == '\n' ? end : (char[]){*text, 0}, out);
    return draft_text(&draft);
}

static struct scenario *loaded_as(const char *encoding, const char *text) {
    char *in = formatted("%s", text);
    char bytes[2000];
    char *out = bytes;
    size_t left = strlen(in);
    size_t room = sizeof bytes;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &in, &left, &out, &room), 0);
    iconv_close(converter);
    struct diagnostics diagnostics = {0};
    struct scenario *scenario =
        scenario_parse("s.yaml", bytes, (size_t)(out - bytes), &diagnostics);
    diagnostics_write(&diagnostics, true, stderr);
    assert_int_equal(diagnostics.count, 0);
    return scenario;
}

static char *copy_of(const struct scenario *scenario, const json_t *schedule) {
    struct draft draft;
    scenario_write_copy(scenario, schedule, draft_begin(&draft));
    return draft_text(&draft);
}

/* Frees it. */
static void check_form(struct scenario *scenario) {
    json_t *schedule = json_loads("{\"version\": \"1\", \"<<\": [], \"steps\": [\"a: b #c\", \"\", "
                                  "\"线\\n\", {\"k\": \"*v\"}, [\"x\", [\"y\"]]]}",
                                  0, NULL);
    assert_string_equal(play(scenario, 0).outcome, CLEAN_OUTCOME);
    struct scenario *copy = loaded(copy_of(scenario, schedule));
    assert_string_equal(play(copy, 0).outcome, CLEAN_OUTCOME);
    assert_true(json_equal(scenario_schedule(copy), schedule));
    assert_int_equal(scenario_fingerprint(copy), scenario_fingerprint(scenario));
    struct scenario *bare = loaded(copy_of(copy, NULL));
    assert_null(scenario_schedule(bare));
    assert_int_equal(scenario_fingerprint(bare), scenario_fingerprint(scenario));
    scenario_free(bare);
    scenario_free(copy);
    scenario_free(scenario);
    json_decref(schedule);
}

static void every_form_gives_the_clean_result_and_a_faithful_copy(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        check_form(loaded(forms[i]));
        check_form(loaded(with_line_ends(forms[i], "\r\n")));
        check_form(loaded(with_line_ends(forms[i], "\r")));
    }
    check_form(loaded_as("UTF-16LE", "\ufeff" CLEAN));
    check_form(loaded_as("UTF-16BE", with_line_ends("\ufeff" CLEAN, "\r\n")));
}

static void broken_utf16_is_refused(void **state) {
    (void)state;
    bool is_valid = true;
    assert_contains(diagnostics_of("\xff\xfe"
                                   "a\0\n\0b",
                                   7, &is_valid),
                    "s.yaml:2:1: error: this is not valid UTF-16");
    assert_contains(diagnostics_of("a\0:\0", 4, &is_valid), "byte-order mark");
    assert_false(is_valid);
}

static void a_copy_keeps_the_text_and_its_line_numbers(void **state) {
    (void)state;
    json_t *schedule =
        json_pack("{s:i, s:[s, {s:b}]}", "version", 1, "steps", "main x3", "last", 1);
    struct scenario *scenario = loaded("about: 一\nschedule:\n  - old\n" CLEAN);
    char *text = copy_of(scenario, schedule);
    assert_string_equal(text, "about: 一\n\n\n" CLEAN "\nschedule:\n  version: 1\n  steps:\n"
                              "  - main x3\n  - {last: true}\n");
    struct scenario *copy = loaded(text);
    assert_string_equal(copy_of(copy, schedule), text);
    const json_t *steps = json_object_get(scenario_schedule(copy), "steps");
    assert_int_equal(scenario_schedule_line(copy, json_array_get(steps, 1)), 15);
    assert_int_equal(scenario_schedule_line(copy, schedule), 0);
    scenario_free(copy);
    scenario_free(scenario);
    json_decref(schedule);
}

static uint64_t fingerprint_of(const char *text) {
    struct scenario *scenario = loaded(text);
    uint64_t fingerprint = scenario_fingerprint(scenario);
    scenario_free(scenario);
    return fingerprint;
}

static void the_fingerprint_follows_only_what_runs_and_is_judged(void **state) {
    (void)state;
    uint64_t plain = fingerprint_of(MAIN("log: a"));
    assert_int_equal(
        plain, fingerprint_of("about: x\nformat: 1\ncoroutines:\n  main:\n  - log: 'a'  # c"));
    assert_int_not_equal(plain, fingerprint_of(MAIN("log: b")));
    assert_int_not_equal(plain, fingerprint_of(MAIN("log: a") "expect: {outcomes: 1}"));
}

static void the_tracefile_counts_steps_branches_and_coroutines(void **state) {
    (void)state;
    const char *path =
        scratch_file("s.yaml", "coroutines:\n"
                               "  main:\n"
                               "    - for: i\n"
                               "      in: 1..3\n"
                               "      do:\n"
                               "        - try: [{timeout: 2500ms, do: [sleep: $i]}]\n"
                               "          catch:\n"
                               "            timeout: [log: late]\n"
                               "            closed:\n"
                               "              - {if: 1, then: [run: 'a,b']}\n"
                               "  a,b: []\n");
    struct diagnostics diagnostics = {0};
    struct scenario *scenario = scenario_load(path, &diagnostics);
    struct draft draft;
    play(scenario, 0);
    play(scenario, 0);
    scenario_write_lcov(scenario, draft_begin(&draft));
    assert_string_equal(
        draft_text(&draft),
        formatted("TN:\nSF:%s\nFN:2,main\nFN:11,a%%2Cb\nFNDA:2,main\nFNDA:0,a%%2Cb\nFNF:2\nFNH:1\n"
                  "BRDA:6,0,0,2\nBRDA:6,0,1,0\nBRDA:6,0,2,4\nBRDA:6,1,0,4\nBRDA:6,1,1,2\n"
                  "BRDA:10,0,0,-\nBRDA:10,0,1,-\nBRF:7\nBRH:4\n"
                  "DA:2,2\nDA:3,2\nDA:6,6\nDA:8,2\nDA:10,0\nDA:11,0\nLF:6\nLH:4\nend_of_record\n",
                  path));
    struct scenario_coverage coverage = scenario_coverage(scenario);
    assert_int_equal(coverage.steps, 7);
    assert_int_equal(coverage.steps_reached, 5);
    scenario_free(scenario);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_clean_result_and_a_faithful_copy),
        cmocka_unit_test(broken_utf16_is_refused),
        cmocka_unit_test(a_copy_keeps_the_text_and_its_line_numbers),
        cmocka_unit_test(the_fingerprint_follows_only_what_runs_and_is_judged),
        cmocka_unit_test(the_tracefile_counts_steps_branches_and_coroutines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
