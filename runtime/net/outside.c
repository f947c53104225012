/* What comes from outside by other ways than our sockets: descriptors and signals. */
#include "net/socket.h"

static int await_descriptors(struct thread *thread, struct pollfd *descriptors, size_t count) {
    sl_socket *set = socket_new(thread, ROLE_PRIVATE);
    if (!set)
        return SL_ENOMEM;
    const struct net_backend *net = thread->backend->net;
    struct turn turn;
    int status = turn_begin(thread, &turn, set, IO_IN);
    while (status == SL_OK &&
           (status = net->poll(thread, &set->channel, descriptors, count)) == SL_EAGAIN)
        status = turn_await(thread, &turn);
    turn_end(thread, &turn, status);
    socket_destroy(thread, set);
    return status;
}

int sl_poll(struct pollfd *descriptors, size_t count, sl_duration limit) {
    if (!descriptors && count > 0)
        return SL_EINVAL;
    for (size_t i = 0; i < count; i++)
        descriptors[i].revents = 0;
    /* A descriptor that is always ready must not keep the loop from its other work. */
    int status = sl_yield();
    if (status != SL_OK)
        return status;
    sl_timeout timeout;
    sl_timeout_enter(&timeout, limit);
    struct thread *thread;
    status = task_enter(&thread);
    if (status == SL_OK)
        status = await_descriptors(thread, descriptors, count);
    return sl_timeout_exit(&timeout, status);
}

int sl_stop_on_interrupt(void) {
    struct thread *thread;
    int status = loop_enter(&thread);
    return status == SL_OK ? thread->backend->net->stop_on_interrupt(thread) : status;
}
