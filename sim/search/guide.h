/* Two forgiving choosers that write a transcript. Whatever they are given, they make a whole run,
 * and go on plainly where it has nothing to say. */
#ifndef SUBLOOP_SEARCH_GUIDE_H
#define SUBLOOP_SEARCH_GUIDE_H

#include "search/transcript.h"

/* Makes the decisions again. Returns NULL if the wanted thing does not happen. */
struct transcript *transcribe(const struct decision *decisions, size_t count,
                              struct attempt attempt, uint64_t *attempts);

/* A change to one line of an earlier run. A thread's Nth step, and its Nth choice of each kind, go
 * by the Nth such line of that thread, so the rest keeps its meaning when one part moves. */
struct hint {
    /* A step: its rank. When the thread changes, it is to the one whose next step ranks lowest, and
     * among equals the plainest. A choice: how far above the lowest answer. */
    uint64_t amount;
    bool yields; /* after this step the thread may change, though it could go on */
    size_t next; /* the guide's: the thread's next line of this kind */
};

#define RANK_PLAIN (UINT64_MAX - 1) /* of the plain end of a run, and of steps with no line */
#define RANK_LAST UINT64_MAX

struct guide;

struct guide *guide_new(void);
void guide_free(struct guide *guide);
/* Returns a hint for each line of `base`, set to repeat it. Steps are ranked by twice their line
 * number, which leaves room between them. The hints last until the next call. */
struct hint *guide_start(struct guide *guide, const struct transcript *base);
/* Runs by the hints, and returns whether the wanted thing happened. */
bool guide_run(struct guide *guide, struct attempt attempt, struct transcript *out);

#endif
