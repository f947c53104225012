/* The Trace Event Format. Each of the run's threads is a process there, with a thread for itself
 * and one for each of its tasks, so that slices on one track always nest. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/timeline.h"

struct writer {
    struct timeline timeline;
    FILE *out;
    bool has_begun;
};

static const char *string_at(const struct writer *writer, uint32_t string) {
    return writer->timeline.strings.items[string];
}

/* As a JSON literal. */
static const char *literal(struct writer *writer, const char *text) {
    uint32_t string = timeline_string(&writer->timeline, text);
    return string_at(writer, string);
}

static sl_time time_at(const struct writer *writer, uint32_t moment) {
    return writer->timeline.moments.items[moment].event->time;
}

static void write_microseconds(const struct writer *writer, const char *field, sl_time time) {
    fprintf(writer->out, ",\"%s\":%" PRId64 ".%03d", field, time / 1000, (int)(time % 1000));
}

/* Leaves the object open. Ids count from 1, since 0 is the kernel's to Perfetto. */
static void begin(struct writer *writer, char phase, const char *category, const char *name,
                  uint32_t lane, sl_time time) {
    fprintf(writer->out, "%s\n{\"ph\":\"%c\",\"cat\":\"%s\",\"name\":%s,\"pid\":%u,\"tid\":%u",
            writer->has_begun ? "," : "", phase, category, name,
            writer->timeline.lanes.items[lane].thread + 1, lane + 1);
    write_microseconds(writer, "ts", time);
    writer->has_begun = true;
}

static void write_names(struct writer *writer) {
    for (uint32_t i = 0; i < writer->timeline.lanes.count; i++) {
        const struct lane *lane = &writer->timeline.lanes.items[i];
        if (lane->thread == i) {
            begin(writer, 'M', "__metadata", "\"process_name\"", i, 0);
            fprintf(writer->out, ",\"args\":{\"name\":%s}}", string_at(writer, lane->name));
        }
        begin(writer, 'M', "__metadata", "\"thread_name\"", i, 0);
        fprintf(writer->out, ",\"args\":{\"name\":%s}}",
                string_at(writer, lane->thread == i ? lane->about : lane->name));
    }
}

static void write_spans(struct writer *writer) {
    for (size_t i = 0; i < writer->timeline.spans.count; i++) {
        const struct span *span = &writer->timeline.spans.items[i];
        begin(writer, 'X', span_kind_name(span->kind), string_at(writer, span->label), span->lane,
              span->since);
        write_microseconds(writer, "dur", time_at(writer, span->to) - span->since);
        fputc('}', writer->out);
    }
}

/* A timeout cuts across slices, so it is an asynchronous event, with an instant at its deadline. */
static void write_timeouts(struct writer *writer) {
    for (size_t i = 0; i < writer->timeline.deadlines.count; i++) {
        const struct deadline *deadline = &writer->timeline.deadlines.items[i];
        if (!deadline->is_timeout)
            continue;
        struct time_text due = time_text(deadline->due);
        uint32_t task = writer->timeline.lanes.items[deadline->lane].name;
        begin(writer, 'b', "timeout", "\"timeout\"", deadline->lane,
              time_at(writer, deadline->from));
        fprintf(writer->out, ",\"id\":\"0x%zx\",\"args\":{\"task\":%s,\"deadline\":\"%s\"}}", i + 1,
                string_at(writer, task), due.text);
        begin(writer, 'e', "timeout", "\"timeout\"", deadline->lane, time_at(writer, deadline->to));
        fprintf(writer->out, ",\"id\":\"0x%zx\"}", i + 1);
        if (deadline->due <= time_at(writer, deadline->to)) {
            begin(writer, 'i', "timeout", "\"deadline\"", deadline->lane, deadline->due);
            fputs(",\"s\":\"t\"}", writer->out);
        }
    }
}

static void write_moments(struct writer *writer) {
    for (size_t i = 0; i < writer->timeline.moments.count; i++) {
        const struct moment *moment = &writer->timeline.moments.items[i];
        begin(writer, 'i', mark_name(moment->mark), string_at(writer, moment->words), moment->lane,
              moment->event->time);
        fprintf(writer->out, ",\"s\":\"t\",\"args\":{\"order\":%zu", i + 1);
        if (moment->event->place)
            fprintf(writer->out, ",\"source\":%s", string_at(writer, moment->place));
        fputs("}}", writer->out);
    }
}

/* Each end is an empty slice that carries the flow itself. A separate flow event would attach to
 * whichever slice is on top, which is ambiguous when many share an instant. */
static void write_arrow_end(struct writer *writer, size_t index, bool is_start) {
    const struct arrow *arrow = &writer->timeline.arrows.items[index];
    const struct moment *end = &writer->timeline.moments.items[is_start ? arrow->from : arrow->to];
    begin(writer, 'X', "arrow", literal(writer, mark_name(arrow->mark)), end->lane,
          end->event->time);
    fprintf(writer->out, ",\"dur\":0,\"bind_id\":\"0x%zx\",\"flow_%s\":true}", index + 1,
            is_start ? "out" : "in");
}

static void write_findings(struct writer *writer) {
    const struct report *report = writer->timeline.report;
    for (size_t i = 0; i < report->note_count && writer->timeline.lanes.count; i++) {
        const struct note *note = &report->notes[i];
        uint32_t words = timeline_note_string(&writer->timeline, note);
        begin(writer, 'i', "finding", literal(writer, note_kind_name(note->kind)), 0,
              note->marked_count ? note->marked[0]->time : report->trace->end);
        fprintf(writer->out, ",\"s\":\"g\",\"args\":{\"words\":%s}}", string_at(writer, words));
    }
    const char *notice = writer->timeline.notice;
    if (notice && writer->timeline.lanes.count) {
        begin(writer, 'i', "notice", literal(writer, notice), 0, report->trace->end);
        fputs(",\"s\":\"g\"}", writer->out);
    }
}

void report_write_chrome_trace(const struct report *report, FILE *out) {
    struct writer writer = {.out = out};
    timeline_init(&writer.timeline, report);
    fputs("{\"traceEvents\":[", out);
    write_names(&writer);
    write_spans(&writer);
    write_timeouts(&writer);
    write_moments(&writer);
    for (size_t i = 0; i < writer.timeline.arrows.count; i++) {
        write_arrow_end(&writer, i, true);
        write_arrow_end(&writer, i, false);
    }
    write_findings(&writer);
    fputs("\n]}\n", out);
    timeline_destroy(&writer.timeline);
}
