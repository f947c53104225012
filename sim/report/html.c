/* The timeline page: the files of page/, with the run between them as JSON that run.js reads. */
#include <stdlib.h>
#include <string.h>

#include "report/timeline.h"

#define EMBED(name, directives)                                                                    \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name ":\n" directives   \
            ".byte 0\n.popsection");                                                               \
    extern const char(name)[] __attribute__((visibility("hidden")))
#define PAGE_FILE(file) ".incbin \"sim/report/page/" file "\"\n"

EMBED(timeline_page, PAGE_FILE("timeline.html"));
EMBED(timeline_style, PAGE_FILE("timeline.css"));
EMBED(timeline_script,
      PAGE_FILE("run.js") PAGE_FILE("chart.js") PAGE_FILE("panels.js") PAGE_FILE("controls.js"));

static const char *comma(size_t index) {
    return index ? "," : "";
}

static uint32_t time_string(struct timeline *timeline, sl_time time) {
    return timeline_string(timeline, report_time(timeline->report, time).text);
}

static void write_field(struct timeline *timeline, const char *name, const char *text, FILE *out) {
    uint32_t string = timeline_string(timeline, text ? text : "");
    fprintf(out, "\"%s\":%s,", name, timeline->strings.items[string]);
}

static void write_about(struct timeline *timeline, FILE *out) {
    const struct report *report = timeline->report;
    const struct subject *subject = report->source.subject;

    fputs("\"about\":{", out);
    write_field(timeline, "title", subject && subject->name ? subject->name : "A run", out);
    write_field(timeline, "caption", report->source.caption, out);
    write_field(timeline, "duration", report_time(report, report->trace->end).text, out);
    write_field(timeline, "notice", timeline->notice, out);
    bool failed = report->source.failing || report->found[FINDING_KINDS];
    fprintf(out, "\"failed\":%s},\n\"marks\":[", failed ? "true" : "false");

    for (enum mark mark = 0; mark < MARKS; mark++)
        fprintf(out, "%s\"%s\"", comma(mark), mark_name(mark));
    fputs("],\n\"spanKinds\":[", out);
    for (enum span_kind kind = 0; kind < SPAN_KINDS; kind++)
        fprintf(out, "%s\"%s\"", comma(kind), span_kind_name(kind));
    fputs("],\n", out);
}

static void write_lanes_and_events(struct timeline *timeline, FILE *out) {
    fputs("\"lanes\":[", out);
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        const struct lane *lane = &timeline->lanes.items[i];
        fprintf(out, "%s[%u,%u,%u,%u]", comma(i), lane->name, lane->about, lane->thread,
                lane->parent);
    }
    fputs("],\n\"events\":[", out);
    for (size_t i = 0; i < timeline->moments.count; i++) {
        const struct moment *moment = &timeline->moments.items[i];
        fprintf(out, "%s[%u,%u,%u,%u,%u]", comma(i), time_string(timeline, moment->event->time),
                moment->lane, moment->mark, moment->words, moment->place);
    }
    fputs("],\n", out);
}

static void write_shapes(struct timeline *timeline, FILE *out) {
    fputs("\"spans\":[", out);
    for (size_t i = 0; i < timeline->spans.count; i++) {
        const struct span *span = &timeline->spans.items[i];
        fprintf(out, "%s[%u,%u,%u,%u,%u,%u]", comma(i), span->lane, span->kind, span->from,
                span->to, time_string(timeline, span->since), span->label);
    }
    fputs("],\n\"deadlines\":[", out);
    for (size_t i = 0; i < timeline->deadlines.count; i++) {
        const struct deadline *deadline = &timeline->deadlines.items[i];
        fprintf(out, "%s[%u,%u,%u,%u,%d]", comma(i), deadline->lane, deadline->from, deadline->to,
                time_string(timeline, deadline->due), deadline->is_timeout);
    }
    fputs("],\n\"arrows\":[", out);
    for (size_t i = 0; i < timeline->arrows.count; i++) {
        const struct arrow *arrow = &timeline->arrows.items[i];
        fprintf(out, "%s[%u,%u,%u]", comma(i), arrow->mark, arrow->from, arrow->to);
    }
    fputs("],\n", out);
}

static void write_findings(struct timeline *timeline, FILE *out) {
    const struct report *report = timeline->report;
    fputs("\"findings\":[", out);
    for (size_t i = 0; i < report->note_count; i++) {
        const struct note *note = &report->notes[i];
        uint32_t kind = timeline_string(timeline, note_kind_name(note->kind));
        fprintf(out, "%s[%u,%d,%zu,%u,[", comma(i), kind, note_fails(report, note),
                report->found[note->kind], timeline_note_string(timeline, note));
        for (size_t j = 0; j < note->marked_count && timeline->moments.count; j++)
            fprintf(out, "%s%u", comma(j),
                    timeline->moment_of_event[note->marked[j] - report->trace->events]);
        fputs("]]", out);
    }
    fputs("],\n", out);
}

static void write_data(const struct report *report, FILE *out) {
    struct timeline timeline;
    timeline_init(&timeline, report);
    fputc('{', out);
    write_about(&timeline, out);
    write_lanes_and_events(&timeline, out);
    write_shapes(&timeline, out);
    write_findings(&timeline, out);
    fputs("\"strings\":[", out);
    for (size_t i = 0; i < timeline.strings.count; i++)
        fprintf(out, "%s%s", comma(i), timeline.strings.items[i]);
    fputs("]}", out);
    timeline_destroy(&timeline);
}

/* Writes the page from `rest` up to `slot`, and returns what follows that. */
static const char *write_until(const char *rest, const char *slot, FILE *out) {
    const char *at = strstr(rest, slot);
    fwrite(rest, 1, (size_t)(at - rest), out);
    return at + strlen(slot);
}

void report_write_html(const struct report *report, FILE *out) {
    const char *rest = write_until(timeline_page, "@STYLE@", out);
    fputs(timeline_style, out);
    rest = write_until(rest, "@DATA@", out);
    write_data(report, out);
    rest = write_until(rest, "@SCRIPT@", out);
    fputs(timeline_script, out);
    fputs(rest, out);
}
