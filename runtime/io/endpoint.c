#include "io/endpoint.h"

#include <stdlib.h>
#include <unistd.h>

int endpoint_open(struct thread *thread, struct channel *channel, int fd) {
    struct endpoint *endpoint = malloc(sizeof *endpoint);
    if (!endpoint) {
        if (fd >= 0)
            close(fd);
        return SL_ENOMEM;
    }
    *endpoint = (struct endpoint){.channel = channel, .fd = fd};
    list_init(&endpoint->link);
    channel->endpoint = endpoint;
    int status = endpoint_attach(thread, channel);
    if (status != SL_OK)
        endpoint_close(endpoint);
    return status;
}

int endpoint_attach(struct thread *thread, struct channel *channel) {
    struct endpoint *endpoint = channel->endpoint;
    int status = poller_of(thread, &endpoint->poller);
    if (status == SL_OK)
        list_append(&endpoint->poller->attached, &endpoint->link);
    return status;
}

static void free_watcher(uv_handle_t *watcher) {
    free(watcher);
}

void endpoint_detach(struct thread *thread, struct channel *channel) {
    (void)thread;
    struct endpoint *endpoint = channel->endpoint;
    if (endpoint->watcher)
        uv_close((uv_handle_t *)endpoint->watcher, free_watcher);
    list_detach(&endpoint->link);
    endpoint->poller = NULL;
    endpoint->watcher = NULL;
    endpoint->watched = 0;
}

void endpoint_close(struct endpoint *endpoint) {
    endpoint_detach(NULL, endpoint->channel);
    if (endpoint->lookup)
        lookup_abandon(endpoint->lookup);
    if (endpoint->fd >= 0)
        close(endpoint->fd);
    endpoint->channel->endpoint = NULL;
    free(endpoint);
}

static void on_event(uv_poll_t *watcher, int status, int events);

_Static_assert(IO_BIT(IO_IN) == UV_READABLE && IO_BIT(IO_OUT) == UV_WRITABLE,
               "directions are passed to libuv as they are");

static int watch(struct endpoint *endpoint, unsigned directions) {
    int error = uv_poll_start(endpoint->watcher, (int)directions, on_event);
    if (!error)
        endpoint->watched = directions;
    return error;
}

static void on_event(uv_poll_t *watcher, int status, int events) {
    struct endpoint *endpoint = watcher->data;
    struct channel *channel = endpoint->channel;
    unsigned directions = (unsigned)events;
    if (status < 0) {
        /* libuv has stopped watching. The next call on the socket tells what went wrong. */
        endpoint->watched = 0;
        directions = IO_BOTH;
    }
    if (directions & IO_BIT(IO_IN))
        endpoint->drained = false;
    if (directions & channel->awaited)
        channel_signal(channel, directions & channel->awaited, &endpoint->poller->ready);

    /* An event comes again until it is dealt with. Once may only mean that its task is about to. */
    if (directions & ~channel->awaited) {
        if (endpoint->unheeded)
            watch(endpoint, endpoint->watched & channel->awaited);
        endpoint->unheeded = true;
    }
}

static int make_watcher(struct endpoint *endpoint) {
    uv_poll_t *watcher = malloc(sizeof *watcher);
    if (!watcher)
        return UV_ENOMEM;
    int error = uv_poll_init(&endpoint->poller->uv, watcher, endpoint->fd);
    if (error) {
        free(watcher);
        return error;
    }
    watcher->data = endpoint;
    endpoint->watcher = watcher;
    return 0;
}

int endpoint_await(struct endpoint *endpoint, enum io_direction direction) {
    endpoint->unheeded = false;
    if (LIKELY(endpoint->watched & IO_BIT(direction)))
        return SL_EAGAIN;
    int error = endpoint->watcher ? 0 : make_watcher(endpoint);
    if (!error)
        error = watch(endpoint, endpoint->channel->awaited | IO_BIT(direction));
    return error ? status_of_errno(-error) : SL_EAGAIN;
}
