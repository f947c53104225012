#include "api/fixtures.h"

#include <string.h>

static void release_future(void *future) {
    sl_future_release(future);
}

sl_future *kept(sl_future *future) {
    release_at_finish(release_future, future);
    return future;
}

sl_loop *new_loop(const char *name) {
    sl_loop *loop;
    CHECK_OK(sl_loop_start(name, &loop));
    return loop;
}

sl_future *new_future_of(sl_loop *loop) {
    sl_future *future;
    CHECK_OK(sl_future_new(loop, "future", &future));
    return kept(future);
}

sl_future *new_future(void) {
    return new_future_of(sl_loop_current());
}

sl_future *new_shared(void) {
    sl_future *future;
    CHECK_OK(sl_shared_future_new("shared", &future));
    return kept(future);
}

/* Defines the body of new_KIND. The rest are the arguments of sl_KIND_new. */
#define MAKER(kind, parameters, ...)                                                               \
    static void free_##kind(void *object) {                                                        \
        sl_##kind##_free(object);                                                                  \
    }                                                                                              \
    sl_##kind *new_##kind(parameters) {                                                            \
        sl_##kind *object;                                                                         \
        CHECK_OK(sl_##kind##_new(__VA_ARGS__, &object));                                           \
        release_at_finish(free_##kind, object);                                                    \
        return object;                                                                             \
    }

MAKER(lock, void, "lock")
MAKER(semaphore, size_t permits, "semaphore", permits)
MAKER(event, void, "event")
MAKER(condition, void, "condition")
MAKER(queue, size_t capacity, "queue", capacity)
MAKER(mutex, void, "mutex")
MAKER(var, int64_t first, "var", first)

sl_value owned(struct token *token) {
    sl_value value;
    CHECK_OK(sl_value_own(token, drop_token, &value));
    return value;
}

static const sl_task_options *options_for(sl_task_fn fn, void *arg) {
    return fn == work ? options_of(arg) : NULL;
}

sl_future *spawn(sl_task_fn fn, void *arg) {
    sl_future *future;
    CHECK_OK(sl_spawn(fn, arg, options_for(fn, arg), &future));
    return kept(future);
}

sl_future *submit(sl_loop *loop, sl_task_fn fn, void *arg) {
    sl_future *future;
    CHECK_OK(sl_submit(loop, fn, arg, options_for(fn, arg), &future));
    return kept(future);
}

sl_future *execute(sl_task_fn fn, void *arg) {
    sl_future *future;
    CHECK_OK(sl_execute(fn, arg, options_for(fn, arg), &future));
    return kept(future);
}

sl_future *start_thread(sl_task_fn fn, void *arg) {
    sl_future *future;
    CHECK_OK(sl_thread_start(fn, arg, options_for(fn, arg), &future));
    return kept(future);
}

void yield_times(unsigned count) {
    while (count--)
        CHECK_OK(sl_yield());
}

void settle(void) {
    yield_times(12);
}

void round_trip(sl_loop *loop) {
    CHECK_OK(RUN_ON(loop, NULL, .yields = 12));
}

void stop_and_join(sl_loop *loop) {
    CHECK_OK(sl_loop_stop(loop));
    CHECK_OK(sl_loop_join(loop));
}

void cancel_self(void) {
    CHECK_OK(sl_cancel(sl_task_current()));
}

int state_of(sl_future *future) {
    sl_future_state state = {0};
    CHECK_OK(sl_future_peek(future, &state));
    return state.ended ? state.status : PENDING;
}

int64_t number_from(sl_future *future) {
    sl_value value;
    CHECK_OK(sl_await(future, &value));
    return value.number;
}

int tell_status(const char *name, int status) {
    if (status == SL_OK)
        tell("%s", name);
    else if (status > 0)
        tell("%s:%d", name, status);
    else
        tell("%s:%s", name, sl_error_name(status));
    return status;
}

void *word(const char *text) {
    return (void *)text;
}

void tell_word(void *text) {
    tell_status(text, SL_OK);
}

void tell_result(void *text, int status, sl_value value) {
    if (status == SL_OK)
        tell("%s=%d", (const char *)text, (int)value.number);
    else
        tell_status(text, status);
}

void set_event(void *event) {
    CHECK_OK(sl_event_set(event));
}

void *run_copy(const void *original, size_t size) {
    return memcpy(sl_run_alloc(size), original, size);
}

struct gate *new_gate(void) {
    return run_copy(&(struct gate){new_shared(), new_shared()}, sizeof(struct gate));
}

int block_at_gate(void *gate, sl_value *out) {
    struct gate *own = gate;
    CHECK_OK(sl_future_resolve(own->reached, sl_number(0)));
    return sl_future_result(own->opened, SL_FOREVER, out);
}

void reach_gate(struct gate *gate) {
    CHECK_OK(sl_future_result(gate->reached, SL_FOREVER, NULL));
}

void open_gate(void *gate) {
    CHECK_OK(sl_future_resolve(((struct gate *)gate)->opened, sl_number(0)));
}

CALLBACK(block_loop) {
    CHECK_OK(block_at_gate(arg, NULL));
}

struct gate *hold_loop(sl_loop *loop) {
    struct gate *gate = new_gate();
    CHECK_OK(sl_call_soon(loop, block_loop, gate));
    reach_gate(gate);
    return gate;
}
