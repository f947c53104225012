/* Deadlocks and livelocks in words. */
#include "report/told.h"

static const char *locking(const char *first, const char *second) {
    return formatted("loops: [sub]\n"
                     "locks: [a, b]\n"
                     "coroutines:\n"
                     "  main:\n"
                     "  - {spawn: one, as: first}\n"
                     "  - {submit: other, loop: sub, as: second}\n"
                     "  - gather: [first, second]\n"
                     "  one: [{hold: a, do: [sleep: 1s, {hold: b, do: []}]}]\n"
                     "  other: [{hold: %s, do: [sleep: 1s, {hold: %s, do: []}]}]\n",
                     first, second);
}

static void test_locks_in_opposite_orders(void **state) {
    (void)state;
    assert_string_equal(tell_of(locking("b", "a")).findings,
                        "deadlock: nothing can move at 1s; the cycle is first -> second -> first\n"
                        "  first on loop main waits for lock b, held by second\n"
                        "    at t.yaml:8 in one: hold: b\n"
                        "  second on loop sub waits for lock a, held by first\n"
                        "    at t.yaml:9 in other: hold: a\n"
                        "  main on loop main waits for first and future second\n"
                        "    at t.yaml:7 in main: gather: [first, second]\n");
    assert_string_equal(tell_of(locking("a", "b")).findings, "");
}

static void test_a_cycle_through_a_thread_a_mutex_and_a_blocked_loop(void **state) {
    (void)state;
    const char *scenario = "mutexes: [m]\n"
                           "events: [go]\n"
                           "coroutines:\n"
                           "  main:\n"
                           "  - {spawn: [{hold: m, do: [sleep: 2s]}], as: holder}\n"
                           "  - {spawn: [await: go], as: bystander}\n"
                           "  - {thread: [block: 1s, {hold: m, do: []}], as: outsider}\n"
                           "  - sleep: 1s\n"
                           "  - result: outsider\n";
    assert_contains_in_order(
        tell_of(scenario).findings, "the cycle is main -> thread outsider -> holder -> main\n",
        "main on loop main blocks on job outsider, which comes from thread outsider\n",
        "thread outsider blocks on mutex m, held by holder\n",
        "holder on loop main needs loop main, held by main\n    at t.yaml:5 in main: sleep: 2s\n",
        "bystander on blocked loop main waits for event go\n");
}

static const char *calling_back(void) {
    return "loops: [sub]\n"
           "coroutines:\n"
           "  main: [{submit: back, loop: sub, as: outer}, result: outer]\n"
           "  back: [{submit: [log: never], loop: main, as: inner}, await: inner]\n";
}

static void test_a_task_that_its_blocked_loop_never_made(void **state) {
    (void)state;
    const char *line = "outer on loop sub waits for future inner, which comes from task inner, "
                       "which needs loop main, held by main\n";
    assert_contains_in_order(tell_of(calling_back()).findings,
                             "the cycle is main -> outer -> main\n", line);
    assert_contains(tell_with(calling_back(), (struct telling){.real_threads = true}).findings,
                    line);
}

static void test_waits_without_a_cycle(void **state) {
    (void)state;
    const char *findings = tell_of("queues: {q: 1, full: 1}\n"
                                   "futures: {f: shared}\n"
                                   "semaphores: {s: 2}\n"
                                   "coroutines:\n"
                                   "  main:\n"
                                   "  - group:\n"
                                   "    - {spawn: [{hold: s, do: []}], as: gone}\n"
                                   "    - {spawn: [{hold: s, do: [get: q]}], as: a}\n"
                                   "    - {spawn: [{hold: s, do: [await: f]}], as: b}\n"
                                   "    - {spawn: [{hold: s, do: []}], as: c}\n"
                                   "    - {spawn: [sleep: forever], as: d}\n"
                                   "    - {spawn: [put: full, put: full], as: e}\n")
                               .findings;
    assert_contains_in_order(findings, "deadlock: nothing can move at 0s\n",
                             "main on loop main waits for a, b, c, d and 1 more\n",
                             "a on loop main waits for an item from queue q\n",
                             "b on loop main waits for future f, which is pending\n",
                             "c on loop main waits for semaphore s, held by a and b\n",
                             "d on loop main sleeps for ever\n",
                             "e on loop main waits for room in queue full\n");
}

static void test_a_task_that_waits_for_its_own_lock(void **state) {
    (void)state;
    assert_contains_in_order(
        tell_of("locks: [a]\ncoroutines:\n  main: [{hold: a, do: [{hold: a, do: []}]}]\n").findings,
        "the cycle is main -> main\n", "main on loop main waits for lock a, held by main\n");
}

static void test_the_end_of_the_program_waits_for_a_loop(void **state) {
    (void)state;
    assert_contains_in_order(
        tell_of("loops: [sub]\nevents: [go]\ncoroutines:\n"
                "  main: [{submit: [protect: [await: go]], loop: sub, as: stubborn}, sleep: 1s]\n")
            .findings,
        "loop main waits for the end of loop sub, which still has stubborn\n",
        "stubborn on loop sub waits for event go\n");
}

static void test_the_end_of_the_program_waits_for_a_thread(void **state) {
    (void)state;
    assert_contains_in_order(
        tell_of("futures: {f: shared, g: shared}\ncoroutines:\n"
                "  main: [{chain: f, to: g}, {chain: g, to: f}, {thread: [result: f], as: t}]\n")
            .findings,
        "nothing can move at 0s\n", "loop main waits for the end of thread t\n",
        "thread t blocks on future f, which comes from future g");
}

static void test_a_lock_handed_to_a_task_whose_loop_is_blocked(void **state) {
    (void)state;
    const char *scenario = "loops: [sub]\n"
                           "locks: [a]\n"
                           "coroutines:\n"
                           "  main:\n"
                           "  - hold: a\n"
                           "    do:\n"
                           "    - {spawn: [{hold: a, do: []}], as: served}\n"
                           "    - sleep: 1s\n"
                           "  - {submit: [{hold: a, do: []}], loop: sub, as: late}\n"
                           "  - result: late\n";
    assert_contains_in_order(tell_of(scenario).findings,
                             "the cycle is main -> late -> served -> main\n",
                             "late on loop sub waits for lock a, held by served\n",
                             "served on loop main needs loop main, held by main\n");
}

static void test_a_job_blocks_on_one_queued_behind_it(void **state) {
    (void)state;
    const char *scenario = "coroutines:\n"
                           "  main: [{executor: split, as: whole}, await: whole]\n"
                           "  split: [{executor: [log: x], as: part}, result: part]\n";
    assert_contains_in_order(
        tell_of(formatted("workers: 1\n%s", scenario)).findings,
        "the cycle is thread executor -> thread executor\n",
        "thread executor blocks on job part, which is queued behind thread executor\n",
        "main on loop main waits for job whole, which comes from thread executor\n");
    assert_string_equal(tell_of(formatted("workers: 2\n%s", scenario)).findings, "");
}

static void test_a_long_cycle_is_told_briefly(void **state) {
    (void)state;
    const char *findings =
        tell_of("locks: [a]\n"
                "coroutines:\n"
                "  main:\n"
                "  - hold: a\n"
                "    do:\n"
                "    - {spawn: [{hold: a, do: []}], as: t0}\n"
                "    - for: i\n"
                "      in: 1..2000\n"
                "      do: [{let: {j: $i - 1}}, {spawn: [await: t$j], as: t$i}]\n"
                "    - await: t2000\n")
            .findings;
    assert_contains(findings, "the cycle is main -> t2000 -> t1999 -> ");
    assert_contains(findings, " -> t1990 -> 1990 more -> main\n");
    assert_contains(findings, "\n  and 1990 more\n");
    assert_int_equal(occurrences(findings, "\n"), 26);
}

static void test_a_livelock_names_who_spins_first(void **state) {
    (void)state;
    const char *scenario = "events: [go]\n"
                           "coroutines:\n"
                           "  main:\n"
                           "  - {spawn: [{while: 1, do: [sleep: 1ms]}], as: spinner}\n"
                           "  - await: go\n";
    struct told told =
        tell_with(scenario, (struct telling){.max_steps = 40000, .trace_limit = 30000});
    assert_contains_in_order(told.findings, "livelock: the run was still going at ",
                             "at its limit of 40000 steps", "\n  spinner on loop main ",
                             "at t.yaml:4 in main: sleep: 1ms\n",
                             "main on loop main waits for event go\n", "the trace was cut at");
    assert_contains(told.html, "the timeline of this livelock was cut at");
    assert_contains(told.html, "at the end, waits for event go");
    assert_lacks(told.html, "sleeps until 9s");
    assert_contains(told.story, "sleeps until 9s");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_locks_in_opposite_orders),
        cmocka_unit_test(test_a_cycle_through_a_thread_a_mutex_and_a_blocked_loop),
        cmocka_unit_test(test_a_task_that_its_blocked_loop_never_made),
        cmocka_unit_test(test_waits_without_a_cycle),
        cmocka_unit_test(test_a_task_that_waits_for_its_own_lock),
        cmocka_unit_test(test_the_end_of_the_program_waits_for_a_loop),
        cmocka_unit_test(test_the_end_of_the_program_waits_for_a_thread),
        cmocka_unit_test(test_a_lock_handed_to_a_task_whose_loop_is_blocked),
        cmocka_unit_test(test_a_job_blocks_on_one_queued_behind_it),
        cmocka_unit_test(test_a_long_cycle_is_told_briefly),
        cmocka_unit_test(test_a_livelock_names_who_spins_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
