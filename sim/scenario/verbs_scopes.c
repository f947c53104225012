/* Verbs whose steps run inside something that must be left again. The step that leaves is both the
 * next after the body and its handler, and finds how the body ended in frame->status. */
#include "scenario/compiler.h"
#include "scenario/run.h"

/* To the runtime, a body that returns has ended well. */
static int status_of_body(const struct frame *frame) {
    return frame->status == RETURNING ? SL_OK : frame->status;
}

static int status_after_scope(const struct frame *frame, int status) {
    return status == SL_OK && frame->status == RETURNING ? RETURNING : status;
}

/* ---- timeout, reschedule, protect and group ---- */

/* Entering a scope returns no status, and its body should not start on a plain thread. */
static int task_check(const struct frame *frame) {
    return frame->lane->loop ? SL_OK : SL_ENOTASK;
}

static int act_enter_timeout(struct frame *frame, const struct step *step) {
    sl_timeout_enter(&frame->slots[step->scratch].timeout, duration_of(frame, step->amount));
    return task_check(frame);
}

static int act_leave_timeout(struct frame *frame, const struct step *step) {
    int status = sl_timeout_exit(&frame->slots[step->scratch].timeout, status_of_body(frame));
    take_arm(frame, step, status == SL_ETIMEOUT && frame->status == SL_ECANCELED);
    return status_after_scope(frame, status);
}

static void compile_timeout(struct compiler *compiler, struct written *written) {
    struct step *enter = step_emit(compiler, written, act_enter_timeout);
    struct step *leave = step_new(compiler, written, act_leave_timeout);
    enter->amount = operand_of_amount(compiler, written->value, meaning_as_duration, 0);
    enter->scratch = leave->scratch = slots_for_scratch(compiler, 1);
    step_add_arms(compiler, leave, 2);
    compile_scope(compiler, option_of(written, "do"), leave);
}

static int act_reschedule(struct frame *frame, const struct step *step) {
    int status = sl_timeout_reschedule(NULL, duration_of(frame, step->amount));
    if (status == SL_EINVAL)
        run_fail(frame->run, step_position(step),
                 "`reschedule` is outside any `timeout` of its task");
    return status;
}

static int act_enter_protected(struct frame *frame, const struct step *step) {
    (void)step;
    sl_protect_enter();
    return task_check(frame);
}

static int act_leave_protected(struct frame *frame, const struct step *step) {
    (void)step;
    return status_after_scope(frame, sl_protect_exit(status_of_body(frame)));
}

static void compile_protect(struct compiler *compiler, struct written *written) {
    step_emit(compiler, written, act_enter_protected);
    compile_scope(compiler, written->value, step_new(compiler, written, act_leave_protected));
}

static int act_enter_group(struct frame *frame, const struct step *step) {
    sl_group_enter(&frame->slots[step->scratch].group);
    return task_check(frame);
}

static int act_leave_group(struct frame *frame, const struct step *step) {
    const sl_place **place = sl_place_slot();
    const sl_place *came_from = *place;
    *place = &step->place;
    int status = sl_group_exit(&frame->slots[step->scratch].group, status_of_body(frame));
    if (status == status_of_body(frame))
        *place = came_from;
    return status_after_scope(frame, status);
}

static void compile_group(struct compiler *compiler, struct written *written) {
    struct step *enter = step_emit(compiler, written, act_enter_group);
    struct step *leave = step_new(compiler, written, act_leave_group);
    uint32_t outer = compiler->group;
    compiler->group = enter->scratch = leave->scratch = slots_for_scratch(compiler, 1);
    compile_scope(compiler, written->value, leave);
    compiler->group = outer;
}

/* ---- hold ---- */

#define IS_HELD (IS_LOCK | IS_SEMAPHORE | IS_MUTEX)

static int act_acquire(struct frame *frame, const struct step *step) {
    const struct symbol *name = name_of(frame, step->name, IS_HELD);
    union object object = frame->run->objects[name->object];
    frame->slots[step->scratch].held = name;
    if (name->roles & IS_MUTEX)
        return sl_mutex_lock(object.mutex);
    return name->roles & IS_LOCK ? sl_lock_acquire(object.lock)
                                 : sl_semaphore_acquire(object.semaphore);
}

static int release_object(const struct symbol *name, union object object) {
    if (name->roles & IS_MUTEX)
        return sl_mutex_unlock(object.mutex);
    return name->roles & IS_LOCK ? sl_lock_release(object.lock)
                                 : sl_semaphore_release(object.semaphore);
}

static int act_release(struct frame *frame, const struct step *step) {
    const struct symbol *name = frame->slots[step->scratch].held;
    if (frame->status == SL_OK)
        return release_object(name, frame->run->objects[name->object]);
    int status = release_object(name, frame->run->objects[name->object]);
    return status == SL_OK ? frame->status : status;
}

static void compile_hold(struct compiler *compiler, struct written *written) {
    struct step *acquire = step_emit(compiler, written, act_acquire);
    struct step *release = step_new(compiler, written, act_release);
    acquire->name = operand_of_name(compiler, written->value, IS_HELD);
    acquire->scratch = release->scratch = slots_for_scratch(compiler, 1);
    if (acquire->name->text->roles & (IS_LOCK | IS_SEMAPHORE))
        step_needs_task(compiler, acquire);
    compile_scope(compiler, option_of(written, "do"), release);
}

/* ---- try. Its branches are each `catch`, and then that none was taken ---- */

static int act_catch(struct frame *frame, const struct step *step) {
    int status = frame->status;
    bool is_error = status != SL_OK && status != RETURNING;
    uint32_t taken = step->count;
    for (uint32_t i = 0; is_error && i < step->count; i++) {
        int caught = step->handlers[i].status;
        if (caught == status || (!caught && status != SL_ECANCELED && taken == step->count))
            taken = i;
    }
    take_arm(frame, step, taken);
    if (taken == step->count)
        return status;
    run_lock(frame->run);
    struct symbol *word = run_error_word(frame->run, status);
    run_unlock(frame->run);
    set_local(frame, step->slot, (struct value){.text = word, .kind = VALUE_TEXT});
    return jump_to(frame, step->handlers[taken].first);
}

static void compile_catch(struct compiler *compiler, struct written *written, size_t count) {
    const struct node *catches = option_of(written, "catch");
    struct symbol *any = symbols_add_string(&compiler->code->symbols, "error");
    struct step *step = step_new(compiler, written, act_catch);
    struct handler *handlers = compiler_alloc(compiler, count, sizeof *handlers);
    struct loose_end *later = NULL;
    step->handlers = handlers;
    step->count = (uint32_t)count;
    step->slot = slot_to_write(compiler, any, false);
    step_add_arms(compiler, step, count + 1);
    compile_scope(compiler, written->value, step);
    compile_optional_steps(compiler, option_of(written, "else"));
    for (size_t i = 0; i < count; i++) {
        const struct symbol *word = want_error_word(compiler, node_key(catches, i));
        note_caught(compiler, word, node_key(catches, i)->at);
        handlers[i].status = word == any ? 0 : word->error;
        start_branch(compiler, &handlers[i].first, &later);
        compile_optional_steps(compiler, node_value(catches, i));
    }
    join_branches(compiler, later);
}

static int act_enter_finally(struct frame *frame, const struct step *step) {
    union slot *slot = &frame->slots[step->scratch];
    slot->pending.status = frame->status;
    if (frame->status == RETURNING)
        slot->pending.returned = frame->result.number;
    else if (frame->status != SL_OK)
        slot->pending.raised_at = *sl_place_slot();
    return SL_OK;
}

static int act_leave_finally(struct frame *frame, const struct step *step) {
    const union slot *slot = &frame->slots[step->scratch];
    if (slot->pending.status == RETURNING)
        frame->result.number = slot->pending.returned;
    else if (slot->pending.status != SL_OK)
        *sl_place_slot() = slot->pending.raised_at;
    return slot->pending.status;
}

static void compile_try(struct compiler *compiler, struct written *written) {
    const struct node *finally = option_of(written, "finally");
    const struct step *first = step_emit(compiler, written, act_nothing);
    if (written->mapping->count == 1) {
        caution_at(compiler->complaints, step_position(first),
                   "this `try` has neither `catch` nor `finally`");
        suggest(compiler->complaints, "line it up under `try`, with no dash of its own");
    }
    struct step *enter = finally ? step_new(compiler, written, act_enter_finally) : NULL;
    if (enter)
        compiler->handler = enter;
    size_t catches = want_mapping(compiler, option_of(written, "catch"), "`catch`");
    if (catches) {
        compile_catch(compiler, written, catches);
    } else {
        compile_steps(compiler, written->value);
        compile_optional_steps(compiler, option_of(written, "else"));
    }
    if (!enter)
        return;
    compiler->handler = enter->handler;
    step_append(compiler, enter);
    compile_steps(compiler, finally);
    struct step *leave = step_emit(compiler, written, act_leave_finally);
    enter->scratch = leave->scratch = slots_for_scratch(compiler, 1);
}

const struct verb scope_verbs[] = {
    {"timeout", compile_timeout, .needs_task = true, .required = {"do"}},
    {"reschedule", compile_with_duration, act_reschedule, .needs_task = true},
    {"protect", compile_protect, .needs_task = true},
    {"group", compile_group, .needs_task = true},
    {"hold", compile_hold, .required = {"do"}},
    {"try", compile_try, .optional = {"catch", "else", "finally"}},
    {0}};
