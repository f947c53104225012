/* What a loaded scenario holds. */
#ifndef SUBLOOP_SCENARIO_LOADED_H
#define SUBLOOP_SCENARIO_LOADED_H

#include "scenario/expect.h"

struct scenario {
    struct subject subject;
    struct document document;
    struct code code;
    struct expectation expectation;
    struct run run;
    json_t *schedule;
    double time_scale;
    bool real_timing;
    int halted; /* of the latest run */
    bool was_judged;
};

/* Equal for trees that differ only in form and, if `skipped` is given, in those top keys. */
uint64_t node_hash(const struct node *node, const char *const *skipped);

#endif
