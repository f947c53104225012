/* TCP on the system's sockets, none of which ever blocks. */
#include <errno.h>
#include <netinet/tcp.h>

#include "io/endpoint.h"

static int fd_of(const struct channel *channel) {
    const struct endpoint *endpoint = channel->endpoint;
    return endpoint->fd;
}

static void turn_on(int fd, int level, int option) {
    const int on = 1;
    setsockopt(fd, level, option, &on, sizeof on);
}

static int open_socket(struct thread *thread, struct channel *channel, bool ipv6) {
    int fd = socket(ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return status_of_errno(errno);
    turn_on(fd, IPPROTO_TCP, TCP_NODELAY); /* accepted sockets inherit it */
    return endpoint_open(thread, channel, fd);
}

static void learn_local_address(struct channel *channel) {
    union socket_address address = {0};
    socklen_t length = sizeof address;
    if (getsockname(fd_of(channel), &address.any, &length) == 0)
        channel->local = address_from_system(&address.any);
}

static int open_listener(struct thread *thread, struct channel *channel) {
    int status = open_socket(thread, channel, channel->local.ipv6);
    if (status != SL_OK)
        return status;
    int fd = fd_of(channel);
    turn_on(fd, SOL_SOCKET, SO_REUSEADDR);
    if (channel->local.ipv6)
        turn_on(fd, IPPROTO_IPV6, IPV6_V6ONLY);

    union socket_address address;
    socklen_t length = address_to_system(&channel->local, &address);
    if (bind(fd, &address.any, length) != 0 || listen(fd, SOMAXCONN) != 0) {
        status = status_of_errno(errno);
        endpoint_close(channel->endpoint);
        return status;
    }
    learn_local_address(channel);
    return SL_OK;
}

/* accept(2) passes on what befell a connection in the queue, which is no fault of the listener. */
static bool spoils_one_connection(int error) {
    int status = status_of_errno(error);
    return status == SL_ERESET || status == SL_EUNREACHABLE || error == EPROTO;
}

static int accept_one(struct thread *thread, struct channel *listener, struct channel *accepted) {
    union socket_address address = {0};
    socklen_t length = sizeof address;
    /* Memory first, so that no connection is taken and then dropped for want of it. */
    int status = endpoint_open(thread, accepted, -1);
    if (status != SL_OK)
        return status;
    struct endpoint *endpoint = accepted->endpoint;
    endpoint->fd = accept4(fd_of(listener), &address.any, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (endpoint->fd < 0) {
        int error = errno;
        endpoint_close(endpoint);
        if (error == EAGAIN || spoils_one_connection(error))
            return endpoint_await(listener->endpoint, IO_IN);
        return status_of_errno(error);
    }
    accepted->peer = address_from_system(&address.any);
    learn_local_address(accepted);
    return SL_OK;
}

static int open_connection(struct thread *thread, struct channel *channel) {
    return open_socket(thread, channel, channel->peer.ipv6);
}

/* On Linux, calling connect(2) again tells how the first call has fared. */
static int try_connect(struct thread *thread, struct channel *channel) {
    (void)thread;
    union socket_address address;
    socklen_t length = address_to_system(&channel->peer, &address);
    if (connect(fd_of(channel), &address.any, length) != 0 && errno != EISCONN) {
        if (errno == EINPROGRESS || errno == EALREADY)
            return endpoint_await(channel->endpoint, IO_OUT);
        return status_of_errno(errno);
    }
    learn_local_address(channel);
    /* With nobody listening, a socket may be given that very port and connect to itself. */
    return address_equals(&channel->local, &channel->peer) ? SL_EREFUSED : SL_OK;
}

static int try_read(struct thread *thread, struct channel *channel, void *buffer, size_t size,
                    size_t *count) {
    (void)thread;
    struct endpoint *endpoint = channel->endpoint;
    if (endpoint->drained) {
        endpoint->drained = false;
        return endpoint_await(endpoint, IO_IN);
    }
    ssize_t got = recv(endpoint->fd, buffer, size, 0);
    if (got < 0)
        return errno == EAGAIN ? endpoint_await(endpoint, IO_IN) : status_of_errno(errno);
    *count = (size_t)got;
    endpoint->drained = got > 0 && *count < size;
    return SL_OK;
}

static int try_write(struct thread *thread, struct channel *channel, const void *bytes, size_t size,
                     size_t *count) {
    (void)thread;
    ssize_t sent = send(fd_of(channel), bytes, size, MSG_NOSIGNAL);
    if (sent < 0)
        return errno == EAGAIN ? endpoint_await(channel->endpoint, IO_OUT) : status_of_errno(errno);
    *count = (size_t)sent;
    return SL_OK;
}

static int shut_down(struct thread *thread, struct channel *channel) {
    (void)thread;
    /* On a connection that has gone there is nothing left to end. Reads tell why it went. */
    if (shutdown(fd_of(channel), SHUT_WR) == 0 || errno == ENOTCONN)
        return SL_OK;
    return status_of_errno(errno);
}

static void close_channel(struct thread *thread, struct channel *channel, bool reset) {
    (void)thread;
    const struct linger not_at_all = {.l_onoff = 1, .l_linger = 0};
    if (reset)
        setsockopt(fd_of(channel), SOL_SOCKET, SO_LINGER, &not_at_all, sizeof not_at_all);
    endpoint_close(channel->endpoint);
}

const struct net_backend real_network = {
    .open_lookup = lookup_open,
    .lookup = lookup_finish,
    .open_listener = open_listener,
    .accept = accept_one,
    .open_connection = open_connection,
    .connect = try_connect,
    .read = try_read,
    .write = try_write,
    .shutdown = shut_down,
    .detach = endpoint_detach,
    .attach = endpoint_attach,
    .close = close_channel,
    .poll = descriptors_poll,
    .stop_on_interrupt = interrupts_watch,
};
