/* The simulated network, as its own files see it.
 *
 * The search reorders only steps that are on one object, so each piece of state has one guardian:
 *   a connection's own object   its two streams, and who waits for them
 *   the network's object        hosts, conditions, partitions, listeners and their queues
 *   a loop's inbox              the wake-ups that other loops have posted to it
 *   the loop itself             its ports and its alarms
 * Only buffers are freed before the run ends, so no pointer between these can go stale. */
#ifndef SUBLOOP_NET_MODEL_H
#define SUBLOOP_NET_MODEL_H

#include <subloop/simnet.h>

#include "net/network.h"
#include "seam/deadlines.h"

enum {
    POOL_CLASSES = 48,
    HOST_NAME_BYTES = 254,
    FIRST_EPHEMERAL_PORT = 32768,
    EPHEMERAL_PORTS = 28232
};

struct network {
    struct shared shared;
    bool in_use; /* by this run */
    sl_simnet_conditions conditions;
    struct link hosts; /* localhost first */
    struct link partitions, listeners, connections;
    uint64_t partition_changes;
    uint32_t ports_given;

    struct link used_blocks, free_blocks[POOL_CLASSES];
};

struct host {
    struct link link;
    char name[HOST_NAME_BYTES];
    sl_address addresses[LOOKUP_MAX_ADDRESSES];
    size_t address_count;
    bool has_conditions;
    sl_simnet_conditions conditions;
};

/* A first-in, first-out array. Zeroed, it is empty. */
struct fifo {
    char *bytes;
    size_t head, tail, capacity;
};

/* One loop's thread->io. */
struct station {
    struct loop_io base;
    struct thread *thread;
    struct network *network;
    struct host *host;
    struct link ports;
    struct fifo posted;      /* of struct alarm */
    struct deadlines alarms; /* of struct port_alarm */
};

enum side {
    SIDE_CLIENT,
    SIDE_SERVER,
    SIDES
};

/* A channel's endpoint, for as long as the channel stays on one loop. */
struct port {
    struct link link;
    struct station *station; /* NULL while detached */
    struct channel *channel; /* NULL once that has been closed, or has moved on */
    struct listener *listener;
    struct connection *connection;
    enum side side;
    struct attempt { /* a look-up or a connect */
        bool decided;
        int status;
        sl_time due, began;
        const struct host *host;
        size_t address_count;
    } attempt;
    struct port_alarm { /* only the earliest is kept: a task that it wakes too soon sets another */
        deadline_slot slot;
        enum io_direction direction;
    } alarms[IO_DIRECTIONS];
};

struct alarm {
    sl_time due;
    struct port *port;
    enum io_direction direction;
};

/* The port that waits for something shared, and by when it is sure to be signalled. */
struct interest {
    struct port *port;
    sl_time promised;
};

/* What flows to one side. Each time is that of arrival, or SL_FOREVER. */
struct stream {
    struct fifo bytes, segments;
    sl_time last_at, end_at, reset_at;
    sl_time writable_at; /* after a short write */
    bool writer_pauses, ended, reader_gone;
};

struct connection {
    struct shared shared;
    struct stream streams[SIDES];
    struct interest interests[SIDES][IO_DIRECTIONS];
    sl_time cut_at;      /* nothing arrives after this; SL_FOREVER without a partition */
    uint64_t cut_change; /* which of network->partition_changes that reflects */
    sl_time closed_at;   /* by both sides */

    struct link link; /* these two are the network's */
    deadline_slot in_backlog;

    /* These never change. */
    sl_simnet_conditions conditions;
    const struct host *hosts[SIDES];
    sl_address addresses[SIDES];
};

/* ---- network.c: memory, brackets and decisions ---- */

struct network *network_of(struct thread *thread);
/* Zeroed. It lasts until the run ends, as it does at once with SL_ENOMEM if there is no memory. */
void *network_alloc(struct network *network, size_t size);

/* deadlines_add, with the room for it. */
void network_schedule(struct network *network, struct deadlines *heap, deadline_slot *slot,
                      sl_time time);

/* Returns room for `size` more bytes at the tail, which now counts them. */
void *fifo_push(struct network *network, struct fifo *fifo, size_t size);
void fifo_release(struct network *network, struct fifo *fifo);

static inline size_t fifo_size(const struct fifo *fifo) {
    return fifo->tail - fifo->head;
}

static inline void *fifo_front(const struct fifo *fifo) {
    return fifo->bytes + fifo->head;
}

/* A bracket. Returns the time, which stands still inside it. */
sl_time network_enter(struct thread *thread, struct shared *object);
void network_leave(struct thread *thread, struct shared *object);

sl_duration choose_latency(struct thread *thread, const sl_simnet_conditions *conditions);
/* `fault` is one of SL_SIMNET_. */
bool choose_fault(struct thread *thread, const sl_simnet_conditions *conditions, unsigned fault);
/* The latency, and a stall if one is chosen. */
sl_duration choose_delay(struct thread *thread, const sl_simnet_conditions *conditions);
/* How much of `size` bytes a read or write moves. */
size_t choose_part(struct thread *thread, const sl_simnet_conditions *conditions, unsigned fault,
                   size_t size);

/* ---- station.c: a loop's ports, and waking them ---- */

struct station *station_of(struct thread *thread);
struct port *port_open(struct thread *thread, struct channel *channel);
void port_detach(struct thread *thread, struct channel *channel);
int port_attach(struct thread *thread, struct channel *channel);
void port_close(struct thread *thread, struct channel *channel, bool reset);

/* On the port's own loop. Has it signalled at `due`, and returns SL_EAGAIN. */
int port_await(struct port *port, enum io_direction direction, sl_time due);
/* The same inside a bracket, for something that others may bring forward. */
int interest_await(struct interest *interest, struct port *port, enum io_direction direction,
                   sl_time due);
/* Inside that bracket: the alarm owed if it is now to be ready at `due`. Its port may be NULL. */
struct alarm interest_update(struct interest *interest, enum io_direction direction, sl_time due);
/* Outside any bracket, as it may be a post to another loop. */
void alarm_send(struct thread *thread, struct alarm alarm);

/* ---- hosts.c. All but the look-ups are for use inside a bracket on the network ---- */

void hosts_init(struct network *network);
bool address_is_wildcard(const sl_address *address);
/* The host that `address` leads to from `here`, or NULL. */
const struct host *host_at(struct network *network, const struct host *here,
                           const sl_address *address);
/* The address, without a port, from which `here` reaches `destination`. */
sl_address host_source(const struct host *here, const sl_address *destination);
const sl_simnet_conditions *conditions_of(const struct network *network, const struct host *host);
bool hosts_are_parted(const struct network *network, const struct host *one,
                      const struct host *other);

int hosts_open_lookup(struct thread *thread, struct channel *channel, const char *name);
int hosts_lookup(struct thread *thread, struct channel *channel, sl_address *addresses,
                 size_t *count);

/* ---- handshake.c ---- */

int listener_open(struct thread *thread, struct channel *channel);
int listener_accept(struct thread *thread, struct channel *channel, struct channel *accepted);
void listener_close(struct thread *thread, struct listener *listener);
int dial_open(struct thread *thread, struct channel *channel);
int dial_finish(struct thread *thread, struct channel *channel);

/* ---- connection.c ---- */

/* Inside a bracket on the network. The caller fills in what never changes. */
struct connection *connection_new(struct network *network, sl_id id);
int connection_read(struct thread *thread, struct channel *channel, void *buffer, size_t size,
                    size_t *count);
int connection_write(struct thread *thread, struct channel *channel, const void *bytes, size_t size,
                     size_t *count);
int connection_shutdown(struct thread *thread, struct channel *channel);
void connection_close(struct thread *thread, struct connection *connection, enum side side,
                      bool reset);
/* As if the host of `side` had forgotten it. */
void connection_break(struct thread *thread, struct connection *connection, enum side side);
void connection_set_cut(struct thread *thread, struct connection *connection, bool cut,
                        uint64_t change);

#endif
