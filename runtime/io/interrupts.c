/* SIGINT and SIGTERM stop a loop. Signals are the whole process's, so there is one such loop. */
#include <signal.h>

#include "io/endpoint.h"

static const int signal_numbers[] = {SIGINT, SIGTERM};

struct interrupts {
    struct job stop;
    bool stopping;
    struct poller *poller;
    size_t count, closing;
    struct watched_signal {
        uv_signal_t handle;
        int number;
        struct sigaction before;
    } signals[COUNT_OF(signal_numbers)];
};

static atomic_bool taken;
static struct interrupts the_interrupts;

static void stop_loop(struct thread *thread, struct job *job) {
    (void)job;
    the_interrupts.stopping = sl_loop_stop(thread->loop) == SL_OK;
}

static void on_signal(uv_signal_t *handle, int number) {
    (void)number;
    struct interrupts *interrupts = handle->data;
    if (!interrupts->stopping)
        list_append(&interrupts->poller->ready, &interrupts->stop.link);
    interrupts->stopping = true;
}

/* One-shot, so that the system resets the handler and a repeat works on a loop that is stuck. */
static void watch_signal(struct interrupts *interrupts, int number) {
    struct watched_signal *watched = &interrupts->signals[interrupts->count];
    sigaction(number, NULL, &watched->before);
    if (watched->before.sa_handler == SIG_IGN)
        return;
    /* Neither can fail: the loop has its pipe already, and the signal is a valid one. */
    uv_signal_init(&interrupts->poller->uv, &watched->handle);
    uv_signal_start_oneshot(&watched->handle, on_signal, number);
    watched->handle.data = interrupts;
    watched->number = number;
    interrupts->count++;
}

int interrupts_watch(struct thread *thread) {
    struct poller *poller;
    int status = poller_of(thread, &poller);
    if (status != SL_OK || poller->interrupts)
        return status;
    if (atomic_exchange(&taken, true))
        return SL_ESTATE;
    the_interrupts = (struct interrupts){.stop.run = stop_loop, .poller = poller};
    poller->interrupts = &the_interrupts;
    for (size_t i = 0; i < COUNT_OF(signal_numbers); i++)
        watch_signal(&the_interrupts, signal_numbers[i]);
    return SL_OK;
}

static void on_closed(uv_handle_t *handle) {
    struct interrupts *interrupts = handle->data;
    interrupts->closing--;
}

void interrupts_close(struct interrupts *interrupts) {
    interrupts->closing = interrupts->count;
    for (size_t i = 0; i < interrupts->count; i++) {
        struct watched_signal *watched = &interrupts->signals[i];
        uv_close((uv_handle_t *)&watched->handle, on_closed);
        sigaction(watched->number, &watched->before, NULL);
    }
    while (interrupts->closing > 0)
        uv_run(&interrupts->poller->uv, UV_RUN_NOWAIT);
    atomic_store(&taken, false);
}
