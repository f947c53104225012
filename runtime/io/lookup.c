/* Names are looked up on libuv's threads. One that has begun cannot be stopped, so it may outlast
 * the task that wanted it. */
#include <stdlib.h>

#include "io/endpoint.h"

struct lookup {
    uv_getaddrinfo_t request;
    struct endpoint *endpoint; /* NULL once nobody wants the answer */
    int status;                /* SL_EAGAIN until it has come */
};

static void lookup_free(struct lookup *lookup) {
    uv_freeaddrinfo(lookup->request.addrinfo);
    free(lookup);
}

static int status_of_lookup(int error) {
    if (error == UV_EAI_MEMORY || error == UV_ENOMEM)
        return SL_ENOMEM;
    if (error == UV_EMFILE || error == UV_ENFILE)
        return SL_ENOFILES;
    return error ? SL_ENOHOST : SL_OK;
}

static void on_answer(uv_getaddrinfo_t *request, int error, struct addrinfo *answer) {
    (void)answer;
    struct lookup *lookup = CONTAINER_OF(request, struct lookup, request);
    if (!lookup->endpoint) {
        lookup_free(lookup);
        return;
    }
    lookup->status = status_of_lookup(error);
    channel_signal(lookup->endpoint->channel, IO_BIT(IO_IN), &lookup->endpoint->poller->ready);
}

int lookup_open(struct thread *thread, struct channel *channel, const char *name) {
    int status = endpoint_open(thread, channel, -1);
    if (status != SL_OK)
        return status;
    struct endpoint *endpoint = channel->endpoint;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct lookup *lookup = malloc(sizeof *lookup);
    int error = UV_ENOMEM;
    if (lookup) {
        *lookup = (struct lookup){.endpoint = endpoint, .status = SL_EAGAIN};
        error =
            uv_getaddrinfo(&endpoint->poller->uv, &lookup->request, on_answer, name, NULL, &hints);
    }
    if (error) {
        free(lookup);
        endpoint_close(endpoint);
        return status_of_lookup(error);
    }
    endpoint->lookup = lookup;
    return SL_OK;
}

int lookup_finish(struct thread *thread, struct channel *channel, sl_address *addresses,
                  size_t *count) {
    (void)thread;
    const struct endpoint *endpoint = channel->endpoint;
    const struct lookup *lookup = endpoint->lookup;
    if (lookup->status != SL_OK)
        return lookup->status;
    *count = 0;
    for (const struct addrinfo *entry = lookup->request.addrinfo;
         entry && *count < LOOKUP_MAX_ADDRESSES; entry = entry->ai_next)
        addresses[(*count)++] = address_from_system(entry->ai_addr);
    return SL_OK;
}

void lookup_abandon(struct lookup *lookup) {
    if (lookup->status != SL_EAGAIN) {
        lookup_free(lookup);
        return;
    }
    lookup->endpoint = NULL;
    uv_cancel((uv_req_t *)&lookup->request);
}
