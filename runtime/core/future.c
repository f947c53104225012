/* How futures end, and what happens when the last reference goes. */
#include "core/future.h"

#include <stdio.h>
#include <string.h>

#include "core/task.h"
#include "sanitize/sanitize.h"

const sl_place *future_place(sl_future *future) {
    return future->type == FUTURE_TASK ? task_of(future)->place : NULL;
}

bool future_set_name(struct thread *thread, sl_future *future, const char *name) {
    if (!name)
        return true;
    size_t size = strlen(name) + 1;
    future->own_name = heap_alloc_bytes(thread->heap, size, 1);
    future->owns_name = future->own_name != NULL;
    if (future->owns_name)
        memcpy(future->own_name, name, size);
    return future->owns_name;
}

static COLD void report_unhandled_error(struct thread *thread, const char *name, int status) {
    const sl_run_options *options = &thread->runtime->options;
    if (!options->on_unhandled_error) {
        fprintf(stderr, "subloop: nobody received the error of %s: %s (%d)\n",
                *name ? name : "an unnamed task or future", sl_error_name(status), status);
        return;
    }
    struct user_call call = user_call_begin(thread);
    options->on_unhandled_error(options->context, name, status);
    user_call_end(thread, call);
}

static COLD void report_unreceived(struct thread *thread, sl_future *future) {
    const char *name = future->name ? future->name : "";
    future_mark_received(future);
    EMIT(thread, SL_TRACE_UNRECEIVED, .object = future->shared.id, .status = future->status,
         .number = value_as_told(future->value), .text = name, .place = future_place(future));
    if (future->status != SL_OK)
        report_unhandled_error(thread, name, future->status);
}

static ALWAYS_INLINE bool is_unreceived(const sl_future *future) {
    return !atomic_load_explicit(&future->received, memory_order_relaxed) && !future->origin &&
           result_matters(future->status, future->value);
}

void future_let_go_of_result(struct thread *thread, sl_future *future) {
    if (is_unreceived(future))
        report_unreceived(thread, future);
    if (UNLIKELY(future->value.owner)) {
        struct sl_owner *owner = future->value.owner;
        future->value = sl_number(0);
        if (UNLIKELY(sl_seam_sanitized))
            sl_seam_sanitize_last_release(&future->shared);
        owner_release(thread, owner);
    }
}

static NEVER_INLINE void discard_with_name(struct thread *thread, sl_future *future) {
    heap_free_bytes(thread->heap, future->own_name);
    heap_free(thread->heap, &future->block);
}

static ALWAYS_INLINE void discard(struct thread *thread, sl_future *future) {
    if (UNLIKELY(future->owns_name))
        discard_with_name(thread, future);
    else
        heap_free(thread->heap, &future->block);
}

void future_discard(struct thread *thread, sl_future *future) {
    discard(thread, future);
}

void future_pass_release_point(struct thread *thread, sl_future *future) {
    /* Whether a thread comes here is itself a race, which a recording could not repeat. */
    if (!(thread->hooks & HOOK_ORDERS_COUNTS)) {
        shared_begin(thread, &future->shared, OP_RELEASE);
        shared_end(thread, &future->shared);
    } else if (sl_seam_sanitized) {
        sl_seam_sanitize_bracket(&future->shared, OP_RELEASE);
    }
}

static NEVER_INLINE void destroy_with_result(struct thread *thread, sl_future *future) {
    sl_future *origin = future->origin;
    future_let_go_of_result(thread, future);
    future_discard(thread, future);
    if (!origin)
        return;
    if (UNLIKELY(origin->value.owner))
        future_pass_release_point(thread, origin);
    if (count_down(thread, &origin->references, REFERENCE)) {
        future_let_go_of_result(thread, origin);
        future_discard(thread, origin);
    }
}

void future_destroy(struct thread *thread, sl_future *future) {
    if (UNLIKELY(future->origin || future->value.owner || is_unreceived(future)))
        destroy_with_result(thread, future);
    else
        discard(thread, future);
}

sl_future *sl_future_retain(sl_future *future) {
    struct thread *thread = NULL;
    if (future_enter(future, &thread) != SL_OK)
        return NULL;
    count_up(thread, &future->references, HANDLE);
    return future;
}

void future_end_on_loop(struct thread *thread, sl_future *future, int status, sl_value value,
                        sl_future *source) {
    if (future->type == FUTURE_WRAPPER) {
        future_store_result(thread, future, status, value, source);
        list_splice(&thread->loop->ready, &future->callbacks);
    } else {
        future_end_listed(thread, future, status, value, source);
    }
}

/* Runs callbacks depth first. One that ends another shared future comes back here, and only adds
 * that future's callbacks to the front, so a long chain needs no deep stack. */
static void dispatch(struct thread *thread, struct link *callbacks) {
    if (thread->dispatch) {
        list_splice(thread->dispatch->next, callbacks);
        return;
    }
    thread->dispatch = callbacks;
    while (!list_is_empty(callbacks)) {
        struct job *job = CONTAINER_OF(callbacks->next, struct job, link);
        list_detach(&job->link);
        job->run(thread, job);
    }
    thread->dispatch = NULL;
}

/* Inside a bracket on the future, which it ends. */
static void conclude_shared(struct thread *thread, sl_future *future, int status, sl_value value,
                            sl_future *source) {
    struct link callbacks;
    list_init(&callbacks);
    list_splice(&callbacks, &future->callbacks);
    future_store_result(thread, future, status, value, source);
    shared_end(thread, &future->shared);
    dispatch(thread, &callbacks);
}

bool future_end_shared(struct thread *thread, sl_future *future, int status, sl_value value,
                       sl_future *source) {
    shared_begin(thread, &future->shared, OP_FUTURE_WRITE);
    if (future_has_ended(future)) {
        shared_end(thread, &future->shared);
        value_drop(thread, value);
        return false;
    }
    conclude_shared(thread, future, status, value, source);
    return true;
}

bool future_end(struct thread *thread, sl_future *future, int status, sl_value value,
                sl_future *source) {
    if (future_is_shared(future))
        return future_end_shared(thread, future, status, value, source);
    if (future_has_ended(future)) {
        value_drop(thread, value);
        return false;
    }
    future_end_on_loop(thread, future, status, value, source);
    return true;
}

static void cancel_job(struct thread *thread, struct job_future *job) {
    sl_future *future = &job->work.future;
    shared_begin(thread, &future->shared, OP_FUTURE_WRITE);
    bool ended = future_has_ended(future);
    if (!ended)
        emit_edge_case(thread,
                       job->running ? SL_EDGE_CANCEL_MET_RUNNING_JOB : SL_EDGE_CANCEL_OF_QUEUED_JOB,
                       future->shared.id);
    if (ended || job->running)
        shared_end(thread, &future->shared);
    else
        conclude_shared(thread, future, SL_ECANCELED, sl_number(0), NULL);
}

void future_cancel(struct thread *thread, sl_future *future) {
    if (future->type == FUTURE_JOB) {
        cancel_job(thread, CONTAINER_OF(future, struct job_future, work.future));
    } else if (future->type != FUTURE_TASK) {
        future_end(thread, future, SL_ECANCELED, sl_number(0), NULL);
    } else {
        cancel_wave_begin(future->loop);
        task_cancel(thread, task_of(future), SL_CAUSE_CALL);
    }
}

static void attach_watcher(struct thread *thread, struct job *job) {
    struct watcher *watcher = CONTAINER_OF(job, struct watcher, job);
    job->run = watcher->ended;
    future_watch_here(thread, watcher->future, job);
}

void future_watch(struct thread *thread, struct watcher *watcher,
                  void (*ended)(struct thread *thread, struct job *job)) {
    struct job *job = &watcher->job;
    sl_future *future = watcher->future;
    job->run = watcher->ended = ended;
    if (future_is_shared(future)) {
        shared_begin(thread, &future->shared, OP_FUTURE_WRITE);
        bool has_ended = future_has_ended(future);
        if (!has_ended)
            list_append(&future->callbacks, &job->link);
        shared_end(thread, &future->shared);
        if (has_ended)
            ended(thread, job);
    } else if (future->loop == thread->loop) {
        future_watch_here(thread, future, job);
    } else {
        job->run = attach_watcher;
        /* Every future of a loop that has ended has ended too. */
        if (!loop_post(thread, future->loop, job, SL_POST_CALLBACK, future->shared.id))
            ended(thread, job);
    }
}

int work_refuse(void *arg, const sl_task_options *options, int status) {
    if (!options || !options->drop_arg)
        return status;
    if (sl_seam_current)
        user_call(sl_seam_current, options->drop_arg, arg);
    else
        options->drop_arg(arg);
    return status;
}
