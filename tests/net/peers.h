/* Connections for the tests of either backend. Each call is for a task, and checks its own work. */
#ifndef SUBLOOP_TESTS_NET_PEERS_H
#define SUBLOOP_TESTS_NET_PEERS_H

#include <subloop/net.h>

#include "support/backends.h"

/* A limit that nothing can beat, since what is awaited never comes. */
#define BRIEFLY SL_MILLISECONDS(2)

struct pair {
    sl_socket *client, *server;
};

uint16_t port_of(sl_socket *socket);
sl_socket *listener_at(const char *numeric);
/* Listens at a numeric address for as long as it takes to connect to it. */
struct pair pair_at(const char *numeric);
struct pair pair_new(void);
void pair_close(struct pair *pair);

void send_text(sl_socket *socket, const char *text);
/* Reads as many bytes as `expected` has. */
void expect_text(sl_socket *socket, const char *expected);
/* The status of a read, which must find no byte. SL_OK is the end of the stream. */
int read_nothing(sl_socket *socket);
/* The same inside a timeout scope. */
int read_nothing_within(sl_socket *socket, sl_duration limit);

/* A stream in which a lost, repeated or misplaced byte shows. */
void pattern_fill(uint8_t *bytes, size_t size, size_t offset);
/* Reads it to the end, and returns its length. */
size_t pattern_drain(sl_socket *socket);
/* A task whose argument is a socket, and whose value is that length. */
int pattern_drain_task(void *socket, sl_value *out);
/* Writes it until the peer takes no more, and returns how much went. */
size_t pattern_flood(sl_socket *socket);

sl_future *start(sl_task_fn fn, void *arg);
/* Awaits and releases. *number (optional) is the value. */
int finish(sl_future *task, int64_t *number);

/* How many this process has open. */
size_t open_descriptors(void);
/* Whether this backend has ::1. Some containers turn it off. */
bool has_ipv6(void);

#endif
