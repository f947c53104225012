/* A run as lanes, spans and arrows: what the page and the Chrome trace both draw. */
#ifndef SUBLOOP_REPORT_TIMELINE_H
#define SUBLOOP_REPORT_TIMELINE_H

#include "report/phrase.h"

/* Texts are indexes of `strings`. Spans, deadlines and arrows run between indexes of `moments`. */

struct lane {
    uint32_t name;
    uint32_t about;  /* a thread's kind, or a task's last state */
    uint32_t thread; /* the lane of its thread, which may be itself */
    uint32_t parent; /* that of the task which spawned it, or else of its thread */
};

/* An event that is shown. */
struct moment {
    const sl_trace_event *event;
    uint32_t lane, words, place;
    enum mark mark;
};

enum span_kind {
    SPAN_READY, /* made, and not yet started */
    SPAN_RUN,
    SPAN_WAIT,
    SPAN_BUSY, /* this and the next lie within a run, if there is one */
    SPAN_BLOCKED,
    SPAN_KINDS
};

struct span {
    enum span_kind kind;
    uint32_t lane, from, to, label;
    sl_time since; /* the time of `from`, or later if no event marks its start */
};

/* It is in force from `from` until `to`. */
struct deadline {
    uint32_t lane, from, to;
    bool is_timeout; /* or else the end of a sleep */
    sl_time due;
};

struct arrow {
    enum mark mark;
    uint32_t from, to;
};

#define ARRAY_OF(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

struct timeline {
    const struct report *report;
    ARRAY_OF(char *) strings; /* JSON literals, each once */
    ARRAY_OF(struct lane) lanes;
    ARRAY_OF(struct moment) moments;
    ARRAY_OF(struct span) spans; /* each after the one that it lies within */
    ARRAY_OF(struct deadline) deadlines;
    ARRAY_OF(struct arrow) arrows;
    uint32_t *moment_of_event; /* for a hidden event, the last one before it */
    char *notice;              /* on what it leaves out, or NULL */
    struct id_table string_numbers;
};

void timeline_init(struct timeline *timeline, const struct report *report);
void timeline_destroy(struct timeline *timeline);

/* The index of this text among `strings`. It may hold any bytes, and is made one line. */
uint32_t timeline_string(struct timeline *timeline, const char *text);
/* The same for a note's lines. */
uint32_t timeline_note_string(struct timeline *timeline, const struct note *note);

const char *span_kind_name(enum span_kind kind);

#endif
