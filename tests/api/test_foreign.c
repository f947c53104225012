/* Calls from threads that Subloop did not start. */
#include <pthread.h>
#include <subloop/sim.h>

#include "api/fixtures.h"

/* What the main task lends to a thread of the user's own. */
struct loan {
    sl_loop *loop;
    sl_future *future;
    sl_event *event;
    sl_queue *queue;
    sl_lock *lock;
    sl_semaphore *semaphore;
    sl_condition *condition;
    sl_mutex *mutex;
    sl_var *var;
    sl_value value;

    void (*body)(struct loan *loan);
    sl_future *returned;
    pthread_t thread;
};

static void *borrow(void *arg) {
    struct loan *loan = arg;
    loan->body(loan);
    CHECK_OK(sl_future_resolve(loan->returned, sl_number(0)));
    return NULL;
}

static void lend(struct loan *loan, void (*body)(struct loan *loan)) {
    loan->body = body;
    loan->loop = loan->loop ? loan->loop : sl_loop_current();
    loan->returned = new_shared();
    CHECK_EQUAL(pthread_create(&loan->thread, NULL, borrow, loan), 0);
}

static void take_back(struct loan *loan) {
    CHECK_OK(sl_await(loan->returned, NULL));
    CHECK_EQUAL(pthread_join(loan->thread, NULL), 0);
}

static void run_foreign(struct loan *loan, void (*body)(struct loan *loan)) {
    lend(loan, body);
    take_back(loan);
}

#define FOREIGN(...) ON_THREADS(__VA_ARGS__, .foreign_threads = true)

TASK(add_one) {
    return sl_var_add(arg, 1, &out->number);
}

static void submit_and_block(struct loan *loan) {
    for (int64_t i = 0, last = 0; i < 300; i++) {
        sl_future *job;
        sl_value value;
        CHECK_OK(sl_submit(loan->loop, add_one, loan->var, NAMED("foreign"), &job));
        CHECK_OK(sl_future_result(job, i % 2 ? AMPLE : SL_FOREVER, &value));
        CHECK(value.number > last);
        last = value.number;
        sl_future_release(job);
    }
}

FOREIGN(several_can_submit_and_block) {
    sl_var *var = new_var(0);
    struct loan loans[] = {{.var = var}, {.var = var}, {.var = var, .loop = new_loop("sub")}};
    for (size_t i = 0; i < COUNT_OF(loans); i++)
        lend(&loans[i], submit_and_block);
    for (size_t i = 0; i < COUNT_OF(loans); i++)
        take_back(&loans[i]);
    CHECK_EQUAL(number_from(spawn(add_one, var)), 901);
}

static void post(struct loan *loan) {
    CHECK(sl_loop_current() == NULL && sl_task_current() == NULL);
    CHECK_TEXT(sl_thread_name(), "");
    CHECK_OK(sl_call_soon(loan->loop, tell_word, word("soon")));
    CHECK_OK(sl_call_later(loan->loop, BRIEF, set_event, loan->event, NULL, NULL));
}

FOREIGN(one_can_post_callbacks, .story = "soon") {
    struct loan loan = {.event = new_event()};
    run_foreign(&loan, post);
    CHECK_OK(sl_event_wait(loan.event));
}

static void use_futures(struct loan *loan) {
    sl_future *made;
    CHECK_STATUS(sl_future_result(loan->future, BRIEF, NULL), SL_ETIMEOUT);
    CHECK_OK(sl_future_on_done(loan->future, tell_result, word("shared")));
    CHECK_OK(sl_future_new(loan->loop, "made", &made));
    CHECK_STATUS(sl_future_resolve(made, sl_value_share(loan->value)), SL_EWRONGLOOP);
    CHECK_OK(sl_chain(made, loan->future));
    CHECK_OK(sl_cancel(made));
    sl_future_release(made);
    CHECK_STATUS(sl_future_result(loan->future, SL_FOREVER, NULL), SL_ECANCELED);
    CHECK_STATUS(state_of(loan->future), SL_ECANCELED);
    sl_value_drop(&loan->value);
}

FOREIGN(one_can_make_chain_and_cancel_futures_and_drop_values, .story = "shared:cancelled") {
    struct token *token = new_token();
    run_foreign(&(struct loan){.future = new_shared(), .value = owned(token)}, use_futures);
    CHECK_DROPS(token, 1);
}

static void wake_waiters(struct loan *loan) {
    CHECK_OK(sl_event_clear(loan->event));
    set_event(loan->event);
    CHECK_OK(sl_semaphore_release(loan->semaphore));
    for (int i = 0; i < 100; i++)
        CHECK_OK(sl_queue_try_put(loan->queue, sl_number(i)));
    CHECK_OK(sl_queue_close(loan->queue));
    CHECK_OK(sl_lock_release(loan->lock));
    CHECK_OK(sl_condition_notify_all(loan->condition));
    sl_condition_free(loan->condition);
}

FOREIGN(one_can_wake_waiters) {
    struct loan loan = {.event = new_event(),
                        .semaphore = new_semaphore(0),
                        .queue = new_queue(0),
                        .lock = new_lock()};
    CHECK_OK(sl_condition_new(NULL, &loan.condition));
    CHECK_OK(sl_lock_acquire(loan.lock));
    lend(&loan, wake_waiters);
    CHECK_OK(sl_event_wait(loan.event));
    CHECK_OK(sl_semaphore_acquire(loan.semaphore));
    int count = 0;
    for (sl_value item; sl_queue_get(loan.queue, &item) == SL_OK;)
        CHECK_EQUAL(item.number, count++);
    CHECK_EQUAL(count, 100);
    CHECK_OK(sl_lock_acquire(loan.lock));
    take_back(&loan);
}

static void count_under_mutex(struct loan *loan) {
    for (int i = 0; i < 500; i++) {
        int64_t count = 0;
        CHECK_OK(sl_mutex_lock(loan->mutex));
        CHECK_OK(sl_var_read(loan->var, &count));
        CHECK_OK(sl_var_write(loan->var, count + 1));
        CHECK_OK(sl_mutex_unlock(loan->mutex));
    }
}

FOREIGN(they_can_share_a_mutex) {
    struct loan a = {.mutex = new_mutex(), .var = new_var(0)}, b = a;
    lend(&a, count_under_mutex);
    lend(&b, count_under_mutex);
    count_under_mutex(&a);
    take_back(&a);
    take_back(&b);
    CHECK_EQUAL(number_from(spawn(add_one, a.var)), 1501);
}

static void lock_mutex(struct loan *loan) {
    CHECK_OK(sl_mutex_lock(loan->mutex));
    set_event(loan->event);
    CHECK_OK(sl_future_result(loan->future, SL_FOREVER, NULL));
    CHECK_OK(sl_mutex_unlock(loan->mutex));
}

static void fail_to_unlock(struct loan *loan) {
    CHECK_STATUS(sl_mutex_unlock(loan->mutex), SL_ESTATE);
}

FOREIGN(one_cannot_unlock_anothers_mutex) {
    struct loan holder = {.mutex = new_mutex(), .event = new_event(), .future = new_shared()};
    lend(&holder, lock_mutex);
    CHECK_OK(sl_event_wait(holder.event));
    run_foreign(&(struct loan){.mutex = holder.mutex}, fail_to_unlock);
    CHECK_OK(sl_future_resolve(holder.future, sl_number(0)));
    take_back(&holder);
}

static void stop_loop(struct loan *loan) {
    CHECK_OK(sl_loop_stop(loan->loop));
}

FOREIGN(one_can_stop_the_main_loop) {
    struct loan loan = {0};
    lend(&loan, stop_loop);
    CHECK_STATUS(sl_sleep(SL_FOREVER), SL_ECANCELED);
    take_back(&loan);
}

TASK(use_sub_loop) {
    sl_loop *sub;
    sl_var *var = NULL;
    sl_value value = {0};
    CHECK_OK(sl_loop_start("sub", &sub));
    CHECK_OK(sl_var_new(NULL, 0, &var));
    for (int i = 0; i < 100; i++)
        CHECK_OK(sl_run_on(sub, add_one, var, &value));
    sl_var_free(var);
    return (int)value.number;
}

static void run_own_programs(UNUSED struct loan *loan) {
    CHECK_EQUAL(sl_run(use_sub_loop, NULL, NULL), 100);
    CHECK_EQUAL(sl_sim_run(use_sub_loop, NULL, NULL, 1), 100);
}

FOREIGN(each_can_have_runs_of_its_own) {
    struct loan a = {0}, b = {0};
    lend(&a, run_own_programs);
    lend(&b, run_own_programs);
    take_back(&a);
    take_back(&b);
}

static struct loan *lent;

TASK(use_another_runs_handles) {
    sl_future *own = NULL;
    sl_completions *completions;
    CHECK_OK(sl_shared_future_new(NULL, &own));
    CHECK_OK(sl_completions_new(&completions));
    CHECK(sl_await(lent->future, NULL) < 0);
    CHECK(sl_chain(own, lent->future) < 0);
    CHECK(sl_completions_add(completions, lent->future) < 0);
    CHECK(sl_run_on(lent->loop, add_one, lent->var, NULL) < 0);
    CHECK(sl_loop_join(lent->loop) < 0);
    CHECK(sl_event_wait(lent->event) < 0);
    sl_completions_release(completions);
    sl_future_release(own);
    return sl_event_set(lent->event);
}

static void run_with_loan(struct loan *loan) {
    lent = loan;
    CHECK_OK(sl_run(use_another_runs_handles, NULL, NULL));
}

FOREIGN(a_task_of_another_run_can_signal_but_not_wait) {
    struct loan loan = {.future = new_shared(), .event = new_event(), .var = new_var(0)};
    run_foreign(&loan, run_with_loan);
    CHECK_OK(sl_event_wait(loan.event));
    CHECK_STATUS(state_of(loan.future), PENDING);
}

static void *call_into_simulation(void *arg) {
    const struct loan *loan = arg;
    sl_future *future;
    CHECK_STATUS(sl_call_soon(loan->loop, tell_word, word("ran")), SL_ENORUN);
    CHECK_STATUS(sl_call_later(loan->loop, 0, tell_word, new_token(), drop_token, NULL), SL_ENORUN);
    CHECK_STATUS(sl_submit(loan->loop, add_one, NULL, NULL, &future), SL_ENORUN);
    CHECK_STATUS(sl_future_new(loan->loop, NULL, &future), SL_ENORUN);
    CHECK_STATUS(sl_loop_stop(loan->loop), SL_ENORUN);
    CHECK_STATUS(sl_cancel(loan->future), SL_ENORUN);
    CHECK_STATUS(sl_event_set(loan->event), SL_ENORUN);
    return NULL;
}

ON_SIMULATOR(none_can_take_part_in_a_simulation, .seeds = 1) {
    struct loan loan = {.loop = sl_loop_current(), .future = new_shared(), .event = new_event()};
    CHECK_EQUAL(pthread_create(&loan.thread, NULL, call_into_simulation, &loan), 0);
    CHECK_EQUAL(pthread_join(loan.thread, NULL), 0);
    yield_times(1);
}

int main(void) {
    return run_listed_tests("foreign");
}
