/* Runs a scenario with a trace, and keeps all that the reports say of it. */
#ifndef SUBLOOP_TESTS_REPORT_TOLD_H
#define SUBLOOP_TESTS_REPORT_TOLD_H

#include "report/report.h"
#include "support/support.h"

struct told {
    finding_set found; /* by the checker */
    char *findings, *log, *story, *html, *chrome;
};

/* Zeroed, it gives the defaults. */
struct telling {
    uint64_t seed;
    uint64_t max_steps;
    size_t trace_limit, max_lines;
    bool real_threads;
    unsigned cancel_at_wait; /* from 1 */
};

/* The scenario is called "t.yaml". This checks that the checker and the words agree on the kinds of
 * finding, unless the trace was cut. */
struct told tell_with(const char *scenario_text, struct telling telling);
struct told tell_of(const char *scenario);
struct told tell_report(const struct report *report, size_t max_lines);

#endif
