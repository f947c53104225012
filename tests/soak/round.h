/* One sl_run in which clients on two loops, and a thread of our own, send work to four loops. */
#ifndef SUBLOOP_TESTS_SOAK_ROUND_H
#define SUBLOOP_TESTS_SOAK_ROUND_H

#include <pthread.h>

#include "soak/ledger.h"

enum {
    HOMES = 2, /* loops with clients, which last the whole round */
    LOOPS = 4,
    PERMITS = 2
};

struct round {
    /* Its plan. */
    uint64_t seed;
    unsigned clients;     /* on each home. With few, threads park all the time */
    unsigned stop_one_in; /* operations also replace a loop; 0 for never */
    bool ends_abruptly;   /* the main task returns with work in flight */
    bool has_guest;
    int quiet_descriptor; /* never readable: polling it makes a loop park in its poller */

    struct ledger ledger;
    sl_loop *_Atomic loops[LOOPS];
    sl_queue *queue;
    sl_semaphore *semaphore;
    _Atomic unsigned holders;
    _Atomic uint64_t seeds_taken, stops;
    _Atomic bool is_over; /* the main task has returned */
    pthread_t guest;
};

extern struct round the_round;

/* Ends the program unless it holds. */
void require(bool condition, const char *what);

/* ---- operations.c ---- */

/* Each goes on until the tickets run out or it is cancelled. */
int run_client(void *home, sl_value *out);
void *run_guest(void *arg);
/* Gets items until it is cancelled. */
int run_consumer(void *arg, sl_value *out);
void receive_item(sl_value *item);

/* ---- round.c ---- */

/* Runs the_round as planned, and audits it. */
void run_round(struct totals *totals);

#endif
