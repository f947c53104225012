/* Verbs that wait for, chain, cancel and complete futures. */
#include "scenario/compiler.h"
#include "scenario/run.h"

#define ANY_FUTURE (IS_FUTURE | IS_SELF)
#define EVENTS_HAVE_NO_VALUE "the event `%s` has no value for `into`"

/* ---- await, wait_for, shield and result ---- */

/* NULL if the step names a future. */
static sl_event *event_of(struct frame *frame, const struct step *step) {
    if (step->name->form == FORM_NAME_SLOT)
        return NULL;
    const struct symbol *name = text_of(frame, step->name);
    if (!(name->roles & IS_EVENT))
        return NULL;
    if (step->into != SLOT_NONE)
        run_fail(frame->run, step->name->at, EVENTS_HAVE_NO_VALUE, name->bytes);
    return frame->run->objects[name->object].event;
}

static void compile_awaited(struct compiler *compiler, struct written *written, struct step *step) {
    step->name = operand_of_future(compiler, written->value, ANY_FUTURE | IS_EVENT);
    if (option_of(written, "into") && step->name->text->roles & IS_EVENT)
        complain_at(compiler->complaints, step->name->at, EVENTS_HAVE_NO_VALUE,
                    excerpt_of(step->name->text->bytes).text);
}

static int act_await(struct frame *frame, const struct step *step) {
    sl_event *event = event_of(frame, step);
    return event ? sl_event_wait(event) : sl_await(future_of(frame, step->name), &frame->result);
}

static void compile_await(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_await);
    compile_awaited(compiler, written, step);
    compile_into(compiler, written, step);
}

static __attribute__((noinline)) int wait_for_event(sl_event *event, sl_duration limit) {
    sl_timeout timeout;
    sl_timeout_enter(&timeout, limit);
    return sl_timeout_exit(&timeout, sl_event_wait(event));
}

static int act_wait_for(struct frame *frame, const struct step *step) {
    sl_event *event = event_of(frame, step);
    if (event)
        return wait_for_event(event, duration_of(frame, step->amount));
    sl_future *future = future_of(frame, step->name);
    return sl_wait_for(future, duration_of(frame, step->amount), &frame->result);
}

static int act_wait_for_task(struct frame *frame, const struct step *step) {
    struct frame *child = frame_call(frame, step->start, frame->lane);
    return sl_wait_for_task(frame_run, child, &step->start->options,
                            duration_of(frame, step->amount), &frame->result);
}

static const struct operand *compile_within(struct compiler *compiler,
                                            const struct written *written) {
    return operand_of_amount(compiler, option_of(written, "within"), meaning_as_duration,
                             SL_FOREVER);
}

static void compile_wait_for(struct compiler *compiler, struct written *written) {
    const struct node *target = written->value;
    const struct node *with = option_of(written, "with");
    const struct symbol *name =
        target->kind == NODE_SCALAR ? want_symbol(compiler, target, "a name") : NULL;
    bool is_coroutine = !name || name->roles & IS_COROUTINE;
    struct step *step =
        step_emit(compiler, written, is_coroutine ? act_wait_for_task : act_wait_for);
    if (is_coroutine || with)
        step->start = compile_start(compiler, written, target);
    else
        compile_awaited(compiler, written, step);
    step->amount = compile_within(compiler, written);
    compile_into(compiler, written, step);
    emit_timeout_arms(compiler, written, step);
}

static int act_shield(struct frame *frame, const struct step *step) {
    return sl_shield(future_of(frame, step->name), &frame->result);
}

static int act_result(struct frame *frame, const struct step *step) {
    sl_future *future = future_of(frame, step->name);
    return sl_future_result(future, duration_of(frame, step->amount), &frame->result);
}

static int act_cancel(struct frame *frame, const struct step *step) {
    return sl_cancel(future_of(frame, step->name));
}

static void compile_with_future(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, written->verb->act);
    step->name = operand_of_future(compiler, written->value, ANY_FUTURE);
    step->amount = compile_within(compiler, written);
    compile_into(compiler, written, step);
    if (option_of(written, "within"))
        emit_timeout_arms(compiler, written, step);
}

/* ---- wait and gather ---- */

#define UNTIL_IS "`until` is `all`, `first` or `error`, not `%s`"

/* -1 for any other word. */
static int until_named(const struct symbol *word) {
    static const char *const words[] = {
        [SL_UNTIL_ALL] = "all", [SL_UNTIL_FIRST] = "first", [SL_UNTIL_ERROR] = "error"};
    for (int until = 0; until < (int)COUNT_OF(words); until++)
        if (strcmp(word->bytes, words[until]) == 0)
            return until;
    return -1;
}

static sl_until until_of(struct frame *frame, const struct operand *operand) {
    if (operand->form == FORM_CONSTANT)
        return (sl_until)operand->meaning.low;
    const struct symbol *word = text_computed(frame, operand);
    if (until_named(word) < 0)
        run_fail(frame->run, operand->at, UNTIL_IS, excerpt_of(word->bytes).text);
    return (sl_until)until_named(word);
}

static int act_wait(struct frame *frame, const struct step *step) {
    sl_future **futures = futures_of(frame, step);
    sl_until until = step->name ? until_of(frame, step->name) : SL_UNTIL_ALL;
    return sl_wait(futures, frame->count, until, duration_of(frame, step->amount), &frame->count);
}

static struct step *compile_list(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, written->verb->act);
    if (node_is_null(written->value))
        complain_at(compiler->complaints, step_position(step), "`%s` needs a list of futures",
                    written->verb->name);
    step->count = (uint32_t)want_list(compiler, written->value, "the futures to wait for");
    step->operands = compiler_alloc(compiler, step->count, sizeof *step->operands);
    for (uint32_t i = 0; i < step->count; i++)
        step->operands[i] =
            operand_of_future(compiler, written->value->items[i], ANY_FUTURE | IS_STEM);
    return step;
}

static void compile_wait(struct compiler *compiler, struct written *written) {
    struct step *step = compile_list(compiler, written);
    const struct node *node = option_of(written, "until");
    struct operand *until = node ? operand_of_text(compiler, node) : NULL;
    if (until && node->kind == NODE_SCALAR && until->form == FORM_CONSTANT &&
        (until->meaning.low = until_named(until->text)) < 0)
        complain_at(compiler->complaints, node->at, UNTIL_IS, excerpt_of(node->text).text);
    step->name = until;
    step->amount = compile_within(compiler, written);
    emit_keep_count(compiler, written, "into");
}

/* The values follow the futures in the frame's list. */
static sl_value *gathered_values(const struct frame *frame) {
    return (sl_value *)((sl_future **)frame->list + frame->count);
}

static int act_gather(struct frame *frame, const struct step *step) {
    futures_of(frame, step);
    size_t listed = frame->count * sizeof(sl_future *);
    run_lock(frame->run);
    frame_make_room(frame, listed + frame->count * sizeof(sl_value), listed);
    run_unlock(frame->run);
    return sl_gather(frame->list, frame->count, gathered_values(frame));
}

static int act_keep_sum(struct frame *frame, const struct step *step) {
    const sl_value *values = gathered_values(frame);
    int64_t sum = 0;
    for (size_t i = 0; i < frame->count; i++)
        if (!apply_sign(sum, SIGN_PLUS, values[i].number, &sum))
            run_fail(frame->run, step_position(step), "the sum of `gather` overflows 64 bits");
    keep_number(frame, step->slot, sum);
    return SL_OK;
}

static void compile_gather(struct compiler *compiler, struct written *written) {
    const struct node *into = option_of(written, "into");
    compile_list(compiler, written);
    if (into)
        step_emit(compiler, written, act_keep_sum)->slot = slot_of_local(compiler, into);
}

/* ---- wrap, chain, resolve and reject ---- */

static int act_wrap(struct frame *frame, const struct step *step) {
    if (!frame->lane->loop)
        return SL_ENOTASK;
    sl_future *future = future_of(frame, step->other);
    if (!step->name) {
        sl_future *unnamed = NULL;
        int status = sl_wrap(future, NULL, &unnamed);
        sl_future_release(unnamed);
        return status;
    }
    struct binding *binding = binding_new(frame->run, text_of(frame, step->name), step->name->at);
    int status = sl_wrap(future, binding->name->bytes, &binding->fates[0].future);
    if (status == SL_OK)
        binding_publish(frame, binding, step->slot);
    return status;
}

static void compile_wrap(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_wrap);
    step->other = operand_of_future(compiler, written->value, ANY_FUTURE);
    compile_as(compiler, written, step);
}

static int act_chain(struct frame *frame, const struct step *step) {
    sl_future *source = future_of(frame, step->name);
    return sl_chain(source, declared_future_of(frame, step->other));
}

static void compile_chain(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_chain);
    step->name = operand_of_future(compiler, written->value, ANY_FUTURE);
    step->other = operand_of_future(compiler, option_of(written, "to"), IS_DECLARED_FUTURE);
}

static int act_resolve(struct frame *frame, const struct step *step) {
    sl_value value = sl_number(number_of(frame, step->amount));
    return sl_future_resolve(declared_future_of(frame, step->name), value);
}

static void compile_resolve(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_resolve);
    step->name = operand_of_future(compiler, written->value, IS_DECLARED_FUTURE);
    step->amount = operand_of_amount(compiler, option_of(written, "value"), meaning_as_number, 0);
}

#define REJECTED_AS_CANCELLED "a future cannot be rejected with `cancelled`; use `cancel`"

static int act_reject(struct frame *frame, const struct step *step) {
    int error = error_of(frame, step->other);
    if (error == SL_ECANCELED)
        run_fail(frame->run, step->other->at, REJECTED_AS_CANCELLED);
    return sl_future_reject(declared_future_of(frame, step->name), error);
}

static void compile_reject(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_reject);
    step->name = operand_of_future(compiler, written->value, IS_DECLARED_FUTURE);
    step->other = operand_of_error(compiler, option_of(written, "error"));
    if (step->other->meaning.low == SL_ECANCELED)
        complain_at(compiler->complaints, step->other->at, REJECTED_AS_CANCELLED);
}

const struct verb future_verbs[] = {
    {"await", compile_await, .needs_task = true, .optional = {"into"}},
    {"wait_for", compile_wait_for, .needs_task = true, .required = {"within"},
     .optional = {"with", "into"}},
    {"shield", compile_with_future, act_shield, .needs_task = true, .optional = {"into"}},
    {"result", compile_with_future, act_result, .optional = {"within", "into"}},
    {"cancel", compile_with_future, .act = act_cancel},
    {"wait", compile_wait, act_wait, .needs_task = true, .optional = {"until", "within", "into"}},
    {"gather", compile_gather, act_gather, .needs_task = true, .optional = {"into"}},
    {"wrap", compile_wrap, .needs_task = true, .optional = {"as"}},
    {"chain", compile_chain, .required = {"to"}},
    {"resolve", compile_resolve, .optional = {"value"}},
    {"reject", compile_reject, .required = {"error"}},
    {0}};
