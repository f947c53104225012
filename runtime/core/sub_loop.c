/* Starting loops, and shutting them down. */
#include "core/task.h"

sl_loop *loop_new(struct thread *thread, sl_id id) {
    sl_loop *loop = heap_alloc(thread->heap, sizeof *loop, BLOCK_LOOP);
    if (!loop)
        return NULL;
    loop->closing = loop->ended = loop->stop_posted = false;
    loop->runtime = thread->runtime;
    shared_init(&loop->inbox, id, false);
    list_init(&loop->posts);
    list_init(&loop->ready);
    loop->timers = (struct deadlines){0};
    list_init(&loop->tasks);
    list_init(&loop->futures);
    loop->doomed_tasks = 0;
    loop->cancel_wave = 0;
    loop->spare_groups = NULL;
    loop->stop.run = loop->own_stop.run = loop_begin_closing;
    list_init(&loop->own_stop.link);
    sync_init(thread, &loop->end, SL_OBJECT_LOOP);
    return loop;
}

void loop_take_thread(struct thread *thread, sl_loop *loop) {
    thread->loop = loop;
    thread->inbox = &loop->inbox;
}

static void sub_loop_main(struct thread *thread, void *arg) {
    sl_loop *loop = arg;
    loop_take_thread(thread, loop);
    loop_run(thread, loop);
    event_change(thread, &loop->end, true);
}

int sl_loop_start(const char *name, sl_loop **out) {
    struct thread *thread = sl_seam_current;
    if (!out)
        return SL_EINVAL;
    *out = NULL;
    if (!thread)
        return SL_ENORUN;
    struct runtime *runtime = thread->runtime;
    struct thread_plan plan = {thread_new_child_id(thread), name ? name : "loop", sub_loop_main,
                               NULL};
    sl_loop *loop = plan.arg = loop_new(thread, plan.id);
    if (!loop)
        return SL_ENOMEM;

    int status = SL_ECLOSED;
    shared_begin(thread, &runtime->loops, OP_LOOPS);
    if (!runtime->refuses_loops) {
        emit_made(thread, plan.id, SL_OBJECT_LOOP, plan.name, 0);
        status = thread->backend->start_thread(thread, &plan);
    }
    if (status == SL_OK)
        list_append(&runtime->sub_loops, &loop->in_runtime);
    shared_end(thread, &runtime->loops);
    if (status == SL_OK)
        *out = loop;
    else
        heap_free(thread->heap, &loop->block);
    return status;
}

sl_loop *sl_loop_current(void) {
    return sl_seam_current ? sl_seam_current->loop : NULL;
}

int sl_loop_stop(sl_loop *loop) {
    struct thread *thread = NULL;
    int status = loop_handle_enter(loop, &thread);
    if (status == SL_OK)
        loop_post_stop(thread, loop);
    return status;
}

int sl_loop_join(sl_loop *loop) {
    struct thread *thread = NULL;
    int status = loop_is_valid(loop) ? task_enter(&thread) : SL_EINVAL;
    if (status != SL_OK)
        return status;
    if (loop->runtime != thread->runtime)
        return SL_EINVAL;
    if (loop != thread->loop)
        return event_wait(thread, &loop->end, SL_WAIT_LOOP_END, loop->inbox.id);
    emit_edge_case(thread, SL_EDGE_WOULD_DEADLOCK, loop->inbox.id);
    return SL_EWOULDDEADLOCK;
}

static void doom_tasks(struct thread *thread, sl_loop *loop) {
    cancel_wave_begin(loop);
    LIST_EACH (link, &loop->tasks) {
        struct task *task = task_of(CONTAINER_OF(link, sl_future, in_loop));
        if (task->sheltered) {
            emit_edge_case(thread, SL_EDGE_SHUTDOWN_SPARED_TASK, task_id(task));
            continue;
        }
        task->doomed = true;
        loop->doomed_tasks++;
        task_cancel(thread, task, SL_CAUSE_SHUTDOWN);
    }
}

void loop_begin_closing(struct thread *thread, struct job *job) {
    sl_loop *loop = thread->loop;
    (void)job;
    if (loop->closing)
        return;
    shared_begin(thread, &loop->inbox, OP_CLOSE);
    loop->closing = true;
    EMIT(thread, SL_TRACE_LOOP_CLOSING, .object = loop->inbox.id);
    shared_end(thread, &loop->inbox);
    doom_tasks(thread, loop);
}

bool loop_cancel_leftovers(struct thread *thread, sl_loop *loop) {
    doom_tasks(thread, loop);
    if (loop->doomed_tasks) {
        emit_edge_case(thread, SL_EDGE_SHUTDOWN_CANCELLED_LATE_TASK, loop->inbox.id);
        return true;
    }
    bool found = !list_is_empty(&loop->futures);
    while (!list_is_empty(&loop->futures)) {
        sl_future *future = CONTAINER_OF(loop->futures.next, sl_future, in_loop);
        emit_edge_case(thread, SL_EDGE_SHUTDOWN_CANCELLED_FUTURE, future->shared.id);
        future_cancel(thread, future);
    }
    return found;
}

/* NULL after the last, and from then on no loop may start. */
static sl_loop *next_sub_loop(struct thread *thread, struct runtime *runtime) {
    sl_loop *loop = NULL;
    shared_begin(thread, &runtime->loops, OP_LOOPS);
    runtime->refuses_loops = list_is_empty(&runtime->sub_loops);
    if (!runtime->refuses_loops) {
        loop = CONTAINER_OF(runtime->sub_loops.next, sl_loop, in_runtime);
        list_remove(&loop->in_runtime);
    }
    shared_end(thread, &runtime->loops);
    return loop;
}

void loops_finish(struct thread *thread) {
    for (sl_loop *loop; (loop = next_sub_loop(thread, thread->runtime));) {
        loop_post_stop(thread, loop);
        thread_block(thread, &loop->end.shared, OP_JOIN, SL_FOREVER, SL_WAIT_THREADS,
                     loop->inbox.id);
        shared_end(thread, &loop->end.shared);
    }
}
