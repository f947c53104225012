/* One run, and how a call finds the thread that makes it. */
#ifndef SUBLOOP_CORE_RUNTIME_H
#define SUBLOOP_CORE_RUNTIME_H

#include "seam/heap.h"
#include "seam/seam.h"

/* Plain threads and executor jobs. */
struct workers {
    struct shared census; /* open while none is queued or running */
    size_t unfinished;

    struct shared pool;
    struct link queue, idle;
    unsigned started, limit;
};

struct runtime {
    struct block block;
    const struct backend *backend;
    struct thread *main_thread;
    struct task *main_task;
    struct job main_task_ended;
    sl_run_options options;
    sl_observer observer;

    struct shared loops; /* guards the next two */
    struct link sub_loops;
    bool refuses_loops;

    struct shared counts; /* stands for them all, under HOOK_ORDERS_COUNTS */
    struct workers workers;
    bool finished; /* no thread runs any more */
};

/* Something outside the heap, such as a socket, which must be given up when the run ends. It is
 * allocated as a BLOCK_RESOURCE. One that a run which ended by itself still has is a leak. */
struct resource {
    struct block block;
    sl_object_kind kind;
    sl_id id;
    void (*reclaim)(struct thread *thread, struct resource *resource);
};

COLD struct thread *thread_adopt(const struct runtime *runtime);

/* The calling thread, for a call on an object of `runtime`. NULL if it may not call. */
static inline struct thread *thread_in(const struct runtime *runtime) {
    struct thread *thread = sl_seam_current;
    return LIKELY(thread && thread->runtime == runtime) ? thread : thread_adopt(runtime);
}

static ALWAYS_INLINE void count_up(const struct thread *thread, _Atomic uint64_t *count,
                                   uint64_t amount) {
    if (thread->hooks & HOOK_ONE_OS_THREAD)
        atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + amount,
                              memory_order_relaxed);
    else
        atomic_fetch_add_explicit(count, amount, memory_order_relaxed);
}

/* Returns the count as it was. */
COLD uint64_t count_down_in_order(struct thread *thread, _Atomic uint64_t *count, uint64_t amount);

static inline uint64_t count_read(struct thread *thread, _Atomic uint64_t *count) {
    return UNLIKELY(thread->hooks & HOOK_ORDERS_COUNTS)
               ? count_down_in_order(thread, count, 0)
               : atomic_load_explicit(count, memory_order_acquire);
}

/* Gives up references, and returns whether they were the last. The only holder pays for nothing. */
static ALWAYS_INLINE bool count_down(struct thread *thread, _Atomic uint64_t *count,
                                     uint64_t amount) {
    if (UNLIKELY(thread->hooks & HOOK_ORDERS_COUNTS))
        return count_down_in_order(thread, count, amount) == amount;
    uint64_t before = atomic_load_explicit(count, memory_order_acquire);
    if (before == amount)
        return true;
    if (!(thread->hooks & HOOK_ONE_OS_THREAD))
        return atomic_fetch_sub_explicit(count, amount, memory_order_acq_rel) == amount;
    atomic_store_explicit(count, before - amount, memory_order_relaxed);
    return false;
}

/* Users' callbacks and destructors run between these two, as no task and outside any dispatch. */
struct user_call {
    struct runtime *runtime;
    struct task *task;
    struct link *dispatch;
};

static inline struct user_call user_call_begin(struct thread *thread) {
    struct user_call call = {thread->runtime, thread->task, thread->dispatch};
    thread->task = NULL;
    thread->dispatch = NULL;
    return call;
}

static inline void user_call_end(struct thread *thread, struct user_call call) {
    /* An adopted thread has one record, which a call into another run has pointed there. */
    if (UNLIKELY(thread->runtime != call.runtime))
        thread_adopt(call.runtime);
    thread->task = call.task;
    thread->dispatch = call.dispatch;
}

static inline void user_call(struct thread *thread, sl_callback callback, void *arg) {
    struct user_call call = user_call_begin(thread);
    callback(arg);
    user_call_end(thread, call);
}

static inline void emit_edge_case(struct thread *thread, sl_edge_case edge_case, sl_id object) {
    EMIT(thread, SL_TRACE_EDGE_CASE, .number = edge_case, .object = object);
}

static inline void emit_made(struct thread *thread, sl_id object, sl_object_kind kind,
                             const char *name, sl_id loop) {
    EMIT(thread, SL_TRACE_MADE, .object = object, .number = kind, .text = name ? name : "",
         .other = loop);
}

/* A gated bracket that holds up the whole thread, and says so to observers. */
bool thread_block(struct thread *thread, struct shared *object, enum op op, sl_time deadline,
                  sl_wait_kind kind, sl_id awaited);
/* The id for a thread that `creator` starts: far from all others, as its objects count on from it.
 */
sl_id thread_new_child_id(struct thread *creator);
void thread_reset(struct thread *thread, const struct thread_plan *plan);

void workers_init(struct thread *thread, struct workers *workers, unsigned limit);
/* Waits for every plain thread and job, then dismisses the pool. */
void workers_finish(struct thread *thread, struct workers *workers);

/* Runs every destructor that is still owed, and tells of leaks if the run `ended` by itself. */
void runtime_sweep(struct thread *thread, bool ended);

#endif
