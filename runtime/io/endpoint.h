/* What the files of this folder share: a loop's poller, and the far side of each channel. */
#ifndef SUBLOOP_IO_ENDPOINT_H
#define SUBLOOP_IO_ENDPOINT_H

#include <uv.h>

#include "io/poller.h"

/* An eventfd or a timerfd. libuv's own wake-ups are slow, and its timers round to 1 ms. */
struct alarm {
    uv_poll_t handle;
    int fd;
    bool rang;
};

struct poller {
    struct loop_io base;
    uv_loop_t uv;
    struct alarm wake, timer;
    int64_t timer_ns;     /* what the timer is set to, or INT64_MAX */
    uint64_t polled_ns;   /* when a busy loop last asked the system */
    unsigned fresh_for;   /* iterations until it is worth asking again */
    struct link ready;    /* jobs that the loop has yet to collect */
    struct link attached; /* endpoints */
    struct interrupts *interrupts;
};

struct endpoint {
    struct link link;
    struct channel *channel;
    struct poller *poller; /* NULL while detached */
    int fd;                /* or -1 */
    struct lookup *lookup; /* or NULL */

    uv_poll_t *watcher; /* made at the first wait; libuv frees it later than the endpoint goes */
    unsigned watched;   /* IO_BITs. They outlast a wait, as the next one is likely the same */
    bool unheeded;      /* the latest event found nobody waiting */
    bool drained;       /* the latest read was short, so the next would find nothing */
};

/* The poller of this loop, which is made if need be. */
int poller_of(struct thread *thread, struct poller **out);

/* Opens `channel` on this loop. Takes `fd` (or -1), also on failure. */
int endpoint_open(struct thread *thread, struct channel *channel, int fd);
int endpoint_attach(struct thread *thread, struct channel *channel);
void endpoint_detach(struct thread *thread, struct channel *channel);
void endpoint_close(struct endpoint *endpoint);
/* Has the channel signalled when its descriptor is ready. Returns SL_EAGAIN, or why it cannot. */
int endpoint_await(struct endpoint *endpoint, enum io_direction direction);

/* For `errno`, or a libuv code negated. */
int status_of_errno(int error);

union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

socklen_t address_to_system(const sl_address *address, union socket_address *out);
sl_address address_from_system(const struct sockaddr *address);

/* The parts of `real_network` that are not about sockets, and their clean-up. */
int lookup_open(struct thread *thread, struct channel *channel, const char *name);
int lookup_finish(struct thread *thread, struct channel *channel, sl_address *addresses,
                  size_t *count);
void lookup_abandon(struct lookup *lookup);

int descriptors_poll(struct thread *thread, struct channel *channel, struct pollfd *descriptors,
                     size_t count);

int interrupts_watch(struct thread *thread);
void interrupts_close(struct interrupts *interrupts);

#endif
