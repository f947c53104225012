/* Waiting on the user's descriptors. They go into an epoll set of their own, and libuv watches
 * that. Given them directly it would make them non-blocking, allow each only one waiter, and abort
 * if one were closed meanwhile. */
#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "io/endpoint.h"

/* poll(2) and epoll(7) number their events alike. */
static uint32_t events_wanted_of(int fd, const struct pollfd *descriptors, size_t count) {
    uint32_t events = 0;
    for (size_t i = 0; i < count; i++) {
        if (descriptors[i].fd == fd)
            events |= (uint16_t)descriptors[i].events;
    }
    return events;
}

static int fill_set(int set, const struct pollfd *descriptors, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int fd = descriptors[i].fd;
        struct epoll_event event = {.events = (uint16_t)descriptors[i].events};
        /* EPERM is for a plain file, whose readiness never changes. */
        if (fd < 0 || epoll_ctl(set, EPOLL_CTL_ADD, fd, &event) == 0 || errno == EPERM)
            continue;
        event.events = events_wanted_of(fd, descriptors, count);
        if (errno != EEXIST || epoll_ctl(set, EPOLL_CTL_MOD, fd, &event) != 0)
            return status_of_errno(errno);
    }
    return SL_OK;
}

int descriptors_poll(struct thread *thread, struct channel *channel, struct pollfd *descriptors,
                     size_t count) {
    int ready = (int)TEMP_FAILURE_RETRY(poll(descriptors, count, 0));
    if (ready != 0)
        return ready > 0 ? SL_OK : status_of_errno(errno);

    /* After a signal for nothing the set is made anew, as it may hold what has since been closed.
     */
    if (channel->endpoint)
        endpoint_close(channel->endpoint);
    int set = epoll_create1(EPOLL_CLOEXEC);
    if (set < 0)
        return status_of_errno(errno);
    int status = endpoint_open(thread, channel, set);
    if (status == SL_OK)
        status = fill_set(set, descriptors, count);
    return status == SL_OK ? endpoint_await(channel->endpoint, IO_IN) : status;
}
