#include "core/completions.h"

struct entry {
    struct block block;
    struct job ended;
    struct link link;
    sl_completions *completions;
    sl_future *future, *local; /* a reference to each */
};

static int enter(const sl_completions *completions, struct thread **thread) {
    *thread = sl_seam_current;
    if (!completions || completions->block.kind != BLOCK_COMPLETIONS || completions->released)
        return SL_EINVAL;
    return *thread && (*thread)->loop == completions->loop ? SL_OK : SL_EWRONGLOOP;
}

int sl_completions_new(sl_completions **out) {
    struct thread *thread = sl_seam_current;
    if (!out)
        return SL_EINVAL;
    *out = NULL;
    if (!thread || !thread->loop)
        return thread ? SL_EWRONGLOOP : SL_ENORUN;
    sl_completions *completions = heap_alloc(thread->heap, sizeof *completions, BLOCK_COMPLETIONS);
    if (!completions)
        return SL_ENOMEM;
    completions->id = thread_new_id(thread);
    completions->loop = thread->loop;
    list_init(&completions->pending);
    list_init(&completions->ended);
    completions->taker = NULL;
    completions->released = false;
    emit_made(thread, completions->id, SL_OBJECT_COMPLETIONS, NULL, thread->id);
    *out = completions;
    return SL_OK;
}

static void wake_taker(sl_completions *completions) {
    if (completions->taker && completions->taker->wait)
        task_wake(completions->taker, SL_OK);
}

static void entry_ended(struct thread *thread, struct job *job) {
    struct entry *entry = CONTAINER_OF(job, struct entry, ended);
    (void)thread;
    list_remove(&entry->link);
    list_append(&entry->completions->ended, &entry->link);
    wake_taker(entry->completions);
}

int sl_completions_add(sl_completions *completions, sl_future *future) {
    struct thread *thread = NULL;
    int status = future_is_valid(future) ? enter(completions, &thread) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    if (future->runtime != thread->runtime || !future_is_usable_by(future, thread))
        return SL_EWRONGLOOP;
    struct entry *entry = heap_alloc(thread->heap, sizeof *entry, BLOCK_PLAIN);
    if (!entry)
        return SL_ENOMEM;
    entry->local = future_localize(thread, future);
    if (!entry->local) {
        heap_free(thread->heap, &entry->block);
        return SL_ENOMEM;
    }
    future_retain(thread, future);
    entry->future = future;
    entry->completions = completions;
    entry->ended.run = entry_ended;
    list_append(&completions->pending, &entry->link);
    future_watch_here(thread, entry->local, &entry->ended);
    return SL_OK;
}

static void remove_entry(struct thread *thread, struct entry *entry) {
    list_remove(&entry->link);
    list_detach(&entry->ended.link);
    future_unlocalize(thread, entry->local);
    future_release(thread, entry->future);
    heap_free(thread->heap, &entry->block);
}

static void list_pending(struct wait *wait, void (*tell)(void *context, sl_id object),
                         void *context) {
    LIST_EACH (link, &CONTAINER_OF(wait, sl_completions, wait)->pending)
        tell(context, CONTAINER_OF(link, struct entry, link)->future->shared.id);
}

static int wait_for_one(struct thread *thread, sl_completions *completions) {
    static const struct wait_type type = {wait_end_cancelled, list_pending};
    wait_init(&completions->wait, &type, SL_WAIT_FUTURES, completions->id);
    completions->taker = thread->task;
    int status = task_suspend(thread, &completions->wait);
    completions->taker = NULL;
    if (!completions->released)
        return status;
    heap_free(thread->heap, &completions->block);
    return status == SL_OK ? SL_ECLOSED : status;
}

int sl_completions_next(sl_completions *completions, sl_future **out) {
    struct thread *thread = NULL;
    handle_clear(out);
    int status = out ? task_enter(&thread) : SL_EINVAL;
    if (status != SL_OK || (status = enter(completions, &thread)) != SL_OK)
        return status;
    if (completions->taker)
        return SL_ESTATE;
    if (list_is_empty(&completions->ended) && list_is_empty(&completions->pending))
        return SL_ECLOSED;
    status = task_checkpoint(thread, thread->task);
    if (status == SL_OK && list_is_empty(&completions->ended))
        status = wait_for_one(thread, completions);
    if (status != SL_OK)
        return status;
    struct entry *entry = CONTAINER_OF(completions->ended.next, struct entry, link);
    *out = sl_future_retain(entry->future);
    remove_entry(thread, entry);
    return SL_OK;
}

void sl_completions_release(sl_completions *completions) {
    struct thread *thread = NULL;
    int status = enter(completions, &thread);
    if (status == SL_EWRONGLOOP && thread && thread->runtime->finished) {
        completions->released = true; /* no loop runs, so the sweep takes what it holds */
        return;
    }
    if (status != SL_OK)
        return;
    completions->released = true;
    list_splice(&completions->pending, &completions->ended);
    while (!list_is_empty(&completions->pending))
        remove_entry(thread, CONTAINER_OF(completions->pending.next, struct entry, link));
    if (completions->taker)
        wake_taker(completions);
    else
        heap_free(thread->heap, &completions->block);
}
