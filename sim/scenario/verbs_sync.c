/* Verbs on events, queues and variables. */
#include "scenario/compiler.h"
#include "scenario/run.h"

static union object object_of(struct frame *frame, const struct step *step, enum role role) {
    const struct symbol *name = name_of(frame, step->name, role);
    return frame->run->objects[role == IS_VAR ? name->var : name->object];
}

static int act_set(struct frame *frame, const struct step *step) {
    return sl_event_set(object_of(frame, step, IS_EVENT).event);
}

static int act_clear(struct frame *frame, const struct step *step) {
    return sl_event_clear(object_of(frame, step, IS_EVENT).event);
}

static int act_put(struct frame *frame, const struct step *step) {
    sl_queue *queue = object_of(frame, step, IS_QUEUE).queue;
    sl_value item = sl_number(number_of(frame, step->amount));
    return frame->lane->loop ? sl_queue_put(queue, item) : sl_queue_try_put(queue, item);
}

static int act_get(struct frame *frame, const struct step *step) {
    return sl_queue_get(object_of(frame, step, IS_QUEUE).queue, &frame->result);
}

static int act_close(struct frame *frame, const struct step *step) {
    return sl_queue_close(object_of(frame, step, IS_QUEUE).queue);
}

static int act_read(struct frame *frame, const struct step *step) {
    return sl_var_read(object_of(frame, step, IS_VAR).var, &frame->result.number);
}

static int act_write(struct frame *frame, const struct step *step) {
    sl_var *var = object_of(frame, step, IS_VAR).var;
    return sl_var_write(var, number_of(frame, step->amount));
}

static int act_add(struct frame *frame, const struct step *step) {
    sl_var *var = object_of(frame, step, IS_VAR).var;
    int status = sl_var_add(var, number_of(frame, step->amount), &frame->result.number);
    if (UNLIKELY(status == SL_EINVAL))
        run_fail(frame->run, step_position(step), "`%s` overflows 64 bits", step->place.text);
    return status;
}

static void compile_on_object(struct compiler *compiler, struct written *written, enum role role) {
    struct step *step = step_emit(compiler, written, written->verb->act);
    step->name = operand_of_name(compiler, written->value, role);
    step->amount = operand_of_amount(compiler, option_of(written, "value"), meaning_as_number,
                                     step->act == act_add);
    compile_into(compiler, written, step);
}

static void compile_on_event(struct compiler *compiler, struct written *written) {
    compile_on_object(compiler, written, IS_EVENT);
}

static void compile_on_queue(struct compiler *compiler, struct written *written) {
    compile_on_object(compiler, written, IS_QUEUE);
}

static void compile_on_var(struct compiler *compiler, struct written *written) {
    compile_on_object(compiler, written, IS_VAR);
}

const struct verb sync_verbs[] = {
    {"set", compile_on_event, .act = act_set},
    {"clear", compile_on_event, .act = act_clear},
    {"put", compile_on_queue, act_put, .optional = {"value"}},
    {"get", compile_on_queue, act_get, .needs_task = true, .optional = {"into"}},
    {"close", compile_on_queue, .act = act_close},
    {"read", compile_on_var, act_read, .optional = {"into"}},
    {"write", compile_on_var, act_write, .required = {"value"}},
    {"add", compile_on_var, act_add, .optional = {"value", "into"}},
    {0}};
