/* The planted bugs that need no sanitizer. tools/with_tools.c has the others. */
#include "harness/user_program.h"

#define PLANTED "programs/planted"
#define LINE(mark) marked_line("planted", mark)

static void double_completion(void **state) {
    (void)state;
    assert_planted(PLANTED, "double_completion", "", "assertion: ", LINE("second completion"));
}

static void exploring_finds_and_replays_too(void **state) {
    (void)state;
    assert_planted(PLANTED, "double_completion", "EXPLORE=1", "assertion: ");
    assert_planted(PLANTED, "aborts", "EXPLORE=1", "crash: ", LINE("abort"));
}

static void value_leaked_by_a_cancel(void **state) {
    (void)state;
    assert_planted(PLANTED, "leaked_value", "", "leak: ", LINE("lost value"));
}

static void lock_order_deadlock(void **state) {
    (void)state;
    assert_planted(PLANTED, "lock_order", "", "deadlock: ", LINE("second mutex"));
}

static void lost_wakeup(void **state) {
    (void)state;
    assert_planted(PLANTED, "lost_wakeup", "", "deadlock: ", "ready", LINE("endless wait"));
}

static void state_left_over_between_runs(void **state) {
    (void)state;
    assert_planted(PLANTED, "leftover_state", "", "nondeterminism: ", "0.03s");
}

static void stack_overflow_names_its_task(void **state) {
    (void)state;
    assert_planted(PLANTED, "stack_overflow", "",
                   "crash: stack overflow in task parser on loop main, which has 128 KiB",
                   "descend");
}

static void null_pointer(void **state) {
    (void)state;
    assert_planted(PLANTED, "null_pointer", "", "crash: ", LINE("NULL"));
}

static void abort_gives_its_line(void **state) {
    (void)state;
    assert_planted(PLANTED, "aborts", "", "crash: abort was called", "task main", LINE("abort"));
}

static void watchdog_stops_a_real_mutex(void **state) {
    (void)state;
    assert_planted(PLANTED, "really_blocks", "SUBLOOP_WATCHDOG=300ms",
                   "livelock: the watchdog stopped task other on loop net", LINE("real mutex"));
}

static void watchdog_stops_a_spin(void **state) {
    (void)state;
    assert_planted(PLANTED, "spins", "SUBLOOP_WATCHDOG=300ms", "livelock: the watchdog",
                   "in spins");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(double_completion),
        cmocka_unit_test(exploring_finds_and_replays_too),
        cmocka_unit_test(value_leaked_by_a_cancel),
        cmocka_unit_test(lock_order_deadlock),
        cmocka_unit_test(lost_wakeup),
        cmocka_unit_test(state_left_over_between_runs),
        cmocka_unit_test(stack_overflow_names_its_task),
        cmocka_unit_test(null_pointer),
        cmocka_unit_test(abort_gives_its_line),
        cmocka_unit_test(watchdog_stops_a_real_mutex),
        cmocka_unit_test(watchdog_stops_a_spin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
