#include <inttypes.h>
#include <stdlib.h>

#include "report/model.h"
#include "report/safe_text.h"
#include "util/memory.h"

enum {
    NOTES_PRINTED_OF_A_KIND = 5,
    REAL_TIME_STEPS = 1000 /* at least, in a run */
};

struct report *report_new(const struct report_source *source) {
    struct report *report = must_alloc(1, sizeof *report);
    report->source = *source;
    report->trace = source->trace;
    report->resolution = 1;
    while (source->real_times && report->resolution < SL_MILLISECONDS(1) &&
           report->resolution * 10 * REAL_TIME_STEPS <= source->trace->end)
        report->resolution *= 10;
    cast_init(&report->cast, source->trace);
    findings_collect(report);
    return report;
}

void report_free(struct report *report) {
    if (!report)
        return;
    for (size_t i = 0; i < report->note_count; i++)
        free(report->notes[i].words);
    free(report->notes);
    cast_destroy(&report->cast);
    free(report);
}

struct time_text report_time(const struct report *report, sl_time time) {
    return time_text(time == SL_FOREVER ? time : time - time % report->resolution);
}

char *report_cut_notice(const struct report *report) {
    const struct trace *trace = report->trace;
    if (!trace->dropped)
        return NULL;
    sl_time cut = trace->whole_count ? trace->events[trace->whole_count - 1].time : 0;
    return must_format("the trace was cut at %s, after %zu events; %" PRIu64
                       " later ones are left out",
                       report_time(report, cut).text, trace->whole_count, trace->dropped);
}

struct note *note_new(struct report *report, enum finding kind) {
    if (report->found[kind]++ >= MOST_NOTES_OF_A_KIND)
        return NULL;
    report->notes = must_grow(report->notes, &report->note_capacity, report->note_count + 1,
                              sizeof *report->notes);
    report->notes[report->note_count].kind = kind;
    return &report->notes[report->note_count++];
}

void note_mark(struct note *note, const sl_trace_event *event) {
    if (event && note->marked_count < MOST_EVENTS_MARKED)
        note->marked[note->marked_count++] = event;
}

const char *note_kind_name(enum finding kind) {
    return kind == FINDING_KINDS ? "expectation" : finding_name(kind);
}

bool note_fails(const struct report *report, const struct note *note) {
    return note->kind == FINDING_KINDS || report->source.failing & FINDING_BIT(note->kind);
}

void report_add_finding(struct report *report, enum finding kind, const char *words) {
    struct note *note = note_new(report, kind);
    if (!note)
        return;
    note->words = safe_lines(words, "\n");
    if (report->trace->count && kind != FINDING_KINDS)
        note_mark(note, &report->trace->events[report->trace->count - 1]);
}

static void write_kind(const struct report *report, enum finding kind, FILE *out) {
    size_t printed = 0;
    for (size_t i = 0; i < report->note_count && printed < NOTES_PRINTED_OF_A_KIND; i++) {
        if (report->notes[i].kind != kind)
            continue;
        char *indented = safe_lines(report->notes[i].words, "\n  ");
        fprintf(out, "%s: %s\n", note_kind_name(kind), indented);
        free(indented);
        printed++;
    }
    if (report->found[kind] > printed)
        fprintf(out, "%s: and %zu more\n", note_kind_name(kind), report->found[kind] - printed);
}

void report_write_findings(const struct report *report, finding_set kinds, FILE *out) {
    for (enum finding kind = 0; kind <= FINDING_KINDS; kind++) {
        if (!(kinds & FINDING_BIT(kind)))
            continue;
        write_kind(report, kind, out);
        bool lost_to_cut = report->trace->dropped && !report->found[kind] &&
                           report->source.failing & FINDING_BIT(kind);
        if (lost_to_cut)
            fprintf(out, "%s: it happened after the trace was cut\n", note_kind_name(kind));
    }
}
