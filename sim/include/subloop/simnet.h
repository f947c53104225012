/* The network that subloop/net.h runs on under the simulator. Each run starts with a perfect one,
 * with a single host, "localhost", on which every loop lives. Each delay and fault is a decision of
 * the run, so it is searched, shrunk and replayed like the order of threads.
 *
 * Call these in a simulated run. On real threads they give SL_EUNSUPPORTED, and for a host that was
 * never added, SL_ENOHOST. */
#ifndef SUBLOOP_SIMNET_H
#define SUBLOOP_SIMNET_H

#include <subloop/net.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SL_SIMNET_SHORT_READS = 1,  /* a read gives only a part of what has arrived */
    SL_SIMNET_SHORT_WRITES = 2, /* a write sends a part, and has to wait before the rest */
    SL_SIMNET_REFUSALS = 4,     /* a connect fails with SL_EREFUSED, though someone listens */
    SL_SIMNET_RESETS = 8,       /* a write resets the connection, and what is on its way is lost */
    SL_SIMNET_STALLS = 16,      /* a look-up, connect or write is held up, with all that follows */
    SL_SIMNET_FAILED_LOOKUPS = 32, /* a known name gives SL_ENOHOST */
    SL_SIMNET_ALL_FAULTS = 63
};

/* Zeroed, it is a perfect network. */
typedef struct sl_simnet_conditions {
    /* One way, chosen anew for each look-up, connect, write and close. Bytes keep their order. */
    sl_duration min_latency, max_latency; /* a maximum of 0 is the minimum */
    size_t window;     /* bytes written and not yet read, at which a writer waits: 64 KiB */
    unsigned faults;   /* those that the search may inject */
    unsigned certain;  /* those that happen at every chance */
    sl_duration stall; /* how long one lasts: for ever */
} sl_simnet_conditions;

/* Adds a host, or another of its up to 16 addresses. Names then resolve to it, and any loop may
 * listen at the address. SL_EADDRINUSE if a host has it already. */
SL_API SL_MUST_CHECK int sl_simnet_add_host(const char *name, const char *numeric);
/* On a loop. Moves this loop to a host: from now on its connections come from there, and that is
 * where its loopback and wildcard addresses lead. */
SL_API SL_MUST_CHECK int sl_simnet_enter_host(const char *name);
/* Sets the conditions of later look-ups of a host and later connections to it, in both directions.
 * NULL stands for each host that has none of its own. */
SL_API SL_MUST_CHECK int sl_simnet_set(const char *host, const sl_simnet_conditions *conditions);

/* Cuts two hosts off from each other; with NULL for `other`, from all the rest. As in TCP nothing
 * is lost or reported: bytes wait for the heal, and a connect keeps trying for 127 seconds before
 * it gives SL_EUNREACHABLE. */
SL_API SL_MUST_CHECK int sl_simnet_partition(const char *host, const char *other);
/* Undoes the partition of these two; with NULL for `other`, every one that named `host`. */
SL_API SL_MUST_CHECK int sl_simnet_heal(const char *host, const char *other);
/* Resets every connection of a host, as its crash would. Its listeners stay. */
SL_API SL_MUST_CHECK int sl_simnet_reset_connections(const char *host);

#ifdef __cplusplus
}
#endif

#endif
