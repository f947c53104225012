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
    for (size_t direction = 0; direction < IO_DIRECTIONS; direction++) {
        if (port->alarms[direction].slot)
            deadlines_remove(&port->station->alarms, &port->alarms[direction].slot);
    }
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

static void alarms_add(struct station *station, struct alarm alarm) {
    struct deadlines *alarms = &station->alarms;
    struct port_alarm *own = &alarm.port->alarms[alarm.direction];
    if (!alarm.port->channel || (own->slot && alarms->entries[own->slot - 1].time <= alarm.due))
        return;
    if (own->slot)
        deadlines_remove(alarms, &own->slot);
    own->direction = alarm.direction;
    network_schedule(station->network, alarms, &own->slot, alarm.due);
    station->thread->io_deadline = deadlines_first(alarms);
}

void network_collect_io(struct thread *thread, struct link *ready, bool timers_due) {
    (void)timers_due;
    struct station *station = thread->io;
    for (; fifo_size(&station->posted); station->posted.head += sizeof(struct alarm))
        alarms_add(station, *(struct alarm *)fifo_front(&station->posted));

    sl_time now = simulator_of(thread)->now;
    while (station->alarms.count && deadlines_first(&station->alarms) <= now) {
        struct port_alarm *alarm =
            CONTAINER_OF(deadlines_take_first(&station->alarms), struct port_alarm, slot);
        const struct port *port = CONTAINER_OF(alarm - alarm->direction, struct port, alarms);
        if (port->channel->awaited & IO_BIT(alarm->direction))
            channel_signal(port->channel, IO_BIT(alarm->direction), ready);
    }
    thread->io_deadline = deadlines_first(&station->alarms);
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
