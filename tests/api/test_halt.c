/* Runs that are given up: by a deadlock, a livelock or sl_halt. */
#include <fcntl.h>
#include <unistd.h>

#include "api/fixtures.h"

TASK(block_on) {
    return tell_status("unblocked", sl_future_result(arg, SL_FOREVER, NULL));
}

TASK(hold_value_and_wait) {
    *out = owned(new_token());
    return tell_status("put", sl_queue_put(arg, owned(new_token())));
}

/* An argument or a value in every place that can hold one. */
static void scatter_possessions(void) {
    sl_loop *sub = new_loop("sub"), *held = new_loop("held");
    sl_queue *queue = new_queue(1);
    sl_future *future = new_future();
    CHECK_OK(sl_future_resolve(future, owned(new_token())));
    CHECK_OK(sl_queue_put(queue, owned(new_token())));
    owned(new_token());

    spawn(hold_value_and_wait, queue);
    SPAWN(.name = "near", .sleeps = SL_FOREVER);
    SUBMIT(sub, .name = "far", .waits_for = new_event());
    CHECK_OK(sl_call_later(sub, SL_FOREVER, tell_word, new_token(), drop_token, NULL));
    round_trip(sub);

    hold_loop(held);
    SUBMIT(held, .name = "posted");
    CHECK_OK(sl_call_later(held, 0, tell_word, new_token(), drop_token, NULL));

    struct gate *gate = new_gate();
    execute(block_at_gate, gate);
    reach_gate(gate);
    execute(work, WORKER(.name = "queued"));
    CHECK_OK(sl_thread_start(block_on, sl_future_retain(new_shared()), NULL, NULL));
    CHECK(sl_thread_local(&future, 100) != NULL);
}

ON_BOTH(a_deadlock_runs_every_destructor_and_no_clean_up, .status = SL_EDEADLOCK,
        .options.workers = 1) {
    sl_group group;
    sl_timeout timeout;
    scatter_possessions();
    sl_timeout_enter(&timeout, SL_FOREVER);
    sl_group_enter(&group);
    CHECK_OK(GROUP_SPAWN(&group, .name = "child", .sleeps = SL_FOREVER));
    tell_status("returned", RUN_ON(new_loop("remote"), NULL, .sleeps = SL_FOREVER));
}

ON_BOTH(a_halt_runs_every_destructor_and_no_clean_up, .status = BROKEN, .options.workers = 1) {
    scatter_possessions();
    SPAWN(.name = "unstarted");
    sl_halt(BROKEN);
    tell("returned");
}

TASK(halt) {
    sl_halt(BROKEN);
    return tell_status("returned", SL_OK);
}

CALLBACK(halt_in_callback) {
    halt(NULL, NULL);
}

ON_BOTH(a_task_of_a_sub_loop_can_halt, .status = BROKEN) {
    tell_status("main", sl_run_on(new_loop("sub"), halt, NULL, NULL));
}

ON_BOTH(a_callback_can_halt, .status = BROKEN) {
    CHECK_OK(sl_call_soon(sl_loop_current(), halt_in_callback, NULL));
    tell_status("main", sl_sleep(AMPLE));
}

ON_BOTH(a_job_can_halt, .status = BROKEN) {
    sl_future *job;
    if (CHECK_OK(sl_execute(halt, NULL, NULL, &job)))
        block_on(job, NULL);
}

ON_BOTH(a_destructor_can_halt, .status = BROKEN) {
    sl_value value;
    CHECK_OK(sl_value_own(NULL, halt_in_callback, &value));
    sl_value_drop(&value);
}

ON_BOTH(two_threads_can_halt_at_once, .status = BROKEN) {
    CHECK_OK(sl_thread_start(halt, NULL, NULL, NULL));
    halt(NULL, NULL);
}

ON_BOTH(a_halt_without_a_reason_is_still_no_success, .status = SL_EHALTED) {
    sl_halt(SL_OK);
}

TASK(spin) {
    set_event(arg);
    while (sl_yield() == SL_OK) {
    }
    return tell_status("stopped", SL_OK);
}

ON_BOTH(a_halt_stops_a_loop_that_never_idles, .status = BROKEN, .seeds = 5) {
    sl_event *spinning = new_event();
    submit(new_loop("sub"), spin, spinning);
    CHECK_OK(sl_event_wait(spinning));
    sl_halt(BROKEN);
}

static sl_future *watched_task;
static sl_var *watched_var;

static void look_around(void *context) {
    int64_t value = 0;
    CHECK_OK(sl_var_read(watched_var, &value));
    tell("%s:%d:%d", (const char *)context, state_of(watched_task), (int)value);
}

ON_BOTH(on_finish_can_look_at_a_deadlock, .status = SL_EDEADLOCK, .story = "finish:1000:4",
        .options = {.on_finish = look_around, .context = (void *)"finish"}) {
    watched_task = new_future_of(new_loop("sub"));
    watched_var = new_var(4);
    block_on(new_shared(), NULL);
}

TASK(block_on_loop) {
    return block_on(SUBMIT(arg, .name = "ran"), NULL);
}

ON_BOTH(loops_that_block_on_each_other_deadlock, .status = SL_EDEADLOCK) {
    block_on(submit(new_loop("sub"), block_on_loop, sl_loop_current()), NULL);
}

ON_BOTH(a_thread_that_never_ends_is_a_deadlock, .status = SL_EDEADLOCK) {
    start_thread(block_on, new_shared());
}

ON_BOTH(a_timer_or_a_busy_thread_is_no_deadlock) {
    CHECK_OK(RUN_ON(new_loop("sub"), NULL, .sleeps = 10 * BRIEF));
    CHECK_STATUS(sl_future_result(new_shared(), 10 * BRIEF, NULL), SL_ETIMEOUT);
}

ON_SIMULATOR(a_run_that_passes_the_limit_of_time_is_a_livelock, .status = SL_ELIVELOCK) {
    SPAWN(.name = "near", .sleeps = SL_FOREVER);
    while (sl_sleep(10000 * AMPLE) == SL_OK) {
    }
}

TASK(be_busy) {
    set_event(arg);
    sl_busy(AMPLE);
    return tell_status("done", SL_OK);
}

ON_BOTH(a_halt_cuts_busy_time_short, .status = BROKEN) {
    sl_event *busy = new_event();
    start_thread(be_busy, busy);
    CHECK_OK(sl_event_wait(busy));
    sl_halt(BROKEN);
}

static int lowest_free_descriptor(void) {
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

static int listeners_descriptor;

static void check_listener_closed(void) {
    CHECK(fcntl(listeners_descriptor, F_GETFD) < 0);
}

ON_THREADS(a_halt_closes_sockets, .status = BROKEN, .after = check_listener_closed) {
    sl_socket *first, *second;
    CHECK_OK(sl_tcp_listen("127.0.0.1", 0, &first));
    listeners_descriptor = lowest_free_descriptor();
    CHECK_OK(sl_tcp_listen("127.0.0.1", 0, &second));
    CHECK(fcntl(listeners_descriptor, F_GETFD) >= 0);
    sl_halt(BROKEN);
}

int main(void) {
    return run_listed_tests("halt");
}
