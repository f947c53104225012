#include "soak/round.h"

#include <stdio.h>
#include <stdlib.h>
#include <subloop/trace.h>

struct round the_round;

void require(bool condition, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "soak: it is not true that %s\n", what);
    _Exit(1);
}

static int run_home(void *home, sl_value *out) {
    sl_group group;
    (void)out;
    int status = sl_spawn(run_consumer, NULL, NULL, NULL);
    sl_group_enter(&group);
    for (unsigned i = 0; i < the_round.clients && status == SL_OK; i++)
        status = sl_group_spawn(&group, run_client, home, NULL, NULL);
    return sl_group_exit(&group, status);
}

static int wait_for_half(void) {
    int status = SL_OK;
    while (status == SL_OK && the_round.ledger.issued < the_round.ledger.capacity / 2)
        status = sl_sleep(SL_MICROSECONDS(200));
    return status;
}

static int run_main(void *arg, sl_value *out) {
    sl_future *homes[HOMES] = {NULL};
    (void)arg, (void)out;
    require(sl_queue_new(NULL, 2, &the_round.queue) == SL_OK &&
                sl_semaphore_new(NULL, PERMITS, &the_round.semaphore) == SL_OK,
            "a queue and a semaphore can be made");
    for (size_t i = 0; i < LOOPS; i++) {
        sl_loop *loop = sl_loop_current();
        require(i == 0 || sl_loop_start("sub", &loop) == SL_OK, "a loop can be started");
        the_round.loops[i] = loop;
    }
    for (size_t i = 0; i < HOMES; i++)
        require(sl_submit(the_round.loops[i], run_home, &the_round.loops[i], NULL, &homes[i]) ==
                    SL_OK,
                "clients can be started");
    require(!the_round.has_guest || pthread_create(&the_round.guest, NULL, run_guest, NULL) == 0,
            "a thread can be started");
    int status = the_round.ends_abruptly ? wait_for_half() : sl_gather(homes, HOMES, NULL);
    for (size_t i = 0; i < HOMES; i++)
        sl_future_release(homes[i]);
    the_round.is_over = true;
    return status;
}

static void note_unhandled(void *context, const char *name, int status) {
    (void)context, (void)name;
    require(status > 0 && (size_t)status <= the_round.ledger.capacity,
            "only the errors of work go unhandled");
    tally(&the_round.ledger.tickets[status - 1].unhandled);
}

static void finish(void *context) {
    sl_value item;
    (void)context;
    if (the_round.has_guest)
        pthread_join(the_round.guest, NULL);
    while (sl_queue_try_get(the_round.queue, &item) == SL_OK)
        receive_item(&item);
    sl_queue_free(the_round.queue);
    sl_semaphore_free(the_round.semaphore);
}

/* Or the run's last sweep would hide a destructor that was missed. */
static void refuse_leak(void *context, const sl_trace_event *event) {
    (void)context, (void)event;
    require(false, "every handle and value is released before the run ends");
}

void run_round(struct totals *totals) {
    static const sl_observer leaks = {SL_TRACE_BIT(SL_TRACE_LEAKED), refuse_leak, NULL};
    const sl_run_options options = {.workers = 2,
                                    .on_unhandled_error = note_unhandled,
                                    .on_finish = finish,
                                    .observer = &leaks,
                                    .detect_deadlock = !the_round.has_guest};
    the_round.is_over = false;
    the_round.stops = the_round.seeds_taken = 0;
    int status = sl_run(run_main, NULL, &options);
    require(status != SL_EDEADLOCK, "nobody is left waiting");
    require(status == SL_OK, "the run ends well");
    totals->stops += the_round.stops;
    ledger_audit(&the_round.ledger, !the_round.stop_one_in && !the_round.ends_abruptly, totals);
}
