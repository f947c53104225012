/* Putting locals into operands. */
#include <inttypes.h>

#include "scenario/run.h"
#include "util/text.h"

static struct value value_in(const struct frame *frame, uint32_t slot, sl_time now) {
    if (slot == SLOT_NOW)
        return (struct value){.number = now, .kind = VALUE_TIME};
    return frame->slots[slot].value;
}

static struct value bound_value(const struct frame *frame, const struct operand *operand,
                                const struct piece *piece, sl_time now) {
    struct value value = value_in(frame, piece->slot, now);
    if (UNLIKELY(value.kind == VALUE_UNBOUND)) {
        run_unlock(frame->run);
        run_fail(frame->run, operand->at,
                 "the local `%s` is not set on the path that this run took", piece->local->bytes);
    }
    return value;
}

static __attribute__((noreturn, cold)) void fail_for_size(struct run *run,
                                                          const struct operand *operand) {
    run_unlock(run);
    run_fail(run, operand->at,
             "with its locals put in, `%s` passes the limit of %d bytes for a text, or of %d MiB "
             "for all those of a run",
             excerpt_of(operand->text->bytes).text, MAX_TEXT_BYTES, MAX_RUN_MIB);
}

static size_t append(struct run *run, const struct operand *operand, size_t length,
                     struct span text) {
    size_t more = (size_t)(text.end - text.start);
    if (length + more > MAX_TEXT_BYTES)
        fail_for_size(run, operand);
    memcpy(run->buffer + length, text.start, more);
    return length + more;
}

static __attribute__((noinline)) struct symbol *
spell_out(struct frame *frame, const struct operand *operand, sl_time now) {
    struct run *run = frame->run;
    size_t length = 0;
    for (const struct piece *piece = operand->pieces;; piece++) {
        length = append(run, operand, length, piece->before);
        if (piece->slot == SLOT_NONE)
            break;
        struct value value = bound_value(frame, operand, piece, now);
        struct time_text digits = {""};
        if (value.kind == VALUE_TIME)
            digits = time_text(value.number);
        else if (value.kind == VALUE_NUMBER)
            snprintf(digits.text, sizeof digits.text, "%" PRId64, value.number);
        struct span spelt = {digits.text, strchr(digits.text, '\0')};
        length = append(run, operand, length,
                        value.kind == VALUE_TEXT ? symbol_span(value.text) : spelt);
    }
    if (run->symbols.arena.size > (size_t)MAX_RUN_MIB << 20)
        fail_for_size(run, operand);
    return symbols_add(&run->symbols, run->buffer, length);
}

static bool same_value(struct value a, struct value b) {
    return a.number == b.number && a.kind == b.kind;
}

/* Runs make the same few texts again and again, so the latest are remembered. Holds the lock. */
static ALWAYS_INLINE struct symbol *text_at(struct frame *frame, const struct operand *operand,
                                            sl_time now) {
    if (operand->piece_count > 3)
        return spell_out(frame, operand, now);
    struct value first = value_in(frame, operand->pieces[0].slot, now);
    struct value second = value_in(frame, operand->pieces[operand->piece_count - 2].slot, now);
    uint64_t key = operand->text->hash + (uint64_t)first.number * 31 + (uint64_t)second.number;
    struct memo *memo = &frame->run->memos[(key * 0x9e3779b97f4a7c15U >> 32) % MEMO_COUNT];
    if (memo->written != operand->text || !same_value(memo->values[0], first) ||
        !same_value(memo->values[1], second))
        *memo = (struct memo){operand->text, {first, second}, spell_out(frame, operand, now)};
    return memo->text;
}

static sl_time time_for(const struct operand *operand) {
    return operand->reads_clock ? sl_now() : 0;
}

struct symbol *text_computed(struct frame *frame, const struct operand *operand) {
    sl_time now = time_for(operand);
    run_lock(frame->run);
    struct symbol *text = text_at(frame, operand, now);
    run_unlock(frame->run);
    struct symbol **known = numbered_text(frame, operand);
    if (known && !frame->run->is_threaded) /* these are read without the lock */
        *known = text;
    return text;
}

struct value value_computed(struct frame *frame, const struct operand *operand) {
    if (operand->form == FORM_LOCAL && frame->slots[operand->slot].value.kind != VALUE_UNBOUND)
        return frame->slots[operand->slot].value;
    return (struct value){.text = text_computed(frame, operand), .kind = VALUE_TEXT};
}

/* False if it can only be read as part of the whole text. */
static bool term_as_quantity(const struct frame *frame, const struct term *term, sl_time now,
                             struct quantity *out) {
    *out = term->constant;
    if (term->slot == SLOT_NONE)
        return true;
    struct value value = value_in(frame, term->slot, now);
    if (value.kind != VALUE_TEXT) {
        *out = (struct quantity){value.number, value.kind == VALUE_TIME};
        return value.kind != VALUE_UNBOUND;
    }
    struct meaning meaning = symbol_meaning(value.text);
    *out = (struct quantity){meaning.low, meaning.kind == MEANING_TIME};
    return meaning.is_single && meaning.kind < MEANING_WORDS;
}

static struct meaning meaning_at(struct frame *frame, const struct operand *operand, sl_time now) {
    struct calculation calculation = {0};
    struct quantity quantity;
    uint32_t read = 0;
    for (; read < operand->term_count; read++) {
        if (!term_as_quantity(frame, &operand->terms[read], now, &quantity))
            break;
        calculation_add_term(&calculation, operand->terms[read].sign, quantity);
    }
    if (operand->terms && read == operand->term_count)
        return calculation_result(&calculation);
    return symbol_meaning(text_at(frame, operand, now));
}

struct meaning amount_computed(struct frame *frame, const struct operand *operand) {
    sl_time now = time_for(operand);
    run_lock(frame->run);
    struct meaning meaning = meaning_at(frame, operand, now);
    const char *problem = operand->use(&meaning);
    const struct symbol *text = problem ? spell_out(frame, operand, now) : NULL;
    run_unlock(frame->run);
    if (problem)
        run_fail(frame->run, operand->at, "`%s` comes to `%s`: %s",
                 excerpt_of(operand->text->bytes).text, excerpt_of(text->bytes).text, problem);
    return meaning;
}

int64_t number_computed(struct frame *frame, const struct operand *operand) {
    return amount_computed(frame, operand).low;
}

sl_duration duration_computed(struct frame *frame, const struct operand *operand) {
    struct meaning meaning = amount_computed(frame, operand);
    return pick_duration(&meaning);
}

int error_of(struct frame *frame, const struct operand *operand) {
    if (operand->form == FORM_CONSTANT)
        return (int)operand->meaning.low;
    struct symbol *word = text_computed(frame, operand);
    if (!symbol_is_word(word))
        run_fail(frame->run, operand->at, "`%s` comes to `%s`: an error is one word",
                 excerpt_of(operand->text->bytes).text, excerpt_of(word->bytes).text);
    run_lock(frame->run);
    int status = error_words_add(&frame->run->error_words, word);
    run_unlock(frame->run);
    return status;
}

void fail_for_role(const struct frame *frame, const struct operand *operand,
                   const struct symbol *name, unsigned roles) {
    run_fail(frame->run, operand->at, "`%s` comes to `%s`, which is not %s",
             excerpt_of(operand->text->bytes).text, excerpt_of(name->bytes).text,
             roles_in_words(roles));
}
