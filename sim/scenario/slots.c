/* Which locals and names each coroutine has. A frame has slots only for those that it mentions or
 * must hand on, so that starting a coroutine costs what it uses and not what its starter has. */
#include <stdlib.h>

#include "scenario/compiler.h"
#include "util/memory.h"

struct variable {
    struct coroutine *coroutine;
    const struct symbol *name;
    bool is_future;
    bool is_read;    /* by this coroutine, or by one that it starts */
    bool may_be_set; /* by this coroutine, or before it starts */
    uint32_t slot;
    struct position read_at; /* the first place in this coroutine, if there is one */
    const struct heir *heirs;
};

/* A variable that starts as a copy of another. */
struct heir {
    size_t place;
    const struct heir *next;
};

static void add_role(struct compiler *compiler, const struct node *node, enum role role) {
    if (node->kind == NODE_SCALAR)
        symbols_add(&compiler->code->symbols, node->text, node->count)->roles |= role;
}

static void survey_pair(struct compiler *compiler, const char *key, const struct node *value) {
    if (strcmp(key, "into") == 0 || strcmp(key, "for") == 0 || strcmp(key, "winner") == 0) {
        add_role(compiler, value, IS_LOCAL);
    } else if (strcmp(key, "with") == 0 || strcmp(key, "let") == 0) {
        for (size_t i = 0; value->kind == NODE_MAPPING && i < value->count; i++)
            add_role(compiler, node_key(value, i), IS_LOCAL);
    } else if (strcmp(key, "catch") == 0) {
        symbols_add_string(&compiler->code->symbols, "error")->roles |= IS_LOCAL;
    } else if (strcmp(key, "as") == 0 && value->kind == NODE_SCALAR) {
        size_t fixed = strcspn(value->text, "$");
        symbols_add(&compiler->code->symbols, value->text, fixed)->roles |=
            fixed == value->count ? IS_GIVEN_NAME : IS_NAME_PREFIX;
    }
}

void survey_names(struct compiler *compiler, const struct node *node) {
    for (size_t i = 0; node->kind == NODE_LIST && i < node->count; i++)
        survey_names(compiler, node->items[i]);
    for (size_t i = 0; node->kind == NODE_MAPPING && i < node->count; i++) {
        survey_pair(compiler, node_key(node, i)->text, node_value(node, i));
        survey_names(compiler, node_value(node, i));
    }
}

bool has_prefix_in_role(const struct compiler *compiler, struct span text, enum role role) {
    for (size_t length = 0; length <= MAX_NAME_BYTES && text.start + length <= text.end; length++) {
        const struct symbol *prefix = symbols_find(&compiler->code->symbols, text.start, length);
        if (prefix && prefix->roles & role)
            return true;
    }
    return false;
}

bool may_name_future(const struct compiler *compiler, const struct symbol *name) {
    return name->roles & IS_FUTURE ||
           has_prefix_in_role(compiler, symbol_span(name), IS_NAME_PREFIX);
}

/* `owner` is a coroutine, or a start that gives the name. */
static struct symbol *key_for(struct compiler *compiler, const void *owner,
                              const struct symbol *name, bool is_future, bool add) {
    uintptr_t key[] = {(uintptr_t)owner, (uintptr_t)name + is_future};
    return add ? symbols_add(&compiler->slot_keys, key, sizeof key)
               : symbols_find(&compiler->slot_keys, key, sizeof key);
}

/* Valid until the next call. */
static struct variable *variable_of(struct compiler *compiler, struct coroutine *coroutine,
                                    const struct symbol *name, bool is_future) {
    struct symbol *key = key_for(compiler, coroutine, name, is_future, true);
    if (!key->mark) {
        compiler->variables = must_grow(compiler->variables, &compiler->variable_capacity,
                                        compiler->variable_count + 1, sizeof(struct variable));
        compiler->variables[compiler->variable_count++] =
            (struct variable){coroutine, name, is_future, .slot = coroutine->slot_count++};
        key->mark = (uint32_t)compiler->variable_count;
    }
    return &compiler->variables[key->mark - 1];
}

static struct variable *variable_read_by(struct compiler *compiler, struct coroutine *coroutine,
                                         const struct symbol *name, bool is_future) {
    struct variable *variable = variable_of(compiler, coroutine, name, is_future);
    if (!variable->is_read) {
        variable->is_read = true;
        compiler->reads = must_grow(compiler->reads, &compiler->read_capacity,
                                    compiler->read_count + 1, sizeof *compiler->reads);
        compiler->reads[compiler->read_count++] = (size_t)(variable - compiler->variables);
    }
    return variable;
}

uint32_t slot_to_read(struct compiler *compiler, const struct symbol *name, bool is_future,
                      struct position at) {
    struct variable *variable = variable_read_by(compiler, compiler->coroutine, name, is_future);
    if (!variable->read_at.line)
        variable->read_at = at;
    return variable->slot;
}

static uint32_t slot_set(struct variable *variable) {
    variable->may_be_set = true;
    return variable->slot;
}

uint32_t slot_to_write(struct compiler *compiler, const struct symbol *name, bool is_future) {
    return slot_set(variable_of(compiler, compiler->coroutine, name, is_future));
}

uint32_t slots_for_scratch(struct compiler *compiler, uint32_t count) {
    compiler->coroutine->slot_count += count;
    return compiler->coroutine->slot_count - count;
}

uint32_t slot_to_give(struct compiler *compiler, struct start *start, const struct symbol *name) {
    key_for(compiler, start, name, false, true);
    return slot_set(variable_of(compiler, start->coroutine, name, false));
}

bool count_inherited(struct compiler *compiler, size_t more, struct position at) {
    bool was_within = compiler->inherited_count <= MAX_INHERITED_NAMES;
    bool is_within = (compiler->inherited_count += more) <= MAX_INHERITED_NAMES;
    if (was_within && !is_within)
        complain_at(
            compiler->complaints, at,
            "the locals and names that coroutines take from their starters pass the limit of %d",
            MAX_INHERITED_NAMES);
    return is_within;
}

static void hand_on(struct compiler *compiler, struct start *start, size_t place) {
    struct variable read = compiler->variables[place];
    struct variable *source = variable_read_by(compiler, start->starter, read.name, read.is_future);
    struct inheritance *added = compiler_alloc(compiler, 1, sizeof *added);
    struct heir *heir = compiler_alloc(compiler, 1, sizeof *heir);
    *added = (struct inheritance){source->slot, read.slot, start->inherited};
    start->inherited = added;
    *heir = (struct heir){place, source->heirs};
    source->heirs = heir;
}

/* Nothing is known of what a coroutine that is never started would be given. */
static void spread_what_may_be_set(struct compiler *compiler) {
    struct variable *variables = compiler->variables;
    size_t *reached = must_alloc(compiler->variable_count, sizeof *reached);
    size_t count = 0;
    for (size_t i = 0; i < compiler->variable_count; i++) {
        const struct coroutine *coroutine = variables[i].coroutine;
        variables[i].may_be_set |=
            !coroutine->starts && coroutine != compiler->code->main.coroutine;
        if (variables[i].may_be_set)
            reached[count++] = i;
    }
    while (count) {
        for (const struct heir *heir = variables[reached[--count]].heirs; heir; heir = heir->next) {
            if (!variables[heir->place].may_be_set)
                reached[count++] = heir->place;
            variables[heir->place].may_be_set = true;
        }
    }
    free(reached);
}

void link_slots(struct compiler *compiler) {
    for (size_t i = 0; i < compiler->read_count; i++) {
        struct variable read = compiler->variables[compiler->reads[i]];
        for (struct start *start = read.coroutine->starts; start; start = start->next) {
            if (key_for(compiler, start, read.name, read.is_future, false))
                continue;
            if (!count_inherited(compiler, 1, read.coroutine->at))
                return;
            hand_on(compiler, start, compiler->reads[i]);
        }
    }
    spread_what_may_be_set(compiler);
    for (size_t i = 0; i < compiler->variable_count && !compiler->complaints->errors; i++) {
        const struct variable *variable = &compiler->variables[i];
        if (variable->may_be_set || !variable->read_at.line)
            continue;
        caution_at(compiler->complaints, variable->read_at,
                   "`%s` is set neither in `%s` nor in what starts it", variable->name->bytes,
                   variable->coroutine->name);
        suggest(compiler->complaints, "a coroutine starts with a copy of its starter's locals and "
                                      "names, and gives none back");
    }
}
