/* What TCP does, on the simulated network and on real sockets alike. */
#include <stdlib.h>
#include <string.h>

#include "net/peers.h"

static void exchange_over(const char *numeric, bool ipv6) {
    struct pair pair = pair_at(numeric);
    send_text(pair.client, "ping");
    expect_text(pair.server, "ping");
    send_text(pair.server, "pong");
    expect_text(pair.client, "pong");

    sl_address local = {0}, peer = {0};
    CHECK_OK(sl_socket_local_address(pair.client, &local));
    CHECK_OK(sl_socket_peer_address(pair.server, &peer));
    CHECK_TEXT(sl_address_format(&peer).text, sl_address_format(&local).text);
    CHECK_OK(sl_socket_peer_address(pair.client, &peer));
    CHECK_EQUAL(peer.port, port_of(pair.server));
    CHECK_EQUAL(peer.ipv6, ipv6);
    pair_close(&pair);
}

ON_BOTH(bytes_go_both_ways_over_ipv4) {
    exchange_over("127.0.0.1", false);
}

ON_BOTH(bytes_go_both_ways_over_ipv6) {
    if (has_ipv6())
        exchange_over("::1", true);
}

ON_BOTH(a_name_resolves_and_leads_to_its_first_address) {
    sl_address addresses[4];
    size_t count;
    CHECK_OK(sl_resolve("localhost", 81, addresses, 4, &count));
    CHECK(count >= 1 && addresses[count - 1].port == 81);
    CHECK_OK(sl_resolve("localhost", 81, addresses, 1, &count));
    CHECK_EQUAL(count, 1);
    if (addresses[0].ipv6 && !has_ipv6())
        return;

    struct pair pair = {0};
    sl_socket *listener = listener_at(addresses[0].ipv6 ? "::1" : "127.0.0.1");
    if (CHECK_OK(sl_tcp_connect("localhost", port_of(listener), &pair.client)))
        CHECK_OK(sl_tcp_accept(listener, &pair.server));
    pair_close(&pair);
    sl_socket_close(listener);
}

ON_BOTH(what_cannot_be_a_name_is_refused_without_a_query) {
    char too_long[300] = "";
    memset(too_long, 'a', sizeof too_long - 1);
    const char *names[] = {"", "two words", "a/b", "[::1", too_long};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        sl_socket *socket;
        CHECK_STATUS(sl_tcp_connect(names[i], 1, &socket), SL_ENOHOST);
        CHECK(socket == NULL);
    }
}

static int resolve_localhost(void *arg, sl_value *out) {
    (void)arg, (void)out;
    sl_address address;
    size_t count;
    return sl_resolve("localhost", 1, &address, 1, &count);
}

ON_BOTH(a_look_up_can_be_cancelled) {
    sl_future *task = start(resolve_localhost, NULL);
    CHECK_OK(sl_yield());
    CHECK_OK(sl_cancel(task));
    CHECK_STATUS(finish(task, NULL), SL_ECANCELED);
}

ON_BOTH(a_port_has_one_listener_and_then_refuses) {
    /* The server's end keeps the port ours once the listener has gone. */
    struct pair pair = pair_new();
    uint16_t port = port_of(pair.server);
    sl_socket *socket, *listener;
    CHECK_STATUS(sl_tcp_connect("127.0.0.1", port, &socket), SL_EREFUSED);
    CHECK(socket == NULL);
    CHECK_OK(sl_tcp_listen("127.0.0.1", port, &listener));
    CHECK_STATUS(sl_tcp_listen("127.0.0.1", port, &socket), SL_EADDRINUSE);
    sl_socket_close(listener);
    pair_close(&pair);
}

ON_BOTH(a_close_delivers_what_was_written_and_then_the_end) {
    struct pair pair = pair_new();
    send_text(pair.client, "last words");
    sl_socket_close(pair.client);
    expect_text(pair.server, "last words");
    CHECK_OK(read_nothing(pair.server));
    CHECK_OK(read_nothing(pair.server));
    sl_socket_close(pair.server);
}

ON_BOTH(a_shutdown_ends_one_direction) {
    struct pair pair = pair_new();
    CHECK_OK(sl_socket_shutdown(pair.client));
    CHECK_OK(sl_socket_shutdown(pair.client));
    CHECK_STATUS(sl_socket_write(pair.client, "x", 1, NULL), SL_EPIPE);
    CHECK_OK(read_nothing(pair.server));
    send_text(pair.server, "still here");
    expect_text(pair.client, "still here");
    pair_close(&pair);
}

static int write_until_it_fails(sl_socket *socket) {
    int status;
    while ((status = sl_socket_write(socket, "x", 1, NULL)) == SL_OK)
        continue;
    return status;
}

/* SIGPIPE would end this program. */
ON_BOTH(a_broken_pipe_is_an_error_code) {
    struct pair pair = pair_new();
    sl_socket_close(pair.server);
    CHECK_OK(read_nothing(pair.client));
    CHECK_STATUS(write_until_it_fails(pair.client), SL_EPIPE);
    CHECK_STATUS(sl_socket_write(pair.client, "x", 1, NULL), SL_EPIPE);
    CHECK_OK(read_nothing(pair.client));
    sl_socket_close(pair.client);
}

ON_BOTH(a_reset_comes_after_the_bytes_before_it_and_stays) {
    struct pair pair = pair_new();
    send_text(pair.server, "ab");
    expect_text(pair.client, "a");
    sl_socket_abort(pair.server);
    expect_text(pair.client, "b");
    CHECK_STATUS(read_nothing(pair.client), SL_ERESET);
    CHECK_STATUS(read_nothing(pair.client), SL_ERESET);
    CHECK_STATUS(sl_socket_write(pair.client, "x", 1, NULL), SL_ERESET);
    CHECK_OK(sl_socket_shutdown(pair.client));
    sl_socket_close(pair.client);
}

ON_BOTH(a_reset_that_a_write_met_does_not_look_like_the_end) {
    struct pair pair = pair_new();
    sl_socket_abort(pair.server);
    CHECK_STATUS(write_until_it_fails(pair.client), SL_ERESET);
    CHECK_STATUS(read_nothing(pair.client), SL_ERESET);
    sl_socket_close(pair.client);
}

ON_BOTH(a_close_with_bytes_unread_resets) {
    struct pair pair = pair_new();
    send_text(pair.client, "ab");
    expect_text(pair.server, "a");
    sl_socket_close(pair.server);
    CHECK_STATUS(read_nothing(pair.client), SL_ERESET);
    sl_socket_close(pair.client);
}

ON_BOTH(closing_a_listener_resets_those_not_yet_accepted) {
    sl_socket *listener = listener_at("127.0.0.1");
    sl_socket *client;
    CHECK_OK(sl_tcp_connect("127.0.0.1", port_of(listener), &client));
    CHECK_STATUS(read_nothing_within(client, BRIEFLY), SL_ETIMEOUT);
    sl_socket_close(listener);
    CHECK_STATUS(read_nothing(client), SL_ERESET);
    sl_socket_close(client);
}

ON_BOTH(a_write_that_is_cut_short_says_how_much_went, .seeds = 2) {
    struct pair pair = pair_new();
    size_t written = pattern_flood(pair.client);
    CHECK(written > 0);
    sl_socket_close(pair.client);
    CHECK_EQUAL(pattern_drain(pair.server), written);
    sl_socket_close(pair.server);
}

enum {
    LARGE = 8 << 20 /* more than the buffers of either network hold */
};

struct large_write {
    sl_socket *socket;
    size_t offset;
};

static int write_large(void *arg, sl_value *out) {
    const struct large_write *write = arg;
    uint8_t *bytes = sl_run_alloc(LARGE);
    size_t written;
    pattern_fill(bytes, LARGE, write->offset);
    int status = sl_socket_write(write->socket, bytes, LARGE, &written);
    *out = sl_number((int64_t)written);
    return status;
}

ON_BOTH(writes_of_two_tasks_do_not_interleave, .seeds = 1) {
    struct pair pair = pair_new();
    sl_future *first = start(write_large, &(struct large_write){pair.client, 0});
    sl_future *second = start(write_large, &(struct large_write){pair.client, LARGE});
    sl_future *reader = start(pattern_drain_task, pair.server);
    CHECK_OK(finish(first, NULL));
    CHECK_OK(finish(second, NULL));
    CHECK_OK(sl_socket_shutdown(pair.client));
    int64_t total;
    CHECK_OK(finish(reader, &total));
    CHECK_EQUAL(total, 2 * LARGE);
    pair_close(&pair);
}

ON_BOTH(a_shutdown_fails_a_write_that_waits, .seeds = 1) {
    struct pair pair = pair_new();
    pattern_flood(pair.client);
    sl_future *writer = start(write_large, &(struct large_write){pair.client, 0});
    CHECK_OK(sl_sleep(BRIEFLY));
    CHECK_OK(sl_socket_shutdown(pair.client));
    CHECK_STATUS(finish(writer, NULL), SL_EPIPE);
    pair_close(&pair);
}

ON_BOTH(a_reset_fails_a_write_that_waits, .seeds = 1) {
    struct pair pair = pair_new();
    sl_future *writer = start(write_large, &(struct large_write){pair.client, 0});
    CHECK_OK(sl_sleep(BRIEFLY));
    sl_socket_abort(pair.server);
    CHECK_STATUS(finish(writer, NULL), SL_ERESET);
    sl_socket_close(pair.client);
}

ON_BOTH(misuse_gives_errors) {
    struct pair pair = pair_new();
    sl_socket *listener = listener_at("127.0.0.1");
    sl_socket *socket;
    sl_address address;
    size_t count;
    CHECK_STATUS(read_nothing(NULL), SL_EINVAL);
    CHECK_STATUS(read_nothing(listener), SL_EINVAL);
    CHECK_STATUS(sl_socket_read(pair.client, &address, 0, &count), SL_EINVAL);
    CHECK_STATUS(sl_socket_read(pair.client, &address, 1, NULL), SL_EINVAL);
    CHECK_STATUS(sl_socket_write(pair.client, NULL, 1, NULL), SL_EINVAL);
    CHECK_OK(sl_socket_write(pair.client, NULL, 0, NULL));
    CHECK_STATUS(sl_socket_write(listener, "x", 1, NULL), SL_EINVAL);
    CHECK_STATUS(sl_socket_shutdown(listener), SL_EINVAL);
    CHECK_STATUS(sl_socket_peer_address(listener, &address), SL_EINVAL);
    CHECK_STATUS(sl_socket_local_address(NULL, &address), SL_EINVAL);
    CHECK_STATUS(sl_socket_detach(NULL), SL_EINVAL);
    CHECK_STATUS(sl_tcp_accept(pair.client, &socket), SL_EINVAL);
    CHECK_STATUS(sl_tcp_accept(listener, NULL), SL_EINVAL);
    CHECK_STATUS(sl_tcp_listen("localhost", 0, &socket), SL_EINVAL);
    CHECK_STATUS(sl_tcp_connect(NULL, 1, &socket), SL_EINVAL);
    CHECK_STATUS(sl_tcp_connect_address(NULL, &socket), SL_EINVAL);
    CHECK_STATUS(sl_resolve("localhost", 1, &address, 0, &count), SL_EINVAL);
    CHECK_STATUS(sl_poll(NULL, 1, 0), SL_EINVAL);
    sl_socket_close(NULL);
    sl_socket_close(listener);
    pair_close(&pair);
}

OUTSIDE_A_RUN(calls_outside_a_run_give_errors) {
    sl_socket *socket;
    CHECK_STATUS(sl_tcp_listen("127.0.0.1", 0, &socket), SL_ENORUN);
    CHECK_STATUS(sl_tcp_connect("127.0.0.1", 0, &socket), SL_ENOTASK);
    CHECK_STATUS(sl_poll(NULL, 0, 0), SL_ENOTASK);
    CHECK_STATUS(sl_stop_on_interrupt(), SL_ENORUN);
}

OUTSIDE_A_RUN(addresses_are_read_and_written) {
    const char *good[][2] = {
        {"192.0.2.1", "192.0.2.1:80"}, {"2001:DB8:0::1", "[2001:db8::1]:80"}, {"[::]", "[::]:80"}};
    const char *bad[] = {"", "[", "[]", "192.0.2", "[192.0.2.1]", "192.0.2.1:80", "host", NULL};
    sl_address address;
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        CHECK_OK(sl_address_parse(good[i][0], 80, &address));
        CHECK_TEXT(sl_address_format(&address).text, good[i][1]);
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        CHECK_STATUS(sl_address_parse(bad[i], 80, &address), SL_EINVAL);
    CHECK_TEXT(sl_address_format(NULL).text, "");
}

int main(void) {
    return run_listed_tests("TCP on both backends");
}
