/* Subloop: a main event loop, sub-loops on other threads, and futures that chain between them.
 *
 * Each function's comment starts with who may call it:
 *   Any thread  also a callback, or a thread that Subloop did not start
 *   In a run    any thread that sl_run started, the calling one included
 *   On a loop   a task or a callback of a loop
 *   Task        a task. Only functions marked "suspends" let its loop run other work
 * A call from elsewhere, a NULL handle or a scope left out of order gives an error code.
 *
 * A handle that a function stores through a pointer belongs to the caller, who releases it. It is
 * set to NULL on failure. No handle or value outlives the sl_run in which it was made. */
#ifndef SUBLOOP_H
#define SUBLOOP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SL_VERSION "0.1.0"

#define SL_API __attribute__((visibility("default")))
#define SL_MUST_CHECK __attribute__((warn_unused_result))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

/* Subloop's codes are negative. Every positive code is yours. */
enum {
    SL_OK = 0,
    SL_ECANCELED = -1,
    SL_ETIMEOUT = -2,
    SL_ECLOSED = -3,        /* the loop, group, queue or socket takes no more */
    SL_ESTATE = -4,         /* the future has ended already, or the lock is not held */
    SL_EWRONGLOOP = -5,     /* the object belongs to another loop */
    SL_EWOULDDEADLOCK = -6, /* only the caller could end this wait */
    SL_EASSERTION = -7,
    SL_EINVAL = -8, /* a bad argument, or scopes that do not nest */
    SL_ENOMEM = -9,
    SL_ENOSTACK = -10,  /* no stack could be mapped: see vm.max_map_count */
    SL_ENOTHREAD = -11, /* no thread could be started */
    SL_ENOTASK = -12,   /* the caller is not a task */
    SL_ENORUN = -13,    /* the caller is outside sl_run */
    SL_EAGAIN = -14,    /* a call that never waits would have had to */
    SL_EDEADLOCK = -15, /* from sl_run: no thread could move */
    SL_ELIVELOCK = -16, /* from sl_run: a limit of steps or virtual time was passed */
    SL_EHALTED = -17,   /* from sl_run: the run was given up */
    SL_EREFUSED = -18,
    SL_ERESET = -19,
    SL_EPIPE = -20,
    SL_EUNREACHABLE = -21,
    SL_ENOHOST = -22,
    SL_EADDRINUSE = -23,
    SL_ENOFILES = -24, /* out of file descriptors */
    SL_EACCESS = -25,
    SL_EUNSUPPORTED = -26, /* not on this backend */
    SL_EIO = -27
};

/* Any thread. One word, such as "cancelled" or "wrong_loop"; "user_error" for a positive code. */
SL_API const char *sl_error_name(int status);
/* Any thread. A sentence for people. */
SL_API const char *sl_error_text(int status);

/* ---- Time and chance ---- */

typedef int64_t sl_time;     /* nanoseconds since the run began */
typedef int64_t sl_duration; /* nanoseconds; a negative one counts as zero */

#define SL_FOREVER INT64_MAX
#define SL_MICROSECONDS(n) ((sl_duration)((n) * (sl_duration)1000))
#define SL_MILLISECONDS(n) ((sl_duration)((n) * (sl_duration)1000000))
#define SL_SECONDS(n) ((sl_duration)((n) * (sl_duration)1000000000))

/* In a run; 0 elsewhere. */
SL_API sl_time sl_now(void);
/* In a run. Holds the thread, and so its loop, as parsing or a blocking call would. */
SL_API void sl_busy(sl_duration duration);
/* In a run. Tells the simulator how long the real work next to it takes. On real threads, where
 * that work takes its own time, it does nothing. */
SL_API void sl_charge(sl_duration duration);
/* In a run; 0 elsewhere. 64 random bits, not for secrets. The simulator replays them. */
SL_API uint64_t sl_random(void);
/* In a run. One of 0 to count - 1: the simulator searches them, real threads draw one. */
SL_API uint32_t sl_choose(uint32_t count);
/* In a run. A duration from low to high inclusive, picked like sl_choose. */
SL_API sl_duration sl_duration_between(sl_duration low, sl_duration high);
/* In a run. A fault point: true when the simulator wants it to fail, never on real threads. */
SL_API bool sl_fault(const char *name);

/* ---- Values ---- */

/* What a task returns or a queue carries. One made by sl_value_own is counted: each holder drops
 * its own copy, and the last drop runs the destructor. Other values need no dropping. */
typedef struct sl_value {
    union {
        int64_t number;
        void *pointer;
    };
    struct sl_owner *owner;
} sl_value;

typedef void (*sl_destructor)(void *pointer);

static inline sl_value sl_number(int64_t number) {
    sl_value value;
    value.number = number;
    value.owner = NULL;
    return value;
}

/* A pointer that Subloop never frees. */
static inline sl_value sl_pointer(void *pointer) {
    sl_value value = sl_number(0);
    value.pointer = pointer;
    return value;
}

/* In a run. Takes `pointer`, even on failure: `destroy` runs exactly once, and cannot suspend. */
SL_API SL_MUST_CHECK int sl_value_own(void *pointer, sl_destructor destroy, sl_value *out);
/* Any thread. Another copy to drop. */
SL_API sl_value sl_value_share(sl_value value);
/* Any thread. Gives up this copy and zeroes it, so dropping twice is harmless. */
SL_API void sl_value_drop(sl_value *value);

/* ---- Work ---- */

typedef struct sl_loop sl_loop;
typedef struct sl_future sl_future;

/* Returns SL_OK with its value in *out (zero if left alone), SL_ECANCELED, or an error. The
 * runtime takes *out in every case. */
typedef int (*sl_task_fn)(void *arg, sl_value *out);
typedef void (*sl_callback)(void *arg);

/* NULL, or a zeroed field, gives the default. */
typedef struct sl_task_options {
    const char *name; /* for reports; copied, unless name_is_static */
    /* Gets `arg` exactly once: when the function has returned, or if it never starts, also when
     * the call that was to start it fails. */
    sl_destructor drop_arg;
    size_t stack_size; /* of a task: 128 KiB by default, at most 1 GiB. Always guarded */
    /* Called on the task's loop once the task is made, with a borrowed handle. It may only retain,
     * name or watch the task. */
    void (*on_task)(void *arg, sl_future *task);
    bool name_is_static; /* it outlives the run, so it need not be copied */
} sl_task_options;

/* ---- Running a program ---- */

struct sl_observer; /* subloop/trace.h */

/* NULL, or a zeroed field, gives the default. */
typedef struct sl_run_options {
    sl_task_options main;
    unsigned workers; /* executor threads: 4 */
    void *context;    /* for the three callbacks below */
    /* Gets each error that nobody received, on any thread. By default it is printed. */
    void (*on_unhandled_error)(void *context, const char *name, int status);
    /* Gets each task or callback that held its loop for longer than slow_task_limit, if that is
     * set. By default it is printed. */
    void (*on_slow_task)(void *context, const char *name, const char *loop, sl_duration held);
    sl_duration slow_task_limit;
    /* Called when no thread runs any more, even after a deadlock, and before what is left is
     * reclaimed. It may peek at any future, read variables and release handles. */
    void (*on_finish)(void *context);
    const struct sl_observer *observer;
    double time_scale; /* real threads: 0.01 makes every duration a hundredth as long */
    /* Real threads: end with SL_EDEADLOCK when all wait for ever. Leave it off if threads of your
     * own call in. The simulator always does this. */
    bool detect_deadlock;
} sl_run_options;

/* Outside any run. Runs `main_task` on a loop on this thread, then shuts down the main loop and
 * each sub-loop, and waits for threads and jobs. Returns the main task's status. Threads of your
 * own must have stopped using the run's handles by the time on_finish returns. */
SL_API SL_MUST_CHECK int sl_run(sl_task_fn main_task, void *arg, const sl_run_options *options);

/* In a run. Gives the run up without clean-up code: every thread stops at its next wait, what is
 * left is reclaimed, and sl_run returns `status`. Returns only when called from elsewhere. */
SL_API void sl_halt(int status);

/* In a run. Zeroed memory that is freed when the run ends, however it ends; or NULL. */
SL_API void *sl_run_alloc(size_t size);
/* In a run. This thread's zeroed block for `key` (the address of any static), or NULL. Use it in
 * place of _Thread_local, which simulated threads share. It is freed when the thread ends. */
SL_API void *sl_thread_local(const void *key, size_t size);
/* Any thread. The name of this loop, plain thread or executor job; "" outside a run. */
SL_API const char *sl_thread_name(void);

/* ---- Loops and callbacks ---- */

/* In a run. Starts a sub-loop on a new thread. The handle lasts as long as the run. */
SL_API SL_MUST_CHECK int sl_loop_start(const char *name, sl_loop **out);
/* Any thread. This thread's loop, or NULL. */
SL_API sl_loop *sl_loop_current(void);
/* Any thread. Asks the loop to shut down, without waiting. Asking again does nothing. */
SL_API SL_MUST_CHECK int sl_loop_stop(sl_loop *loop);
/* Task; suspends. Waits until another loop has ended. */
SL_API SL_MUST_CHECK int sl_loop_join(sl_loop *loop);

/* Any thread. Runs `callback` in the loop's next iteration. If this succeeds the callback does
 * run; it fails with SL_ECLOSED once the loop has ended. A callback cannot suspend. */
SL_API SL_MUST_CHECK int sl_call_soon(sl_loop *loop, sl_callback callback, void *arg);
/* Any thread. Runs `callback` on the loop after `delay`, unless the future in *out (optional) is
 * cancelled first, as shutdown does. `drop_arg` (optional) gets `arg` once in every case. */
SL_API SL_MUST_CHECK int sl_call_later(sl_loop *loop, sl_duration delay, sl_callback callback,
                                       void *arg, sl_destructor drop_arg, sl_future **out);

/* ---- Starting work. `out` is optional everywhere ---- */

/* On a loop. Makes a task of this loop, which starts in the next iteration. */
SL_API SL_MUST_CHECK int sl_spawn(sl_task_fn fn, void *arg, const sl_task_options *options,
                                  sl_future **out);
/* Any thread. Has `loop` make a task and chain it to the shared future in *out. Cancelling that
 * ends it at once, while the task may still be cleaning up. SL_ECLOSED if the loop is closing. */
SL_API SL_MUST_CHECK int sl_submit(sl_loop *loop, sl_task_fn fn, void *arg,
                                   const sl_task_options *options, sl_future **out);
/* Task; suspends. Runs a task on `loop` and returns its result. A cancel is sent on and only that
 * task's end ends the wait, so `arg` may point into the caller's stack. */
SL_API SL_MUST_CHECK int sl_run_on(sl_loop *loop, sl_task_fn fn, void *arg, sl_value *out);
SL_API SL_MUST_CHECK int sl_run_on_with(sl_loop *loop, sl_task_fn fn, void *arg,
                                        const sl_task_options *options, sl_value *out);
/* In a run. Runs `fn` on a pool thread, in arrival order. It is no task, so it may block but not
 * suspend. The shared future can be cancelled only while the job is queued. */
SL_API SL_MUST_CHECK int sl_execute(sl_task_fn fn, void *arg, const sl_task_options *options,
                                    sl_future **out);
/* In a run. The same on a thread of its own, which cannot be cancelled. */
SL_API SL_MUST_CHECK int sl_thread_start(sl_task_fn fn, void *arg, const sl_task_options *options,
                                         sl_future **out);

/* ---- Futures ---- */

typedef struct sl_future_state {
    bool ended;
    int status;     /* SL_OK, SL_ECANCELED or an error */
    sl_value value; /* borrowed from the future */
} sl_future_state;

/* Any thread. A pending future of `loop`. Shutdown cancels it. `name` is optional, and copied. */
SL_API SL_MUST_CHECK int sl_future_new(sl_loop *loop, const char *name, sl_future **out);
/* In a run. A pending future that any thread may use. */
SL_API SL_MUST_CHECK int sl_shared_future_new(const char *name, sl_future **out);
/* Any thread. The running task as a borrowed handle, or NULL. */
SL_API sl_future *sl_task_current(void);
/* Any thread. Another handle to release. */
SL_API sl_future *sl_future_retain(sl_future *future);
/* Any thread. Gives up a handle; the work goes on. Like every release, it accepts NULL. */
SL_API void sl_future_release(sl_future *future);

/* "Its thread" below is the loop's for a loop future, and any for a shared one. */

/* Its thread. Ends a future made by one of the two calls above. Takes `value` even on failure. */
SL_API SL_MUST_CHECK int sl_future_resolve(sl_future *future, sl_value value);
/* Its thread. The same with an error, which is neither SL_OK nor SL_ECANCELED. */
SL_API SL_MUST_CHECK int sl_future_reject(sl_future *future, int error);
/* Any thread. Cancels a future, or files a request with a task. One that has ended, and a running
 * job, are left alone. Fails only for a bad handle or lack of memory. */
SL_API SL_MUST_CHECK int sl_cancel(sl_future *future);
/* Its thread. Reads the state. This does not count as receiving the result. */
SL_API SL_MUST_CHECK int sl_future_peek(sl_future *future, sl_future_state *out);
/* Any thread. Has `callback` receive the result (the value is borrowed): for a loop future on its
 * loop in the next iteration, for a shared one at once on the thread that ends it. If the loop
 * has gone, it runs here. It cannot suspend. For a shared future that never ends, it never runs. */
SL_API SL_MUST_CHECK int sl_future_on_done(sl_future *future,
                                           void (*callback)(void *arg, int status, sl_value value),
                                           void *arg);
/* Any thread. When `source` ends, so does `destination`; cancelling that cancels `source`. The
 * destination is a future that sl_future_resolve accepts. */
SL_API SL_MUST_CHECK int sl_chain(sl_future *source, sl_future *destination);
/* On a loop. A new future of this loop, chained from a shared one. For a future of this loop it
 * gives another handle to the same. */
SL_API SL_MUST_CHECK int sl_wrap(sl_future *future, const char *name, sl_future **out);

/* ---- Waiting. A value stored in `out` (optional) is the caller's to drop; zero on failure ---- */

/* Task; suspends. Zero yields for one iteration. */
SL_API SL_MUST_CHECK int sl_sleep(sl_duration duration);
SL_API SL_MUST_CHECK int sl_yield(void);
/* Task. Delivers a pending cancel as SL_ECANCELED, without suspending. */
SL_API SL_MUST_CHECK int sl_checkpoint(void);
/* Task; suspends unless the future has ended. A cancel is passed on to the future. */
SL_API SL_MUST_CHECK int sl_await(sl_future *future, sl_value *out);
/* Task; suspends. The same, but a cancel ends only the wait. */
SL_API SL_MUST_CHECK int sl_shield(sl_future *future, sl_value *out);
/* Task; suspends. An await inside a timeout scope. */
SL_API SL_MUST_CHECK int sl_wait_for(sl_future *future, sl_duration limit, sl_value *out);
/* Task; suspends. Starts a task and awaits it inside a timeout scope. It has ended on return. */
SL_API SL_MUST_CHECK int sl_wait_for_task(sl_task_fn fn, void *arg, const sl_task_options *options,
                                          sl_duration limit, sl_value *out);
/* Any thread; blocks it. Waits for a shared future, or gives SL_ETIMEOUT after `limit`. */
SL_API SL_MUST_CHECK int sl_future_result(sl_future *future, sl_duration limit, sl_value *out);

typedef enum sl_until {
    SL_UNTIL_ALL,
    SL_UNTIL_FIRST,
    SL_UNTIL_ERROR
} sl_until;

/* Task; always suspends. Cancels nothing and receives nothing, and reaching `limit` is no error.
 * *ended (optional) is how many distinct futures have ended. */
SL_API SL_MUST_CHECK int sl_wait(sl_future *const *futures, size_t count, sl_until until,
                                 sl_duration limit, size_t *ended);
/* Task; suspends. Fills values[0..count) (optional), or fails like the first future to fail and
 * leaves the rest running. A cancel is passed on to all. */
SL_API SL_MUST_CHECK int sl_gather(sl_future *const *futures, size_t count, sl_value *values);

typedef struct sl_racer {
    sl_task_fn fn;
    void *arg;
    sl_task_options options;
} sl_racer;

/* Task; suspends. Runs each as a task. The first to return SL_OK wins; the rest are cancelled and
 * waited for, and their values dropped. If all fail, it fails with the first error. */
SL_API SL_MUST_CHECK int sl_race(const sl_racer *racers, size_t count, size_t *winner,
                                 sl_value *out);

/* Futures in the order in which they end. It belongs to the loop that made it. */
typedef struct sl_completions sl_completions;

/* On a loop. */
SL_API SL_MUST_CHECK int sl_completions_new(sl_completions **out);
/* On its loop. Watches a shared future or one of this loop. The caller keeps its handle. */
SL_API SL_MUST_CHECK int sl_completions_add(sl_completions *completions, sl_future *future);
/* Task; suspends. A handle to the next future to end, for sl_await to read; SL_ECLOSED when all
 * have been given out. A cancel loses none. One task waits at a time. */
SL_API SL_MUST_CHECK int sl_completions_next(sl_completions *completions, sl_future **out);
/* On its loop. Cancels nothing. */
SL_API void sl_completions_release(sl_completions *completions);

/* ---- Scopes. They nest within one task. Each exit takes the status of the body and returns that
 * of the scope. If entering failed, the waits inside fail and the exit says why. A task that
 * returns with a scope open has it closed, and fails with SL_EINVAL. ---- */

typedef struct sl_timeout {
    uint64_t token;
} sl_timeout;

/* Task. After `limit`, the body is cancelled. */
SL_API void sl_timeout_enter(sl_timeout *timeout, sl_duration limit);
/* Task. Turns SL_ECANCELED into SL_ETIMEOUT if the limit alone caused it. */
SL_API SL_MUST_CHECK int sl_timeout_exit(sl_timeout *timeout, int status);
/* Task. Moves the deadline of one of its open timeouts (NULL: the innermost) to `limit` from now.
 * SL_ESTATE if that has expired already. */
SL_API SL_MUST_CHECK int sl_timeout_reschedule(sl_timeout *timeout, sl_duration limit);
/* Task. The time until the nearest deadline that can cancel it now, or SL_FOREVER. */
SL_API sl_duration sl_time_left(void);

/* Task. Until the exit, cancels from outside stay pending. */
SL_API void sl_protect_enter(void);
SL_API SL_MUST_CHECK int sl_protect_exit(int status);

typedef struct sl_group {
    uint64_t token;
    struct sl_scope *scope;
    sl_loop *loop;
} sl_group;

/* Task. The first error, of a child or of the body, cancels the rest. */
SL_API void sl_group_enter(sl_group *group);
/* On the group's loop, so also a child. SL_ECLOSED once the group is failing or has ended. */
SL_API SL_MUST_CHECK int sl_group_spawn(sl_group *group, sl_task_fn fn, void *arg,
                                        const sl_task_options *options, sl_future **out);
/* Task; suspends until every child has ended. Returns the first error. */
SL_API SL_MUST_CHECK int sl_group_exit(sl_group *group, int status);

/* ---- Locks, semaphores, events, conditions and queues. They work across loops and serve waiters
 * in arrival order; a wait that reports SL_ECANCELED took nothing. Make them in a run (`name` is
 * optional, and copied) and free them from any thread once no new call can come. ---- */

typedef struct sl_lock sl_lock;
SL_API SL_MUST_CHECK int sl_lock_new(const char *name, sl_lock **out);
/* Task; suspends. */
SL_API SL_MUST_CHECK int sl_lock_acquire(sl_lock *lock);
/* Any thread. SL_ESTATE if it is not held. */
SL_API SL_MUST_CHECK int sl_lock_release(sl_lock *lock);
SL_API void sl_lock_free(sl_lock *lock);

typedef struct sl_semaphore sl_semaphore;
SL_API SL_MUST_CHECK int sl_semaphore_new(const char *name, size_t permits, sl_semaphore **out);
/* Task; suspends. */
SL_API SL_MUST_CHECK int sl_semaphore_acquire(sl_semaphore *semaphore);
/* Any thread. Adds a permit. */
SL_API SL_MUST_CHECK int sl_semaphore_release(sl_semaphore *semaphore);
SL_API void sl_semaphore_free(sl_semaphore *semaphore);

typedef struct sl_event sl_event;
SL_API SL_MUST_CHECK int sl_event_new(const char *name, sl_event **out);
/* Task; suspends unless the event is set. */
SL_API SL_MUST_CHECK int sl_event_wait(sl_event *event);
/* Any thread. */
SL_API SL_MUST_CHECK int sl_event_set(sl_event *event);
SL_API SL_MUST_CHECK int sl_event_clear(sl_event *event);
SL_API void sl_event_free(sl_event *event);

typedef struct sl_condition sl_condition;
SL_API SL_MUST_CHECK int sl_condition_new(const char *name, sl_condition **out);
/* Task; suspends. Releases `lock`, waits for a notify, and holds `lock` again on return, also
 * when cancelled. A waiter that was notified returns SL_OK, so no notify is lost to a cancel. */
SL_API SL_MUST_CHECK int sl_condition_wait(sl_condition *condition, sl_lock *lock);
/* Any thread. Wakes the oldest waiter, or all. */
SL_API SL_MUST_CHECK int sl_condition_notify(sl_condition *condition);
SL_API SL_MUST_CHECK int sl_condition_notify_all(sl_condition *condition);
SL_API void sl_condition_free(sl_condition *condition);

typedef struct sl_queue sl_queue;
/* A capacity of 0 is unbounded. */
SL_API SL_MUST_CHECK int sl_queue_new(const char *name, size_t capacity, sl_queue **out);
/* Task; suspends while the queue is full. Takes `item`, and drops it on failure. */
SL_API SL_MUST_CHECK int sl_queue_put(sl_queue *queue, sl_value item);
/* Task; suspends while the queue is empty. */
SL_API SL_MUST_CHECK int sl_queue_get(sl_queue *queue, sl_value *out);
/* Any thread. SL_EAGAIN in place of waiting; only then does the caller keep `item`. */
SL_API SL_MUST_CHECK int sl_queue_try_put(sl_queue *queue, sl_value item);
SL_API SL_MUST_CHECK int sl_queue_try_get(sl_queue *queue, sl_value *out);
/* Any thread. Puts then fail with SL_ECLOSED, waiting ones too, and so do gets once it is empty. */
SL_API SL_MUST_CHECK int sl_queue_close(sl_queue *queue);
/* Drops the items left. */
SL_API void sl_queue_free(sl_queue *queue);

/* ---- Mutexes and atomic variables: made and freed as above, used from any thread ---- */

typedef struct sl_mutex sl_mutex;
SL_API SL_MUST_CHECK int sl_mutex_new(const char *name, sl_mutex **out);
/* Blocks the whole thread. Neither fair nor recursive. */
SL_API SL_MUST_CHECK int sl_mutex_lock(sl_mutex *mutex);
/* SL_ESTATE unless this thread holds it. */
SL_API SL_MUST_CHECK int sl_mutex_unlock(sl_mutex *mutex);
SL_API void sl_mutex_free(sl_mutex *mutex);

typedef struct sl_var sl_var;
SL_API SL_MUST_CHECK int sl_var_new(const char *name, int64_t first, sl_var **out);
SL_API SL_MUST_CHECK int sl_var_read(sl_var *var, int64_t *out);
SL_API SL_MUST_CHECK int sl_var_write(sl_var *var, int64_t value);
/* *sum (optional) is the new value. Overflow gives SL_EINVAL and changes nothing. */
SL_API SL_MUST_CHECK int sl_var_add(sl_var *var, int64_t amount, int64_t *sum);
/* Writes `value` if the variable holds *expected; else SL_EAGAIN, with what it holds there. */
SL_API SL_MUST_CHECK int sl_var_compare_swap(sl_var *var, int64_t *expected, int64_t value);
SL_API void sl_var_free(sl_var *var);

/* ---- Notes for reports. They do nothing unless the run is observed, as under the simulator ----
 */

/* In a run. Adds a line to the run's story. */
SL_API __attribute__((format(printf, 1, 2))) void sl_log(const char *format, ...);
/* In a run. A mark that some run of a fuzzed test must reach with `condition` true. */
SL_API void sl_sometimes(const char *name, bool condition);

#ifdef __cplusplus
}
#endif

#include <subloop/net.h>

#endif
