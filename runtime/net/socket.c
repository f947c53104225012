/* A socket's life, and how tasks take turns on it. */
#include "net/socket.h"

enum {
    LONGEST_STREAK = 32 /* a socket that is always ready must not keep timers from firing */
};

static struct turn *first_turn(const sl_socket *socket, enum io_direction direction) {
    const struct link *turns = &socket->turns[direction];
    return list_is_empty(turns) ? NULL : CONTAINER_OF(turns->next, struct turn, link);
}

/* Unless a cancel has woken it already. */
static void turn_wake(struct turn *turn) {
    if (turn && turn->task->wait == &turn->wait)
        task_wake(turn->task, SL_OK);
}

void socket_wake(sl_socket *socket, enum io_direction direction) {
    socket->channel.awaited &= ~IO_BIT(direction);
    turn_wake(first_turn(socket, direction));
}

static void on_signal(struct thread *thread, struct job *job) {
    (void)thread;
    sl_socket *socket = CONTAINER_OF(job, sl_socket, channel.job);
    for (enum io_direction direction = 0; direction < IO_DIRECTIONS; direction++) {
        if (socket->channel.signalled & IO_BIT(direction))
            socket_wake(socket, direction);
    }
    socket->channel.signalled = 0;
}

/* When no thread runs. Its turns and its job may be on stacks that were abandoned. */
static void reclaim(struct thread *thread, struct resource *resource) {
    (void)thread;
    sl_socket *socket = CONTAINER_OF(resource, sl_socket, resource);
    resource->block.kind = BLOCK_PLAIN;
    if (socket->channel.endpoint)
        socket->runtime->backend->net->close(NULL, &socket->channel, socket->resets);
}

sl_socket *socket_new(struct thread *thread, enum socket_role role) {
    sl_socket *socket = heap_alloc(thread->heap, sizeof *socket, BLOCK_RESOURCE);
    if (!socket)
        return NULL;
    struct block block = socket->resource.block;
    sl_id id = thread_new_id(thread);
    *socket = (sl_socket){.resource = {block, SL_OBJECT_SOCKET, id, reclaim},
                          .runtime = thread->runtime,
                          .loop = thread->loop,
                          .channel = {.job.run = on_signal, .id = id},
                          .role = role};
    list_init(&socket->channel.job.link);
    list_init(&socket->turns[IO_IN]);
    list_init(&socket->turns[IO_OUT]);
    return socket;
}

static bool is_in_use(const sl_socket *socket) {
    return first_turn(socket, IO_IN) || first_turn(socket, IO_OUT);
}

static void withdraw_signal(sl_socket *socket) {
    list_detach(&socket->channel.job.link);
    socket->channel.signalled = 0;
}

void socket_destroy(struct thread *thread, sl_socket *socket) {
    socket->closed = true;
    socket->resource.block.kind = BLOCK_PLAIN;
    if (socket->channel.endpoint)
        thread->backend->net->close(thread, &socket->channel, socket->resets);
    withdraw_signal(socket);
    for (size_t direction = 0; direction < IO_DIRECTIONS; direction++) {
        LIST_EACH (link, &socket->turns[direction])
            turn_wake(CONTAINER_OF(link, struct turn, link));
    }
    if (!is_in_use(socket))
        heap_free(thread->heap, &socket->resource.block);
}

/* Also a job, which follows the socket to its loop. */
static void close_on_its_loop(struct thread *thread, struct job *job) {
    sl_socket *socket = CONTAINER_OF(job, sl_socket, closing);
    sl_loop *loop = atomic_load(&socket->loop);
    if (socket->runtime->finished) {
        reclaim(thread, &socket->resource);
    } else if (!loop || loop == thread->loop) {
        emit_access(thread, socket, socket->resets ? "abort" : "close", 0, SL_OK);
        socket_destroy(thread, socket);
    } else if (!loop_post(thread, loop, job, SL_POST_CALLBACK, socket->channel.id)) {
        /* The loop's end closes it, perhaps at this moment, so the block stays. */
        socket->resource.block.kind = BLOCK_PLAIN;
    }
}

static void release(sl_socket *socket, bool resets) {
    struct thread *thread = socket_is_valid(socket) ? thread_in(socket->runtime) : NULL;
    if (!thread || atomic_exchange(&socket->released, true))
        return;
    socket->resets = resets;
    socket->closing.run = close_on_its_loop;
    close_on_its_loop(thread, &socket->closing);
}

void sl_socket_close(sl_socket *socket) {
    release(socket, false);
}

void sl_socket_abort(sl_socket *socket) {
    release(socket, true);
}

int socket_claim(struct thread *thread, sl_socket *socket) {
    if (UNLIKELY(!socket_is_valid(socket)))
        return SL_EINVAL;
    sl_loop *loop = atomic_load(&socket->loop);
    if (LIKELY(loop == thread->loop))
        return SL_OK;
    if (loop || socket->runtime != thread->runtime ||
        !atomic_compare_exchange_strong(&socket->loop, &loop, thread->loop))
        return SL_EWRONGLOOP;
    int status = thread->backend->net->attach(thread, &socket->channel);
    if (status != SL_OK)
        atomic_store(&socket->loop, NULL);
    return status;
}

int sl_socket_detach(sl_socket *socket) {
    struct thread *thread;
    int status = loop_enter(&thread);
    if (status == SL_OK)
        status = socket_claim(thread, socket);
    if (status != SL_OK)
        return status;
    if (is_in_use(socket))
        return SL_ESTATE;
    thread->backend->net->detach(thread, &socket->channel);
    withdraw_signal(socket);
    atomic_store(&socket->loop, NULL);
    return SL_OK;
}

static int unless_closed(const struct turn *turn, int status) {
    return status == SL_OK && turn->socket->closed ? SL_ECLOSED : status;
}

int turn_pace(struct turn *turn) {
    if (LIKELY(++turn->socket->streak <= LONGEST_STREAK))
        return SL_OK;
    turn->socket->streak = 0;
    return unless_closed(turn, sl_yield());
}

int turn_begin(struct thread *thread, struct turn *turn, sl_socket *socket,
               enum io_direction direction) {
    wait_init(&turn->wait, &interruptible_wait, SL_WAIT_IO,
              socket->role == ROLE_PRIVATE ? 0 : socket->channel.id);
    turn->task = thread->task;
    turn->socket = socket;
    turn->direction = direction;
    list_append(&socket->turns[direction], &turn->link);
    if (LIKELY(first_turn(socket, direction) == turn))
        return turn_pace(turn);
    return unless_closed(turn, task_suspend(thread, &turn->wait));
}

int turn_await(struct thread *thread, struct turn *turn) {
    sl_socket *socket = turn->socket;
    struct loop_io *io = thread->io;
    socket->streak = 0;
    socket->channel.awaited |= IO_BIT(turn->direction);
    io->waiters++;
    int status = task_suspend(thread, &turn->wait);
    io->waiters--;
    socket->channel.awaited &= ~IO_BIT(turn->direction);
    return unless_closed(turn, status);
}

int turn_end(struct thread *thread, struct turn *turn, int status) {
    sl_socket *socket = turn->socket;
    bool was_first = first_turn(socket, turn->direction) == turn;
    list_remove(&turn->link);
    if (was_first)
        turn_wake(first_turn(socket, turn->direction));
    if (UNLIKELY(socket->closed) && !is_in_use(socket))
        heap_free(thread->heap, &socket->resource.block);
    return status;
}
