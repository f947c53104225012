/* The findings that single events show, in words. Deadlocks and livelocks are in stuck.c. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "check/checker.h"
#include "report/phrase.h"
#include "report/safe_text.h"
#include "util/draft.h"

/* What is remembered of each task while the trace is read. */
struct past {
    const sl_trace_event *cancel_request, *cancel_delivery;
};

struct reader {
    struct report *report;
    struct holds holds;
    struct past *pasts; /* by the cast's numbers */
    bool cancel_injected;
};

static struct past *past_of(const struct reader *reader, sl_id id) {
    return &reader->pasts[cast_number(&reader->report->cast, id)];
}

/* Takes `words`. */
static void set_words(struct note *note, char *words, const char *before_place,
                      const sl_place *place) {
    struct draft draft;
    FILE *out = draft_begin(&draft);
    text_write_safely(out, words);
    free(words);
    if (place) {
        char *where = phrase_place(place);
        fprintf(out, "\n%s ", before_place);
        text_write_safely(out, where);
        free(where);
    }
    note->words = draft_end(&draft);
}

static void explain_starved(const struct reader *reader, const sl_trace_event *timed_out) {
    struct report *report = reader->report;
    const struct hold *hold = holds_starving(&reader->holds, timed_out);
    struct note *note = hold ? note_new(report, FINDING_STARVED_TIMEOUT) : NULL;
    if (!note)
        return;
    const sl_trace_event *held = &report->trace->events[hold->tag];
    char *words = must_format(
        "%s timed out at %s: %s held %s from %s to %s, past its deadline of %s",
        report_title(report, timed_out->task), report_time(report, timed_out->time).text,
        phrase_work(report, held), report_title(report, held->thread),
        report_time(report, hold->from).text, report_time(report, hold->to).text,
        report_time(report, timed_out->number).text);
    set_words(note, words, "held at", hold->place);
    note_mark(note, timed_out);
    note_mark(note, held);
}

static void explain_assertion(const struct reader *reader, struct note *note,
                              const sl_trace_event *event) {
    const struct report *report = reader->report;
    const char *text = event->text ? event->text : "";
    size_t first_line = strcspn(text, "\n");
    set_words(note,
              must_format("%.*s, in %s at %s", (int)first_line, text,
                          cast_actor(&report->cast, event)->title,
                          report_time(report, event->time).text),
              "at", event->place);
    if (text[first_line] && text[first_line + 1]) {
        char *start = note->words;
        char *rest = safe_lines(text + first_line + 1, "\n");
        note->words = must_format("%s\n%s", start, rest);
        free(start);
        free(rest);
    }
    note_mark(note, event);
}

static void explain_unreceived(const struct reader *reader, struct note *note,
                               const sl_trace_event *event) {
    const struct report *report = reader->report;
    const struct entity *future = cast_find(&report->cast, event->object);
    const sl_trace_event *ended = future->ended ? future->ended : event;
    char *result = event->status == SL_OK ? must_format("the value %" PRId64, event->number)
                                          : phrase_state(report, event->status, 0);
    set_words(note,
              must_format("%s ended at %s with %s, which nobody received", future->title,
                          report_time(report, ended->time).text, result),
              "at",
              future->kind == SL_OBJECT_TASK ? event->place
              : future->ended                ? ended->place
                                             : NULL);
    free(result);
    note_mark(note, ended);
}

static void explain_swallowed(const struct reader *reader, struct note *note,
                              const sl_trace_event *event) {
    const struct report *report = reader->report;
    const struct past *past = past_of(reader, event->task);
    const sl_trace_event *delivery = past->cancel_delivery ? past->cancel_delivery : event;
    const sl_trace_event *request = past->cancel_request;
    const char *canceller = "";
    if (request && request->number == SL_CAUSE_SHUTDOWN)
        canceller = "shutdown";
    else if (request && request->number == SL_CAUSE_INJECTED)
        canceller = "injection";
    else if (request && request->task)
        canceller = report_title(report, request->task);
    set_words(note,
              must_format("%s was cancelled%s%s at %s, and still returned a value at %s",
                          report_title(report, event->task), *canceller ? " by " : "", canceller,
                          report_time(report, delivery->time).text,
                          report_time(report, event->time).text),
              "cancelled at", delivery->place);
    note_mark(note, event);
    note_mark(note, past->cancel_delivery);
}

static void explain_leak(const struct reader *reader, struct note *note,
                         const sl_trace_event *event) {
    const struct report *report = reader->report;
    const struct entity *leaked = cast_find(&report->cast, event->object);
    const sl_trace_event *made = leaked->made;
    const char *handle = leaked->kind == SL_OBJECT_TASK ? "the handle of task " : "";
    if (made->kind == SL_TRACE_MADE) {
        set_words(note,
                  must_format("%s%s was never released; %s made it at %s", handle, leaked->title,
                              cast_actor(&report->cast, made)->title,
                              report_time(report, made->time).text),
                  "made at", made->place);
    } else {
        set_words(note, must_format("%s%s was never released", handle, leaked->title), "", NULL);
    }
    note_mark(note, event);
    note_mark(note, made == event ? NULL : made);
}

static void explain_event(const struct reader *reader, const sl_trace_event *event) {
    enum finding kind = finding_of_event(event);
    struct note *note = kind == FINDING_KINDS ? NULL : note_new(reader->report, kind);
    if (!note)
        return;
    if (kind == FINDING_ASSERTION)
        explain_assertion(reader, note, event);
    else if (kind == FINDING_SWALLOWED_CANCEL)
        explain_swallowed(reader, note, event);
    else if (kind == FINDING_LEAK)
        explain_leak(reader, note, event);
    else
        explain_unreceived(reader, note, event);
}

static void remember(struct reader *reader, const sl_trace_event *event) {
    struct past *past = past_of(reader, event->task);

    if (event->kind == SL_TRACE_HELD)
        holds_add(&reader->holds, event, (size_t)(event - reader->report->trace->events));
    if (event->kind == SL_TRACE_CANCEL_INJECTED)
        reader->cancel_injected = true;
    /* A scope's own cancel is no cancel from outside. */
    if (event->kind == SL_TRACE_CANCEL_REQUESTED && !event->other) {
        past_of(reader, event->object)->cancel_request = event;
        past_of(reader, event->object)->cancel_delivery = NULL;
    }
    if (event->kind == SL_TRACE_CANCEL_DELIVERED && !past->cancel_delivery)
        past->cancel_delivery = event;
}

static void explain_main(const struct reader *reader, struct note *note) {
    const struct report *report = reader->report;
    const struct entity *main = report->cast.entities;
    for (size_t i = report->cast.count; i-- > 0;)
        if (report->cast.entities[i].kind == SL_OBJECT_TASK)
            main = &report->cast.entities[i];
    int status = report->source.ending.status;
    char *state = phrase_state(report, status, 0);
    sl_time time = main->ended ? main->ended->time : report->trace->end;
    set_words(note,
              must_format("%s ended at %s%s%s", main->id ? main->title : "main",
                          report_time(report, time).text, status == SL_ECANCELED ? ", " : " with ",
                          state),
              "at", main->ended ? main->ended->place : NULL);
    free(state);
    note_mark(note, main->ended);
}

void findings_collect(struct report *report) {
    struct reader reader = {.report = report,
                            .pasts = must_alloc(report->cast.count, sizeof *reader.pasts)};
    for (size_t i = 0; i < report->trace->count; i++) {
        const sl_trace_event *event = &report->trace->events[i];
        remember(&reader, event);
        if (event->kind == SL_TRACE_TIMED_OUT)
            explain_starved(&reader, event);
        else
            explain_event(&reader, event);
    }
    enum finding kind = finding_of_ending(report->source.ending, reader.cancel_injected);
    struct note *note = kind == FINDING_KINDS ? NULL : note_new(report, kind);
    if (note && kind == FINDING_UNHANDLED_ERROR)
        explain_main(&reader, note);
    else if (note)
        stuck_explain(report, note);
    holds_free(&reader.holds);
    free(reader.pasts);
}
