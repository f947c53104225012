/* The life of shared objects, and their lines of waiting tasks. */
#include "core/sync.h"

#include "core/task.h"

void sync_init(struct thread *thread, struct sync *sync, sl_object_kind kind) {
    sync->kind = (uint8_t)kind;
    sync->freed = false;
    atomic_init(&sync->references, 1);
    sync->runtime = thread->runtime;
    shared_init(&sync->shared, thread_new_id(thread), false);
    list_init(&sync->line);
    sync->number = 0;
}

int sync_new(const char *name, sl_object_kind kind, size_t size, const void *out,
             struct sync **made) {
    struct thread *thread = sl_seam_current;
    *made = NULL;
    if (!out)
        return SL_EINVAL;
    if (!thread)
        return SL_ENORUN;
    *made = heap_alloc(thread->heap, size, BLOCK_SYNC);
    if (!*made)
        return SL_ENOMEM;
    sync_init(thread, *made, kind);
    emit_made(thread, (*made)->shared.id, kind, name, 0);
    return SL_OK;
}

void sync_release(struct thread *thread, struct sync *sync) {
    if (!count_down(thread, &sync->references, 1))
        return;
    if (sync->kind == SL_OBJECT_QUEUE)
        queue_empty(thread, sync);
    heap_free(thread->heap, &sync->block);
}

void sync_free(void *handle, sl_object_kind kind) {
    struct thread *thread = NULL;
    struct sync *sync = handle;
    if (sync_enter(sync, kind, &thread) != SL_OK)
        return;
    sync->freed = true;
    sync_release(thread, sync);
}

int sync_enter_as_task(const void *handle, sl_object_kind kind, struct thread **thread) {
    int status = sync_enter(handle, kind, thread);
    if (status != SL_OK)
        return status;
    return *thread == sl_seam_current ? task_enter(thread) : SL_ENOTASK;
}

static sl_future *leave_line(struct thread *thread, struct task *task, struct wait *wait,
                             size_t round) {
    struct waiter *waiter = CONTAINER_OF(wait, struct waiter, wait);
    shared_begin(thread, &waiter->sync->shared, OP_SYNC);
    bool served = waiter->served;
    if (!served)
        list_remove(&waiter->job.link);
    shared_end(thread, &waiter->sync->shared);
    if (!served)
        return wait_end_cancelled(thread, task, wait, round);
    emit_edge_case(thread, SL_EDGE_CANCEL_MET_SERVED_WAITER, wait->object);
    return NULL;
}

static void wake_waiter(struct thread *thread, struct job *job) {
    const struct waiter *waiter = CONTAINER_OF(job, struct waiter, job);
    (void)thread;
    task_wake(waiter->task, waiter->status);
}

void line_join(struct thread *thread, struct sync *sync, struct link *line, struct waiter *waiter,
               sl_wait_kind kind) {
    static const struct wait_type type = {.cancel = leave_line};
    wait_init(&waiter->wait, &type, kind, sync->shared.id);
    waiter->job.run = wake_waiter;
    waiter->task = thread->task;
    waiter->sync = sync;
    waiter->served = false;
    sync_retain(thread, sync);
    list_append(line, &waiter->job.link);
}

int line_wait(struct thread *thread, struct waiter *waiter) {
    int status = task_suspend(thread, &waiter->wait);
    sync_release(thread, waiter->sync);
    return status;
}

struct waiter *line_serve(struct link *line, struct link *served, int status) {
    if (list_is_empty(line))
        return NULL;
    struct waiter *waiter = CONTAINER_OF(line->next, struct waiter, job.link);
    list_remove(&waiter->job.link);
    list_append(served, &waiter->job.link);
    waiter->served = true;
    waiter->status = status;
    return waiter;
}

void line_serve_all(struct link *line, struct link *served, int status) {
    while (line_serve(line, served, status))
        continue;
}

void line_wake(struct thread *thread, struct link *served) {
    while (!list_is_empty(served)) {
        struct waiter *waiter = CONTAINER_OF(served->next, struct waiter, job.link);
        sl_loop *loop = waiter->task->work.future.loop;
        list_remove(&waiter->job.link);
        if (loop == thread->loop)
            task_wake(waiter->task, waiter->status);
        else
            loop_post(thread, loop, &waiter->job, SL_POST_WAKE, task_id(waiter->task));
    }
}
