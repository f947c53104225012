/* sl_race, and futures in the order of completion. */
#include "api/fixtures.h"

static sl_racer racer_of(struct worker *worker) {
    return (sl_racer){work, worker, *options_of(worker)};
}
#define RACER(...) racer_of(WORKER(__VA_ARGS__))

ON_BOTH(the_first_success_wins_and_the_losers_are_waited_for,
        .story = "bad:7 quick slow:cancelled won") {
    sl_racer racers[] = {RACER(.name = "slow", .sleeps = SL_FOREVER, .cleanup_yields = 4),
                         RACER(.name = "bad", .fails = BROKEN),
                         RACER(.name = "quick", .yields = 4, .returns = 4)};
    size_t winner;
    sl_value value;
    tell_status("won", sl_race(racers, 3, &winner, &value));
    CHECK_EQUAL(winner, 2);
    CHECK_EQUAL(value.number, 4);
    CHECK_OK(sl_checkpoint());
}

ON_BOTH(the_values_of_losers_are_dropped) {
    struct token *won = new_token(), *tied = new_token(), *late = new_token();
    sl_racer racers[] = {
        RACER(.sleeps = SL_FOREVER, .swallows_cancel = true, .returns_token = late),
        RACER(.returns_token = won), RACER(.returns_token = tied)};
    sl_value value;
    CHECK_OK(sl_race(racers, 3, NULL, &value));
    CHECK(value.pointer == won);
    CHECK_DROPS(won, 0);
    CHECK_DROPS(tied, 1);
    CHECK_DROPS(late, 1);
    sl_value_drop(&value);
    CHECK_DROPS(won, 1);
}

ON_BOTH(a_winners_value_that_is_not_wanted_is_dropped) {
    sl_racer racer = RACER(.returns_token = new_token());
    CHECK_OK(sl_race(&racer, 1, NULL, NULL));
}

ON_BOTH(if_all_fail_the_race_gives_the_first_error) {
    sl_racer racers[] = {RACER(.yields = 3, .fails = WORSE), RACER(.yields = 1, .fails = BROKEN),
                         RACER(.fails = SL_ECANCELED)};
    sl_value value = sl_number(1);
    CHECK_STATUS(sl_race(racers, 3, NULL, &value), BROKEN);
    CHECK_EQUAL(value.number, 0);
}

static int race_briefly(sl_racer a, sl_racer b, sl_value *out) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, BRIEF);
    return sl_timeout_exit(&timeout, sl_race((sl_racer[]){a, b}, 2, NULL, out));
}

ON_BOTH(a_cancelled_race_cancels_and_waits_for_all, .story = "b:cancelled a:cancelled") {
    CHECK_STATUS(race_briefly(RACER(.name = "a", .sleeps = SL_FOREVER, .cleanup_yields = 4),
                              RACER(.name = "b", .sleeps = SL_FOREVER), NULL),
                 SL_ETIMEOUT);
}

ON_BOTH(a_result_beats_the_cancel_of_a_race) {
    sl_value value;
    CHECK_OK(race_briefly(RACER(.sleeps = SL_FOREVER),
                          RACER(.sleeps = SL_FOREVER, .swallows_cancel = true, .returns = 4),
                          &value));
    CHECK_EQUAL(value.number, 4);
}

ON_BOTH(a_race_does_not_lose_a_cancel_to_its_winner) {
    sl_racer racer = RACER(.sleeps = SL_FOREVER, .swallows_cancel = true);
    sl_timeout timeout;
    sl_timeout_enter(&timeout, BRIEF);
    CHECK_OK(sl_race(&racer, 1, NULL, NULL));
    CHECK_STATUS(sl_timeout_exit(&timeout, sl_checkpoint()), SL_ETIMEOUT);
}

static sl_completions *watch(sl_future *const *futures, size_t count) {
    sl_completions *completions;
    CHECK_OK(sl_completions_new(&completions));
    for (size_t i = 0; i < count; i++)
        CHECK_OK(sl_completions_add(completions, futures[i]));
    return completions;
}

static sl_future *next_of(sl_completions *completions) {
    sl_future *next;
    CHECK_OK(sl_completions_next(completions, &next));
    return kept(next);
}

ON_BOTH(completions_come_in_the_order_of_ending) {
    sl_future *shared = new_shared(), *slow = SPAWN(.yields = 6, .returns = 2);
    sl_future *failed = SPAWN(.yields = 2, .fails = BROKEN), *next;
    sl_completions *completions = watch(FUTURES(shared, slow, failed), 3);
    CHECK_STATUS(sl_await(next_of(completions), NULL), BROKEN);
    CHECK(next_of(completions) == slow);
    CHECK_OK(sl_future_resolve(shared, sl_number(3)));
    CHECK(next_of(completions) == shared);
    CHECK_STATUS(sl_completions_next(completions, &next), SL_ECLOSED);
    CHECK(next == NULL);

    CHECK_OK(sl_completions_add(completions, slow));
    CHECK_EQUAL(number_from(next_of(completions)), 2);
    sl_completions_release(completions);
}

ON_BOTH(completions_gather_results_from_many_threads) {
    sl_completions *completions =
        watch(FUTURES(SUBMIT(new_loop("sub"), .returns = 1), execute(work, WORKER(.returns = 2)),
                      start_thread(work, WORKER(.returns = 4))),
              3);
    int64_t sum = 0;
    for (int i = 0; i < 3; i++)
        sum += number_from(next_of(completions));
    CHECK_EQUAL(sum, 7);
    sl_completions_release(completions);
}

TASK(take_next) {
    sl_future *next;
    int status = sl_completions_next(arg, &next);
    sl_future_release(next);
    return status;
}

ON_BOTH(a_cancel_loses_no_completion) {
    for (unsigned head_start = 0; head_start < 3; head_start++) {
        sl_future *future = new_future();
        sl_completions *completions = watch(&future, 1);
        sl_future *taker = spawn(take_next, completions);
        yield_times(1);
        CHECK_OK(sl_future_resolve(future, sl_number(0)));
        yield_times(head_start);
        CHECK_OK(sl_cancel(taker));
        bool taken = sl_await(taker, NULL) == SL_OK;
        CHECK_STATUS(take_next(completions, NULL), taken ? SL_ECLOSED : SL_OK);
        sl_completions_release(completions);
    }
}

ON_BOTH(one_task_waits_for_completions_at_a_time) {
    sl_future *future = new_future();
    sl_completions *completions = watch(&future, 1);
    sl_future *taker = spawn(take_next, completions);
    yield_times(1);
    CHECK_STATUS(take_next(completions, NULL), SL_ESTATE);
    CHECK_OK(sl_future_resolve(future, sl_number(0)));
    CHECK_OK(sl_await(taker, NULL));
    sl_completions_release(completions);
}

ON_BOTH(releasing_completions_cancels_nothing) {
    sl_future *future = new_future(), *shared = new_shared();
    sl_completions *completions =
        watch(FUTURES(future, shared, SPAWN(.returns_token = new_token())), 3);
    settle();
    sl_completions_release(completions);
    settle();
    CHECK_OK(sl_future_resolve(future, sl_number(0)));
    CHECK_OK(sl_future_resolve(shared, sl_number(0)));
    settle();
}

ON_BOTH(releasing_completions_ends_the_wait_for_them) {
    sl_future *future = new_future();
    sl_completions *completions = watch(&future, 1);
    sl_future *taker = spawn(take_next, completions);
    yield_times(1);
    sl_completions_release(completions);
    CHECK_STATUS(sl_await(taker, NULL), SL_ECLOSED);
}

ON_BOTH(completions_belong_to_one_loop) {
    sl_loop *sub = new_loop("sub");
    sl_completions *completions = watch(NULL, 0);
    CHECK_STATUS(sl_completions_add(completions, new_future_of(sub)), SL_EWRONGLOOP);
    CHECK_STATUS(sl_run_on(sub, take_next, completions, NULL), SL_EWRONGLOOP);
    sl_completions_release(completions);
}

ON_BOTH(a_race_whose_racers_are_all_cancelled_is_cancelled) {
    sl_racer racer = RACER(.fails = SL_ECANCELED);
    CHECK_STATUS(sl_race(&racer, 1, NULL, NULL), SL_ECANCELED);
}

int main(void) {
    return run_listed_tests("race");
}
