/* The seam for I/O. No operation waits: one that gives SL_EAGAIN has arranged for the channel to be
 * signalled when it is worth trying again. So the task itself takes each byte and connection, and a
 * cancelled wait has nothing to lose. A signal may be spurious. */
#ifndef SUBLOOP_SEAM_NET_H
#define SUBLOOP_SEAM_NET_H

#include <string.h>
#include <subloop/net.h>

#include "seam/seam.h"

/* Accepts, look-ups and polls wait for IO_IN, and connects for IO_OUT. */
enum io_direction {
    IO_IN,
    IO_OUT,
    IO_DIRECTIONS
};

#define IO_BIT(direction) (1U << (direction))
#define IO_BOTH (IO_BIT(IO_IN) | IO_BIT(IO_OUT))

enum {
    LOOKUP_MAX_ADDRESSES = 16
};

static inline bool address_equals(const sl_address *one, const sl_address *other) {
    return one->ipv6 == other->ipv6 && one->port == other->port &&
           memcmp(one->bytes, other->bytes, one->ipv6 ? 16 : 4) == 0;
}

/* What each backend's thread->io starts with. */
struct loop_io {
    size_t waiters; /* tasks that are suspended until a channel is signalled */
};

/* What the backend sees of a socket, a look-up or a set of descriptors. */
struct channel {
    struct job job;     /* linked to itself unless it is queued */
    unsigned signalled; /* IO_BITs, for the job to take */
    unsigned awaited;   /* IO_BITs for which a task is suspended */
    sl_id id;
    void *endpoint; /* the backend's. NULL until it is opened, and once it or its loop is closed */
    sl_address local, peer;
};

static inline void channel_signal(struct channel *channel, unsigned directions,
                                  struct link *ready) {
    channel->signalled |= directions;
    if (list_is_empty(&channel->job.link))
        list_append(ready, &channel->job.link);
}

/* `thread` is the channel's loop. The calls that open a channel set thread->io if need be, and
 * leave nothing to close if they fail. */
struct net_backend {
    int (*open_lookup)(struct thread *thread, struct channel *channel, const char *name);
    /* Stores from 1 to LOOKUP_MAX_ADDRESSES. */
    int (*lookup)(struct thread *thread, struct channel *channel, sl_address *addresses,
                  size_t *count);

    /* At channel->local, in which it fills in the port. */
    int (*open_listener)(struct thread *thread, struct channel *channel);
    /* Opens `accepted`, with both its addresses. */
    int (*accept)(struct thread *thread, struct channel *listener, struct channel *accepted);
    /* To channel->peer. `connect` is then tried until it is done, and fills in channel->local. */
    int (*open_connection)(struct thread *thread, struct channel *channel);
    int (*connect)(struct thread *thread, struct channel *channel);

    /* `size` is never 0. A reset need be told only once, to either. */
    int (*read)(struct thread *thread, struct channel *channel, void *buffer, size_t size,
                size_t *count);
    int (*write)(struct thread *thread, struct channel *channel, const void *bytes, size_t size,
                 size_t *count);
    int (*shutdown)(struct thread *thread, struct channel *channel);

    /* A detached channel is on no loop, and any thread may attach or close it. */
    void (*detach)(struct thread *thread, struct channel *channel);
    int (*attach)(struct thread *thread, struct channel *channel);
    /* Also called when no thread runs any more, with NULL for `thread`. */
    void (*close)(struct thread *thread, struct channel *channel, bool reset);

    /* Opens the channel when it first has to wait. Each try has the same descriptors. */
    int (*poll)(struct thread *thread, struct channel *channel, struct pollfd *descriptors,
                size_t count);
    int (*stop_on_interrupt)(struct thread *thread);
};

#endif
