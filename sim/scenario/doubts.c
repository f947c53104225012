/* Warnings of what is valid but can never have an effect, which is most often a misspelling. */
#include "scenario/compiler.h"

struct doubt {
    const struct symbol *text;
    struct position at;
    struct doubt *next;
};

static void note(struct compiler *compiler, struct doubt **list, const struct symbol *text,
                 struct position at) {
    struct doubt *doubt = compiler_alloc(compiler, 1, sizeof *doubt);
    *doubt = (struct doubt){text, at, *list};
    *list = doubt;
}

void note_wildcard(struct compiler *compiler, const struct symbol *wildcard, struct position at) {
    note(compiler, &compiler->wildcards,
         symbols_add(&compiler->code->symbols, wildcard->bytes, wildcard->length - 1), at);
}

void note_caught(struct compiler *compiler, const struct symbol *word, struct position at) {
    if (strcmp(word->bytes, "error") != 0)
        note(compiler, &compiler->caught_words, word, at);
}

static void mark_stems(const struct symbols *symbols) {
    for (const struct symbol *name = symbols->newest; name; name = name->older) {
        if (!(name->roles & (IS_FUTURE | IS_NAME_PREFIX)))
            continue;
        for (size_t length = 0; length <= name->length && length <= MAX_NAME_BYTES; length++) {
            struct symbol *stem = symbols_find(symbols, name->bytes, length);
            if (stem)
                stem->roles |= IS_STEM;
        }
    }
}

void caution_of_doubts(struct compiler *compiler) {
    if (compiler->complaints->errors)
        return; /* the steps that they refer to may have been passed over */
    if (compiler->wildcards)
        mark_stems(&compiler->code->symbols);
    for (const struct doubt *each = compiler->wildcards; each; each = each->next)
        if (!(each->text->roles & IS_STEM) && !may_name_future(compiler, each->text))
            caution_at(compiler->complaints, each->at, "`%s*` can match no future's name",
                       excerpt_of(each->text->bytes).text);
    for (const struct doubt *each = compiler->caught_words; each; each = each->next) {
        if (compiler->computes_errors || each->text->roles & IS_RAISED)
            continue;
        caution_at(compiler->complaints, each->at, "nothing raises `%s`",
                   excerpt_of(each->text->bytes).text);
        suggest_name(compiler, each->text->bytes, IS_RAISED);
    }
}
