/* The words for the API's numbers. */
#include <subloop/trace.h>

#include "seam/compiler.h"

static const struct error {
    const char *name, *text;
} errors[] = {
    [-SL_OK] = {"ok", "success"},
    [-SL_ECANCELED] = {"cancelled", "cancelled"},
    [-SL_ETIMEOUT] = {"timeout", "the time limit was reached"},
    [-SL_ECLOSED] = {"closed", "it is closed, and takes no more"},
    [-SL_ESTATE] = {"invalid_state", "it has ended already, or is not held"},
    [-SL_EWRONGLOOP] = {"wrong_loop", "it belongs to another loop, or this thread has none"},
    [-SL_EWOULDDEADLOCK] = {"would_deadlock", "only the caller could end this wait"},
    [-SL_EASSERTION] = {"assertion", "an assertion failed"},
    [-SL_EINVAL] = {"invalid_argument", "an argument is bad, or scopes do not nest"},
    [-SL_ENOMEM] = {"no_memory", "out of memory"},
    [-SL_ENOSTACK] = {"no_stack",
                      "no guarded stack could be mapped: the address space is full (ulimit -v), or "
                      "before Linux 6.13 vm.max_map_count is reached, near 32,000 tasks"},
    [-SL_ENOTHREAD] = {"no_thread", "no thread could be started"},
    [-SL_ENOTASK] = {"not_in_task", "only a task may call this"},
    [-SL_ENORUN] = {"not_in_run", "this was called outside sl_run"},
    [-SL_EAGAIN] = {"again", "it would have to wait"},
    [-SL_EDEADLOCK] = {"deadlock", "no thread can move and no timer is set"},
    [-SL_ELIVELOCK] = {"livelock", "the run passed its limit of steps or virtual time"},
    [-SL_EHALTED] = {"halted", "the run was given up"},
    [-SL_EREFUSED] = {"refused", "the connection was refused"},
    [-SL_ERESET] = {"reset", "the connection was reset"},
    [-SL_EPIPE] = {"broken_pipe", "the other end no longer reads"},
    [-SL_EUNREACHABLE] = {"unreachable", "the host or network cannot be reached"},
    [-SL_ENOHOST] = {"no_host", "the name could not be resolved"},
    [-SL_EADDRINUSE] = {"address_in_use", "the address is in use"},
    [-SL_ENOFILES] = {"no_descriptors", "out of file descriptors"},
    [-SL_EACCESS] = {"access_denied", "permission denied"},
    [-SL_EUNSUPPORTED] = {"unsupported", "this backend cannot do that"},
    [-SL_EIO] = {"io_error", "an input or output error"},
};

static struct error error_of(int status) {
    if (status > 0)
        return (struct error){"user_error", "an error of the program's own"};
    if (status <= -(int)COUNT_OF(errors))
        return (struct error){"unknown_error", "not one of Subloop's errors"};
    return errors[-status];
}

const char *sl_error_name(int status) {
    return error_of(status).name;
}

const char *sl_error_text(int status) {
    return error_of(status).text;
}

const char *sl_edge_case_name(sl_edge_case edge_case) {
    static const char *const names[SL_EDGE_CASES] = {
        [SL_EDGE_CANCEL_BEFORE_START] = "cancel before start",
        [SL_EDGE_RESULT_BEAT_CANCEL] = "result beat cancel",
        [SL_EDGE_RETURN_WITH_CANCEL_PENDING] = "return with cancel pending",
        [SL_EDGE_CANCEL_HELD_BY_PROTECTION] = "cancel held by protection",
        [SL_EDGE_CANCEL_AT_CHECKPOINT] = "cancel at checkpoint",
        [SL_EDGE_CANCEL_FROM_ANOTHER_THREAD] = "cancel from another thread",
        [SL_EDGE_CANCEL_SENT_TO_REMOTE_TASK] = "cancel sent to remote task",
        [SL_EDGE_CANCEL_STOPPED_BY_SHIELD] = "cancel stopped by shield",
        [SL_EDGE_CANCEL_SPREAD_BY_GATHER] = "cancel spread by gather",
        [SL_EDGE_CANCEL_MET_SERVED_WAITER] = "cancel met served waiter",
        [SL_EDGE_CANCEL_OF_QUEUED_JOB] = "cancel of queued job",
        [SL_EDGE_CANCEL_MET_RUNNING_JOB] = "cancel met running job",
        [SL_EDGE_TIMEOUT_TIED_WITH_RESULT] = "timeout tied with result",
        [SL_EDGE_TIMEOUT_TIED_WITH_CANCEL] = "timeout tied with cancel",
        [SL_EDGE_CHAIN_MET_ENDED_DESTINATION] = "chain met ended destination",
        [SL_EDGE_COMPLETED_TWICE] = "completed twice",
        [SL_EDGE_WOULD_DEADLOCK] = "would deadlock",
        [SL_EDGE_GROUP_SECOND_ERROR] = "group second error",
        [SL_EDGE_GROUP_REFUSED_CHILD] = "group refused child",
        [SL_EDGE_GROUP_RESTORED_CANCEL] = "group restored cancel",
        [SL_EDGE_RACE_LOSER_RETURNED] = "race loser returned",
        [SL_EDGE_QUEUE_CLOSED_ON_WAITER] = "queue closed on waiter",
        [SL_EDGE_SUBMIT_TO_CLOSING_LOOP] = "submit to closing loop",
        [SL_EDGE_SUBMISSION_CANCELLED_BY_SHUTDOWN] = "submission cancelled by shutdown",
        [SL_EDGE_POST_TO_ENDED_LOOP] = "post to ended loop",
        [SL_EDGE_SHUTDOWN_CANCELLED_LATE_TASK] = "shutdown cancelled late task",
        [SL_EDGE_SHUTDOWN_CANCELLED_FUTURE] = "shutdown cancelled future",
        [SL_EDGE_SHUTDOWN_SPARED_TASK] = "shutdown spared task",
    };
    return (size_t)edge_case < COUNT_OF(names) ? names[edge_case] : "";
}

const char *sl_object_kind_name(sl_object_kind kind) {
    static const char *const names[] = {
        [SL_OBJECT_LOOP] = "loop",
        [SL_OBJECT_THREAD] = "thread",
        [SL_OBJECT_TASK] = "task",
        [SL_OBJECT_LOOP_FUTURE] = "loop future",
        [SL_OBJECT_SHARED_FUTURE] = "shared future",
        [SL_OBJECT_WRAPPER] = "wrapper",
        [SL_OBJECT_TIMEOUT] = "timeout",
        [SL_OBJECT_GROUP] = "group",
        [SL_OBJECT_LOCK] = "lock",
        [SL_OBJECT_SEMAPHORE] = "semaphore",
        [SL_OBJECT_EVENT] = "event",
        [SL_OBJECT_CONDITION] = "condition",
        [SL_OBJECT_QUEUE] = "queue",
        [SL_OBJECT_MUTEX] = "mutex",
        [SL_OBJECT_VAR] = "variable",
        [SL_OBJECT_VALUE] = "value",
        [SL_OBJECT_COMPLETIONS] = "completions",
        [SL_OBJECT_SOCKET] = "socket",
    };
    return (size_t)kind < COUNT_OF(names) ? names[kind] : "";
}
