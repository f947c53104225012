/* Work sent to another loop: sl_submit and sl_run_on. */
#include "api/fixtures.h"

ON_BOTH(a_submission_gives_its_tasks_result) {
    sl_loop *sub = new_loop("sub");
    CHECK_EQUAL(number_from(SUBMIT(sub, .sleeps = BRIEF, .returns = 4)), 4);
    CHECK_STATUS(sl_await(SUBMIT(sub, .fails = BROKEN), NULL), BROKEN);
    CHECK_STATUS(sl_await(SUBMIT(sub, .fails = SL_ECANCELED), NULL), SL_ECANCELED);
}

ON_BOTH(a_submission_starts_an_iteration_after_a_spawn, .story = "spawned submitted") {
    sl_future *job = SUBMIT(sl_loop_current(), .name = "submitted");
    SPAWN(.name = "spawned");
    CHECK_OK(sl_await(job, NULL));
}

ON_BOTH(submissions_start_in_order_and_need_no_handle, .story = "a b c") {
    sl_loop *sub = new_loop("sub");
    struct worker *a = WORKER(.name = "a");
    CHECK_OK(sl_submit(sub, work, a, options_of(a), NULL));
    SUBMIT(sub, .name = "b");
    CHECK_OK(sl_await(SUBMIT(sub, .name = "c"), NULL));
}

ON_BOTH(cancelling_a_submission_ends_it_before_its_task, .story = "ended task:cancelled") {
    sl_loop *sub = new_loop("sub");
    sl_event *started = new_event();
    sl_future *job = SUBMIT(sub, .name = "task", .sets = started, .sleeps = SL_FOREVER);
    CHECK_OK(sl_event_wait(started));
    struct gate *gate = hold_loop(sub);
    CHECK_OK(sl_cancel(job));
    CHECK_STATUS(state_of(job), SL_ECANCELED);
    tell("ended");
    open_gate(gate);
    round_trip(sub);
}

ON_BOTH(a_submission_cancelled_before_it_arrives_never_starts) {
    sl_loop *sub = new_loop("sub");
    struct gate *gate = hold_loop(sub);
    CHECK_OK(sl_cancel(SUBMIT(sub, .name = "started")));
    open_gate(gate);
    round_trip(sub);
}

static void keep_task(UNUSED void *arg, sl_future *task) {
    tell("made-on-%s", sl_thread_name());
    CHECK_OK(sl_future_on_done(kept(sl_future_retain(task)), tell_result, word("task")));
}

ON_BOTH(on_task_sees_each_task_on_its_loop) {
    sl_loop *sub = new_loop("sub");
    const sl_task_options options = {.drop_arg = drop_worker, .on_task = keep_task};
    CHECK_OK(sl_submit(sub, work, WORKER(.returns = 1), &options, NULL));
    round_trip(sub);
    CHECK_STORY("made-on-sub task=1");
    CHECK_OK(sl_run_on_with(sub, work, WORKER(.returns = 2), &options, NULL));
    round_trip(sub);
    CHECK_STORY("made-on-sub task=2");
    CHECK_OK(sl_wait_for_task(work, WORKER(.returns = 3), &options, AMPLE, NULL));
    CHECK_STORY("made-on-main task=3");
}

TASK(double_in_place) {
    CHECK_OK(sl_yield());
    *(int *)arg *= 2;
    *out = sl_pointer(arg);
    return SL_OK;
}

ON_BOTH(run_on_may_use_the_callers_stack) {
    int number = 3;
    sl_value value;
    CHECK_OK(sl_run_on(new_loop("sub"), double_in_place, &number, &value));
    CHECK(value.pointer == &number);
    CHECK_OK(sl_run_on(sl_loop_current(), double_in_place, &number, NULL));
    CHECK_EQUAL(number, 12);
}

ON_BOTH(run_on_gives_an_error_and_no_value) {
    sl_value value = sl_number(1);
    CHECK_STATUS(RUN_ON(new_loop("sub"), &value, .returns_token = new_token(), .fails = BROKEN),
                 BROKEN);
    CHECK(value.number == 0 && value.owner == NULL);
}

struct errand {
    sl_loop *loop;
    struct worker *worker;
};

TASK(run_errand) {
    struct errand *errand = arg;
    return tell_status("caller", run_worker_on(errand->loop, errand->worker, out));
}

static int cancel_errand(struct worker *worker, sl_value *out) {
    struct errand errand = {new_loop("sub"), worker};
    worker->sets = new_event();
    sl_future *caller = spawn(run_errand, &errand);
    CHECK_OK(sl_event_wait(worker->sets));
    CHECK_OK(sl_cancel(caller));
    return sl_await(caller, out);
}

ON_BOTH(a_cancelled_run_on_waits_for_the_clean_up, .story = "remote:cancelled caller:cancelled") {
    CHECK_STATUS(
        cancel_errand(WORKER(.name = "remote", .sleeps = SL_FOREVER, .cleanup_yields = 5), NULL),
        SL_ECANCELED);
}

ON_BOTH(a_cancelled_run_on_loses_no_value, .story = "caller") {
    sl_value value;
    CHECK_OK(
        cancel_errand(WORKER(.sleeps = SL_FOREVER, .swallows_cancel = true, .returns = 4), &value));
    CHECK_EQUAL(value.number, 4);
}

ON_BOTH(a_cancelled_run_on_loses_no_error, .story = "caller:7") {
    CHECK_STATUS(
        cancel_errand(WORKER(.sleeps = SL_FOREVER, .swallows_cancel = true, .fails = BROKEN), NULL),
        BROKEN);
}

ON_BOTH(a_run_on_cancelled_before_it_arrives_never_starts, .story = "caller:cancelled") {
    struct errand errand = {new_loop("sub"), WORKER(.name = "remote")};
    struct gate *gate = hold_loop(errand.loop);
    sl_future *caller = spawn(run_errand, &errand);
    yield_times(1);
    CHECK_OK(sl_cancel(caller));
    settle();
    CHECK_STATUS(state_of(caller), PENDING);
    open_gate(gate);
    CHECK_STATUS(sl_await(caller, NULL), SL_ECANCELED);
}

ON_BOTH(a_cancel_that_races_the_remote_result_is_delivered_once, .seeds = 200) {
    sl_loop *sub = new_loop("sub");
    cancel_self();
    int status = RUN_ON(sub, NULL, .yields = 1);
    CHECK(status == SL_OK || status == SL_ECANCELED);
    CHECK_STATUS(sl_checkpoint(), status == SL_OK ? SL_ECANCELED : SL_OK);
}

struct relay {
    sl_loop *loops[2];
    int hops;
};

TASK(hop) {
    struct relay *relay = arg;
    if (relay->hops-- == 0)
        return tell_status("last", sl_sleep(SL_FOREVER));
    return sl_run_on(relay->loops[relay->hops % 2], hop, relay, NULL);
}

ON_SIMULATOR(a_timeout_reaches_through_many_hops, .story = "last:cancelled") {
    struct relay relay = {{sl_loop_current(), new_loop("sub")}, 10};
    CHECK_STATUS(sl_wait_for_task(hop, &relay, NULL, BRIEF, NULL), SL_ETIMEOUT);
}

TASK(submit_many) {
    int64_t sum = 0;
    for (int i = 1; i <= 20; i++) {
        sl_value value;
        CHECK_OK(sl_future_result(SUBMIT(arg, .returns = i), SL_FOREVER, &value));
        sum += value.number;
    }
    *out = sl_number(sum);
    return SL_OK;
}

ON_BOTH(plain_threads_can_submit_and_block) {
    sl_future *a = start_thread(submit_many, sl_loop_current());
    sl_future *b = start_thread(submit_many, sl_loop_current());
    CHECK_EQUAL(number_from(a) + number_from(b), 420);
}

ON_BOTH(each_cancel_of_a_run_on_is_sent_on,
        .story = "remote:interrupted remote:cancelled caller:cancelled") {
    struct errand errand = {sl_loop_current(),
                            WORKER(.name = "remote", .sleeps = SL_FOREVER, .cleanup_yields = 20)};
    sl_future *caller = spawn(run_errand, &errand);
    for (int i = 0; i < 2; i++) {
        settle();
        CHECK_OK(sl_cancel(caller));
    }
    CHECK_STATUS(sl_await(caller, NULL), SL_ECANCELED);
}

int main(void) {
    return run_listed_tests("remote");
}
