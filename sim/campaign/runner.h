/* Makes a campaign's runs, in whichever process it finds itself, and tells of them in frames. */
#ifndef SUBLOOP_CAMPAIGN_RUNNER_H
#define SUBLOOP_CAMPAIGN_RUNNER_H

#include <time.h>

#include "campaign/campaign.h"
#include "campaign/frames.h"

/* A few milliseconds coarse, and so cheap enough to read after every run. */
static inline sl_time coarse_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return SL_SECONDS(now.tv_sec) + now.tv_nsec;
}

/* Runs from index `first` to just before `end`: at least one, but no more once `until` has come. */
struct request {
    uint64_t first, end;
    sl_time until;
};

enum activity {
    BETWEEN_RUNS,
    IN_A_RUN,
    DYING
};

/* What a parent can see of its child at any moment. */
struct pulse {
    volatile uint64_t run; /* the index of the latest to start */
    volatile uint64_t steps;
    volatile sig_atomic_t activity;
    volatile sig_atomic_t barked; /* the parent's watchdog has sent its signal */
};

/* A run that its process will not outlive. */
struct death {
    enum finding kind;
    uint64_t detail;
    const char *words;
    bool hung;
    bool silent; /* only its parent could tell */
};

struct runner {
    struct subject *subject;
    const struct campaign_options *options;
    enum campaign_mode mode;
    struct frames frames; /* what it has to tell */
    struct pulse *pulse;

    struct trial trial;
    struct trace *traces[2];
    const struct telling *telling; /* of the run in progress, or NULL */

    struct fuzzer *fuzzer;
    struct explorer *explorer;
    struct chooser *next_to_explore;
    struct batch_end batch;

    /* What it has told of already. The campaign has heard all of this and more. */
    struct distinct sets[SET_KINDS];
    size_t outcomes_listed;
    struct id_table signatures;
    finding_set findings;

    struct pulse own_pulse;
};

struct runner *runner_new(struct subject *subject, const struct campaign_options *options,
                          enum campaign_mode mode);
void runner_free(struct runner *runner);

/* One batch, which runner_end_batch then ends. */
void runner_serve(struct runner *runner, const struct request *request);
/* One run that counts for nothing: a FRAME_NOTE. */
void runner_attempt(struct runner *runner, struct chooser *chooser);

/* Ends the batch in `frames` with this run. It allocates only as `frames` does. */
void batch_end_in_death(struct frames *frames, struct batch_end *batch,
                        const struct subject *subject, const struct death *death,
                        struct part decisions);
/* The same for the run in progress. */
void runner_dies(struct runner *runner, const struct death *death);

/* The steps of a batch, for telling.c. `trace` is 0 or 1. */
void runner_begin_batch(struct runner *runner, uint64_t first);
struct trace *runner_trace(struct runner *runner, size_t trace);
/* `words` are for nondeterminism, or NULL. */
void runner_count(struct runner *runner, const struct verdict *verdict, const char *words);
void runner_end_batch(struct runner *runner);

#endif
