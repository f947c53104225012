/* A loop's place on the network: its ports, and the alarms that signal them. */
#include "net/model.h"
#include "virtual/simulator.h"

struct station *station_of(struct thread *thread) {
    if (thread->io)
        return thread->io;
    struct network *network = network_of(thread);
    struct station *station = network_alloc(network, sizeof *station);
    station->thread = thread;
    station->network = network;
    station->host = CONTAINER_OF(network->hosts.next, struct host, link);
    list_init(&station->ports);
    thread->io = station;
    thread->io_deadline = SL_FOREVER;
    return station;
}

static struct port *port_new(struct network *network, struct channel *channel) {
    struct port *port = network_alloc(network, sizeof *port);
    port->channel = channel;
    list_init(&port->link);
    channel->endpoint = port;
    return port;
}

int port_attach(struct thread *thread, struct channel *channel) {
    struct port *port = channel->endpoint;
    port->station = station_of(thread);
    list_append(&port->station->ports, &port->link);
    return SL_OK;
}

struct port *port_open(struct thread *thread, struct channel *channel) {
    struct port *port = port_new(network_of(thread), channel);
    port_attach(thread, channel);
    return port;
}

/* Alarms may still be on their way to it, and find it empty. */
static struct port *port_vacate(struct channel *channel) {
    struct port *port = channel->endpoint;
    list_detach(&port->link);
    port->channel = NULL;
    channel->endpoint = NULL;
    return port;
}

void port_detach(struct thread *thread, struct channel *channel) {
    const struct port *old = port_vacate(channel);
    struct port *port = port_new(network_of(thread), channel);
    port->listener = old->listener;
    port->connection = old->connection;
    port->side = old->side;
}

void port_close(struct thread *thread, struct channel *channel, bool reset) {
    if (!thread)
        return; /* nobody is left to notice, and network_reset is next */
    const struct port *port = port_vacate(channel);
    if (port->listener)
        listener_close(thread, port->listener);
    if (port->connection)
        connection_close(thread, port->connection, port->side, reset);
}

void network_close_io(struct thread *thread) {
    struct station *station = thread->io;
    for (struct link *link = station->ports.next, *next; link != &station->ports; link = next) {
        next = link->next;
        port_close(thread, CONTAINER_OF(link, struct port, link)->channel, false);
    }
    thread->io = NULL;
}

static bool rings_before(const struct alarm *one, const struct alarm *other) {
    return one->due != other->due ? one->due < other->due : one->order < other->order;
}

static void alarms_add(struct station *station, struct alarm alarm) {
    alarm.order = station->alarms_set++;
    size_t hole = fifo_size(&station->alarms) / sizeof alarm;
    fifo_push(station->network, &station->alarms, sizeof alarm);
    struct alarm *heap = fifo_front(&station->alarms);
    for (; hole > 0 && rings_before(&alarm, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = alarm;
    station->thread->io_deadline = heap[0].due;
}

static void alarms_remove_first(struct station *station) {
    struct alarm *heap = fifo_front(&station->alarms);
    station->alarms.tail -= sizeof *heap;
    size_t count = fifo_size(&station->alarms) / sizeof *heap;
    size_t hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * child + 1) {
        if (child + 1 < count && rings_before(&heap[child + 1], &heap[child]))
            child++;
        if (!rings_before(&heap[child], &heap[count]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[count];
    station->thread->io_deadline = count ? heap[0].due : SL_FOREVER;
}

void network_collect_io(struct thread *thread, struct link *ready, bool timers_due) {
    (void)timers_due;
    struct station *station = thread->io;
    for (; fifo_size(&station->posted); station->posted.head += sizeof(struct alarm))
        alarms_add(station, *(struct alarm *)fifo_front(&station->posted));

    sl_time now = simulator_of(thread)->now;
    while (fifo_size(&station->alarms)) {
        const struct alarm *first = fifo_front(&station->alarms);
        struct channel *channel = first->port->channel;
        if (channel && first->due > now)
            break;
        if (channel && (channel->awaited & IO_BIT(first->direction)))
            channel_signal(channel, IO_BIT(first->direction), ready);
        alarms_remove_first(station);
    }
}

int port_await(struct port *port, enum io_direction direction, sl_time due) {
    if (due != SL_FOREVER)
        alarms_add(port->station, (struct alarm){.due = due, .port = port, .direction = direction});
    return SL_EAGAIN;
}

int interest_await(struct interest *interest, struct port *port, enum io_direction direction,
                   sl_time due) {
    *interest = (struct interest){port, due};
    return port_await(port, direction, due);
}

struct alarm interest_update(struct interest *interest, enum io_direction direction, sl_time due) {
    if (!interest->port || due >= interest->promised)
        return (struct alarm){0};
    interest->promised = due;
    return (struct alarm){.due = due, .port = interest->port, .direction = direction};
}

void alarm_send(struct thread *thread, struct alarm alarm) {
    if (!alarm.port)
        return;
    struct station *station = alarm.port->station;
    if (station->thread == thread) {
        alarms_add(station, alarm);
        return;
    }
    struct shared *inbox = station->thread->inbox;
    shared_begin(thread, inbox, OP_POST);
    *(struct alarm *)fifo_push(station->network, &station->posted, sizeof alarm) = alarm;
    shared_set_open(inbox, true);
    shared_end(thread, inbox);
}
