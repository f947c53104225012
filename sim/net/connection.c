/* An established connection: two streams that keep their order, and fail as Linux's TCP does. */
#include "net/model.h"

/* Bytes that arrive together. */
struct segment {
    size_t size;
    sl_time due;
};

static sl_time earlier(sl_time one, sl_time other) {
    return one < other ? one : other;
}

static sl_time later(sl_time one, sl_time other) {
    return one > other ? one : other;
}

static enum side peer_of(enum side side) {
    return side == SIDE_CLIENT ? SIDE_SERVER : SIDE_CLIENT;
}

struct connection *connection_new(struct network *network, sl_id id) {
    struct connection *connection = network_alloc(network, sizeof *connection);
    shared_init(&connection->shared, id, true);
    for (size_t side = 0; side < SIDES; side++)
        connection->streams[side].end_at = connection->streams[side].reset_at = SL_FOREVER;
    connection->cut_at = connection->closed_at = SL_FOREVER;
    list_append(&network->connections, &connection->link);
    return connection;
}

/* Nothing that is sent during a partition arrives in time to get through it. */
static sl_time arrival(const struct connection *connection, sl_time now, sl_duration delay) {
    return time_after(now, connection->cut_at == SL_FOREVER ? delay : later(delay, 1));
}

/* The arrival of something that follows all that is in the stream. */
static sl_time send_next(const struct connection *connection, struct stream *stream, sl_time now,
                         sl_duration delay) {
    stream->last_at = later(stream->last_at, arrival(connection, now, delay));
    return stream->last_at;
}

static sl_time unless_cut(const struct connection *connection, sl_time due) {
    return due <= connection->cut_at ? due : SL_FOREVER;
}

static sl_time first_due(const struct stream *stream) {
    if (fifo_size(&stream->segments) == 0)
        return stream->end_at;
    return ((const struct segment *)fifo_front(&stream->segments))->due;
}

/* When a read or a write by `side` will not have to wait, as things stand. */
static sl_time ready_at(const struct connection *connection, enum side side,
                        enum io_direction direction) {
    const struct stream *in = &connection->streams[side];
    const struct stream *out = &connection->streams[peer_of(side)];
    if (direction == IO_IN)
        return unless_cut(connection, earlier(in->reset_at, first_due(in)));
    bool has_room = fifo_size(&out->bytes) < connection->conditions.window;
    return earlier(unless_cut(connection, in->reset_at), has_room ? out->writable_at : SL_FOREVER);
}

/* Ends a bracket, and wakes whoever need wait less for what was done in it. */
static void leave(struct thread *thread, struct connection *connection, sl_time now) {
    struct alarm alarms[SIDES * IO_DIRECTIONS];
    size_t count = 0;
    for (enum side side = 0; side < SIDES; side++) {
        for (enum io_direction direction = 0; direction < IO_DIRECTIONS; direction++) {
            struct interest *interest = &connection->interests[side][direction];
            if (interest->promised > now)
                alarms[count++] = interest_update(
                    interest, direction, later(now, ready_at(connection, side, direction)));
        }
    }
    network_leave(thread, &connection->shared);
    for (size_t i = 0; i < count; i++)
        alarm_send(thread, alarms[i]);
}

static int wait_until(struct port *port, enum io_direction direction, sl_time due) {
    return interest_await(&port->connection->interests[port->side][direction], port, direction,
                          due);
}

/* How many bytes have come by `horizon`, counting no further than `most`. */
static size_t arrived(const struct stream *stream, sl_time horizon, size_t most) {
    size_t total = 0;
    for (size_t at = stream->segments.head; at < stream->segments.tail && total < most;
         at += sizeof(struct segment)) {
        const struct segment *segment = (const void *)(stream->segments.bytes + at);
        if (segment->due > horizon)
            break;
        total += segment->size;
    }
    return total < most ? total : most;
}

static void take(struct stream *stream, void *buffer, size_t size) {
    memcpy(buffer, fifo_front(&stream->bytes), size);
    stream->bytes.head += size;
    while (size > 0) {
        struct segment *segment = fifo_front(&stream->segments);
        size_t part = size < segment->size ? size : segment->size;
        segment->size -= part;
        size -= part;
        if (segment->size == 0)
            stream->segments.head += sizeof *segment;
    }
}

static int read_inside(struct thread *thread, struct port *port, sl_time now, void *buffer,
                       size_t size, size_t *count) {
    struct connection *connection = port->connection;
    struct stream *in = &connection->streams[port->side];
    sl_time due = ready_at(connection, port->side, IO_IN);
    if (due > now)
        return wait_until(port, IO_IN, due);

    sl_time horizon = earlier(earlier(now, connection->cut_at), in->reset_at);
    size_t available = arrived(in, horizon, size);
    if (available == 0) {
        *count = 0;
        return in->end_at <= horizon ? SL_OK : SL_ERESET;
    }
    *count = choose_part(thread, &connection->conditions, SL_SIMNET_SHORT_READS, available);
    take(in, buffer, *count);
    return SL_OK;
}

int connection_read(struct thread *thread, struct channel *channel, void *buffer, size_t size,
                    size_t *count) {
    struct port *port = channel->endpoint;
    sl_time now = network_enter(thread, &port->connection->shared);
    int status = read_inside(thread, port, now, buffer, size, count);
    leave(thread, port->connection, now);
    return status;
}

/* It overtakes whatever is still on its way. */
static void reset_both(struct connection *connection, enum side side, sl_time now) {
    struct stream *in = &connection->streams[side];
    struct stream *out = &connection->streams[peer_of(side)];
    in->reset_at = earlier(in->reset_at, earlier(now, connection->cut_at));
    out->reset_at = earlier(out->reset_at, arrival(connection, now, 0));
}

static void put(struct thread *thread, struct stream *stream, const void *bytes, size_t size,
                sl_time due) {
    struct network *network = network_of(thread);
    memcpy(fifo_push(network, &stream->bytes, size), bytes, size);
    struct segment *segment = fifo_push(network, &stream->segments, sizeof *segment);
    *segment = (struct segment){size, due};
}

static int write_inside(struct thread *thread, struct port *port, sl_time now, const void *bytes,
                        size_t size, size_t *count) {
    struct connection *connection = port->connection;
    const sl_simnet_conditions *conditions = &connection->conditions;
    struct stream *in = &connection->streams[port->side];
    struct stream *out = &connection->streams[peer_of(port->side)];
    sl_time due = ready_at(connection, port->side, IO_OUT);
    if (due > now || out->writer_pauses) {
        out->writer_pauses = false;
        return wait_until(port, IO_OUT, later(due, now));
    }
    if (unless_cut(connection, in->reset_at) <= now)
        return in->end_at <= in->reset_at ? SL_EPIPE : SL_ERESET;
    if (choose_fault(thread, conditions, SL_SIMNET_RESETS)) {
        reset_both(connection, port->side, now);
        return SL_ERESET;
    }

    size_t room = conditions->window - fifo_size(&out->bytes);
    size_t fits = size < room ? size : room;
    *count = choose_part(thread, conditions, SL_SIMNET_SHORT_WRITES, fits);
    sl_time arrives = send_next(connection, out, now, choose_delay(thread, conditions));
    put(thread, out, bytes, *count, arrives);
    if (*count < fits) {
        out->writer_pauses = true;
        out->writable_at = time_after(now, choose_latency(thread, conditions));
    }
    if (out->reader_gone && in->reset_at == SL_FOREVER)
        in->reset_at = send_next(connection, in, arrives, choose_latency(thread, conditions));
    return SL_OK;
}

int connection_write(struct thread *thread, struct channel *channel, const void *bytes, size_t size,
                     size_t *count) {
    struct port *port = channel->endpoint;
    sl_time now = network_enter(thread, &port->connection->shared);
    int status = write_inside(thread, port, now, bytes, size, count);
    leave(thread, port->connection, now);
    return status;
}

static void send_end(struct thread *thread, struct connection *connection, struct stream *out,
                     sl_time now) {
    if (out->ended || out->reader_gone || out->reset_at != SL_FOREVER)
        return;
    out->ended = true;
    out->end_at = send_next(connection, out, now, choose_latency(thread, &connection->conditions));
}

int connection_shutdown(struct thread *thread, struct channel *channel) {
    const struct port *port = channel->endpoint;
    struct connection *connection = port->connection;
    sl_time now = network_enter(thread, &connection->shared);
    send_end(thread, connection, &connection->streams[peer_of(port->side)], now);
    leave(thread, connection, now);
    return SL_OK;
}

static void say_goodbye(struct thread *thread, struct connection *connection, enum side side,
                        sl_time now, bool reset) {
    const struct stream *in = &connection->streams[side];
    struct stream *out = &connection->streams[peer_of(side)];
    /* Bytes that nobody will read are answered with a reset, as soon as they are here. */
    sl_time unread_at = fifo_size(&in->bytes) ? later(now, first_due(in)) : SL_FOREVER;
    sl_time reset_from = reset ? now : unread_at;
    if (reset_from > now)
        send_end(thread, connection, out, now);
    if (reset_from != SL_FOREVER && out->reset_at == SL_FOREVER)
        out->reset_at =
            send_next(connection, out, reset_from, choose_latency(thread, &connection->conditions));
}

void connection_close(struct thread *thread, struct connection *connection, enum side side,
                      bool reset) {
    sl_time now = network_enter(thread, &connection->shared);
    connection->streams[side].reader_gone = true;
    for (size_t direction = 0; direction < IO_DIRECTIONS; direction++)
        connection->interests[side][direction] = (struct interest){0};
    if (connection->streams[peer_of(side)].reader_gone) {
        connection->closed_at = now;
        for (size_t i = 0; i < SIDES; i++) {
            fifo_release(network_of(thread), &connection->streams[i].bytes);
            fifo_release(network_of(thread), &connection->streams[i].segments);
        }
    } else {
        say_goodbye(thread, connection, side, now, reset);
    }
    leave(thread, connection, now);
}

void connection_break(struct thread *thread, struct connection *connection, enum side side) {
    sl_time now = network_enter(thread, &connection->shared);
    reset_both(connection, side, now);
    leave(thread, connection, now);
}

void connection_set_cut(struct thread *thread, struct connection *connection, bool cut,
                        uint64_t change) {
    sl_time now = network_enter(thread, &connection->shared);
    if (change > connection->cut_change) {
        connection->cut_change = change;
        connection->cut_at = cut ? earlier(connection->cut_at, now) : SL_FOREVER;
    }
    leave(thread, connection, now);
}
