#include "faults/programs.h"

#include "support/checks.h"
#include "support/tokens.h"

#define TASK(name)                                                                                 \
    int name(__attribute__((unused)) void *arg, __attribute__((unused)) sl_value *out)
#define BRIEF SL_MICROSECONDS(20)
#define AMPLE SL_SECONDS(3600)

/* Makes the call unless one has failed. */
#define THEN(call) (status = status == SL_OK ? (call) : status)
/* The same for a call that is meant to fail. */
#define THEN_EXPECT(call, expected) THEN(as_expected(call, expected))

/* The name is too long to be stored in a future itself. */
static const sl_task_options owning = {
    .name = "a task whose name is so long that it needs a block of its own",
    .drop_arg = drop_token};

static int as_expected(int status, int expected) {
    CHECK(status != SL_OK);
    return status == expected ? SL_OK : status;
}

static sl_future **next_slot(struct belongings *own) {
    return &own->futures[own->future_count++];
}

static sl_future *newest(const struct belongings *own) {
    return own->futures[own->future_count - 1];
}

void release_belongings(void *belongings) {
    struct belongings *own = belongings;
    for (size_t i = 0; i < own->future_count; i++)
        sl_future_release(own->futures[i]);
    sl_lock_free(own->lock);
    sl_semaphore_free(own->semaphore);
    sl_event_free(own->event);
    sl_condition_free(own->condition);
    sl_queue_free(own->queue);
    sl_mutex_free(own->mutex);
    sl_var_free(own->var);
}

static TASK(make_value) {
    return sl_value_own(new_token(), drop_token, out);
}

static TASK(nap_and_make_value) {
    int status = sl_sleep(BRIEF);
    return THEN(make_value(NULL, out));
}

static TASK(sleep_long) {
    return sl_sleep(AMPLE);
}

static void ignore(void *arg) {
    (void)arg;
}

static void ignore_result(void *arg, int status, sl_value value) {
    (void)arg, (void)status, (void)value;
}

TASK(use_tasks_and_timers) {
    struct belongings *own = arg;
    sl_loop *loop = sl_loop_current();
    int status = sl_run_alloc(100000) && sl_thread_local(&owning, 8) ? SL_OK : SL_ENOMEM;
    sl_log("%1000d", 0);
    for (int i = 0; i < 20; i++)
        THEN(sl_spawn(nap_and_make_value, new_token(), &owning, next_slot(own)));
    THEN(sl_gather(own->futures, own->future_count, NULL));
    for (int i = 0; i < 70; i++)
        THEN(sl_call_later(loop, AMPLE, ignore, new_token(), drop_token, NULL));
    THEN(sl_call_soon(loop, ignore, NULL));
    THEN(sl_call_later(loop, BRIEF, ignore, new_token(), drop_token, next_slot(own)));
    THEN(sl_future_on_done(newest(own), ignore_result, NULL));
    return THEN(sl_await(newest(own), NULL));
}

static TASK(time_out_inside_scopes) {
    sl_timeout outer, inner;
    sl_timeout_enter(&outer, SL_FOREVER);
    sl_protect_enter();
    sl_timeout_enter(&inner, AMPLE);
    int status = sl_yield();
    THEN(sl_timeout_reschedule(&inner, BRIEF));
    THEN(sl_sleep(SL_FOREVER));
    return sl_timeout_exit(&outer, sl_protect_exit(sl_timeout_exit(&inner, status)));
}

static TASK(run_a_group) {
    sl_group group;
    int status = SL_OK;
    sl_group_enter(&group);
    for (int i = 0; i < 3; i++)
        THEN(sl_group_spawn(&group, nap_and_make_value, new_token(), &owning, NULL));
    return sl_group_exit(&group, status);
}

static TASK(run_a_race) {
    const sl_racer racers[] = {{sleep_long, new_token(), owning},
                               {nap_and_make_value, new_token(), owning}};
    sl_timeout timeout;
    sl_timeout_enter(&timeout, 0);
    int status = sl_race(racers, 2, NULL, out);
    return sl_timeout_exit(&timeout, status);
}

TASK(use_scopes) {
    int status = SL_OK;
    THEN_EXPECT(time_out_inside_scopes(NULL, NULL), SL_ETIMEOUT);
    THEN(run_a_group(NULL, NULL));
    THEN_EXPECT(run_a_race(NULL, out), SL_ETIMEOUT);
    THEN_EXPECT(sl_wait_for_task(sleep_long, new_token(), &owning, BRIEF, NULL), SL_ETIMEOUT);
    return THEN(sl_wait_for_task(nap_and_make_value, new_token(), &owning, AMPLE, out));
}

static int start_three(struct belongings *own) {
    int status = sl_spawn(nap_and_make_value, new_token(), &owning, next_slot(own));
    for (int i = 0; i < 2; i++)
        THEN(
            sl_submit(sl_loop_current(), nap_and_make_value, new_token(), &owning, next_slot(own)));
    return status;
}

static int take_in_order(sl_future *const *futures, size_t count) {
    sl_completions *completions;
    int status = sl_completions_new(&completions);
    for (size_t i = 0; i < count; i++)
        THEN(sl_completions_add(completions, futures[i]));
    for (size_t i = 0; i < count; i++) {
        sl_future *next = NULL;
        THEN(sl_completions_next(completions, &next));
        THEN(sl_await(next, NULL));
        sl_future_release(next);
    }
    sl_completions_release(completions);
    return status;
}

TASK(use_waits) {
    struct belongings *own = arg;
    int status = start_three(own);
    THEN(sl_wait(own->futures, 3, SL_UNTIL_ALL, AMPLE, NULL));
    THEN(start_three(own));
    THEN(sl_gather(own->futures, 6, NULL));
    THEN(start_three(own));
    THEN(take_in_order(own->futures, 9));
    THEN(start_three(own));
    THEN(sl_shield(newest(own), NULL));
    THEN(sl_wrap(own->futures[10], owning.name, next_slot(own)));
    return THEN(sl_wait_for(newest(own), AMPLE, out));
}

static int chain_onward(struct belongings *own, sl_loop *loop) {
    sl_future *source = newest(own);
    int status = loop ? sl_future_new(loop, owning.name, next_slot(own))
                      : sl_shared_future_new(owning.name, next_slot(own));
    THEN(sl_future_on_done(newest(own), ignore_result, NULL));
    return THEN(sl_chain(source, newest(own)));
}

static int chain_through_loops(struct belongings *own, sl_task_fn fn) {
    int status = sl_submit(own->sub, fn, new_token(), &owning, next_slot(own));
    THEN(chain_onward(own, own->sub));
    THEN(chain_onward(own, sl_loop_current()));
    return THEN(chain_onward(own, NULL));
}

TASK(use_other_loops) {
    struct belongings *own = arg;
    int status = sl_loop_start(owning.name, &own->sub);
    THEN(sl_call_soon(own->sub, ignore, NULL));
    THEN(sl_run_on_with(own->sub, nap_and_make_value, new_token(), &owning, NULL));
    THEN(chain_through_loops(own, nap_and_make_value));
    THEN(sl_await(newest(own), NULL));
    THEN(chain_through_loops(own, sleep_long));
    THEN(sl_cancel(newest(own)));
    for (int i = 0; i < 70; i++)
        THEN(sl_call_later(own->sub, AMPLE, ignore, new_token(), drop_token, NULL));
    THEN(sl_call_later(own->sub, AMPLE, ignore, new_token(), drop_token, next_slot(own)));
    THEN(sl_cancel(newest(own)));
    if (status == SL_OK) {
        sl_timeout timeout;
        sl_timeout_enter(&timeout, 0);
        status = sl_run_on_with(own->sub, sleep_long, new_token(), &owning, NULL);
        status = as_expected(sl_timeout_exit(&timeout, status), SL_ETIMEOUT);
    }
    THEN(sl_loop_stop(own->sub));
    return THEN(sl_loop_join(own->sub));
}

static TASK(submit_and_block) {
    sl_future *job;
    int status = sl_submit(arg, make_value, new_token(), &owning, &job);
    THEN(sl_future_result(job, SL_FOREVER, out));
    sl_future_release(job);
    return status == SL_ECLOSED ? SL_ECANCELED : status; /* the main task has failed */
}

TASK(use_threads) {
    struct belongings *own = arg;
    int status = SL_OK;
    for (int i = 0; i < 6; i++)
        THEN(sl_execute(make_value, new_token(), &owning, next_slot(own)));
    for (int i = 0; i < 4; i++)
        THEN(sl_thread_start(make_value, new_token(), &owning, next_slot(own)));
    THEN(sl_gather(own->futures, own->future_count, NULL));
    THEN(sl_thread_start(submit_and_block, sl_loop_current(), NULL, next_slot(own)));
    return THEN(sl_await(newest(own), out));
}

static TASK(produce) {
    struct belongings *own = arg;
    int status = sl_semaphore_acquire(own->semaphore);
    for (int i = 0; i < 40; i++) {
        sl_value item;
        THEN(make_value(NULL, &item));
        THEN(i % 2 ? sl_queue_put(own->queue, item) : sl_queue_try_put(own->queue, item));
    }
    return THEN(sl_event_set(own->event));
}

static TASK(notify) {
    struct belongings *own = arg;
    int status = sl_lock_acquire(own->lock);
    THEN(sl_condition_notify_all(own->condition));
    return THEN(sl_lock_release(own->lock));
}

TASK(use_sync_objects) {
    struct belongings *own = arg;
    sl_group group;
    int status = sl_lock_new(owning.name, &own->lock);
    THEN(sl_semaphore_new(NULL, 0, &own->semaphore));
    THEN(sl_event_new(NULL, &own->event));
    THEN(sl_condition_new(NULL, &own->condition));
    THEN(sl_queue_new(NULL, 0, &own->queue));
    THEN(sl_mutex_new(NULL, &own->mutex));
    THEN(sl_var_new(NULL, 0, &own->var));

    sl_group_enter(&group);
    THEN(sl_group_spawn(&group, produce, own, NULL, NULL));
    THEN(sl_lock_acquire(own->lock));
    THEN(sl_group_spawn(&group, notify, own, NULL, NULL));
    THEN(sl_condition_wait(own->condition, own->lock));
    THEN(sl_semaphore_release(own->semaphore));
    THEN(sl_event_wait(own->event));
    THEN(sl_queue_get(own->queue, out));
    return sl_group_exit(&group, status);
}

static int pass_a_byte(sl_socket *from, sl_socket *to) {
    char byte = 0;
    size_t count = 0;
    int status = sl_socket_write(from, "x", 1, NULL);
    if (THEN(sl_socket_read(to, &byte, 1, &count)) == SL_OK)
        CHECK(count == 1 && byte == 'x');
    return status;
}

TASK(use_sockets) {
    sl_socket *listener, *client = NULL, *server = NULL;
    sl_address address;
    int status = sl_tcp_listen("127.0.0.1", 0, &listener);
    THEN(sl_socket_local_address(listener, &address));
    THEN(sl_tcp_connect("127.0.0.1", address.port, &client));
    THEN(sl_tcp_accept(listener, &server));
    THEN(pass_a_byte(client, server));
    THEN(pass_a_byte(server, client));
    THEN(sl_socket_shutdown(client));
    sl_socket_close(server);
    sl_socket_close(client);
    sl_socket_close(listener);
    return status;
}
