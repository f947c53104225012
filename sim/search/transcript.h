/* What a chooser did in one run, kept in shared memory so that it outlives a child that crashes. */
#ifndef SUBLOOP_SEARCH_TRANSCRIPT_H
#define SUBLOOP_SEARCH_TRANSCRIPT_H

#include "search/move.h"
#include "search/plain.h"
#include "search/roster.h"
#include "search/shrink.h"

struct transcript_line {
    int64_t value, low; /* of a choice */
    uint32_t thread;    /* index */
    uint8_t kind;       /* enum choice_kind, or DECISION_THREAD for a step */
    uint8_t verb;
    bool preempts;
};

struct transcript_thread {
    sl_id id;
    struct roster_name name;
};

/* Moves past `capacity` are only summed, so whoever makes them must make them plain. */
struct transcript {
    size_t capacity, count;
    size_t needed; /* lines; all the moves after them were plain */
    struct move_sum sum;
    struct shrink_size size;
    bool cut; /* it was full when a move that was not plain was wanted */
    uint32_t thread_count;
    struct transcript_thread threads[SIM_MAX_THREADS];
    struct transcript_line lines[];
};

struct transcript *transcript_new(size_t capacity);
void transcript_free(struct transcript *transcript);
void transcript_clear(struct transcript *transcript);

/* Each notes a move and returns it: the one wanted or, once the transcript is full, the plain one.
 * A step also advances `pace`. */
struct sim_thread *transcript_step(struct transcript *transcript, const struct simulator *sim,
                                   struct pace *pace, struct sim_thread *wanted);
int64_t transcript_value(struct transcript *transcript, const struct simulator *sim,
                         const struct choice *choice, int64_t wanted);

struct schedule *transcript_schedule(const struct transcript *transcript);

#endif
