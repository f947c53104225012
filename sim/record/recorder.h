/* Runs a program on real threads, and records the run. */
#ifndef SUBLOOP_RECORD_RECORDER_H
#define SUBLOOP_RECORD_RECORDER_H

#include "record/recording.h"
#include "seam/seam.h"

/* Starts zeroed. After a run exactly one of the two is set. */
struct recorder {
    struct recording *recording; /* the caller's to free */
    const char *refusal; /* a constant: "the run cannot be recorded: it used real sockets ..." */
};

/* sl_run, with a struct recorder: it fits `run` and `context` of struct real_run. A run that cannot
 * be recorded still goes on to its end. */
int recorder_run(void *recorder, const struct program *program);

#endif
