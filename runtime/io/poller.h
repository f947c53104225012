/* I/O on real threads. A loop gets a poller when it first uses I/O, which sets thread->io. From
 * then on it parks and is woken through these calls, all on its own thread unless they say not. */
#ifndef SUBLOOP_IO_POLLER_H
#define SUBLOOP_IO_POLLER_H

#include "seam/net.h"

/* Returns after a wake, at the deadline (CLOCK_MONOTONIC; INT64_MAX for none), or with I/O. True if
 * I/O jobs are now ready. A wake that came earlier is not lost. */
bool poller_wait(struct thread *thread, int64_t monotonic_deadline_ns);
/* Any thread, but never racing poller_close. `io` is the loop's thread->io. */
void poller_wake(void *io);
/* The backend's collect_io. */
void poller_collect(struct thread *thread, struct link *ready, bool timers_due);
/* The backend's close_io: closes the loop's sockets and clears thread->io. It is owed for an
 * abandoned thread too, before the run's heap goes; any thread may call it then. */
void poller_close(struct thread *thread);
/* Whether something from outside could still wake this loop, so that it is not deadlocked. */
bool poller_has_waiters(struct thread *thread);

extern const struct net_backend real_network;

#endif
