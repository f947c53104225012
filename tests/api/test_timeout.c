/* Timeout scopes, their deadlines, and sl_wait_for. */
#include "api/fixtures.h"

ON_BOTH(a_scope_times_out_and_leaves_no_request) {
    sl_timeout timeout;
    sl_time start = sl_now();
    sl_timeout_enter(&timeout, BRIEF);
    int status = sl_sleep(SL_FOREVER);
    CHECK_STATUS(status, SL_ECANCELED);
    CHECK_STATUS(sl_timeout_exit(&timeout, status), SL_ETIMEOUT);
    CHECK(sl_now() - start >= BRIEF);
    CHECK_OK(sl_yield());
}

ON_BOTH(a_scope_that_ends_in_time_passes_the_status_on) {
    const int statuses[] = {SL_OK, BROKEN, SL_ECANCELED, SL_ETIMEOUT};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        sl_timeout timeout;
        sl_timeout_enter(&timeout, i % 2 ? BRIEF : 0);
        CHECK_STATUS(sl_timeout_exit(&timeout, statuses[i]), statuses[i]);
    }
    CHECK_OK(sl_sleep(2 * BRIEF));
}

ON_BOTH(a_zero_limit_expires_from_the_ready_queue, .story = "before") {
    for (sl_duration limit = -1; limit <= 0; limit++) {
        sl_timeout timeout;
        if (limit == 0)
            SPAWN(.name = "before");
        sl_timeout_enter(&timeout, limit);
        CHECK_OK(sl_checkpoint());
        CHECK_STATUS(sl_timeout_exit(&timeout, sl_yield()), SL_ETIMEOUT);
    }
}

ON_BOTH(an_undelivered_request_is_withdrawn_on_exit) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, 0);
    sl_protect_enter();
    CHECK_OK(sl_timeout_exit(&timeout, sl_protect_exit(sl_yield())));
    CHECK_OK(sl_checkpoint());
}

ON_BOTH(a_body_may_turn_the_cancel_into_a_value_or_an_error) {
    for (int status = SL_OK; status <= BROKEN; status += BROKEN) {
        sl_timeout timeout;
        sl_timeout_enter(&timeout, 0);
        CHECK_STATUS(sl_sleep(SL_FOREVER), SL_ECANCELED);
        CHECK_OK(sl_yield());
        CHECK_STATUS(sl_timeout_exit(&timeout, status), status);
    }
}

static void check_nested(sl_duration outer_limit, sl_duration inner_limit, int inner_status) {
    sl_timeout outer, inner;
    sl_timeout_enter(&outer, outer_limit);
    sl_timeout_enter(&inner, inner_limit);
    int status = sl_timeout_exit(&inner, sl_sleep(SL_FOREVER));
    CHECK_STATUS(status, inner_status);
    CHECK_STATUS(sl_timeout_exit(&outer, status), SL_ETIMEOUT);
    CHECK_OK(sl_checkpoint());
}

ON_BOTH(only_the_scope_that_expired_turns_the_cancel_into_a_timeout) {
    check_nested(AMPLE, BRIEF, SL_ETIMEOUT);
    check_nested(BRIEF, AMPLE, SL_ECANCELED);
    check_nested(BRIEF, SL_FOREVER, SL_ECANCELED);
}

ON_BOTH(of_two_scopes_that_expire_together_the_outer_times_out) {
    check_nested(0, 0, SL_ECANCELED);
}

ON_BOTH(an_outside_cancel_that_ties_with_the_limit_is_not_hidden) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, 0);
    cancel_self();
    CHECK_STATUS(sl_timeout_exit(&timeout, sl_yield()), SL_ECANCELED);
}

ON_BOTH(a_request_pending_on_entry_is_not_a_timeout) {
    cancel_self();
    CHECK_STATUS(sl_wait_for(new_future(), 0, NULL), SL_ECANCELED);
}

ON_BOTH(clean_up_after_a_cancel_can_have_its_own_timeout) {
    cancel_self();
    CHECK_STATUS(sl_yield(), SL_ECANCELED);
    CHECK_STATUS(sl_wait_for(new_future(), BRIEF, NULL), SL_ETIMEOUT);
}

ON_BOTH(an_inner_timeout_that_is_over_does_not_count_against_the_outer) {
    sl_timeout outer;
    sl_timeout_enter(&outer, AMPLE);
    CHECK_STATUS(sl_wait_for(new_future(), 0, NULL), SL_ETIMEOUT);
    CHECK_OK(sl_timeout_reschedule(&outer, 0));
    CHECK_STATUS(sl_timeout_exit(&outer, sl_sleep(SL_FOREVER)), SL_ETIMEOUT);
}

ON_BOTH(a_future_that_someone_else_cancels_is_no_timeout) {
    sl_future *task = SPAWN(.fails = SL_ECANCELED);
    CHECK_STATUS(sl_wait_for(task, AMPLE, NULL), SL_ECANCELED);
}

ON_BOTH(wait_for_gives_the_value_or_cancels_the_future) {
    sl_value value;
    CHECK_OK(sl_wait_for(SPAWN(.returns = 4), AMPLE, &value));
    CHECK_EQUAL(value.number, 4);
    sl_future *future = new_future();
    CHECK_STATUS(sl_wait_for(future, BRIEF, &value), SL_ETIMEOUT);
    CHECK_EQUAL(value.number, 0);
    CHECK_STATUS(state_of(future), SL_ECANCELED);
}

ON_BOTH(wait_for_task_waits_for_the_clean_up, .story = "task:cancelled") {
    CHECK_STATUS(WAIT_FOR(BRIEF, NULL, .name = "task", .sleeps = SL_FOREVER, .cleanup_yields = 3),
                 SL_ETIMEOUT);
}

ON_BOTH(wait_for_task_keeps_a_late_result) {
    sl_value value;
    CHECK_OK(WAIT_FOR(BRIEF, &value, .sleeps = SL_FOREVER, .swallows_cancel = true, .returns = 4));
    CHECK_EQUAL(value.number, 4);
    CHECK_STATUS(
        WAIT_FOR(BRIEF, NULL, .sleeps = SL_FOREVER, .swallows_cancel = true, .fails = BROKEN),
        BROKEN);
    CHECK_OK(sl_checkpoint());
}

ON_BOTH(wait_for_task_starts_its_task_before_a_zero_limit_expires, .story = "task") {
    CHECK_OK(WAIT_FOR(0, NULL, .name = "task"));
}

ON_SIMULATOR(a_deadline_can_be_moved_either_way) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, 10);
    CHECK_OK(sl_sleep(8));
    CHECK_OK(sl_timeout_reschedule(&timeout, 10));
    CHECK_OK(sl_sleep(8));
    CHECK_OK(sl_timeout_reschedule(&timeout, SL_FOREVER));
    CHECK_OK(sl_sleep(100));
    CHECK_OK(sl_timeout_reschedule(NULL, 50));
    CHECK_OK(sl_timeout_reschedule(NULL, 4));
    CHECK_STATUS(sl_timeout_exit(&timeout, sl_sleep(SL_FOREVER)), SL_ETIMEOUT);
    CHECK_EQUAL(sl_now(), 120);
}

ON_BOTH(a_zero_limit_can_be_moved_before_it_expires) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, 0);
    CHECK_OK(sl_timeout_reschedule(&timeout, AMPLE));
    CHECK_OK(sl_timeout_exit(&timeout, sl_sleep(BRIEF)));
}

ON_BOTH(an_outer_deadline_can_be_moved_from_inside) {
    sl_timeout outer, inner;
    sl_timeout_enter(&outer, AMPLE);
    sl_timeout_enter(&inner, AMPLE);
    CHECK_OK(sl_timeout_reschedule(&outer, BRIEF));
    CHECK_STATUS(sl_timeout_exit(&inner, sl_sleep(SL_FOREVER)), SL_ECANCELED);
    CHECK_STATUS(sl_timeout_reschedule(&outer, AMPLE), SL_ESTATE);
    CHECK_STATUS(sl_timeout_exit(&outer, SL_ECANCELED), SL_ETIMEOUT);
}

ON_SIMULATOR(the_time_left_is_to_the_nearest_deadline_that_can_cancel) {
    sl_timeout outer, inner;
    CHECK_EQUAL(sl_time_left(), SL_FOREVER);
    sl_timeout_enter(&outer, 10);
    sl_timeout_enter(&inner, 50);
    sl_busy(3);
    CHECK_EQUAL(sl_time_left(), 7);
    CHECK_OK(sl_timeout_reschedule(&inner, 2));
    CHECK_EQUAL(sl_time_left(), 2);
    CHECK_OK(sl_timeout_exit(&inner, SL_OK));

    sl_protect_enter();
    CHECK_EQUAL(sl_time_left(), SL_FOREVER);
    sl_timeout_enter(&inner, 50);
    CHECK_EQUAL(sl_time_left(), 50);
    CHECK_OK(sl_protect_exit(sl_timeout_exit(&inner, SL_OK)));

    sl_busy(20);
    CHECK_EQUAL(sl_time_left(), 0);
    CHECK_OK(sl_timeout_exit(&outer, SL_OK));
}

ON_BOTH(a_scope_without_a_limit_leaves_all_the_time) {
    sl_timeout timeout;
    CHECK_OK(sl_sleep(1));
    sl_timeout_enter(&timeout, SL_FOREVER);
    CHECK_EQUAL(sl_time_left(), SL_FOREVER);
    CHECK_OK(sl_timeout_exit(&timeout, SL_OK));
}

ON_BOTH(scopes_nest_deeply) {
    sl_timeout timeouts[200];
    for (size_t i = 0; i < COUNT_OF(timeouts); i++)
        sl_timeout_enter(&timeouts[i], i == 70 ? BRIEF : AMPLE);
    int status = sl_sleep(SL_FOREVER);
    for (size_t i = COUNT_OF(timeouts); i--;) {
        status = sl_timeout_exit(&timeouts[i], status);
        CHECK_STATUS(status, i > 70 ? SL_ECANCELED : SL_ETIMEOUT);
    }
}

ON_BOTH(a_body_cancelled_otherwise_is_no_timeout_though_the_limit_has_passed) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, 0);
    sl_protect_enter();
    int status = sl_protect_exit(sl_await(SPAWN(.fails = SL_ECANCELED), NULL));
    CHECK_STATUS(sl_timeout_exit(&timeout, status), SL_ECANCELED);
}

ON_SIMULATOR(a_group_hides_no_timeout_from_those_who_ask) {
    sl_timeout timeout;
    sl_group group;
    sl_timeout_enter(&timeout, 10);
    sl_group_enter(&group);
    CHECK_OK(sl_timeout_reschedule(NULL, 7));
    CHECK_EQUAL(sl_time_left(), 7);
    CHECK_OK(sl_timeout_exit(&timeout, sl_group_exit(&group, SL_OK)));
}

int main(void) {
    return run_listed_tests("timeout");
}
