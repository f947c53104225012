/* A run as lines for a terminal: its log, its whole story, and where two runs part. */
#include <stdlib.h>
#include <string.h>

#include "report/phrase.h"
#include "util/draft.h"

enum {
    WIDEST_COLUMN = 24,
    COLUMNS = 3
};

struct row {
    struct time_text time;
    const char *thread, *task;
};

/* On a terminal. Chinese, Japanese and Korean take two cells a character. */
static int width_of(const char *text) {
    int width = 0;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        width += ((*byte & 0xc0) != 0x80) + (*byte >= 0xe3 && *byte <= 0xed);
    return width;
}

/* A job goes by its own name, as in outcomes, and not by that of the pool's thread. */
static struct row row_of(const struct report *report, const sl_trace_event *event) {
    const sl_trace_event *job = event->task ? NULL : report_partner(report, event);
    const struct entity *actor = cast_actor(&report->cast, event);
    return (struct row){report_time(report, event->time),
                        cast_find(&report->cast, job ? job->object : event->thread)->label,
                        entity_is_thread(actor) ? "" : actor->label};
}

static void widen(int *widths, const struct row *row) {
    const char *cells[COLUMNS] = {row->time.text, row->thread, row->task};
    for (size_t i = 0; i < COLUMNS; i++) {
        int width = width_of(cells[i]);
        if (width > widths[i])
            widths[i] = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
    }
}

static void write_cell(FILE *out, const char *text, int width) {
    int padding = width - width_of(text);
    fprintf(out, "%s%*s  ", text, padding > 0 ? padding : 0, "");
}

static void write_time_and_thread(FILE *out, const struct row *row, const int *widths) {
    fprintf(out, "%*s  ", widths[0], row->time.text);
    write_cell(out, row->thread, widths[1]);
}

static void write_notice(const struct report *report, FILE *out) {
    char *notice = report_cut_notice(report);
    if (notice)
        fprintf(out, "... %s\n", notice);
    free(notice);
}

void report_write_log(const struct report *report, FILE *out) {
    const struct trace *trace = report->trace;
    int widths[COLUMNS] = {0};
    for (size_t i = 0; i < trace->count; i++) {
        if (trace->events[i].kind == SL_TRACE_LOG) {
            struct row row = row_of(report, &trace->events[i]);
            widen(widths, &row);
        }
    }
    for (size_t i = 0; i < trace->count; i++) {
        if (trace->events[i].kind == SL_TRACE_LOG) {
            struct row row = row_of(report, &trace->events[i]);
            write_time_and_thread(out, &row, widths);
            text_write_safely(out, trace->events[i].text);
            fputc('\n', out);
        }
    }
    if (trace->lacks_causes)
        write_notice(report, out);
}

static void write_words(const struct report *report, const sl_trace_event *event, FILE *out) {
    const uint64_t kinds_with_lines = SL_TRACE_BIT(SL_TRACE_SUSPENDED) |
                                      SL_TRACE_BIT(SL_TRACE_HELD) | SL_TRACE_BIT(SL_TRACE_STUCK) |
                                      SL_TRACE_BIT(SL_TRACE_ASSERTION_FAILED);
    char *words = phrase_event(report, event);
    fputs(event->kind == SL_TRACE_LOG ? "log: " : "", out);
    text_write_safely(out, words);
    free(words);
    if (event->place && event->place->file && SL_TRACE_BIT(event->kind) & kinds_with_lines) {
        fputs("  (", out);
        text_write_safely(out, basename(event->place->file));
        fprintf(out, ":%u)", event->place->line);
    }
}

/* The events to tell, with a NULL in place of any that are left out. */
static const sl_trace_event **choose_lines(const struct report *report, size_t max_lines,
                                           size_t *count, size_t *left_out) {
    const sl_trace_event **lines = must_alloc(report->trace->count, sizeof *lines);
    *count = *left_out = 0;
    for (size_t i = 0; i < report->trace->count; i++)
        if (mark_of(report, &report->trace->events[i]) != MARK_HIDDEN)
            lines[(*count)++] = &report->trace->events[i];
    if (max_lines && *count > max_lines + 1) {
        size_t head = max_lines / 4;
        *left_out = *count - max_lines;
        lines[head] = NULL;
        memmove(&lines[head + 1], &lines[head + *left_out], (max_lines - head) * sizeof *lines);
        *count = max_lines + 1;
    }
    return lines;
}

void report_write_story(const struct report *report, size_t max_lines, FILE *out) {
    size_t count = 0;
    size_t left_out = 0;
    const sl_trace_event **lines = choose_lines(report, max_lines, &count, &left_out);
    int widths[COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
        if (lines[i]) {
            struct row row = row_of(report, lines[i]);
            widen(widths, &row);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!lines[i]) {
            fprintf(out, "... %zu lines left out\n", left_out);
            continue;
        }
        struct row row = row_of(report, lines[i]);
        write_time_and_thread(out, &row, widths);
        write_cell(out, row.task, widths[2]);
        write_words(report, lines[i], out);
        fputc('\n', out);
    }
    free(lines);
    write_notice(report, out);
}

static void write_side(const struct report *report, const char *name, size_t index, FILE *out) {
    fprintf(out, "\n%s run: ", name);
    if (index >= report->trace->count) {
        fputs("it has ended", out);
        return;
    }
    const sl_trace_event *event = &report->trace->events[index];
    fprintf(out, "at %s, %s: ", report_time(report, event->time).text,
            cast_actor(&report->cast, event)->title);
    write_words(report, event, out);
    if (event->place) {
        char *place = phrase_place(event->place);
        fputs("\n  at ", out);
        text_write_safely(out, place);
        free(place);
    }
}

char *report_difference(const struct report *first, const struct report *second) {
    size_t index = trace_first_difference(first->trace, second->trace);
    if (index == SIZE_MAX && first->trace->digest == second->trace->digest)
        return NULL;
    if (index == SIZE_MAX)
        return must_format("two runs of one schedule differ after their traces were cut, at %zu "
                           "events",
                           first->trace->whole_count);
    struct draft draft;
    FILE *out = draft_begin(&draft);
    fprintf(out, "two runs of one schedule differ at event %zu", index + 1);
    write_side(first, "first", index, out);
    write_side(second, "second", index, out);
    return draft_end(&draft);
}
