/* Compiles the values of steps. */
#include <ctype.h>
#include <stdlib.h>

#include "scenario/compiler.h"

#include "util/memory.h"

static bool is_name_byte(char byte) {
    return (unsigned char)byte < 0x80 && (isalnum(byte) || byte == '_');
}

static bool is_wide(char byte) {
    return (unsigned char)byte >= 0x80;
}

static const char *skip_name(const char *at, bool with_wide) {
    while (is_name_byte(*at) || (with_wide && is_wide(*at)))
        at++;
    return at;
}

static bool is_local(const struct compiler *compiler, const char *start, const char *end) {
    const struct symbol *name =
        symbols_find(&compiler->code->symbols, start, (size_t)(end - start));
    return name && name->roles & IS_LOCAL;
}

/* The local named after the $ at `dollar`, which is empty if there is none. Scripts such as Chinese
 * put no spaces between words, so beyond ASCII a name goes as far as makes it a known one. */
static struct span local_after(const struct compiler *compiler, const char *dollar,
                               const char **rest) {
    const char *start = dollar + 1;
    if (*start == '{') {
        const char *end = skip_name(start + 1, true);
        bool is_closed = *end == '}' && end > start + 1;
        *rest = is_closed ? end + 1 : start;
        return (struct span){start + 1, is_closed ? end : start + 1};
    }
    const char *ascii_end = *start >= '0' && *start <= '9' ? start : skip_name(start, false);
    const char *end = ascii_end;
    if (is_wide(*end))
        while (end - start < MAX_NAME_BYTES && (is_wide(*end) || is_name_byte(*end)))
            end++;
    while (end > ascii_end && !is_local(compiler, start, end))
        end--;
    *rest = end + (*start == '$');
    return (struct span){start, end};
}

static uint32_t slot_of_use(struct compiler *compiler, const struct symbol *local,
                            struct position at) {
    if (strcmp(local->bytes, "now") == 0)
        return SLOT_NOW;
    if (!(local->roles & IS_LOCAL)) {
        struct excerpt name = excerpt_of(local->bytes);
        complain_at(compiler->complaints, at, "nothing sets the local `%s`", name.text);
        if (local->roles & IS_VAR)
            suggest(compiler->complaints, "a variable is read by a step: {read: %s, into: %s}",
                    name.text, name.text);
        suggest_name(compiler, local->bytes, IS_LOCAL);
        suggest(compiler->complaints, "set it with `with`, `for`, `into` or `let`; write ${name} "
                                      "where letters follow, and $$ for a dollar sign");
    }
    return slot_to_read(compiler, local, false, at);
}

static void split_into_pieces(struct compiler *compiler, struct operand *operand) {
    size_t most = 1;
    for (const char *at = operand->text->bytes; (at = strchr(at, '$')); at++)
        most++;
    struct piece *piece = compiler_alloc(compiler, most, sizeof *piece);
    char *fixed = compiler_alloc(compiler, operand->text->length, 1);
    operand->pieces = piece;
    piece->before.start = fixed;
    for (const char *at = operand->text->bytes; *at;) {
        struct span name = {at, at};
        if (*at == '$')
            name = local_after(compiler, at, &at);
        else
            at++;
        if (name.start == name.end) {
            *fixed++ = at[-1];
            continue;
        }
        piece->before.end = fixed;
        piece->local =
            symbols_add(&compiler->code->symbols, name.start, (size_t)(name.end - name.start));
        piece->slot = slot_of_use(compiler, piece->local, operand->at);
        operand->reads_clock |= piece->slot == SLOT_NOW;
        (++piece)->before.start = fixed;
    }
    piece->before.end = fixed;
    piece->slot = SLOT_NONE;
    operand->piece_count = (uint32_t)(piece - operand->pieces) + 1;
}

/* A number that reads back as it is written is kept as a number. */
static struct value value_of_text(struct symbol *text) {
    const char *digits = text->bytes + (text->bytes[0] == '-');
    size_t count = strspn(digits, "0123456789");
    if (count && count < 19 && !digits[count] && (digits[0] != '0' || text->length == 1))
        return (struct value){.number = strtoll(text->bytes, NULL, 10), .kind = VALUE_NUMBER};
    return (struct value){.text = text, .kind = VALUE_TEXT};
}

struct operand *operand_of_text(struct compiler *compiler, const struct node *node) {
    struct operand *operand = compiler_alloc(compiler, 1, sizeof *operand);
    operand->text = want_symbol(compiler, node, "this value");
    operand->at = node->at;
    operand->slot = operand->only_local = SLOT_NONE;
    if (strchr(operand->text->bytes, '$')) {
        split_into_pieces(compiler, operand);
        struct span first = operand->pieces[0].before;
        if (operand->piece_count == 2 && !operand->reads_clock) {
            operand->only_local = operand->pieces[0].slot;
            operand->first_numbered = compiler->code->numbered_text_count;
            compiler->code->numbered_text_count += SMALL_NUMBERS;
        }
        if (operand->piece_count > 1) {
            bool is_bare =
                operand->piece_count == 2 && operand->pieces[1].before.end == first.start;
            operand->form = is_bare && !operand->reads_clock ? FORM_LOCAL : FORM_TEXT;
            operand->slot = operand->form == FORM_LOCAL ? operand->pieces[0].slot : SLOT_NONE;
            return operand;
        }
        operand->text =
            symbols_add(&compiler->code->symbols, first.start, (size_t)(first.end - first.start));
    }
    operand->value = value_of_text(operand->text);
    return operand;
}

/* ---- Amounts ---- */

static bool is_bare_local(const struct compiler *compiler, struct span word) {
    const char *rest = NULL;
    struct span name = *word.start == '$' ? local_after(compiler, word.start, &rest) : word;
    return rest == word.end && name.start != name.end;
}

/* Leaves the operand alone unless it is terms and signs in turn, each term a local or an amount. */
static void split_into_terms(struct compiler *compiler, struct operand *operand) {
    struct span rest = symbol_span(operand->text);
    size_t words = 0;
    for (struct span counted = rest; span_next_word(&counted).start < rest.end;)
        words++;
    struct term *terms = compiler_alloc(compiler, words / 2 + 1, sizeof *terms);
    const struct piece *piece = operand->pieces;
    size_t comparisons = 0;
    bool is_whole = !operand->reads_clock;
    for (size_t i = 0; i <= words / 2; i++) {
        struct term *term = &terms[i];
        if (i && (term->sign = sign_of(span_next_word(&rest))) == SIGN_NONE)
            return;
        struct span word = span_next_word(&rest);
        if ((comparisons += term->sign >= SIGN_EQUAL) > 1)
            return;
        if (is_bare_local(compiler, word)) {
            term->slot = piece++->slot;
            continue;
        }
        struct meaning meaning = meaning_of(word);
        if (!meaning.is_single || meaning.kind >= MEANING_WORDS)
            return;
        term->slot = SLOT_NONE;
        term->constant = (struct quantity){meaning.low, meaning.kind == MEANING_TIME};
        is_whole &= !term->constant.is_time;
    }
    operand->terms = terms;
    operand->term_count = (uint32_t)(words / 2 + 1);
    if (is_whole && operand->term_count == 2 && terms[0].slot != SLOT_NONE) {
        operand->form = FORM_PAIR;
        operand->slot = terms[0].slot;
        operand->sign = terms[1].sign;
        operand->right_slot = terms[1].slot;
        operand->value = (struct value){.number = terms[1].constant.amount, .kind = VALUE_NUMBER};
    }
}

static struct meaning meaning_with_locals_as(const struct operand *operand, char stand_in) {
    char *text = must_alloc(operand->text->length + 1, 1);
    char *end = text;
    for (uint32_t i = 0; i < operand->piece_count; i++) {
        struct span fixed = operand->pieces[i].before;
        end = mempcpy(end, fixed.start, (size_t)(fixed.end - fixed.start));
        *end++ = stand_in;
    }
    struct meaning meaning = meaning_of((struct span){text, end - 1});
    free(text);
    return meaning;
}

/* What is wrong with it whether its locals hold numbers or words. */
static const char *fixed_problem_of(const struct compiler *compiler,
                                    const struct operand *operand) {
    struct span rest = symbol_span(operand->text);
    bool follows_term = false;
    for (struct span word; (word = span_next_word(&rest)).start < rest.end;) {
        if (follows_term && is_bare_local(compiler, word))
            return NULL; /* it may hold a sign or a unit */
        follows_term = sign_of(word) == SIGN_NONE && !isalpha((unsigned char)*word.start);
    }
    struct meaning with_numbers = meaning_with_locals_as(operand, '1');
    struct meaning with_words = meaning_with_locals_as(operand, 'w');
    bool may_be_words = !strpbrk(operand->text->bytes, "+*") && !operand->use(&with_words) &&
                        !(with_words.kind == MEANING_WORDS && strpbrk(operand->text->bytes, "/-"));
    return with_numbers.kind == MEANING_MALFORMED && !may_be_words ? with_numbers.problem : NULL;
}

/* Such as the `i` of `i == 3`. */
static const struct symbol *local_without_dollar(const struct compiler *compiler,
                                                 const struct symbol *text) {
    struct span rest = symbol_span(text);
    for (struct span word; (word = span_next_word(&rest)).start < rest.end;) {
        const struct symbol *name =
            symbols_find(&compiler->code->symbols, word.start, (size_t)(word.end - word.start));
        if (name && name->roles & (IS_LOCAL | IS_VAR) && meaning_of(word).kind == MEANING_WORDS)
            return name;
    }
    return NULL;
}

static const char *constant_problem_of(struct operand *operand, const struct symbol *bare) {
    operand->meaning = symbol_meaning(operand->text);
    if (bare && !operand->meaning.is_single && operand->meaning.kind == MEANING_NUMBER)
        return "this compares a fixed word, so it always comes out the same";
    return operand->use(&operand->meaning);
}

struct operand *operand_of_amount(struct compiler *compiler, const struct node *node,
                                  const char *(*use)(struct meaning *meaning), int64_t absent) {
    if (!node) {
        struct operand *operand = compiler_alloc(compiler, 1, sizeof *operand);
        operand->slot = SLOT_NONE;
        operand->meaning = (struct meaning){.kind = MEANING_NUMBER, .low = absent};
        return operand;
    }
    struct operand *operand = operand_of_text(compiler, node);
    operand->use = use;
    if (node->kind != NODE_SCALAR)
        return operand;
    const struct symbol *bare = local_without_dollar(compiler, operand->text);
    if (operand->form != FORM_CONSTANT)
        split_into_terms(compiler, operand);
    const char *problem = operand->form == FORM_CONSTANT ? constant_problem_of(operand, bare)
                                                         : fixed_problem_of(compiler, operand);
    if (!problem)
        return operand;
    complain_of_amount(compiler, node, problem);
    if (bare && bare->roles & IS_LOCAL)
        suggest(compiler->complaints, "for the local's value, write `$%s`", bare->bytes);
    else if (bare)
        suggest(compiler->complaints, "read the variable into a local first");
    return operand;
}

/* ---- Names ---- */

struct operand *operand_of_name(struct compiler *compiler, const struct node *node,
                                unsigned roles) {
    struct operand *operand = operand_of_text(compiler, node);
    if (node->kind == NODE_SCALAR && operand->form == FORM_CONSTANT &&
        !(operand->text->roles & roles))
        complain_of_name(compiler, node->at, operand->text, roles);
    return operand;
}

struct operand *operand_of_future(struct compiler *compiler, const struct node *node,
                                  unsigned roles) {
    struct operand *operand = operand_of_text(compiler, node);
    const struct symbol *name = operand->text;
    unsigned searched = roles & (IS_FUTURE | IS_EVENT);
    if (node->kind != NODE_SCALAR || name->roles & roles & (IS_EVENT | IS_SELF))
        return operand;
    if (operand->form == FORM_CONSTANT && symbol_is_wildcard(name)) {
        if (roles & IS_STEM)
            note_wildcard(compiler, name, node->at);
        else
            complain_at(compiler->complaints, node->at,
                        "a wildcard such as `%s` can stand only in the list of `wait` or `gather`",
                        excerpt_of(name->bytes).text);
        compiler->code->searches_names = true;
    } else if (operand->form != FORM_CONSTANT ||
               has_prefix_in_role(compiler, symbol_span(name), IS_NAME_PREFIX)) {
        compiler->code->searches_names = true;
    } else if (name->roles & searched) {
        operand->form = FORM_NAME_SLOT;
        operand->slot = slot_to_read(compiler, name, true, node->at);
    } else {
        complain_of_name(compiler, node->at, name, searched);
    }
    return operand;
}

struct operand *operand_of_error(struct compiler *compiler, const struct node *node) {
    struct operand *operand = operand_of_text(compiler, node);
    if (operand->form != FORM_CONSTANT) {
        compiler->computes_errors |= strcmp(operand->text->bytes, "$error") != 0;
    } else if (node->kind == NODE_SCALAR) {
        want_error_word(compiler, node);
        operand->meaning.low = error_words_add(&compiler->code->error_words, operand->text);
        operand->text->roles |= IS_RAISED;
    }
    return operand;
}

void compile_as(struct compiler *compiler, const struct written *written, struct step *step) {
    const struct node *node = option_of(written, "as");
    if (!node)
        return;
    step->name = operand_of_text(compiler, node);
    if (node->kind == NODE_SCALAR && step->name->form == FORM_CONSTANT)
        step->slot = slot_to_write(compiler, check_future_name(compiler, node), true);
}

struct symbol *want_local(struct compiler *compiler, const struct node *node) {
    struct symbol *name = want_symbol(compiler, node, "the name of a local");
    if (!name->length || *skip_name(name->bytes, true) || name->length > MAX_NAME_BYTES) {
        complain_at(compiler->complaints, node->at,
                    "`%s` cannot be a local, whose name is up to %d letters, digits and _",
                    excerpt_of(name->bytes).text, MAX_NAME_BYTES);
        if (name->bytes[0] == '$')
            suggest(compiler->complaints,
                    "write $ only where a local is used, not where it is set");
    } else if (strcmp(name->bytes, "now") == 0) {
        complain_at(compiler->complaints, node->at, "`now` is the time, and cannot be set");
    }
    return name;
}

uint32_t slot_of_local(struct compiler *compiler, const struct node *node) {
    return node ? slot_to_write(compiler, want_local(compiler, node), false) : SLOT_NONE;
}
