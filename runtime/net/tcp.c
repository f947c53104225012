/* Making sockets: listening, accepting and connecting. */
#include <stdio.h>

#include "net/socket.h"

static void announce(struct thread *thread, const sl_socket *socket, const char *relation,
                     const sl_address *address) {
    if (!thread_traces(thread, SL_TRACE_MADE))
        return;
    char name[sizeof(sl_address_text) + 16];
    snprintf(name, sizeof name, "%s %s", relation, sl_address_format(address).text);
    emit_made(thread, socket->channel.id, SL_OBJECT_SOCKET, name, thread->id);
}

static int hand_over(struct thread *thread, sl_socket *socket, int status, sl_socket **out) {
    if (status == SL_OK)
        *out = socket;
    else
        socket_destroy(thread, socket);
    return status;
}

static int clear_handle(sl_socket **out) {
    if (!out)
        return SL_EINVAL;
    *out = NULL;
    return SL_OK;
}

int sl_tcp_listen(const char *numeric, uint16_t port, sl_socket **out) {
    struct thread *thread;
    sl_address address;
    int status = clear_handle(out);
    if (status == SL_OK)
        status = sl_address_parse(numeric, port, &address);
    if (status == SL_OK)
        status = loop_enter(&thread);
    if (status != SL_OK)
        return status;
    sl_socket *listener = socket_new(thread, ROLE_LISTENER);
    if (!listener)
        return SL_ENOMEM;

    listener->channel.local = address;
    status = thread->backend->net->open_listener(thread, &listener->channel);
    if (status == SL_OK)
        announce(thread, listener, "at", &listener->channel.local);
    return hand_over(thread, listener, status, out);
}

int sl_tcp_accept(sl_socket *listener, sl_socket **out) {
    struct thread *thread;
    int status = clear_handle(out);
    if (status == SL_OK)
        status = task_enter_checked(&thread);
    if (status == SL_OK)
        status = socket_claim(thread, listener);
    if (status != SL_OK || listener->role != ROLE_LISTENER)
        return status != SL_OK ? status : SL_EINVAL;
    sl_socket *socket = socket_new(thread, ROLE_CONNECTION);
    if (!socket)
        return SL_ENOMEM;

    const struct net_backend *net = thread->backend->net;
    struct turn turn;
    status = turn_begin(thread, &turn, listener, IO_IN);
    while (status == SL_OK &&
           (status = net->accept(thread, &listener->channel, &socket->channel)) == SL_EAGAIN)
        status = turn_await(thread, &turn);
    if (status == SL_OK)
        announce(thread, socket, "from", &socket->channel.peer);
    emit_access(thread, listener, "accept", 0, status);
    return hand_over(thread, socket, turn_end(thread, &turn, status), out);
}

int sl_tcp_connect_address(const sl_address *address, sl_socket **out) {
    struct thread *thread;
    int status = clear_handle(out);
    if (status == SL_OK)
        status = address ? task_enter_checked(&thread) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    sl_socket *socket = socket_new(thread, ROLE_CONNECTION);
    if (!socket)
        return SL_ENOMEM;
    socket->channel.peer = *address;
    announce(thread, socket, "to", address);

    const struct net_backend *net = thread->backend->net;
    struct turn turn;
    status = turn_begin(thread, &turn, socket, IO_OUT);
    if (status == SL_OK)
        status = net->open_connection(thread, &socket->channel);
    while (status == SL_OK && (status = net->connect(thread, &socket->channel)) == SL_EAGAIN)
        status = turn_await(thread, &turn);
    emit_access(thread, socket, "connect", 0, status);
    return hand_over(thread, socket, turn_end(thread, &turn, status), out);
}

static bool another_address_may_do(int status) {
    return status == SL_EREFUSED || status == SL_EUNREACHABLE || status == SL_ERESET ||
           status == SL_EACCESS;
}

int sl_tcp_connect(const char *host, uint16_t port, sl_socket **out) {
    sl_address addresses[LOOKUP_MAX_ADDRESSES];
    size_t count = 0;
    int status = clear_handle(out);
    if (status == SL_OK)
        status = sl_resolve(host, port, addresses, COUNT_OF(addresses), &count);
    for (size_t i = 0; i < count; i++) {
        int attempt = sl_tcp_connect_address(&addresses[i], out);
        if (!another_address_may_do(attempt))
            return attempt;
        if (i == 0 || attempt == SL_EREFUSED)
            status = attempt;
    }
    return status;
}

int sl_socket_local_address(sl_socket *socket, sl_address *out) {
    if (!socket_is_valid(socket) || !out)
        return SL_EINVAL;
    *out = socket->channel.local;
    return SL_OK;
}

int sl_socket_peer_address(sl_socket *socket, sl_address *out) {
    if (!socket_is_valid(socket) || !out || socket->role != ROLE_CONNECTION)
        return SL_EINVAL;
    *out = socket->channel.peer;
    return SL_OK;
}
