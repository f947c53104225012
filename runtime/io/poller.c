#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "io/endpoint.h"

enum {
    POLL_BUDGET_NS = 50000, /* a busy loop looks for I/O this often */
    FRESH_ITERATIONS = 2,   /* but not in the two after a wait: for its jobs, and for their tasks */
    LIBUV_DESCRIPTORS = 6   /* what the first uv_loop_init opens */
};

static void alarm_rings(uv_poll_t *handle, int status, int events) {
    (void)status;
    (void)events;
    struct alarm *alarm = CONTAINER_OF(handle, struct alarm, handle);
    eventfd_t count;
    if (eventfd_read(alarm->fd, &count) == 0)
        alarm->rang = true;
}

static int alarm_start(struct poller *poller, struct alarm *alarm) {
    int error = uv_poll_init(&poller->uv, &alarm->handle, alarm->fd);
    if (error)
        return error;
    alarm->handle.data = poller;
    return uv_poll_start(&alarm->handle, UV_READABLE, alarm_rings);
}

/* Short of descriptors, uv_loop_init leaks one or aborts the process, so look first. */
static int check_spare_descriptors(int model) {
    int spare[LIBUV_DESCRIPTORS];
    int count = 0;
    while (count < LIBUV_DESCRIPTORS && (spare[count] = fcntl(model, F_DUPFD_CLOEXEC, 0)) >= 0)
        count++;
    int error = count < LIBUV_DESCRIPTORS ? -errno : 0;
    while (count > 0)
        close(spare[--count]);
    return error;
}

static void close_libuv(struct poller *poller) {
    if (poller->wake.handle.data)
        uv_close((uv_handle_t *)&poller->wake.handle, NULL);
    if (poller->timer.handle.data)
        uv_close((uv_handle_t *)&poller->timer.handle, NULL);
    uv_run(&poller->uv, UV_RUN_DEFAULT); /* also waits for look-ups that have begun */
    uv_loop_close(&poller->uv);
}

static void poller_free(struct poller *poller) {
    if (poller->wake.fd >= 0)
        close(poller->wake.fd);
    if (poller->timer.fd >= 0)
        close(poller->timer.fd);
    free(poller);
}

/* Returns a libuv code. */
static int poller_start(struct poller *poller) {
    poller->wake.fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (poller->wake.fd < 0)
        return -errno;
    poller->timer.fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (poller->timer.fd < 0)
        return -errno;
    int error = check_spare_descriptors(poller->wake.fd);
    if (!error)
        error = uv_loop_init(&poller->uv);
    if (error)
        return error;
    error = alarm_start(poller, &poller->wake);
    if (!error)
        error = alarm_start(poller, &poller->timer);
    if (error)
        close_libuv(poller);
    return error;
}

int poller_of(struct thread *thread, struct poller **out) {
    *out = thread->io;
    if (*out)
        return SL_OK;
    struct poller *poller = calloc(1, sizeof *poller);
    if (!poller)
        return SL_ENOMEM;
    poller->timer.fd = -1;
    poller->timer_ns = INT64_MAX;
    list_init(&poller->ready);
    list_init(&poller->attached);
    int error = poller_start(poller);
    if (error) {
        poller_free(poller);
        return status_of_errno(-error);
    }
    thread->io_deadline = SL_FOREVER;
    thread->io = *out = poller;
    return SL_OK;
}

void poller_close(struct thread *thread) {
    struct poller *poller = thread->io;
    while (!list_is_empty(&poller->attached))
        endpoint_close(CONTAINER_OF(poller->attached.next, struct endpoint, link));
    if (poller->interrupts)
        interrupts_close(poller->interrupts);
    close_libuv(poller);
    poller_free(poller);
    thread->io = NULL;
}

/* Setting the timer is slow, so one that will ring too early is left to do so. */
static void ring_by(struct poller *poller, int64_t deadline_ns) {
    if (deadline_ns >= poller->timer_ns)
        return;
    int64_t at_ns = deadline_ns > 0 ? deadline_ns : 1; /* 0 would turn it off */
    struct itimerspec setting = {.it_value = {at_ns / SL_SECONDS(1), at_ns % SL_SECONDS(1)}};
    timerfd_settime(poller->timer.fd, TFD_TIMER_ABSTIME, &setting, NULL);
    poller->timer_ns = deadline_ns;
}

bool poller_wait(struct thread *thread, int64_t monotonic_deadline_ns) {
    struct poller *poller = thread->io;
    while (list_is_empty(&poller->ready) && !poller->wake.rang) {
        if (poller->timer.rang) {
            bool due = poller->timer_ns >= monotonic_deadline_ns;
            poller->timer.rang = false;
            poller->timer_ns = INT64_MAX;
            if (due)
                break;
        }
        ring_by(poller, monotonic_deadline_ns);
        uv_run(&poller->uv, UV_RUN_ONCE);
        poller->fresh_for = FRESH_ITERATIONS;
    }
    poller->wake.rang = false;
    return !list_is_empty(&poller->ready);
}

void poller_wake(void *io) {
    const struct poller *poller = io;
    eventfd_write(poller->wake.fd, 1);
}

void poller_collect(struct thread *thread, struct link *ready, bool timers_due) {
    struct poller *poller = thread->io;
    if (poller->fresh_for > 0 && !timers_due) {
        poller->fresh_for--;
    } else {
        uint64_t now_ns = uv_hrtime();
        if (timers_due || now_ns - poller->polled_ns >= POLL_BUDGET_NS) {
            uv_run(&poller->uv, UV_RUN_NOWAIT);
            poller->polled_ns = now_ns;
        }
    }
    list_splice(ready, &poller->ready);
}

bool poller_has_waiters(struct thread *thread) {
    const struct poller *poller = thread->io;
    return poller->base.waiters > 0 || poller->interrupts;
}
