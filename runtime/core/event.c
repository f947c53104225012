#include "core/task.h"

struct sl_event {
    struct sync sync; /* open while it is set */
};

int sl_event_new(const char *name, sl_event **out) {
    struct sync *sync = NULL;
    int status = sync_new(name, SL_OBJECT_EVENT, sizeof **out, out, &sync);
    if (out)
        *out = (sl_event *)sync;
    return status;
}

int event_wait(struct thread *thread, struct sync *event, sl_wait_kind kind, sl_id awaited) {
    struct waiter waiter;
    int status = task_checkpoint(thread, thread->task);
    if (status != SL_OK)
        return status;
    shared_begin(thread, &event->shared, OP_SYNC);
    bool is_set = shared_is_open(&event->shared);
    if (!is_set) {
        line_join(thread, event, &event->line, &waiter, kind);
        waiter.wait.object = awaited;
    }
    shared_end(thread, &event->shared);
    return is_set ? SL_OK : line_wait(thread, &waiter);
}

int sl_event_wait(sl_event *event) {
    struct thread *thread = NULL;
    int status = sync_enter_as_task(event, SL_OBJECT_EVENT, &thread);
    if (status != SL_OK)
        return status;
    return event_wait(thread, &event->sync, SL_WAIT_EVENT, event->sync.shared.id);
}

void event_change(struct thread *thread, struct sync *event, bool is_set) {
    struct link served;
    list_init(&served);
    shared_begin(thread, &event->shared, OP_SYNC);
    shared_set_open(&event->shared, is_set);
    if (event->kind == SL_OBJECT_EVENT)
        EMIT(thread, SL_TRACE_ACCESSED, .object = event->shared.id,
             .text = is_set ? "set" : "clear");
    if (is_set)
        line_serve_all(&event->line, &served, SL_OK);
    shared_end(thread, &event->shared);
    line_wake(thread, &served);
}

static int change_checked(sl_event *event, bool is_set) {
    struct thread *thread = NULL;
    int status = sync_enter(event, SL_OBJECT_EVENT, &thread);
    if (status == SL_OK)
        event_change(thread, &event->sync, is_set);
    return status;
}

int sl_event_set(sl_event *event) {
    return change_checked(event, true);
}

int sl_event_clear(sl_event *event) {
    return change_checked(event, false);
}

void sl_event_free(sl_event *event) {
    sync_free(event, SL_OBJECT_EVENT);
}
