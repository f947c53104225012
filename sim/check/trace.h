/* The events of one run, kept for reports. It owns copies of their text and places. */
#ifndef SUBLOOP_CHECK_TRACE_H
#define SUBLOOP_CHECK_TRACE_H

#include "check/digest.h"

/* A trace keeps every event up to this many. Then, up to twice as many, it keeps those that the log
 * and findings are made from; then, up to three times as many, only findings. Text counts as one
 * more event for each TRACE_TEXT_PER_EVENT bytes. */
#define TRACE_DEFAULT_LIMIT 1000000
#define TRACE_TEXT_PER_EVENT 64

struct trace {
    sl_observer observer; /* give this to the program; it is safe on real threads */
    size_t limit;         /* may be changed before a run, like the next */
    enum digest_values values;

    /* Read these once no thread runs. */
    sl_trace_event *events; /* in order; time never goes back */
    size_t count;
    size_t whole_count; /* nothing is missing among this many first events */
    uint64_t dropped;   /* how many were left out */
    bool lacks_causes;  /* some of those were for the log or for findings */
    uint64_t digest;    /* of all events, kept or not: see digest.h */
    sl_time end;        /* of the last event, kept or not */
};

struct trace *trace_new(void);
/* Empties it for another run. */
void trace_reset(struct trace *trace);
void trace_free(struct trace *trace);

/* The index of the first event that differs, which is one trace's `count` if it just stops short;
 * or SIZE_MAX if what they kept is the same. */
size_t trace_first_difference(const struct trace *first, const struct trace *second);

#endif
