/* Hosts, their names and what lies between them: subloop/simnet.h, and look-ups. */
#include <strings.h>

#include "net/model.h"

enum {
    DEFAULT_WINDOW = 64 * 1024
};

struct partition {
    struct link link;
    const struct host *one, *other; /* `other` is NULL for all the rest */
};

static const sl_address loopback[] = {{.bytes = {127, 0, 0, 1}},
                                      {.bytes = {[15] = 1}, .ipv6 = true}};

static bool same_host_address(sl_address one, const sl_address *other) {
    one.port = other->port;
    return address_equals(&one, other);
}

bool address_is_wildcard(const sl_address *address) {
    return same_host_address((sl_address){.ipv6 = address->ipv6}, address);
}

static bool address_is_local(const sl_address *address) {
    return address_is_wildcard(address) ||
           (address->ipv6 ? same_host_address(loopback[1], address) : address->bytes[0] == 127);
}

static struct host *host_new(struct network *network, const char *name) {
    struct host *host = network_alloc(network, sizeof *host);
    memcpy(host->name, name, strlen(name) + 1);
    list_append(&network->hosts, &host->link);
    return host;
}

static sl_simnet_conditions with_defaults(sl_simnet_conditions conditions) {
    conditions.window = conditions.window ? conditions.window : DEFAULT_WINDOW;
    conditions.stall = conditions.stall ? conditions.stall : SL_FOREVER;
    return conditions;
}

void hosts_init(struct network *network) {
    list_init(&network->hosts);
    list_init(&network->partitions);
    network->conditions = with_defaults((sl_simnet_conditions){0});
    struct host *localhost = host_new(network, "localhost");
    memcpy(localhost->addresses, loopback, sizeof loopback);
    localhost->address_count = COUNT_OF(loopback);
}

static struct host *host_named(const struct network *network, const char *name) {
    LIST_EACH (link, &network->hosts) {
        struct host *host = CONTAINER_OF(link, struct host, link);
        if (strcasecmp(host->name, name) == 0)
            return host;
    }
    return NULL;
}

const struct host *host_at(struct network *network, const struct host *here,
                           const sl_address *address) {
    if (address_is_local(address))
        return here;
    LIST_EACH (link, &network->hosts) {
        const struct host *host = CONTAINER_OF(link, struct host, link);
        for (size_t i = 0; i < host->address_count; i++) {
            if (same_host_address(host->addresses[i], address))
                return host;
        }
    }
    return NULL;
}

sl_address host_source(const struct host *here, const sl_address *destination) {
    for (size_t i = 0; i < here->address_count && !address_is_local(destination); i++) {
        if (here->addresses[i].ipv6 == destination->ipv6 && !address_is_local(&here->addresses[i]))
            return here->addresses[i];
    }
    return loopback[destination->ipv6];
}

const sl_simnet_conditions *conditions_of(const struct network *network, const struct host *host) {
    return host && host->has_conditions ? &host->conditions : &network->conditions;
}

static bool separates(const struct partition *partition, const struct host *one,
                      const struct host *other) {
    return (partition->one == one && (!partition->other || partition->other == other)) ||
           (partition->one == other && (!partition->other || partition->other == one));
}

bool hosts_are_parted(const struct network *network, const struct host *one,
                      const struct host *other) {
    LIST_EACH (link, &network->partitions) {
        if (one != other && separates(CONTAINER_OF(link, struct partition, link), one, other))
            return true;
    }
    return false;
}

/* ---- Look-ups ---- */

int hosts_open_lookup(struct thread *thread, struct channel *channel, const char *name) {
    struct port *port = port_open(thread, channel);
    struct network *network = port->station->network;
    sl_time now = network_enter(thread, &network->shared);
    const struct host *host = host_named(network, name);
    const sl_simnet_conditions *conditions = conditions_of(network, host);
    port->attempt.due = time_after(now, choose_delay(thread, conditions));
    if (host && !choose_fault(thread, conditions, SL_SIMNET_FAILED_LOOKUPS)) {
        port->attempt.host = host;
        port->attempt.address_count = host->address_count;
    }
    network_leave(thread, &network->shared);
    return SL_OK;
}

int hosts_lookup(struct thread *thread, struct channel *channel, sl_address *addresses,
                 size_t *count) {
    struct port *port = channel->endpoint;
    struct attempt *attempt = &port->attempt;
    /* Like a real one, it always waits once. */
    if (!attempt->decided || thread->backend->now(thread) < attempt->due) {
        attempt->decided = true;
        return port_await(port, IO_IN, attempt->due);
    }
    for (*count = 0; *count < attempt->address_count; ++*count)
        addresses[*count] = attempt->host->addresses[*count];
    return attempt->host ? SL_OK : SL_ENOHOST;
}

/* ---- subloop/simnet.h ---- */

/* What each public call works with, inside a bracket on the network. */
struct call {
    struct thread *thread;
    struct network *network;
    struct host *host, *other; /* NULL where no name was given */
    sl_time now;
};

static int call_end(const struct call *call, int status) {
    network_leave(call->thread, &call->network->shared);
    return status;
}

/* If this fails, there is nothing to end. */
static int call_begin(struct call *call, const char *host, const char *other) {
    struct thread *thread = sl_seam_current;
    if (!thread)
        return SL_ENORUN;
    if (thread->backend->net != &virtual_network)
        return SL_EUNSUPPORTED;
    struct network *network = network_of(thread);
    *call = (struct call){.thread = thread, .network = network};
    call->now = network_enter(thread, &network->shared);
    call->host = host ? host_named(network, host) : NULL;
    call->other = other ? host_named(network, other) : NULL;
    if ((host && !call->host) || (other && !call->other))
        return call_end(call, SL_ENOHOST);
    return SL_OK;
}

int sl_simnet_add_host(const char *name, const char *numeric) {
    sl_address address;
    if (!name || !*name || strlen(name) >= HOST_NAME_BYTES ||
        sl_address_parse(numeric, 0, &address) != SL_OK)
        return SL_EINVAL;
    struct call call;
    int status = call_begin(&call, NULL, NULL);
    if (status != SL_OK)
        return status;
    if (address_is_local(&address) || host_at(call.network, NULL, &address))
        return call_end(&call, SL_EADDRINUSE);
    struct host *host = host_named(call.network, name);
    if (!host)
        host = host_new(call.network, name);
    if (host->address_count == COUNT_OF(host->addresses))
        return call_end(&call, SL_EINVAL);
    host->addresses[host->address_count++] = address;
    return call_end(&call, SL_OK);
}

int sl_simnet_enter_host(const char *name) {
    struct call call;
    int status = name ? call_begin(&call, name, NULL) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    if (!sl_loop_current())
        return call_end(&call, SL_EWRONGLOOP);
    station_of(call.thread)->host = call.host;
    return call_end(&call, SL_OK);
}

static bool make_sense(const sl_simnet_conditions *conditions) {
    return conditions && conditions->min_latency >= 0 && conditions->stall >= 0 &&
           (conditions->max_latency == 0 || conditions->max_latency >= conditions->min_latency) &&
           (conditions->faults | conditions->certain) <= SL_SIMNET_ALL_FAULTS;
}

int sl_simnet_set(const char *host, const sl_simnet_conditions *conditions) {
    struct call call;
    int status = make_sense(conditions) ? call_begin(&call, host, NULL) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    *(call.host ? &call.host->conditions : &call.network->conditions) = with_defaults(*conditions);
    if (call.host)
        call.host->has_conditions = true;
    return call_end(&call, SL_OK);
}

struct affected {
    struct connection *connection;
    bool cut;
};

/* The connections of call->host. Whether one was closed at this very instant is not the network's
 * to know, but all that came before the clock last moved is. */
static struct fifo list_affected(const struct call *call) {
    struct fifo list = {0};
    struct link *all = &call->network->connections;
    for (struct link *link = all->next, *next; link != all; link = next) {
        next = link->next;
        struct connection *connection = CONTAINER_OF(link, struct connection, link);
        const struct host *const *ends = connection->hosts;
        if (connection->closed_at < call->now) {
            list_remove(link);
        } else if (ends[0] == call->host || ends[1] == call->host) {
            struct affected *affected = fifo_push(call->network, &list, sizeof *affected);
            *affected =
                (struct affected){connection, hosts_are_parted(call->network, ends[0], ends[1])};
        }
    }
    return list;
}

static void add_partition(const struct call *call) {
    struct partition *partition = network_alloc(call->network, sizeof *partition);
    partition->one = call->host;
    partition->other = call->other;
    list_append(&call->network->partitions, &partition->link);
}

/* Of the call's two hosts; or, if it has one, all that name it. */
static void remove_partitions(const struct call *call) {
    struct link *all = &call->network->partitions;
    for (struct link *link = all->next, *next; link != all; link = next) {
        next = link->next;
        const struct partition *partition = CONTAINER_OF(link, struct partition, link);
        if (call->other ? partition->other && separates(partition, call->host, call->other)
                        : partition->one == call->host || partition->other == call->host)
            list_remove(link);
    }
}

static int set_partition(const char *host, const char *other, bool cut) {
    struct call call;
    int status = host ? call_begin(&call, host, other) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    remove_partitions(&call);
    if (cut)
        add_partition(&call);
    uint64_t change = ++call.network->partition_changes;
    struct fifo list = list_affected(&call);
    call_end(&call, SL_OK);

    for (; fifo_size(&list); list.head += sizeof(struct affected)) {
        const struct affected *affected = fifo_front(&list);
        connection_set_cut(call.thread, affected->connection, affected->cut, change);
    }
    fifo_release(call.network, &list);
    return SL_OK;
}

int sl_simnet_partition(const char *host, const char *other) {
    return set_partition(host, other, true);
}

int sl_simnet_heal(const char *host, const char *other) {
    return set_partition(host, other, false);
}

int sl_simnet_reset_connections(const char *host) {
    struct call call;
    int status = host ? call_begin(&call, host, NULL) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    struct fifo list = list_affected(&call);
    call_end(&call, SL_OK);

    for (; fifo_size(&list); list.head += sizeof(struct affected)) {
        struct connection *connection = ((struct affected *)fifo_front(&list))->connection;
        connection_break(call.thread, connection,
                         connection->hosts[SIDE_SERVER] == call.host ? SIDE_SERVER : SIDE_CLIENT);
    }
    fifo_release(call.network, &list);
    return SL_OK;
}
