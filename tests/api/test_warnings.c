/* Errors that nobody received, and tasks that hold their loop. */
#include <stdio.h>
#include <string.h>
#include <subloop/sim.h>
#include <unistd.h>

#include "api/fixtures.h"

TASK(fail_broken) {
    return BROKEN;
}

ON_BOTH(an_error_is_reported_once_no_handle_is_left) {
    sl_future *task;
    CHECK_OK(sl_spawn(fail_broken, NULL, NAMED("unheld"), NULL));
    CHECK_OK(sl_spawn(fail_broken, NULL, NAMED("held"), &task));
    settle();
    CHECK_STORY("unhandled:unheld:7");
    sl_future_release(task);
    CHECK_STORY("unhandled:held:7");
}

ON_BOTH(a_peek_or_a_wait_receives_nothing, .story = "unhandled:task:7") {
    sl_future *task;
    CHECK_OK(sl_spawn(fail_broken, NULL, NAMED("task"), &task));
    CHECK_OK(sl_wait(&task, 1, SL_UNTIL_ALL, AMPLE, NULL));
    CHECK_STATUS(state_of(kept(task)), BROKEN);
}

ON_BOTH(every_way_of_receiving_counts, .story = "callback:7") {
    sl_loop *sub = new_loop("sub");
    CHECK_STATUS(sl_await(spawn(fail_broken, NULL), NULL), BROKEN);
    CHECK_STATUS(sl_shield(submit(sub, fail_broken, NULL), NULL), BROKEN);
    CHECK_STATUS(sl_gather(FUTURES(execute(fail_broken, NULL)), 1, NULL), BROKEN);
    CHECK_STATUS(sl_future_result(submit(sub, fail_broken, NULL), AMPLE, NULL), BROKEN);
    CHECK_STATUS(sl_run_on(sub, fail_broken, NULL, NULL), BROKEN);
    CHECK_OK(sl_future_on_done(spawn(fail_broken, NULL), tell_result, word("callback")));
}

ON_BOTH(cancels_and_values_are_not_errors) {
    SPAWN(.fails = SL_ECANCELED);
    SPAWN(.returns = 4);
    settle();
}

static sl_future *chain_from_failure(void) {
    sl_future *source, *middle = new_future_of(new_loop("sub")), *last = new_shared();
    CHECK_OK(sl_spawn(fail_broken, NULL, NAMED("source"), &source));
    CHECK_OK(sl_chain(source, middle));
    CHECK_OK(sl_chain(middle, last));
    sl_future_release(source);
    CHECK_OK(sl_wait(&last, 1, SL_UNTIL_ALL, AMPLE, NULL));
    return last;
}

ON_BOTH(an_error_is_received_along_a_chain) {
    CHECK_STATUS(sl_await(chain_from_failure(), NULL), BROKEN);
}

ON_BOTH(a_chain_reports_once_and_names_its_source, .story = "unhandled:source:7") {
    chain_from_failure();
}

ON_BOTH(a_submissions_error_is_reported) {
    sl_loop *sub = new_loop("sub");
    CHECK_OK(sl_submit(sub, fail_broken, NULL, NAMED("submitted"), NULL));
    round_trip(sub);
    CHECK_STORY("unhandled:submitted:7");
}

ON_BOTH(a_jobs_error_is_reported, .story = "unhandled:job:7") {
    CHECK_OK(sl_execute(fail_broken, NULL, NAMED("job"), NULL));
}

ON_BOTH(a_threads_error_is_reported, .story = "unhandled:thread:7") {
    CHECK_OK(sl_thread_start(fail_broken, NULL, NAMED("thread"), NULL));
}

ON_BOTH(an_error_in_the_clean_up_of_a_cancelled_submission_is_reported,
        .story = "job:7 unhandled:job:7") {
    sl_loop *sub = new_loop("sub");
    sl_future *job =
        SUBMIT(sub, .name = "job", .sleeps = SL_FOREVER, .swallows_cancel = true, .fails = BROKEN);
    round_trip(sub);
    CHECK_OK(sl_cancel(job));
    CHECK_STATUS(sl_await(job, NULL), SL_ECANCELED);
}

ON_BOTH(an_error_behind_a_cancelled_shield_is_reported, .story = "task:7 unhandled:task:7") {
    cancel_self();
    CHECK_STATUS(sl_shield(SPAWN(.name = "task", .yields = 4, .fails = BROKEN), NULL),
                 SL_ECANCELED);
    settle();
}

ON_BOTH(an_error_whose_handle_is_never_released_is_reported, .leaks = true,
        .story = "unhandled:future:7") {
    sl_future *future;
    CHECK_OK(sl_shared_future_new("future", &future));
    CHECK_OK(sl_future_reject(future, BROKEN));
}

static void tell_slow(void *context, const char *name, const char *loop, sl_duration held) {
    CHECK_TEXT(context, "context");
    CHECK(held >= 2 * AMPLE);
    tell("slow:%s:%s", name, loop);
}

#define WATCHED                                                                                    \
    .options = {.on_slow_task = tell_slow, .slow_task_limit = AMPLE, .context = (void *)"context"}

TASK(hog) {
    sl_busy(2 * AMPLE);
    return SL_OK;
}

CALLBACK(hog_in_callback) {
    hog(NULL, NULL);
}

TASK(hold_in_pieces) {
    for (int i = 0; i < 3; i++) {
        sl_busy(AMPLE);
        CHECK_OK(sl_sleep(i * AMPLE));
    }
    return SL_OK;
}

ON_SIMULATOR(a_task_or_callback_that_holds_its_loop_is_named, WATCHED) {
    sl_loop *sub = new_loop("sub");
    CHECK_OK(sl_run_on_with(sub, hog, NULL, NAMED("hog"), NULL));
    round_trip(sub);
    CHECK_STORY("slow:hog:sub");
    CHECK_OK(sl_call_soon(sl_loop_current(), hog_in_callback, NULL));
    settle();
    CHECK_STORY("slow:a callback:main");
}

ON_SIMULATOR(waiting_short_pieces_and_jobs_are_not_slow, WATCHED) {
    CHECK_OK(sl_await(spawn(hold_in_pieces, NULL), NULL));
    CHECK_OK(sl_await(execute(hog, NULL), NULL));
}

static atomic_int hog_warnings;

/* On a loaded machine anything may be slow, so only the task that must be is counted. */
static void count_hog(UNUSED void *context, const char *name, const char *loop, sl_duration held) {
    if (strcmp(name, "hog") == 0 && CHECK_TEXT(loop, "main") && CHECK(held >= 2 * AMPLE))
        hog_warnings++;
}

ON_THREADS(a_real_task_that_holds_its_loop_is_named,
           .options = {.on_slow_task = count_hog, .slow_task_limit = AMPLE, .time_scale = 1e-6}) {
    hog_warnings = 0;
    CHECK_OK(sl_wait_for_task(hog, NULL, NAMED("hog"), SL_FOREVER, NULL));
    CHECK_EQUAL(hog_warnings, 1);
}

TASK(misbehave) {
    CHECK_OK(sl_spawn(fail_broken, NULL, NAMED("careless"), NULL));
    CHECK_OK(sl_spawn(hog, NULL, NAMED("hog"), NULL));
    settle();
    return WORSE;
}

OUTSIDE_A_RUN(by_default_both_are_printed) {
    const char *path = scratch_file("errors", "");
    FILE *file = fopen(path, "w");
    int saved = dup(STDERR_FILENO);
    assert_true(file && dup2(fileno(file), STDERR_FILENO) >= 0);
    int status = sl_sim_run(misbehave, NULL, &(sl_run_options){.slow_task_limit = AMPLE}, 0);
    dup2(saved, STDERR_FILENO);
    close(saved);
    fclose(file);

    const char *errors = file_text(path);
    assert_int_equal(status, WORSE);
    assert_contains_in_order(errors, "careless", "7", "\n", "hog", "main", "7200");
    assert_int_equal(occurrences(errors, "\n"), 2);
}

int main(void) {
    return run_listed_tests("warnings");
}
