#include "sanitize/interface.h"
#include "sanitize/sanitize.h"

/* Every fiber publishes here when it pauses. Only the end of the run looks. */
static _Thread_local char all_threads;
static _Thread_local unsigned hidden_depth;

static void start_ignoring(void) {
    tsan_ignore_accesses(__FILE__, __LINE__);
    tsan_ignore_sync(__FILE__, __LINE__);
}

static void stop_ignoring(void) {
    tsan_heed_sync(__FILE__, __LINE__);
    tsan_heed_accesses(__FILE__, __LINE__);
}

void sl_seam_sanitize_hide(void) {
    if (FINDS_SIMULATED_RACES && hidden_depth++ == 0)
        start_ignoring();
}

void sl_seam_sanitize_unhide(void) {
    if (FINDS_SIMULATED_RACES && --hidden_depth == 0)
        stop_ignoring();
}

/* TSan refuses to destroy a fiber that is ignoring, and a paused one may be abandoned. */
static unsigned suspend_hiding(void) {
    unsigned depth = hidden_depth;
    if (depth)
        stop_ignoring();
    hidden_depth = 0;
    return depth;
}

static void resume_hiding(unsigned depth) {
    hidden_depth = depth;
    if (depth)
        start_ignoring();
}

unsigned ordering_fiber_pauses(void) {
    unsigned depth = suspend_hiding();
    tsan_release(&all_threads);
    return depth;
}

void ordering_fiber_resumes(unsigned depth) {
    resume_hiding(depth);
}

/* Either token may be NULL. */
static void declare(const void *learns_from, const void *publishes_to) {
    if (!FINDS_SIMULATED_RACES)
        return;
    unsigned depth = suspend_hiding();
    if (learns_from)
        tsan_acquire(learns_from);
    if (publishes_to)
        tsan_release(publishes_to);
    resume_hiding(depth);
}

void sl_seam_sanitize_run_ends(void) {
    declare(&all_threads, NULL);
}

void sl_seam_sanitize_thread_made(const struct thread *thread) {
    declare(NULL, thread);
}

void sl_seam_sanitize_thread_begins(const struct thread *thread) {
    declare(thread, NULL);
}

void sl_seam_sanitize_last_release(const struct shared *object) {
    declare(object, NULL);
}

void sl_seam_sanitize_bracket(const struct shared *object, enum op op) {
    /* Posters learn nothing from each other or from a running loop, only from one that has gone. */
    const void *loop_gone = &object->waiters;
    switch (op) {
    case OP_POST:
        declare(loop_gone, object);
        break;
    case OP_LAST_TAKE:
        declare(object, loop_gone);
        break;
    case OP_JOIN:
    case OP_TAKE:
    case OP_FUTURE_READ:
    case OP_FUTURE_WAIT:
    case OP_LOCK:
    case OP_VAR_READ:
    case OP_NEXT_JOB:
        declare(object, NULL);
        break;
    case OP_UNLOCK:
    case OP_EXIT:
    case OP_RELEASE:
        declare(NULL, object);
        break;
    case OP_CLOSE:
    case OP_LOOPS:
    case OP_SPAWN:
        break;
    default:
        declare(object, object);
    }
}
