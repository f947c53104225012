/* The four rules of cancellation. */
#include "api/fixtures.h"

static void cancel_and_await(sl_future *task, int status) {
    CHECK_OK(sl_cancel(task));
    CHECK_STATUS(sl_await(task, NULL), status);
}

/* ---- 1. Delivery ---- */

ON_BOTH(a_task_cancelled_before_it_starts_never_does) {
    sl_future *task = SPAWN(.name = "started");
    CHECK_OK(sl_cancel(task));
    CHECK_STATUS(state_of(task), PENDING);
    yield_times(1);
    CHECK_STATUS(state_of(task), SL_ECANCELED);
}

ON_BOTH(a_yield_fails_when_the_task_next_runs, .story = "task:cancelled") {
    sl_future *task = SPAWN(.name = "task", .yields = 3);
    yield_times(1);
    cancel_and_await(task, SL_ECANCELED);
}

ON_BOTH(a_sleep_is_cut_short) {
    sl_future *task = SPAWN(.name = "task", .sleeps = AMPLE);
    yield_times(1);
    CHECK_OK(sl_cancel(task));
    CHECK_STORY("");
    yield_times(1);
    CHECK_STORY("task:cancelled");
}

ON_BOTH(a_cancel_reaches_what_the_task_waits_for,
        .story = "inner:cancelled middle:cancelled outer:cancelled") {
    sl_future *future = new_future();
    sl_future *inner = SPAWN(.name = "inner", .awaits = future);
    sl_future *middle = SPAWN(.name = "middle", .awaits = inner);
    sl_future *outer = SPAWN(.name = "outer", .awaits = middle);
    yield_times(1);
    CHECK_OK(sl_cancel(outer));
    CHECK_STATUS(state_of(future), SL_ECANCELED);
    CHECK_STATUS(sl_await(outer, NULL), SL_ECANCELED);
}

ON_BOTH(a_cancel_reaches_a_shared_future_and_its_other_waiters) {
    sl_future *shared = new_shared();
    sl_future *a = SPAWN(.awaits = shared), *b = SUBMIT(new_loop("sub"), .awaits = shared);
    yield_times(1);
    cancel_and_await(a, SL_ECANCELED);
    CHECK_STATUS(sl_await(b, NULL), SL_ECANCELED);
    CHECK_STATUS(state_of(shared), SL_ECANCELED);
}

ON_BOTH(requests_are_delivered_together_and_once, .story = "task:cancelled") {
    sl_future *task = SPAWN(.name = "task", .sleeps = SL_FOREVER, .cleanup_yields = 3);
    yield_times(1);
    CHECK_OK(sl_cancel(task));
    CHECK_OK(sl_cancel(task));
    cancel_and_await(task, SL_ECANCELED);
}

ON_BOTH(a_later_request_interrupts_the_clean_up, .story = "task:interrupted task:cancelled") {
    sl_future *task = SPAWN(.name = "task", .sleeps = SL_FOREVER, .cleanup_yields = 5);
    yield_times(1);
    CHECK_OK(sl_cancel(task));
    yield_times(2);
    cancel_and_await(task, SL_ECANCELED);
}

ON_BOTH(a_checkpoint_delivers_without_suspending, .story = "main other") {
    SPAWN(.name = "other");
    CHECK_OK(sl_checkpoint());
    cancel_self();
    CHECK_STATUS(sl_checkpoint(), SL_ECANCELED);
    CHECK_OK(sl_checkpoint());
    tell("main");
    yield_times(1);
}

ON_BOTH(a_wait_on_a_cancelled_future_delivers_too) {
    sl_future *cancelled = new_future();
    CHECK_OK(sl_cancel(cancelled));
    cancel_self();
    CHECK_STATUS(sl_await(cancelled, NULL), SL_ECANCELED);
    CHECK_OK(sl_checkpoint());
    cancel_self();
    CHECK_STATUS(sl_shield(cancelled, NULL), SL_ECANCELED);
    CHECK_OK(sl_checkpoint());
    cancel_self();
    CHECK_STATUS(sl_gather(&cancelled, 1, NULL), SL_ECANCELED);
    CHECK_OK(sl_checkpoint());
}

TASK(cancel_arg) {
    return sl_cancel(arg);
}

ON_BOTH(a_task_can_be_cancelled_from_another_thread, .story = "task:cancelled") {
    sl_future *task = SPAWN(.name = "task", .sleeps = SL_FOREVER);
    yield_times(1);
    start_thread(cancel_arg, task);
    CHECK_STATUS(sl_await(task, NULL), SL_ECANCELED);
}

ON_BOTH(cancelling_a_task_that_has_ended_does_nothing) {
    sl_future *task = SPAWN(.returns = 4);
    yield_times(1);
    CHECK_OK(sl_cancel(task));
    CHECK_EQUAL(number_from(task), 4);
}

/* ---- 2. A result beats a cancel ---- */

TASK(await_then_sleep) {
    tell_status("await", sl_await(arg, NULL));
    return tell_status("sleep", sl_sleep(SL_FOREVER));
}

ON_BOTH(a_value_beats_a_cancel_which_stays_pending, .story = "await sleep:cancelled") {
    sl_future *future = new_future(), *task = spawn(await_then_sleep, future);
    yield_times(1);
    CHECK_OK(sl_future_resolve(future, sl_number(4)));
    cancel_and_await(task, SL_ECANCELED);
}

ON_BOTH(an_error_beats_a_cancel_which_stays_pending, .story = "await:7 sleep:cancelled") {
    sl_future *future = new_future(), *task = spawn(await_then_sleep, future);
    yield_times(1);
    CHECK_OK(sl_future_reject(future, BROKEN));
    cancel_and_await(task, SL_ECANCELED);
}

ON_BOTH(a_child_that_swallows_a_cancel_leaves_its_parents_pending,
        .story = "await sleep:cancelled") {
    sl_future *task = spawn(await_then_sleep, SPAWN(.sleeps = SL_FOREVER, .swallows_cancel = true));
    yield_times(1);
    cancel_and_await(task, SL_ECANCELED);
}

ON_BOTH(a_pending_request_cancels_the_next_thing_suspended_on) {
    sl_future *ended = new_future(), *pending = new_future();
    CHECK_OK(sl_future_resolve(ended, sl_number(4)));
    cancel_self();
    CHECK_EQUAL(number_from(ended), 4);
    CHECK_STATUS(sl_await(pending, NULL), SL_ECANCELED);
    CHECK_STATUS(state_of(pending), SL_ECANCELED);
    yield_times(1);
}

ON_BOTH(taking_delivers_a_pending_request_and_takes_nothing) {
    sl_lock *lock = new_lock();
    sl_semaphore *semaphore = new_semaphore(1);
    sl_queue *queue = new_queue(0);
    sl_event *event = new_event();
    CHECK_OK(sl_queue_put(queue, sl_number(4)));
    set_event(event);

    cancel_self();
    CHECK_STATUS(sl_lock_acquire(lock), SL_ECANCELED);
    cancel_self();
    CHECK_STATUS(sl_semaphore_acquire(semaphore), SL_ECANCELED);
    cancel_self();
    CHECK_STATUS(sl_queue_get(queue, NULL), SL_ECANCELED);
    cancel_self();
    CHECK_STATUS(sl_event_wait(event), SL_ECANCELED);

    CHECK_STATUS(sl_lock_release(lock), SL_ESTATE);
    CHECK_OK(sl_semaphore_acquire(semaphore));
    CHECK_OK(sl_queue_try_get(queue, NULL));
}

ON_BOTH(a_put_that_has_room_succeeds_with_a_request_pending) {
    sl_queue *queue = new_queue(1);
    cancel_self();
    CHECK_OK(sl_queue_put(queue, sl_number(1)));
    CHECK_STATUS(sl_queue_put(queue, owned(new_token())), SL_ECANCELED);
}

/* ---- 3. A returned value stands ---- */

TASK(return_with_request_pending) {
    cancel_self();
    *out = sl_number(4);
    return SL_OK;
}

ON_BOTH(a_task_that_returns_a_value_ends_with_it) {
    CHECK_EQUAL(number_from(spawn(return_with_request_pending, NULL)), 4);
}

/* ---- 4. Protection ---- */

TASK(await_protected) {
    sl_protect_enter();
    tell_status("protected", sl_protect_exit(sl_await(arg, NULL)));
    return tell_status("after", sl_yield());
}

ON_BOTH(a_protected_wait_is_not_cancelled, .story = "protected after:cancelled") {
    sl_future *future = new_future(), *task = spawn(await_protected, future);
    yield_times(1);
    CHECK_OK(sl_cancel(task));
    settle();
    CHECK_OK(sl_future_resolve(future, sl_number(0)));
    CHECK_STATUS(sl_await(task, NULL), SL_ECANCELED);
}

ON_BOTH(a_request_stays_pending_until_the_outermost_exit) {
    cancel_self();
    sl_protect_enter();
    sl_protect_enter();
    CHECK_OK(sl_sleep(BRIEF));
    CHECK_STATUS(sl_protect_exit(BROKEN), BROKEN);
    CHECK_OK(sl_checkpoint());
    CHECK_OK(sl_lock_acquire(new_lock()));
    CHECK_OK(sl_protect_exit(sl_yield()));
    CHECK_STATUS(sl_checkpoint(), SL_ECANCELED);
}

ON_BOTH(a_timeout_inside_protection_works_as_usual) {
    cancel_self();
    sl_protect_enter();
    CHECK_STATUS(sl_protect_exit(sl_wait_for(new_future(), BRIEF, NULL)), SL_ETIMEOUT);
    CHECK_STATUS(sl_checkpoint(), SL_ECANCELED);
}

ON_BOTH(a_group_inside_protection_works_as_usual, .story = "body:cancelled") {
    sl_group group;
    sl_protect_enter();
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .fails = BROKEN));
    int status = sl_group_exit(&group, tell_status("body", sl_sleep(SL_FOREVER)));
    CHECK_STATUS(sl_protect_exit(status), BROKEN);
    CHECK_OK(sl_checkpoint());
}

ON_BOTH(a_timeout_outside_protection_waits_for_its_end) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, 1);
    sl_protect_enter();
    CHECK_OK(sl_protect_exit(sl_sleep(BRIEF)));
    CHECK_STATUS(sl_timeout_exit(&timeout, sl_checkpoint()), SL_ETIMEOUT);
}

ON_BOTH(protection_does_not_keep_a_future_from_being_cancelled,
        .story = "protected:cancelled after") {
    sl_future *future = new_future(), *task = spawn(await_protected, future);
    yield_times(1);
    CHECK_OK(sl_cancel(future));
    CHECK_OK(sl_await(task, NULL));
}

ON_BOTH(each_of_many_cancels_reaches_the_same_task) {
    sl_event *never = new_event();
    for (int i = 0; i < 10; i++) {
        sl_timeout timeout;
        sl_timeout_enter(&timeout, 0);
        CHECK_STATUS(sl_timeout_exit(&timeout, sl_event_wait(never)), SL_ETIMEOUT);
    }
}

ON_SIMULATOR(a_cancelled_sleep_does_not_end_a_later_wait) {
    sl_timeout timeout;
    cancel_self();
    CHECK_STATUS(sl_sleep(SL_SECONDS(1)), SL_ECANCELED);
    sl_timeout_enter(&timeout, SL_SECONDS(2));
    CHECK_STATUS(sl_timeout_exit(&timeout, sl_event_wait(new_event())), SL_ETIMEOUT);
    CHECK_EQUAL(sl_now(), SL_SECONDS(2));
}

int main(void) {
    return run_listed_tests("cancel");
}
