/* Brackets on real threads: the lock of a shared object, sleeping until it opens, and waking. This
 * is what the simulator cannot see, so it is small, and every atomic in it is sequentially
 * consistent. It reaches the system only through the functions at the end. */
#ifndef SUBLOOP_THREADS_PARKING_H
#define SUBLOOP_THREADS_PARKING_H

#include "seam/seam.h"

enum parker_state {
    PARKER_AWAKE,
    PARKER_ON_FUTEX,
    PARKER_IN_POLLER
};

/* One thread's means of sleeping. Zeroed, it is awake. */
struct parker {
    _Atomic uint32_t state;
    _Atomic uint32_t wakers; /* threads that may still touch this, or its poller */

    /* Under the lock of the object that it waits for. */
    struct parker *next, *previous; /* in a ring; NULL while it is in none */
    bool is_counted_stuck;

    void *poller; /* set before it first sleeps there; cleared once it has outlasted wakers */
};

void parking_lock(struct shared *object);
/* Unlocks, and if the object is open wakes its oldest waiter, whose own unlock wakes the next. */
void parking_unlock(struct shared *object);

/* With the lock held: joins the object's waiters and unlocks. From here on a wake is not lost. */
void parking_enlist(struct shared *object, struct parker *parker, enum parker_state how);
/* After sleeping, for whatever reason: locks, and leaves the waiters if it is still among them. */
void parking_delist(struct shared *object, struct parker *parker);

/* From any thread, while the parker is known to exist. */
void parker_interrupt(struct parker *parker);
/* On its own thread, awake: returns once the parker or its poller may be freed. */
void parker_outlast_wakers(struct parker *parker);

/* ---- What parking.c needs ---- */

/* Returns when woken, at the deadline (CLOCK_MONOTONIC), if *word is not `expected`, or for no
 * reason. */
void system_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns);
/* Wakes one. The word may have been freed. */
void system_futex_wake(_Atomic uint32_t *word);
void system_wake_poller(void *poller);
void system_yield(void);
/* The hint that a spinning thread gives the processor. */
void system_relax(void);
/* A parker with `is_counted_stuck` is being woken. */
void system_unstuck(struct parker *parker);

#endif
