/* How a connection comes to be: listening, connecting and accepting. */
#include "net/model.h"

/* Linux sends a SYN again after 1, 3, 7, ... seconds, and gives up after this long. */
#define CONNECT_PATIENCE SL_SECONDS(127)

struct listener {
    struct link link;
    const struct host *host;
    sl_address address;
    struct deadlines backlog; /* connections, by when they arrive */
    struct interest interest;
};

static uint16_t next_port(struct network *network) {
    return (uint16_t)(FIRST_EPHEMERAL_PORT + network->ports_given++ % EPHEMERAL_PORTS);
}

static struct listener *listener_at(const struct network *network, const struct host *host,
                                    const sl_address *address) {
    LIST_EACH (link, &network->listeners) {
        struct listener *listener = CONTAINER_OF(link, struct listener, link);
        const sl_address *own = &listener->address;
        if (listener->host == host && own->port == address->port && own->ipv6 == address->ipv6 &&
            (address_is_wildcard(own) || address_is_wildcard(address) ||
             address_equals(own, address)))
            return listener;
    }
    return NULL;
}

static int claim(struct network *network, const struct host *host, sl_address *address) {
    if (address->port != 0)
        return listener_at(network, host, address) ? SL_EADDRINUSE : SL_OK;
    for (unsigned tries = 0; tries < EPHEMERAL_PORTS; tries++) {
        address->port = next_port(network);
        if (!listener_at(network, host, address))
            return SL_OK;
    }
    return SL_EADDRINUSE;
}

int listener_open(struct thread *thread, struct channel *channel) {
    const struct station *station = station_of(thread);
    struct network *network = station->network;
    network_enter(thread, &network->shared);
    const struct host *host = host_at(network, station->host, &channel->local);
    int status = host ? claim(network, host, &channel->local) : SL_EUNREACHABLE;
    if (status == SL_OK) {
        struct listener *listener = network_alloc(network, sizeof *listener);
        listener->host = host;
        listener->address = channel->local;
        list_append(&network->listeners, &listener->link);
        port_open(thread, channel)->listener = listener;
    }
    network_leave(thread, &network->shared);
    return status;
}

static struct connection *take_first(struct listener *listener) {
    return CONTAINER_OF(deadlines_take_first(&listener->backlog), struct connection, in_backlog);
}

int listener_accept(struct thread *thread, struct channel *channel, struct channel *accepted) {
    struct port *port = channel->endpoint;
    struct listener *listener = port->listener;
    struct network *network = port->station->network;
    sl_time now = network_enter(thread, &network->shared);
    int status = SL_OK;
    sl_time next_arrival = deadlines_first(&listener->backlog);
    if (next_arrival > now) {
        status = interest_await(&listener->interest, port, IO_IN, next_arrival);
    } else {
        struct connection *connection = take_first(listener);
        struct port *server = port_open(thread, accepted);
        server->connection = connection;
        server->side = SIDE_SERVER;
        accepted->local = connection->addresses[SIDE_SERVER];
        accepted->peer = connection->addresses[SIDE_CLIENT];
    }
    network_leave(thread, &network->shared);
    return status;
}

void listener_close(struct thread *thread, struct listener *listener) {
    struct network *network = network_of(thread);
    network_enter(thread, &network->shared);
    list_remove(&listener->link);
    network_leave(thread, &network->shared);
    while (listener->backlog.count)
        connection_close(thread, take_first(listener), SIDE_SERVER, true);
}

static void establish(struct port *port, const struct host *host) {
    struct network *network = port->station->network;
    struct channel *channel = port->channel;
    channel->local = host_source(port->station->host, &channel->peer);
    channel->local.port = next_port(network);

    struct connection *connection = connection_new(network, channel->id);
    connection->conditions = *conditions_of(network, host);
    connection->hosts[SIDE_CLIENT] = port->station->host;
    connection->hosts[SIDE_SERVER] = host;
    connection->addresses[SIDE_CLIENT] = channel->local;
    connection->addresses[SIDE_SERVER] = channel->peer;
    port->connection = connection;
    port->side = SIDE_CLIENT;
}

static void decide(struct attempt *attempt, int status, sl_time due) {
    attempt->decided = true;
    attempt->status = status;
    attempt->due = due;
}

/* Sends one SYN. Returns the alarm that the listener is owed. */
static struct alarm dial(struct thread *thread, struct port *port, sl_time now) {
    struct network *network = port->station->network;
    struct attempt *attempt = &port->attempt;
    const struct host *host = host_at(network, port->station->host, &port->channel->peer);
    sl_time give_up_at = time_after(attempt->began, CONNECT_PATIENCE);
    if (!host || now >= give_up_at) {
        decide(attempt, SL_EUNREACHABLE, now);
        return (struct alarm){0};
    }
    if (hosts_are_parted(network, port->station->host, host)) {
        attempt->due = time_after(now, now - attempt->began + SL_SECONDS(1));
        return (struct alarm){0};
    }

    const sl_simnet_conditions *conditions = conditions_of(network, host);
    sl_time arrives = time_after(now, choose_delay(thread, conditions));
    sl_time answered = time_after(arrives, choose_latency(thread, conditions));
    struct listener *listener = listener_at(network, host, &port->channel->peer);
    if (arrives > give_up_at) {
        decide(attempt, SL_EUNREACHABLE, give_up_at);
    } else if (!listener || choose_fault(thread, conditions, SL_SIMNET_REFUSALS)) {
        decide(attempt, SL_EREFUSED, answered);
    } else {
        decide(attempt, SL_OK, answered);
        establish(port, host);
        network_schedule(network, &listener->backlog, &port->connection->in_backlog, arrives);
        return interest_update(&listener->interest, IO_IN, arrives);
    }
    return (struct alarm){0};
}

int dial_open(struct thread *thread, struct channel *channel) {
    port_open(thread, channel)->attempt.began = thread->backend->now(thread);
    return SL_OK;
}

int dial_finish(struct thread *thread, struct channel *channel) {
    struct port *port = channel->endpoint;
    if (thread->backend->now(thread) >= port->attempt.due) {
        if (port->attempt.decided)
            return port->attempt.status;
        struct shared *object = &port->station->network->shared;
        struct alarm alarm = dial(thread, port, network_enter(thread, object));
        network_leave(thread, object);
        alarm_send(thread, alarm);
    }
    return port_await(port, IO_OUT, port->attempt.due);
}
