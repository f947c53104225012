/* C tests under sanitizers, gcov and gdb, and their use of memory, which no such tool may blur. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/user_program.h"

#define LINE(mark) marked_line("planted", mark)

static void use_after_free_following_a_timeout(void **state) {
    (void)state;
    assert_planted("tools/planted-asan", "use_after_free", "", "crash: ", "heap-use-after-free",
                   LINE("late write"), "task reader on loop net");
}

static void malloc_leaked_by_a_cancel(void **state) {
    (void)state;
    assert_planted("tools/planted-asan", "leaked_malloc", "", "leak: ", LINE("lost block"));
}

static void undefined_behaviour_fails_whether_or_not_it_is_fatal(void **state) {
    (void)state;
    assert_planted("tools/planted-asan", "signed_overflow", "", "about to add",
                   "crash: ", LINE("too big"));
    assert_planted("tools/planted-ubsan", "signed_overflow", "", "crash: ", LINE("too big"));
}

static void abandoned_runs_do_not_upset_asan(void **state) {
    (void)state;
    const char *fake_stacks = "SUBLOOP_KEEP_GOING=1 ASAN_OPTIONS=detect_stack_use_after_return=1";
    struct ran ran = run_in(scratch_folder(), fake_stacks, "tools/planted-asan lock_order");
    assert_contains(ran.out, "deadlock: ");
    assert_lacks(ran.out, "Sanitizer");
    assert_planted("tools/planted-asan", "stack_overflow", "", "stack overflow in task parser");
}

static void unguarded_counter_shared_by_two_loops(void **state) {
    (void)state;
    assert_planted("tools/planted-tsan", "unguarded_counter", "", "data_race: ", LINE("unguarded"),
                   "'left'");
}

static void crashes_and_hangs_are_told_under_tsan(void **state) {
    (void)state;
    assert_planted("tools/planted-tsan", "aborts", "", "crash: abort was called", LINE("abort"));
    assert_planted("tools/planted-tsan", "null_pointer", "", "crash: a NULL pointer", LINE("NULL"));
    assert_planted("tools/planted-tsan", "spins", "SUBLOOP_WATCHDOG=1s", "livelock: the watchdog");
}

static void what_the_api_orders_is_no_race(void **state) {
    (void)state;
    assert_exit(run_in(scratch_folder(), "", "tools/orderly-tsan"), 0);
    assert_exit(run_in(scratch_folder(), "", "tools/orderly-tsan threads"), 0);
}

static void nothing_else_hides_a_race(void **state) {
    (void)state;
    assert_exit(run_in(scratch_folder(), "", "tools/orderly-tsan unordered"), 0);
}

static unsigned long count_at(const char *listing, const char *mark) {
    const char *line = strstr(listing, formatted("MARK: %s */", mark));
    assert_non_null(line);
    while (line[-1] != '\n')
        line--;
    return strtoul(line, NULL, 10);
}

static void check_counts(const char *program) {
    const char *data = built_path(formatted("tests/harness/tools/%s.gcda", program));
    remove(data);
    struct ran ran = run_in(scratch_folder(), "", formatted("tools/%s", program));
    assert_exit(ran, 0);
    char *rest = NULL;
    unsigned long runs = strtoul(ran.out, &rest, 10), rare = strtoul(rest, NULL, 10);
    assert_true(runs >= 1000 && rare > 0);

    struct ran gcov = RUN_SHELL("$GCOV -t %s", data);
    assert_int_equal(count_at(gcov.out, "before"), 1);
    assert_int_equal(count_at(gcov.out, "each run"), runs);
    assert_int_equal(count_at(gcov.out, "some runs"), rare);
    assert_int_equal(count_at(gcov.out, "crashes"), 1);
    assert_int_equal(count_at(gcov.out, "after"), 1);
}

static void coverage_counts_each_execution_once(void **state) {
    (void)state;
    check_counts("counted-static");
    check_counts("counted-shared");
}

static void a_replay_under_gdb_stays_in_its_process(void **state) {
    (void)state;
    const char *folder = scratch_folder();
    struct ran found = run_in(folder, "", "programs/planted double_completion");
    const char *gdb = formatted("%s gdb -q -batch -nx -iex 'set debuginfod enabled off' "
                                "-ex 'break sl_test_fail' -ex run -ex backtrace --args",
                                replay_setting(found.out));
    struct ran ran = run_in(folder, gdb, "programs/planted double_completion");
    assert_contains_in_order(ran.out, "Breakpoint 1,", "#1", "in answer",
                             LINE("second completion"));
    assert_lacks(ran.out, "Detaching");
    assert_lacks(ran.out, "corrupt stack");
}

static void an_error_under_valgrind_fails_its_run(void **state) {
    (void)state;
    const char *valgrind = "SUBLOOP_RUNS=16 SUBLOOP_JOBS=1 valgrind -q";
    struct ran ran = run_in(scratch_folder(), valgrind, "programs/planted use_after_free");
    assert_exit(ran, 1);
    assert_contains_in_order(ran.out, "Invalid write", "crash: Valgrind reported",
                             "SUBLOOP_REPLAY=");
    assert_exit(run_in(scratch_folder(), valgrind, "programs/planted use_after_free fixed"), 0);
}

struct footprint {
    long warm_kib, most_kib, workers;
};

static struct footprint footprint_of(const char *command) {
    struct ran ran = run_in(scratch_folder(), "", command);
    assert_exit(ran, 0);
    struct footprint seen;
    seen.warm_kib = strtol(ran.out, &ran.out, 10);
    seen.most_kib = strtol(ran.out, &ran.out, 10);
    seen.workers = strtol(ran.out, NULL, 10);
    return seen;
}

static void abandoned_runs_leave_memory_flat(void **state) {
    (void)state;
    struct footprint seen = footprint_of("programs/abandoning");
    assert_int_equal(seen.workers, 1);
    assert_in_range(seen.most_kib, 1, seen.warm_kib + 512); /* 5 bytes a run */
}

static void workers_that_lose_memory_are_replaced(void **state) {
    (void)state;
    struct footprint seen = footprint_of("programs/abandoning losing"); /* 1.6 GB in all */
    assert_true(seen.workers > 1);
    assert_in_range(seen.most_kib, 1, 400 * 1024);
}

/* With an argument, it runs only the first group. */
int main(int argc, char **argv) {
    (void)argv;
    const struct CMUnitTest sanitizers[] = {
        cmocka_unit_test(use_after_free_following_a_timeout),
        cmocka_unit_test(malloc_leaked_by_a_cancel),
        cmocka_unit_test(undefined_behaviour_fails_whether_or_not_it_is_fatal),
        cmocka_unit_test(abandoned_runs_do_not_upset_asan),
        cmocka_unit_test(unguarded_counter_shared_by_two_loops),
        cmocka_unit_test(crashes_and_hangs_are_told_under_tsan),
        cmocka_unit_test(what_the_api_orders_is_no_race),
        cmocka_unit_test(nothing_else_hides_a_race),
    };
    const struct CMUnitTest others[] = {
        cmocka_unit_test(coverage_counts_each_execution_once),
        cmocka_unit_test(a_replay_under_gdb_stays_in_its_process),
        cmocka_unit_test(an_error_under_valgrind_fails_its_run),
        cmocka_unit_test(abandoned_runs_leave_memory_flat),
        cmocka_unit_test(workers_that_lose_memory_are_replaced),
    };
    return cmocka_run_group_tests(sanitizers, NULL, NULL) +
           (argc > 1 ? 0 : cmocka_run_group_tests(others, NULL, NULL));
}
