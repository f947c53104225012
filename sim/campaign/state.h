/* A campaign in progress, as its parts share it. */
#ifndef SUBLOOP_CAMPAIGN_STATE_H
#define SUBLOOP_CAMPAIGN_STATE_H

#include "campaign/child.h"

/* The longest that a batch goes on, and so about how soon an interrupt is obeyed. */
#define BATCH_TIME SL_MILLISECONDS(100)

struct campaign {
    struct subject *subject;
    const struct campaign_options *options;
    struct campaign_result *result;
    struct runner *runner; /* each child gets a copy */
    bool isolated;         /* no run may be made in this process */
    bool saves_failures;
    sl_duration watchdog;

    uint64_t run_limit;
    sl_time started, deadline; /* by coarse_now */
    bool over;                 /* no further batch counts */
    uint64_t *counter_sums;
    finding_set explained;
    double exact_start;
    double seconds_aside; /* spent on shrinking and saving */
    sl_time progress_due;
    bool progress_shown;
};

static inline bool campaign_interrupted(const struct campaign *campaign) {
    return campaign->options->interrupted && *campaign->options->interrupted;
}

/* Whether another batch may start. */
static inline bool campaign_goes_on(const struct campaign *campaign) {
    return !campaign->over && !campaign->result->error && !campaign_interrupted(campaign) &&
           coarse_now() < campaign->deadline;
}

static inline sl_time campaign_batch_deadline(const struct campaign *campaign, sl_duration length) {
    sl_time until = coarse_now() + length;
    return until < campaign->deadline ? until : campaign->deadline;
}

static inline double exact_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* gather.c. Whether nothing after this batch counts. */
bool batch_is_last(const struct campaign *campaign, const struct batch_end *batch);
/* gather.c. Adds a batch to the result. Batches come in the order of their runs. */
void campaign_gather(struct campaign *campaign, const struct frames *batch);

/* pool.c. Has workers make the runs from `first` on. The campaign's own runner made those before.
 */
void campaign_use_workers(struct campaign *campaign, unsigned jobs, uint64_t first);

/* errand.c. Does one job with a runner, in a new process if the campaign is isolated, and returns
 * its frames. A death is among them as the end of a batch; anything worse is an error. */
struct frames campaign_errand(struct campaign *campaign, const struct child_plan *plan,
                              sl_duration patience);
/* errand.c. Reaps a child that ended before its batch did, whose first run was `first`. If users'
 * code ended it, the child's frames become a batch that says so. Otherwise returns false. */
bool campaign_bury(struct campaign *campaign, struct child *child, uint64_t first);
/* errand.c. An errand that tells one run. Errors go into the result. */
struct telling;
struct frames campaign_tell(struct campaign *campaign, const struct telling *telling,
                            sl_duration patience);

/* saving.c. Each takes a FRAME_NOTE that has its run's decisions. */
void campaign_save_failure(struct campaign *campaign, const struct frame *noted,
                           struct failure *failure);
void campaign_save_outcome(struct campaign *campaign, const struct frame *noted,
                           struct outcome *outcome);
void campaign_explain_warnings(struct campaign *campaign, const struct frame *noted,
                               finding_set kinds);

/* progress.c. */
void progress_update(struct campaign *campaign);
void progress_erase(struct campaign *campaign);

#endif
