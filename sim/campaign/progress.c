/* One line on a terminal, redrawn while a campaign lasts. */
#include "campaign/state.h"
#include "campaign/summary.h"
#include "util/text.h"

#define REDRAW_TIME SL_MILLISECONDS(200)

#define ERASE_LINE "\r\033[K"
/* A line that wrapped could not be erased. */
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"

void progress_update(struct campaign *campaign) {
    FILE *out = campaign->options->progress;
    sl_time now = coarse_now();
    sl_duration elapsed = now - campaign->started;
    if (!out || elapsed < REDRAW_TIME || now < campaign->progress_due)
        return;
    campaign->progress_due = now + REDRAW_TIME;
    campaign->progress_shown = true;

    const struct campaign_result *result = campaign->result;
    uint64_t runs = result->counts.runs;
    fprintf(out, ERASE_LINE WRAP_OFF "%llds  %s", (long long)(elapsed / SL_SECONDS(1)),
            count_text(runs, "run").text);
    if (campaign->run_limit != UINT64_MAX)
        fprintf(out, " (%.0f%%)", 100.0 * (double)runs / (double)campaign->run_limit);
    fprintf(out, ", %s/s, %s, %s, %s  ",
            count_text((uint64_t)((double)runs * 1e9 / (double)elapsed), NULL).text,
            count_text(distinct_count(&result->sets[SET_OUTCOMES]), "outcome").text,
            count_text(distinct_count(&result->sets[SET_ORDERS]), "order").text,
            count_text(result->failure_count, "failure").text);
    text_write_safely(out, result->name);
    fputs(WRAP_ON, out);
    fflush(out);
}

void progress_erase(struct campaign *campaign) {
    if (!campaign->progress_shown)
        return;
    fputs(ERASE_LINE, campaign->options->progress);
    fflush(campaign->options->progress);
}
