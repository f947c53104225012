/* A hash of every event of a run with its time. It leaves out places, and values so large that they
 * may be addresses, so it depends on no process, compiler, platform, path or layout of a file. */
#ifndef SUBLOOP_CHECK_DIGEST_H
#define SUBLOOP_CHECK_DIGEST_H

#include <subloop/trace.h>

/* Folds an event into a digest, which starts at 0. */
uint64_t digest_add(uint64_t digest, const sl_trace_event *event);

/* For simulated runs that need no trace: zeroes *digest, and folds each event into it. */
sl_observer digest_observer(uint64_t *digest);

#endif
