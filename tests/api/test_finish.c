/* What on_finish and late destructors can still do, once no thread runs. */
#include "api/fixtures.h"

static void refuse_new_work(UNUSED void *arg) {
    sl_loop *loop;
    struct worker *job = WORKER(.name = "job"), *thread = WORKER(.name = "thread");
    CHECK_STATUS(sl_execute(work, job, options_of(job), NULL), SL_ECLOSED);
    CHECK_STATUS(sl_thread_start(work, thread, options_of(thread), NULL), SL_ECLOSED);
    CHECK_STATUS(sl_loop_start("late", &loop), SL_ECLOSED);
    CHECK_STATUS(sl_yield(), SL_ENOTASK);
    tell("finish");
}

ON_BOTH(nothing_starts_any_more, .options.on_finish = refuse_new_work, .story = "finish") {
    round_trip(new_loop("sub"));
}

static void wait_for_nothing(void *future) {
    sl_time start = sl_now();
    sl_busy(AMPLE);
    sl_halt(BROKEN);
    CHECK(start >= BRIEF && sl_now() - start < AMPLE);
    CHECK_EQUAL(sl_choose(9), 0);
    tell_status("pending", sl_future_result(future, SL_FOREVER, NULL));
    CHECK_OK(sl_future_resolve(future, owned(new_token())));
    tell_status("resolved", sl_future_result(future, SL_FOREVER, NULL));
}

ON_BOTH(nothing_waits_any_more, .story = "pending:timeout resolved") {
    release_at_finish(wait_for_nothing, new_shared());
    CHECK_OK(sl_sleep(BRIEF));
}

static void lock_mutex(void *mutex) {
    tell_status("lock", sl_mutex_lock(mutex));
}

TASK(lock_and_halt) {
    CHECK_OK(sl_mutex_lock(arg));
    sl_halt(BROKEN);
    return SL_OK;
}

ON_BOTH(a_mutex_whose_holder_has_gone_is_not_waited_for, .status = BROKEN,
        .story = "lock lock:would_deadlock") {
    sl_mutex *held = new_mutex();
    release_at_finish(lock_mutex, held);
    release_at_finish(lock_mutex, new_mutex());
    CHECK_OK(sl_run_on(new_loop("sub"), lock_and_halt, held, NULL));
}

static void release_completions(void *completions) {
    sl_completions_release(completions);
}

ON_BOTH(completions_can_be_released) {
    sl_completions *completions;
    CHECK_OK(sl_completions_new(&completions));
    CHECK_OK(sl_completions_add(completions, SPAWN(.returns_token = new_token())));
    release_at_finish(release_completions, completions);
}

static void release_future(void *future) {
    sl_future_release(future);
}

static void free_queue(void *queue) {
    sl_queue_free(queue);
}

ON_BOTH(a_handle_that_only_its_own_contents_hold_is_no_leak) {
    sl_future *future;
    sl_queue *queue;
    sl_value value;
    CHECK_OK(sl_shared_future_new(NULL, &future));
    CHECK_OK(sl_value_own(future, release_future, &value));
    CHECK_OK(sl_future_resolve(future, value));
    CHECK_OK(sl_queue_new(NULL, 0, &queue));
    CHECK_OK(sl_value_own(queue, free_queue, &value));
    CHECK_OK(sl_queue_put(queue, value));
    CHECK_OK(sl_queue_put(queue, owned(new_token())));
}

int main(void) {
    return run_listed_tests("finish");
}
