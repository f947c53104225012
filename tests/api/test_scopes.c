/* Scopes that are entered or left wrongly. */
#include "api/fixtures.h"

ON_BOTH(a_scope_that_is_not_open_cannot_be_left, .seeds = 2) {
    sl_timeout timeout = {0};
    sl_group group = {0};
    CHECK_STATUS(sl_timeout_exit(&timeout, SL_OK), SL_EINVAL);
    CHECK_STATUS(sl_timeout_exit(NULL, SL_OK), SL_EINVAL);
    CHECK_STATUS(sl_timeout_reschedule(&timeout, 0), SL_EINVAL);
    CHECK_STATUS(sl_timeout_reschedule(NULL, 0), SL_EINVAL);
    CHECK_STATUS(sl_protect_exit(SL_OK), SL_EINVAL);
    CHECK_STATUS(sl_group_exit(&group, SL_OK), SL_EINVAL);
    CHECK_STATUS(sl_group_exit(NULL, SL_OK), SL_EINVAL);
    CHECK(GROUP_SPAWN(&group, .name = "child") < 0);
    yield_times(1);
}

ON_BOTH(a_scope_is_left_once, .seeds = 2) {
    sl_timeout outer, timeout;
    sl_group group;
    sl_timeout_enter(&outer, AMPLE);
    sl_timeout_enter(&timeout, AMPLE);
    CHECK_OK(sl_timeout_exit(&timeout, SL_OK));
    CHECK_STATUS(sl_timeout_exit(&timeout, SL_OK), SL_EINVAL);
    CHECK_STATUS(sl_timeout_reschedule(&timeout, 0), SL_EINVAL);
    sl_group_enter(&group);
    CHECK_OK(sl_group_exit(&group, SL_OK));
    CHECK_STATUS(sl_group_exit(&group, SL_OK), SL_EINVAL);
    CHECK_OK(sl_timeout_exit(&outer, sl_yield()));
}

ON_BOTH(a_scope_left_out_of_order_stays_open, .seeds = 2) {
    sl_timeout timeout;
    sl_group group;
    sl_protect_enter();
    sl_timeout_enter(&timeout, AMPLE);
    CHECK_STATUS(sl_protect_exit(SL_OK), SL_EINVAL);
    sl_group_enter(&group);
    CHECK_STATUS(sl_timeout_exit(&timeout, SL_OK), SL_EINVAL);
    sl_protect_enter();
    CHECK_STATUS(sl_group_exit(&group, SL_OK), SL_EINVAL);

    CHECK_OK(sl_protect_exit(SL_OK));
    CHECK_OK(sl_group_exit(&group, SL_OK));
    CHECK_OK(sl_timeout_exit(&timeout, SL_OK));
    CHECK_OK(sl_protect_exit(SL_OK));
}

TASK(leave_anothers_timeout) {
    sl_timeout own;
    sl_timeout_enter(&own, AMPLE);
    CHECK_STATUS(sl_timeout_reschedule(arg, 0), SL_EINVAL);
    CHECK_STATUS(sl_timeout_exit(arg, SL_OK), SL_EINVAL);
    return sl_timeout_exit(&own, SL_OK);
}

ON_BOTH(a_scope_belongs_to_its_task, .seeds = 2) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, AMPLE);
    CHECK_OK(sl_await(spawn(leave_anothers_timeout, &timeout), NULL));
    CHECK_OK(sl_run_on(new_loop("sub"), leave_anothers_timeout, &timeout, NULL));
    CHECK_OK(sl_timeout_exit(&timeout, SL_OK));
}

ON_BOTH(if_entering_failed_the_waits_inside_fail_and_the_exit_says_why, .seeds = 2) {
    sl_timeout_enter(NULL, AMPLE);
    CHECK(sl_sleep(SL_FOREVER) != SL_OK);
    CHECK_STATUS(sl_timeout_exit(NULL, SL_OK), SL_EINVAL);
    sl_group_enter(NULL);
    CHECK(sl_sleep(SL_FOREVER) != SL_OK);
    CHECK_STATUS(sl_group_exit(NULL, SL_OK), SL_EINVAL);
    yield_times(1);
}

TASK(return_inside_scopes) {
    sl_timeout timeout;
    sl_group group;
    sl_timeout_enter(&timeout, 20 * BRIEF);
    sl_protect_enter();
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .name = "child", .sleeps = SL_FOREVER, .cleanup_yields = 3));
    yield_times(1);
    *out = owned(new_token());
    return SL_OK;
}

ON_BOTH(scopes_left_open_are_closed_and_fail_their_task,
        .story = "child:cancelled task:invalid_argument") {
    tell_status("task", sl_await(spawn(return_inside_scopes, NULL), NULL));
    CHECK_OK(sl_sleep(21 * BRIEF));
}

int main(void) {
    return run_listed_tests("scopes");
}
