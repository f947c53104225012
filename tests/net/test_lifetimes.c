/* Sockets against cancels, closes, other loops and the end of the run, on both backends. */
#include <subloop/trace.h>

#include "net/peers.h"

static int read_byte(void *socket, sl_value *out) {
    char byte = 0;
    size_t count;
    int status = sl_socket_read(socket, &byte, 1, &count);
    *out = sl_number(byte);
    return status;
}

static int accept_and_close(void *listener, sl_value *out) {
    (void)out;
    sl_socket *socket;
    int status = sl_tcp_accept(listener, &socket);
    sl_socket_close(socket);
    return status;
}

static sl_loop *loop_new(void) {
    sl_loop *loop;
    CHECK_OK(sl_loop_start("other", &loop));
    return loop;
}

static void loop_end(sl_loop *loop) {
    CHECK_OK(sl_loop_stop(loop));
    CHECK_OK(sl_loop_join(loop));
}

/* ---- Cancels ---- */

enum {
    TRICKLED = 100
};

#define TICK SL_MICROSECONDS(100)

static int trickle(void *socket, sl_value *out) {
    (void)out;
    for (size_t i = 0; i < TRICKLED; i++) {
        CHECK_OK(sl_sleep(TICK * sl_choose(4)));
        CHECK_OK(sl_socket_write(socket, &(uint8_t){(uint8_t)i}, 1, NULL));
    }
    return SL_OK;
}

ON_BOTH(no_byte_is_lost_to_a_timeout) {
    struct pair pair = pair_new();
    sl_future *writer;
    CHECK_OK(sl_socket_detach(pair.client));
    CHECK_OK(sl_submit(loop_new(), trickle, pair.client, NULL, &writer));
    size_t timeouts = 0;
    for (int64_t next = 0; next < TRICKLED;) {
        sl_value byte;
        sl_timeout timeout;
        sl_timeout_enter(&timeout, TICK * sl_choose(3));
        int status = sl_timeout_exit(&timeout, read_byte(pair.server, &byte));
        timeouts += status == SL_ETIMEOUT;
        if (status != SL_ETIMEOUT && !(CHECK_OK(status) && CHECK_EQUAL(byte.number, next++)))
            break;
    }
    CHECK(timeouts > 0 || !backend_is_simulated());
    CHECK_OK(finish(writer, NULL));
    pair_close(&pair);
}

enum {
    CALLERS = 20
};

static int call_repeatedly(void *port, sl_value *out) {
    (void)out;
    for (size_t i = 0; i < CALLERS; i++) {
        sl_socket *socket;
        CHECK_OK(sl_sleep(TICK * sl_choose(4)));
        CHECK_OK(sl_tcp_connect("127.0.0.1", *(uint16_t *)port, &socket));
        sl_socket_close(socket);
    }
    return SL_OK;
}

/* If one were lost, this would never end. */
ON_BOTH(no_connection_is_lost_to_a_timeout) {
    sl_socket *listener = listener_at("127.0.0.1");
    uint16_t port = port_of(listener);
    sl_future *caller;
    CHECK_OK(sl_submit(loop_new(), call_repeatedly, &port, NULL, &caller));
    for (size_t accepted = 0; accepted < CALLERS;) {
        int status = sl_wait_for_task(accept_and_close, listener, NULL, TICK * sl_choose(3), NULL);
        accepted += status != SL_ETIMEOUT && CHECK_OK(status);
    }
    CHECK_OK(finish(caller, NULL));
    CHECK_STATUS(sl_wait_for_task(accept_and_close, listener, NULL, BRIEFLY, NULL), SL_ETIMEOUT);
    sl_socket_close(listener);
}

static int write_and_hog(void *socket, sl_value *out) {
    (void)out;
    send_text(socket, "x");
    sl_busy(10 * BRIEFLY);
    return SL_OK;
}

ON_BOTH(a_byte_that_came_in_time_beats_the_deadline_of_a_busy_loop) {
    struct pair pair = pair_new();
    sl_future *hog = start(write_and_hog, pair.client);
    sl_value byte;
    sl_timeout timeout;
    sl_timeout_enter(&timeout, BRIEFLY);
    CHECK_OK(sl_timeout_exit(&timeout, read_byte(pair.server, &byte)));
    CHECK_EQUAL(byte.number, 'x');
    CHECK_OK(finish(hog, NULL));
    pair_close(&pair);
}

ON_BOTH(a_pending_cancel_stops_a_read_but_not_a_write_with_room) {
    struct pair pair = pair_new();
    CHECK_OK(sl_cancel(sl_task_current()));
    send_text(pair.client, "kept");
    CHECK_STATUS(read_nothing(pair.server), SL_ECANCELED);
    expect_text(pair.server, "kept");
    pair_close(&pair);
}

static void set_flag(void *flag) {
    *(bool *)flag = true;
}

ON_BOTH(a_socket_that_is_always_ready_lets_the_loop_run) {
    struct pair pair = pair_new();
    CHECK_OK(sl_socket_shutdown(pair.client));
    CHECK_OK(read_nothing(pair.server));
    bool ran = false;
    CHECK_OK(sl_call_soon(sl_loop_current(), set_flag, &ran));
    for (size_t i = 0; i < 100; i++)
        CHECK_OK(read_nothing(pair.server));
    CHECK(ran);
    pair_close(&pair);
}

ON_BOTH(readers_take_turns_and_one_may_leave_the_line) {
    struct pair pair = pair_new();
    sl_future *readers[4];
    for (size_t i = 0; i < 4; i++)
        readers[i] = start(read_byte, pair.server);
    CHECK_OK(sl_yield());
    CHECK_OK(sl_cancel(readers[0]));
    CHECK_OK(sl_cancel(readers[2]));
    send_text(pair.client, "ab");
    for (size_t i = 0; i < 4; i++) {
        int64_t byte;
        CHECK_STATUS(finish(readers[i], &byte), i % 2 ? SL_OK : SL_ECANCELED);
        CHECK_EQUAL(byte, "\0a\0b"[i]);
    }
    pair_close(&pair);
}

/* ---- Closes ---- */

ON_BOTH(a_close_ends_every_wait_on_the_socket) {
    struct pair pair = pair_new();
    sl_socket *listener = listener_at("127.0.0.1");
    sl_future *tasks[] = {start(read_byte, pair.server), start(read_byte, pair.server),
                          start(accept_and_close, listener)};
    CHECK_OK(sl_yield());
    CHECK_STATUS(sl_socket_detach(pair.server), SL_ESTATE);
    sl_socket_close(pair.server);
    sl_socket_close(pair.server);
    sl_socket_close(listener);
    for (size_t i = 0; i < 3; i++)
        CHECK_STATUS(finish(tasks[i], NULL), SL_ECLOSED);
    CHECK_OK(read_nothing(pair.client));
    sl_socket_close(pair.client);
}

/* The close meets the reader at each stage between its signal and its next step. */
ON_BOTH(a_close_may_overtake_a_wake) {
    struct pair pair = pair_new();
    sl_future *reader = start(read_byte, pair.server);
    CHECK_OK(sl_yield());
    send_text(pair.client, "x");
    sl_busy(TICK);
    for (uint32_t yields = sl_choose(4); yields > 0; yields--)
        CHECK_OK(sl_yield());
    sl_socket_close(pair.server);
    int64_t byte;
    int status = finish(reader, &byte);
    CHECK(status == SL_ECLOSED || (status == SL_OK && byte == 'x'));
    sl_socket_close(pair.client);
}

/* ---- Other loops ---- */

static int try_everything(void *socket, sl_value *out) {
    (void)out;
    CHECK_STATUS(read_nothing(socket), SL_EWRONGLOOP);
    CHECK_STATUS(sl_socket_write(socket, "x", 1, NULL), SL_EWRONGLOOP);
    CHECK_STATUS(accept_and_close(socket, NULL), SL_EWRONGLOOP);
    CHECK_STATUS(sl_socket_shutdown(socket), SL_EWRONGLOOP);
    CHECK_STATUS(sl_socket_detach(socket), SL_EWRONGLOOP);
    return SL_OK;
}

static int close_it(void *socket, sl_value *out) {
    (void)out;
    sl_socket_close(socket);
    return SL_OK;
}

ON_BOTH(another_loop_may_only_close_a_socket) {
    struct pair pair = pair_new();
    sl_loop *other = loop_new();
    sl_future *reader = start(read_byte, pair.server);
    CHECK_OK(sl_yield());
    CHECK_OK(sl_run_on(other, try_everything, pair.server, NULL));
    CHECK_OK(sl_run_on(other, close_it, pair.server, NULL));
    CHECK_STATUS(finish(reader, NULL), SL_ECLOSED);
    CHECK_OK(read_nothing(pair.client));
    sl_socket_close(pair.client);
}

static int answer(void *socket, sl_value *out) {
    (void)out;
    expect_text(socket, "ping");
    send_text(socket, "pong");
    return SL_OK;
}

ON_BOTH(a_detached_socket_moves_to_the_next_loop_that_uses_it) {
    struct pair pair = pair_new();
    CHECK_STATUS(read_nothing_within(pair.server, 0), SL_ETIMEOUT);
    CHECK_OK(sl_socket_detach(pair.server));
    sl_future *server;
    CHECK_OK(sl_submit(loop_new(), answer, pair.server, NULL, &server));
    send_text(pair.client, "ping");
    expect_text(pair.client, "pong");
    CHECK_OK(finish(server, NULL));
    CHECK_STATUS(read_nothing(pair.server), SL_EWRONGLOOP);
    pair_close(&pair);
}

ON_BOTH(a_plain_thread_may_close_a_detached_socket) {
    struct pair pair = pair_new();
    CHECK_OK(sl_socket_detach(pair.server));
    CHECK_OK(sl_thread_start(close_it, pair.server, NULL, NULL));
    CHECK_OK(read_nothing(pair.client));
    sl_socket_close(pair.client);
}

static void hand_to(sl_loop *loop, const struct pair *pair) {
    CHECK_OK(sl_socket_detach(pair->server));
    send_text(pair->client, "x");
    CHECK_OK(sl_run_on(loop, read_byte, pair->server, NULL));
}

ON_BOTH(the_end_of_a_loop_closes_its_connections) {
    struct pair pair = pair_new();
    sl_loop *other = loop_new();
    hand_to(other, &pair);
    loop_end(other);
    CHECK_OK(read_nothing(pair.client));
    CHECK_STATUS(read_nothing(pair.server), SL_EWRONGLOOP);
    pair_close(&pair);
}

ON_BOTH(a_close_may_race_the_end_of_the_loop) {
    struct pair pair = pair_new();
    sl_loop *other = loop_new();
    hand_to(other, &pair);
    CHECK_OK(sl_loop_stop(other));
    sl_socket_close(pair.server);
    CHECK_OK(read_nothing(pair.client));
    sl_socket_close(pair.client);
}

/* ---- The end of the run ---- */

static size_t descriptors_before, sockets_leaked;

static int use_io(void *arg, sl_value *out) {
    (void)arg, (void)out;
    sl_socket_close(listener_at("127.0.0.1"));
    return SL_OK;
}

static void count_descriptors(void) {
    CHECK_OK(sl_run(use_io, NULL, NULL)); /* libuv keeps a pipe from its first use on */
    descriptors_before = open_descriptors();
    sockets_leaked = 0;
}

static void none_is_left(void) {
    CHECK_EQUAL(open_descriptors(), descriptors_before);
}

static void close_value(void *socket) {
    sl_socket_close(socket);
}

/* One waited on by each loop, one detached, one idle, and one that a value owns. */
static void leave_sockets_about(void) {
    struct pair waited = pair_new();
    struct pair idle = pair_new();
    sl_loop *other = loop_new();
    hand_to(other, &waited);
    CHECK_OK(sl_submit(other, read_byte, waited.server, NULL, NULL));
    CHECK_OK(sl_spawn(read_byte, waited.client, NULL, NULL));
    CHECK_OK(sl_socket_detach(idle.client));
    sl_value owner;
    CHECK_OK(sl_value_own(listener_at("127.0.0.1"), close_value, &owner));
    CHECK_OK(sl_yield());
}

static void count_leak(void *context, const sl_trace_event *event) {
    (void)context;
    sockets_leaked += event->number == SL_OBJECT_SOCKET;
}

static const sl_observer leak_counter = {.kinds = SL_TRACE_BIT(SL_TRACE_LEAKED),
                                         .notify = count_leak};

static void four_leaks_were_told(void) {
    CHECK_EQUAL(sockets_leaked, 4);
    none_is_left();
}

ON_BOTH(sockets_left_open_are_closed_and_told_as_leaks, .seeds = 10, .before = count_descriptors,
        .after = four_leaks_were_told, .options.observer = &leak_counter) {
    leave_sockets_about();
}

ON_BOTH(a_run_that_is_abandoned_leaves_no_descriptor, .seeds = 10, .status = SL_EHALTED,
        .before = count_descriptors, .after = none_is_left) {
    leave_sockets_about();
    sl_halt(SL_EHALTED);
}

ON_BOTH(a_socket_that_nobody_waits_on_does_not_hide_a_deadlock, .status = SL_EDEADLOCK) {
    struct pair pair = pair_new();
    CHECK_STATUS(read_nothing_within(pair.client, 0), SL_ETIMEOUT);
    sl_event *never;
    CHECK_OK(sl_event_new("never", &never));
    CHECK_OK(sl_event_wait(never));
}

int main(void) {
    return run_listed_tests("the lives of sockets");
}
