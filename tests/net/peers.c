#include "net/peers.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

uint16_t port_of(sl_socket *socket) {
    sl_address address = {0};
    CHECK_OK(sl_socket_local_address(socket, &address));
    return address.port;
}

sl_socket *listener_at(const char *numeric) {
    sl_socket *listener;
    CHECK_OK(sl_tcp_listen(numeric, 0, &listener));
    return listener;
}

struct pair pair_at(const char *numeric) {
    struct pair pair = {0};
    sl_socket *listener = listener_at(numeric);
    if (CHECK_OK(sl_tcp_connect(numeric, port_of(listener), &pair.client)))
        CHECK_OK(sl_tcp_accept(listener, &pair.server));
    sl_socket_close(listener);
    return pair;
}

struct pair pair_new(void) {
    return pair_at("127.0.0.1");
}

void pair_close(struct pair *pair) {
    sl_socket_close(pair->client);
    sl_socket_close(pair->server);
}

void send_text(sl_socket *socket, const char *text) {
    size_t written;
    CHECK_OK(sl_socket_write(socket, text, strlen(text), &written));
    CHECK_EQUAL(written, strlen(text));
}

void expect_text(sl_socket *socket, const char *expected) {
    char text[64] = "";
    for (size_t have = 0, count = 1; have < strlen(expected) && count > 0; have += count)
        CHECK_OK(sl_socket_read(socket, text + have, strlen(expected) - have, &count));
    CHECK_TEXT(text, expected);
}

int read_nothing(sl_socket *socket) {
    char byte;
    size_t count = 1;
    int status = sl_socket_read(socket, &byte, 1, &count);
    CHECK_EQUAL(count, 0);
    return status;
}

int read_nothing_within(sl_socket *socket, sl_duration limit) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, limit);
    return sl_timeout_exit(&timeout, read_nothing(socket));
}

void pattern_fill(uint8_t *bytes, size_t size, size_t offset) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)((offset + i) % 251);
}

size_t pattern_drain(sl_socket *socket) {
    uint8_t got[8192], expected[sizeof got];
    size_t total = 0;
    for (size_t count = 1; count > 0; total += count) {
        CHECK_OK(sl_socket_read(socket, got, sizeof got, &count));
        pattern_fill(expected, count, total);
        CHECK(memcmp(got, expected, count) == 0);
    }
    return total;
}

int pattern_drain_task(void *socket, sl_value *out) {
    *out = sl_number((int64_t)pattern_drain(socket));
    return SL_OK;
}

size_t pattern_flood(sl_socket *socket) {
    uint8_t bytes[251 * 100];
    pattern_fill(bytes, sizeof bytes, 0);
    size_t total = 0;
    int status = SL_OK;
    while (status == SL_OK) {
        size_t written;
        sl_timeout timeout;
        sl_timeout_enter(&timeout, 10 * BRIEFLY);
        status = sl_timeout_exit(&timeout, sl_socket_write(socket, bytes, sizeof bytes, &written));
        CHECK((status == SL_OK) == (written == sizeof bytes));
        total += written;
    }
    CHECK_STATUS(status, SL_ETIMEOUT);
    return total;
}

sl_future *start(sl_task_fn fn, void *arg) {
    sl_future *task;
    CHECK_OK(sl_spawn(fn, arg, NULL, &task));
    return task;
}

int finish(sl_future *task, int64_t *number) {
    sl_value value;
    int status = sl_await(task, &value);
    if (number)
        *number = value.number;
    sl_future_release(task);
    return status;
}

size_t open_descriptors(void) {
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        count++;
    CHECK(folder && closedir(folder) == 0);
    return count;
}

bool has_ipv6(void) {
    sl_socket *listener;
    int status = sl_tcp_listen("::1", 0, &listener);
    sl_socket_close(listener);
    if (status == SL_EUNREACHABLE && !backend_is_simulated()) {
        fputs("this machine has no ::1, so IPv6 is tested only in the simulator\n", stderr);
        return false;
    }
    return CHECK_OK(status);
}
