/* What locks, semaphores, events, conditions, queues, mutexes and variables have in common. */
#ifndef SUBLOOP_CORE_SYNC_H
#define SUBLOOP_CORE_SYNC_H

#include "core/wait.h"

struct sync {
    struct block block;
    uint8_t kind; /* sl_object_kind */
    bool freed;   /* by the user; waiters may still hold it */
    _Atomic uint64_t references;
    struct runtime *runtime;
    struct shared shared;
    struct link line; /* of waiters, oldest first */
    int64_t number;   /* the permits, the holder's id, or the value */
};

/* A task standing in a line. It lives on that task's stack. */
struct waiter {
    struct wait wait;
    struct job job; /* links it into the line, then carries the wake to its loop */
    struct task *task;
    struct sync *sync;
    bool served; /* inside a bracket on `sync`; from then on it cannot be cancelled */
    int status;
    sl_value item;
};

void sync_init(struct thread *thread, struct sync *sync, sl_object_kind kind);
/* Makes an object of `size` bytes that starts with a `struct sync`. `out` is the user's. */
int sync_new(const char *name, sl_object_kind kind, size_t size, const void *out,
             struct sync **made);
void sync_free(void *handle, sl_object_kind kind);
void sync_release(struct thread *thread, struct sync *sync);

static inline void sync_retain(const struct thread *thread, struct sync *sync) {
    count_up(thread, &sync->references, 1);
}

/* Checks a user's handle and finds the calling thread. */
static inline int sync_enter(const void *handle, sl_object_kind kind, struct thread **thread) {
    const struct sync *sync = handle;
    if (!sync || sync->block.kind != BLOCK_SYNC || sync->kind != kind || sync->freed)
        return SL_EINVAL;
    *thread = thread_in(sync->runtime);
    return *thread ? SL_OK : SL_ENORUN;
}

/* The same for a call that may suspend. */
int sync_enter_as_task(const void *handle, sl_object_kind kind, struct thread **thread);

/* Inside a bracket on `sync`: puts the running task at the end of `line`. */
void line_join(struct thread *thread, struct sync *sync, struct link *line, struct waiter *waiter,
               sl_wait_kind kind);
/* After that bracket: suspends until the waiter is served or cancelled. */
int line_wait(struct thread *thread, struct waiter *waiter);
/* Inside a bracket: moves the oldest waiter, if any, to `served`. Or all of them. */
struct waiter *line_serve(struct link *line, struct link *served, int status);
void line_serve_all(struct link *line, struct link *served, int status);
/* After the bracket: wakes each on its own loop. */
void line_wake(struct thread *thread, struct link *served);

void event_change(struct thread *thread, struct sync *event, bool is_set);
int event_wait(struct thread *thread, struct sync *event, sl_wait_kind kind, sl_id awaited);

/* Drops a queue's items, and their room. */
void queue_empty(struct thread *thread, struct sync *sync);

#endif
