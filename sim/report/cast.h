/* Everything that a trace names, and what each is called in reports. */
#ifndef SUBLOOP_REPORT_CAST_H
#define SUBLOOP_REPORT_CAST_H

#include "check/trace.h"
#include "util/id_table.h"

struct entity {
    sl_id id;
    sl_object_kind kind;
    const char *name; /* as the program gave it, or NULL */
    char *label;      /* fit for a terminal, and unlike that of any other of its sort */
    char *title; /* the label in a sentence: "worker" for a task, but "lock a" or "loop main" */

    /* Each is NULL unless the trace has it. `started` is a task's or a job's. */
    const sl_trace_event *made, *started, *ended;
    const sl_trace_event *latest;    /* of a thread */
    const sl_trace_event *timed_out; /* of a scope */
    const sl_place *first_place;     /* of a task or job */
    sl_id home;                      /* the loop of a task, a loop future or a submission */
    bool is_pooled;                  /* a job of the executor */
    sl_id source;                    /* the latest future chained to it */
    sl_id job;                       /* the latest that a thread started */
};

struct cast {
    struct entity *entities; /* in order of appearance; the first stands for all that are unknown */
    size_t count, capacity;
    struct id_table numbers;
    /* For each event. A sleep and its timer name each other; other events outside tasks name the
     * start of the job that their thread runs; the rest are NULL. */
    const sl_trace_event **partners;
};

void cast_init(struct cast *cast, const struct trace *trace);
void cast_destroy(struct cast *cast);

/* 0 for an unknown id. */
static inline uint32_t cast_number(const struct cast *cast, sl_id id) {
    return id_table_find(&cast->numbers, id);
}

static inline const struct entity *cast_find(const struct cast *cast, sl_id id) {
    return &cast->entities[cast_number(cast, id)];
}

static inline bool entity_is_thread(const struct entity *entity) {
    return entity->kind == SL_OBJECT_LOOP || entity->kind == SL_OBJECT_THREAD;
}

/* The task that an event happens to, or else its thread. */
const struct entity *cast_actor(const struct cast *cast, const sl_trace_event *event);

#endif
