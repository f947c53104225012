/* The end of a run: every destructor still owed runs, and what the user never released is a leak.
 * Destructors may release handles, so all of them run before leaks are judged. */
#include "core/completions.h"

struct sweep {
    struct thread *thread;
    bool tells_of_leaks;
};

static void drop_argument(void *context, struct block *block) {
    struct sweep *sweep = context;

    if (block->kind != BLOCK_FUTURE)
        return;
    sl_future *future = (sl_future *)(void *)block;
    if (future->type == FUTURE_CALL || future->type == FUTURE_TASK || future->type == FUTURE_JOB)
        work_drop_arg(sweep->thread, (struct work *)(void *)block);
}

/* Each holds its object meanwhile, since a destructor may release the last handle to it. */
static void drop_contents(void *context, struct block *block) {
    struct thread *thread = ((struct sweep *)context)->thread;
    sl_future *future = (sl_future *)(void *)block;
    struct sync *sync = (struct sync *)(void *)block;
    if (block->kind == BLOCK_FUTURE) {
        future_retain(thread, future);
        future_let_go_of_result(thread, future);
        future_release(thread, future);
    } else if (block->kind == BLOCK_SYNC && sync->kind == SL_OBJECT_QUEUE) {
        sync_retain(thread, sync);
        queue_empty(thread, sync);
        sync_release(thread, sync);
    }
}

static void tell_of_leak(const struct sweep *sweep, sl_id object, sl_object_kind kind,
                         const char *name) {
    if (sweep->tells_of_leaks)
        EMIT(sweep->thread, SL_TRACE_LEAKED, .object = object, .number = kind,
             .text = name ? name : "");
}

static void destroy_value(void *context, struct block *block) {
    const struct sweep *sweep = context;
    struct sl_owner *owner = (struct sl_owner *)(void *)block;
    if (block->kind != BLOCK_VALUE || !owner->destroy)
        return;
    tell_of_leak(sweep, owner->shared.id, SL_OBJECT_VALUE, NULL);
    owner_destroy(sweep->thread, owner);
}

static sl_object_kind kind_of(const sl_future *future) {
    if (future_is_shared(future))
        return SL_OBJECT_SHARED_FUTURE;
    return future->type == FUTURE_TASK ? SL_OBJECT_TASK : SL_OBJECT_LOOP_FUTURE;
}

static void reclaim_handle(void *context, struct block *block) {
    const struct sweep *sweep = context;
    sl_future *future = (sl_future *)(void *)block;
    const struct sync *sync = (struct sync *)(void *)block;
    const sl_completions *completions = (sl_completions *)(void *)block;
    struct resource *resource = (struct resource *)(void *)block;
    if (block->kind == BLOCK_FUTURE && atomic_load(&future->references) >= HANDLE) {
        tell_of_leak(sweep, future->shared.id, kind_of(future), future->name);
    } else if (block->kind == BLOCK_SYNC && !sync->freed) {
        tell_of_leak(sweep, sync->shared.id, sync->kind, NULL);
    } else if (block->kind == BLOCK_COMPLETIONS && !completions->released) {
        tell_of_leak(sweep, completions->id, SL_OBJECT_COMPLETIONS, NULL);
    } else if (block->kind == BLOCK_RESOURCE) {
        tell_of_leak(sweep, resource->id, resource->kind, NULL);
        resource->reclaim(sweep->thread, resource);
    }
}

void runtime_sweep(struct thread *thread, bool ended) {
    struct heap *heap = thread->heap->heap;
    struct sweep sweep = {thread, ended};
    /* With one OS thread there is one cache, which has counted them all. */
    if (!heap->is_locked && !thread->heap->owners)
        return;
    heap_walk(heap, drop_argument, &sweep);
    heap_walk(heap, drop_contents, &sweep);
    heap_walk(heap, destroy_value, &sweep);
    heap_walk(heap, reclaim_handle, &sweep);
}
