/* Exhaustive search by source-DPOR with sleep sets (Abdulla, Aronis, Jonsson and Sagonas, 2014):
 *
 *     for (struct chooser *chooser; (chooser = explorer_next(explorer));)
 *         run the subject once under chooser;
 *     complete = explorer_gaps(explorer) == 0;
 *
 * All the runs are made in one process. Each is a whole run, to be judged like any other. */
#ifndef SUBLOOP_SEARCH_EXPLORER_H
#define SUBLOOP_SEARCH_EXPLORER_H

#include "virtual/chooser.h"

/* A zeroed field gives the default. */
struct explore_options {
    bool bounds_preemptions;
    unsigned max_preemptions; /* switches, in one run, away from a thread that could go on */
    bool inject_cancels;      /* also tries one cancel a run, at each wait of each task */
    bool unreduced;           /* tries every order, to check the reduction */
};

/* Why an outcome may have been missed. */
enum explore_gap {
    GAP_UNFINISHED, /* the caller stopped before explorer_next gave NULL */
    GAP_PREEMPTIONS,
    GAP_RANGE,
    GAP_JITTER,
    GAP_RANDOM,
    GAP_SPINNING,
    GAP_CUT_SHORT,
    GAP_NONDETERMINISM,
    GAP_KINDS
};

#define GAP_BIT(gap) (1U << (gap))

struct explorer;

struct explorer *explorer_new(const struct explore_options *options);
void explorer_free(struct explorer *explorer);

/* The chooser for the next run, or NULL when none is left. The chooser never halts a run. */
struct chooser *explorer_next(struct explorer *explorer);

/* The GAP_BIT of each reason so far. 0 means complete: no outcome can have been missed. */
unsigned explorer_gaps(const struct explorer *explorer);
/* A clause to follow "not complete: ", such as "a range of durations was only sampled". */
const char *explore_gap_text(enum explore_gap gap);

#endif
