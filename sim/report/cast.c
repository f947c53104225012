#include "report/cast.h"

#include <stdlib.h>
#include <string.h>

#include "report/safe_text.h"
#include "util/memory.h"
#include "util/text.h"

static struct entity *append(struct cast *cast, sl_id id, sl_object_kind kind) {
    cast->entities =
        must_grow(cast->entities, &cast->capacity, cast->count + 1, sizeof *cast->entities);
    cast->entities[cast->count] = (struct entity){.id = id, .kind = kind};
    return &cast->entities[cast->count++];
}

/* The pointer lasts until the next call. */
static struct entity *meet(struct cast *cast, sl_id id, sl_object_kind kind) {
    uint32_t number = id_table_add(&cast->numbers, id);
    return number < cast->count ? &cast->entities[number] : append(cast, id, kind);
}

/* A loop that is blocked never makes the task, which is then known only by this post, and by the
 * future that its submitter made just before. */
static void note_posted_task(struct cast *cast, const sl_trace_event *post) {
    const sl_trace_event *before = cast_find(cast, post->thread)->latest;
    struct entity *task = meet(cast, post->other, SL_OBJECT_TASK);
    task->home = post->object;
    if (before && before->kind == SL_TRACE_MADE && before->number == SL_OBJECT_SHARED_FUTURE &&
        before->other == post->object) {
        task->name = before->text;
        meet(cast, before->object, SL_OBJECT_SHARED_FUTURE)->source = post->other;
    }
}

static void note_object(struct cast *cast, const sl_trace_event *event) {
    struct entity *entity = NULL;
    switch (event->kind) {
    case SL_TRACE_MADE:
    case SL_TRACE_LEAKED:
        entity = meet(cast, event->object, (sl_object_kind)event->number);
        if (!entity->made) {
            entity->kind = (sl_object_kind)event->number;
            entity->name = event->text;
            entity->made = event;
            entity->is_pooled = event->number == SL_OBJECT_SHARED_FUTURE && event->other &&
                                !cast_number(cast, event->other);
            entity->home = entity->is_pooled ? 0 : event->other;
        }
        break;
    case SL_TRACE_SCOPE_ENTERED:
        meet(cast, event->object, (sl_object_kind)event->number);
        break;
    case SL_TRACE_TIMED_OUT:
        meet(cast, event->object, SL_OBJECT_TIMEOUT)->timed_out = event;
        break;
    case SL_TRACE_JOB_STARTED:
        meet(cast, event->object, SL_OBJECT_SHARED_FUTURE)->started = event;
        meet(cast, event->thread, SL_OBJECT_THREAD)->job = event->object;
        break;
    case SL_TRACE_ENDED:
        meet(cast, event->object, SL_OBJECT_LOOP_FUTURE)->ended = event;
        break;
    case SL_TRACE_UNRECEIVED:
        entity = meet(cast, event->object, SL_OBJECT_LOOP_FUTURE);
        if (!entity->made)
            entity->name = event->text; /* the trace was cut */
        break;
    case SL_TRACE_POSTED:
        if (event->number == SL_POST_WORK && event->status == SL_OK)
            note_posted_task(cast, event);
        break;
    case SL_TRACE_CHAINED:
        meet(cast, event->other, SL_OBJECT_LOOP_FUTURE)->source = event->object;
        break;
    default:
        break;
    }
}

static void note_task(struct cast *cast, const sl_trace_event *event) {
    struct entity *task = meet(cast, event->task, SL_OBJECT_TASK);
    if (!task->home)
        task->home = event->thread;
    if (!task->first_place)
        task->first_place = event->place;
    if (!task->started && event->kind == SL_TRACE_RESUMED)
        task->started = event;
}

static void note_partner(struct cast *cast, const struct trace *trace, size_t index) {
    const sl_trace_event *event = &trace->events[index];
    struct entity *thread = meet(cast, event->thread, SL_OBJECT_THREAD);
    struct entity *job = &cast->entities[cast_number(cast, thread->job)];
    if (job->started && !job->ended) {
        cast->partners[index] = job->started;
        if (!job->first_place)
            job->first_place = event->place;
    } else if (event->kind == SL_TRACE_SUSPENDED && event->number == SL_WAIT_SLEEP &&
               thread->latest && thread->latest->kind == SL_TRACE_TIMER_SET &&
               !thread->latest->object) {
        cast->partners[index] = thread->latest;
        cast->partners[thread->latest - trace->events] = event;
    }
}

static const char *noun_of(const struct entity *entity) {
    switch (entity->kind) {
    case SL_OBJECT_LOOP_FUTURE:
    case SL_OBJECT_SHARED_FUTURE:
    case SL_OBJECT_WRAPPER:
        return entity->started || entity->is_pooled ? "job" : "future";
    default:
        return sl_object_kind_name(entity->kind);
    }
}

/* Its own name, or else that of the function that it runs, or NULL. */
static const char *name_of(const struct entity *entity) {
    const char *name = entity->name;
    if ((!name || !*name) && entity->first_place)
        name = entity->first_place->function;
    return name && *name ? name : NULL;
}

struct namesakes {
    struct id_table names;
    uint32_t *counts;
    size_t capacity;
};

static uint32_t count_namesake(struct namesakes *namesakes, const char *noun, const char *name) {
    uint64_t hash = hash_bytes(hash_bytes(0, noun, strlen(noun)), name, strlen(name));
    uint32_t number = id_table_add(&namesakes->names, hash);
    namesakes->counts =
        must_grow(namesakes->counts, &namesakes->capacity, number, sizeof *namesakes->counts);
    return ++namesakes->counts[number - 1];
}

static void label(struct entity *entity, struct namesakes *namesakes) {
    const char *noun = noun_of(entity);
    const char *name = name_of(entity);
    char *safe = safe_text(name ? name : noun);
    uint32_t ordinal = count_namesake(namesakes, noun, safe);
    entity->label = name && ordinal == 1 ? must_copy(safe) : must_format("%s#%u", safe, ordinal);
    entity->title = name && entity->kind != SL_OBJECT_TASK
                        ? must_format("%s %s", noun, entity->label)
                        : must_copy(entity->label);
    free(safe);
}

static void label_all(struct cast *cast) {
    struct namesakes namesakes = {0};
    cast->entities[0].label = must_copy("something");
    cast->entities[0].title = must_copy("something");
    for (size_t i = 1; i < cast->count; i++) {
        struct entity *entity = &cast->entities[i];
        const struct entity *source = cast_find(cast, entity->source);
        /* Users never see a wrapper, so it goes by the name of what it watches. */
        if (entity->kind == SL_OBJECT_WRAPPER && source->label) {
            entity->label = must_copy(source->label);
            entity->title = must_copy(source->title);
        } else {
            label(entity, &namesakes);
        }
    }
    id_table_free(&namesakes.names);
    free(namesakes.counts);
}

void cast_init(struct cast *cast, const struct trace *trace) {
    *cast = (struct cast){.partners = must_alloc(trace->count, sizeof *cast->partners)};
    append(cast, 0, SL_OBJECT_VALUE);
    for (size_t i = 0; i < trace->count; i++) {
        note_partner(cast, trace, i);
        if (trace->events[i].task)
            note_task(cast, &trace->events[i]);
        note_object(cast, &trace->events[i]);
        meet(cast, trace->events[i].thread, SL_OBJECT_THREAD)->latest = &trace->events[i];
    }
    label_all(cast);
}

void cast_destroy(struct cast *cast) {
    for (size_t i = 0; i < cast->count; i++) {
        free(cast->entities[i].label);
        free(cast->entities[i].title);
    }
    free(cast->entities);
    free(cast->partners);
    id_table_free(&cast->numbers);
}

const struct entity *cast_actor(const struct cast *cast, const sl_trace_event *event) {
    if (event->kind == SL_TRACE_ENDED || event->kind == SL_TRACE_UNRECEIVED) {
        const struct entity *object = cast_find(cast, event->object);
        if (object->kind == SL_OBJECT_TASK)
            return object;
    }
    return cast_find(cast, event->task ? event->task : event->thread);
}
