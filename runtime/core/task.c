/* A task's life: made, started on a stack, ended. */
#include "core/task.h"

#include "core/scope.h"

static bool stack_class_for(size_t bytes, uint8_t *size_class) {
    for (*size_class = 0; *size_class < STACK_CLASSES; ++*size_class)
        if (bytes <= (size_t)1 << (STACK_SMALLEST_SHIFT + *size_class))
            return true;
    return false;
}

int task_apply_options(struct thread *thread, struct task *task, const sl_task_options *options) {
    int status = SL_OK;

    if (options->stack_size && !stack_class_for(options->stack_size, &task->stack_class))
        status = SL_EINVAL;
    else if (!future_name_by(thread, &task->work.future, options))
        status = SL_ENOMEM;
    if (status != SL_OK)
        task_discard(thread, task);
    return status;
}

void task_announce(struct thread *thread, struct task *task) {
    sl_future *future = &task->work.future;
    emit_made(thread, task_id(task), SL_OBJECT_TASK, future->name, thread->id);
    if (task->on_task) {
        struct user_call call = user_call_begin(thread);
        task->on_task(task->work.arg, future);
        user_call_end(thread, call);
    }
}

void task_discard(struct thread *thread, struct task *task) {
    work_drop_arg(thread, &task->work);
    future_discard(thread, &task->work.future);
}

int sl_spawn(sl_task_fn fn, void *arg, const sl_task_options *options, sl_future **out) {
    struct thread *thread = sl_seam_current;
    struct task *task = NULL;
    handle_clear(out);
    if (UNLIKELY(!thread || !thread->loop))
        return work_refuse(arg, options, thread ? SL_EWRONGLOOP : SL_ENORUN);
    int status = task_new(thread, thread->loop, fn, arg, options,
                          out ? HANDLE + REFERENCE : REFERENCE, &task);
    if (UNLIKELY(status != SL_OK))
        return status;
    task_enrol(thread, task);
    if (out)
        *out = &task->work.future;
    return SL_OK;
}

sl_future *sl_task_current(void) {
    struct thread *thread = sl_seam_current;
    return thread && thread->task ? &thread->task->work.future : NULL;
}

static ALWAYS_INLINE void end(struct thread *thread, struct task *task, int status,
                              sl_value value) {
    work_drop_arg(thread, &task->work);
    if (UNLIKELY(task->doomed))
        thread->loop->doomed_tasks--;
    future_end_listed(thread, &task->work.future, status, value, NULL);
}

static COLD void tell_of_cancels_outlived(struct thread *thread, struct task *task) {
    if (task->outside.pending)
        emit_edge_case(thread, SL_EDGE_RETURN_WITH_CANCEL_PENDING, task_id(task));
    if (task->outside.delivered_in)
        EMIT(thread, SL_TRACE_CANCEL_SWALLOWED, .object = task_id(task));
}

void task_main(struct fiber *from, struct fiber *self) {
    fiber_entered(from, self);
    struct task *task = CONTAINER_OF(self, struct task, fiber);
    struct thread *thread = sl_seam_current;
    sl_value value = sl_number(0);
    EMIT(thread, SL_TRACE_RESUMED, .status = SL_OK);
    int status = task->work.fn(task->work.arg, &value);
    if (UNLIKELY(task->scopes || task->protections || task->failed_scopes))
        status = scopes_abandon(thread, task);
    if (UNLIKELY(status != SL_OK))
        sl_value_drop(&value);
    else if (UNLIKELY(task->deliveries || task->pending_requests))
        tell_of_cancels_outlived(thread, task);
    task->wait_status = status;
    task->returned = true;
    task->result.number =
        value.number; /* by halves, as the function wrote it: a wider load would stall */
    task->result.owner = value.owner;
    fiber_switch(self, &thread->home, SWITCH_LAST);
}

void task_fail_to_start(struct thread *thread, struct task *task, int status) {
    if (status == SL_ECANCELED)
        emit_edge_case(thread, SL_EDGE_CANCEL_BEFORE_START, task_id(task));
    task_deliver(thread, task);
    end(thread, task, status, sl_number(0));
}

void task_finish(struct thread *thread, struct task *task) {
    stack_give(thread->stacks, task->fiber.stack);
    end(thread, task, task->wait_status, task->result);
}
