/* One judged run of a subject: simulated under a chooser, or on real threads. */
#ifndef SUBLOOP_TRIAL_TRIAL_H
#define SUBLOOP_TRIAL_TRIAL_H

#include "check/checker.h"
#include "check/trace.h"
#include "trial/subject.h"

struct verdict {
    struct sim_ending ending;
    uint64_t outcome;     /* the subject's hash of it */
    finding_set findings; /* the checker's and the subject's */
    finding_set failing;  /* those of them that fail the run */
    unsigned broken_rule; /* 0, or which `always` or `never` failed first, from 1 */
    /* 0 if the run passed. Runs that fail in the same way have the same one, in any process. */
    uint64_t signature;
    uint64_t edge_cases; /* bit N is sl_edge_case N */
    bool cancel_injected;
    /* The chooser gave the run up. It has no outcome and no findings, and it did not fail. */
    bool abandoned;
    /* The run showed the subject to be invalid. It has no outcome, and its signature is not 0. The
     * text is the subject's, and lasts until its next run. */
    const char *file_error;
};

/* What runs of one subject reuse. It must not move once it is set up. */
struct trial {
    struct subject *subject;
    struct simulator *sim; /* sim->decisions are those of the latest simulated run */

    /* These may be changed between runs. */
    finding_set denied;          /* kinds that fail a run, beside FINDINGS_THAT_FAIL */
    const sl_observer *observer; /* NULL, or one more to tell of events, such as a digest's */

    struct checker checker;
};

void trial_init(struct trial *trial, struct subject *subject, finding_set denied);
void trial_destroy(struct trial *trial);

/* One simulated run. Once warm, it allocates nothing. */
void trial_run(struct trial *trial, struct chooser *chooser, struct verdict *verdict);
/* The same, and `trace` is emptied and then gets every event. */
void trial_run_traced(struct trial *trial, struct chooser *chooser, struct trace *trace,
                      struct verdict *verdict);

/* Zeroed, it gives the defaults. */
struct real_run {
    double time_scale;   /* 0 leaves the subject's own */
    struct trace *trace; /* NULL, or it is emptied and gets every event */
    /* Stands in for sl_run, such as to record the run. */
    int (*run)(void *context, const struct program *program);
    void *context;
};

/* One run on real threads, with deadlocks detected. */
void trial_run_on_threads(struct trial *trial, const struct real_run *real,
                          struct verdict *verdict);

/* Adds a finding that neither the checker nor the subject could see, such as a crash. Unless it is
 * expected, the run then fails by it. Unequal `detail`s tell such failures apart. */
void trial_add_finding(const struct subject *subject, struct verdict *verdict, enum finding kind,
                       uint64_t detail);

#endif
