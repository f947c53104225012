/* From batches to the campaign's result. */
#include <stdlib.h>

#include "campaign/state.h"
#include "util/memory.h"

/* Marks the growth at each power of two up to `runs`. */
static void pass(struct campaign_result *result, uint64_t runs) {
    while (result->growth_count < RESULT_MAX_GROWTH - 1 &&
           (uint64_t)1 << result->growth_count <= runs)
        result_mark_growth(result, (uint64_t)1 << result->growth_count);
}

static void gather_outcome(struct campaign *campaign, const struct frame *noted, uint64_t run) {
    struct campaign_result *result = campaign->result;
    const struct note *note = noted->parts[0].bytes;
    const char *json = part_text(noted->parts[1]);
    if (!json || !distinct_add(&result->sets[SET_OUTCOMES], note->outcome) ||
        result->outcome_count == result_outcome_limit(result->mode))
        return;
    struct outcome *outcome = result_add_outcome(result);
    *outcome = (struct outcome){.hash = note->outcome, .run = run, .json = must_copy(json)};
    if (campaign->options->saves_outcomes && !result->error)
        campaign_save_outcome(campaign, noted, outcome);
}

static void gather_failure(struct campaign *campaign, const struct frame *noted, uint64_t run) {
    struct campaign_result *result = campaign->result;
    const struct note *note = noted->parts[0].bytes;
    const char *words = part_text(noted->parts[2]);
    struct failure *failure = &result->failures[result->failure_count++];
    *failure = (struct failure){.signature = note->signature, .run = run, .failing = note->failing};

    /* These stand unless the run is told in full. */
    char *why = must_format("%s%s%s", failure_kind(failure), words ? ": " : "", words ? words : "");
    failure->why = lines_made_safe(why);
    free(why);
    if (campaign->saves_failures)
        campaign_save_failure(campaign, noted, failure);
}

static void gather_note(struct campaign *campaign, const struct frame *noted, uint64_t run) {
    const struct note *note = noted->parts[0].bytes;
    if (note->invalid) {
        const char *words = part_text(noted->parts[2]);
        result_add_error(campaign->result, must_copy(words ? words : "the subject is invalid"));
        return;
    }
    gather_outcome(campaign, noted, run);

    double began = exact_seconds();
    if (note->signature && result_wants_failure(campaign->result, note->signature))
        gather_failure(campaign, noted, run);
    finding_set warnings = note->findings & ~note->failing & ~campaign->explained;
    campaign->explained |= warnings;
    if (warnings && campaign->options->explains_warnings && campaign->result->mode != CAMPAIGN_RUN)
        campaign_explain_warnings(campaign, noted, warnings);
    campaign->seconds_aside += exact_seconds() - began;
}

bool batch_is_last(const struct campaign *campaign, const struct batch_end *batch) {
    if (batch->stops || batch->exhausted)
        return true;
    /* An explorer's place in its search dies with it. */
    return batch->died && (campaign->result->mode != CAMPAIGN_FUZZ ||
                           (batch->counts.failing && !campaign->options->keep_going));
}

static void gather_end(struct campaign *campaign, const struct frame *frame) {
    struct campaign_result *result = campaign->result;
    const struct batch_end *batch = frame->parts[0].bytes;
    size_t counter_count = campaign->subject->counter_count;
    run_counts_add(&result->counts, &batch->counts);
    pass(result, result->counts.runs);
    if (frame->parts[1].size == counter_count * sizeof(uint64_t))
        counters_add(campaign->counter_sums, frame->parts[1].bytes, counter_count);
    if (result->mode == CAMPAIGN_EXPLORE && !batch->died)
        result->gaps = batch->gaps;
    if (batch_is_last(campaign, batch)) {
        campaign->over = true;
        result->cut_short = !batch->exhausted && result->mode != CAMPAIGN_RUN;
    }
}

void campaign_gather(struct campaign *campaign, const struct frames *batch) {
    struct campaign_result *result = campaign->result;
    uint64_t before = result->counts.runs;
    struct frame frame;
    for (size_t offset = 0; frames_next(batch, &offset, &frame);) {
        if (frame.kind == FRAME_SEEN) {
            const struct seen *seen = frame.parts[0].bytes;
            pass(result, before + seen->run - 1);
            distinct_add(&result->sets[seen->set], seen->hash);
        } else if (frame.kind == FRAME_NOTE) {
            const struct note *note = frame.parts[0].bytes;
            pass(result, before + note->run - 1);
            gather_note(campaign, &frame, before + note->run);
        } else if (frame.kind == FRAME_END) {
            gather_end(campaign, &frame);
        }
    }
}
