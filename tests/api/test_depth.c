/* Cancels, results and destructions spread through 100,000 links on one task's stack. */
#include "api/fixtures.h"
#include "support/platform.h"

enum {
    LINKS = 100000
};

#define DEEP(name) ON_BOTH(name, .seeds = 1)

/* Only the chain holds the futures between `first` and the one returned. */
static sl_future *chain_from(sl_future *first, sl_loop *const *homes, size_t home_count) {
    sl_future *last = sl_future_retain(first);
    for (size_t i = 1; i <= LINKS; i++) {
        sl_loop *home = homes[i % home_count];
        sl_future *next;
        CHECK_OK(home ? sl_future_new(home, NULL, &next) : sl_shared_future_new(NULL, &next));
        CHECK_OK(sl_chain(last, next));
        sl_future_release(last);
        last = next;
    }
    return kept(last);
}

static void check_chain(sl_loop *const *homes, size_t home_count) {
    sl_future *first = new_shared(), *last = chain_from(first, homes, home_count);
    CHECK_OK(sl_future_resolve(first, owned(new_token())));
    CHECK_OK(sl_await(last, NULL));

    first = new_shared();
    CHECK_OK(sl_cancel(chain_from(first, homes, home_count)));
    CHECK_STATUS(sl_await(first, NULL), SL_ECANCELED);
}

DEEP(a_chain_of_shared_futures) {
    check_chain((sl_loop *[]){NULL}, 1);
}

DEEP(a_chain_of_loop_futures) {
    check_chain((sl_loop *[]){sl_loop_current()}, 1);
}

DEEP(a_chain_of_both_kinds) {
    check_chain((sl_loop *[]){sl_loop_current(), NULL, NULL, NULL}, 4);
}

DEEP(an_error_is_received_at_the_end_of_a_chain) {
    sl_future *first = new_shared(), *last = chain_from(first, (sl_loop *[]){NULL}, 1);
    CHECK_OK(sl_future_reject(first, BROKEN));
    CHECK_STATUS(sl_await(last, NULL), BROKEN);
}

DEEP(a_chain_that_never_ends_is_reclaimed) {
    sl_future *first = new_shared();
    CHECK_STATUS(state_of(chain_from(first, (sl_loop *[]){NULL}, 1)), PENDING);
}

static size_t released;

static void release_future(void *future) {
    released++;
    sl_future_release(future);
}

DEEP(a_future_whose_value_owns_a_future_and_so_on) {
    sl_future *outer = NULL;
    released = 0;
    for (size_t i = 0; i < LINKS; i++) {
        sl_value inner;
        CHECK_OK(sl_value_own(outer, release_future, &inner));
        CHECK_OK(sl_shared_future_new(NULL, &outer));
        CHECK_OK(sl_future_resolve(outer, inner));
    }
    sl_future_release(outer);
    CHECK_EQUAL(released, LINKS);
}

TASK(await_and_release) {
    int status = sl_await(arg, NULL);
    sl_future_release(arg);
    return status;
}

TASK(gather_and_release) {
    int status = sl_gather(FUTURES(arg), 1, NULL);
    sl_future_release(arg);
    return status;
}

static void check_cancel_reaches_the_bottom(sl_task_fn wait) {
    sl_future *bottom = new_future(), *top = sl_future_retain(bottom);
    for (size_t i = tasks_that_fit(LINKS); i--;)
        CHECK_OK(sl_spawn(wait, top, NULL, &top));
    yield_times(1);
    CHECK_OK(sl_cancel(top));
    CHECK_STATUS(state_of(bottom), SL_ECANCELED);
    CHECK_STATUS(await_and_release(top, NULL), SL_ECANCELED);
}

DEEP(a_cancel_through_tasks_that_await_each_other) {
    check_cancel_reaches_the_bottom(await_and_release);
}

DEEP(a_cancel_through_tasks_that_gather_each_other) {
    check_cancel_reaches_the_bottom(gather_and_release);
}

TASK(await_slot) {
    return sl_await(*(sl_future **)arg, NULL);
}

ON_BOTH(a_cancel_round_a_ring_of_tasks_ends, .status = SL_EDEADLOCK, .story = "returned") {
    sl_future *ring[3];
    for (size_t i = 0; i < COUNT_OF(ring); i++)
        ring[i] = spawn(await_slot, &ring[(i + 1) % COUNT_OF(ring)]);
    yield_times(1);
    tell_status("returned", sl_cancel(ring[0]));
}

TASK(count_and_return) {
    *out = sl_number(++*(int64_t *)arg);
    return SL_OK;
}

DEEP(a_group_a_wait_and_a_gather_of_many) {
    sl_future **tasks = sl_run_alloc(LINKS * sizeof *tasks);
    sl_value *values = sl_run_alloc(LINKS * sizeof *values);
    int64_t count = 0;
    size_t ended = 0;
    sl_group group;
    sl_group_enter(&group);
    for (size_t i = 0; i < LINKS; i++)
        CHECK_OK(sl_group_spawn(&group, count_and_return, &count, NULL, &tasks[i]));
    CHECK_OK(sl_wait(tasks, LINKS, SL_UNTIL_ALL, SL_FOREVER, &ended));
    CHECK_OK(sl_gather(tasks, LINKS, values));
    CHECK_OK(sl_group_exit(&group, SL_OK));
    CHECK_EQUAL(ended, LINKS);
    for (size_t i = 0; i < LINKS; i++) {
        CHECK_EQUAL(values[i].number, i + 1);
        sl_future_release(tasks[i]);
    }
}

int main(void) {
    return run_listed_tests("depth");
}
