/* Verbs that log, compute, branch and loop. */
#include <stdlib.h>

#include "scenario/compiler.h"
#include "scenario/run.h"
#include "scenario/traps.h"

#include "util/memory.h"

/* ---- log and assert ---- */

static COLD void make_room_for_line(struct run *run) {
    if (run->line_count == MAX_LOG_LINES) {
        run_unlock(run);
        run_end_in_livelock();
    }
    size_t needed = run->line_count + 1;
    run->lines = must_grow(run->lines, &run->line_capacity, needed, sizeof *run->lines);
    run->logs = must_grow(run->logs, &run->log_capacity, run->line_capacity, sizeof *run->logs);
    if (run->line_capacity > MAX_LOG_LINES)
        run->line_capacity = MAX_LOG_LINES;
}

/* The clock is read for every line, so that a recording holds whatever `expect` may ask of it. */
static inline void add_line(struct frame *frame, struct symbol *text, bool tells_time) {
    struct run *run = frame->run;
    struct lane *lane = frame->lane;
    sl_time now = sl_now();
    run_lock(run);
    if (UNLIKELY(run->line_count == run->line_capacity))
        make_room_for_line(run);
    run->lines[run->line_count++] =
        (struct log_line){.text = text, .time = now, .tells_time = tells_time};
    if (!lane->count++)
        run->logs[run->log_count++] = lane;
    *(lane->last ? &run->lines[lane->last - 1].next : &lane->first) = (uint32_t)run->line_count;
    lane->last = (uint32_t)run->line_count;
    lane->hash = log_hash_with(lane->hash, text);
    run_unlock(run);
}

static int act_log(struct frame *frame, const struct step *step) {
    struct symbol *text = text_of(frame, step->name);
    add_line(frame, text, step->name->reads_clock);
    if (UNLIKELY(frame->run->tells_logs))
        sl_trace_text(SL_TRACE_LOG, text->bytes);
    return SL_OK;
}

static void compile_log(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_log);
    const struct operand *text = step->name = operand_of_text(compiler, written->value);
    if (written->value->kind == NODE_SCALAR)
        traps_warn(written->value, compiler->complaints);
    if (text->form == FORM_CONSTANT) {
        text->text->roles |= IS_LOGGED;
        return;
    }
    struct span fixed = text->pieces[0].before;
    size_t length = (size_t)(fixed.end - fixed.start);
    symbols_add(&compiler->code->symbols, fixed.start,
                length < MAX_NAME_BYTES ? length : MAX_NAME_BYTES)
        ->roles |= IS_LOGGED_PREFIX;
}

static __attribute__((noinline)) int assert_slowly(struct frame *frame, const struct step *step) {
    if (number_of(frame, step->amount))
        return SL_OK;
    add_line(frame, step->line, false);
    run_lock(frame->run);
    frame->run->assertion_failed = true;
    run_unlock(frame->run);
    if (sl_tracing(SL_TRACE_ASSERTION_FAILED))
        sl_trace_text(SL_TRACE_ASSERTION_FAILED, step->line->bytes + strlen(ASSERTION_FAILED));
    return SL_EASSERTION;
}

static int act_assert(struct frame *frame, const struct step *step) {
    int64_t holds = 0;
    return LIKELY(number_at_once(frame, step->amount, &holds) && holds)
               ? SL_OK
               : assert_slowly(frame, step);
}

static void compile_assert(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_assert);
    step->amount = operand_of_amount(compiler, written->value, meaning_as_condition, 0);
    char *line = must_format(ASSERTION_FAILED "%s", step->amount->text->bytes);
    step->line = symbols_add_string(&compiler->code->symbols, line);
    step->line->roles |= IS_LOGGED;
    free(line);
}

/* ---- sleep and block ---- */

static int act_sleep(struct frame *frame, const struct step *step) {
    return sl_sleep(duration_of(frame, step->amount));
}

static int act_block(struct frame *frame, const struct step *step) {
    sl_busy(duration_of(frame, step->amount));
    return SL_OK;
}

void compile_with_duration(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, written->verb->act);
    step->amount = operand_of_amount(compiler, written->value, meaning_as_duration, 0);
}

/* ---- let, raise and return ---- */

static int act_let(struct frame *frame, const struct step *step) {
    const struct operand *operand = step->amount;
    int64_t number = 0;
    if (number_at_once(frame, operand, &number)) {
        keep_number(frame, step->slot, number);
        return SL_OK;
    }
    struct meaning meaning =
        operand->form == FORM_CONSTANT ? operand->meaning : amount_computed(frame, operand);
    if (meaning.kind == MEANING_WORDS)
        set_local(frame, step->slot, value_of(frame, operand));
    else if (meaning.kind == MEANING_TIME)
        set_local(frame, step->slot,
                  (struct value){.number = pick_duration(&meaning), .kind = VALUE_TIME});
    else
        keep_number(frame, step->slot, meaning.low);
    return SL_OK;
}

static void compile_let(struct compiler *compiler, struct written *written) {
    size_t errors = compiler->complaints->errors;
    size_t count = want_mapping(compiler, written->value, "the value of `let`");
    if (!count && errors == compiler->complaints->errors)
        complain_at(compiler->complaints, written->value->at, "`let` needs a local and its value");
    for (size_t i = 0; i < count; i++) {
        struct step *step = step_emit(compiler, written, act_let);
        step->amount =
            operand_of_amount(compiler, node_value(written->value, i), meaning_as_any, 0);
        step->slot = slot_of_local(compiler, node_key(written->value, i));
    }
}

static int act_raise(struct frame *frame, const struct step *step) {
    return error_of(frame, step->name);
}

static void compile_raise(struct compiler *compiler, struct written *written) {
    step_emit(compiler, written, act_raise)->name = operand_of_error(compiler, written->value);
    compiler->may_have_left = true;
}

static __attribute__((noinline)) int return_slowly(struct frame *frame, const struct step *step) {
    frame->result.number = number_computed(frame, step->amount);
    return RETURNING;
}

static int act_return(struct frame *frame, const struct step *step) {
    return LIKELY(number_at_once(frame, step->amount, &frame->result.number))
               ? RETURNING
               : return_slowly(frame, step);
}

static void compile_return(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_return);
    step->amount = operand_of_amount(compiler, written->value, meaning_as_number, 0);
    compiler->may_have_left = true;
}

/* ---- if and choose ---- */

static int act_if(struct frame *frame, const struct step *step) {
    bool is_false = !number_of(frame, step->amount);
    take_arm(frame, step, is_false);
    return is_false ? jump_to(frame, step->otherwise) : SL_OK;
}

static void compile_if(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_if);
    struct loose_end *later = NULL;
    if (!option_of(written, "then") && !option_of(written, "else")) {
        caution_at(compiler->complaints, step_position(step),
                   "this `if` has neither `then` nor `else`");
        suggest(compiler->complaints, "write {if: ..., then: [...]}, or line `then` up under `if`");
    }
    step->amount = operand_of_amount(compiler, written->value, meaning_as_condition, 0);
    step_add_arms(compiler, step, 2);
    compile_optional_steps(compiler, option_of(written, "then"));
    start_branch(compiler, &step->otherwise, &later);
    compile_optional_steps(compiler, option_of(written, "else"));
    join_branches(compiler, later);
}

static int act_choose(struct frame *frame, const struct step *step) {
    uint32_t choice = sl_choose(step->count);
    take_arm(frame, step, choice);
    return jump_to(frame, step->choices[choice]);
}

static void compile_choose(struct compiler *compiler, struct written *written) {
    struct step *step = step_emit(compiler, written, act_choose);
    struct loose_end *later = NULL;
    step->count = (uint32_t)want_items(compiler, written->value, "the value of `choose`");
    step->choices = compiler_alloc(compiler, step->count, sizeof *step->choices);
    step_add_arms(compiler, step, step->count);
    for (uint32_t i = 0; i < step->count; i++) {
        start_branch(compiler, &step->choices[i], &later);
        compile_optional_steps(compiler, written->value->items[i]);
    }
    join_branches(compiler, later);
}

/* ---- while and for. `head` leaves the loop through `otherwise` ---- */

static void compile_rounds(struct compiler *compiler, struct written *written, struct step *head) {
    compile_optional_steps(compiler, option_of(written, "do"));
    tie_loose_ends(compiler, head);
    add_loose_end(compiler, &head->otherwise);
}

int act_nothing(struct frame *frame, const struct step *step) {
    (void)frame;
    (void)step;
    return SL_OK;
}

static int act_while(struct frame *frame, const struct step *step) {
    if (!number_of(frame, step->amount))
        return jump_to(frame, step->otherwise);
    run_count_round(frame->run);
    return SL_OK;
}

static void compile_while(struct compiler *compiler, struct written *written) {
    step_emit(compiler, written, act_nothing);
    struct step *head = step_emit(compiler, written, act_while);
    head->amount = operand_of_amount(compiler, written->value, meaning_as_condition, 0);
    compile_rounds(compiler, written, head);
}

static int act_begin_range(struct frame *frame, const struct step *step) {
    struct meaning range = step->amount->form == FORM_CONSTANT
                               ? step->amount->meaning
                               : amount_computed(frame, step->amount);
    /* The one range with 2^64 numbers loses its last, which no run reaches. */
    uint64_t beyond_first = (uint64_t)range.high - (uint64_t)range.low;
    frame->slots[step->scratch].rounds.next = (uint64_t)range.low;
    frame->slots[step->scratch].rounds.left =
        range.high < range.low ? 0 : beyond_first + (beyond_first != UINT64_MAX);
    return SL_OK;
}

static int act_next_number(struct frame *frame, const struct step *step) {
    union slot *state = &frame->slots[step->scratch];
    if (!state->rounds.left)
        return jump_to(frame, step->otherwise);
    state->rounds.left--;
    set_local(frame, step->slot,
              (struct value){.number = (int64_t)state->rounds.next++, .kind = VALUE_NUMBER});
    run_count_round(frame->run);
    return SL_OK;
}

/* All items are worked out before the first round, into the slots after the loop's state. */
static int act_begin_list(struct frame *frame, const struct step *step) {
    for (uint32_t i = 0; i < step->count; i++)
        set_local(frame, step->scratch + 1 + i, value_of(frame, step->operands[i]));
    frame->slots[step->scratch].rounds.next = step->scratch + 1;
    frame->slots[step->scratch].rounds.left = step->count;
    return SL_OK;
}

static int act_next_item(struct frame *frame, const struct step *step) {
    const union slot *state = &frame->slots[step->scratch];
    int status = act_next_number(frame, step);
    if (status == SL_OK)
        set_local(frame, step->slot, frame->slots[state->rounds.next - 1].value);
    return status;
}

static void compile_for(struct compiler *compiler, struct written *written) {
    const struct node *in = option_of(written, "in");
    bool is_list = in->kind == NODE_LIST;
    struct step *begin = step_emit(compiler, written, is_list ? act_begin_list : act_begin_range);
    struct step *head = step_emit(compiler, written, is_list ? act_next_item : act_next_number);
    begin->count = is_list ? in->count : 0;
    begin->scratch = head->scratch = slots_for_scratch(compiler, 1 + begin->count);
    begin->operands = compiler_alloc(compiler, begin->count, sizeof *begin->operands);
    for (uint32_t i = 0; i < begin->count; i++)
        begin->operands[i] = operand_of_text(compiler, in->items[i]);
    if (!is_list)
        begin->amount = operand_of_amount(compiler, in, meaning_as_number_range, 0);
    head->slot = slot_of_local(compiler, written->value);
    compile_rounds(compiler, written, head);
}

const struct verb control_verbs[] = {
    {"log", .compile = compile_log},
    {"assert", .compile = compile_assert},
    {"sleep", compile_with_duration, act_sleep, .needs_task = true},
    {"block", compile_with_duration, .act = act_block},
    {"let", .compile = compile_let},
    {"raise", .compile = compile_raise},
    {"return", .compile = compile_return},
    {"if", compile_if, .optional = {"then", "else"}},
    {"choose", .compile = compile_choose},
    {"while", compile_while, .required = {"do"}},
    {"for", compile_for, .required = {"in", "do"}},
    {0}};
