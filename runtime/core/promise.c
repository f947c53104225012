/* The futures that users make, end, cancel and watch themselves. */
#include "core/future.h"

/* A post that does something to one future. */
struct errand {
    struct block block;
    struct job job;
    sl_future *future;
};

static sl_future *errand_finish(struct thread *thread, struct job *job) {
    struct errand *errand = CONTAINER_OF(job, struct errand, job);
    sl_future *future = errand->future;
    heap_free(thread->heap, &errand->block);
    return future;
}

static int errand_post(struct thread *thread, sl_future *future, sl_post_kind kind,
                       void (*run)(struct thread *thread, struct job *job)) {
    struct errand *errand = heap_alloc(thread->heap, sizeof *errand, BLOCK_PLAIN);
    if (!errand)
        return SL_ENOMEM;
    errand->job.run = run;
    errand->future = future;
    future_retain(thread, future);
    if (loop_post(thread, future->loop, &errand->job, kind, future->shared.id))
        return SL_OK;
    future_release(thread, errand_finish(thread, &errand->job));
    return SL_ECLOSED;
}

static void enrol(struct thread *thread, struct job *job) {
    sl_future *future = errand_finish(thread, job);
    if (!future_has_ended(future))
        list_append(&future->loop->futures, &future->in_loop);
    future_release(thread, future);
}

/* Puts a new future on its loop's list, from any thread. It has a reference for that. */
static int future_enrol(struct thread *thread, sl_future *future) {
    if (future->loop == thread->loop) {
        list_append(&future->loop->futures, &future->in_loop);
        return SL_OK;
    }
    list_init(&future->in_loop);
    return errand_post(thread, future, SL_POST_CALLBACK, enrol);
}

static int make(struct thread *thread, sl_loop *loop, const char *name, sl_future **out) {
    sl_future *future = future_new(thread, sizeof *future, loop ? FUTURE_OF_LOOP : FUTURE_SHARED,
                                   loop, loop ? HANDLE + REFERENCE : HANDLE);
    if (!future)
        return SL_ENOMEM;
    int status = future_set_name(thread, future, name) ? SL_OK : SL_ENOMEM;
    if (status == SL_OK)
        emit_made(thread, future->shared.id, loop ? SL_OBJECT_LOOP_FUTURE : SL_OBJECT_SHARED_FUTURE,
                  name, loop ? loop->inbox.id : 0);
    if (status == SL_OK && loop)
        status = future_enrol(thread, future);
    if (status == SL_OK)
        *out = future;
    else
        future_discard(thread, future);
    return status;
}

int sl_future_new(sl_loop *loop, const char *name, sl_future **out) {
    struct thread *thread = NULL;
    handle_clear(out);
    int status = out ? loop_handle_enter(loop, &thread) : SL_EINVAL;
    return status == SL_OK ? make(thread, loop, name, out) : status;
}

int sl_shared_future_new(const char *name, sl_future **out) {
    handle_clear(out);
    if (!out)
        return SL_EINVAL;
    return sl_seam_current ? make(sl_seam_current, NULL, name, out) : SL_ENORUN;
}

/* With only its loop's list left to hold it, nothing could end it or learn of its end. */
static bool is_about_to_be_forgotten(struct thread *thread, sl_future *future) {
    return future->type == FUTURE_OF_LOOP && future->loop == thread->loop &&
           count_read(thread, &future->references) == HANDLE + REFERENCE &&
           list_is_empty(&future->callbacks);
}

static ALWAYS_INLINE void release_handle(struct thread *thread, sl_future *future) {
    if (!future_has_ended(future)) {
        if (future_is_shared(future))
            future_pass_release_point(thread, future); /* a value with a destructor may yet come */
        else if (is_about_to_be_forgotten(thread, future))
            future_end_on_loop(thread, future, SL_ECANCELED, sl_number(0), NULL);
    }
    future_give_up(thread, future, HANDLE);
}

static void release_at_home(struct thread *thread, struct job *job) {
    sl_future *future = errand_finish(thread, job);
    future_release(thread, future);
    release_handle(thread, future);
}

void sl_future_release(sl_future *future) {
    struct thread *thread = NULL;
    if (future_enter(future, &thread) != SL_OK ||
        atomic_load_explicit(&future->references, memory_order_relaxed) < HANDLE)
        return;
    /* Only its loop can tell whether it is forgotten. It would otherwise stay until shutdown. */
    if (UNLIKELY(future->type == FUTURE_OF_LOOP) && future->loop != thread->loop &&
        !thread->runtime->finished &&
        errand_post(thread, future, SL_POST_CALLBACK, release_at_home) == SL_OK)
        return;
    release_handle(thread, future);
}

static int complete(sl_future *future, int result, sl_value value) {
    struct thread *thread = NULL;
    int status = future_enter(future, &thread);
    if (status == SL_OK && !future_is_settable(future))
        status = SL_EINVAL;
    if (status == SL_OK && !future_is_usable_by(future, thread))
        status = SL_EWRONGLOOP;
    if (status != SL_OK) {
        sl_value_drop(&value);
        return status;
    }
    sl_id id = future->shared.id;
    if (future_end(thread, future, result, value, NULL))
        return SL_OK;
    emit_edge_case(thread, SL_EDGE_COMPLETED_TWICE, id);
    return SL_ESTATE;
}

int sl_future_resolve(sl_future *future, sl_value value) {
    return complete(future, SL_OK, value);
}

int sl_future_reject(sl_future *future, int error) {
    return status_is_error(error) ? complete(future, error, sl_number(0)) : SL_EINVAL;
}

static void cancel(struct thread *thread, struct job *job) {
    sl_future *future = errand_finish(thread, job);
    future_cancel(thread, future);
    future_release(thread, future);
}

bool future_post_cancel(struct thread *thread, sl_future *future) {
    return errand_post(thread, future, SL_POST_CANCEL, cancel) != SL_ENOMEM;
}

int sl_cancel(sl_future *future) {
    struct thread *thread = NULL;
    int status = future_enter(future, &thread);
    if (status != SL_OK)
        return status;
    if (future_is_usable_by(future, thread)) {
        future_cancel(thread, future);
        return SL_OK;
    }
    emit_edge_case(thread, SL_EDGE_CANCEL_FROM_ANOTHER_THREAD, future->shared.id);
    return future_post_cancel(thread, future) ? SL_OK : SL_ENOMEM;
}

int sl_future_peek(sl_future *future, sl_future_state *out) {
    struct thread *thread = NULL;
    if (!out)
        return SL_EINVAL;
    *out = (sl_future_state){0};
    int status = future_enter(future, &thread);
    if (status != SL_OK)
        return status;
    if (!future_is_usable_by(future, thread) && !thread->runtime->finished)
        return SL_EWRONGLOOP;
    bool may_race =
        future_is_shared(future) && !(thread->runtime->finished && future_has_ended(future));
    if (may_race)
        shared_begin(thread, &future->shared, OP_FUTURE_READ);
    *out = (sl_future_state){future_has_ended(future), future->status, future->value};
    if (may_race)
        shared_end(thread, &future->shared);
    return SL_OK;
}

struct done_callback {
    struct block block;
    struct watcher watcher;
    void (*callback)(void *arg, int status, sl_value value);
    void *arg;
};

static void run_done_callback(struct thread *thread, struct job *job) {
    struct done_callback *done = CONTAINER_OF(job, struct done_callback, watcher.job);
    sl_future *future = done->watcher.future;
    future_mark_received(future);
    struct user_call call = user_call_begin(thread);
    done->callback(done->arg, future->status, future->value);
    user_call_end(thread, call);
    heap_free(thread->heap, &done->block);
    future_release(thread, future);
}

int sl_future_on_done(sl_future *future, void (*callback)(void *arg, int status, sl_value value),
                      void *arg) {
    struct thread *thread = NULL;
    int status = callback ? future_enter(future, &thread) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    struct done_callback *done = heap_alloc(thread->heap, sizeof *done, BLOCK_PLAIN);
    if (!done)
        return SL_ENOMEM;
    done->callback = callback;
    done->arg = arg;
    future_retain(thread, future);
    done->watcher.future = future;
    future_watch(thread, &done->watcher, run_done_callback);
    return SL_OK;
}
