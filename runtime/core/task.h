/* Tasks, and the one primitive through which they wait. */
#ifndef SUBLOOP_CORE_TASK_H
#define SUBLOOP_CORE_TASK_H

#include <string.h>

#include "core/future.h"

/* A cancel request. Deliveries are numbered, so a scope can tell which came after its entry. */
struct request {
    bool pending;
    uint64_t delivered_in; /* 0 if it has not been */
};

struct task {
    struct work work;
    struct job step; /* a job without a function resumes its task */
    struct fiber fiber;

    /* From here to `stack_class` all starts as zero. */
    struct wait *wait;
    int wait_status;
    uint32_t pending_requests; /* from outside and of its scopes */
    const sl_place *place;

    struct sl_scope *scopes; /* innermost first */
    uint32_t protections;
    uint32_t failed_scopes; /* that could not be entered */
    struct request outside; /* all requests from outside, as one */
    uint64_t deliveries;

    uint32_t cancel_wave;
    uint8_t visits_in_wave;
    bool spreading; /* a cancel is passing through its wait */
    bool sheltered; /* a protected scope waits for it, so shutdown leaves it alone */
    bool doomed;    /* shutdown waits for it */
    bool started, returned;
    int8_t scope_error; /* why the latest failed */
    uint8_t stack_class;

    union {
        struct timer sleep; /* not on the stack, where the timer heap would touch a page for each */
        sl_value result;    /* between its return and its end */
    };

    void (*on_task)(void *arg, sl_future *task);
    union {
        struct { /* of a submission on its way */
            struct chain *chain;
            sl_future *reply;
        };
        struct job first_cancel; /* of a run on a loop, so that lack of memory cannot lose it */
    };
};

static inline struct task *task_of(sl_future *future) {
    return CONTAINER_OF(future, struct task, work.future);
}

static inline sl_id task_id(const struct task *task) {
    return task->work.future.shared.id;
}

/* Sets its stack size and copies its name. If this fails, the task has been discarded. */
int task_apply_options(struct thread *thread, struct task *task, const sl_task_options *options);
/* Frees one that was never enrolled. */
void task_discard(struct thread *thread, struct task *task);

/* A task of `loop` that is not yet on it. If this fails, `arg` has been dropped. */
static ALWAYS_INLINE int task_new(struct thread *thread, sl_loop *loop, sl_task_fn fn, void *arg,
                                  const sl_task_options *options, uint64_t references,
                                  struct task **out) {
    struct task *task = fn ? future_new(thread, sizeof *task, FUTURE_TASK, loop, references) : NULL;
    if (UNLIKELY(!task)) {
        work_refuse(arg, options, SL_OK);
        return fn ? SL_ENOMEM : SL_EINVAL;
    }
    task->work.fn = fn;
    task->work.arg = arg;
    task->work.drop_arg = options ? options->drop_arg : NULL;
    task->on_task = options ? options->on_task : NULL;
    memset(&task->wait, 0, offsetof(struct task, sleep) - offsetof(struct task, wait));
    task->stack_class = STACK_CLASS_OF_TASKS;
    *out = task;
    if (!options)
        return SL_OK;
    task->work.future.name = options->name;
    return options->stack_size || (options->name && !options->name_is_static)
               ? task_apply_options(thread, task, options)
               : SL_OK;
}

void task_announce(struct thread *thread, struct task *task);

/* On its loop: the task starts in the next iteration. The loop takes one of its references. */
static ALWAYS_INLINE void task_enrol(struct thread *thread, struct task *task) {
    sl_loop *loop = thread->loop;
    list_append(&loop->tasks, &task->work.future.in_loop);
    task->step.run = NULL;
    loop_schedule(loop, &task->step);
    if (UNLIKELY(task->on_task || thread_traces(thread, SL_TRACE_MADE)))
        task_announce(thread, task);
}

void task_main(struct fiber *from, struct fiber *self);
COLD void task_fail_to_start(struct thread *thread, struct task *task, int status);

/* These two are for the loop. False if the task has ended without starting. */
static ALWAYS_INLINE bool task_start(struct thread *thread, struct task *task) {
    struct stack *stack = NULL;
    int status = UNLIKELY(task->pending_requests)
                     ? SL_ECANCELED
                     : stack_take(thread->stacks, task->stack_class, &stack);
    if (UNLIKELY(status != SL_OK)) {
        task_fail_to_start(thread, task, status);
        return false;
    }
    task->started = true;
    fiber_prepare(&task->fiber, stack, task_main);
    return true;
}

void task_finish(struct thread *thread, struct task *task);

/* Finds the calling task, for a call that may suspend. */
static ALWAYS_INLINE int task_enter(struct thread **thread) {
    *thread = sl_seam_current;
    if (UNLIKELY(!*thread || !(*thread)->task))
        return SL_ENOTASK;
    return UNLIKELY((*thread)->task->failed_scopes) ? (*thread)->task->scope_error : SL_OK;
}

/* Ends the wait of a task of this thread's loop. It goes on in the next iteration. */
static inline void task_wake(struct task *task, int status) {
    task->wait = NULL;
    task->wait_status = status;
    loop_schedule(task->work.future.loop, &task->step);
}

void task_suspending(struct thread *thread, struct task *task, sl_wait_kind kind, sl_id object);
int task_resuming(struct thread *thread, struct task *task, int status);

/* The two halves of task_suspend, for waits that learn their status in another way. */
static ALWAYS_INLINE void task_switch_out(struct thread *thread, struct task *task,
                                          struct wait *wait) {
    task->wait = wait;
    if (UNLIKELY(task->pending_requests ||
                 thread->hooks & (SL_TRACE_BIT(SL_TRACE_SUSPENDED) | HOOK_INJECT_CANCELS)))
        task_suspending(thread, task, wait ? wait->kind : SL_WAIT_YIELD, wait ? wait->object : 0);
    int error_number = *thread->error_number;
    fiber_switch(&task->fiber, &thread->home, SWITCH_PLAIN);
    *thread->error_number = error_number;
}

static ALWAYS_INLINE int task_resumed(struct thread *thread, struct task *task, int status) {
    if (UNLIKELY(task->pending_requests || thread->hooks & SL_TRACE_BIT(SL_TRACE_RESUMED)))
        return task_resuming(thread, task, status);
    return status;
}

/* Suspends the running task until task_wake, and returns the status given to that. A pending cancel
 * goes to the wait's hook at once, and SL_ECANCELED delivers it. */
static ALWAYS_INLINE int task_suspend(struct thread *thread, struct wait *wait) {
    struct task *task = thread->task;
    task_switch_out(thread, task, wait);
    return task_resumed(thread, task, task->wait_status);
}

/* Checks that the calling task may wait for a user's future. */
int task_may_await(struct thread *thread, sl_future *future);

/* ---- cancel.c ---- */

/* Whether a request is pending that no protected scope holds back. */
bool task_cancel_is_due(const struct task *task);
void task_deliver(struct thread *thread, struct task *task);
/* SL_ECANCELED, delivered, if a request is due. */
int task_checkpoint(struct thread *thread, struct task *task);

/* A wave is the cancels that one cause files together. */
static inline void cancel_wave_begin(sl_loop *loop) {
    loop->cancel_wave++;
}

/* On its loop: files a request from outside, unless it has ended. */
void task_cancel(struct thread *thread, struct task *task, sl_cancel_cause cause);
/* Files the request of one of the task's own scopes. */
void task_cancel_scope(struct thread *thread, struct sl_scope *scope, sl_cancel_cause cause);

#endif
