/* Verbs that start coroutines, and that end loops. */
#include <stdlib.h>

#include "scenario/compiler.h"
#include "scenario/run.h"
#include "util/memory.h"

/* A list of steps is a coroutine named after where it stands, such as "main/spawn". */
static struct coroutine *coroutine_written_out(struct compiler *compiler,
                                               const struct written *written,
                                               const struct node *steps) {
    struct coroutine *coroutine = compiler_alloc(compiler, 1, sizeof *coroutine);
    char *name =
        must_format("%s/%s", excerpt_of(compiler->coroutine->function).text, written->verb->name);
    coroutine->name = symbols_add_string(&compiler->code->symbols, name)->bytes;
    free(name);
    coroutine->function = compiler->coroutine->function;
    coroutine->at = (struct position){written->place.line, written->column};
    coroutine->body = steps;
    queue_coroutine(compiler, coroutine);
    return coroutine;
}

static struct coroutine *coroutine_named(struct compiler *compiler, const struct node *node) {
    const struct symbol *name = want_symbol(compiler, node, "a coroutine");
    if (name->roles & IS_COROUTINE)
        return &compiler->code->coroutines[name->coroutine];
    complain_of_name(compiler, node->at, name, IS_COROUTINE);
    return compiler_alloc(compiler, 1, sizeof(struct coroutine));
}

struct start *compile_start(struct compiler *compiler, const struct written *written,
                            const struct node *coroutine) {
    struct start *start = compiler_alloc(compiler, 1, sizeof *start);
    start->starter = compiler->coroutine;
    start->coroutine = coroutine->kind == NODE_SCALAR
                           ? coroutine_named(compiler, coroutine)
                           : coroutine_written_out(compiler, written, coroutine);
    start->next = start->coroutine->starts;
    start->coroutine->starts = start;
    start->options = (sl_task_options){.name = start->coroutine->name, .name_is_static = true};

    const struct node *with = option_of(written, "with");
    start->given_count = (uint32_t)want_mapping(compiler, with, "`with`");
    if (!count_inherited(compiler, start->given_count, written->mapping->at))
        start->given_count = 0;
    struct assignment *given = compiler_alloc(compiler, start->given_count, sizeof *given);
    for (uint32_t i = 0; i < start->given_count; i++) {
        given[i].slot = slot_to_give(compiler, start, want_local(compiler, node_key(with, i)));
        given[i].value = operand_of_text(compiler, node_value(with, i));
    }
    start->given = given;
    return start;
}

/* ---- run ---- */

static int act_call(struct frame *frame, const struct step *step) {
    if (UNLIKELY(frame->depth == MAX_CALL_DEPTH))
        run_fail(frame->run, step_position(step), "calls of `%s` nest deeper than the limit of %d",
                 step->start->coroutine->name, MAX_CALL_DEPTH);
    struct frame *callee = frame_call(frame, step->start, frame->lane);
    callee->caller = frame;
    callee->depth = frame->depth + 1;

    frame->next = step;
    return CALLING;
}

static int act_run_on(struct frame *frame, const struct step *step) {
    struct lane *lane = loop_of(frame, step->loop);
    return sl_run_on_with(lane->loop, frame_run, frame_call(frame, step->start, lane),
                          &step->start->options, &frame->result);
}

static void compile_run(struct compiler *compiler, struct written *written) {
    const struct node *loop = option_of(written, "loop");
    struct step *step = step_emit(compiler, written, loop ? act_run_on : act_call);
    step->start = compile_start(compiler, written, written->value);
    if (loop) {
        step->loop = operand_of_name(compiler, loop, IS_LOOP);
        step_needs_task(compiler, step);
    }
    compile_into(compiler, written, step);
}

/* ---- spawn, submit, executor and thread ---- */

/* The work of a step that may have an `as`. */
struct launch {
    struct binding *binding;
    sl_future **out;
    sl_task_options options;
};

static inline struct launch launch_begin(struct frame *frame, const struct step *step) {
    struct launch launch = {.options = step->start->options};
    if (step->name) {
        launch.binding = binding_new(frame->run, text_of(frame, step->name), step->name->at);
        launch.out = &launch.binding->fates[0].future;
        launch.options.name = launch.binding->name->bytes;
    }
    return launch;
}

static inline int launch_end(struct frame *frame, const struct step *step,
                             const struct launch *launch, int status) {
    if (status == SL_OK && launch->binding)
        binding_publish(frame, launch->binding, step->slot);
    return status;
}

static int act_spawn(struct frame *frame, const struct step *step) {
    if (!frame->lane->loop)
        return SL_ENOTASK;
    struct launch launch = launch_begin(frame, step);
    struct frame *child = frame_start(frame, step->start, frame->lane);
    int status = step->scratch == SLOT_NONE
                     ? sl_spawn(frame_run, child, &launch.options, launch.out)
                     : sl_group_spawn(&frame->slots[step->scratch].group, frame_run, child,
                                      &launch.options, launch.out);
    return launch_end(frame, step, &launch, status);
}

static void keep_submitted_task(void *arg, sl_future *task) {
    struct frame *frame = arg;
    frame->binding->fates[1].future = sl_future_retain(task);
}

static int act_submit(struct frame *frame, const struct step *step) {
    struct launch launch = launch_begin(frame, step);
    struct lane *lane = loop_of(frame, step->loop);
    struct frame *child = frame_start(frame, step->start, lane);
    child->binding = launch.binding;
    launch.options.on_task = launch.binding ? keep_submitted_task : NULL;
    return launch_end(frame, step, &launch,
                      sl_submit(lane->loop, frame_run, child, &launch.options, launch.out));
}

static int start_job(struct frame *frame, const struct step *step,
                     int (*start)(sl_task_fn, void *, const sl_task_options *, sl_future **)) {
    struct launch launch = launch_begin(frame, step);
    run_lock(frame->run);
    struct lane *lane = arena_take(&frame->run->arena, sizeof *lane);
    run_unlock(frame->run);
    *lane = (struct lane){.name = launch.binding ? launch.binding->name : NULL};
    struct frame *child = frame_start(frame, step->start, lane);
    return launch_end(frame, step, &launch, start(frame_run, child, &launch.options, launch.out));
}

static int act_executor(struct frame *frame, const struct step *step) {
    return start_job(frame, step, sl_execute);
}

static int act_thread(struct frame *frame, const struct step *step) {
    return start_job(frame, step, sl_thread_start);
}

static void compile_launch(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, written->verb->act);
    struct start *start = compile_start(compiler, written, written->value);
    const struct node *loop = option_of(written, "loop");
    start->options.drop_arg = frame_release;
    start->is_on_thread = step->act == act_thread || step->act == act_executor;
    if (written->value->kind != NODE_SCALAR)
        start->coroutine->is_thread_body = start->is_on_thread;
    step->start = start;
    step->scratch = compiler->group;
    step->loop = loop ? operand_of_name(compiler, loop, IS_LOOP) : NULL;
    compile_as(compiler, written, step);
}

/* ---- race ---- */

static int act_race(struct frame *frame, const struct step *step) {
    run_lock(frame->run);
    sl_racer *racers = frame_make_room(frame, step->count * sizeof *racers, 0);
    run_unlock(frame->run);
    for (uint32_t i = 0; i < step->count; i++) {
        const struct start *start = step->starts[i];
        racers[i] = (sl_racer){frame_run, frame_start(frame, start, frame->lane), start->options};
    }
    return sl_race(racers, step->count, &frame->count, &frame->result);
}

static void compile_race(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_race);
    step->count = (uint32_t)want_items(compiler, written->value, "the value of `race`");
    step->starts = compiler_alloc(compiler, step->count, sizeof *step->starts);
    for (uint32_t i = 0; i < step->count; i++) {
        struct start *start = compile_start(compiler, written, written->value->items[i]);
        start->options.drop_arg = frame_release;
        step->starts[i] = start;
    }
    compile_into(compiler, written, step);
    emit_keep_count(compiler, written, "winner");
}

/* ---- stop and join ---- */

#define NOT_A_SUB_LOOP "`main` is not a sub-loop: it ends when the coroutine `main` does"

static sl_loop *sub_loop_of(struct frame *frame, const struct step *step) {
    const struct lane *lane = loop_of(frame, step->loop);
    if (lane == frame->run->loops)
        run_fail(frame->run, step->loop->at, NOT_A_SUB_LOOP);
    return lane->loop;
}

static int act_stop(struct frame *frame, const struct step *step) {
    return sl_loop_stop(sub_loop_of(frame, step));
}

static int act_join(struct frame *frame, const struct step *step) {
    return sl_loop_join(sub_loop_of(frame, step));
}

static void compile_with_sub_loop(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, written->verb->act);
    step->loop = operand_of_name(compiler, written->value, IS_LOOP);
    if (step->loop->text == compiler->code->main_name)
        complain_at(compiler->complaints, step->loop->at, NOT_A_SUB_LOOP);
}

const struct verb work_verbs[] = {
    {"run", compile_run, .optional = {"with", "loop", "into"}},
    {"spawn", compile_launch, act_spawn, .needs_task = true, .optional = {"with", "as"}},
    {"submit", compile_launch, act_submit, .required = {"loop"}, .optional = {"with", "as"}},
    {"executor", compile_launch, act_executor, .required = {"as"}, .optional = {"with"}},
    {"thread", compile_launch, act_thread, .required = {"as"}, .optional = {"with"}},
    {"race", compile_race, .needs_task = true, .optional = {"with", "into", "winner"}},
    {"stop", compile_with_sub_loop, .act = act_stop},
    {"join", compile_with_sub_loop, act_join, .needs_task = true},
    {0}};
