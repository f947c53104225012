#include "campaign/campaign.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "campaign/state.h"
#include "campaign/telling.h"
#include "util/memory.h"

/* Workers are started only once this much has been done, and if as much again is left. */
#define WORTH_A_FORK SL_MILLISECONDS(4)

static void begin(struct campaign *campaign, struct subject *subject,
                  const struct campaign_options *options, enum campaign_mode mode,
                  struct campaign_result *result) {
    result_init(result, subject, mode);
    sl_time now = coarse_now();
    uint64_t default_runs =
        mode == CAMPAIGN_FUZZ && !options->time ? CAMPAIGN_DEFAULT_RUNS : UINT64_MAX;
    *campaign = (struct campaign){
        .subject = subject,
        .options = options,
        .result = result,
        .runner = runner_new(subject, options, mode),
        .isolated = options->untrusted && !options->in_process,
        .saves_failures = true,
        .watchdog = options->watchdog > 0 ? options->watchdog : CAMPAIGN_DEFAULT_WATCHDOG,
        .run_limit = options->runs ? options->runs : default_runs,
        .started = now,
        .deadline = options->time ? time_after(now, options->time) : SL_FOREVER,
        .counter_sums = must_alloc(subject->counter_count + 1, sizeof(uint64_t)),
        .explained = options->omits_expected ? subject->expected_findings : 0,
        .exact_start = exact_seconds(),
    };
    if (mode == CAMPAIGN_EXPLORE)
        result->gaps = GAP_BIT(GAP_UNFINISHED);
}

static void end(struct campaign *campaign) {
    struct campaign_result *result = campaign->result;
    struct subject *subject = campaign->subject;
    uint64_t runs = result->counts.runs;
    progress_erase(campaign);
    result->seconds = exact_seconds() - campaign->exact_start - campaign->seconds_aside;
    result->interrupted =
        campaign_interrupted(campaign) && !campaign->over && runs < campaign->run_limit;
    if (result->interrupted || result->error || (result->gaps & GAP_BIT(GAP_UNFINISHED)))
        result->cut_short = true;
    if (runs && result->growth[result->growth_count - 1].runs != runs)
        result_mark_growth(result, runs);

    if (subject->counter_count)
        memcpy(subject->counters, campaign->counter_sums,
               subject->counter_count * sizeof(uint64_t));
    if (result->mode != CAMPAIGN_RUN && !campaign->options->shard_count && !result->error)
        result_judge(result, subject);
    free(campaign->counter_sums);
    runner_free(campaign->runner);
}

static unsigned job_count(const struct campaign_options *options) {
    unsigned jobs = options->jobs ? options->jobs : uv_available_parallelism();
    return jobs < CAMPAIGN_MAX_JOBS ? jobs : CAMPAIGN_MAX_JOBS;
}

static void make_batch_here(struct campaign *campaign, sl_duration length) {
    struct request request = {campaign->result->counts.runs, campaign->run_limit,
                              campaign_batch_deadline(campaign, length)};
    runner_serve(campaign->runner, &request);
    runner_end_batch(campaign->runner);
    struct frames batch = frames_take(&campaign->runner->frames);
    campaign_gather(campaign, &batch);
    frames_free(&batch);
    progress_update(campaign);
}

static bool is_worth_forking(const struct campaign *campaign) {
    uint64_t made = campaign->result->counts.runs;
    return coarse_now() - campaign->started >= WORTH_A_FORK && campaign->run_limit - made >= made &&
           campaign->run_limit > FUZZ_BLOCK_RUNS;
}

static void search(struct campaign *campaign, unsigned jobs) {
    const struct run_counts *counts = &campaign->result->counts;
    bool may_fork = jobs > 1 && !campaign->options->in_process;
    if (campaign->isolated) {
        campaign_use_workers(campaign, jobs, 0);
        return;
    }
    for (;;) {
        make_batch_here(campaign, may_fork ? WORTH_A_FORK : BATCH_TIME);
        if (counts->runs == campaign->run_limit || !campaign_goes_on(campaign))
            return;
        if (may_fork && is_worth_forking(campaign)) {
            campaign_use_workers(campaign, jobs, counts->runs);
            return;
        }
    }
}

void campaign_fuzz(struct subject *subject, const struct campaign_options *options,
                   struct campaign_result *result) {
    struct campaign campaign;
    begin(&campaign, subject, options, CAMPAIGN_FUZZ, result);
    search(&campaign, job_count(options));
    end(&campaign);
}

void campaign_explore(struct subject *subject, const struct campaign_options *options,
                      struct campaign_result *result) {
    struct campaign campaign;
    begin(&campaign, subject, options, CAMPAIGN_EXPLORE, result);
    search(&campaign, 1);
    end(&campaign);
}

static void keep_words(struct campaign_result *result, const struct frames *told) {
    struct frame digest;
    if (frames_find(told, FRAME_DIGEST, &digest))
        memcpy(&result->digest, digest.parts[0].bytes, sizeof result->digest);
    result->log = frames_text(told, FRAME_LOG);
    result->story = frames_text(told, FRAME_STORY);
    result->warnings = frames_text(told, FRAME_WARNINGS);
    if (!result->failure_count)
        return;
    /* They are to fit the log, and so not to be those of the shrunk run. */
    struct failure *failure = &result->failures[0];
    char *why = frames_text(told, FRAME_WHY);
    free(failure->story);
    failure->story = NULL;
    if (why) {
        free(failure->why);
        failure->why = why;
    }
}

void campaign_run_once(struct subject *subject, const struct campaign_options *options,
                       const struct single_run *run, struct campaign_result *result) {
    struct campaign campaign;
    begin(&campaign, subject, options, CAMPAIGN_RUN, result);
    campaign.run_limit = 1;
    campaign.saves_failures = run->saves_failure && !run->real;
    struct telling telling = {.run = *run, .counts = true, .warnings = ~(finding_set)0};
    struct frames told = campaign_tell(&campaign, &telling, campaign.watchdog);
    campaign_gather(&campaign, &told);
    keep_words(result, &told);
    frames_free(&told);
    end(&campaign);
}
