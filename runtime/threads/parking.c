#include "threads/parking.h"

enum guard {
    UNLOCKED,
    LOCKED,
    CONTENDED
};

#ifndef PARKING_LOCK_SPINS
#define PARKING_LOCK_SPINS 100 /* a bracket lasts a few dozen instructions */
#endif

static bool try_lock(struct shared *object) {
    uint32_t unlocked = UNLOCKED;
    return atomic_compare_exchange_strong(&object->guard, &unlocked, LOCKED);
}

static COLD void lock_slowly(struct shared *object) {
    for (int spins = 0; spins < PARKING_LOCK_SPINS; spins++) {
        system_relax();
        if (atomic_load(&object->guard) == UNLOCKED && try_lock(object))
            return;
    }
    while (atomic_exchange(&object->guard, CONTENDED) != UNLOCKED)
        system_futex_wait(&object->guard, CONTENDED, INT64_MAX);
}

void parking_lock(struct shared *object) {
    if (UNLIKELY(!try_lock(object)))
        lock_slowly(object);
}

static void unlock(struct shared *object) {
    if (UNLIKELY(atomic_exchange(&object->guard, UNLOCKED) == CONTENDED))
        system_futex_wake(&object->guard);
}

static void remove_waiter(struct shared *object, struct parker *parker) {
    if (object->waiters == parker)
        object->waiters = parker->next == parker ? NULL : parker->next;
    parker->previous->next = parker->next;
    parker->next->previous = parker->previous;
    parker->next = NULL;
    if (parker->is_counted_stuck)
        system_unstuck(parker);
}

/* The caller has counted itself among the wakers. */
static void wake(struct parker *parker) {
    uint32_t state = atomic_exchange(&parker->state, PARKER_AWAKE);
    if (state == PARKER_ON_FUTEX)
        system_futex_wake(&parker->state);
    else if (state == PARKER_IN_POLLER)
        system_wake_poller(parker->poller);
    atomic_fetch_sub(&parker->wakers, 1);
}

void parking_unlock(struct shared *object) {
    struct parker *oldest = object->waiters;
    if (LIKELY(!oldest) || !shared_is_open(object)) {
        unlock(object);
        return;
    }
    remove_waiter(object, oldest);
    atomic_fetch_add(&oldest->wakers, 1);
    /* First, or on one core the woken thread would run straight into the lock. */
    unlock(object);
    wake(oldest);
}

void parking_enlist(struct shared *object, struct parker *parker, enum parker_state how) {
    struct parker *oldest = object->waiters;
    if (!oldest)
        object->waiters = oldest = parker->previous = parker;
    parker->next = oldest;
    parker->previous = oldest->previous;
    parker->previous->next = parker;
    oldest->previous = parker;
    atomic_store(&parker->state, how);
    unlock(object);
}

void parking_delist(struct shared *object, struct parker *parker) {
    atomic_store(&parker->state, PARKER_AWAKE);
    parking_lock(object);
    if (parker->next)
        remove_waiter(object, parker);
}

void parker_interrupt(struct parker *parker) {
    atomic_fetch_add(&parker->wakers, 1);
    wake(parker);
}

void parker_outlast_wakers(struct parker *parker) {
    while (atomic_load(&parker->wakers))
        system_yield();
}
