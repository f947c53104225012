/* Small programs that plant each finding, and its near miss, under the checker alone. */
#include "check/checker.h"
#include "check/observers.h"
#include "support/support.h"

static struct simulator *sim;
static struct checker checker;

static int set_up(void **state) {
    (void)state;
    sim = simulator_new();
    checker_init(&checker, false);
    return sim ? 0 : -1;
}

static int tear_down(void **state) {
    (void)state;
    checker_destroy(&checker);
    simulator_free(sim);
    return 0;
}

static void ignore_error(void *context, const char *name, int status) {
    (void)context, (void)name, (void)status;
}

static finding_set findings_of(sl_task_fn main_task, const void *arg) {
    struct seeded_chooser seeded;
    const struct program program = {
        main_task,
        (void *)arg,
        {.observer = &checker.observer, .on_unhandled_error = ignore_error}};
    seeded_chooser_init(&seeded, 0, true);
    checker_reset(&checker);
    return checker_finish(&checker, simulator_run(sim, &program, &seeded.chooser,
                                                  &(struct sim_settings){0, 1000, 0}));
}

#define ONLY(kind) FINDING_BIT(FINDING_##kind)

struct result {
    int status;
    int64_t value;
    bool awaited;
    const char *name;
};

static int give_result(void *arg, sl_value *out) {
    const struct result *result = arg;
    *out = sl_number(result->value);
    return result->status;
}

static int spawn_result(void *arg, sl_value *out) {
    const struct result *result = arg;
    sl_future *task = NULL;
    int status = sl_spawn(give_result, arg, &(sl_task_options){.name = result->name}, &task);
    if (status == SL_OK)
        status = result->awaited ? sl_await(task, out) : sl_sleep(1);
    sl_future_release(task);
    return status == result->status ? SL_OK : status;
}

static void test_an_error_is_unhandled_unless_it_is_awaited(void **state) {
    (void)state;
    assert_int_equal(findings_of(spawn_result, &(struct result){.status = 5}),
                     ONLY(UNHANDLED_ERROR));
    assert_int_equal(findings_of(spawn_result, &(struct result){.status = 5, .awaited = true}), 0);
}

static void test_a_result_is_lost_unless_it_is_awaited_or_zero(void **state) {
    (void)state;
    assert_int_equal(findings_of(spawn_result, &(struct result){.value = 7}), ONLY(LOST_RESULT));
    assert_int_equal(findings_of(spawn_result, &(struct result){.value = 7, .awaited = true}), 0);
    assert_int_equal(findings_of(spawn_result, &(struct result){.value = 0}), 0);
}

static void test_main_may_end_with_a_value_but_not_with_an_error_or_cancelled(void **state) {
    (void)state;
    assert_int_equal(findings_of(give_result, &(struct result){.value = 7}), 0);
    assert_int_equal(findings_of(give_result, &(struct result){.status = 5}),
                     ONLY(UNHANDLED_ERROR));
    assert_int_equal(findings_of(give_result, &(struct result){.status = SL_ECANCELED}),
                     ONLY(UNHANDLED_ERROR));
}

static void hear(sl_trace_event event) {
    assert_true(checker.observer.kinds & SL_TRACE_BIT(event.kind));
    checker.observer.notify(checker.observer.context, &event);
}

static void test_an_injected_cancel_excuses_only_a_cancelled_main(void **state) {
    (void)state;
    checker_reset(&checker);
    hear((sl_trace_event){.kind = SL_TRACE_CANCEL_INJECTED});
    assert_true(checker.cancel_injected);
    assert_int_equal(checker_finish(&checker, (struct sim_ending){SL_OK, SL_ECANCELED}), 0);
    assert_int_equal(checker_finish(&checker, (struct sim_ending){SL_OK, SL_ETIMEOUT}),
                     ONLY(UNHANDLED_ERROR));
    checker_reset(&checker);
    assert_false(checker.cancel_injected);
    assert_int_equal(checker_finish(&checker, (struct sim_ending){SL_EHALTED, SL_EHALTED}), 0);
}

static int sleep_for(void *duration, sl_value *out) {
    (void)out;
    return sl_sleep(*(sl_duration *)duration);
}

static int yield_often(void *times, sl_value *out) {
    int status = SL_OK;
    (void)out;
    for (int i = 0; i < *(int *)times && status == SL_OK; i++)
        status = sl_yield();
    return status;
}

static void test_deadlock_and_livelock(void **state) {
    (void)state;
    assert_int_equal(findings_of(sleep_for, &(sl_duration){SL_FOREVER}), ONLY(DEADLOCK));
    assert_int_equal(findings_of(sleep_for, &(sl_duration){SL_SECONDS(3600)}), 0);
    assert_int_equal(findings_of(yield_often, &(int){2000}), ONLY(LIVELOCK));
    assert_int_equal(findings_of(yield_often, &(int){500}), 0);
}

static int make_lock(void *frees, sl_value *out) {
    sl_lock *lock = NULL;
    int status = sl_lock_new("lock", &lock);
    (void)out;
    if (frees)
        sl_lock_free(lock);
    return status;
}

static void test_a_handle_that_is_never_released_is_a_leak(void **state) {
    (void)state;
    assert_int_equal(findings_of(make_lock, NULL), ONLY(LEAK));
    assert_int_equal(findings_of(make_lock, "frees"), 0);
}

static int cancel_before_start(void *arg, sl_value *out) {
    sl_future *task = NULL;
    int status = sl_spawn(sleep_for, arg, NULL, &task);
    (void)out;
    if (status == SL_OK)
        status = sl_cancel(task);
    sl_future_release(task);
    return status;
}

static void test_edge_cases_are_those_of_the_latest_run(void **state) {
    (void)state;
    findings_of(cancel_before_start, &(sl_duration){1});
    assert_int_equal(checker.edge_cases, (uint64_t)1 << SL_EDGE_CANCEL_BEFORE_START);
    findings_of(sleep_for, &(sl_duration){1});
    assert_int_equal(checker.edge_cases, 0);
}

/* ---- Starved timeouts, from events alone ---- */

enum {
    LOOP = 1,
    OTHER_LOOP
};

static void hold(sl_id thread, sl_id task, sl_time from, sl_time to) {
    hear((sl_trace_event){
        .kind = SL_TRACE_HELD, .thread = thread, .task = task, .number = from, .time = to});
}

static bool is_starved(sl_id thread, sl_time deadline) {
    checker.findings = 0;
    hear((sl_trace_event){
        .kind = SL_TRACE_TIMED_OUT, .thread = thread, .number = deadline, .time = 1000000});
    return checker.findings == ONLY(STARVED_TIMEOUT);
}

static void test_a_deadline_must_pass_while_its_own_loop_is_held(void **state) {
    (void)state;
    checker_reset(&checker);
    hold(LOOP, 10, 100, 200);
    hold(OTHER_LOOP, 11, 0, 500);
    hold(LOOP, 10, 300, 400);
    hold(LOOP, 12, 400, 500);
    const sl_time starved[] = {101, 199, 301, 400, 499};
    const sl_time spared[] = {0, 99, 100, 200, 250, 300, 500, 501};
    for (size_t i = 0; i < COUNT_OF(starved); i++)
        assert_true(is_starved(LOOP, starved[i]));
    for (size_t i = 0; i < COUNT_OF(spared); i++)
        assert_false(is_starved(LOOP, spared[i]));
    assert_false(is_starved(99, 150));
    checker_reset(&checker);
    assert_false(is_starved(LOOP, 150));
}

static void test_memory_is_flat_though_each_run_has_new_threads(void **state) {
    (void)state;
    for (sl_id run = 0; run < 5000; run++) {
        checker_reset(&checker);
        hold(2 * run + 1, 0, 0, 10);
        hold(2 * run + 2, 0, 20, 30);
        assert_true(is_starved(2 * run + 1, 5));
        assert_false(is_starved(2 * run + 2, 5));
    }
    assert_true(checker.holds.list_capacity < 1000);
}

/* ---- Signatures ---- */

static uint64_t signature_of(sl_task_fn main_task, const void *arg) {
    return checker_signature(&checker, findings_of(main_task, arg));
}

static void test_signatures_tell_errors_apart_but_not_numbered_names(void **state) {
    (void)state;
    uint64_t first = signature_of(spawn_result, &(struct result){.status = 5, .name = "job0"});
    assert_int_not_equal(first, 0);
    assert_int_equal(first,
                     signature_of(spawn_result, &(struct result){.status = 5, .name = "job17"}));
    assert_int_not_equal(first,
                         signature_of(spawn_result, &(struct result){.status = 6, .name = "job0"}));
    assert_int_not_equal(
        first, signature_of(spawn_result, &(struct result){.status = 5, .name = "other"}));
    assert_int_equal(signature_of(spawn_result, &(struct result){.status = SL_OK}), 0);
    assert_int_not_equal(checker_signature(&checker, ONLY(CRASH)),
                         checker_signature(&checker, ONLY(DATA_RACE)));
}

static int fail_at(void *place, sl_value *out) {
    (void)out;
    *sl_place_slot() = place;
    sl_trace_text(SL_TRACE_ASSERTION_FAILED, "x == 1");
    return SL_OK;
}

static void test_an_assertion_is_known_by_its_line_wherever_the_file_is(void **state) {
    (void)state;
    const sl_place here = {"a/test.c", "run", NULL, 10};
    const sl_place moved = {"b/test.c", "run", NULL, 10};
    const sl_place next = {"a/test.c", "run", NULL, 11};
    assert_int_equal(findings_of(fail_at, &here), ONLY(ASSERTION));
    assert_int_equal(signature_of(fail_at, &here), signature_of(fail_at, &moved));
    assert_int_not_equal(signature_of(fail_at, &here), signature_of(fail_at, &next));
}

/* Each character is a waiter: a digit is the line at which one waits for a lock, and "f" waits for
 * a future. */
static uint64_t signature_of_deadlock(const char *waiters) {
    checker_reset(&checker);
    for (; *waiters; waiters++) {
        const sl_place place = {.function = "run", .line = (unsigned)*waiters};
        hear((sl_trace_event){.kind = SL_TRACE_STUCK,
                              .number = *waiters == 'f' ? SL_WAIT_FUTURE : SL_WAIT_PERMIT,
                              .place = &place});
    }
    return checker_signature(
        &checker, checker_finish(&checker, (struct sim_ending){SL_EDEADLOCK, SL_EDEADLOCK}));
}

static void test_a_deadlock_is_known_by_its_culprits_in_any_order(void **state) {
    (void)state;
    assert_int_equal(signature_of_deadlock("12"), signature_of_deadlock("f21f1"));
    assert_int_not_equal(signature_of_deadlock("12"), signature_of_deadlock("13"));
    assert_int_not_equal(signature_of_deadlock("f"), signature_of_deadlock(""));
}

/* ---- Observers ---- */

static void count(void *counter, const sl_trace_event *event) {
    (void)event;
    ++*(int *)counter;
}

static void test_joined_observers_each_hear_their_own_kinds(void **state) {
    (void)state;
    int logs = 0;
    int both = 0;
    const sl_observer first = {SL_TRACE_BIT(SL_TRACE_LOG), count, &logs};
    const sl_observer second = {first.kinds | SL_TRACE_BIT(SL_TRACE_MARK), count, &both};
    struct observer_pair pair;
    assert_ptr_equal(observers_join(&pair, &first, NULL), &first);
    assert_ptr_equal(observers_join(&pair, NULL, &second), &second);
    const sl_observer *joined = observers_join(&pair, &first, &second);
    assert_int_equal(joined->kinds, second.kinds);
    joined->notify(joined->context, &(sl_trace_event){.kind = SL_TRACE_LOG});
    joined->notify(joined->context, &(sl_trace_event){.kind = SL_TRACE_MARK});
    assert_int_equal(logs, 1);
    assert_int_equal(both, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_error_is_unhandled_unless_it_is_awaited),
        cmocka_unit_test(test_a_result_is_lost_unless_it_is_awaited_or_zero),
        cmocka_unit_test(test_main_may_end_with_a_value_but_not_with_an_error_or_cancelled),
        cmocka_unit_test(test_an_injected_cancel_excuses_only_a_cancelled_main),
        cmocka_unit_test(test_deadlock_and_livelock),
        cmocka_unit_test(test_a_handle_that_is_never_released_is_a_leak),
        cmocka_unit_test(test_edge_cases_are_those_of_the_latest_run),
        cmocka_unit_test(test_a_deadline_must_pass_while_its_own_loop_is_held),
        cmocka_unit_test(test_memory_is_flat_though_each_run_has_new_threads),
        cmocka_unit_test(test_signatures_tell_errors_apart_but_not_numbered_names),
        cmocka_unit_test(test_an_assertion_is_known_by_its_line_wherever_the_file_is),
        cmocka_unit_test(test_a_deadlock_is_known_by_its_culprits_in_any_order),
        cmocka_unit_test(test_joined_observers_each_hear_their_own_kinds),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
