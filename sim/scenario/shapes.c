/* Checks that a node is what its place in the file needs. */
#include <inttypes.h>

#include "scenario/compiler.h"
#include "scenario/traps.h"

static void complain_of_shape(struct compiler *compiler, const struct node *node, const char *what,
                              const char *wanted) {
    if (node->kind != NODE_SCALAR)
        complain_at(compiler->complaints, node->at, "%s must be %s, not a %s", what, wanted,
                    node->kind == NODE_LIST ? "list" : "mapping");
    else if (node->count)
        complain_at(compiler->complaints, node->at, "%s must be %s, not the text `%s`", what,
                    wanted, excerpt_of(node->text).text);
    else
        complain_at(compiler->complaints, node->at, "%s must be %s, but is empty", what, wanted);
}

bool want_scalar(struct compiler *compiler, const struct node *node, const char *what) {
    if (node->kind == NODE_SCALAR)
        return true;
    complain_of_shape(compiler, node, what, "a single text");
    suggest(compiler->complaints, "put a text that has `: `, or starts with [ or {, in quotes");
    return false;
}

size_t want_list(struct compiler *compiler, const struct node *node, const char *what) {
    if (!node || node_is_null(node))
        return 0;
    if (node->kind == NODE_LIST)
        return node->count;
    complain_of_shape(compiler, node, what, "a list");
    if (node->kind == NODE_SCALAR)
        traps_suggest_for_text(node->text, compiler->complaints);
    suggest(compiler->complaints, "put it between [ and ], or start each item with a dash");
    return 0;
}

size_t want_items(struct compiler *compiler, const struct node *node, const char *what) {
    if (node_is_null(node) || (node->kind == NODE_LIST && !node->count))
        complain_at(compiler->complaints, node->at, "%s must list at least one", what);
    return want_list(compiler, node, what);
}

size_t want_mapping(struct compiler *compiler, const struct node *node, const char *what) {
    if (!node || node_is_null(node))
        return 0;
    if (node->kind == NODE_MAPPING)
        return node->count;
    complain_of_shape(compiler, node, what, "a mapping");
    if (node->kind == NODE_SCALAR)
        traps_suggest_for_text(node->text, compiler->complaints);
    suggest(compiler->complaints, "write it as {name: value}");
    return 0;
}

void want_keys(struct compiler *compiler, const struct node *mapping, const char *const *keys,
               const char *where) {
    for (size_t i = 0; mapping->kind == NODE_MAPPING && i < mapping->count; i++) {
        const struct node *key = node_key(mapping, i);
        struct spelling spelling = {.word = key->text};
        char list[200] = "";
        const char *const *known = keys;
        for (; *known && strcmp(*known, key->text) != 0; known++) {
            spelling_consider(&spelling, *known);
            size_t length = strlen(list);
            snprintf(list + length, sizeof list - length, "%s%s", length ? ", " : "", *known);
        }
        if (*known)
            continue;
        complain_at(compiler->complaints, key->at, "unknown key `%s` %s",
                    excerpt_of(key->text).text, where);
        traps_suggest_for_text(key->text, compiler->complaints);
        spelling_suggest(&spelling, compiler->complaints);
        suggest(compiler->complaints, "the keys there are %s", list);
    }
}

struct symbol *want_symbol(struct compiler *compiler, const struct node *node, const char *what) {
    bool is_text = want_scalar(compiler, node, what);
    return symbols_add_string(&compiler->code->symbols, is_text ? node->text : "0");
}

struct symbol *want_new_name(struct compiler *compiler, const struct node *node) {
    struct symbol *name = want_symbol(compiler, node, "a name");
    bool has_control = false;
    for (const char *at = name->bytes; *at; at++)
        has_control |= (unsigned char)*at < ' ';
    if (!name->length)
        complain_at(compiler->complaints, node->at, "a name cannot be empty");
    else if (name->length > MAX_NAME_BYTES)
        complain_at(compiler->complaints, node->at,
                    "this name is longer than the limit of %d bytes", MAX_NAME_BYTES);
    else if (name->bytes[0] == ' ' || name->bytes[name->length - 1] == ' ')
        complain_at(compiler->complaints, node->at, "the name `%s` starts or ends with a space",
                    excerpt_of(name->bytes).text);
    else if (has_control || strpbrk(name->bytes, "$*"))
        complain_at(compiler->complaints, node->at,
                    "the name `%s` cannot have $, * or a control character in it",
                    excerpt_of(name->bytes).text);
    return name;
}

struct symbol *want_error_word(struct compiler *compiler, const struct node *node) {
    struct symbol *word = want_symbol(compiler, node, "an error");
    if (!symbol_is_word(word)) {
        complain_at(compiler->complaints, node->at, "an error is one word, which `%s` is not",
                    excerpt_of(word->bytes).text);
        suggest(compiler->complaints, "join words with _, as in not_found");
    }
    error_words_add(&compiler->code->error_words, word);
    return word;
}

void complain_of_amount(struct compiler *compiler, const struct node *node, const char *problem) {
    if (node->count)
        complain_at(compiler->complaints, node->at, "`%s`: %s", excerpt_of(node->text).text,
                    problem);
    else
        complain_at(compiler->complaints, node->at, "a value is missing: %s", problem);
    if (strchr(node->text, ','))
        suggest(compiler->complaints, "write numbers without commas, and decimals with a point");
    else if (strstr(node->text, "\u00a0"))
        traps_suggest_for_text(node->text, compiler->complaints);
}

static bool want_amount(struct compiler *compiler, const struct node *node,
                        const char *(*use)(struct meaning *meaning), int64_t *out) {
    if (!want_scalar(compiler, node, "this value"))
        return false;
    struct meaning meaning = meaning_of((struct span){node->text, node->text + node->count});
    const char *problem = use(&meaning);
    if (!problem && meaning.is_range)
        problem = "a range is not allowed here";
    if (problem)
        complain_of_amount(compiler, node, problem);
    else
        *out = meaning.low;
    return !problem;
}

int64_t want_number(struct compiler *compiler, const struct node *node, int64_t low, int64_t high) {
    int64_t number = low;
    if (want_amount(compiler, node, meaning_as_number, &number) && (number < low || number > high))
        complain_at(compiler->complaints, node->at, "this must be at %s %" PRId64 ", not %" PRId64,
                    number < low ? "least" : "most", number < low ? low : high, number);
    return number;
}

sl_duration want_duration(struct compiler *compiler, const struct node *node) {
    sl_duration duration = 0;
    want_amount(compiler, node, meaning_as_duration, &duration);
    return duration;
}

void suggest_name(struct compiler *compiler, const char *word, unsigned roles) {
    if (!compiler->complaints->latest_is_open)
        return;
    struct spelling spelling = {.word = word};
    for (const struct symbol *each = compiler->code->symbols.newest; each; each = each->older)
        if (each->roles & roles)
            spelling_consider(&spelling, each->bytes);
    spelling_suggest(&spelling, compiler->complaints);
}

static const char *how_to_declare(unsigned roles) {
    if (roles & IS_GIVEN_NAME)
        return "name it with `as` where it is started, or declare it under `futures`";
    if (roles & IS_LOCK)
        return "declare it under `locks`, `semaphores` or `mutexes`";
    static const struct {
        enum role role;
        const char *advice;
    } sections[] = {{IS_LOOP, "declare it under `loops`"},
                    {IS_EVENT, "declare it under `events`"},
                    {IS_QUEUE, "declare it under `queues`"},
                    {IS_VAR, "declare it under `vars`"},
                    {IS_DECLARED_FUTURE, "declare it under `futures`"}};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (roles & sections[i].role)
            return sections[i].advice;
    return "define it under `coroutines`, or give a list of steps";
}

void complain_of_name(struct compiler *compiler, struct position at, const struct symbol *name,
                      unsigned roles) {
    struct excerpt text = excerpt_of(name->bytes);
    const char *actual = roles_in_words(name->roles);
    if (!name->length)
        complain_at(compiler->complaints, at, "the name of %s is missing", roles_in_words(roles));
    else if (actual)
        complain_at(compiler->complaints, at, "`%s` is %s, not %s", text.text, actual,
                    roles_in_words(roles));
    else
        complain_at(compiler->complaints, at, "`%s` is not the name of %s", text.text,
                    roles_in_words(roles));
    if (name->roles & IS_LOCAL && !(roles & IS_COROUTINE))
        suggest(compiler->complaints, "for the local's value, write `$%s`", text.text);
    if (roles & IS_COROUTINE && strchr(name->bytes, '$'))
        suggest(compiler->complaints, "a coroutine's name cannot have a local in it");
    if (roles & IS_FUTURE && names_a_task(name->bytes))
        suggest(compiler->complaints,
                "only `expect` can speak of the task behind a submitted future");
    suggest_name(compiler, name->bytes, roles);
    if (roles & IS_GIVEN_NAME) /* for `wait_for`, and for the state of `main` */
        suggest_name(compiler, name->bytes, IS_COROUTINE);
    suggest(compiler->complaints, "%s", how_to_declare(roles));
}
