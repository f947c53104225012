/* What only the simulated network can do, at exact virtual times. */
#include <string.h>
#include <subloop/simnet.h>

#include "net/peers.h"

#define MS(n) SL_MILLISECONDS(n)

static void add_hosts(void) {
    CHECK_OK(sl_simnet_add_host("a", "10.0.0.1"));
    CHECK_OK(sl_simnet_add_host("b", "10.0.0.2"));
    CHECK_OK(sl_simnet_add_host("c", "10.0.0.3"));
    CHECK_OK(sl_simnet_enter_host("a"));
}

/* From host a to host b. */
static struct pair pair_under(sl_simnet_conditions conditions) {
    add_hosts();
    CHECK_OK(sl_simnet_set("b", &conditions));
    return pair_at("10.0.0.2");
}

static int connect_and_close(const char *host, uint16_t port) {
    sl_socket *socket;
    int status = sl_tcp_connect(host, port, &socket);
    sl_socket_close(socket);
    return status;
}

ON_SIMULATOR(latency_delays_each_step_by_its_trips) {
    struct pair pair = pair_under((sl_simnet_conditions){.min_latency = MS(10)});
    CHECK_EQUAL(sl_now(), MS(20));
    send_text(pair.client, "x");
    expect_text(pair.server, "x");
    CHECK_EQUAL(sl_now(), MS(30));
    sl_socket_close(pair.server);
    CHECK_OK(read_nothing(pair.client));
    CHECK_EQUAL(sl_now(), MS(40));
    send_text(pair.client, "too late");
    CHECK_OK(sl_sleep(MS(19)));
    send_text(pair.client, "and the reset has not yet come");
    CHECK_OK(sl_sleep(MS(1)));
    CHECK_STATUS(sl_socket_write(pair.client, "x", 1, NULL), SL_EPIPE);
    sl_socket_close(pair.client);

    CHECK_STATUS(connect_and_close("b", 1), SL_EREFUSED);
    CHECK_EQUAL(sl_now(), MS(90));
    pair = pair_at("10.0.0.3");
    CHECK_EQUAL(sl_now(), MS(90));
    pair_close(&pair);
}

ON_SIMULATOR(bytes_that_meet_a_close_on_their_way_bring_a_reset) {
    struct pair pair = pair_under((sl_simnet_conditions){.min_latency = MS(10)});
    send_text(pair.client, "x");
    sl_socket_close(pair.server);
    CHECK_OK(read_nothing(pair.client));
    CHECK_OK(sl_sleep(MS(10)));
    CHECK_STATUS(sl_socket_write(pair.client, "x", 1, NULL), SL_EPIPE);
    sl_socket_close(pair.client);
}

ON_SIMULATOR(a_stream_keeps_its_order_under_delays_and_splits, .seeds = 200) {
    struct pair pair = pair_under((sl_simnet_conditions){
        .max_latency = MS(50),
        .window = 100,
        .faults = SL_SIMNET_SHORT_READS | SL_SIMNET_SHORT_WRITES,
    });
    sl_loop *other;
    sl_future *reader;
    CHECK_OK(sl_loop_start("other", &other));
    CHECK_OK(sl_socket_detach(pair.server));
    CHECK_OK(sl_submit(other, pattern_drain_task, pair.server, NULL, &reader));
    uint8_t bytes[70];
    for (size_t i = 0; i < 10; i++) {
        pattern_fill(bytes, sizeof bytes, i * sizeof bytes);
        CHECK_OK(sl_socket_write(pair.client, bytes, sizeof bytes, NULL));
    }
    CHECK_OK(sl_socket_shutdown(pair.client));
    int64_t total;
    CHECK_OK(finish(reader, &total));
    CHECK_EQUAL(total, 700);
    pair_close(&pair);
}

static int connect_and_stamp(void *listener, sl_value *out) {
    int status = connect_and_close("10.0.0.2", port_of(listener));
    *out = sl_number(sl_now());
    return status;
}

ON_SIMULATOR(connections_are_accepted_in_order_of_arrival, .seeds = 1) {
    add_hosts();
    sl_socket *listener = listener_at("10.0.0.2");
    sl_future *callers[20];
    for (size_t i = 0; i < 20; i++) {
        CHECK_OK(sl_simnet_set("b", &(sl_simnet_conditions){.min_latency = MS((int)i * 7 % 20)}));
        callers[i] = start(connect_and_stamp, listener);
        CHECK_OK(sl_yield());
    }
    for (int i = 0; i < 20; i++) {
        sl_socket *socket;
        CHECK_OK(sl_tcp_accept(listener, &socket));
        CHECK_EQUAL(sl_now(), MS(i));
        sl_socket_close(socket);
    }
    for (int i = 0; i < 20; i++) {
        int64_t connected_at;
        CHECK_OK(finish(callers[i], &connected_at));
        CHECK_EQUAL(connected_at, 2 * MS(i * 7 % 20));
    }
    sl_socket_close(listener);
}

ON_SIMULATOR(a_full_window_holds_the_writer_back) {
    struct pair pair = pair_under((sl_simnet_conditions){.window = 1000});
    CHECK_EQUAL(pattern_flood(pair.client), 1000);
    char some[300];
    size_t count;
    CHECK_OK(sl_socket_read(pair.server, some, sizeof some, &count));
    CHECK_EQUAL(pattern_flood(pair.client), 300);
    pair_close(&pair);
}

ON_SIMULATOR(short_reads_give_less_than_has_come) {
    struct pair pair = pair_under((sl_simnet_conditions){.certain = SL_SIMNET_SHORT_READS});
    send_text(pair.client, "0123456789");
    char text[16] = "";
    size_t count;
    CHECK_OK(sl_socket_read(pair.server, text, sizeof text, &count));
    CHECK(count >= 1 && count < 10);
    expect_text(pair.server, &"0123456789"[count]);
    pair_close(&pair);
}

ON_SIMULATOR(a_short_write_gives_a_cancel_its_chance) {
    struct pair pair = pair_under((sl_simnet_conditions){.certain = SL_SIMNET_SHORT_WRITES});
    uint8_t bytes[10];
    size_t written;
    pattern_fill(bytes, sizeof bytes, 0);
    CHECK_OK(sl_cancel(sl_task_current()));
    CHECK_STATUS(sl_socket_write(pair.client, bytes, sizeof bytes, &written), SL_ECANCELED);
    CHECK(written >= 1 && written < sizeof bytes);
    sl_socket_close(pair.client);
    CHECK_EQUAL(pattern_drain(pair.server), written);
    sl_socket_close(pair.server);
}

ON_SIMULATOR(refusals_and_failed_look_ups_can_be_made_certain, .seeds = 1) {
    add_hosts();
    sl_socket *listener = listener_at("10.0.0.2");
    CHECK_OK(connect_and_close("B", port_of(listener)));
    CHECK_OK(sl_simnet_set(NULL, &(sl_simnet_conditions){.certain = SL_SIMNET_REFUSALS}));
    CHECK_STATUS(connect_and_close("b", port_of(listener)), SL_EREFUSED);
    CHECK_OK(sl_simnet_set("b", &(sl_simnet_conditions){.certain = SL_SIMNET_FAILED_LOOKUPS}));
    CHECK_STATUS(connect_and_close("b", port_of(listener)), SL_ENOHOST);
    CHECK_OK(connect_and_close("10.0.0.2", port_of(listener)));
    CHECK_STATUS(connect_and_close("unknown", 80), SL_ENOHOST);
    CHECK_STATUS(connect_and_close("10.9.9.9", 80), SL_EUNREACHABLE);
    sl_socket_close(listener);
}

ON_SIMULATOR(a_reset_reaches_both_ends) {
    struct pair pair = pair_under((sl_simnet_conditions){.certain = SL_SIMNET_RESETS});
    CHECK_STATUS(sl_socket_write(pair.client, "x", 1, NULL), SL_ERESET);
    sl_socket_close(pair.client);
    CHECK_STATUS(read_nothing(pair.server), SL_ERESET);
    sl_socket_close(pair.server);
}

ON_SIMULATOR(a_stall_holds_up_all_that_follows) {
    struct pair pair =
        pair_under((sl_simnet_conditions){.certain = SL_SIMNET_STALLS, .stall = SL_SECONDS(5)});
    CHECK_EQUAL(sl_now(), SL_SECONDS(5));
    send_text(pair.client, "x");
    sl_socket_close(pair.client);
    expect_text(pair.server, "x");
    CHECK_OK(read_nothing(pair.server));
    CHECK_EQUAL(sl_now(), SL_SECONDS(10));
    sl_socket_close(pair.server);
}

ON_SIMULATOR(an_endless_stall_is_a_deadlock_for_code_without_a_limit, .status = SL_EDEADLOCK) {
    CHECK_OK(sl_simnet_set(NULL, &(sl_simnet_conditions){.certain = SL_SIMNET_STALLS}));
    CHECK_STATUS(connect_and_close("127.0.0.1", 80), SL_EUNREACHABLE);
    CHECK_EQUAL(sl_now(), SL_SECONDS(127));
    connect_and_close("localhost", 80);
}

static void heal_b(void *arg) {
    (void)arg;
    CHECK_OK(sl_simnet_heal("b", NULL));
}

ON_SIMULATOR(a_partition_holds_bytes_until_it_heals) {
    struct pair pair = pair_under((sl_simnet_conditions){.min_latency = MS(10)});
    struct pair bystanders = pair_at("10.0.0.3");
    send_text(pair.client, "there");
    CHECK_OK(sl_sleep(MS(10)));
    send_text(pair.client, "on its way");
    CHECK_OK(sl_simnet_partition("a", "b"));
    send_text(pair.client, "after");
    sl_socket_close(pair.client);
    sl_loop *other;
    CHECK_OK(sl_loop_start("other", &other));
    CHECK_OK(sl_call_later(other, MS(970), heal_b, NULL, NULL, NULL));

    send_text(bystanders.client, "x");
    expect_text(bystanders.server, "x");
    expect_text(pair.server, "there");
    CHECK_EQUAL(sl_now(), MS(30));
    expect_text(pair.server, "on its wayafter");
    CHECK_EQUAL(sl_now(), SL_SECONDS(1));
    CHECK_OK(read_nothing(pair.server));
    sl_socket_close(pair.server);
    pair_close(&bystanders);
}

ON_SIMULATOR(a_connect_keeps_trying_through_a_partition, .seeds = 1) {
    add_hosts();
    sl_socket *listener = listener_at("10.0.0.2");
    CHECK_OK(connect_and_close("b", port_of(listener)));
    CHECK_OK(sl_simnet_partition("b", NULL));
    CHECK_STATUS(connect_and_close("b", port_of(listener)), SL_EUNREACHABLE);
    CHECK_EQUAL(sl_now(), SL_SECONDS(127));
    CHECK_OK(sl_call_later(sl_loop_current(), SL_SECONDS(2), heal_b, NULL, NULL, NULL));
    CHECK_OK(connect_and_close("b", port_of(listener)));
    CHECK_EQUAL(sl_now(), SL_SECONDS(130));
    sl_socket_close(listener);
}

ON_SIMULATOR(partitions_add_up_and_heal_one_by_one, .seeds = 1) {
    struct pair to_b = pair_under((sl_simnet_conditions){0});
    struct pair to_c = pair_at("10.0.0.3");
    CHECK_OK(sl_simnet_partition("a", "b"));
    CHECK_OK(sl_simnet_partition("a", "c"));
    CHECK_OK(sl_simnet_partition("a", NULL));
    CHECK_OK(sl_simnet_heal("c", "a"));
    send_text(to_b.client, "b");
    send_text(to_c.client, "c");
    CHECK_STATUS(read_nothing_within(to_c.server, SL_SECONDS(1)), SL_ETIMEOUT);
    CHECK_OK(sl_simnet_partition("b", NULL));
    CHECK_OK(sl_simnet_heal("a", NULL));
    expect_text(to_c.server, "c");
    CHECK_STATUS(read_nothing_within(to_b.server, SL_SECONDS(1)), SL_ETIMEOUT);
    pair_close(&to_b);
    pair_close(&to_c);
}

ON_SIMULATOR(a_crash_resets_the_connections_of_one_host) {
    struct pair pair = pair_under((sl_simnet_conditions){.min_latency = MS(10)});
    struct pair bystanders = pair_at("10.0.0.3");
    send_text(pair.server, "lost");
    CHECK_OK(sl_simnet_reset_connections("b"));
    CHECK_OK(sl_sleep(MS(20)));
    CHECK_STATUS(read_nothing(pair.client), SL_ERESET);
    CHECK_STATUS(read_nothing(pair.server), SL_ERESET);
    send_text(bystanders.client, "x");
    expect_text(bystanders.server, "x");
    pair_close(&pair);
    pair_close(&bystanders);
}

ON_SIMULATOR(each_host_has_its_own_loopback_and_wildcard, .seeds = 1) {
    add_hosts();
    CHECK_OK(sl_simnet_add_host("a", "fd00::1"));
    CHECK_OK(sl_simnet_add_host("b", "fd00::2"));
    sl_socket *listener, *socket;
    CHECK_OK(sl_tcp_listen("::", 80, &listener));
    CHECK_STATUS(sl_tcp_listen("::1", 80, &socket), SL_EADDRINUSE);
    CHECK_STATUS(sl_tcp_listen("10.9.9.9", 80, &socket), SL_EUNREACHABLE);
    CHECK_OK(sl_simnet_enter_host("b"));
    CHECK_STATUS(connect_and_close("localhost", 80), SL_EREFUSED);

    CHECK_OK(connect_and_close("a", 80)); /* its first address refuses, and the second is tried */
    sl_address peer = {0};
    CHECK_OK(sl_tcp_accept(listener, &socket));
    CHECK_OK(sl_socket_peer_address(socket, &peer));
    CHECK(strncmp(sl_address_format(&peer).text, "[fd00::2]:", 10) == 0);
    sl_socket_close(socket);
    sl_socket_close(listener);
}

ON_SIMULATOR(bad_settings_are_refused, .seeds = 1) {
    add_hosts();
    CHECK_STATUS(sl_simnet_add_host("d", "10.0.0.1"), SL_EADDRINUSE);
    CHECK_STATUS(sl_simnet_add_host("d", "127.0.0.2"), SL_EADDRINUSE);
    CHECK_STATUS(sl_simnet_add_host("d", "a"), SL_EINVAL);
    CHECK_STATUS(sl_simnet_add_host("", "10.0.0.4"), SL_EINVAL);
    CHECK_STATUS(sl_simnet_enter_host("d"), SL_ENOHOST);
    CHECK_STATUS(sl_simnet_partition("a", "d"), SL_ENOHOST);
    CHECK_STATUS(sl_simnet_heal(NULL, "a"), SL_EINVAL);
    CHECK_STATUS(sl_simnet_reset_connections(NULL), SL_EINVAL);
    CHECK_STATUS(sl_simnet_set("a", NULL), SL_EINVAL);
    const sl_simnet_conditions bad[] = {
        {.min_latency = 2, .max_latency = 1}, {.min_latency = -1}, {.stall = -1}, {.faults = 64}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        CHECK_STATUS(sl_simnet_set("a", &bad[i]), SL_EINVAL);
}

static int enter_localhost(void *arg, sl_value *out) {
    (void)arg, (void)out;
    return sl_simnet_enter_host("localhost");
}

ON_SIMULATOR(only_a_loop_can_enter_a_host, .seeds = 1) {
    sl_future *thread;
    CHECK_OK(sl_thread_start(enter_localhost, NULL, NULL, &thread));
    CHECK_STATUS(finish(thread, NULL), SL_EWRONGLOOP);
}

ON_SIMULATOR(a_host_has_up_to_sixteen_addresses_in_the_order_given, .seeds = 1) {
    for (int i = 1; i <= 17; i++)
        CHECK_STATUS(sl_simnet_add_host("many", formatted("10.0.0.%d", i)),
                     i <= 16 ? SL_OK : SL_EINVAL);
    sl_address addresses[20];
    size_t count;
    CHECK_OK(sl_resolve("many", 80, addresses, 20, &count));
    CHECK_EQUAL(count, 16);
    CHECK_TEXT(sl_address_format(&addresses[15]).text, "10.0.0.16:80");
}

ON_THREADS(real_threads_have_no_simulated_network) {
    CHECK_STATUS(sl_simnet_add_host("a", "10.0.0.1"), SL_EUNSUPPORTED);
}

OUTSIDE_A_RUN(nor_has_anything_outside_a_run) {
    CHECK_STATUS(sl_simnet_enter_host("a"), SL_ENORUN);
}

int main(void) {
    return run_listed_tests("the simulated network");
}
