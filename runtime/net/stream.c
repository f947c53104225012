/* Reading and writing. */
#include "net/socket.h"

static int claim_connection(struct thread *thread, sl_socket *socket) {
    int status = socket_claim(thread, socket);
    return status == SL_OK && socket->role != ROLE_CONNECTION ? SL_EINVAL : status;
}

static int note_failure(sl_socket *socket, int status) {
    if (status == SL_ERESET || status == SL_EUNREACHABLE)
        socket->broken = status;
    return status;
}

static int try_read(struct thread *thread, sl_socket *socket, void *buffer, size_t capacity,
                    size_t *count) {
    int status = thread->backend->net->read(thread, &socket->channel, buffer, capacity, count);
    return status == SL_OK && *count == 0 ? socket->broken : note_failure(socket, status);
}

int sl_socket_read(sl_socket *socket, void *buffer, size_t capacity, size_t *count) {
    if (count)
        *count = 0;
    if (!count || !buffer || capacity == 0)
        return SL_EINVAL;
    struct thread *thread;
    int status = task_enter_checked(&thread);
    if (status == SL_OK)
        status = claim_connection(thread, socket);
    if (status != SL_OK)
        return status;

    struct turn turn;
    status = turn_begin(thread, &turn, socket, IO_IN);
    while (status == SL_OK &&
           (status = try_read(thread, socket, buffer, capacity, count)) == SL_EAGAIN)
        status = turn_await(thread, &turn);
    emit_access(thread, socket, "read", *count, status);
    return turn_end(thread, &turn, status);
}

static int write_all(struct thread *thread, struct turn *turn, const char *bytes, size_t size,
                     size_t *written) {
    sl_socket *socket = turn->socket;
    int status = SL_OK;
    while (status == SL_OK && *written < size) {
        if (UNLIKELY(socket->broken || socket->shut_down))
            return socket->broken ? socket->broken : SL_EPIPE;
        size_t count = 0;
        status = thread->backend->net->write(thread, &socket->channel, bytes + *written,
                                             size - *written, &count);
        *written += count;
        if (status == SL_EAGAIN)
            status = turn_await(thread, turn);
        else if (status == SL_OK && *written < size)
            status = turn_pace(turn);
    }
    return note_failure(socket, status);
}

int sl_socket_write(sl_socket *socket, const void *bytes, size_t size, size_t *written) {
    size_t unwanted;
    written = written ? written : &unwanted;
    *written = 0;
    struct thread *thread;
    int status = bytes || size == 0 ? task_enter(&thread) : SL_EINVAL;
    if (status == SL_OK)
        status = claim_connection(thread, socket);
    if (status != SL_OK)
        return status;

    struct turn turn;
    status = turn_begin(thread, &turn, socket, IO_OUT);
    if (status == SL_OK)
        status = write_all(thread, &turn, bytes, size, written);
    emit_access(thread, socket, "write", *written, status);
    return turn_end(thread, &turn, status);
}

int sl_socket_shutdown(sl_socket *socket) {
    struct thread *thread;
    int status = loop_enter(&thread);
    if (status == SL_OK)
        status = claim_connection(thread, socket);
    if (status != SL_OK || socket->shut_down)
        return status;
    status = thread->backend->net->shutdown(thread, &socket->channel);
    socket->shut_down = status == SL_OK;
    emit_access(thread, socket, "shut down", 0, status);
    socket_wake(socket, IO_OUT);
    return status;
}
