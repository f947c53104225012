/* sl_test_run and the fields of sl_test. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subloop/test.h>
#include <sys/mman.h>

#include "support/support.h"

#define TASK(name)                                                                                 \
    static int name(void *state __attribute__((unused)), sl_value *out __attribute__((unused)))
#define CHECK_TEST(verdict, ...) checked(verdict, (sl_test){.name = "test", .main = __VA_ARGS__})

/* Workers write here. */
static struct { atomic_long set_ups, tear_downs; } * seen;

static sl_test_result result;

static void checked(sl_test_verdict expected, sl_test test) {
    sl_test_result_free(&result);
    memset(seen, 0, sizeof *seen);
    if (!test.runs && !test.time && test.mode == SL_TEST_FUZZ)
        test.runs = 200;
    if (sl_test_run(&test, &result) != expected)
        fail_test_at(result.text, __FILE__, __LINE__);
}

TASK(nothing) {
    return SL_OK;
}

TASK(sleeps) {
    return sl_sleep(SL_SECONDS(1));
}

TASK(sometimes_waits_for_ever) {
    return sl_choose(2) ? sl_await(state, NULL) : SL_OK;
}

TASK(asserts_false) {
    SL_FAIL("the first failure");
}

static int make_future(void **state) {
    sl_future *future = NULL;
    SL_ASSERT(*state == NULL);
    SL_ASSERT_OK(sl_shared_future_new("never", &future));
    *state = future;
    seen->set_ups++;
    return 0;
}

static int release_future(void **state) {
    sl_future_release(*state);
    seen->tear_downs++;
    return 0;
}

static int refuse(void **state) {
    (void)state;
    return 7;
}

static int assert_in_fixture(void **state) {
    SL_ASSERT_OK(sl_future_peek(*state, NULL));
    return 0;
}

static int wait_in_set_up(void **state) {
    (void)state;
    return sl_sleep(1);
}

static void each_run_is_set_up_and_torn_down_however_it_ends(void **state) {
    (void)state;
    CHECK_TEST(SL_TEST_PASSED, sometimes_waits_for_ever, .setup = make_future,
               .teardown = release_future, .expect = "deadlock");
    assert_int_equal(result.runs, 200);
    assert_true(seen->set_ups >= 200);
    assert_int_equal(seen->tear_downs, seen->set_ups);
    CHECK_TEST(SL_TEST_FAILED, nothing, .setup = make_future);
    assert_string_equal(result.findings, "leak");
}

static void fixtures_can_fail_a_run(void **state) {
    (void)state;
    CHECK_TEST(SL_TEST_FAILED, nothing, .setup = refuse, .teardown = release_future);
    assert_contains(result.summary, "the set-up returned 7");
    assert_int_equal(seen->tear_downs, 0);
    CHECK_TEST(SL_TEST_FAILED, nothing, .teardown = refuse);
    assert_contains(result.summary, "the tear-down returned 7");
    CHECK_TEST(SL_TEST_FAILED, nothing, .teardown = assert_in_fixture);
    assert_contains(result.summary, "sl_future_peek(*state, NULL) gave");
    assert_int_equal(result.first_failure, 1);
    assert_true(file_exists(result.saved));
}

static void a_tear_down_does_not_bury_the_first_failure(void **state) {
    (void)state;
    CHECK_TEST(SL_TEST_FAILED, asserts_false, .teardown = assert_in_fixture);
    assert_contains(result.text, "the first failure");
    assert_lacks(result.text, "sl_future_peek");
}

static void fail_in_destructor(void *pointer) {
    (void)pointer;
    SL_FAIL("from a destructor");
}

TASK(leaves_a_value) {
    sl_value value;
    return sl_value_own(NULL, fail_in_destructor, &value);
}

static void an_assertion_after_the_threads_have_stopped_still_counts(void **state) {
    (void)state;
    CHECK_TEST(SL_TEST_FAILED, leaves_a_value);
    assert_contains(result.text, "from a destructor");
}

TASK(marks) {
    uint32_t drawn = sl_choose(3);
    sl_sometimes("reachable", drawn == 2);
    sl_sometimes("never\033true", drawn == 3 || state);
    return SL_OK;
}

TASK(marks_without_end) {
    char name[32];
    for (int i = 0; i < 5000; i++) {
        snprintf(name, sizeof name, "mark %d", i);
        sl_sometimes(name, true);
    }
    return SL_OK;
}

static void each_mark_must_be_met(void **state) {
    CHECK_TEST(SL_TEST_PASSED, marks, .state = state, .sometimes = " reachable ,");
    CHECK_TEST(SL_TEST_FAILED, marks, .sometimes = "reachable, a branch not taken");
    assert_contains_in_order(result.text, "mark \"a branch not taken\"", "mark \"never\\");
    assert_lacks(result.text, "reachable");
    assert_null(result.saved);
    CHECK_TEST(SL_TEST_INVALID, marks_without_end);
    assert_contains(result.summary, "more than 4096 different names");
}

TASK(ignores_a_cancel) {
    (void)!sl_sleep(SL_SECONDS(1));
    return SL_OK;
}

static void cancels_are_injected_and_findings_denied(void **state) {
    (void)state;
    CHECK_TEST(SL_TEST_PASSED, ignores_a_cancel, .deny = "swallowed_cancel");
    CHECK_TEST(SL_TEST_PASSED, ignores_a_cancel, .inject_cancel = true);
    assert_contains(result.text, "swallowed_cancel: ");
    CHECK_TEST(SL_TEST_FAILED, ignores_a_cancel, .inject_cancel = true, .deny = "swallowed_cancel",
               .mode = SL_TEST_EXPLORE);
    CHECK_TEST(SL_TEST_PASSED, sleeps, .inject_cancel = true, .setup = wait_in_set_up);
    CHECK_TEST(SL_TEST_FAILED, sleeps, .expect = "deadlock");
}

TASK(logs_a_choice) {
    sl_log("%u \xff", sl_choose(5));
    return sl_fault("disk") ? 3 : SL_OK;
}

TASK(sleeps_a_while) {
    return sl_sleep(sl_duration_between(0, SL_SECONDS(1)));
}

static void exploring_says_whether_it_was_complete(void **state) {
    (void)state;
    CHECK_TEST(SL_TEST_PASSED, logs_a_choice, .mode = SL_TEST_EXPLORE, .expect = "unhandled_error");
    assert_true(result.complete);
    assert_int_equal(result.runs, 10);
    assert_contains(result.text, "10 outcomes");
    CHECK_TEST(SL_TEST_INCOMPLETE, marks, .state = state, .mode = SL_TEST_EXPLORE, .runs = 1);
    assert_false(result.complete);
    CHECK_TEST(SL_TEST_PASSED, sleeps_a_while, .mode = SL_TEST_EXPLORE);
    assert_false(result.complete);
    assert_contains(result.text, "not complete");
}

TASK(yields_for_ever) {
    while (sl_yield() == SL_OK)
        continue;
    return SL_OK;
}

TASK(is_punctual) {
    SL_ASSERT_OK(sl_sleep(SL_SECONDS(1)));
    SL_ASSERT(sl_now() == SL_SECONDS(1));
    return SL_OK;
}

static void limits_and_jitter_reach_the_simulator(void **state) {
    (void)state;
    CHECK_TEST(SL_TEST_FAILED, yields_for_ever, .max_steps = 100);
    assert_string_equal(result.findings, "livelock");
    CHECK_TEST(SL_TEST_FAILED, sleeps, .max_time = SL_MILLISECONDS(1));
    assert_string_equal(result.findings, "livelock");
    CHECK_TEST(SL_TEST_PASSED, is_punctual);
    CHECK_TEST(SL_TEST_FAILED, is_punctual, .jitter = SL_MILLISECONDS(1));
}

TASK(exits) {
    if (sl_choose(3) == 2)
        exit(0);
    return SL_OK;
}

static void crash_here(void *arg) {
    (void)arg;
    abort();
}

TASK(crashes_in_a_callback) {
    return sl_call_soon(sl_loop_current(), crash_here, NULL);
}

TASK(crashing) {
    raise(SIGFPE);
    return SL_OK;
}

TASK(crashes_in_a_job) {
    return sl_execute(crashing, NULL, &(sl_task_options){.name = "hash"}, NULL);
}

TASK(crashes_in_an_unnamed_task) {
    return sl_wait_for_task(crashing, NULL, NULL, SL_FOREVER, NULL);
}

static int crash_in_fixture(void **state) {
    crash_here(state);
    return 0;
}

static void a_crash_names_what_was_running(void **state) {
    (void)state;
    CHECK_TEST(SL_TEST_FAILED, exits);
    assert_string_equal(result.findings, "crash");
    assert_non_null(result.saved);
    CHECK_TEST(SL_TEST_FAILED, crashes_in_a_callback);
    assert_contains(result.summary, "in a callback on loop main");
    CHECK_TEST(SL_TEST_FAILED, crashes_in_a_job);
    assert_contains(result.summary, "(signal 8) in thread hash");
    CHECK_TEST(SL_TEST_FAILED, crashes_in_an_unnamed_task);
    assert_contains(result.summary, "in an unnamed task on loop main");
    CHECK_TEST(SL_TEST_FAILED, nothing, .teardown = crash_in_fixture);
    assert_contains(result.summary, "in the clean-up after the run");
}

TASK(runs_a_test) {
    sl_test_result inner;
    SL_ASSERT(sl_test_run(&(sl_test){.name = "inner", .main = nothing}, &inner) == SL_TEST_INVALID);
    sl_test_result_free(&inner);
    return SL_OK;
}

static void misuse_is_refused(void **state) {
    (void)state;
    CHECK_TEST(SL_TEST_INVALID, NULL);
    CHECK_TEST(SL_TEST_INVALID, nothing, .mode = 9);
    CHECK_TEST(SL_TEST_INVALID, nothing, .time = -1);
    CHECK_TEST(SL_TEST_INVALID, nothing, .jobs = 5000);
    CHECK_TEST(SL_TEST_INVALID, nothing, .strategy = "luck");
    CHECK_TEST(SL_TEST_INVALID, nothing, .expect = "dedlock");
    assert_contains(result.summary, "\"dedlock\"");
    CHECK_TEST(SL_TEST_PASSED, runs_a_test, .runs = 1);
    checked(SL_TEST_INVALID, (sl_test){.name = "\xff", .main = nothing});
    sl_test_result_free(&result);
    assert_int_equal(sl_test_run(NULL, &result), SL_TEST_INVALID);
    sl_test_result_free(NULL);
}

static int share_memory(void **state) {
    (void)state;
    seen = mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return seen == MAP_FAILED || setenv("SUBLOOP_OUT", scratch_folder(), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_run_is_set_up_and_torn_down_however_it_ends),
        cmocka_unit_test(fixtures_can_fail_a_run),
        cmocka_unit_test(a_tear_down_does_not_bury_the_first_failure),
        cmocka_unit_test(an_assertion_after_the_threads_have_stopped_still_counts),
        cmocka_unit_test(each_mark_must_be_met),
        cmocka_unit_test(cancels_are_injected_and_findings_denied),
        cmocka_unit_test(exploring_says_whether_it_was_complete),
        cmocka_unit_test(limits_and_jitter_reach_the_simulator),
        cmocka_unit_test(a_crash_names_what_was_running),
        cmocka_unit_test(misuse_is_refused),
    };
    int failed = cmocka_run_group_tests(tests, share_memory, NULL);
    sl_test_result_free(&result);
    return failed;
}
