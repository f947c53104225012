/* The Chrome trace, against the rules by which Perfetto reads one. */
#include <glob.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/told.h"

static const char *text_at(const json_t *event, const char *key) {
    const char *text = json_string_value(json_object_get(event, key));
    return text ? text : "";
}

static bool has(const json_t *event, const char *key, const char *text) {
    return strcmp(text_at(event, key), text) == 0;
}

static json_int_t track_of(const json_t *event) {
    return json_integer_value(json_object_get(event, "tid"));
}

static long long nanoseconds_at(const json_t *event, const char *key) {
    return llround(json_number_value(json_object_get(event, key)) * 1000);
}

static json_t *events_of(const char *chrome) {
    json_t *file = json_loads(chrome, JSON_REJECT_DUPLICATES, NULL);
    json_t *events = json_incref(json_object_get(file, "traceEvents"));
    json_decref(file);
    assert_true(json_is_array(events));
    return events;
}

struct slice {
    json_int_t track;
    long long from, to;
};

static int by_track_then_outermost(const void *left, const void *right) {
    const struct slice *a = left;
    const struct slice *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->to < b->to) - (a->to > b->to);
}

static void assert_slices_nest(const json_t *events) {
    struct slice *slices = free_at_exit(calloc(json_array_size(events) + 1, sizeof *slices));
    size_t count = 0;
    size_t index = 0;
    json_t *event = NULL;
    json_array_foreach (events, index, event) {
        long long from = nanoseconds_at(event, "ts");
        assert_true(from >= 0 && nanoseconds_at(event, "dur") >= 0);
        if (has(event, "ph", "X"))
            slices[count++] =
                (struct slice){track_of(event), from, from + nanoseconds_at(event, "dur")};
    }
    qsort(slices, count, sizeof *slices, by_track_then_outermost);
    size_t depth = 0; /* the open slices are stacked over those already checked */
    for (size_t i = 0; i < count; i++) {
        struct slice slice = slices[i];
        while (depth &&
               (slices[depth - 1].track != slice.track || slices[depth - 1].to <= slice.from))
            depth--;
        assert_true(!depth || slice.to <= slices[depth - 1].to);
        slices[depth++] = slice;
    }
}

/* A flow or a timeout starts once, and ends once and no earlier. Each track has a name. */
static void assert_pairs_match(const json_t *events) {
    json_t *open = json_object();
    json_t *named = json_object();
    size_t index = 0;
    json_t *event = NULL;
    json_array_foreach (events, index, event) {
        char track[24];
        char key[64];
        snprintf(track, sizeof track, "%lld", track_of(event));
        snprintf(key, sizeof key, "%s/%s", text_at(event, "bind_id"), text_at(event, "id"));
        if (has(event, "ph", "M"))
            json_object_set(named, track, event);
        assert_non_null(json_object_get(named, track));
        const json_t *start = json_object_get(open, key);
        if (json_object_get(event, "flow_out") || has(event, "ph", "b")) {
            assert_null(start);
            json_object_set(open, key, event);
        } else if (json_object_get(event, "flow_in") || has(event, "ph", "e")) {
            assert_non_null(start);
            assert_true(nanoseconds_at(start, "ts") <= nanoseconds_at(event, "ts"));
            json_object_del(open, key);
        }
    }
    assert_int_equal(json_object_size(open), 0);
    json_decref(open);
    json_decref(named);
}

static void assert_well_formed(struct told told) {
    json_t *events = events_of(told.chrome);
    assert_slices_nest(events);
    assert_pairs_match(events);
    json_decref(events);
}

/* Each run also holds the words against the checker. */
static void test_every_scenario_gives_a_well_formed_trace(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob("scenarios/*/*.yaml", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *scenario = file_text(files.gl_pathv[i]);
        assert_well_formed(tell_with(scenario, (struct telling){.seed = i + 1}));
        assert_well_formed(tell_with(scenario, (struct telling){.trace_limit = 5 + i % 40}));
    }
    globfree(&files);
}

static void test_a_trace_may_be_cut_anywhere(void **state) {
    (void)state;
    const char *scenario = "loops: [sub]\n"
                           "coroutines:\n"
                           "  main:\n"
                           "  - {submit: [sleep: 2s, sleep: 5s], loop: sub}\n"
                           "  - {timeout: 9s, do: [block: 1s, block: 3s]}\n";
    for (size_t limit = 1; limit < 40; limit++)
        assert_well_formed(tell_with(scenario, (struct telling){.trace_limit = limit}));
}

static void test_real_threads_give_a_well_formed_trace(void **state) {
    (void)state;
    assert_well_formed(tell_with(file_text("scenarios/timeouts/seed-sub-loop.yaml"),
                                 (struct telling){.real_threads = true}));
}

static const char *name_of_track(const json_t *events, json_int_t track) {
    size_t index = 0;
    json_t *event = NULL;
    json_array_foreach (events, index, event)
        if (has(event, "name", "thread_name") && track_of(event) == track)
            return text_at(json_object_get(event, "args"), "name");
    return "";
}

/* A line for each event of this category: its phase, name, track, and times in milliseconds. */
static const char *outline(const char *scenario, const char *category) {
    json_t *events = events_of(tell_of(scenario).chrome);
    const char *lines = "";
    size_t index = 0;
    json_t *event = NULL;
    json_array_foreach (events, index, event)
        if (has(event, "cat", category))
            lines = formatted("%s%s %s @%s %lld+%lld\n", lines, text_at(event, "ph"),
                              text_at(event, "name"), name_of_track(events, track_of(event)),
                              nanoseconds_at(event, "ts") / 1000000,
                              nanoseconds_at(event, "dur") / 1000000);
    json_decref(events);
    return lines;
}

static void test_busy_time_deadlines_and_findings(void **state) {
    (void)state;
    const char *scenario = file_text("scenarios/timeouts/seed-one-loop.yaml");
    assert_string_equal(outline(scenario, "busy"),
                        "X busy in long_calc @loop 0+3000\nX busy in long_calc @calc 0+3000\n");
    assert_contains(outline(scenario, "timeout"), "b timeout @wait0 0+0\ne timeout @wait0 3000+0\n"
                                                  "i deadline @wait0 1500+0\n");
    assert_int_equal(occurrences(outline(scenario, "timeout"), "i deadline"), 2);
    assert_string_equal(outline(scenario, "finding"),
                        "i starved_timeout @loop 3000+0\ni starved_timeout @loop 3000+0\n");
}

static void test_arrows_join_causes_to_effects(void **state) {
    (void)state;
    const char *arrows = outline("loops: [sub]\n"
                                 "coroutines:\n"
                                 "  main:\n"
                                 "  - {submit: [sleep: 1s], loop: sub, as: quick}\n"
                                 "  - {spawn: [sleep: 9s], as: slow}\n"
                                 "  - block: 2s\n"
                                 "  - {executor: [block: 1s], as: job}\n"
                                 "  - await: job\n"
                                 "  - cancel: slow\n"
                                 "  - wait: [slow]\n",
                                 "arrow");
    assert_contains(arrows, "X post @main 0+0\nX post @quick 0+0\n");
    assert_contains(arrows, "X result @quick 1000+0\nX result @loop 1000+0\n");
    assert_contains(arrows, "X post @main 2000+0\nX post @thread 2000+0\n");
    assert_contains(arrows, "X result @thread 3000+0\nX result @main 3000+0\n");
    assert_contains(arrows, "X cancel @main 3000+0\nX cancel @slow 3000+0\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_scenario_gives_a_well_formed_trace),
        cmocka_unit_test(test_a_trace_may_be_cut_anywhere),
        cmocka_unit_test(test_real_threads_give_a_well_formed_trace),
        cmocka_unit_test(test_busy_time_deadlines_and_findings),
        cmocka_unit_test(test_arrows_join_causes_to_effects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
