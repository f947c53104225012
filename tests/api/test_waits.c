/* sl_wait, sl_gather and sl_shield. */
#include "api/fixtures.h"

static size_t wait_until(sl_until until, sl_duration limit, sl_future *const *futures,
                         size_t count) {
    size_t ended = 99;
    CHECK_OK(sl_wait(futures, count, until, limit, &ended));
    return ended;
}

ON_BOTH(wait_for_all_takes_every_kind_of_future_and_of_ending) {
    sl_future *failed = SPAWN(.fails = BROKEN);
    sl_future *futures[] = {SPAWN(.yields = 3), SUBMIT(new_loop("sub"), .sleeps = BRIEF), failed,
                            SPAWN(.fails = SL_ECANCELED)};
    CHECK_EQUAL(wait_until(SL_UNTIL_ALL, SL_FOREVER, futures, 4), 4);
    CHECK_STATUS(sl_await(failed, NULL), BROKEN);
}

ON_BOTH(wait_for_the_first_cancels_nothing) {
    sl_future *slow = new_future(), *shared = new_shared();
    CHECK_EQUAL(wait_until(SL_UNTIL_FIRST, AMPLE, FUTURES(slow, SPAWN(.yields = 1), shared), 3), 1);
    settle();
    CHECK_STATUS(state_of(slow), PENDING);
    CHECK_STATUS(state_of(shared), PENDING);
}

ON_BOTH(wait_for_an_error_passes_over_values_and_cancels) {
    sl_future *failed = SPAWN(.yields = 6, .fails = BROKEN);
    sl_future *futures[] = {SPAWN(.returns = 0), SPAWN(.fails = SL_ECANCELED), failed,
                            new_future()};
    CHECK_EQUAL(wait_until(SL_UNTIL_ERROR, SL_FOREVER, futures, 4), 3);
    CHECK_EQUAL(wait_until(SL_UNTIL_ERROR, SL_FOREVER, futures, 2), 2);
    CHECK_STATUS(sl_await(failed, NULL), BROKEN);
}

ON_BOTH(reaching_the_limit_of_a_wait_is_no_error) {
    sl_future *slow = new_future(), *quick = SPAWN(.returns = 0);
    CHECK_EQUAL(wait_until(SL_UNTIL_ALL, BRIEF, FUTURES(slow, quick), 2), 1);
    CHECK_EQUAL(wait_until(SL_UNTIL_FIRST, 0, &slow, 1), 0);
    CHECK_STATUS(state_of(slow), PENDING);
}

ON_BOTH(a_future_listed_twice_counts_once) {
    sl_future *task = SPAWN(.returns = 0), *job = SUBMIT(new_loop("sub"), .returns = 0);
    CHECK_EQUAL(wait_until(SL_UNTIL_ALL, AMPLE, FUTURES(task, job, task, job), 4), 2);
}

ON_BOTH(a_wait_always_suspends) {
    sl_future *ended = SPAWN(.name = "a");
    CHECK_EQUAL(wait_until(SL_UNTIL_ALL, SL_FOREVER, NULL, 0), 0);
    CHECK_STORY("a");
    SPAWN(.name = "b");
    CHECK_OK(sl_wait(&ended, 1, SL_UNTIL_ALL, SL_FOREVER, NULL));
    CHECK_STORY("b");
}

ON_BOTH(a_cancelled_wait_cancels_nothing) {
    sl_future *future = new_future(), *shared = new_shared();
    cancel_self();
    CHECK_STATUS(sl_wait(FUTURES(future, shared), 2, SL_UNTIL_ALL, AMPLE, NULL), SL_ECANCELED);
    settle();
    CHECK_OK(sl_future_resolve(future, sl_number(0)));
    CHECK_OK(sl_future_resolve(shared, sl_number(0)));
    settle();
}

ON_BOTH(gather_gives_the_values_in_the_order_listed) {
    sl_future *twice = SPAWN(.returns = 3);
    sl_future *futures[] = {SPAWN(.yields = 4, .returns = 1), SUBMIT(new_loop("sub"), .returns = 2),
                            twice, twice};
    for (int round = 0; round < 2; round++) {
        sl_value values[4];
        CHECK_OK(sl_gather(futures, 4, values));
        CHECK(values[0].number == 1 && values[1].number == 2);
        CHECK(values[2].number == 3 && values[3].number == 3);
    }
    CHECK_OK(sl_gather(NULL, 0, NULL));
}

ON_BOTH(gather_gives_a_copy_of_each_owned_value) {
    struct token *token = new_token();
    sl_future *task = SPAWN(.returns_token = token);
    sl_value values[2];
    CHECK_OK(sl_gather(FUTURES(task, task), 2, values));
    CHECK(values[0].pointer == token && values[1].pointer == token);
    sl_value_drop(&values[0]);
    sl_value_drop(&values[1]);
    CHECK_DROPS(token, 0);
}

ON_BOTH(gather_fails_like_the_first_to_fail_and_leaves_the_rest, .story = "failed:7 slow") {
    sl_event *go = new_event();
    sl_future *slow = SPAWN(.name = "slow", .waits_for = go);
    sl_future *futures[] = {SPAWN(.returns_token = new_token()), slow,
                            SPAWN(.yields = 2, .fails = BROKEN)};
    sl_value values[3] = {sl_number(1), sl_number(1), sl_number(1)};
    tell_status("failed", sl_gather(futures, 3, values));
    CHECK(!values[0].number && !values[0].owner && !values[1].number && !values[2].number);
    set_event(go);
    CHECK_OK(sl_await(slow, NULL));
}

ON_BOTH(gather_fails_with_a_cancelled_child) {
    sl_future *slow = new_future();
    CHECK_STATUS(sl_gather(FUTURES(slow, SPAWN(.fails = SL_ECANCELED)), 2, NULL), SL_ECANCELED);
    CHECK_STATUS(state_of(slow), PENDING);
}

TASK(gather_two) {
    return sl_gather(arg, 2, NULL);
}

static int cancel_gather(sl_future *a, sl_future *b) {
    sl_future *futures[] = {a, b};
    sl_future *task = spawn(gather_two, futures);
    settle();
    CHECK_OK(sl_cancel(task));
    return sl_await(task, NULL);
}

ON_BOTH(cancelling_a_gather_cancels_them_all, .story = "a:cancelled") {
    sl_future *shared = new_shared();
    CHECK_STATUS(cancel_gather(SPAWN(.name = "a", .sleeps = SL_FOREVER), shared), SL_ECANCELED);
    CHECK_STATUS(state_of(shared), SL_ECANCELED);
}

ON_BOTH(a_cancelled_gather_leaves_the_values_in_its_children) {
    sl_future *ended = SPAWN(.returns = 1);
    sl_future *stubborn = SPAWN(.sleeps = SL_FOREVER, .swallows_cancel = true, .returns = 2);
    CHECK_STATUS(cancel_gather(ended, stubborn), SL_ECANCELED);
    CHECK_EQUAL(number_from(ended) + number_from(stubborn), 3);
}

ON_BOTH(a_cancel_that_reaches_no_unfinished_child_loses_to_the_values) {
    sl_future *futures[] = {new_future(), new_future()};
    sl_future *task = spawn(gather_two, futures);
    settle();
    CHECK_OK(sl_future_resolve(futures[0], sl_number(1)));
    CHECK_OK(sl_future_resolve(futures[1], sl_number(2)));
    CHECK_OK(sl_cancel(task));
    CHECK_OK(sl_await(task, NULL));
}

ON_BOTH(a_shield_gives_the_result) {
    sl_value value;
    sl_future *task = SPAWN(.returns = 4);
    for (int round = 0; round < 2; round++) {
        CHECK_OK(sl_shield(task, &value));
        CHECK_EQUAL(value.number, 4);
    }
    CHECK_STATUS(sl_shield(SUBMIT(new_loop("sub"), .fails = BROKEN), &value), BROKEN);
    CHECK_STATUS(sl_shield(SPAWN(.fails = SL_ECANCELED), NULL), SL_ECANCELED);
}

static void check_shield_keeps_going(sl_future *future) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, BRIEF);
    CHECK_STATUS(sl_timeout_exit(&timeout, sl_shield(future, NULL)), SL_ETIMEOUT);
    settle();
    CHECK_OK(sl_future_resolve(future, sl_number(4)));
    CHECK_EQUAL(number_from(future), 4);
}

ON_BOTH(a_cancel_ends_only_the_wait_of_a_shield) {
    check_shield_keeps_going(new_future());
    check_shield_keeps_going(new_shared());
}

int main(void) {
    return run_listed_tests("waits");
}
