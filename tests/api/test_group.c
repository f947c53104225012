/* Groups of tasks. */
#include "api/fixtures.h"

ON_BOTH(a_group_ends_when_all_its_children_have, .story = "quick slow ended") {
    sl_group group;
    sl_future *child;
    struct worker *quick = WORKER(.name = "quick", .returns = 4);
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .name = "slow", .yields = 3));
    CHECK_OK(sl_group_spawn(&group, work, quick, options_of(quick), &child));
    tell_status("ended", sl_group_exit(&group, SL_OK));
    CHECK_EQUAL(number_from(kept(child)), 4);
}

ON_BOTH(an_empty_group_passes_the_status_on_without_suspending, .story = "main other") {
    const int statuses[] = {SL_OK, BROKEN, SL_ECANCELED};
    SPAWN(.name = "other");
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        sl_group group;
        sl_group_enter(&group);
        CHECK_STATUS(sl_group_exit(&group, statuses[i]), statuses[i]);
    }
    tell("main");
    yield_times(1);
}

ON_BOTH(a_childs_error_cancels_the_children_oldest_first_then_the_body,
        .story = "bad:7 a:cancelled b:cancelled body:cancelled") {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .name = "a", .sleeps = SL_FOREVER));
    CHECK_OK(GROUP_SPAWN(&group, .name = "bad", .yields = 1, .fails = BROKEN));
    CHECK_OK(GROUP_SPAWN(&group, .name = "b", .sleeps = SL_FOREVER));
    CHECK_STATUS(sl_group_exit(&group, tell_status("body", sl_sleep(SL_FOREVER))), BROKEN);
    CHECK_OK(sl_yield());
}

ON_BOTH(the_bodys_error_cancels_the_children_at_once, .story = "started:cancelled") {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .name = "started", .sleeps = SL_FOREVER, .cleanup_yields = 3));
    yield_times(1);
    CHECK_OK(GROUP_SPAWN(&group, .name = "unstarted"));
    CHECK_STATUS(sl_group_exit(&group, BROKEN), BROKEN);
}

ON_BOTH(the_first_error_wins_and_later_ones_count_as_received) {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .sleeps = SL_FOREVER, .swallows_cancel = true, .fails = WORSE));
    CHECK_OK(GROUP_SPAWN(&group, .fails = BROKEN));
    CHECK_OK(GROUP_SPAWN(&group, .fails = WORSE));
    CHECK_STATUS(sl_group_exit(&group, SL_OK), BROKEN);
    CHECK_OK(sl_checkpoint());
}

static int fail_body_after(unsigned iterations) {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .fails = BROKEN));
    sl_protect_enter();
    yield_times(iterations);
    return sl_group_exit(&group, sl_protect_exit(WORSE));
}

ON_BOTH(a_childs_error_counts_when_its_done_callback_runs) {
    CHECK_STATUS(fail_body_after(1), WORSE);
    CHECK_STATUS(fail_body_after(2), BROKEN);
    CHECK_OK(sl_checkpoint());
}

ON_BOTH(a_failing_or_ended_group_takes_no_children) {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .fails = BROKEN));
    CHECK_STATUS(sl_sleep(SL_FOREVER), SL_ECANCELED);
    CHECK_STATUS(GROUP_SPAWN(&group, .name = "late"), SL_ECLOSED);
    CHECK_STATUS(sl_group_exit(&group, SL_OK), BROKEN);
    CHECK_STATUS(GROUP_SPAWN(&group, .name = "later"), SL_ECLOSED);
}

ON_BOTH(a_copy_of_an_ended_group_does_not_reach_the_next_one) {
    sl_group group;
    sl_group_enter(&group);
    sl_group stale = group;
    CHECK_OK(sl_group_exit(&group, SL_OK));
    sl_group_enter(&group);
    CHECK_STATUS(GROUP_SPAWN(&stale, .name = "stray"), SL_ECLOSED);
    CHECK_OK(sl_group_exit(&group, SL_OK));
}

TASK(add_sibling) {
    yield_times(2);
    return GROUP_SPAWN(arg, .name = "sibling", .yields = 3);
}

ON_BOTH(a_child_can_add_a_sibling_while_the_group_waits, .story = "sibling ended") {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(sl_group_spawn(&group, add_sibling, &group, NULL, NULL));
    tell_status("ended", sl_group_exit(&group, SL_OK));
}

ON_BOTH(another_loop_cannot_add_a_child) {
    sl_group group;
    sl_group_enter(&group);
    CHECK_STATUS(sl_run_on(new_loop("sub"), add_sibling, &group, NULL), SL_EWRONGLOOP);
    CHECK_OK(sl_group_exit(&group, SL_OK));
}

ON_BOTH(a_cancelled_child_is_no_error, .story = "other") {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .fails = SL_ECANCELED));
    CHECK_OK(GROUP_SPAWN(&group, .name = "other", .yields = 5));
    CHECK_OK(sl_group_exit(&group, SL_OK));
}

ON_BOTH(an_outside_cancel_reaches_the_children_only_when_it_ends_the_body,
        .story = "unharmed child:cancelled") {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .name = "child", .sleeps = SL_FOREVER));
    cancel_self();
    CHECK_STATUS(sl_yield(), SL_ECANCELED);
    settle();
    tell("unharmed");
    CHECK_STATUS(sl_group_exit(&group, SL_ECANCELED), SL_ECANCELED);
}

TASK(run_group_of_one) {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(spawn_worker_in(&group, arg));
    int status = tell_status("group", sl_group_exit(&group, SL_OK));
    tell_status("then", sl_checkpoint());
    return status;
}

ON_BOTH(each_cancel_of_a_waiting_group_reaches_its_children,
        .story = "child:interrupted child:cancelled group:cancelled then") {
    sl_future *parent = spawn(run_group_of_one,
                              WORKER(.name = "child", .sleeps = SL_FOREVER, .cleanup_yields = 20));
    settle();
    CHECK_OK(sl_cancel(parent));
    yield_times(5);
    CHECK_OK(sl_cancel(parent));
    CHECK_STATUS(sl_await(parent, NULL), SL_ECANCELED);
}

ON_BOTH(a_group_that_fails_makes_an_outside_cancel_pending_again,
        .story = "group:7 then:cancelled") {
    sl_future *parent = spawn(
        run_group_of_one, WORKER(.sleeps = SL_FOREVER, .swallows_cancel = true, .fails = BROKEN));
    settle();
    CHECK_OK(sl_cancel(parent));
    CHECK_STATUS(sl_await(parent, NULL), BROKEN);
}

ON_BOTH(a_failing_group_does_not_revive_a_cancel_delivered_before_it, .story = "group:7 then") {
    cancel_self();
    CHECK_STATUS(sl_checkpoint(), SL_ECANCELED);
    CHECK_STATUS(run_group_of_one(WORKER(.fails = BROKEN), NULL), BROKEN);
}

ON_BOTH(a_timeout_around_a_group_cancels_it, .story = "child:cancelled group:cancelled then") {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, BRIEF);
    int status = run_group_of_one(WORKER(.name = "child", .sleeps = SL_FOREVER), NULL);
    CHECK_STATUS(sl_timeout_exit(&timeout, status), SL_ETIMEOUT);
}

ON_BOTH(a_childs_error_is_no_timeout_for_a_scope_in_the_body) {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .fails = BROKEN));
    int status = sl_wait_for(new_future(), AMPLE, NULL);
    CHECK_STATUS(status, SL_ECANCELED);
    CHECK_STATUS(sl_group_exit(&group, status), BROKEN);
}

ON_BOTH(nested_groups_that_fail_together_each_give_their_own_error) {
    sl_group outer, inner;
    sl_group_enter(&outer);
    sl_group_enter(&inner);
    CHECK_OK(GROUP_SPAWN(&outer, .fails = WORSE));
    CHECK_OK(GROUP_SPAWN(&inner, .fails = BROKEN));
    CHECK_STATUS(sl_group_exit(&inner, sl_sleep(SL_FOREVER)), BROKEN);
    CHECK_STATUS(sl_group_exit(&outer, sl_sleep(SL_FOREVER)), WORSE);
    CHECK_OK(sl_checkpoint());
}

int main(void) {
    return run_listed_tests("group");
}
