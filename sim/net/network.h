/* The simulated network, as the simulator sees it. It makes sim->network when a run first uses it,
 * and sets thread->io when a loop does. */
#ifndef SUBLOOP_NET_NETWORK_H
#define SUBLOOP_NET_NETWORK_H

#include "seam/net.h"

struct network;

extern const struct net_backend virtual_network;

/* The backend's collect_io. It reads what other threads posted under thread->inbox, so it must be
 * part of the OP_TAKE step, also of one that timed out. */
void network_collect_io(struct thread *thread, struct link *ready, bool timers_due);
/* The backend's close_io. It has choice points. Not owed for an abandoned thread. */
void network_close_io(struct thread *thread);

/* After each run, when sl_seam_close has returned: forgets all, but keeps the memory. */
void network_reset(struct network *network);
/* Accepts NULL. */
void network_free(struct network *network);

#endif
