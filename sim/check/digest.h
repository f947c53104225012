/* A hash of every event of a run with its time. It leaves out places and addresses, so it depends
 * on no process, compiler, platform, path or layout of a file. */
#ifndef SUBLOOP_CHECK_DIGEST_H
#define SUBLOOP_CHECK_DIGEST_H

#include <subloop/trace.h>

enum digest_values {
    VALUES_MAY_BE_ADDRESSES, /* as in C: all large ones count alike */
    VALUES_ARE_NUMBERS
};

/* Folds an event into a digest, which starts at 0. */
uint64_t digest_add(uint64_t digest, const sl_trace_event *event, enum digest_values values);

#endif
