/* The log, the story, and what only C programs can put into them. */
#include <jansson.h>
#include <string.h>
#include <subloop/sim.h>

#include "report/told.h"

static void test_the_log_has_time_thread_and_line_in_columns(void **state) {
    (void)state;
    assert_string_equal(tell_of("loops: [網路]\n"
                                "coroutines:\n"
                                "  main:\n"
                                "  - log: first\n"
                                "  - {run: [sleep: 1.5s, log: second], loop: 網路}\n"
                                "  - {executor: [block: 8.5s, log: third], as: parser}\n"
                                "  - await: parser\n")
                            .log,
                        "  0s  main    first\n"
                        "1.5s  網路    second\n"
                        " 10s  parser  third\n");
}

static const char *const cancelled_remotely =
    "loops: [sub]\n"
    "coroutines:\n"
    "  main:\n"
    "  - try: [{timeout: 1s, do: [{run: slow, loop: sub}]}]\n"
    "    catch: {timeout: [log: gave up]}\n"
    "  slow: [sleep: 5s]\n";

static void test_the_story_follows_a_cancel_across_loops(void **state) {
    (void)state;
    assert_contains_in_order(
        tell_of(cancelled_remotely).story, "0s  main  main  sets a timeout for 1s\n",
        "0s  main  main  posts task slow to loop sub\n", "0s  sub         takes its posts\n",
        "0s  sub   slow  sleeps until 5s  (t.yaml:6)\n",
        "1s  main        cancels main, whose timeout is due\n",
        "posts a cancel of slow to loop sub\n", "1s  sub   slow  receives the cancel\n",
        "1s  sub   slow  ends: cancelled\n", "posts the result of slow to loop main\n",
        "1s  main  main  times out; its deadline was 1s\n", "1s  main  main  log: gave up\n");
}

static void test_the_story_tells_of_shared_objects(void **state) {
    (void)state;
    assert_contains_in_order(
        tell_of("locks: [a]\nqueues: {q: 1}\nvars: {n: 4}\nevents: [go]\n"
                "futures: {f: main, g: shared}\n"
                "coroutines:\n"
                "  main:\n"
                "  - group:\n"
                "    - hold: a\n"
                "      do: [{spawn: [{hold: a, do: [get: q]}], as: next}, sleep: 1s]\n"
                "    - {put: q, value: 3}\n"
                "  - {add: n, value: 2}\n"
                "  - set: go\n"
                "  - {chain: f, to: g}\n"
                "  - {resolve: f, value: 9}\n"
                "  - await: g\n"
                "  - close: q\n"
                "  - {try: [put: q], catch: {closed: []}}\n")
            .story,
        "opens a group", "takes lock a", "next  waits for lock a", "releases lock a",
        "hands lock a to next", "queue q: put 3", "waits for its group", "next  queue q: get 3",
        "leaves its group", "variable n: add -> 6", "event go: set", "chains future f to future g",
        "future f ends: ok 9", "future g ends: ok 9", "queue q: put: error closed");
}

static void test_a_long_story_keeps_its_start_and_its_end(void **state) {
    (void)state;
    const char *whole = tell_of(cancelled_remotely).story;
    const char *brief = tell_with(cancelled_remotely, (struct telling){.max_lines = 8}).story;
    size_t lines = occurrences(whole, "\n");
    assert_int_equal(occurrences(brief, "\n"), 9);
    assert_contains_in_order(brief, "makes task main\n",
                             formatted("... %zu lines left out\n", lines - 8), "ends\n");
    assert_string_equal(tell_with(cancelled_remotely, (struct telling){.max_lines = lines}).story,
                        whole);
}

/* ---- C programs ---- */

struct traced {
    struct trace *trace;
    struct report *report;
};

static struct traced trace_program(sl_task_fn main_task, const void *arg) {
    struct trace *trace = trace_new();
    int status =
        sl_sim_run(main_task, (void *)arg, &(sl_run_options){.observer = &trace->observer}, 0);
    return (struct traced){
        trace, report_new(&(struct report_source){
                   .trace = trace, .ending = {status == SL_EDEADLOCK ? status : SL_OK, status}})};
}

static struct told tell_and_free(struct traced traced) {
    struct told told = tell_report(traced.report, 0);
    report_free(traced.report);
    trace_free(traced.trace);
    return told;
}

static int log_and_fail(void *text, sl_value *out) {
    const sl_place place = {text, text, text, 1};
    (void)out;
    *sl_place_slot() = &place;
    sl_log("%s", (const char *)text);
    sl_trace_text(SL_TRACE_ASSERTION_FAILED, text);
    *sl_place_slot() = NULL;
    return SL_OK;
}

static int use_text_everywhere(void *text, sl_value *out) {
    sl_loop *loop = NULL;
    int status = sl_loop_start(text, &loop);
    if (status != SL_OK)
        return status;
    return sl_run_on_with(loop, log_and_fail, text, &(sl_task_options){.name = text}, out);
}

static void assert_only_text(const char *output) {
    json_t *string = json_string(output); /* NULL unless it is UTF-8 */
    assert_non_null(string);
    json_decref(string);
    assert_null(strpbrk(output, "\033\r\a"));
}

static void test_any_bytes_stay_text(void **state) {
    (void)state;
    const char *text = "</script><!--<script>\"\\ %s \033[2J\r\xff\xed\xa0\x80 é好\nnext";
    const char *shown = "</script><!--<script>\"\\ %s \\x1b[2J\\x0d\\xff\\xed\\xa0\\x80 é好\\nnext";
    struct told told = tell_and_free(trace_program(use_text_everywhere, text));
    assert_string_equal(told.log, formatted("0s  %s  %s\n", shown, shown));
    const char *const outputs[] = {told.findings, told.story, told.html, told.chrome};
    for (size_t i = 0; i < 4; i++)
        assert_only_text(outputs[i]);
    assert_int_equal(occurrences(told.html, "</script>"), 2);
    assert_lacks(told.html, "<!--");

    json_t *chrome = json_loads(told.chrome, 0, NULL);
    size_t index = 0;
    size_t logs = 0;
    json_t *event = NULL;
    json_array_foreach (json_object_get(chrome, "traceEvents"), index, event)
        if (strcmp(json_string_value(json_object_get(event, "cat")), "log") == 0)
            logs += strcmp(json_string_value(json_object_get(event, "name")), shown) == 0;
    assert_int_equal(logs, 1);
    json_decref(chrome);
}

static int parse(void *arg, sl_value *out) {
    (void)arg, (void)out;
    sl_busy(SL_SECONDS(2));
    return SL_OK;
}

static int starve_and_leak(void *arg, sl_value *out) {
    sl_future *task = NULL;
    sl_lock *lock = NULL;
    sl_timeout timeout;
    (void)out;
    sl_sometimes("reached", true);
    if (sl_lock_new(NULL, &lock) != SL_OK ||
        sl_spawn(parse, arg, &(sl_task_options){.name = "parser"}, &task) != SL_OK)
        return SL_ENOMEM;
    sl_timeout_enter(&timeout, SL_SECONDS(1));
    return sl_timeout_exit(&timeout, sl_sleep(SL_SECONDS(5))) == SL_ETIMEOUT ? 42 : SL_OK;
}

static void test_findings_of_code_without_places(void **state) {
    (void)state;
    struct traced traced = trace_program(starve_and_leak, NULL);
    report_add_finding(traced.report, FINDING_CRASH, "segmentation fault\nin parse\033\n");
    struct told told = tell_and_free(traced);
    assert_contains_in_order(told.findings, "unhandled_error: main ended at 2s with error 42\n",
                             "crash: segmentation fault\n  in parse\\x1b\nleak: ",
                             "starved_timeout: main timed out at 2s: parser held loop main from "
                             "0s to 2s, past its deadline of 1s\n");
    assert_contains(told.findings, "leak: lock#1 was never released; main made it at 0s\n");
    assert_contains(told.findings, "leak: the handle of task parser was never released");
    assert_contains(told.story, "sometimes reached: true");
    assert_contains(told.html, "segmentation fault");
}

static int take_permit(void *semaphore, sl_value *out) {
    (void)out;
    return sl_semaphore_acquire(semaphore);
}

static int release_for_others(void *arg, sl_value *out) {
    sl_semaphore *semaphore = NULL;
    int status = sl_semaphore_new("s", 1, &semaphore);
    const char *const takers[] = {"first", "second", "third"};
    (void)arg, (void)out;
    for (size_t i = 0; i < 3 && status == SL_OK; i++) {
        status = sl_wait_for_task(take_permit, semaphore, &(sl_task_options){.name = takers[i]},
                                  SL_FOREVER, NULL);
        if (i == 0 && status == SL_OK)
            status = sl_semaphore_release(semaphore);
    }
    return status;
}

static void test_a_permit_that_another_released_is_not_held(void **state) {
    (void)state;
    assert_contains(tell_and_free(trace_program(release_for_others, NULL)).findings,
                    "third on loop main waits for semaphore s, held by second, which has ended\n");
}

static int log_number(void *number, sl_value *out) {
    (void)out;
    int status = sl_sleep(SL_SECONDS(1));
    sl_log("%d", *(int *)number);
    return status;
}

static void test_the_first_difference_in_words(void **state) {
    (void)state;
    struct traced first = trace_program(log_number, &(int){1});
    struct traced same = trace_program(log_number, &(int){1});
    struct traced other = trace_program(log_number, &(int){2});
    assert_null(report_difference(first.report, same.report));
    assert_contains_in_order(free_at_exit(report_difference(first.report, other.report)),
                             "two runs of one schedule differ at event ",
                             "\nfirst run: at 1s, main: log: 1\nsecond run: at 1s, main: log: 2");
    same.trace->digest++;
    assert_contains(free_at_exit(report_difference(first.report, same.report)), "were cut");
    same.trace->whole_count = --same.trace->count;
    assert_contains(free_at_exit(report_difference(first.report, same.report)),
                    "second run: it has ended");
    tell_and_free(first);
    tell_and_free(same);
    tell_and_free(other);
}

static void test_real_times_are_rounded_to_suit_the_run(void **state) {
    (void)state;
    const sl_time ends[] = {3000123456, 512345};
    const char *const logs[] = {"3s  thread#1  x\n", "0.0005123s  thread#1  x\n"};
    for (size_t i = 0; i < 2; i++) {
        struct trace *trace = trace_new();
        const sl_trace_event log = {
            .kind = SL_TRACE_LOG, .time = ends[i], .thread = 1, .text = "x"};
        trace->observer.notify(trace->observer.context, &log);
        struct report_source source = {.trace = trace, .real_times = true};
        assert_string_equal(tell_and_free((struct traced){trace, report_new(&source)}).log,
                            logs[i]);
    }
}

static void test_an_empty_trace(void **state) {
    (void)state;
    struct trace *trace = trace_new();
    struct report *report = report_new(&(struct report_source){.trace = trace});
    report_add_finding(report, FINDING_CRASH, "at once");
    struct told told = tell_and_free((struct traced){trace, report});
    assert_string_equal(told.findings, "crash: at once\n");
    assert_string_equal(told.story, "");
    assert_string_equal(told.chrome, "{\"traceEvents\":[\n]}\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_log_has_time_thread_and_line_in_columns),
        cmocka_unit_test(test_the_story_follows_a_cancel_across_loops),
        cmocka_unit_test(test_the_story_tells_of_shared_objects),
        cmocka_unit_test(test_a_long_story_keeps_its_start_and_its_end),
        cmocka_unit_test(test_any_bytes_stay_text),
        cmocka_unit_test(test_findings_of_code_without_places),
        cmocka_unit_test(test_a_permit_that_another_released_is_not_held),
        cmocka_unit_test(test_the_first_difference_in_words),
        cmocka_unit_test(test_real_times_are_rounded_to_suit_the_run),
        cmocka_unit_test(test_an_empty_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
