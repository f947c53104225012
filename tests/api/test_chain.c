/* sl_chain and sl_wrap, between every two kinds of future. */
#include "api/fixtures.h"

/* A future, and the loop on which it can be ended and read. */
struct end {
    sl_future *future;
    sl_loop *loop;
    int status;
};

enum home {
    HERE,
    SHARED,
    FAR,
    FARTHER,
    HOMES
};

static struct end new_end(enum home home, sl_loop *const *loops) {
    return (struct end){.future = home == SHARED ? new_shared() : new_future_of(loops[home]),
                        .loop = loops[home]};
}

TASK(finish_here) {
    struct end *end = arg;
    if (end->status == SL_OK)
        return sl_future_resolve(end->future, sl_number(4));
    return end->status == SL_ECANCELED ? sl_cancel(end->future)
                                       : sl_future_reject(end->future, end->status);
}

static void finish(struct end end, int status) {
    end.status = status;
    CHECK_OK(sl_run_on(end.loop, finish_here, &end, NULL));
}

TASK(await_arg) {
    return sl_await(arg, out);
}

static void check_result(struct end end, int status) {
    sl_value value;
    CHECK_STATUS(sl_run_on(end.loop, await_arg, end.future, &value), status);
    CHECK_EQUAL(value.number, status == SL_OK ? 4 : 0);
}

static void for_each_pair(void (*check)(struct end source, struct end destination, int status),
                          int status) {
    sl_loop *loops[HOMES] = {sl_loop_current(), sl_loop_current(), new_loop("far"),
                             new_loop("farther")};
    for (enum home source = 0; source < HOMES; source++)
        for (enum home destination = 0; destination < HOMES; destination++)
            check(new_end(source, loops), new_end(destination, loops), status);
}

static void end_after_chaining(struct end source, struct end destination, int status) {
    CHECK_OK(sl_chain(source.future, destination.future));
    finish(source, status);
    check_result(destination, status);
}

ON_BOTH(a_value_crosses) {
    for_each_pair(end_after_chaining, SL_OK);
}

ON_BOTH(an_error_crosses) {
    for_each_pair(end_after_chaining, BROKEN);
}

ON_BOTH(a_cancel_of_the_source_crosses) {
    for_each_pair(end_after_chaining, SL_ECANCELED);
}

static void end_before_chaining(struct end source, struct end destination, int status) {
    finish(source, status);
    CHECK_OK(sl_chain(source.future, destination.future));
    check_result(destination, status);
}

ON_BOTH(a_source_that_has_ended_is_passed_on) {
    for_each_pair(end_before_chaining, SL_OK);
}

static void cancel_destination(struct end source, struct end destination, int first) {
    if (first)
        finish(destination, SL_ECANCELED);
    CHECK_OK(sl_chain(source.future, destination.future));
    CHECK_OK(sl_cancel(destination.future));
    check_result(source, SL_ECANCELED);
}

ON_BOTH(cancelling_the_destination_cancels_the_source) {
    for_each_pair(cancel_destination, false);
}

ON_BOTH(a_destination_that_was_cancelled_cancels_the_source) {
    for_each_pair(cancel_destination, true);
}

static void end_destination_first(struct end source, struct end destination, int status) {
    CHECK_OK(sl_chain(source.future, destination.future));
    finish(destination, SL_OK);
    finish(source, status);
    check_result(source, status);
    check_result(destination, SL_OK);
}

ON_BOTH(a_destination_that_has_ended_keeps_its_result) {
    for_each_pair(end_destination_first, BROKEN);
}

ON_BOTH(shared_futures_follow_at_once_and_loop_futures_an_iteration_later) {
    sl_future *a = new_shared(), *b = new_shared(), *c = new_future(), *d = new_future();
    CHECK_OK(sl_chain(a, b));
    CHECK_OK(sl_future_resolve(a, sl_number(4)));
    CHECK_OK(state_of(b));
    CHECK_OK(sl_chain(c, d));
    CHECK_OK(sl_future_resolve(c, sl_number(4)));
    CHECK_STATUS(state_of(d), PENDING);
    yield_times(1);
    CHECK_OK(state_of(d));
}

ON_BOTH(completions_spread_depth_first, .story = "deep=4 left=4 right=4 root=4") {
    sl_future *root = new_shared(), *left = new_shared(), *right = new_shared();
    sl_future *deep = new_shared();
    CHECK_OK(sl_chain(root, left));
    CHECK_OK(sl_chain(root, right));
    CHECK_OK(sl_chain(left, deep));
    CHECK_OK(sl_future_on_done(root, tell_result, word("root")));
    CHECK_OK(sl_future_on_done(left, tell_result, word("left")));
    CHECK_OK(sl_future_on_done(right, tell_result, word("right")));
    CHECK_OK(sl_future_on_done(deep, tell_result, word("deep")));
    CHECK_OK(sl_future_resolve(root, sl_number(4)));
}

ON_BOTH(a_cancel_travels_back_through_three_loops_to_a_task, .story = "task:cancelled") {
    sl_future *task = SPAWN(.name = "task", .sleeps = SL_FOREVER);
    sl_future *a = new_future_of(new_loop("a")), *b = new_future_of(new_loop("b"));
    sl_future *last = new_shared();
    yield_times(1);
    CHECK_OK(sl_chain(task, a));
    CHECK_OK(sl_chain(a, b));
    CHECK_OK(sl_chain(b, last));
    CHECK_OK(sl_cancel(last));
    CHECK_STATUS(sl_await(task, NULL), SL_ECANCELED);
}

ON_BOTH(an_owned_value_is_shared_along_a_chain) {
    struct token *token = new_token();
    sl_future *last = new_future();
    sl_value value;
    CHECK_OK(sl_chain(SUBMIT(new_loop("sub"), .returns_token = token), last));
    CHECK_OK(sl_await(last, &value));
    CHECK(value.pointer == token);
    sl_value_drop(&value);
    CHECK_DROPS(token, 0);
}

ON_BOTH(a_ring_of_chains_ends) {
    sl_future *a = new_shared(), *b = new_shared(), *c = new_future();
    CHECK_OK(sl_chain(a, b));
    CHECK_OK(sl_chain(b, c));
    CHECK_OK(sl_chain(c, a));
    CHECK_OK(sl_chain(b, b));
    CHECK_OK(sl_cancel(b));
    CHECK_STATUS(sl_await(c, NULL), SL_ECANCELED);
    CHECK_STATUS(state_of(a), SL_ECANCELED);
}

ON_BOTH(a_chain_from_a_loop_that_has_gone_still_ends) {
    sl_loop *sub = new_loop("sub");
    sl_future *source = new_future_of(sub), *destination = new_shared();
    stop_and_join(sub);
    CHECK_OK(sl_chain(source, destination));
    CHECK_STATUS(sl_await(destination, NULL), SL_ECANCELED);
}

ON_BOTH(a_chain_to_a_loop_that_has_gone_cancels_its_source) {
    sl_loop *sub = new_loop("sub");
    sl_future *source = new_shared(), *destination = new_future_of(sub);
    stop_and_join(sub);
    CHECK_OK(sl_chain(source, destination));
    CHECK_STATUS(sl_await(source, NULL), SL_ECANCELED);
}

ON_BOTH(a_chain_holds_futures_whose_handles_are_gone) {
    sl_future *first = new_shared(), *middle, *last = new_shared();
    CHECK_OK(sl_future_new(sl_loop_current(), NULL, &middle));
    CHECK_OK(sl_chain(first, middle));
    CHECK_OK(sl_chain(middle, last));
    sl_future_release(middle);
    CHECK_OK(sl_future_resolve(first, sl_number(4)));
    CHECK_EQUAL(number_from(last), 4);
}

static sl_future *wrap(sl_future *future) {
    sl_future *wrapper;
    CHECK_OK(sl_wrap(future, "wrapper", &wrapper));
    return kept(wrapper);
}

ON_BOTH(a_wrapper_is_a_future_of_this_loop) {
    sl_future *job = SUBMIT(new_loop("sub"), .returns = 4), *wrapper = wrap(job);
    CHECK(wrapper != job);
    CHECK_STATUS(sl_future_result(wrapper, 0, NULL), SL_EWRONGLOOP);
    CHECK_EQUAL(number_from(wrapper), 4);
    CHECK(wrap(wrapper) == wrapper);
}

ON_BOTH(cancelling_a_wrapper_cancels_the_shared_future) {
    sl_future *shared = new_shared();
    CHECK_OK(sl_cancel(wrap(shared)));
    CHECK_STATUS(state_of(shared), PENDING);
    yield_times(1);
    CHECK_STATUS(state_of(shared), SL_ECANCELED);
}

ON_BOTH(a_value_outlasts_the_chain_that_it_came_along) {
    struct token *token = new_token();
    sl_future *source, *destination;
    sl_value value;
    CHECK_OK(sl_shared_future_new(NULL, &source));
    CHECK_OK(sl_shared_future_new(NULL, &destination));
    CHECK_OK(sl_chain(source, destination));
    CHECK_OK(sl_future_resolve(source, owned(token)));
    CHECK_OK(sl_await(destination, &value));
    sl_future_release(source);
    sl_future_release(destination);
    CHECK_DROPS(token, 0);
    sl_value_drop(&value);
    CHECK_DROPS(token, 1);
}

ON_BOTH(a_chain_to_a_loop_that_has_ended_lets_go_of_its_source) {
    struct token *token = new_token();
    sl_loop *sub = new_loop("sub");
    sl_future *source;
    CHECK_OK(sl_shared_future_new(NULL, &source));
    sl_future *destination = new_future_of(sub);
    stop_and_join(sub);
    CHECK_OK(sl_future_resolve(source, owned(token)));
    CHECK_OK(sl_chain(source, destination));
    sl_future_release(source);
    CHECK_DROPS(token, 1);
}

int main(void) {
    return run_listed_tests("chain");
}
