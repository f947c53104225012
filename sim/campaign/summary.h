/* Results in words, as JSON and as JUnit XML. Each leaves ferror(out) to its caller. */
#ifndef SUBLOOP_CAMPAIGN_SUMMARY_H
#define SUBLOOP_CAMPAIGN_SUMMARY_H

#include "campaign/result.h"

/* For people: the verdict, then each failure with its cause, its story and the command that replays
 * it, then what is unmet, and the warnings. It leaves out result->error and the outcomes. */
void summary_write(const struct campaign_result *result, FILE *out);
/* What all the listed outcomes share, then how each differs; at most `limit` of them. */
void summary_write_outcomes(const struct campaign_result *result, size_t limit, FILE *out);
/* How the numbers of distinct outcomes and orders grew, and whether they still do. */
void summary_write_growth(const struct campaign_result *result, FILE *out);
/* The table of edge cases. */
void summary_write_edge_cases(const struct run_counts *counts, FILE *out);

/* The line of --json. */
void summary_write_json(const struct campaign_result *result, FILE *out);
/* A whole document, with a test case for each result. */
void summary_write_junit(const struct campaign_result *results, size_t count, FILE *out);

#endif
