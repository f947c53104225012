/* How a loop, and then the program, comes to an end. */
#include <subloop/sim.h>
#include <subloop/trace.h>

#include "api/fixtures.h"

static void tell_when_done(sl_future *future, const char *name) {
    CHECK_OK(sl_future_on_done(future, tell_result, word(name)));
}

/* Leaves the main task's end to cancel it. */
static void leave_running(sl_task_fn fn, void *arg) {
    spawn(fn, arg);
    settle();
}

static void wait_for_shutdown(void) {
    CHECK_STATUS(sl_sleep(SL_FOREVER), SL_ECANCELED);
}

TASK(return_status) {
    CHECK_OK(sl_value_own(new_token(), drop_token, out));
    return *(int *)arg;
}

OUTSIDE_A_RUN(a_run_returns_the_main_tasks_status) {
    int statuses[] = {SL_OK, BROKEN, SL_ECANCELED, SL_ETIMEOUT};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        CHECK_STATUS(sl_run(return_status, &statuses[i], NULL), statuses[i]);
        CHECK_STATUS(sl_sim_run(return_status, &statuses[i], NULL, 1), statuses[i]);
    }
    check_tokens_at(__FILE__, __LINE__);
}

ON_BOTH(a_stop_is_an_ordinary_post, .story = "before stopping") {
    sl_loop *loop = sl_loop_current();
    SPAWN(.name = "before");
    CHECK_OK(sl_loop_stop(loop));
    CHECK_OK(sl_loop_stop(loop));
    CHECK_OK(sl_checkpoint());
    CHECK_STATUS(sl_yield(), SL_ECANCELED);
    tell("stopping");
    settle();
}

/* ---- Step 1 ---- */

TASK(submit_while_closing) {
    sl_future *job;
    struct worker *worker = WORKER(.name = "submitted");
    wait_for_shutdown();
    tell_status("submit", sl_submit(sl_loop_current(), work, worker, options_of(worker), &job));
    CHECK(job == NULL);
    tell_status("run-on", RUN_ON(sl_loop_current(), NULL, .name = "ran"));
    return sl_call_soon(sl_loop_current(), tell_word, word("callback"));
}

ON_BOTH(a_closing_loop_refuses_work_but_not_callbacks,
        .story = "submit:closed run-on:closed callback") {
    leave_running(submit_while_closing, NULL);
}

ON_BOTH(submissions_accepted_behind_a_stop_never_start) {
    sl_loop *sub = new_loop("sub");
    struct gate *gate = hold_loop(sub);
    CHECK_OK(sl_loop_stop(sub));
    sl_future *job = SUBMIT(sub, .name = "submitted");
    CHECK_OK(sl_call_soon(sl_loop_current(), open_gate, gate));
    CHECK_STATUS(RUN_ON(sub, NULL, .name = "ran"), SL_ECANCELED);
    CHECK_STATUS(sl_await(job, NULL), SL_ECANCELED);
}

TASK(stop_loop) {
    return sl_loop_stop(arg);
}

ON_BOTH(a_submission_that_races_a_stop_is_never_left_pending, .seeds = 300) {
    sl_loop *sub = new_loop("sub");
    sl_future *job;
    struct worker *worker = WORKER(.name = "ran");
    start_thread(stop_loop, sub);
    int status = sl_submit(sub, work, worker, options_of(worker), &job);
    if (status == SL_OK)
        status = sl_await(kept(job), NULL);
    CHECK(status == SL_OK || status == SL_ECANCELED || status == SL_ECLOSED);
    CHECK_STORY(status == SL_OK ? "ran" : "");
}

/* ---- Steps 2 and 3 ---- */

ON_BOTH(tasks_are_cancelled_oldest_first_and_then_futures,
        .story = "a:cancelled c:cancelled b:cancelled f:cancelled timer:cancelled g:cancelled") {
    sl_future *timer;
    tell_when_done(new_future(), "f");
    CHECK_OK(sl_call_later(sl_loop_current(), AMPLE, tell_word, word("fired"), NULL, &timer));
    tell_when_done(kept(timer), "timer");
    tell_when_done(new_future(), "g");
    SPAWN(.name = "a", .sleeps = SL_FOREVER);
    SPAWN(.name = "b", .sleeps = SL_FOREVER, .cleanup_yields = 5);
    SPAWN(.name = "c", .sleeps = SL_FOREVER);
    settle();
}

ON_BOTH(a_task_made_last_runs_once_before_the_stop, .story = "late:cancelled") {
    SPAWN(.name = "late", .yields = 1);
}

TASK(clean_up_slowly) {
    wait_for_shutdown();
    SPAWN(.name = "stray", .sleeps = SL_FOREVER);
    CHECK_OK(sl_sleep(BRIEF));
    return tell_status("clean", WAIT_FOR(AMPLE, NULL, .name = "helper", .sleeps = BRIEF));
}

ON_BOTH(tasks_made_by_clean_up_are_cancelled_once_it_has_ended,
        .story = "helper clean stray:cancelled future:cancelled") {
    tell_when_done(new_future(), "future");
    leave_running(clean_up_slowly, NULL);
}

TASK(resolve_in_clean_up) {
    wait_for_shutdown();
    CHECK_OK(sl_sleep(BRIEF));
    return sl_future_resolve(arg, sl_number(4));
}

ON_BOTH(clean_up_can_still_resolve_a_future, .story = "future=4") {
    sl_future *future = new_future();
    tell_when_done(future, "future");
    leave_running(resolve_in_clean_up, future);
}

static void start_stray(UNUSED void *arg, UNUSED int status, UNUSED sl_value value) {
    SPAWN(.name = "stray", .sleeps = SL_FOREVER);
    tell_when_done(new_future(), "second");
}

ON_BOTH(the_sweep_repeats_until_it_finds_nothing, .story = "stray:cancelled second:cancelled") {
    CHECK_OK(sl_future_on_done(new_future(), start_stray, NULL));
}

static void check_state_at_finish(void *future) {
    tell_status("shared", state_of(future));
}

ON_BOTH(the_sweep_cancels_what_the_user_wrapped, .story = "shared:cancelled") {
    sl_future *shared = new_shared(), *wrapper;
    CHECK_OK(sl_wrap(shared, NULL, &wrapper));
    kept(wrapper);
    release_at_finish(check_state_at_finish, shared);
}

ON_BOTH(the_sweep_leaves_what_a_wait_once_watched, .story = "shared:1000") {
    sl_future *shared = new_shared();
    CHECK_OK(sl_wait(&shared, 1, SL_UNTIL_ALL, 0, NULL));
    cancel_self();
    CHECK_STATUS(sl_shield(shared, NULL), SL_ECANCELED);
    CHECK_STATUS(sl_gather(FUTURES(shared, SPAWN(.fails = BROKEN)), 2, NULL), BROKEN);
    release_at_finish(check_state_at_finish, shared);
}

ON_BOTH(nobody_is_left_waiting_on_a_loop_that_has_gone) {
    sl_loop *sub = new_loop("sub");
    sl_future *chained = new_shared(), *job = SUBMIT(sub, .sleeps = SL_FOREVER);
    CHECK_OK(sl_chain(new_future_of(sub), chained));
    CHECK_OK(sl_loop_stop(sub));
    CHECK_STATUS(sl_future_result(job, SL_FOREVER, NULL), SL_ECANCELED);
    CHECK_STATUS(sl_await(chained, NULL), SL_ECANCELED);
}

/* ---- Step 4 ---- */

ON_BOTH(a_loop_that_has_ended_refuses_posts) {
    sl_loop *sub = new_loop("sub");
    sl_future *future;
    stop_and_join(sub);
    stop_and_join(sub);
    CHECK_STATUS(sl_call_soon(sub, tell_word, word("soon")), SL_ECLOSED);
    CHECK_STATUS(sl_call_later(sub, 0, drop_token, new_token(), drop_token, &future), SL_ECLOSED);
    CHECK(future == NULL);
    CHECK_STATUS(sl_future_new(sub, NULL, &future), SL_ECLOSED);
    CHECK_STATUS(RUN_ON(sub, NULL, .name = "ran"), SL_ECLOSED);
}

ON_BOTH(a_callback_that_races_the_end_runs_if_it_was_accepted, .seeds = 300) {
    sl_loop *sub = new_loop("sub");
    CHECK_OK(sl_loop_stop(sub));
    for (int i = 0; i < 10; i++) {
        struct token *token = new_token();
        int status = sl_call_soon(sub, drop_token, token);
        if (status != SL_OK && CHECK_STATUS(status, SL_ECLOSED))
            drop_token(token);
    }
}

TASK(join) {
    return tell_status("joined", sl_loop_join(arg));
}

ON_BOTH(a_join_waits_for_the_end_and_can_be_cancelled,
        .story = "joined:cancelled task:cancelled joined") {
    sl_loop *sub = new_loop("sub");
    SUBMIT(sub, .name = "task", .sleeps = SL_FOREVER, .cleanup_yields = 5);
    round_trip(sub);
    sl_future *joiner = submit(new_loop("other"), join, sub);
    CHECK_STATUS(sl_wait_for_task(join, sub, NULL, BRIEF, NULL), SL_ETIMEOUT);
    CHECK_OK(sl_loop_stop(sub));
    CHECK_OK(sl_await(joiner, NULL));
    CHECK_STATUS(sl_loop_join(sl_loop_current()), SL_EWOULDDEADLOCK);
}

/* ---- What is spared ---- */

TASK(flush_through_group) {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .name = "flushed", .waits_for = arg));
    return sl_group_exit(&group, SL_OK);
}

TASK(flush_through_wait_for) {
    return sl_wait_for_task(flush_through_group, arg, NULL, AMPLE, NULL);
}

static void set_when_done(void *event, UNUSED int status, UNUSED sl_value value) {
    set_event(event);
}

TASK(protect_flush) {
    sl_event *closing = new_event();
    sl_task_fn *flush = arg;
    sl_protect_enter();
    /* A plain spawn is not spared, so its end shows that shutdown has begun. */
    sl_future *witness = SPAWN(.name = "spawned", .sleeps = SL_FOREVER);
    CHECK_OK(sl_future_on_done(witness, set_when_done, closing));
    return sl_protect_exit((*flush)(closing, NULL));
}

ON_BOTH(a_protected_groups_children_are_spared, .story = "spawned:cancelled flushed") {
    sl_task_fn flush = flush_through_group;
    leave_running(protect_flush, &flush);
}

ON_BOTH(a_protected_wait_for_is_spared_with_what_it_starts, .story = "spawned:cancelled flushed") {
    sl_task_fn flush = flush_through_wait_for;
    leave_running(protect_flush, &flush);
}

TASK(run_group) {
    sl_group group;
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .name = "child", .sleeps = SL_FOREVER, .cleanup_yields = 9));
    wait_for_shutdown();
    yield_times(1);
    return sl_group_exit(&group, SL_ECANCELED);
}

ON_BOTH(an_unprotected_child_is_cancelled_twice, .story = "child:interrupted child:cancelled") {
    leave_running(run_group, NULL);
}

TASK(respawn_for_ever) {
    wait_for_shutdown();
    return sl_spawn(respawn_for_ever, NULL, NULL, NULL);
}

ON_SIMULATOR(clean_up_that_keeps_making_tasks_is_a_livelock, .status = SL_ELIVELOCK, .seeds = 1,
             .options.observer = &(sl_observer){0}) {
    leave_running(respawn_for_ever, NULL);
}

/* ---- The program's end ---- */

TASK(use_sub_loop_in_clean_up) {
    wait_for_shutdown();
    return RUN_ON(arg, NULL, .name = "main-cleaned", .sleeps = BRIEF);
}

TASK(outlast) {
    CHECK_STATUS(sl_future_result(arg, SL_FOREVER, NULL), SL_ECANCELED);
    sl_busy(BRIEF);
    return tell_status("thread", SL_OK);
}

ON_BOTH(main_ends_then_each_sub_loop_in_order_then_the_threads,
        .story = "main-cleaned first:cancelled second:cancelled thread") {
    sl_loop *first = new_loop("first"), *second = new_loop("second");
    start_thread(outlast, SUBMIT(second, .name = "second", .sleeps = SL_FOREVER));
    SUBMIT(first, .name = "first", .sleeps = SL_FOREVER, .cleanup_yields = 20);
    round_trip(first);
    round_trip(second);
    leave_running(use_sub_loop_in_clean_up, first);
}

TASK(start_loop_in_clean_up) {
    wait_for_shutdown();
    sl_loop *late = new_loop("late");
    SUBMIT(late, .name = "late", .sleeps = SL_FOREVER);
    round_trip(late);
    return SL_OK;
}

ON_BOTH(a_loop_started_during_shutdown_is_shut_down_too, .story = "late:cancelled") {
    sl_loop *sub = new_loop("sub");
    submit(sub, start_loop_in_clean_up, NULL);
    round_trip(sub);
}

TASK(start_more_late) {
    sl_loop *loop;
    sl_busy(BRIEF);
    int status = sl_loop_start("late", &loop);
    CHECK(status == SL_OK || status == SL_ECLOSED);
    execute(work, WORKER(.name = "job"));
    return SL_OK;
}

ON_BOTH(the_end_waits_for_what_a_thread_starts_late, .story = "job") {
    start_thread(start_more_late, NULL);
}

TASK(clean_up_until_told) {
    const struct gate *gate = arg;
    CHECK_STATUS(sl_sleep(SL_FOREVER), SL_ECANCELED);
    CHECK_OK(sl_future_resolve(gate->reached, sl_number(0)));
    return tell_status("clean-up", sl_shield(gate->opened, NULL));
}

ON_BOTH(a_closing_loop_refuses_work_from_another_thread, .story = "clean-up") {
    sl_loop *sub = new_loop("sub");
    struct gate *gate = new_gate();
    submit(sub, clean_up_until_told, gate);
    round_trip(sub);
    CHECK_OK(sl_loop_stop(sub));
    reach_gate(gate);
    CHECK_STATUS(RUN_ON(sub, NULL, .name = "ran"), SL_ECLOSED);
    open_gate(gate);
}

TASK(stop_again_in_clean_up) {
    CHECK_STATUS(sl_sleep(SL_FOREVER), SL_ECANCELED);
    CHECK_OK(sl_loop_stop(sl_loop_current()));
    return tell_status("clean-up", sl_sleep(BRIEF));
}

ON_BOTH(a_second_stop_does_not_cut_clean_up_short, .story = "clean-up") {
    sl_loop *sub = new_loop("sub");
    submit(sub, stop_again_in_clean_up, NULL);
    round_trip(sub);
}

TASK(wait_for_a_grandchild) {
    return WAIT_FOR(AMPLE, NULL, .name = "grandchild", .yields = 20);
}

TASK(protect_two_levels) {
    sl_protect_enter();
    return sl_protect_exit(sl_wait_for_task(wait_for_a_grandchild, NULL, NULL, AMPLE, NULL));
}

ON_BOTH(shutdown_spares_what_a_spared_task_waits_for, .story = "grandchild") {
    spawn(protect_two_levels, NULL);
    yield_times(5);
}

int main(void) {
    return run_listed_tests("shutdown");
}
