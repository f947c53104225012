/* What is tested: a compiled scenario or a C test. Search, shrinking, campaigns and reports know
 * no more of either than this. */
#ifndef SUBLOOP_TRIAL_SUBJECT_H
#define SUBLOOP_TRIAL_SUBJECT_H

#include <jansson.h>
#include <stdio.h>

#include "check/digest.h"
#include "check/finding.h"
#include "virtual/simulator.h"

/* What the subject makes of one run. It starts zeroed. */
struct conclusion {
    uint64_t outcome;       /* a hash: equal outcomes give equal hashes, in any process */
    unsigned broken_rule;   /* 0, or which `always` or `never` failed first, from 1 */
    finding_set findings;   /* those that only the subject can see */
    const char *file_error; /* "file:line:column: cause", if the run showed the subject invalid */
};

struct subject {
    const char *name; /* the file's path, or the test's name */
    struct sim_settings settings;
    enum digest_values values;
    finding_set expected_findings; /* these fail no run, and each must occur in some */
    bool counts_outcomes;          /* then there must be exactly expected_outcomes */
    size_t expected_outcomes;

    /* Before each run, on either backend. `program` is zeroed. An observer that it is given is told
     * of events along with the caller's. */
    void (*prepare)(struct subject *subject, struct program *program, bool real_threads);
    /* After each run. With `cancel_injected`, rules about outcomes are not judged. */
    void (*conclude)(struct subject *subject, struct sim_ending ending, bool cancel_injected,
                     struct conclusion *conclusion);

    /* These three speak of the latest run, until the next `prepare`. */
    json_t *(*outcome_json)(struct subject *subject); /* new: {"end", "log", "states"} */
    /* Each broken rule: its file and line, and expected beside actual. Optional. */
    void (*explain_broken_rules)(struct subject *subject, FILE *out);
    /* The word for a positive status. Optional. */
    const char *(*error_name)(struct subject *subject, int status);

    /* Tallies that `conclude` and the runs add to: steps and branches reached, and each `sometimes`
     * met. Campaigns sum them over workers and shards, then put the sums back here. */
    uint64_t *counters;
    size_t counter_count;
    /* From the counters: writes each `sometimes` that no run met, and returns how many. Optional.
     */
    size_t (*explain_unmet)(struct subject *subject, FILE *out);
};

#endif
