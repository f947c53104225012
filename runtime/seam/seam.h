/* The seam between the core and a backend. The core is written once against `struct backend`;
 * real threads and the simulator each fill one in. All that sim/ may use of runtime/ is in this
 * folder, and what it links to is named sl_seam_. */
#ifndef SUBLOOP_SEAM_SEAM_H
#define SUBLOOP_SEAM_SEAM_H

#include <stdatomic.h>
#include <subloop/trace.h>

#include "seam/compiler.h"
#include "seam/fiber.h"
#include "seam/list.h"

/* The operations on what threads share. Each is a choice point. A gated one waits until its
 * object is open or its deadline has come. */
enum op {
    OP_POST,         /* to another loop's inbox; opens it */
    OP_TAKE,         /* gated: step 2 of an iteration. Its deadline is 0 if work is ready */
    OP_LAST_TAKE,    /* a closing loop ends, unless a post has come */
    OP_CLOSE,        /* on its inbox: a loop starts to refuse work */
    OP_FUTURE_WRITE, /* ends, starts or watches a shared future */
    OP_FUTURE_READ,
    OP_FUTURE_WAIT, /* gated read: a thread blocks on a shared future */
    OP_SYNC,        /* on a lock, semaphore, event, condition or queue */
    OP_LOCK,        /* gated: takes a mutex, which closes it */
    OP_UNLOCK,
    OP_VAR_READ,
    OP_VAR_WRITE,
    OP_POOL,     /* on the executor's queue, or the handing of a job to an idle pool thread */
    OP_NEXT_JOB, /* gated: an idle pool thread waits for that, on an object of its own */
    OP_LOOPS,    /* on the list of sub-loops. Starting one is this operation */
    OP_SPAWN,   /* counts a plain thread or job in, then starts it. Commutes with OP_EXIT and itself
                 */
    OP_EXIT,    /* counts one out */
    OP_JOIN,    /* gated read: the program's end waits for a loop, or for that count to be 0 */
    OP_RELEASE, /* of a handle or value, which may decide where a destructor runs */
    OP_SOCKET,
    OP_KINDS
};

/* The part of a shared object that the seam sees. */
struct shared {
    sl_id id;
    _Atomic uint32_t guard; /* the backend's; `end` is called only while it is not 0 */
    _Atomic bool open;      /* the wait condition. The core writes it only inside a bracket */
    uint16_t history;       /* the backend's, like the next */
    void *waiters;
};

enum choice_kind {
    CHOICE_OPTION,   /* sl_choose */
    CHOICE_DURATION, /* from a range */
    CHOICE_JITTER,   /* how long a thread is held up at a choice point */
    CHOICE_FAULT,    /* 0 is no fault */
    CHOICE_CANCEL,   /* 1 cancels the task that is about to suspend */
    CHOICE_RANDOM,   /* sl_random */
    CHOICE_KINDS
};

/* A decision other than which thread runs. `low` is always the plainest answer. */
struct choice {
    enum choice_kind kind;
    int64_t low, high;
    const char *label; /* NULL, or borrowed for the call */
};

struct thread;

/* Something for a loop to run. */
struct job {
    struct link link;
    void (*run)(struct thread *thread, struct job *job);
};

struct thread_plan {
    sl_id id;
    const char *name; /* borrowed for the call: the backend gives the thread a copy */
    void (*body)(struct thread *thread, void *arg);
    void *arg;
};

struct backend {
    /* A bracket: nobody else is inside one on `object` until the end. Brackets do not nest. */
    void (*begin)(struct thread *thread, struct shared *object, enum op op);
    /* True inside the bracket, with the object open. False outside it: the deadline has come or,
     * for OP_TAKE, I/O is ready. Unlike `begin`, it may change errno. */
    bool (*begin_when_open)(struct thread *thread, struct shared *object, enum op op,
                            sl_time deadline);
    void (*end)(struct thread *thread, struct shared *object);
    /* `begin` once the run's own threads have stopped, when only adopted ones may be left. */
    void (*begin_at_finish)(struct thread *thread, struct shared *object, enum op op);

    sl_time (*now)(struct thread *thread);
    /* The time for an event. Nothing in the run depends on it, so it is not recorded. */
    sl_time (*stamp)(struct thread *thread);
    /* `modelled` time stands for real work nearby, which on real threads has taken it already. */
    void (*busy)(struct thread *thread, sl_duration duration, bool modelled);
    int64_t (*choose)(struct thread *thread, const struct choice *choice);

    /* Makes a thread, sets it up with sl_seam_thread_init and has it call sl_seam_thread_main. */
    int (*start_thread)(struct thread *creator, const struct thread_plan *plan);
    /* A record through which a thread that the run did not start may call in, or NULL. */
    struct thread *(*adopt)(const struct backend *backend, const struct thread *main);
    /* Abandons every thread, this one first. */
    void (*halt)(struct thread *thread, int status);

    /* Called only while thread->io is set. Step 2 of an iteration: appends the jobs of the I/O
     * that is ready. It may skip the poll on a time budget, unless `timers_due`. */
    void (*collect_io)(struct thread *thread, struct link *ready, bool timers_due);
    /* Called only while thread->io is set, once its loop has ended. */
    void (*close_io)(struct thread *thread);
    const struct net_backend *net;

    /* For recordings. Each fall of a count of references is then an OP_RELEASE, so that the order
     * of operations alone says which thread lets go last, and runs the destructor. */
    bool orders_counts;
};

/* The commonest operation is a loop with ready work finding its inbox empty. While `steps` is below
 * `unwatched_until` the backend has no interest in that, and the core only counts it. */
struct step_counter {
    uint64_t steps;
    _Atomic uint64_t unwatched_until;
};

/* A backend embeds this at the start of its own record of a thread. */
struct thread {
    const struct backend *backend;
    struct runtime *runtime;
    struct heap_cache *heap;   /* the backend's to give; threads that never overlap may share */
    struct stack_pool *stacks; /* likewise */
    struct step_counter *pace; /* likewise */
    uint64_t hooks;            /* the trace kinds wanted, and the HOOK_ bits */
    sl_loop *loop;
    struct task *task; /* NULL in callbacks and destructors, which must not suspend */
    int *error_number; /* &errno of the OS thread */
    sl_id id, last_id;
    const char *name;
    struct fiber *fiber; /* the running one: `home` or a task's */
    struct fiber home;   /* the backend's to prepare */

    void *io;             /* the backend's, set once this loop has used I/O */
    sl_time io_deadline;  /* while `io` is set, the loop wakes by then */
    struct shared *inbox; /* of its loop */
    uint64_t takes;       /* OP_TAKEs begun, also those that the backend did not see */

    const void *blocked_from; /* the caller of the latest sl_mutex_lock or sl_future_result */

    /* The rest is the core's alone. */
    void (*body)(struct thread *thread, void *arg);
    void *body_arg;
    const char *job_name;
    struct link *dispatch; /* the callbacks of shared futures that are still to run */
    const sl_place *place;
    sl_wait_kind blocked_on;
    sl_id blocked_object;
    struct sl_owner *doomed_values;
    bool destroying;
    struct thread_local *locals;
};

/* Bits of `hooks` beside the trace kinds. */
#define HOOK_INJECT_CANCELS ((uint64_t)1 << 62)
#define HOOK_SLOW_TASKS ((uint64_t)1 << 61)
#define HOOK_HIDE_OWN_WORK                                                                         \
    ((uint64_t)1 << 60) /* from TSan, which is looking for the user's races */

#define HOOK_ONE_OS_THREAD ((uint64_t)1 << 59) /* so counts need no atomic instruction */
#define HOOK_ORDERS_COUNTS ((uint64_t)1 << 58)

/* The thread that is running, or NULL. The backend sets it. */
SL_API extern _Thread_local struct thread *sl_seam_current
    __attribute__((tls_model("initial-exec")));

/* What sl_run is given. */
struct program {
    sl_task_fn main;
    void *arg;
    sl_run_options options;
};

static inline struct program program_of(sl_task_fn main, void *arg, const sl_run_options *options) {
    struct program program = {.main = main, .arg = arg};
    if (options)
        program.options = *options;
    return program;
}

/* For a run that cannot begin. Returns `status`. */
static inline int program_refuse(const struct program *program, int status) {
    if (program->options.main.drop_arg)
        program->options.main.drop_arg(program->arg);
    return status;
}

/* Makes a run whose first thread is `main`, of which the backend has set `backend`, `heap`,
 * `stacks` and `pace`. If this fails the program's argument has been dropped and there is nothing
 * to close. */
SL_API int sl_seam_open(struct thread *main, const struct program *program, uint64_t extra_hooks);
/* Fills in the rest of a thread of which the backend sets `heap`, `stacks`, `pace`, `name`, `home`
 * and `error_number`. */
SL_API void sl_seam_thread_init(struct thread *thread, const struct thread *creator,
                                const struct thread_plan *plan);
SL_API void sl_seam_thread_main(struct thread *thread);
/* Tells of what an abandoned thread and its tasks were waiting for. */
SL_API void sl_seam_report_stuck(struct thread *thread);
/* Once no thread runs: calls on_finish, then every destructor still owed. `halted` is SL_OK or why
 * the threads were abandoned. Returns what sl_run does. Stacks must still be mapped. */
SL_API int sl_seam_close(struct thread *main, int halted);

/* The running task's name, or NULL. Safe in a signal handler; its stack is thread->fiber->stack. */
SL_API const char *sl_seam_task_name(const struct thread *thread);

/* Fills in who acts and when, and tells the observer. Check `hooks` first. */
SL_API COLD void sl_seam_emit(struct thread *thread, sl_trace_event *event);

/* The arguments after the kind are designated fields, which are not evaluated unless it is wanted.
 */
#define EMIT(thread, event_kind, ...)                                                              \
    (thread_traces(thread, event_kind)                                                             \
         ? sl_seam_emit(thread, &(sl_trace_event){.kind = (event_kind), __VA_ARGS__})              \
         : (void)0)

/* The backend of real threads, and sl_run through a backend that wraps it. */
SL_API extern const struct backend sl_seam_real_threads;
SL_API int sl_seam_run_on_threads(const struct program *program, const struct backend *backend);

static inline bool pace_is_unwatched(const struct step_counter *pace) {
    return pace->steps < atomic_load_explicit(&pace->unwatched_until, memory_order_relaxed);
}

static inline sl_id thread_new_id(struct thread *thread) {
    return ++thread->last_id;
}

static inline bool thread_traces(const struct thread *thread, sl_trace_kind kind) {
    return UNLIKELY(thread->hooks & SL_TRACE_BIT(kind));
}

static inline void shared_init(struct shared *object, sl_id id, bool open) {
    object->id = id;
    atomic_init(&object->guard, 0);
    atomic_init(&object->open, open);
    object->history = 0;
    object->waiters = NULL;
}

static inline bool shared_is_open(const struct shared *object) {
    return atomic_load_explicit(&object->open, memory_order_relaxed);
}

static inline void shared_set_open(struct shared *object, bool open) {
    atomic_store_explicit(&object->open, open, memory_order_relaxed);
}

static inline void shared_begin(struct thread *thread, struct shared *object, enum op op) {
    thread->backend->begin(thread, object, op);
}

static inline void shared_end(struct thread *thread, struct shared *object) {
    if (atomic_load_explicit(&object->guard, memory_order_relaxed))
        thread->backend->end(thread, object);
}

/* Saturates at SL_FOREVER. */
static inline sl_time time_after(sl_time time, sl_duration duration) {
    if (duration <= 0)
        return time;
    return duration >= SL_FOREVER - time ? SL_FOREVER : time + duration;
}

#endif
