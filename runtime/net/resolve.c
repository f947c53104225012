#include "net/socket.h"

enum {
    LONGEST_NAME = 254 /* DNS's limit, with the final dot */
};

/* What no resolver could answer is not worth a query. */
static bool could_be_a_name(const char *host) {
    size_t length = 0;
    for (; host[length]; length++) {
        if ((unsigned char)host[length] <= ' ' || strchr("/[]\x7f", host[length]))
            return false;
    }
    return length > 0 && length <= LONGEST_NAME;
}

static int look_up(struct thread *thread, const char *host, sl_address *addresses, size_t *count) {
    sl_socket *lookup = socket_new(thread, ROLE_PRIVATE);
    if (!lookup)
        return SL_ENOMEM;
    const struct net_backend *net = thread->backend->net;
    struct turn turn;
    int status = turn_begin(thread, &turn, lookup, IO_IN);
    if (status == SL_OK)
        status = net->open_lookup(thread, &lookup->channel, host);
    while (status == SL_OK &&
           (status = net->lookup(thread, &lookup->channel, addresses, count)) == SL_EAGAIN)
        status = turn_await(thread, &turn);
    turn_end(thread, &turn, status);
    socket_destroy(thread, lookup);
    return status;
}

int sl_resolve(const char *host, uint16_t port, sl_address *addresses, size_t capacity,
               size_t *count) {
    if (count)
        *count = 0;
    if (!host || !addresses || capacity == 0 || !count)
        return SL_EINVAL;
    struct thread *thread;
    int status = task_enter_checked(&thread);
    if (status != SL_OK)
        return status;

    sl_address found[LOOKUP_MAX_ADDRESSES];
    size_t found_count = 1;
    if (sl_address_parse(host, port, &found[0]) != SL_OK)
        status = could_be_a_name(host) ? look_up(thread, host, found, &found_count) : SL_ENOHOST;
    for (; status == SL_OK && *count < found_count && *count < capacity; ++*count) {
        addresses[*count] = found[*count];
        addresses[*count].port = port;
    }
    return status;
}
