/* What the writers of this folder share. */
#ifndef SUBLOOP_REPORT_MODEL_H
#define SUBLOOP_REPORT_MODEL_H

#include "report/cast.h"
#include "report/report.h"
#include "util/text.h"

enum {
    MOST_EVENTS_MARKED = 24,
    MOST_NOTES_OF_A_KIND = 100
};

/* One finding in words. */
struct note {
    enum finding kind;                                /* FINDING_KINDS for a broken expectation */
    char *words;                                      /* safe text, of one line or more */
    const sl_trace_event *marked[MOST_EVENTS_MARKED]; /* the first is where it shows */
    size_t marked_count;
};

struct report {
    struct report_source source;
    const struct trace *trace;
    struct cast cast;
    sl_duration resolution; /* of times in words */
    struct note *notes;
    size_t note_count, note_capacity;
    size_t found[FINDING_KINDS + 1]; /* also those that got no note */
};

/* Counts a finding. Returns a note to fill in, or NULL if there are enough of its kind. */
struct note *note_new(struct report *report, enum finding kind);
/* Does nothing with NULL, or once the note has enough. */
void note_mark(struct note *note, const sl_trace_event *event);
const char *note_kind_name(enum finding kind);
bool note_fails(const struct report *report, const struct note *note);

/* Adds a note for each finding that the trace and the ending show. */
void findings_collect(struct report *report);
/* Fills in the note of a deadlock or a livelock. */
void stuck_explain(const struct report *report, struct note *note);

struct time_text report_time(const struct report *report, sl_time time);
/* A new sentence on what a cut trace lacks, or NULL if it is whole. */
char *report_cut_notice(const struct report *report);

static inline const char *report_title(const struct report *report, sl_id id) {
    return cast_find(&report->cast, id)->title;
}

static inline const sl_trace_event *report_partner(const struct report *report,
                                                   const sl_trace_event *event) {
    return report->cast.partners[event - report->trace->events];
}

#endif
