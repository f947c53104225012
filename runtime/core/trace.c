/* The event hook, and the events that users and abandoned threads give rise to. */
#include <stdarg.h>
#include <stdio.h>

#include "core/task.h"
#include "sanitize/sanitize.h"

void sl_seam_emit(struct thread *thread, sl_trace_event *event) {
    const sl_observer *observer = &thread->runtime->observer;
    event->time = thread->backend->stamp(thread);
    event->thread = thread->id;
    if (!event->place && !event->task)
        event->place = thread->task ? thread->task->place : thread->place;
    if (!event->task && thread->task)
        event->task = task_id(thread->task);
    bool hides = thread->hooks & HOOK_HIDE_OWN_WORK;
    if (hides)
        sl_seam_sanitize_hide();
    observer->notify(observer->context, event);
    if (hides)
        sl_seam_sanitize_unhide();
}

const char *sl_seam_task_name(const struct thread *thread) {
    if (thread->fiber == &thread->home)
        return NULL;
    return CONTAINER_OF(thread->fiber, struct task, fiber)->work.future.name;
}

const sl_place **sl_place_slot(void) {
    struct thread *thread = sl_seam_current;
    if (!thread)
        return NULL;
    return thread->task ? &thread->task->place : &thread->place;
}

bool sl_tracing(sl_trace_kind kind) {
    return (unsigned)kind < SL_TRACE_KINDS && sl_seam_current &&
           thread_traces(sl_seam_current, kind);
}

void sl_trace_text(sl_trace_kind kind, const char *text) {
    if (sl_seam_current && text && (kind == SL_TRACE_LOG || kind == SL_TRACE_ASSERTION_FAILED))
        EMIT(sl_seam_current, kind, .text = text);
}

void sl_log(const char *format, ...) {
    char short_line[256];
    va_list arguments;
    if (!format || !sl_tracing(SL_TRACE_LOG))
        return;
    va_start(arguments, format);
    int length = vsnprintf(short_line, sizeof short_line, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    size_t size = (size_t)length + 1;
    char *long_line =
        size > sizeof short_line ? heap_alloc_bytes(sl_seam_current->heap, size, 1) : NULL;
    if (long_line) {
        va_start(arguments, format);
        vsnprintf(long_line, size, format, arguments);
        va_end(arguments);
    }
    sl_trace_text(SL_TRACE_LOG, long_line ? long_line : short_line);
    heap_free_bytes(sl_seam_current->heap, long_line);
}

void sl_sometimes(const char *name, bool condition) {
    if (sl_seam_current && name)
        EMIT(sl_seam_current, SL_TRACE_MARK, .text = name, .number = condition);
}

struct stuck_task {
    struct thread *thread;
    const struct task *task;
    sl_wait_kind kind;
};

static void tell_stuck(void *context, sl_id object) {
    const struct stuck_task *stuck = context;
    EMIT(stuck->thread, SL_TRACE_STUCK, .task = task_id(stuck->task), .place = stuck->task->place,
         .number = stuck->kind, .object = object);
}

void sl_seam_report_stuck(struct thread *thread) {
    struct task *running = thread->task;
    sl_loop *loop = thread->loop;
    if (!thread_traces(thread, SL_TRACE_STUCK))
        return;
    bool is_idle = loop && !running && !thread->blocked_on && list_is_empty(&loop->ready);
    thread->task = NULL;
    EMIT(thread, SL_TRACE_STUCK, .number = is_idle ? SL_WAIT_IDLE : thread->blocked_on,
         .object = thread->blocked_object, .other = running ? task_id(running) : 0,
         .place = running ? running->place : NULL);
    if (!loop)
        return;
    LIST_EACH (link, &loop->tasks) {
        struct task *task = task_of(CONTAINER_OF(link, sl_future, in_loop));
        struct wait *wait = task->wait;
        struct stuck_task stuck = {thread, task, wait ? wait->kind : SL_WAIT_NONE};
        if (task == running) {
            stuck.kind = thread->blocked_on;
            tell_stuck(&stuck, thread->blocked_object);
        } else if (wait && wait->type->list_awaited) {
            wait->type->list_awaited(wait, tell_stuck, &stuck);
        } else {
            tell_stuck(&stuck, wait ? wait->object : 0);
        }
    }
}
