/* Semaphores; locks, which have one permit; and conditions, which wait under a lock. */
#include "core/task.h"

struct sl_semaphore {
    struct sync sync;
};

struct sl_lock {
    struct sync sync;
};

struct sl_condition {
    struct sync sync;
};

static int acquire(struct thread *thread, struct sync *sync) {
    struct waiter waiter;
    int status = task_checkpoint(thread, thread->task);
    if (status != SL_OK)
        return status;
    shared_begin(thread, &sync->shared, OP_SYNC);
    bool is_free = sync->number > 0;
    if (is_free) {
        sync->number--;
        EMIT(thread, SL_TRACE_ACQUIRED, .object = sync->shared.id, .other = task_id(thread->task));
    } else {
        line_join(thread, sync, &sync->line, &waiter, SL_WAIT_PERMIT);
    }
    shared_end(thread, &sync->shared);
    return is_free ? SL_OK : line_wait(thread, &waiter);
}

static int release(struct thread *thread, struct sync *sync) {
    struct link served;
    list_init(&served);
    shared_begin(thread, &sync->shared, OP_SYNC);
    bool has_room = sync->number < (sync->kind == SL_OBJECT_LOCK ? 1 : INT64_MAX);
    if (has_room) {
        EMIT(thread, SL_TRACE_RELEASED, .object = sync->shared.id);
        const struct waiter *next = line_serve(&sync->line, &served, SL_OK);
        if (next)
            EMIT(thread, SL_TRACE_ACQUIRED, .object = sync->shared.id,
                 .other = task_id(next->task));
        else
            sync->number++;
    }
    shared_end(thread, &sync->shared);
    line_wake(thread, &served);
    return has_room ? SL_OK : SL_ESTATE;
}

static int acquire_checked(void *handle, sl_object_kind kind) {
    struct thread *thread = NULL;
    int status = sync_enter_as_task(handle, kind, &thread);
    return status == SL_OK ? acquire(thread, handle) : status;
}

static int release_checked(void *handle, sl_object_kind kind) {
    struct thread *thread = NULL;
    int status = sync_enter(handle, kind, &thread);
    return status == SL_OK ? release(thread, handle) : status;
}

int sl_semaphore_new(const char *name, size_t permits, sl_semaphore **out) {
    struct sync *sync = NULL;
    int status = sync_new(name, SL_OBJECT_SEMAPHORE, sizeof **out, out, &sync);
    if (sync)
        sync->number = permits > INT64_MAX ? INT64_MAX : (int64_t)permits;
    if (out)
        *out = (sl_semaphore *)sync;
    return status;
}

int sl_semaphore_acquire(sl_semaphore *semaphore) {
    return acquire_checked(semaphore, SL_OBJECT_SEMAPHORE);
}

int sl_semaphore_release(sl_semaphore *semaphore) {
    return release_checked(semaphore, SL_OBJECT_SEMAPHORE);
}

void sl_semaphore_free(sl_semaphore *semaphore) {
    sync_free(semaphore, SL_OBJECT_SEMAPHORE);
}

int sl_lock_new(const char *name, sl_lock **out) {
    struct sync *sync = NULL;
    int status = sync_new(name, SL_OBJECT_LOCK, sizeof **out, out, &sync);
    if (sync)
        sync->number = 1;
    if (out)
        *out = (sl_lock *)sync;
    return status;
}

int sl_lock_acquire(sl_lock *lock) {
    return acquire_checked(lock, SL_OBJECT_LOCK);
}

int sl_lock_release(sl_lock *lock) {
    return release_checked(lock, SL_OBJECT_LOCK);
}

void sl_lock_free(sl_lock *lock) {
    sync_free(lock, SL_OBJECT_LOCK);
}

int sl_condition_new(const char *name, sl_condition **out) {
    struct sync *sync = NULL;
    int status = sync_new(name, SL_OBJECT_CONDITION, sizeof **out, out, &sync);
    if (out)
        *out = (sl_condition *)sync;
    return status;
}

static bool is_held(struct thread *thread, struct sync *lock) {
    shared_begin(thread, &lock->shared, OP_SYNC);
    bool held = lock->number == 0;
    shared_end(thread, &lock->shared);
    return held;
}

int sl_condition_wait(sl_condition *condition, sl_lock *lock) {
    struct thread *thread = NULL;
    struct waiter waiter;
    int status = sync_enter_as_task(condition, SL_OBJECT_CONDITION, &thread);
    if (status != SL_OK || (status = sync_enter_as_task(lock, SL_OBJECT_LOCK, &thread)) != SL_OK)
        return status;
    if (!is_held(thread, &lock->sync))
        return SL_ESTATE;
    status = task_checkpoint(thread, thread->task);
    if (status != SL_OK)
        return status;

    /* In line before the lock is let go, so that no notify falls in between. */
    struct sync *sync = &condition->sync;
    shared_begin(thread, &sync->shared, OP_SYNC);
    line_join(thread, sync, &sync->line, &waiter, SL_WAIT_CONDITION);
    shared_end(thread, &sync->shared);
    sync_retain(thread, &lock->sync);
    release(thread, &lock->sync);
    status = line_wait(thread, &waiter);

    thread->task->protections++;
    acquire(thread, &lock->sync);
    thread->task->protections--;
    sync_release(thread, &lock->sync);
    return status;
}

static int notify(sl_condition *condition, bool all) {
    struct thread *thread = NULL;
    struct link served;
    int status = sync_enter(condition, SL_OBJECT_CONDITION, &thread);
    if (status != SL_OK)
        return status;
    struct sync *sync = &condition->sync;
    list_init(&served);
    shared_begin(thread, &sync->shared, OP_SYNC);
    EMIT(thread, SL_TRACE_ACCESSED, .object = sync->shared.id, .text = "notify");
    if (all)
        line_serve_all(&sync->line, &served, SL_OK);
    else
        line_serve(&sync->line, &served, SL_OK);
    shared_end(thread, &sync->shared);
    line_wake(thread, &served);
    return SL_OK;
}

int sl_condition_notify(sl_condition *condition) {
    return notify(condition, false);
}

int sl_condition_notify_all(sl_condition *condition) {
    return notify(condition, true);
}

void sl_condition_free(sl_condition *condition) {
    sync_free(condition, SL_OBJECT_CONDITION);
}
