/* Chains between futures, and the wrappers made with them. */
#include "core/future.h"

/* Each half waits on its future, moves to the other future's loop if it must, and acts there. */
struct chain {
    struct block block;
    _Atomic uint64_t halves;
    struct watcher source, destination;
};

struct chain *chain_new(struct thread *thread) {
    return heap_alloc(thread->heap, sizeof(struct chain), BLOCK_PLAIN);
}

void chain_discard(struct thread *thread, struct chain *chain) {
    if (chain)
        heap_free(thread->heap, &chain->block);
}

static NEVER_INLINE void take_apart(struct thread *thread, struct chain *chain) {
    future_release(thread, chain->destination.future);
    future_release(thread, chain->source.future);
    heap_free(thread->heap, &chain->block);
}

static ALWAYS_INLINE void finish_half(struct thread *thread, struct chain *chain) {
    if (count_down(thread, &chain->halves, 1))
        take_apart(thread, chain);
}

/* True if this thread may act on `target`. Otherwise the half has been sent there, or is over. */
static ALWAYS_INLINE bool is_at(struct thread *thread, struct chain *chain, struct job *half,
                                sl_future *target, sl_post_kind kind) {
    if (future_is_usable_by(target, thread))
        return true;
    if (!loop_post(thread, target->loop, half, kind, target->shared.id))
        finish_half(thread, chain);
    return false;
}

static void pass_result(struct thread *thread, struct job *job) {
    struct chain *chain = CONTAINER_OF(job, struct chain, source.job);
    sl_future *source = chain->source.future;
    sl_future *destination = chain->destination.future;
    job->run = pass_result;
    if (!is_at(thread, chain, job, destination, SL_POST_RESULT))
        return;
    if (!future_end(thread, destination, source->status, value_share(source->value), source) &&
        source->status != SL_ECANCELED)
        emit_edge_case(thread, SL_EDGE_CHAIN_MET_ENDED_DESTINATION, destination->shared.id);
    finish_half(thread, chain);
}

static void pass_cancel(struct thread *thread, struct job *job) {
    struct chain *chain = CONTAINER_OF(job, struct chain, destination.job);
    job->run = pass_cancel;
    if (chain->destination.future->status == SL_ECANCELED) {
        if (!is_at(thread, chain, job, chain->source.future, SL_POST_CANCEL))
            return;
        future_cancel(thread, chain->source.future);
    }
    finish_half(thread, chain);
}

static void chain_init(struct thread *thread, struct chain *chain, sl_future *source,
                       sl_future *destination) {
    atomic_init(&chain->halves, 2);
    chain->source.future = source;
    chain->destination.future = destination;
    EMIT(thread, SL_TRACE_CHAINED, .object = source->shared.id, .other = destination->shared.id);
}

void chain_attach(struct thread *thread, struct chain *chain, sl_future *source,
                  sl_future *destination) {
    chain_init(thread, chain, source, destination);
    future_watch(thread, &chain->destination, pass_cancel);
    future_watch(thread, &chain->source, pass_result);
}

int sl_chain(sl_future *source, sl_future *destination) {
    struct thread *thread = NULL;
    int status = future_enter(source, &thread);
    if (status != SL_OK)
        return status;
    if (!future_is_valid(destination) || !future_is_settable(destination) ||
        destination->runtime != source->runtime)
        return SL_EINVAL;
    struct chain *chain = chain_new(thread);
    if (!chain)
        return SL_ENOMEM;
    future_retain(thread, source);
    future_retain(thread, destination);
    chain_attach(thread, chain, source, destination);
    return SL_OK;
}

int sl_wrap(sl_future *future, const char *name, sl_future **out) {
    struct thread *thread = NULL;
    handle_clear(out);
    int status = out ? future_enter(future, &thread) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    if (!thread->loop || !future_is_usable_by(future, thread))
        return SL_EWRONGLOOP;
    if (!future_is_shared(future)) {
        *out = sl_future_retain(future);
        return SL_OK;
    }
    status = sl_future_new(thread->loop, name, out);
    if (status == SL_OK && (status = sl_chain(future, *out)) != SL_OK) {
        sl_future_release(*out);
        *out = NULL;
    }
    return status;
}

/* Inside a bracket on the pending `source`, so that a future which has ended needs no wrapper. */
static sl_future *attach_wrapper(struct thread *thread, sl_future *source) {
    struct chain *chain = chain_new(thread);
    sl_future *wrapper =
        chain ? future_new(thread, sizeof *wrapper, FUTURE_WRAPPER, thread->loop, 2 * REFERENCE)
              : NULL;
    if (!wrapper) {
        chain_discard(thread, chain);
        return NULL;
    }
    emit_made(thread, wrapper->shared.id, SL_OBJECT_WRAPPER, NULL, thread->id);
    chain_init(thread, chain, source, wrapper);
    chain->destination.job.run = pass_cancel;
    list_append(&wrapper->callbacks, &chain->destination.job.link);
    chain->source.job.run = pass_result;
    list_append(&source->callbacks, &chain->source.job.link);
    return wrapper;
}

sl_future *future_localize(struct thread *thread, sl_future *future) {
    sl_future *local = future;
    future_retain(thread, future);
    if (!future_is_shared(future))
        return local;
    shared_begin(thread, &future->shared, OP_FUTURE_WRITE);
    if (!future_has_ended(future))
        local = attach_wrapper(thread, future);
    shared_end(thread, &future->shared);
    if (!local)
        future_release(thread, future);
    return local;
}

/* Or else each wait that gave up would stay on a long-lived future for as long as that does. */
static void detach_wrapper(struct thread *thread, sl_future *wrapper) {
    struct chain *chain = CONTAINER_OF(wrapper->callbacks.next, struct chain, destination.job.link);
    sl_future *source = chain->source.future;
    shared_begin(thread, &source->shared, OP_FUTURE_WRITE);
    bool attached = !future_has_ended(source);
    if (attached)
        list_remove(&chain->source.job.link);
    shared_end(thread, &source->shared);
    list_remove(&chain->destination.job.link);
    if (attached)
        finish_half(thread, chain);
    finish_half(thread, chain);
}

void future_unlocalize(struct thread *thread, sl_future *local) {
    if (local->type == FUTURE_WRAPPER && !future_has_ended(local))
        detach_wrapper(thread, local);
    future_release(thread, local);
}
