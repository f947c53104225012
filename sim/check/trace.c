#include "check/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "check/digest.h"
#include "util/id_table.h"
#include "util/memory.h"

#define BIT(name) SL_TRACE_BIT(SL_TRACE_##name)
#define KINDS_OF_FINDINGS                                                                          \
    (BIT(UNRECEIVED) | BIT(CANCEL_INJECTED) | BIT(CANCEL_SWALLOWED) | BIT(ASSERTION_FAILED) |      \
     BIT(STUCK) | BIT(LEAKED))
#define KINDS_OF_CAUSES                                                                            \
    (BIT(MADE) | BIT(JOB_STARTED) | BIT(ENDED) | BIT(CHAINED) | BIT(TIMED_OUT) | BIT(HELD) |       \
     BIT(ACQUIRED) | BIT(RELEASED) | BIT(LOG))

struct kept_place {
    sl_place copy;
    sl_place original; /* to notice that its memory now holds another place */
};

struct recorder {
    struct trace trace;
    pthread_mutex_t mutex;
    size_t capacity;
    size_t spent; /* of the limit */
    struct id_table place_numbers;
    struct kept_place **places;
    size_t place_capacity;
    void **blocks; /* all that the events point to */
    size_t block_count, block_capacity;
};

static void *own(struct recorder *recorder, void *block) {
    recorder->blocks = must_grow(recorder->blocks, &recorder->block_capacity,
                                 recorder->block_count + 1, sizeof *recorder->blocks);
    return recorder->blocks[recorder->block_count++] = block;
}

static const char *keep_text(struct recorder *recorder, const char *text) {
    if (!text || !*text)
        return text ? "" : NULL;
    recorder->spent += strlen(text) / TRACE_TEXT_PER_EVENT;
    return own(recorder, must_copy(text));
}

static bool same_place(const sl_place *first, const sl_place *second) {
    return first->line == second->line && first->file == second->file &&
           first->function == second->function && first->text == second->text;
}

static const sl_place *keep_place(struct recorder *recorder, const sl_place *place) {
    if (!place)
        return NULL;
    uint32_t known = recorder->place_numbers.count;
    uint32_t number = id_table_add(&recorder->place_numbers, (uintptr_t)place);
    recorder->places =
        must_grow(recorder->places, &recorder->place_capacity, number, sizeof(struct kept_place *));
    struct kept_place **kept = &recorder->places[number - 1];
    if (number > known || !same_place(&(*kept)->original, place)) {
        *kept = own(recorder, must_alloc(1, sizeof **kept));
        (*kept)->original = *place;
        (*kept)->copy =
            (sl_place){keep_text(recorder, place->file), keep_text(recorder, place->function),
                       keep_text(recorder, place->text), place->line};
    }
    return &(*kept)->copy;
}

static bool has_room(const struct recorder *recorder, sl_trace_kind kind) {
    uint64_t bit = SL_TRACE_BIT(kind);
    size_t limits = bit & KINDS_OF_FINDINGS ? 3 : bit & KINDS_OF_CAUSES ? 2 : 1;
    return recorder->spent / limits < recorder->trace.limit;
}

static void keep(struct recorder *recorder, const sl_trace_event *event) {
    struct trace *trace = &recorder->trace;
    if (trace->count == recorder->capacity)
        trace->events =
            must_grow(trace->events, &recorder->capacity, trace->count + 1, sizeof *trace->events);
    sl_trace_event *kept = &trace->events[trace->count++];
    *kept = *event;
    kept->time = trace->end;
    kept->text = keep_text(recorder, event->text);
    kept->place = keep_place(recorder, event->place);
    recorder->spent++;
    if (!trace->dropped)
        trace->whole_count = trace->count;
}

static void record(void *context, const sl_trace_event *event) {
    struct recorder *recorder = context;
    struct trace *trace = &recorder->trace;
    pthread_mutex_lock(&recorder->mutex);
    trace->digest = digest_add(trace->digest, event, trace->values);
    /* A real thread can be overtaken between reading the clock and getting here. */
    if (event->time > trace->end)
        trace->end = event->time;
    if (has_room(recorder, event->kind)) {
        keep(recorder, event);
    } else {
        trace->dropped++;
        trace->lacks_causes |= SL_TRACE_BIT(event->kind) & (KINDS_OF_CAUSES | KINDS_OF_FINDINGS);
    }
    pthread_mutex_unlock(&recorder->mutex);
}

struct trace *trace_new(void) {
    struct recorder *recorder = must_alloc(1, sizeof *recorder);
    recorder->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    recorder->trace.observer = (sl_observer){SL_TRACE_ALL, record, recorder};
    recorder->trace.limit = TRACE_DEFAULT_LIMIT;
    return &recorder->trace;
}

void trace_reset(struct trace *trace) {
    struct recorder *recorder = trace->observer.context;
    while (recorder->block_count)
        free(recorder->blocks[--recorder->block_count]);
    id_table_clear(&recorder->place_numbers);
    recorder->spent = 0;
    *trace = (struct trace){.observer = trace->observer,
                            .limit = trace->limit,
                            .values = trace->values,
                            .events = trace->events};
}

void trace_free(struct trace *trace) {
    if (!trace)
        return;
    struct recorder *recorder = trace->observer.context;
    trace_reset(trace);
    pthread_mutex_destroy(&recorder->mutex);
    id_table_free(&recorder->place_numbers);
    free(recorder->places);
    free(recorder->blocks);
    free(trace->events);
    free(recorder);
}

size_t trace_first_difference(const struct trace *first, const struct trace *second) {
    size_t shared = first->count < second->count ? first->count : second->count;
    for (size_t i = 0; i < shared; i++)
        if (digest_add(0, &first->events[i], first->values) !=
            digest_add(0, &second->events[i], first->values))
            return i;
    return first->count == second->count ? SIZE_MAX : shared;
}
