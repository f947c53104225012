#include "campaign/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "search/explorer.h"
#include "util/text.h"

struct count_text count_text(uint64_t count, const char *noun) {
    struct count_text result;
    char digits[24];
    size_t length = (size_t)snprintf(digits, sizeof digits, "%" PRIu64, count);
    size_t at = 0;
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            result.text[at++] = ',';
        result.text[at++] = digits[i];
    }
    result.text[at] = '\0';
    if (noun)
        snprintf(result.text + at, sizeof result.text - at, " %s%s", noun, count == 1 ? "" : "s");
    return result;
}

static void write_indented(const char *lines, int spaces, FILE *out) {
    while (lines && *lines) {
        size_t length = strcspn(lines, "\n");
        fprintf(out, "%*s", spaces, "");
        fwrite(lines, 1, length, out);
        fputc('\n', out);
        lines += length + (lines[length] == '\n');
    }
}

static void write_verdict(const struct campaign_result *result, FILE *out) {
    static const struct {
        const char *word, *colour;
    } verdicts[] = {
        [STATUS_PASSED] = {"PASS", "32"},
        [STATUS_FAILED] = {"FAIL", "1;31"},
        [STATUS_ERROR] = {"ERROR", "1;31"},
        [STATUS_INCOMPLETE] = {"INCOMPLETE", "33"},
    };
    enum campaign_status status = result_status(result);
    const char *plain = getenv("NO_COLOR");
    if (isatty(fileno(out)) && !(plain && *plain))
        fprintf(out, "\033[%sm%s\033[m ", verdicts[status].colour, verdicts[status].word);
    else
        fprintf(out, "%s ", verdicts[status].word);
}

static void write_distinct(const struct distinct *set, const char *noun, FILE *out) {
    fprintf(out, ", %s%s", set->halvings ? "about " : "",
            count_text(distinct_count(set), noun).text);
}

static void write_headline(const struct campaign_result *result, FILE *out) {
    bool brief = result->seconds < 1;
    fprintf(out, "%s in %.1f%s", count_text(result->counts.runs, "run").text,
            result->seconds * (brief ? 1000 : 1), brief ? "ms" : "s");
    if (result->counts.failing)
        fprintf(out, ", %s failed", count_text(result->counts.failing, NULL).text);
    write_distinct(&result->sets[SET_OUTCOMES], "outcome", out);
    if (result->mode == CAMPAIGN_FUZZ)
        write_distinct(&result->sets[SET_ORDERS], "order", out);
    if (result->interrupted)
        fputs(", interrupted", out);
    else if (result->mode == CAMPAIGN_EXPLORE && !result->gaps)
        fputs(", complete", out);
}

static void write_labelled(const char *label, const char *text, FILE *out) {
    if (!text)
        return;
    fprintf(out, "  %-9s ", label);
    text_write_safely(out, text);
    fputc('\n', out);
}

static void write_failure(const struct campaign_result *result, const struct failure *failure,
                          FILE *out) {
    if (result->mode == CAMPAIGN_RUN) {
        write_indented(failure->why, 2, out);
    } else {
        fprintf(out, "\n  Run %s failed:\n", count_text(failure->run, NULL).text);
        write_indented(failure->why, 4, out);
    }
    if (failure->story) {
        fputs("  The plainest run found that fails so:\n", out);
        write_indented(failure->story, 4, out);
    }
    write_labelled("Replay:", failure->replay_command, out);
    write_labelled("Timeline:", failure->page, out);
}

static void write_details(const struct campaign_result *result, FILE *out) {
    for (enum explore_gap gap = 0; gap < GAP_KINDS; gap++)
        if (result->gaps & GAP_BIT(gap))
            fprintf(out, "  not complete: %s\n", explore_gap_text(gap));
    for (size_t i = 0; i < result->failure_count; i++)
        write_failure(result, &result->failures[i], out);
    if (result->failure_count == RESULT_MAX_FAILURES)
        fprintf(out, "  Only the first %d distinct failures are kept.\n", RESULT_MAX_FAILURES);
    if (result->unmet) {
        fputs("  Expected of the runs as a whole:\n", out);
        write_indented(result->unmet, 4, out);
    }
    if (result->warnings) {
        fputs("  Also found, without failing:\n", out);
        write_indented(result->warnings, 4, out);
    }
}

void summary_write(const struct campaign_result *result, FILE *out) {
    write_verdict(result, out);
    text_write_safely(out, result->name);
    if (result->counts.runs && result->mode != CAMPAIGN_RUN) {
        fputs(": ", out);
        write_headline(result, out);
    }
    fputc('\n', out);
    write_details(result, out);
}

static uint64_t gain(uint64_t before, uint64_t after) {
    return after > before ? after - before : 0; /* estimates can fall */
}

void summary_write_growth(const struct campaign_result *result, FILE *out) {
    if (result->growth_count < 2)
        return;
    const struct growth *last = &result->growth[result->growth_count - 1];
    const struct growth *half = result->growth;
    size_t stride = result->growth_count / 8 + 1;
    fprintf(out, "  %15s %15s %15s\n", "after runs", "outcomes", "orders");
    for (const struct growth *point = result->growth; point <= last; point++) {
        if (point->runs <= last->runs / 2)
            half = point;
        if ((size_t)(last - point) % stride == 0)
            fprintf(out, "  %15s %15s %15s\n", count_text(point->runs, NULL).text,
                    count_text(point->outcomes, NULL).text, count_text(point->orders, NULL).text);
    }
    if (result->mode != CAMPAIGN_FUZZ)
        return;
    uint64_t outcomes = gain(half->outcomes, last->outcomes);
    uint64_t orders = gain(half->orders, last->orders);
    fprintf(out, "  The last %s found ", count_text(last->runs - half->runs, "run").text);
    if (outcomes || orders)
        fprintf(out, "%s and %s: more fuzzing may pay.\n", count_text(outcomes, "new outcome").text,
                count_text(orders, "new order").text);
    else
        fputs("nothing new: more fuzzing is unlikely to pay.\n", out);
}

void summary_write_edge_cases(const struct run_counts *counts, FILE *out) {
    fprintf(out, "  %-40s %15s\n", "edge case", "runs");
    for (sl_edge_case edge = 0; edge < SL_EDGE_CASES; edge++) {
        struct count_text runs = count_text(counts->edge_cases[edge], NULL);
        fprintf(out, "  %-40s %15s\n", sl_edge_case_name(edge),
                counts->edge_cases[edge] ? runs.text : "never");
    }
}
