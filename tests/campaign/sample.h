/* A subject made of one task function, whose outcome is the number that it leaves in `answer`. */
#ifndef SUBLOOP_TESTS_CAMPAIGN_SAMPLE_H
#define SUBLOOP_TESTS_CAMPAIGN_SAMPLE_H

#include "campaign/campaign.h"
#include "support/support.h"

struct sample {
    struct subject subject;
    struct campaign_hooks hooks;
    struct campaign_options options;
    struct campaign_result result;
    sl_task_fn main; /* its argument is the sample */
    int64_t answer;
    uint64_t counters[2]; /* runs, and odd answers; a `sometimes` wants one of those */
};

/* Failures go to a new scratch folder. */
void sample_init(struct sample *sample, sl_task_fn main);
/* Each frees the last result, and zeroes the counters. */
void sample_fuzz(struct sample *sample);
void sample_explore(struct sample *sample);
void sample_replay(struct sample *sample, const char *saved);
void sample_free(struct sample *sample);

/* Fails the run with an assertion on this line, which must be below 100. */
void fail_at(unsigned line);
/* Three threads each append their digit to the answer, twice: 90 outcomes. */
int append_digits(void *sample, sl_value *out);

/* The line of --json, with no time in it. */
const char *timeless_json(const struct campaign_result *result);

#endif
