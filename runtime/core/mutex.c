#include "core/sync.h"

struct sl_mutex {
    struct sync sync; /* open while it is free */
};

int sl_mutex_new(const char *name, sl_mutex **out) {
    struct sync *sync = NULL;
    int status = sync_new(name, SL_OBJECT_MUTEX, sizeof **out, out, &sync);
    if (sync)
        shared_set_open(&sync->shared, true);
    if (out)
        *out = (sl_mutex *)sync;
    return status;
}

int sl_mutex_lock(sl_mutex *mutex) {
    struct thread *thread = NULL;
    int status = sync_enter(mutex, SL_OBJECT_MUTEX, &thread);
    if (status != SL_OK)
        return status;
    struct sync *sync = &mutex->sync;
    thread->blocked_from = __builtin_return_address(0);
    sync_retain(thread, sync);
    if (thread_block(thread, &sync->shared, OP_LOCK, SL_FOREVER, SL_WAIT_MUTEX, sync->shared.id)) {
        shared_set_open(&sync->shared, false);
        sync->number = (int64_t)thread->id;
        EMIT(thread, SL_TRACE_ACQUIRED, .object = sync->shared.id, .other = thread->id);
        shared_end(thread, &sync->shared);
    } else {
        status = SL_EWOULDDEADLOCK; /* the run is over, and its holder is gone */
    }
    sync_release(thread, sync);
    return status;
}

int sl_mutex_unlock(sl_mutex *mutex) {
    struct thread *thread = NULL;
    int status = sync_enter(mutex, SL_OBJECT_MUTEX, &thread);
    if (status != SL_OK)
        return status;
    struct sync *sync = &mutex->sync;
    shared_begin(thread, &sync->shared, OP_UNLOCK);
    bool holds = !shared_is_open(&sync->shared) && sync->number == (int64_t)thread->id;
    if (holds) {
        shared_set_open(&sync->shared, true);
        EMIT(thread, SL_TRACE_RELEASED, .object = sync->shared.id);
    }
    shared_end(thread, &sync->shared);
    return holds ? SL_OK : SL_ESTATE;
}

void sl_mutex_free(sl_mutex *mutex) {
    sync_free(mutex, SL_OBJECT_MUTEX);
}
