/* Loop futures, shared futures and their callbacks. */
#include "api/fixtures.h"

static void check_ends_once(sl_future *(*make)(void)) {
    sl_future *resolved = make(), *rejected = make(), *cancelled = make();
    CHECK_STATUS(state_of(resolved), PENDING);
    CHECK_OK(sl_future_resolve(resolved, sl_number(4)));
    CHECK_OK(sl_future_reject(rejected, BROKEN));
    CHECK_OK(sl_cancel(cancelled));

    sl_future *ended[] = {resolved, rejected, cancelled};
    for (size_t i = 0; i < COUNT_OF(ended); i++) {
        CHECK_STATUS(sl_future_resolve(ended[i], sl_number(5)), SL_ESTATE);
        CHECK_STATUS(sl_future_reject(ended[i], WORSE), SL_ESTATE);
        CHECK_OK(sl_cancel(ended[i]));
    }
    CHECK_EQUAL(number_from(resolved), 4);
    CHECK_STATUS(sl_await(rejected, NULL), BROKEN);
    CHECK_STATUS(sl_await(cancelled, NULL), SL_ECANCELED);
}

ON_BOTH(a_loop_future_ends_once) {
    check_ends_once(new_future);
}

ON_BOTH(a_shared_future_ends_once) {
    check_ends_once(new_shared);
}

ON_BOTH(a_peek_borrows_the_value) {
    sl_future *future = new_future();
    struct token *token = new_token();
    sl_future_state state;
    CHECK_OK(sl_future_resolve(future, owned(token)));
    CHECK_OK(sl_future_peek(future, &state));
    CHECK(state.ended && state.status == SL_OK && state.value.pointer == token);
    CHECK_DROPS(token, 0);
}

ON_BOTH(callbacks_of_a_loop_future_run_in_the_next_iteration) {
    sl_future *future = new_future();
    CHECK_OK(sl_future_on_done(future, tell_result, word("a")));
    CHECK_OK(sl_future_on_done(future, tell_result, word("b")));
    CHECK_OK(sl_future_resolve(future, sl_number(4)));
    CHECK_OK(sl_future_on_done(future, tell_result, word("late")));
    CHECK_STORY("");
    yield_times(1);
    CHECK_STORY("a=4 b=4 late=4");
}

ON_BOTH(callbacks_of_a_shared_future_run_at_once) {
    sl_future *future = new_shared();
    CHECK_OK(sl_future_on_done(future, tell_result, word("a")));
    CHECK_OK(sl_future_on_done(future, tell_result, word("b")));
    CHECK_OK(sl_future_reject(future, BROKEN));
    CHECK_STORY("a:7 b:7");
    CHECK_OK(sl_future_on_done(future, tell_result, word("late")));
    CHECK_STORY("late:7");
}

ON_BOTH(callbacks_hear_of_a_cancel, .story = "shared:cancelled loop:cancelled") {
    sl_future *future = new_future(), *shared = new_shared();
    CHECK_OK(sl_future_on_done(future, tell_result, word("loop")));
    CHECK_OK(sl_future_on_done(shared, tell_result, word("shared")));
    CHECK_OK(sl_cancel(future));
    CHECK_OK(sl_cancel(shared));
}

static void tell_thread(UNUSED void *arg, int status, UNUSED sl_value value) {
    CHECK(sl_task_current() == NULL);
    tell_status(sl_thread_name(), status);
}

TASK(resolve) {
    return sl_future_resolve(arg, sl_number(4));
}

ON_BOTH(callbacks_of_a_shared_future_run_on_the_thread_that_ends_it, .story = "sub") {
    sl_future *future = new_shared();
    CHECK_OK(sl_future_on_done(future, tell_thread, NULL));
    CHECK_OK(sl_run_on(new_loop("sub"), resolve, future, NULL));
}

ON_BOTH(a_callback_added_from_afar_runs_on_the_futures_loop, .story = "sub") {
    sl_loop *sub = new_loop("sub");
    sl_future *future = new_future_of(sub);
    CHECK_OK(sl_future_on_done(future, tell_thread, NULL));
    CHECK_OK(sl_run_on(sub, resolve, future, NULL));
}

ON_BOTH(a_callback_runs_here_if_the_loop_has_gone, .story = "main:cancelled") {
    sl_loop *sub = new_loop("sub");
    sl_future *future = new_future_of(sub);
    stop_and_join(sub);
    CHECK_OK(sl_future_on_done(future, tell_thread, NULL));
}

ON_BOTH(waiters_and_callbacks_wake_in_arrival_order, .story = "a b=0 c") {
    sl_future *future = new_future();
    SPAWN(.name = "a", .awaits = future);
    yield_times(1);
    CHECK_OK(sl_future_on_done(future, tell_result, word("b")));
    SPAWN(.name = "c", .awaits = future);
    yield_times(1);
    CHECK_OK(sl_future_resolve(future, sl_number(0)));
    yield_times(1);
}

ON_BOTH(awaiting_an_ended_future_does_not_suspend, .story = "main other") {
    sl_future *future = new_future();
    CHECK_OK(sl_future_resolve(future, sl_number(4)));
    SPAWN(.name = "other");
    CHECK_EQUAL(number_from(future), 4);
    CHECK_EQUAL(number_from(future), 4);
    tell("main");
    yield_times(1);
}

ON_BOTH(a_task_cannot_await_itself) {
    CHECK_STATUS(sl_await(sl_task_current(), NULL), SL_EWOULDDEADLOCK);
    CHECK_STATUS(sl_wait_for(sl_task_current(), AMPLE, NULL), SL_EWOULDDEADLOCK);
}

ON_BOTH(a_loop_future_refuses_other_threads) {
    sl_future *far = new_future_of(new_loop("sub")), *wrapper;
    sl_future_state state;
    CHECK_STATUS(sl_await(far, NULL), SL_EWRONGLOOP);
    CHECK_STATUS(sl_shield(far, NULL), SL_EWRONGLOOP);
    CHECK_STATUS(sl_wait_for(far, AMPLE, NULL), SL_EWRONGLOOP);
    CHECK_STATUS(sl_wait(FUTURES(new_shared(), far), 2, SL_UNTIL_ALL, AMPLE, NULL), SL_EWRONGLOOP);
    CHECK_STATUS(sl_gather(FUTURES(new_shared(), far), 2, NULL), SL_EWRONGLOOP);
    CHECK_STATUS(sl_future_resolve(far, owned(new_token())), SL_EWRONGLOOP);
    CHECK_STATUS(sl_future_reject(far, BROKEN), SL_EWRONGLOOP);
    CHECK_STATUS(sl_future_peek(far, &state), SL_EWRONGLOOP);
    CHECK_STATUS(sl_wrap(far, NULL, &wrapper), SL_EWRONGLOOP);
    CHECK(wrapper == NULL);
}

ON_BOTH(a_cancel_from_another_thread_is_posted) {
    sl_loop *sub = new_loop("sub");
    sl_future *far = new_future_of(sub);
    CHECK_OK(sl_cancel(far));
    CHECK_STATUS(RUN_ON(sub, NULL, .awaits = far), SL_ECANCELED);
    stop_and_join(sub);
    CHECK_OK(sl_cancel(far));
}

TASK(block_on) {
    return sl_future_result(arg, SL_FOREVER, out);
}

ON_BOTH(many_threads_can_block_on_one_shared_future) {
    sl_future *future = new_shared();
    sl_future *a = start_thread(block_on, future), *b = execute(block_on, future);
    sl_future *c = submit(new_loop("sub"), block_on, future);
    CHECK_OK(sl_future_resolve(future, sl_number(4)));
    CHECK_EQUAL(number_from(a) + number_from(b) + number_from(c), 12);
}

ON_BOTH(blocking_ends_at_its_limit_and_cancels_nothing) {
    sl_future *future = new_shared();
    sl_value value = sl_number(1);
    sl_time start = sl_now();
    CHECK_STATUS(sl_future_result(future, 0, NULL), SL_ETIMEOUT);
    CHECK_STATUS(sl_future_result(future, BRIEF, &value), SL_ETIMEOUT);
    CHECK(sl_now() - start >= BRIEF);
    CHECK_EQUAL(value.number, 0);
    CHECK_OK(sl_future_reject(future, BROKEN));
    CHECK_STATUS(sl_future_result(future, 0, NULL), BROKEN);
}

ON_BOTH(blocking_on_a_loop_future_is_refused) {
    CHECK_STATUS(sl_future_result(new_future(), AMPLE, NULL), SL_EWRONGLOOP);
}

ON_BOTH(blocking_on_work_of_ones_own_loop_is_refused_until_it_ends) {
    sl_future *job = SUBMIT(sl_loop_current(), .returns = 4);
    CHECK_STATUS(sl_future_result(job, AMPLE, NULL), SL_EWOULDDEADLOCK);
    CHECK_EQUAL(number_from(job), 4);
    CHECK_OK(sl_future_result(job, AMPLE, NULL));
}

TASK(try_to_resolve) {
    int status = sl_future_resolve(arg, owned(new_token()));
    *out = sl_number(status == SL_OK);
    return status == SL_ESTATE ? SL_OK : status;
}

ON_BOTH(of_threads_that_race_to_complete_one_wins) {
    sl_future *future = new_shared();
    sl_future *a = start_thread(try_to_resolve, future), *b = start_thread(try_to_resolve, future);
    CHECK_OK(sl_cancel(future));
    CHECK_EQUAL(number_from(a) + number_from(b) + (state_of(future) == SL_ECANCELED), 1);
}

ON_BOTH(work_goes_on_without_its_handle, .story = "a b") {
    sl_future *task;
    struct worker *a = WORKER(.name = "a", .yields = 1), *b = WORKER(.name = "b", .yields = 2);
    CHECK_OK(sl_spawn(work, a, options_of(a), &task));
    sl_future_release(task);
    CHECK_OK(sl_spawn(work, b, options_of(b), NULL));
    settle();
}

ON_BOTH(a_callback_outlives_the_last_handle, .story = "done=4") {
    sl_future *future;
    CHECK_OK(sl_future_new(sl_loop_current(), NULL, &future));
    CHECK_OK(sl_future_on_done(future, tell_result, word("done")));
    CHECK_OK(sl_future_resolve(future, sl_number(4)));
    sl_future_release(future);
}

static void release_arg(void *future, int status, UNUSED sl_value value) {
    sl_future_release(future);
    tell_status("released", status);
}

ON_BOTH(a_callback_may_release_the_last_handle, .story = "released second=4") {
    sl_future *future;
    CHECK_OK(sl_shared_future_new(NULL, &future));
    CHECK_OK(sl_future_on_done(future, release_arg, future));
    CHECK_OK(sl_future_on_done(future, tell_result, word("second")));
    CHECK_OK(sl_future_resolve(future, sl_number(4)));
}

int main(void) {
    return run_listed_tests("futures");
}
