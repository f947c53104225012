/* Every function, called wrongly, gives an error and takes what it promised to. */
#include <string.h>
#include <subloop/sim.h>
#include <subloop/trace.h>

#include "api/fixtures.h"

#define CHECK_INVALID(call) CHECK_STATUS(call, SL_EINVAL)

static const sl_task_options drops_token = {.drop_arg = drop_token};

TASK(never_runs) {
    return tell_status("ran", SL_OK);
}

/* Something other than NULL, for a call that fails to overwrite. */
static void *junk(void) {
    static max_align_t junk;
    return &junk;
}

ON_BOTH(a_null_loop_is_refused, .seeds = 2) {
    sl_future *a = junk(), *b = junk(), *c = junk();
    sl_value value = sl_number(1);
    CHECK_INVALID(sl_loop_start("nowhere", NULL));
    CHECK_INVALID(sl_loop_stop(NULL));
    CHECK_INVALID(sl_loop_join(NULL));
    CHECK_INVALID(sl_call_soon(NULL, tell_word, word("ran")));
    CHECK_INVALID(sl_call_later(NULL, 0, drop_token, new_token(), drop_token, &a));
    CHECK_INVALID(sl_submit(NULL, never_runs, new_token(), &drops_token, &b));
    CHECK_INVALID(sl_run_on(NULL, never_runs, NULL, &value));
    CHECK_INVALID(sl_run_on_with(NULL, never_runs, new_token(), &drops_token, NULL));
    CHECK_INVALID(sl_future_new(NULL, NULL, &c));
    CHECK(!a && !b && !c && !value.number);
}

static void check_no_way_starts(sl_task_fn fn, const sl_task_options *options) {
    sl_loop *loop = sl_loop_current();
    sl_future *a = junk(), *b = junk(), *c = junk();
    sl_group group;
    CHECK_INVALID(sl_spawn(fn, new_token(), options, &a));
    CHECK_INVALID(sl_submit(loop, fn, new_token(), options, &b));
    CHECK_INVALID(sl_run_on_with(loop, fn, new_token(), options, NULL));
    CHECK_INVALID(sl_wait_for_task(fn, new_token(), options, AMPLE, NULL));
    sl_group_enter(&group);
    CHECK_INVALID(sl_group_spawn(&group, fn, new_token(), options, &c));
    CHECK_OK(sl_group_exit(&group, SL_OK));
    sl_racer racers[] = {{never_runs, new_token(), drops_token},
                         {fn, new_token(), *options},
                         {never_runs, new_token(), drops_token}};
    CHECK_INVALID(sl_race(racers, 3, NULL, NULL));
    CHECK(!a && !b && !c);
}

ON_BOTH(a_null_function_is_refused, .seeds = 2) {
    sl_future *a = junk(), *b = junk();
    sl_value value;
    check_no_way_starts(NULL, &drops_token);
    CHECK_INVALID(sl_execute(NULL, new_token(), &drops_token, &a));
    CHECK_INVALID(sl_thread_start(NULL, new_token(), &drops_token, &b));
    CHECK_INVALID(sl_call_soon(sl_loop_current(), NULL, NULL));
    CHECK_INVALID(sl_call_later(sl_loop_current(), 0, NULL, new_token(), drop_token, NULL));
    CHECK_INVALID(sl_future_on_done(new_future(), NULL, NULL));
    CHECK_INVALID(sl_value_own(junk(), NULL, &value));
    CHECK(!a && !b);
}

ON_BOTH(a_stack_past_the_limit_is_refused, .seeds = 2) {
    sl_task_options options = {.drop_arg = drop_token, .stack_size = ((size_t)1 << 30) + 1};
    check_no_way_starts(never_runs, &options);
    options.stack_size = SIZE_MAX;
    check_no_way_starts(never_runs, &options);
}

ON_BOTH(a_null_future_is_refused, .seeds = 2) {
    sl_future *future = new_future(), *made = junk();
    sl_future_state state;
    sl_value values[2] = {sl_number(1), sl_number(1)};
    CHECK(sl_future_retain(NULL) == NULL);
    CHECK_INVALID(sl_future_resolve(NULL, owned(new_token())));
    CHECK_INVALID(sl_future_reject(NULL, BROKEN));
    CHECK_INVALID(sl_cancel(NULL));
    CHECK_INVALID(sl_future_peek(NULL, &state));
    CHECK_INVALID(sl_future_on_done(NULL, tell_result, word("ran")));
    CHECK_INVALID(sl_chain(NULL, future));
    CHECK_INVALID(sl_chain(future, NULL));
    CHECK_INVALID(sl_wrap(NULL, NULL, &made));
    CHECK_INVALID(sl_await(NULL, NULL));
    CHECK_INVALID(sl_shield(NULL, NULL));
    CHECK_INVALID(sl_wait_for(NULL, AMPLE, NULL));
    CHECK_INVALID(sl_future_result(NULL, AMPLE, NULL));
    CHECK_INVALID(sl_wait(NULL, 1, SL_UNTIL_ALL, AMPLE, NULL));
    CHECK_INVALID(sl_wait(FUTURES(future, NULL), 2, SL_UNTIL_ALL, AMPLE, NULL));
    CHECK_INVALID(sl_gather(NULL, 1, NULL));
    CHECK_INVALID(sl_gather(FUTURES(future, NULL), 2, values));
    CHECK(!made && !values[0].number && !values[1].number);
    CHECK_STATUS(state_of(future), PENDING);
}

ON_BOTH(a_null_object_is_refused, .seeds = 2) {
    int64_t number = 0;
    sl_future *next = junk();
    sl_lock *lock = new_lock();
    CHECK_OK(sl_lock_acquire(lock));
    CHECK_INVALID(sl_lock_acquire(NULL));
    CHECK_INVALID(sl_lock_release(NULL));
    CHECK_INVALID(sl_semaphore_acquire(NULL));
    CHECK_INVALID(sl_semaphore_release(NULL));
    CHECK_INVALID(sl_event_wait(NULL));
    CHECK_INVALID(sl_event_set(NULL));
    CHECK_INVALID(sl_event_clear(NULL));
    CHECK_INVALID(sl_condition_wait(NULL, lock));
    CHECK_INVALID(sl_condition_wait(new_condition(), NULL));
    CHECK_INVALID(sl_condition_notify(NULL));
    CHECK_INVALID(sl_condition_notify_all(NULL));
    CHECK_INVALID(sl_queue_put(NULL, owned(new_token())));
    CHECK_INVALID(sl_queue_try_put(NULL, owned(new_token())));
    CHECK_INVALID(sl_queue_get(NULL, NULL));
    CHECK_INVALID(sl_queue_try_get(NULL, NULL));
    CHECK_INVALID(sl_queue_close(NULL));
    CHECK_INVALID(sl_mutex_lock(NULL));
    CHECK_INVALID(sl_mutex_unlock(NULL));
    CHECK_INVALID(sl_var_read(NULL, &number));
    CHECK_INVALID(sl_var_write(NULL, 0));
    CHECK_INVALID(sl_var_add(NULL, 1, NULL));
    CHECK_INVALID(sl_var_compare_swap(NULL, &number, 1));
    CHECK_INVALID(sl_completions_add(NULL, new_future()));
    CHECK_INVALID(sl_completions_next(NULL, &next));
    CHECK_INVALID(sl_group_spawn(NULL, never_runs, new_token(), &drops_token, NULL));
    CHECK_INVALID(sl_race(NULL, 1, NULL, NULL));
    CHECK(!next);
    CHECK_OK(sl_lock_release(lock));
}

ON_BOTH(a_result_that_is_not_optional_needs_a_place, .seeds = 2) {
    sl_completions *completions;
    CHECK_INVALID(sl_value_own(new_token(), drop_token, NULL));
    CHECK_INVALID(sl_future_new(sl_loop_current(), NULL, NULL));
    CHECK_INVALID(sl_shared_future_new(NULL, NULL));
    CHECK_INVALID(sl_future_peek(new_future(), NULL));
    CHECK_INVALID(sl_wrap(new_shared(), NULL, NULL));
    CHECK_INVALID(sl_lock_new(NULL, NULL));
    CHECK_INVALID(sl_semaphore_new(NULL, 1, NULL));
    CHECK_INVALID(sl_event_new(NULL, NULL));
    CHECK_INVALID(sl_condition_new(NULL, NULL));
    CHECK_INVALID(sl_queue_new(NULL, 0, NULL));
    CHECK_INVALID(sl_mutex_new(NULL, NULL));
    CHECK_INVALID(sl_var_new(NULL, 0, NULL));
    CHECK_INVALID(sl_var_read(new_var(0), NULL));
    CHECK_INVALID(sl_var_compare_swap(new_var(0), NULL, 1));
    CHECK_INVALID(sl_completions_new(NULL));
    CHECK_OK(sl_completions_new(&completions));
    CHECK_INVALID(sl_completions_add(completions, NULL));
    CHECK_INVALID(sl_completions_next(completions, NULL));
    sl_completions_release(completions);
}

ON_BOTH(arguments_out_of_range_are_refused, .seeds = 2) {
    sl_future *future = new_future(), *task = SPAWN(.returns = 4);
    sl_future *job = SUBMIT(sl_loop_current(), .returns = 5);
    CHECK_INVALID(sl_future_reject(future, SL_OK));
    CHECK_INVALID(sl_future_reject(future, SL_ECANCELED));
    CHECK_INVALID(sl_wait(&future, 1, (sl_until)3, AMPLE, NULL));
    CHECK_INVALID(sl_race(&(sl_racer){.fn = never_runs}, 0, NULL, NULL));
    CHECK_STATUS(sl_semaphore_release(new_semaphore(SIZE_MAX)), SL_ESTATE);

    CHECK_INVALID(sl_future_resolve(task, owned(new_token())));
    CHECK_INVALID(sl_future_reject(job, BROKEN));
    CHECK_INVALID(sl_chain(future, task));
    CHECK_INVALID(sl_chain(future, job));
    CHECK_EQUAL(number_from(task) + number_from(job), 9);
}

/* ---- From the wrong place ---- */

struct objects {
    sl_loop *loop;
    sl_future *future;
    sl_lock *lock;
    sl_semaphore *semaphore;
    sl_event *event;
    sl_condition *condition;
    sl_queue *queue;
    sl_completions *completions;
};

CALLBACK(check_waits_need_a_task) {
    const struct objects *objects = arg;
    sl_future *future = objects->future, *next;
    sl_timeout timeout;
    sl_group group;
    sl_racer racer = {never_runs, new_token(), drops_token};
    sl_timeout_enter(&timeout, 0);
    sl_protect_enter();
    sl_group_enter(&group);
    int statuses[] = {
        sl_group_exit(&group, SL_OK),
        sl_protect_exit(SL_OK),
        sl_timeout_reschedule(&timeout, 0),
        sl_timeout_exit(&timeout, SL_OK),
        sl_sleep(1),
        sl_yield(),
        sl_checkpoint(),
        sl_await(future, NULL),
        sl_shield(future, NULL),
        sl_wait_for(future, 1, NULL),
        sl_wait_for_task(never_runs, new_token(), &drops_token, 1, NULL),
        sl_wait(&future, 1, SL_UNTIL_ALL, 1, NULL),
        sl_gather(&future, 1, NULL),
        sl_race(&racer, 1, NULL, NULL),
        sl_completions_next(objects->completions, &next),
        sl_run_on_with(objects->loop, never_runs, new_token(), &drops_token, NULL),
        sl_loop_join(objects->loop),
        sl_lock_acquire(objects->lock),
        sl_semaphore_acquire(objects->semaphore),
        sl_event_wait(objects->event),
        sl_condition_wait(objects->condition, objects->lock),
        sl_queue_put(objects->queue, sl_number(0)),
        sl_queue_get(objects->queue, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        check_at(statuses[i] == SL_ENOTASK || (!objects->loop && statuses[i] == SL_EINVAL),
                 __FILE__, __LINE__, "call %zu gave %s", i, sl_error_name(statuses[i]));
    CHECK_EQUAL(sl_time_left(), SL_FOREVER);
}

TASK(check_no_loop) {
    const struct objects *objects = arg;
    sl_future *future;
    sl_completions *completions;
    check_waits_need_a_task(arg);
    CHECK_STATUS(sl_spawn(never_runs, new_token(), &drops_token, &future), SL_EWRONGLOOP);
    CHECK_STATUS(sl_wrap(objects->future, NULL, &future), SL_EWRONGLOOP);
    CHECK_STATUS(sl_completions_new(&completions), SL_EWRONGLOOP);
    CHECK_STATUS(sl_completions_add(objects->completions, objects->future), SL_EWRONGLOOP);
    return SL_OK;
}

ON_BOTH(callbacks_and_jobs_cannot_wait, .seeds = 2) {
    struct objects objects = {.loop = new_loop("sub"),
                              .future = new_shared(),
                              .lock = new_lock(),
                              .semaphore = new_semaphore(1),
                              .event = new_event(),
                              .condition = new_condition(),
                              .queue = new_queue(0)};
    CHECK_OK(sl_completions_new(&objects.completions));
    CHECK_OK(sl_call_soon(sl_loop_current(), check_waits_need_a_task, &objects));
    yield_times(1);
    CHECK_OK(sl_await(execute(check_no_loop, &objects), NULL));
    sl_completions_release(objects.completions);
}

OUTSIDE_A_RUN(nothing_can_be_made_outside_a_run) {
    struct objects objects = {junk(), junk(), junk(), junk(), junk(), junk(), junk(), junk()};
    sl_mutex *mutex = junk();
    sl_var *var = junk();
    sl_value value;
    int statuses[] = {
        sl_value_own(new_token(), drop_token, &value),
        sl_loop_start(NULL, &objects.loop),
        sl_spawn(never_runs, new_token(), &drops_token, NULL),
        sl_execute(never_runs, new_token(), &drops_token, NULL),
        sl_thread_start(never_runs, new_token(), &drops_token, NULL),
        sl_shared_future_new(NULL, &objects.future),
        sl_completions_new(&objects.completions),
        sl_lock_new(NULL, &objects.lock),
        sl_semaphore_new(NULL, 1, &objects.semaphore),
        sl_event_new(NULL, &objects.event),
        sl_condition_new(NULL, &objects.condition),
        sl_queue_new(NULL, 0, &objects.queue),
        sl_mutex_new(NULL, &mutex),
        sl_var_new(NULL, 0, &var),
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        check_at(statuses[i] == SL_ENORUN, __FILE__, __LINE__, "call %zu gave %s", i,
                 sl_error_name(statuses[i]));
    CHECK(memcmp(&objects, &(struct objects){0}, sizeof objects) == 0 && !mutex && !var);
    check_waits_need_a_task(&objects);
    check_tokens_at(__FILE__, __LINE__);
}

OUTSIDE_A_RUN(the_rest_does_nothing_outside_a_run) {
    sl_busy(AMPLE);
    sl_charge(AMPLE);
    sl_halt(BROKEN);
    sl_log("unheard");
    sl_sometimes("unheard", true);
    sl_trace_text(SL_TRACE_LOG, "unheard");
    CHECK(sl_now() == 0 && sl_random() == 0 && sl_choose(5) == 0 && !sl_fault("disk"));
    CHECK_EQUAL(sl_duration_between(3, 9), 3);
    CHECK(!sl_run_alloc(1) && !sl_thread_local(junk(), 1) && !sl_place_slot());
    CHECK(!sl_loop_current() && !sl_task_current() && !sl_tracing(SL_TRACE_LOG));
    CHECK_TEXT(sl_thread_name(), "");

    sl_value_drop(NULL);
    sl_future_release(NULL);
    sl_completions_release(NULL);
    sl_lock_free(NULL);
    sl_semaphore_free(NULL);
    sl_event_free(NULL);
    sl_condition_free(NULL);
    sl_queue_free(NULL);
    sl_mutex_free(NULL);
    sl_var_free(NULL);
}

static void check_run_refused(sl_task_fn fn, sl_run_options options, int status) {
    options.main.drop_arg = drop_token;
    CHECK_STATUS(sl_run(fn, new_token(), &options), status);
    CHECK_STATUS(sl_sim_run(fn, new_token(), &options, 0), status);
}

OUTSIDE_A_RUN(a_bad_program_is_refused) {
    check_run_refused(NULL, (sl_run_options){0}, SL_EINVAL);
    check_run_refused(never_runs, (sl_run_options){.main.stack_size = SIZE_MAX}, SL_EINVAL);
    CHECK_INVALID(sl_run(never_runs, NULL, &(sl_run_options){.time_scale = -1}));
    check_tokens_at(__FILE__, __LINE__);
    CHECK_STORY("");
}

ON_BOTH(runs_do_not_nest, .seeds = 2) {
    check_run_refused(never_runs, (sl_run_options){0}, SL_ESTATE);
    yield_times(1);
}

int main(void) {
    return run_listed_tests("misuse");
}
