#include "harness/test_result.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "campaign/summary.h"
#include "util/draft.h"
#include "util/memory.h"
#include "util/text.h"

enum {
    OUTCOMES_SHOWN = 50,
    HEADLINE_BYTES = 400
};

/* Gaps that the test asks for by sampling or by a bound. No budget would close them. */
#define CHOSEN_GAPS                                                                                \
    (GAP_BIT(GAP_PREEMPTIONS) | GAP_BIT(GAP_RANGE) | GAP_BIT(GAP_JITTER) | GAP_BIT(GAP_RANDOM))

typedef void writer(const struct campaign_result *result, const struct test_settings *settings,
                    FILE *out);

static char *written(writer *write, const struct campaign_result *result,
                     const struct test_settings *settings) {
    struct draft draft;
    FILE *out = draft_begin(&draft);
    write(result, settings, out);
    return draft_end(&draft);
}

static void write_findings(const struct campaign_result *result,
                           const struct test_settings *settings, FILE *out) {
    (void)settings;
    const char *separator = "";
    for (enum finding finding = 0; finding < FINDING_KINDS; finding++) {
        if (result_findings(result) & FINDING_BIT(finding)) {
            fprintf(out, "%s%s", separator, finding_name(finding));
            separator = ",";
        }
    }
}

static void write_text(const struct campaign_result *result, const struct test_settings *settings,
                       FILE *out) {
    if (result->mode == CAMPAIGN_RUN && result->story)
        fputs(result->story, out);
    summary_write(result, out);
    if (result->error)
        fputs(result->error, out);
    if (settings->verbose && result->mode != CAMPAIGN_RUN) {
        summary_write_outcomes(result, OUTCOMES_SHOWN, out);
        summary_write_growth(result, out);
        summary_write_edge_cases(&result->counts, out);
    }
}

/* The first line, and the place if that follows. */
static void write_headline(const char *text, FILE *out) {
    size_t length = strcspn(text, "\n");
    if (strncmp(text + length, "\n  at ", strlen("\n  at ")) == 0)
        length += 1 + strcspn(text + length + 1, "\n");
    if (length > HEADLINE_BYTES)
        for (length = HEADLINE_BYTES; (text[length] & 0xC0) == 0x80;) /* between characters */
            length--;
    fprintf(out, "%.*s", (int)length, text);
}

static void write_summary(const struct campaign_result *result,
                          const struct test_settings *settings, FILE *out) {
    const struct failure *failure = &result->failures[0];
    if (result->error)
        write_headline(result->error, out);
    else if (result->failure_count)
        write_headline(failure->why, out);
    else if (result->unmet)
        write_headline(result->unmet, out);
    else if (result->gaps)
        fprintf(out, "not complete: %s",
                explore_gap_text((enum explore_gap)__builtin_ctz(result->gaps)));
    else
        fputs("passed", out);

    if (result->mode == CAMPAIGN_FUZZ)
        fprintf(out, " (seed %" PRIu64 ")", settings->campaign.fuzz.seed);
    if (result->failure_count && failure->replay_command)
        fprintf(out, "\nreplay: %s", failure->replay_command);
}

sl_test_verdict test_result_fill(sl_test_result *out, const struct campaign_result *result,
                                 const struct test_settings *settings) {
    const struct failure *failure = result->failure_count ? &result->failures[0] : NULL;
    *out = (sl_test_result){
        .runs = result->counts.runs,
        .first_failure = failure ? failure->run : 0,
        .complete = result->mode == CAMPAIGN_EXPLORE && !result->gaps && !result->error,
        .findings = written(write_findings, result, settings),
        .text = written(write_text, result, settings),
        .summary = written(write_summary, result, settings),
        .saved = failure && failure->saved ? must_copy(failure->saved) : NULL,
    };
    switch (result_status(result)) {
    case STATUS_PASSED:
        return SL_TEST_PASSED;
    case STATUS_FAILED:
        return SL_TEST_FAILED;
    case STATUS_INCOMPLETE:
        return result->gaps & ~CHOSEN_GAPS ? SL_TEST_INCOMPLETE : SL_TEST_PASSED;
    default:
        return SL_TEST_INVALID;
    }
}

void test_result_fill_unrun(sl_test_result *out, const char *name, char *why) {
    char *line = must_format("%s: %s", name, why);
    *out = (sl_test_result){.findings = must_copy("")};
    out->summary = safe_text(line);
    out->text = must_format("%s\n", out->summary);
    free(line);
    free(why);
}

void sl_test_result_free(sl_test_result *result) {
    if (!result)
        return;
    free(result->findings);
    free(result->text);
    free(result->summary);
    free(result->saved);
    *result = (sl_test_result){0};
}
