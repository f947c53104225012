#include "report/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "report/safe_text.h"
#include "util/memory.h"

/* A livelock fills the whole trace with one loop of events. */
#define LIVELOCK_EVENTS_DRAWN 20000

/* Evaluates to the new item's index. */
#define APPEND(array, ...)                                                                         \
    ((array).items =                                                                               \
         must_grow((array).items, &(array).capacity, (array).count + 1, sizeof *(array).items),    \
     (array).items[(array).count] = (__VA_ARGS__), (uint32_t)(array).count++)

/* Where each entity stands while the trace is read. All count from 1, so that 0 is none. */
struct progress {
    uint32_t lane;
    uint32_t span, deadline; /* still open */
    uint32_t last_moment;    /* of a thread */
    uint32_t made, ended;    /* moments */
    uint32_t wake, cancel;   /* the moments that will be why a task next runs */
    uint32_t last_post;      /* the moment of the latest that a loop has not taken */
    sl_id awaited;
};

struct builder {
    struct timeline *timeline;
    const struct report *report;
    struct progress *progress; /* by the cast's numbers */
    uint32_t *post_before;     /* by moment: the previous post that the same loop has not taken */
    struct id_table place_numbers;
    ARRAY_OF(uint32_t) place_strings;
    uint32_t now; /* the latest moment */
    size_t drawn; /* this many first events give spans and arrows */
    bool *kept;   /* NULL, or which of the later ones are shown */
};

const char *span_kind_name(enum span_kind kind) {
    static const char *const names[SPAN_KINDS] = {"ready", "run", "wait", "busy", "blocked"};
    return names[kind];
}

static uint32_t intern(struct timeline *timeline, const char *text, bool is_safe) {
    uint32_t number =
        id_table_add(&timeline->string_numbers, hash_bytes(is_safe, text, strlen(text)));
    if (number <= timeline->strings.count)
        return number - 1;
    char *safe = is_safe ? NULL : safe_text(text);
    char *literal = json_literal(safe ? safe : text);
    free(safe);
    return APPEND(timeline->strings, literal);
}

uint32_t timeline_string(struct timeline *timeline, const char *text) {
    return intern(timeline, text, false);
}

uint32_t timeline_note_string(struct timeline *timeline, const struct note *note) {
    return intern(timeline, note->words, true);
}

static uint32_t string_taking(struct builder *builder, char *text) {
    uint32_t string = timeline_string(builder->timeline, text);
    free(text);
    return string;
}

static uint32_t place_string(struct builder *builder, const sl_place *place) {
    uint32_t number = id_table_add(&builder->place_numbers, (uintptr_t)place);
    if (number > builder->place_strings.count) {
        uint32_t string = string_taking(builder, phrase_place(place));
        (void)APPEND(builder->place_strings, string);
    }
    return builder->place_strings.items[number - 1];
}

static struct progress *progress_of(const struct builder *builder, sl_id id) {
    return &builder->progress[cast_number(&builder->report->cast, id)];
}

static char *about(const struct report *report, const struct entity *entity) {
    if (entity_is_thread(entity))
        return must_copy(sl_object_kind_name(entity->kind));
    if (entity->ended)
        return phrase_state(report, entity->ended->status, entity->ended->number);
    return must_copy(report->trace->lacks_causes ? "unknown"
                     : entity->started           ? "pending"
                                                 : "not started");
}

static void add_lanes(struct builder *builder, bool of_threads) {
    const struct cast *cast = &builder->report->cast;
    struct timeline *timeline = builder->timeline;
    for (size_t i = 1; i < cast->count; i++) {
        const struct entity *entity = &cast->entities[i];
        if (of_threads ? !entity_is_thread(entity) : entity->kind != SL_OBJECT_TASK)
            continue;
        uint32_t home = progress_of(builder, entity->home)->lane;
        uint32_t thread = of_threads ? (uint32_t)timeline->lanes.count : home - (home > 0);
        uint32_t parent =
            entity->made && !of_threads ? progress_of(builder, entity->made->task)->lane : 0;
        struct lane lane = {timeline_string(timeline, entity->label),
                            string_taking(builder, about(builder->report, entity)), thread,
                            parent ? parent - 1 : thread};
        builder->progress[i].lane = APPEND(timeline->lanes, lane) + 1;
    }
}

/* ---- Spans and deadlines ---- */

static void close_span(struct builder *builder, struct progress *owner) {
    if (owner->span)
        builder->timeline->spans.items[owner->span - 1].to = builder->now;
    owner->span = 0;
}

static void open_span(struct builder *builder, struct progress *owner, enum span_kind kind,
                      uint32_t label) {
    struct timeline *timeline = builder->timeline;
    close_span(builder, owner);
    if (!owner->lane)
        return;
    sl_time since = timeline->moments.items[builder->now].event->time;
    struct span span = {kind, owner->lane - 1, builder->now, builder->now, label, since};
    owner->span = APPEND(timeline->spans, span) + 1;
}

static void close_deadline(struct builder *builder, struct progress *owner) {
    if (owner->deadline)
        builder->timeline->deadlines.items[owner->deadline - 1].to = builder->now;
    owner->deadline = 0;
}

/* `owner` is a timeout scope, or a task that sleeps. */
static void open_deadline(struct builder *builder, struct progress *owner,
                          const sl_trace_event *timer) {
    close_deadline(builder, owner);
    if (timer->number == SL_FOREVER)
        return;
    struct deadline deadline = {builder->timeline->moments.items[builder->now].lane, builder->now,
                                builder->now, timer->object != 0, timer->number};
    owner->deadline = APPEND(builder->timeline->deadlines, deadline) + 1;
}

/* From the thread's previous moment to this one, on its lane and on that of its task. */
static void add_hold(struct builder *builder, const sl_trace_event *event, sl_wait_kind wait,
                     sl_time since) {
    struct timeline *timeline = builder->timeline;
    const struct progress *thread = progress_of(builder, event->thread);
    struct span span = {.kind = wait == SL_WAIT_BUSY ? SPAN_BUSY : SPAN_BLOCKED,
                        .lane = thread->lane - 1,
                        .from = thread->last_moment ? thread->last_moment - 1 : builder->now,
                        .to = builder->now};
    sl_time earliest = timeline->moments.items[span.from].event->time;
    span.since = since > earliest ? since : earliest;
    span.label =
        string_taking(builder, wait == SL_WAIT_BUSY
                                   ? must_format("busy in %s", phrase_work(builder->report, event))
                                   : phrase_wait(builder->report, wait, event->object));
    if (wait == SL_WAIT_THREADS)
        span.kind = SPAN_WAIT;
    (void)APPEND(timeline->spans, span);
    span.lane = timeline->moments.items[builder->now].lane;
    if (event->task)
        (void)APPEND(timeline->spans, span);
}

static void stop_running(struct builder *builder, const sl_trace_event *event,
                         const struct entity *ended) {
    bool ran_here = ended->started && ended->started->thread == event->thread;
    close_span(builder, progress_of(builder, ended->id));
    if (ran_here)
        close_span(builder, progress_of(builder, event->thread));
}

static void draw_spans(struct builder *builder, const sl_trace_event *event) {
    struct timeline *timeline = builder->timeline;
    const struct report *report = builder->report;
    struct progress *task = progress_of(builder, event->task);
    struct progress *thread = progress_of(builder, event->thread);
    struct progress *object = progress_of(builder, event->object);
    switch (event->kind) {
    case SL_TRACE_MADE:
        if (event->number == SL_OBJECT_TASK)
            open_span(builder, object, SPAN_READY, timeline_string(timeline, "not yet started"));
        break;
    case SL_TRACE_JOB_STARTED:
        open_span(builder, thread, SPAN_RUN,
                  timeline_string(timeline, report_title(report, event->object)));
        break;
    case SL_TRACE_RESUMED:
        close_deadline(builder, task);
        open_span(builder, task, SPAN_RUN, timeline_string(timeline, "runs"));
        open_span(builder, thread, SPAN_RUN,
                  timeline_string(timeline, report_title(report, event->task)));
        break;
    case SL_TRACE_SUSPENDED:
        close_span(builder, thread);
        open_span(builder, task, SPAN_WAIT, timeline->moments.items[builder->now].words);
        if (report_partner(report, event))
            open_deadline(builder, task, report_partner(report, event));
        break;
    case SL_TRACE_ENDED:
        stop_running(builder, event, cast_find(&report->cast, event->object));
        break;

    case SL_TRACE_TIMER_SET:
        if (event->object)
            open_deadline(builder, object, event);
        break;
    case SL_TRACE_TIMED_OUT:
    case SL_TRACE_SCOPE_LEFT:
        close_deadline(builder, object);
        break;
    default:
        break;
    }
}

/* A run stops at its thread's last moment, since a hold that is told later may start there. */
static void close_all(struct builder *builder) {
    const struct timeline *timeline = builder->timeline;
    for (size_t i = 0; i < builder->report->cast.count; i++) {
        uint32_t open = builder->progress[i].span;
        close_span(builder, &builder->progress[i]);
        close_deadline(builder, &builder->progress[i]);
        struct span *span = open ? &timeline->spans.items[open - 1] : NULL;
        if (span && span->kind == SPAN_RUN) {
            sl_id thread = timeline->moments.items[span->from].event->thread;
            span->to = progress_of(builder, thread)->last_moment - 1;
        }
    }
}

/* ---- Arrows ---- */

/* From the moment in *from, which it clears, to this one. */
static void add_arrow(struct builder *builder, enum mark mark, uint32_t *from) {
    if (*from && *from - 1 != builder->now) {
        struct arrow arrow = {mark, *from - 1, builder->now};
        (void)APPEND(builder->timeline->arrows, arrow);
    }
    *from = 0;
}

/* One that starts or wakes a task points at that task, and any other at the loop taking it. */
static void send_post(struct builder *builder, const sl_trace_event *event) {
    if (event->number == SL_POST_WORK || event->number == SL_POST_WAKE) {
        progress_of(builder, event->other)->wake = builder->now + 1;
        return;
    }
    struct progress *loop = progress_of(builder, event->object);
    builder->post_before[builder->now] = loop->last_post;
    loop->last_post = builder->now + 1;
}

static void take_posts(struct builder *builder, struct progress *loop) {
    while (loop->last_post) {
        uint32_t post = loop->last_post - 1;
        add_arrow(builder, builder->timeline->moments.items[post].mark, &loop->last_post);
        loop->last_post = builder->post_before[post];
    }
}

static void receive_result(struct builder *builder, sl_id future) {
    uint32_t ended = progress_of(builder, future)->ended;
    if (ended && cast_find(&builder->report->cast, future)->ended->status != SL_ECANCELED)
        add_arrow(builder, MARK_RESULT, &ended);
}

static void draw_arrows(struct builder *builder, const sl_trace_event *event) {
    struct progress *task = progress_of(builder, event->task);
    struct progress *object = progress_of(builder, event->object);
    switch (event->kind) {
    case SL_TRACE_MADE:
        object->made = builder->now + 1;
        break;
    case SL_TRACE_JOB_STARTED:
        add_arrow(builder, MARK_POST, &object->made);
        break;
    case SL_TRACE_POSTED:
        if (event->status == SL_OK)
            send_post(builder, event);
        break;
    case SL_TRACE_POSTS_TAKEN:
        take_posts(builder, progress_of(builder, event->thread));
        break;
    case SL_TRACE_SUSPENDED:
        task->awaited = event->object;
        break;
    case SL_TRACE_RESUMED:
        add_arrow(builder, MARK_POST, &task->wake);
        if (event->status != SL_ECANCELED)
            receive_result(builder, task->awaited);
        break;
    case SL_TRACE_HELD:
        receive_result(builder, event->object);
        break;
    case SL_TRACE_CANCEL_REQUESTED:
        if (!object->cancel)
            object->cancel = builder->now + 1;
        break;
    case SL_TRACE_CANCEL_DELIVERED:
        add_arrow(builder, MARK_POST, &task->wake);
        add_arrow(builder, MARK_CANCEL, &task->cancel);
        break;
    case SL_TRACE_SCOPE_LEFT:
        /* It withdraws its own request. */
        if (task->cancel &&
            builder->timeline->moments.items[task->cancel - 1].event->other == event->object)
            task->cancel = 0;
        break;
    case SL_TRACE_ENDED:
        if (mark_of(builder->report, event) != MARK_HIDDEN)
            receive_result(builder, event->other);
        object->ended = builder->now + 1;
        break;
    default:
        break;
    }
}

/* ---- The whole ---- */

static void add_event(struct builder *builder, size_t index) {
    struct timeline *timeline = builder->timeline;
    const struct report *report = builder->report;
    const sl_trace_event *event = &report->trace->events[index];
    bool is_left_out = index >= builder->drawn && builder->kept && !builder->kept[index];
    enum mark mark = is_left_out ? MARK_HIDDEN : mark_of(report, event);
    if (mark != MARK_HIDDEN) {
        struct moment moment = {
            event, progress_of(builder, cast_actor(&report->cast, event)->id)->lane - 1,
            string_taking(builder, phrase_event(report, event)),
            place_string(builder, event->place), mark};
        builder->now = APPEND(timeline->moments, moment);
    }
    timeline->moment_of_event[index] = builder->now;
    if (!timeline->moments.count || is_left_out)
        return;
    if (index < builder->drawn) {
        draw_spans(builder, event);
        draw_arrows(builder, event);
    }
    if (event->kind == SL_TRACE_HELD)
        add_hold(builder, event, (sl_wait_kind)event->status, event->number);
    if (event->kind == SL_TRACE_STUCK && mark != MARK_HIDDEN && event->number >= SL_WAIT_BUSY &&
        !timeline->notice) {
        add_hold(builder, event, (sl_wait_kind)event->number, 0);
        close_span(builder, progress_of(builder, event->task));
        close_span(builder, progress_of(builder, event->thread));
    }
    if (mark != MARK_HIDDEN)
        progress_of(builder, event->thread)->last_moment = builder->now + 1;
    if (index + 1 == builder->drawn)
        close_all(builder);
}

static void choose_events(struct builder *builder) {
    const struct report *report = builder->report;
    const struct trace *trace = report->trace;
    builder->drawn = trace->whole_count;
    if (report->source.ending.halted != SL_ELIVELOCK || builder->drawn <= LIVELOCK_EVENTS_DRAWN) {
        builder->timeline->notice = report_cut_notice(report);
        return;
    }
    builder->drawn = LIVELOCK_EVENTS_DRAWN;
    builder->timeline->notice = must_format(
        "the timeline of this livelock was cut at %s, after %zu events; of the later ones it has "
        "only findings",
        report_time(report, trace->events[builder->drawn - 1].time).text, builder->drawn);
    builder->kept = must_alloc(trace->count, sizeof *builder->kept);
    for (size_t i = 0; i < report->note_count; i++)
        for (size_t j = 0; j < report->notes[i].marked_count; j++)
            builder->kept[report->notes[i].marked[j] - trace->events] = true;
}

void timeline_init(struct timeline *timeline, const struct report *report) {
    *timeline = (struct timeline){
        .report = report, .moment_of_event = must_alloc(report->trace->count, sizeof(uint32_t))};
    struct builder builder = {.timeline = timeline,
                              .report = report,
                              .post_before = must_alloc(report->trace->count, sizeof(uint32_t)),
                              .progress = must_alloc(report->cast.count, sizeof(struct progress))};
    choose_events(&builder);
    add_lanes(&builder, true);
    add_lanes(&builder, false);
    for (size_t i = 0; i < report->trace->count; i++)
        add_event(&builder, i);
    free(builder.progress);
    free(builder.kept);
    free(builder.post_before);
    free(builder.place_strings.items);
    id_table_free(&builder.place_numbers);
}

void timeline_destroy(struct timeline *timeline) {
    for (size_t i = 0; i < timeline->strings.count; i++)
        free(timeline->strings.items[i]);
    free(timeline->strings.items);
    free(timeline->lanes.items);
    free(timeline->moments.items);
    free(timeline->spans.items);
    free(timeline->deadlines.items);
    free(timeline->arrows.items);
    free(timeline->moment_of_event);
    free(timeline->notice);
    id_table_free(&timeline->string_numbers);
}
