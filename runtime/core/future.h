/* Futures of every type, and the counting of references to them. */
#ifndef SUBLOOP_CORE_FUTURE_H
#define SUBLOOP_CORE_FUTURE_H

#include <string.h>

#include "core/loop.h"
#include "core/value.h"

enum future_type {
    FUTURE_OF_LOOP,
    FUTURE_WRAPPER, /* through which one wait watches a shared future */
    FUTURE_CALL,    /* a `struct work`, for sl_call_later */
    FUTURE_TASK,    /* a `struct work` */
    FUTURE_JOB,     /* a `struct work`; shared, like the rest */
    FUTURE_SHARED,
    FUTURE_SUBMISSION
};

/* The user's handles are counted apart, so that a leak can be told from a wait. */
#define REFERENCE ((uint64_t)1)
#define HANDLE (((uint64_t)1 << 32) + REFERENCE)

struct sl_future {
    struct block block;
    uint8_t type : 7;
    bool owns_name : 1;
    _Atomic bool received; /* somebody was given the result; kept on its origin */
    int status;
    _Atomic uint64_t references;
    struct runtime *runtime;
    sl_loop *loop;        /* its own, or the one that a submission went to */
    struct shared shared; /* open once it has ended */
    sl_value value;
    sl_future *origin; /* where its result came from along a chain, if that matters */
    union {
        const char *name;
        char *own_name; /* if `owns_name` */
    };
    struct link callbacks; /* jobs, each of whose owners holds a reference */
    struct link in_loop;   /* in the loop's tasks or futures, which holds a reference */
};

/* A future that the user's function ends. */
struct work {
    sl_future future;
    sl_task_fn fn;
    void *arg;
    sl_destructor drop_arg; /* NULL once it has run */
};

struct job_future {
    struct work work;
    bool running; /* inside a bracket on the future */
};

static inline bool future_is_valid(const sl_future *future) {
    return future && future->block.kind == BLOCK_FUTURE;
}

static inline bool future_is_shared(const sl_future *future) {
    return future->type >= FUTURE_JOB;
}

static inline bool future_has_ended(const sl_future *future) {
    return atomic_load_explicit(&future->shared.open, memory_order_acquire);
}

static inline bool future_is_usable_by(const sl_future *future, const struct thread *thread) {
    return future_is_shared(future) || future->loop == thread->loop;
}

/* Whether the user may end it. */
static inline bool future_is_settable(const sl_future *future) {
    return future->type == FUTURE_OF_LOOP || future->type == FUTURE_SHARED;
}

static inline bool status_is_error(int status) {
    return status != SL_OK && status != SL_ECANCELED;
}

/* Checks a user's handle and finds the calling thread. */
static inline int future_enter(const sl_future *future, struct thread **thread) {
    if (!future_is_valid(future))
        return SL_EINVAL;
    *thread = thread_in(future->runtime);
    return *thread ? SL_OK : SL_ENORUN;
}

static inline void handle_clear(sl_future **out) {
    if (out)
        *out = NULL;
}

/* `size` is that of the structure which starts with the future. NULL without memory. */
static ALWAYS_INLINE void *future_new(struct thread *thread, size_t size, enum future_type type,
                                      sl_loop *loop, uint64_t references) {
    sl_future *future = heap_alloc(thread->heap, size, BLOCK_FUTURE);
    if (UNLIKELY(!future))
        return NULL;
    future->type = type & 0x7fU;
    future->owns_name = false;
    atomic_init(&future->received, false);
    future->status = SL_OK;
    atomic_init(&future->references, references);
    future->runtime = thread->runtime;
    future->loop = loop;
    future->shared.id = thread_new_id(thread);
    /* The rest of `shared`, the value, the origin and the name, in a few wide stores. */
    memset((char *)future + offsetof(sl_future, shared.guard), 0,
           offsetof(sl_future, callbacks) - offsetof(sl_future, shared.guard));
    list_init(&future->callbacks);
    return future;
}

/* Where it stands, if it is a task. */
const sl_place *future_place(sl_future *future);

/* False without memory. */
bool future_set_name(struct thread *thread, sl_future *future, const char *name);

static inline bool future_name_by(struct thread *thread, sl_future *future,
                                  const sl_task_options *options) {
    if (options->name && !options->name_is_static)
        return future_set_name(thread, future, options->name);
    future->name = options->name;
    return true;
}

static inline void future_retain(const struct thread *thread, sl_future *future) {
    count_up(thread, &future->references, REFERENCE);
}

COLD void future_pass_release_point(struct thread *thread, sl_future *future);
void future_destroy(struct thread *thread, sl_future *future);

static ALWAYS_INLINE void future_give_up(struct thread *thread, sl_future *future,
                                         uint64_t amount) {
    if (future_has_ended(future) && UNLIKELY(future->value.owner))
        future_pass_release_point(thread, future);
    if (count_down(thread, &future->references, amount))
        future_destroy(thread, future);
}

/* Never inside a bracket: it may be a choice point. */
static ALWAYS_INLINE void future_release(struct thread *thread, sl_future *future) {
    future_give_up(thread, future, REFERENCE);
}

/* Frees one that nobody else has seen. */
void future_discard(struct thread *thread, sl_future *future);
/* Tells of a result that nobody received, and drops it. */
void future_let_go_of_result(struct thread *thread, sl_future *future);

static inline bool result_matters(int status, sl_value value) {
    return status == SL_OK ? value.number != 0 || value.owner : status != SL_ECANCELED;
}

/* All that end a future take `value`. `source` is the future that the result came from, or NULL. */
static ALWAYS_INLINE void future_store_result(struct thread *thread, sl_future *future, int status,
                                              sl_value value, sl_future *source) {
    future->status = status;
    future->value = value;
    if (source && result_matters(status, value)) {
        future->origin = source->origin ? source->origin : source;
        future_retain(thread, future->origin);
    }
    atomic_store_explicit(&future->shared.open, true, memory_order_release);
    EMIT(thread, SL_TRACE_ENDED, .object = future->shared.id, .status = status,
         .number = value_as_told(value), .other = source ? source->shared.id : 0,
         .place = future_place(future));
}

/* A pending future on one of this loop's lists. It may be freed. */
static ALWAYS_INLINE void future_end_listed(struct thread *thread, sl_future *future, int status,
                                            sl_value value, sl_future *source) {
    future_store_result(thread, future, status, value, source);
    list_splice(&thread->loop->ready, &future->callbacks);
    list_remove(&future->in_loop);
    future_release(thread, future);
}

/* The same, or a wrapper. */
void future_end_on_loop(struct thread *thread, sl_future *future, int status, sl_value value,
                        sl_future *source);
/* False if it had ended already. */
bool future_end_shared(struct thread *thread, sl_future *future, int status, sl_value value,
                       sl_future *source);
/* Either, on a thread that may use it. */
bool future_end(struct thread *thread, sl_future *future, int status, sl_value value,
                sl_future *source);

/* On a thread that may use it. */
void future_cancel(struct thread *thread, sl_future *future);
/* A post that cancels a loop future. It holds a reference. */
bool future_post_cancel(struct thread *thread, sl_future *future);

static inline void future_mark_received(sl_future *future) {
    atomic_store_explicit(&(future->origin ? future->origin : future)->received, true,
                          memory_order_relaxed);
}

/* Of a future that has ended. */
static inline int future_receive(sl_future *future, sl_value *out) {
    future_mark_received(future);
    if (out)
        *out = value_share(future->value);
    return future->status;
}

/* Has `job` run on this thread's loop after the future, one of that loop's or one that has ended.
 */
static inline void future_watch_here(struct thread *thread, sl_future *future, struct job *job) {
    list_append(future_has_ended(future) ? &thread->loop->ready : &future->callbacks, &job->link);
}

/* A done callback that any thread may add to any future. */
struct watcher {
    struct job job;
    sl_future *future; /* its owner's to set */
    void (*ended)(struct thread *thread, struct job *job);
};

void future_watch(struct thread *thread, struct watcher *watcher,
                  void (*ended)(struct thread *thread, struct job *job));

static inline void work_drop_arg(struct thread *thread, struct work *work) {
    sl_destructor drop_arg = work->drop_arg;
    if (!drop_arg)
        return;
    work->drop_arg = NULL;
    user_call(thread, drop_arg, work->arg);
}

/* For a call that fails before it has made a `struct work`. Returns `status`. */
COLD int work_refuse(void *arg, const sl_task_options *options, int status);

/* ---- chain.c ---- */

struct chain;
struct chain *chain_new(struct thread *thread);
void chain_discard(struct thread *thread, struct chain *chain);
/* Takes over one reference to each future. */
void chain_attach(struct thread *thread, struct chain *chain, sl_future *source,
                  sl_future *destination);

/* A stand-in through which this loop can watch `future`: itself if it is the loop's or has ended,
 * else a new wrapper. NULL without memory. */
sl_future *future_localize(struct thread *thread, sl_future *future);
void future_unlocalize(struct thread *thread, sl_future *local);

#endif
