/* Each argument and value reaches its destructor once, and at the right moment. */
#include <string.h>
#include <subloop/sim.h>
#include <subloop/trace.h>

#include "api/fixtures.h"

static const sl_task_options drops_token = {.drop_arg = drop_token};

TASK(do_nothing) {
    return SL_OK;
}

ON_BOTH(the_last_drop_runs_the_destructor) {
    struct token *token = new_token();
    sl_value first = owned(token), second = sl_value_share(first);
    sl_value_drop(&first);
    CHECK(first.number == 0 && first.owner == NULL);
    sl_value_drop(&first);
    CHECK(second.pointer == token);
    CHECK_DROPS(token, 0);
    sl_value_drop(&second);
    CHECK_DROPS(token, 1);
}

OUTSIDE_A_RUN(plain_values_need_no_run) {
    sl_value value = sl_value_share(sl_number(4));
    CHECK_EQUAL(value.number, 4);
    sl_value_drop(&value);
    CHECK_EQUAL(value.number, 0);
    CHECK(sl_pointer(&value).pointer == &value);
}

TASK(drop_copy) {
    sl_value_drop(arg);
    return SL_OK;
}

ON_BOTH(copies_can_be_dropped_on_several_threads_at_once, .seeds = 100) {
    struct token *token = new_token();
    sl_value value = owned(token), copies[] = {sl_value_share(value), sl_value_share(value)};
    sl_future *a = start_thread(drop_copy, &copies[0]), *b = execute(drop_copy, &copies[1]);
    sl_value_drop(&value);
    CHECK_OK(sl_gather(FUTURES(a, b), 2, NULL));
    CHECK_DROPS(token, 1);
}

ON_BOTH(a_value_lasts_until_its_future_and_every_copy_have_gone) {
    struct token *token = new_token();
    sl_future *future;
    sl_value value;
    CHECK_OK(sl_future_new(sl_loop_current(), NULL, &future));
    CHECK_OK(sl_future_resolve(future, owned(token)));
    CHECK_OK(sl_await(future, NULL));
    CHECK_OK(sl_await(future, &value));
    sl_future_release(sl_future_retain(future));
    sl_future_release(future);
    CHECK_DROPS(token, 0);
    sl_value_drop(&value);
    CHECK_DROPS(token, 1);
}

ON_BOTH(a_value_that_nobody_can_read_is_dropped_before_the_run_ends) {
    struct token *unheld = new_token(), *failed = new_token(), *unwanted = new_token();
    struct worker *worker = WORKER(.returns_token = unheld);
    CHECK_OK(sl_spawn(work, worker, options_of(worker), NULL));
    CHECK_STATUS(sl_await(SPAWN(.returns_token = failed, .fails = BROKEN), NULL), BROKEN);
    CHECK_OK(WAIT_FOR(AMPLE, NULL, .returns_token = unwanted));
    CHECK_DROPS(unheld, 1);
    CHECK_DROPS(failed, 1);
    CHECK_DROPS(unwanted, 1);
}

ON_BOTH(a_result_that_crosses_a_cancel_is_dropped, .seeds = 200) {
    sl_future *job;
    sl_loop *sub = new_loop("sub");
    sl_event *started = new_event();
    struct token *token = new_token();
    struct worker *worker = WORKER(.sets = started, .returns_token = token);
    CHECK_OK(sl_submit(sub, work, worker, options_of(worker), &job));
    CHECK_OK(sl_event_wait(started));
    CHECK_OK(sl_cancel(job));
    sl_future_release(job);
    stop_and_join(sub);
    CHECK_DROPS(token, 1);
}

ON_BOTH(an_argument_is_dropped_before_the_result_is_seen) {
    sl_loop *sub = new_loop("sub");
    struct token *token = new_token();
    CHECK_OK(sl_run_on_with(sub, do_nothing, token, &drops_token, NULL));
    CHECK_DROPS(token, 1);

    struct worker *workers[] = {WORKER(.yields = 1), WORKER(.yields = 1), WORKER(.returns = 0),
                                WORKER(.returns = 0)};
    sl_future *futures[] = {spawn(work, workers[0]), submit(sub, work, workers[1]),
                            execute(work, workers[2]), start_thread(work, workers[3])};
    for (size_t i = 0; i < COUNT_OF(futures); i++) {
        CHECK_OK(sl_await(futures[i], NULL));
        CHECK_DROPS(workers[i]->token, 1);
    }
}

ON_BOTH(the_argument_of_a_task_that_never_starts_is_dropped) {
    struct worker *worker = WORKER(.name = "started");
    sl_future *task = spawn(work, worker);
    CHECK_OK(sl_cancel(task));
    CHECK_STATUS(sl_await(task, NULL), SL_ECANCELED);
    CHECK_DROPS(worker->token, 1);
}

CALLBACK(check_not_dropped) {
    CHECK_DROPS((struct token *)arg, 0);
    tell("fired");
}

ON_BOTH(a_timers_argument_is_dropped_in_every_case, .story = "fired fired") {
    sl_loop *loops[] = {sl_loop_current(), new_loop("sub")};
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        struct token *fired = new_token(), *cancelled = new_token();
        sl_future *first, *second;
        CHECK_OK(sl_call_later(loops[i], AMPLE, check_not_dropped, new_token(), drop_token, NULL));
        CHECK_OK(sl_call_later(loops[i], 0, check_not_dropped, fired, drop_token, &first));
        CHECK_OK(sl_call_later(loops[i], AMPLE, check_not_dropped, cancelled, drop_token, &second));
        CHECK_OK(sl_cancel(kept(second)));
        CHECK_OK(RUN_ON(loops[i], NULL, .awaits = kept(first)));
        round_trip(loops[i]);
        CHECK_DROPS(fired, 1);
        CHECK_DROPS(cancelled, 1);
    }
}

static void tell_dropped(UNUSED void *arg) {
    tell("dropped");
}

ON_BOTH(the_main_tasks_argument_is_dropped, .options.main.drop_arg = tell_dropped,
        .story = "main dropped") {
    tell("main");
}

static void try_to_suspend(UNUSED void *arg) {
    tell_status("yield", sl_yield());
}

ON_BOTH(a_destructor_cannot_suspend, .story = "yield:not_in_task yield:not_in_task") {
    sl_value value;
    CHECK_OK(sl_value_own(NULL, try_to_suspend, &value));
    sl_value_drop(&value);
    CHECK_OK(sl_wait_for_task(do_nothing, NULL, &(sl_task_options){.drop_arg = try_to_suspend},
                              AMPLE, NULL));
}

static void resolve_and_release(void *future) {
    CHECK_OK(sl_future_resolve(future, owned(new_token())));
    sl_future_release(future);
}

ON_BOTH(a_destructor_may_use_the_runtime) {
    sl_future *future = new_shared();
    sl_value value;
    CHECK_OK(sl_value_own(sl_future_retain(future), resolve_and_release, &value));
    sl_value_drop(&value);
    CHECK_OK(state_of(future));
}

ON_BOTH(what_is_never_released_is_reclaimed, .leaks = true) {
    sl_future *future;
    sl_queue *queue;
    sl_completions *completions;
    owned(new_token());
    CHECK_OK(sl_shared_future_new("forgotten", &future));
    CHECK_OK(sl_future_resolve(future, owned(new_token())));
    CHECK_OK(sl_queue_new("forgotten", 0, &queue));
    CHECK_OK(sl_queue_put(queue, owned(new_token())));
    CHECK_OK(sl_completions_new(&completions));
    CHECK_OK(sl_completions_add(completions, future));
}

TASK(allocate_every_size) {
    static const unsigned char zeros[70000];
    for (size_t size = 1; size <= sizeof zeros; size += size / 2 + 1) {
        unsigned char *block = sl_run_alloc(size);
        CHECK((uintptr_t)block % _Alignof(max_align_t) == 0);
        CHECK(memcmp(block, zeros, size) == 0);
        memset(block, 0xff, size);
    }
    return SL_OK;
}

ON_BOTH(run_memory_is_zeroed_and_aligned, .seeds = 4) {
    CHECK_OK(sl_await(start_thread(allocate_every_size, NULL), NULL));
    CHECK_OK(allocate_every_size(NULL, NULL));
    CHECK(sl_run_alloc(0) != NULL);
    CHECK(sl_run_alloc(SIZE_MAX) == NULL);
    CHECK(sl_run_alloc(SIZE_MAX - 8) == NULL);
    CHECK(sl_thread_local(&drops_token, SIZE_MAX) == NULL);
}

TASK(abandon_a_future_on_each_loop) {
    sl_loop *sub = new_loop("sub");
    sl_loop *loops[] = {sl_loop_current(), sub};
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        sl_future *future = NULL;
        CHECK_OK(sl_future_new(loops[i], NULL, &future));
        sl_future_release(future);
    }
    round_trip(sub);
    return SL_OK;
}

static void count_futures_left_to_shutdown(void *count, const sl_trace_event *event) {
    if (event->number == SL_EDGE_SHUTDOWN_CANCELLED_FUTURE)
        atomic_fetch_add((atomic_int *)count, 1);
}

OUTSIDE_A_RUN(a_pending_future_goes_with_its_last_handle_on_any_thread) {
    atomic_int left = 0;
    const sl_observer observer = {SL_TRACE_BIT(SL_TRACE_EDGE_CASE), count_futures_left_to_shutdown,
                                  &left};
    const sl_run_options options = {.observer = &observer};
    CHECK_OK(sl_sim_run(abandon_a_future_on_each_loop, NULL, &options, 1));
    CHECK_OK(sl_run(abandon_a_future_on_each_loop, NULL, &options));
    CHECK_EQUAL(atomic_load(&left), 0);
}

int main(void) {
    return run_listed_tests("ownership");
}
