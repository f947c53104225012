/* The one hook through which a run tells what it does. Checkers, digests, coverage and timelines
 * are all observers. */
#ifndef SUBLOOP_TRACE_H
#define SUBLOOP_TRACE_H

#include <subloop.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Names a thread, task, future, scope or other object within one run. It comes from the creator's
 * id and a count, never from an address. 0 is none. A loop has its thread's id. */
typedef uint64_t sl_id;

/* Where a task or thread stands in its source. It must outlive the run. */
typedef struct sl_place {
    const char *file;
    const char *function; /* or coroutine */
    const char *text;     /* the step as written, or NULL */
    unsigned line;
} sl_place;

/* The comments give the fields that each kind sets. */
typedef enum sl_trace_kind {
    SL_TRACE_MADE,         /* object, number: sl_object_kind, text: its name or "", other: the loop
                              of a task or loop future, or the loop or executor that a submission goes to */
    SL_TRACE_JOB_STARTED,  /* object: the future of the job that this thread now runs */
    SL_TRACE_THREAD_ENDED, /* no fields */
    SL_TRACE_LOOP_CLOSING, /* no fields */
    SL_TRACE_POSTED,       /* object: another loop, number: sl_post_kind, other: what it concerns,
                              status: SL_ECLOSED if it was refused */
    SL_TRACE_POSTS_TAKEN,  /* this loop took every post that it had accepted so far */
    SL_TRACE_RESUMED,      /* `task` starts or goes on; status: how its wait ended */
    SL_TRACE_SUSPENDED,    /* number: sl_wait_kind, object: what `task` waits for, if one thing */
    SL_TRACE_ENDED,        /* object: a future or task, status, number: its value, other: the future
                              that it took them from along a chain */
    SL_TRACE_CHAINED,      /* object: the source, other: the destination */
    SL_TRACE_UNRECEIVED,   /* object, status, number, text: an error, or a value other than 0, that
                              nobody received. Told once for a chain, of its source; never of main */
    SL_TRACE_CANCEL_REQUESTED, /* object: a task, number: sl_cancel_cause, other: the scope */
    SL_TRACE_CANCEL_DELIVERED, /* to `task` */
    SL_TRACE_CANCEL_INJECTED,  /* the simulator cancels `task` at this wait */
    SL_TRACE_CANCEL_SWALLOWED, /* `task` was delivered a cancel from outside and returned SL_OK */
    SL_TRACE_TIMER_SET,        /* number: the deadline, object: the timeout scope, if it is one's.
                                  Also told of a thread's blocking wait with a deadline, and, with
                                  SL_FOREVER, of a timeout whose deadline is taken away */
    SL_TRACE_SCOPE_ENTERED,    /* object, number: sl_object_kind */
    SL_TRACE_SCOPE_LEFT,       /* object, status */
    SL_TRACE_TIMED_OUT, /* object: a scope that fails with SL_ETIMEOUT, number: its deadline */
    SL_TRACE_HELD,      /* this thread was busy or blocked from `number` until now; object: on what,
                           status: sl_wait_kind. Not told if no time passed */
    SL_TRACE_ACQUIRED,  /* object: a lock, semaphore or mutex, other: the task or thread that has it
                         */
    SL_TRACE_RELEASED,  /* object */
    SL_TRACE_ACCESSED,  /* object: a variable, queue, event or socket, text: the verb, number: the
                           value or byte count, status */
    SL_TRACE_LOG,       /* text */
    SL_TRACE_ASSERTION_FAILED, /* text */
    SL_TRACE_MARK,             /* text: the name given to sl_sometimes, number: its condition */
    SL_TRACE_FAULT,            /* text: the fault point that fails */
    SL_TRACE_EDGE_CASE,        /* number: sl_edge_case, object */
    SL_TRACE_STUCK,  /* after a deadlock or livelock, for each thread (task 0) and each task:
                        number: sl_wait_kind, object. Repeated for each thing that it waits for */
    SL_TRACE_LEAKED, /* object, number: sl_object_kind, text: never released in a run that ended */
    SL_TRACE_KINDS
} sl_trace_kind;

typedef enum sl_object_kind {
    SL_OBJECT_LOOP,
    SL_OBJECT_THREAD,
    SL_OBJECT_TASK,
    SL_OBJECT_LOOP_FUTURE,
    SL_OBJECT_SHARED_FUTURE,
    SL_OBJECT_WRAPPER, /* the loop future through which a wait watches a shared one */
    SL_OBJECT_TIMEOUT,
    SL_OBJECT_GROUP,
    SL_OBJECT_LOCK,
    SL_OBJECT_SEMAPHORE,
    SL_OBJECT_EVENT,
    SL_OBJECT_CONDITION,
    SL_OBJECT_QUEUE,
    SL_OBJECT_MUTEX,
    SL_OBJECT_VAR,
    SL_OBJECT_VALUE,
    SL_OBJECT_COMPLETIONS,
    SL_OBJECT_SOCKET
} sl_object_kind;

typedef enum sl_wait_kind {
    SL_WAIT_NONE, /* ready to run */
    SL_WAIT_YIELD,
    SL_WAIT_SLEEP,
    SL_WAIT_FUTURE,
    SL_WAIT_FUTURES, /* wait, gather or completions */
    SL_WAIT_REMOTE,  /* object: the task on the other loop */
    SL_WAIT_GROUP,
    SL_WAIT_PERMIT,
    SL_WAIT_EVENT,
    SL_WAIT_CONDITION,
    SL_WAIT_GET,
    SL_WAIT_PUT,
    SL_WAIT_LOOP_END,
    SL_WAIT_IO,
    /* These hold a whole thread. */
    SL_WAIT_IDLE, /* a loop or pool thread with nothing to do */
    SL_WAIT_BUSY,
    SL_WAIT_RESULT,
    SL_WAIT_MUTEX,
    SL_WAIT_THREADS /* the program's end waits for `object` (a loop), or for threads and jobs */
} sl_wait_kind;

typedef enum sl_post_kind {
    SL_POST_CALLBACK,
    SL_POST_WORK, /* a submission, or a run on the loop */
    SL_POST_RESULT,
    SL_POST_CANCEL,
    SL_POST_WAKE, /* a permit, item or event for a waiting task */
    SL_POST_STOP
} sl_post_kind;

typedef enum sl_cancel_cause {
    SL_CAUSE_CALL, /* sl_cancel, a chain, or a cancel passed on by a waiter */
    SL_CAUSE_TIMEOUT,
    SL_CAUSE_GROUP,
    SL_CAUSE_SHUTDOWN,
    SL_CAUSE_INJECTED
} sl_cancel_cause;

/* The corners of the rules, which a good set of tests reaches. */
typedef enum sl_edge_case {
    SL_EDGE_CANCEL_BEFORE_START,
    SL_EDGE_RESULT_BEAT_CANCEL,
    SL_EDGE_RETURN_WITH_CANCEL_PENDING,
    SL_EDGE_CANCEL_HELD_BY_PROTECTION,
    SL_EDGE_CANCEL_AT_CHECKPOINT,
    SL_EDGE_CANCEL_FROM_ANOTHER_THREAD,
    SL_EDGE_CANCEL_SENT_TO_REMOTE_TASK,
    SL_EDGE_CANCEL_STOPPED_BY_SHIELD,
    SL_EDGE_CANCEL_SPREAD_BY_GATHER,
    SL_EDGE_CANCEL_MET_SERVED_WAITER,
    SL_EDGE_CANCEL_OF_QUEUED_JOB,
    SL_EDGE_CANCEL_MET_RUNNING_JOB,
    SL_EDGE_TIMEOUT_TIED_WITH_RESULT,
    SL_EDGE_TIMEOUT_TIED_WITH_CANCEL,
    SL_EDGE_CHAIN_MET_ENDED_DESTINATION,
    SL_EDGE_COMPLETED_TWICE,
    SL_EDGE_WOULD_DEADLOCK,
    SL_EDGE_GROUP_SECOND_ERROR,
    SL_EDGE_GROUP_REFUSED_CHILD,
    SL_EDGE_GROUP_RESTORED_CANCEL,
    SL_EDGE_RACE_LOSER_RETURNED,
    SL_EDGE_QUEUE_CLOSED_ON_WAITER,
    SL_EDGE_SUBMIT_TO_CLOSING_LOOP,
    SL_EDGE_SUBMISSION_CANCELLED_BY_SHUTDOWN,
    SL_EDGE_POST_TO_ENDED_LOOP,
    SL_EDGE_SHUTDOWN_CANCELLED_LATE_TASK,
    SL_EDGE_SHUTDOWN_CANCELLED_FUTURE,
    SL_EDGE_SHUTDOWN_SPARED_TASK,
    SL_EDGE_CASES
} sl_edge_case;

typedef struct sl_trace_event {
    sl_trace_kind kind;
    int status;
    sl_time time;
    sl_id thread; /* who acts */
    sl_id task;   /* the running task, or 0 */
    sl_id object;
    sl_id other;
    int64_t number;        /* a value that has a destructor is told as 1, never as its address */
    const char *text;      /* NULL, or borrowed for the call */
    const sl_place *place; /* of the task or thread, or NULL */
} sl_trace_event;

#define SL_TRACE_BIT(kind) ((uint64_t)1 << (kind))
#define SL_TRACE_ALL (SL_TRACE_BIT(SL_TRACE_KINDS) - 1)

/* `notify` runs on the acting thread, so on real threads concurrently. It must not call Subloop. */
typedef struct sl_observer {
    uint64_t kinds; /* SL_TRACE_BIT of each kind wanted; the others cost one branch */
    void (*notify)(void *context, const sl_trace_event *event);
    void *context;
} sl_observer;

/* Any thread. Words such as "result beat cancel", and "shared future". */
SL_API const char *sl_edge_case_name(sl_edge_case edge_case);
SL_API const char *sl_object_kind_name(sl_object_kind kind);

/* In a run; NULL elsewhere. Where the running task or job keeps its place. Store into it. */
SL_API const sl_place **sl_place_slot(void);
/* Any thread. Whether an observer wants this kind, for callers whose text is costly to make. */
SL_API bool sl_tracing(sl_trace_kind kind);
/* In a run. Tells of an SL_TRACE_LOG or an SL_TRACE_ASSERTION_FAILED. */
SL_API void sl_trace_text(sl_trace_kind kind, const char *text);

#ifdef __cplusplus
}
#endif

#endif
