/* What belongs to one thread: its identity, its locals, and the time that it is held up. */
#include <errno.h>
#include <string.h>

#include "core/runtime.h"
#include "seam/random.h"

_Thread_local struct thread *sl_seam_current;

struct thread_local {
    struct thread_local *next;
    const void *key;
    size_t size;
    max_align_t bytes[];
};

struct thread *thread_adopt(const struct runtime *runtime) {
    return runtime->backend->adopt(runtime->backend, runtime->main_thread);
}

uint64_t count_down_in_order(struct thread *thread, _Atomic uint64_t *count, uint64_t amount) {
    shared_begin(thread, &thread->runtime->counts, OP_RELEASE);
    uint64_t before = atomic_fetch_sub(count, amount);
    shared_end(thread, &thread->runtime->counts);
    return before;
}

sl_id thread_new_child_id(struct thread *creator) {
    return mix64(thread_new_id(creator));
}

void thread_reset(struct thread *thread, const struct thread_plan *plan) {
    thread->loop = NULL;
    thread->task = NULL;
    thread->id = thread->last_id = plan->id;
    thread->fiber = &thread->home;
    thread->io = NULL;
    thread->io_deadline = SL_FOREVER;
    thread->inbox = NULL;
    thread->takes = 0;
    thread->body = plan->body;
    thread->body_arg = plan->arg;
    thread->job_name = NULL;
    thread->dispatch = NULL;
    thread->place = NULL;
    thread->blocked_on = SL_WAIT_NONE;
    thread->blocked_object = 0;
    thread->doomed_values = NULL;
    thread->destroying = false;
    thread->locals = NULL;
    thread->blocked_from = NULL;
}

void sl_seam_thread_init(struct thread *thread, const struct thread *creator,
                         const struct thread_plan *plan) {
    thread->backend = creator->backend;
    thread->runtime = creator->runtime;
    thread->hooks = creator->hooks;
    thread_reset(thread, plan);
}

static void free_locals(struct thread *thread) {
    while (thread->locals) {
        struct thread_local *local = thread->locals;
        thread->locals = local->next;
        heap_free_bytes(thread->heap, local);
    }
}

void sl_seam_thread_main(struct thread *thread) {
    thread->body(thread, thread->body_arg);
    free_locals(thread);
    EMIT(thread, SL_TRACE_THREAD_ENDED, .object = thread->id);
}

const char *sl_thread_name(void) {
    const struct thread *thread = sl_seam_current;
    if (!thread)
        return "";
    return thread->job_name ? thread->job_name : thread->name;
}

void *sl_run_alloc(size_t size) {
    void *bytes = sl_seam_current ? heap_alloc_bytes(sl_seam_current->heap, size, 1) : NULL;
    return bytes ? memset(bytes, 0, size) : NULL;
}

void *sl_thread_local(const void *key, size_t size) {
    struct thread *thread = sl_seam_current;
    struct thread_local *local = NULL;
    if (!thread || size > SIZE_MAX - sizeof *local)
        return NULL;
    for (local = thread->locals; local; local = local->next)
        if (local->key == key)
            return size <= local->size ? local->bytes : NULL;
    local = sl_run_alloc(sizeof *local + size);
    if (!local)
        return NULL;
    local->next = thread->locals;
    local->key = key;
    local->size = size;
    thread->locals = local;
    return local->bytes;
}

static sl_time begin_hold(struct thread *thread, sl_wait_kind kind, sl_id awaited) {
    thread->blocked_on = kind;
    thread->blocked_object = awaited;
    return thread_traces(thread, SL_TRACE_HELD) ? thread->backend->stamp(thread) : 0;
}

static void end_hold(struct thread *thread, sl_time since) {
    if (thread_traces(thread, SL_TRACE_HELD) && thread->backend->stamp(thread) > since)
        EMIT(thread, SL_TRACE_HELD, .number = since, .object = thread->blocked_object,
             .status = (int)thread->blocked_on);
    thread->blocked_on = SL_WAIT_NONE;
    thread->blocked_object = 0;
}

bool thread_block(struct thread *thread, struct shared *object, enum op op, sl_time deadline,
                  sl_wait_kind kind, sl_id awaited) {
    if (deadline != SL_FOREVER)
        EMIT(thread, SL_TRACE_TIMER_SET, .number = deadline);
    sl_time since = begin_hold(thread, kind, awaited);
    int error_number = errno;
    bool is_open = thread->backend->begin_when_open(thread, object, op, deadline);
    errno = error_number;
    end_hold(thread, since);
    return is_open;
}

static void hold(sl_duration duration, bool modelled) {
    struct thread *thread = sl_seam_current;
    if (!thread || duration <= 0)
        return;
    sl_time since = begin_hold(thread, SL_WAIT_BUSY, 0);
    thread->backend->busy(thread, duration, modelled);
    end_hold(thread, since);
}

void sl_busy(sl_duration duration) {
    hold(duration, false);
}

void sl_charge(sl_duration duration) {
    hold(duration, true);
}

sl_time sl_now(void) {
    struct thread *thread = sl_seam_current;
    return thread ? thread->backend->now(thread) : 0;
}
