/* One traced run, in words and pictures. Users' text stays text in all of them, whatever its bytes.
 * Each writer takes time in proportion to the trace, and leaves ferror(out) to its caller. */
#ifndef SUBLOOP_REPORT_REPORT_H
#define SUBLOOP_REPORT_REPORT_H

#include <stdio.h>

#include "check/trace.h"
#include "trial/subject.h"

/* All but `trace` may be left zero. What it points to must outlive the report. */
struct report_source {
    const struct trace *trace;
    struct sim_ending ending;
    struct subject *subject; /* for its name, its limits and the words of its errors */
    finding_set failing;     /* the kinds that fail this run; pages show the others as warnings */
    const char *caption;     /* for pages, such as "seed 7" or the command that replays the run */
    bool real_times;         /* from real threads: words and pages round off their noise */
};

struct report;

/* Finds all that the checker does, with its causes. */
struct report *report_new(const struct report_source *source);
void report_free(struct report *report);

/* Adds a finding that events do not show (a crash, a data race, nondeterminism), at the end of the
 * run. FINDING_KINDS stands for a broken expectation. `words` is copied, and may have several
 * lines.
 */
void report_add_finding(struct report *report, enum finding kind, const char *words);

#define REPORT_ALL_FINDINGS (~(finding_set)0)

/* Each finding of these kinds as "kind: words", with any further lines indented by two spaces.
 * Of each kind it gives the first few, and counts the rest. */
void report_write_findings(const struct report *report, finding_set kinds, FILE *out);
/* The log for people: time, thread and line, in columns. */
void report_write_log(const struct report *report, FILE *out);
/* Every event in words, for --verbose. If it has more than `max_lines` (0 is no limit), the middle
 * is left out. */
void report_write_story(const struct report *report, size_t max_lines, FILE *out);
/* The timeline: one page that needs no other file. */
void report_write_html(const struct report *report, FILE *out);
/* The Chrome trace format, which Perfetto opens. */
void report_write_chrome_trace(const struct report *report, FILE *out);

/* For `nondeterminism`: the first event that differs between two runs of one schedule, in lines fit
 * for report_add_finding. The caller frees it. NULL if the runs are the same. */
char *report_difference(const struct report *first, const struct report *second);

#endif
