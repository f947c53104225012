/* Results in words, as JSON and as JUnit XML. Each leaves ferror(out) to its caller. */
#ifndef SUBLOOP_CAMPAIGN_SUMMARY_H
#define SUBLOOP_CAMPAIGN_SUMMARY_H

#include "campaign/result.h"

struct count_text {
    char text[48];
};

/* "1 run" or "12,000 runs"; with no noun, "12,000". */
struct count_text count_text(uint64_t count, const char *noun);

/* For people: the verdict, then each failure with its cause, its story and the command that replays
 * it, then what is unmet, and the warnings. It leaves out result->error and the outcomes. */
void summary_write(const struct campaign_result *result, FILE *out);
/* What all the listed outcomes share, then how each differs; at most `limit` of them. */
void summary_write_outcomes(const struct campaign_result *result, size_t limit, FILE *out);
/* How the numbers of distinct outcomes and orders grew, and whether they still do. */
void summary_write_growth(const struct campaign_result *result, FILE *out);
/* The table of edge cases. */
void summary_write_edge_cases(const struct run_counts *counts, FILE *out);

/* New. JSON has no form for bytes that are not UTF-8, so a text with any is made safe first. NULL
 * gives null. */
json_t *json_from_text(const char *text);
/* New: a hash as 16 hexadecimal digits, since readers of JSON lose bits of large numbers. */
json_t *json_from_hash(uint64_t hash);
/* New objects: how many runs showed each finding, and each edge case, that any did. */
json_t *finding_counts_to_json(const struct run_counts *counts);
json_t *edge_case_counts_to_json(const struct run_counts *counts);

/* The line of --json. */
void summary_write_json(const struct campaign_result *result, FILE *out);
/* A whole document, with a test case for each result. */
void summary_write_junit(const struct campaign_result *results, size_t count, FILE *out);

#endif
