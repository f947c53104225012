#include "harness/places.h"

#include <stdlib.h>

#include "harness/source_lines.h"
#include "util/id_table.h"
#include "util/memory.h"
#include "virtual/simulator.h"

enum {
    MOST_EVENTS = 50000 /* a backtrace takes some microseconds */
};

/* A thread that blocks on a mutex or a result tells of that only afterwards. */
static const void *blocked_from(const struct simulator *sim, sl_id thread) {
    for (uint32_t i = 0; i < sim->thread_count; i++)
        if (sim->threads[i]->base.id == thread)
            return sim->threads[i]->base.blocked_from;
    return NULL;
}

static bool holds_its_thread(const sl_trace_event *stuck) {
    return stuck->number == SL_WAIT_MUTEX || stuck->number == SL_WAIT_RESULT;
}

void places_note(struct places *places, const sl_trace_event *event) {
    if (places->count == MOST_EVENTS)
        return;
    if (!places->sim) /* no thread is current when the stuck ones are told of */
        places->sim = simulator_of(sl_seam_current);
    places->of_events = must_grow(places->of_events, &places->capacity, places->count + 1,
                                  sizeof *places->of_events);
    struct backtrace *calls = &places->of_events[places->count++];
    if (event->kind == SL_TRACE_STUCK) {
        const char *return_address =
            holds_its_thread(event) ? blocked_from(places->sim, event->thread) : NULL;
        if (return_address)
            *calls = (struct backtrace){{return_address - 1}, 1};
    } else if (running_thread()) {
        backtrace_take(calls, __builtin_return_address(0));
    }
}

void places_apply(struct places *places, struct trace *trace) {
    size_t count = places->count < trace->whole_count ? places->count : trace->whole_count;
    for (size_t i = 0; i < count; i++)
        backtrace_want_lines(&places->of_events[i]);
    source_lines_fetch();

    struct id_table tasks = {0};
    const sl_place **waits_at = must_alloc(count + 1, sizeof *waits_at);
    for (size_t i = 0; i < count; i++) {
        sl_trace_event *event = &trace->events[i];
        if (!event->place)
            event->place = backtrace_user_place(&places->of_events[i]);
        if (event->kind == SL_TRACE_SUSPENDED)
            waits_at[id_table_add(&tasks, event->task)] = event->place;
        else if (event->kind == SL_TRACE_STUCK && !event->place && !holds_its_thread(event))
            event->place = waits_at[id_table_find(&tasks, event->task)];
    }
    free(waits_at);
    id_table_free(&tasks);
    free(places->of_events);
    *places = (struct places){0};
}
