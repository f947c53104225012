/* Who waits for whom at the end of a run that got stuck. Nodes are the cast's numbers. */
#ifndef SUBLOOP_REPORT_WAITS_H
#define SUBLOOP_REPORT_WAITS_H

#include "report/cast.h"

enum bond {
    BOND_WAITS,      /* a task or thread, for what it named */
    BOND_NEEDS_LOOP, /* a task or loop future, for a loop that is blocked */
    BOND_HELD_BY,    /* a lock by its holder, or a blocked loop by its task */
    BOND_COMES_FROM, /* a future, from its source or from the thread that runs its job */
    BOND_QUEUED,     /* a job, behind the threads of the executor */
    BOND_OUTLASTS    /* a loop or the program ends only after its tasks and threads */
};

struct edge {
    uint32_t to;
    uint32_t next; /* from the same node; 0 ends the list */
    enum bond bond;
};

struct node {
    const sl_trace_event *stuck; /* the first of a task or thread */
    uint32_t first_edge, last_edge;
    uint32_t next_in_cycle; /* the edge along which the cycle leaves it, or 0 */
};

struct waits {
    const struct cast *cast;
    struct node *nodes;
    struct edge *edges; /* from 1 */
    size_t edge_count, edge_capacity;
    uint32_t cycle; /* a node on one cycle, or 0 */
};

void waits_init(struct waits *waits, const struct cast *cast, const struct trace *trace);
void waits_destroy(struct waits *waits);

#endif
