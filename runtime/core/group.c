/* Groups, and races, which are groups that the first success ends. */
#include "core/scope.h"

struct group {
    struct sl_scope scope;
    struct wait wait;
    struct link children;          /* oldest first, until their done callbacks run */
    uint64_t outside_delivered_in; /* of the task, at its entry */
    int first_error;
    bool aborting, exiting;

    bool is_race;
    sl_future *winner; /* a reference */
    size_t winning_place;
};

struct child {
    struct block block;
    uint32_t place; /* in a race */
    struct job ended;
    struct link in_group;
    struct group *group;
    struct task *task; /* a reference */
};

static struct group *enter(uint64_t *token) {
    struct group *group = scope_enter(sizeof *group, SL_OBJECT_GROUP, token);
    if (!group)
        return NULL;
    list_init(&group->children);
    group->outside_delivered_in = group->scope.task->outside.delivered_in;
    group->first_error = SL_OK;
    group->aborting = group->exiting = group->is_race = false;
    group->winner = NULL;
    return group;
}

void sl_group_enter(sl_group *handle) {
    struct group *group = enter(handle ? &handle->token : NULL);
    if (!handle)
        return;
    handle->scope = group ? &group->scope : NULL;
    handle->loop = sl_loop_current();
}

static void abort_children(struct thread *thread, struct group *group) {
    group->aborting = true;
    cancel_wave_begin(thread->loop);
    LIST_EACH (link, &group->children)
        task_cancel(thread, CONTAINER_OF(link, struct child, in_group)->task, SL_CAUSE_GROUP);
}

static void note_error(struct thread *thread, struct group *group, int error) {
    if (group->first_error == SL_OK)
        group->first_error = error;
    else if (!group->is_race)
        emit_edge_case(thread, SL_EDGE_GROUP_SECOND_ERROR, group->scope.id);
}

static void racer_returned(struct thread *thread, struct group *group, const struct child *child) {
    if (group->winner) {
        emit_edge_case(thread, SL_EDGE_RACE_LOSER_RETURNED, task_id(child->task));
        return;
    }
    group->winner = &child->task->work.future;
    group->winning_place = child->place;
    future_retain(thread, group->winner);
    if (!group->aborting)
        abort_children(thread, group);
}

static void child_ended(struct thread *thread, struct job *job) {
    struct child *child = CONTAINER_OF(job, struct child, ended);
    struct group *group = child->group;
    struct task *parent = group->scope.task;
    sl_future *future = &child->task->work.future;
    bool failed = status_is_error(future->status);
    list_remove(&child->in_group);
    if (list_is_empty(&group->children) && parent->wait == &group->wait)
        task_wake(parent, SL_OK);
    if (failed || group->is_race)
        future_mark_received(future);
    if (failed)
        note_error(thread, group, future->status);
    if (group->is_race && future->status == SL_OK) {
        racer_returned(thread, group, child);
    } else if (!group->is_race && failed && !group->aborting) {
        abort_children(thread, group);
        if (!group->exiting)
            task_cancel_scope(thread, &group->scope, SL_CAUSE_GROUP);
    }
    heap_free(thread->heap, &child->block);
    future_release(thread, future);
}

static int add_child(struct thread *thread, struct group *group, const sl_racer *work,
                     uint32_t place, sl_future **out) {
    struct child *child = heap_alloc(thread->heap, sizeof *child, BLOCK_PLAIN);
    if (!child)
        return work_refuse(work->arg, &work->options, SL_ENOMEM);
    int status = task_new(thread, thread->loop, work->fn, work->arg, &work->options,
                          2 * REFERENCE + (out ? HANDLE : 0), &child->task);
    if (status != SL_OK) {
        heap_free(thread->heap, &child->block);
        return status;
    }
    sl_future *future = &child->task->work.future;
    child->task->sheltered = group->scope.task->sheltered || group->scope.protections;
    child->place = place;
    child->group = group;
    child->ended.run = child_ended;
    list_append(&group->children, &child->in_group);
    list_append(&future->callbacks, &child->ended.link);
    task_enrol(thread, child->task);
    if (out)
        *out = future;
    return SL_OK;
}

static int check_open(const struct thread *thread, const sl_group *handle) {
    if (!handle)
        return SL_EINVAL;
    if (!thread)
        return SL_ENORUN;
    if (handle->token == SCOPE_WITHOUT_MEMORY)
        return SL_ENOMEM;
    if (handle->scope && handle->loop != thread->loop)
        return SL_EWRONGLOOP;
    return handle->scope && handle->scope->id == handle->token ? SL_OK : SL_ECLOSED;
}

int sl_group_spawn(sl_group *handle, sl_task_fn fn, void *arg, const sl_task_options *options,
                   sl_future **out) {
    struct thread *thread = sl_seam_current;
    handle_clear(out);
    int status = check_open(thread, handle);
    if (status != SL_OK)
        return work_refuse(arg, options, status);
    struct group *group = CONTAINER_OF(handle->scope, struct group, scope);
    if (group->aborting) {
        emit_edge_case(thread, SL_EDGE_GROUP_REFUSED_CHILD, group->scope.id);
        return work_refuse(arg, options, SL_ECLOSED);
    }
    const sl_racer work = {fn, arg, options ? *options : (sl_task_options){0}};
    return add_child(thread, group, &work, 0, out);
}

static void list_children(struct wait *wait, void (*tell)(void *context, sl_id object),
                          void *context) {
    LIST_EACH (link, &CONTAINER_OF(wait, struct group, wait)->children)
        tell(context, task_id(CONTAINER_OF(link, struct child, in_group)->task));
}

/* Returns whether a cancel was delivered meanwhile. */
static bool wait_for_children(struct thread *thread, struct group *group) {
    static const struct wait_type type = {wait_end_cancelled, list_children};
    bool cancelled = false;
    while (!list_is_empty(&group->children)) {
        wait_init(&group->wait, &type, SL_WAIT_GROUP, group->scope.id);
        if (task_suspend(thread, &group->wait) == SL_ECANCELED) {
            cancelled = true;
            abort_children(thread, group);
        }
    }
    return cancelled;
}

static bool restore_request(struct group *group, struct request *request, uint64_t delivered_in) {
    if (request->delivered_in <= group->scope.deliveries)
        return false;
    group->scope.task->pending_requests += !request->pending;
    *request = (struct request){.pending = true, .delivered_in = delivered_in};
    return true;
}

/* The group does not end cancelled, so the cancels that were delivered inside it must come again.
 */
static void restore_requests(struct thread *thread, struct group *group) {
    struct task *task = group->scope.task;
    if (task->deliveries == group->scope.deliveries)
        return;
    bool restored = restore_request(group, &task->outside, group->outside_delivered_in);
    for (struct sl_scope *outer = group->scope.outer; outer; outer = outer->outer)
        restored |= restore_request(group, &outer->request, 0);
    if (restored)
        emit_edge_case(thread, SL_EDGE_GROUP_RESTORED_CANCEL, group->scope.id);
}

int group_leave(struct thread *thread, struct sl_scope *scope, int status) {
    struct group *group = CONTAINER_OF(scope, struct group, scope);
    group->exiting = true;
    scope_withdraw_request(scope);
    if (status_is_error(status))
        note_error(thread, group, status);
    if (status != SL_OK && !group->aborting)
        abort_children(thread, group);
    if (wait_for_children(thread, group))
        status = SL_ECANCELED;
    if (group->first_error != SL_OK) {
        restore_requests(thread, group);
        status = group->first_error;
    }
    return scope_leave(thread, scope, status);
}

int sl_group_exit(sl_group *handle, int status) {
    struct thread *thread = NULL;
    int refusal = scope_begin_exit(handle ? &handle->token : NULL, SL_OBJECT_GROUP, &thread);
    return refusal == SL_OK ? group_leave(thread, thread->task->scopes, status) : refusal;
}

static int refuse_racers(const sl_racer *racers, size_t count, int status) {
    for (size_t i = 0; i < count; i++)
        work_refuse(racers[i].arg, &racers[i].options, status);
    return status;
}

static int run_race(struct thread *thread, struct group *group, const sl_racer *racers,
                    size_t count) {
    for (uint32_t place = 0; place < count; place++) {
        int status = add_child(thread, group, &racers[place], place, NULL);
        if (status != SL_OK) {
            group->first_error = refuse_racers(racers + place + 1, count - place - 1, status);
            abort_children(thread, group);
            break;
        }
    }
    bool cancelled = wait_for_children(thread, group);
    if (group->winner) {
        restore_requests(thread, group);
        return SL_OK;
    }
    return cancelled || group->first_error == SL_OK ? SL_ECANCELED : group->first_error;
}

int sl_race(const sl_racer *racers, size_t count, size_t *winner, sl_value *out) {
    struct thread *thread = NULL;
    uint64_t token = 0;
    value_clear(out);
    if (!racers || count == 0 || count > UINT32_MAX)
        return SL_EINVAL;
    int status = task_enter(&thread);
    if (status != SL_OK)
        return refuse_racers(racers, count, status);
    struct group *group = enter(&token);
    if (!group)
        return refuse_racers(racers, count, scope_begin_exit(&token, SL_OBJECT_GROUP, &thread));
    group->is_race = true;
    status = run_race(thread, group, racers, count);
    if (group->winner) {
        future_receive(group->winner, out);
        future_release(thread, group->winner);
        if (winner)
            *winner = group->winning_place;
    }
    return scope_leave(thread, &group->scope, status);
}
