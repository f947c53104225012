/* The top mapping of a scenario: its declarations and its coroutines. */
#include <stdlib.h>

#include "scenario/compiler.h"
#include "scenario/run.h"
#include "scenario/traps.h"
#include "util/memory.h"

const char *const scenario_keys[] = {
    "format",     "about",  "loops", "coroutines", "futures", "locks",  "events",   "mutexes",
    "semaphores", "queues", "vars",  "workers",    "jitter",  "expect", "schedule", NULL};

static struct declaration *declare(struct compiler *compiler, struct declarations *list,
                                   struct symbol *name, struct position at, enum role role) {
    unsigned clashing = name->roles & (role & IS_OBJECT ? IS_OBJECT : role);
    if (clashing)
        complain_at(compiler->complaints, at, "`%s` is declared already, as %s",
                    excerpt_of(name->bytes).text, roles_in_words(clashing));
    name->roles |= role;
    if (role != IS_DECLARED_FUTURE) {
        uint32_t *place = role == IS_VAR ? &name->var : &name->object;
        *(role == IS_LOOP ? &name->loop : place) = (uint32_t)list->count;
    }
    list->items = must_grow(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count] = (struct declaration){.name = name, .role = role};
    return &list->items[list->count++];
}

static void declare_loops(struct compiler *compiler, const struct node *loops) {
    struct code *code = compiler->code;
    declare(compiler, &code->loops, code->main_name, (struct position){0}, IS_LOOP);
    size_t count = want_list(compiler, loops, "`loops`");
    if (count > MAX_LOOPS)
        complain_at(compiler->complaints, loops->at, "there are more loops than the limit of %d",
                    MAX_LOOPS);
    for (size_t i = 0; i < count; i++) {
        struct position at = loops->items[i]->at;
        struct symbol *name = want_new_name(compiler, loops->items[i]);
        if (name == code->main_name)
            complain_at(compiler->complaints, at,
                        "the loop `main` always exists; list only sub-loops");
        else if (strcmp(name->bytes, "shared") == 0)
            complain_at(compiler->complaints, at,
                        "`shared` marks a shared future, and cannot be a loop");
        else
            declare(compiler, &code->loops, name, at, IS_LOOP);
    }
}

static void declare_objects(struct compiler *compiler, const struct node *root) {
    static const struct {
        const char *key, *what;
        enum role role;
        bool has_amounts;
    } sections[] = {{"locks", "`locks`", IS_LOCK, false},
                    {"semaphores", "`semaphores`", IS_SEMAPHORE, true},
                    {"events", "`events`", IS_EVENT, false},
                    {"queues", "`queues`", IS_QUEUE, true},
                    {"mutexes", "`mutexes`", IS_MUTEX, false},
                    {"vars", "`vars`", IS_VAR, true}};
    for (size_t kind = 0; kind < COUNT_OF(sections); kind++) {
        const struct node *node = node_get(root, sections[kind].key);
        bool has_amounts = sections[kind].has_amounts;
        enum role role = sections[kind].role;
        size_t count =
            (has_amounts ? want_mapping : want_list)(compiler, node, sections[kind].what);
        for (size_t i = 0; i < count; i++) {
            const struct node *name = has_amounts ? node_key(node, i) : node->items[i];
            struct declaration *declared = declare(compiler, &compiler->code->objects,
                                                   want_new_name(compiler, name), name->at, role);
            if (has_amounts)
                declared->amount = want_number(compiler, node_value(node, i),
                                               role == IS_VAR ? INT64_MIN : 0, INT64_MAX);
        }
    }
}

struct symbol *check_future_name(struct compiler *compiler, const struct node *node) {
    struct symbol *name = want_new_name(compiler, node);
    struct excerpt text = excerpt_of(name->bytes);
    if (name->roles & IS_SELF)
        complain_at(compiler->complaints, node->at,
                    "`self` is the running task, and names no other");
    else if (name->roles & (IS_COROUTINE | IS_EVENT))
        complain_at(compiler->complaints, node->at,
                    "`%s` is %s, and a future may not share its name", text.text,
                    roles_in_words(name->roles & (IS_COROUTINE | IS_EVENT)));
    else if (names_a_task(name->bytes))
        complain_at(compiler->complaints, node->at,
                    "a name cannot end in %s, under which a submitted task is reported",
                    TASK_SUFFIX);
    return name;
}

static void declare_futures(struct compiler *compiler, const struct node *futures) {
    size_t count = want_mapping(compiler, futures, "`futures`");
    for (size_t i = 0; i < count; i++) {
        const struct node *key = node_key(futures, i);
        const struct node *value = node_value(futures, i);
        struct declaration *declared =
            declare(compiler, &compiler->code->futures, check_future_name(compiler, key), key->at,
                    IS_DECLARED_FUTURE);
        declared->slot = slot_to_write(compiler, declared->name, true);
        const struct symbol *owner = want_symbol(compiler, value, "a future's loop");
        declared->amount = owner->roles & IS_LOOP ? (int64_t)owner->loop : -1;
        if (value->kind != NODE_SCALAR || owner->roles & IS_LOOP ||
            strcmp(owner->bytes, "shared") == 0)
            continue;
        complain_at(compiler->complaints, value->at,
                    "a future belongs to a loop or is `shared`, and "
                    "`%s` is no loop",
                    excerpt_of(owner->bytes).text);
        struct spelling spelling = {.word = owner->bytes};
        spelling_consider(&spelling, "shared");
        spelling_suggest(&spelling, compiler->complaints);
        suggest_name(compiler, owner->bytes, IS_LOOP);
    }
}

void queue_coroutine(struct compiler *compiler, struct coroutine *coroutine) {
    *compiler->queue_end = coroutine;
    compiler->queue_end = &coroutine->queued;
}

static bool declare_coroutines(struct compiler *compiler, const struct node *root) {
    struct code *code = compiler->code;
    const struct node *all = node_get(root, "coroutines");
    code->coroutine_count = want_mapping(compiler, all, "`coroutines`");
    code->coroutines = compiler_alloc(compiler, code->coroutine_count, sizeof *code->coroutines);
    for (size_t i = 0; i < code->coroutine_count; i++) {
        struct symbol *name = want_new_name(compiler, node_key(all, i));
        name->roles |= IS_COROUTINE;
        name->coroutine = (uint32_t)i;
        code->coroutines[i] = (struct coroutine){.name = name->bytes,
                                                 .function = name->bytes,
                                                 .at = node_key(all, i)->at,
                                                 .body = node_value(all, i)};
        queue_coroutine(compiler, &code->coroutines[i]);
    }
    if (code->main_name->roles & IS_COROUTINE) {
        code->main.coroutine = &code->coroutines[code->main_name->coroutine];
        return true;
    }
    if (!compiler->complaints->errors) {
        complain_at(compiler->complaints, all ? all->at : root->at,
                    "a scenario needs `coroutines`, with one named `main`");
        suggest(compiler->complaints, "`main` is where a run starts");
    }
    return false;
}

static bool has_known_format(struct compiler *compiler, const struct node *format) {
    size_t errors = compiler->complaints->errors;
    if (format && want_number(compiler, format, 1, INT64_MAX) > SCENARIO_FORMAT) {
        complain_at(compiler->complaints, format->at,
                    "this file is of format %s, and subloop " SL_VERSION " reads only format %d",
                    excerpt_of(format->text).text, SCENARIO_FORMAT);
        suggest(compiler->complaints, "open it with a newer release");
    }
    return errors == compiler->complaints->errors;
}

static void read_settings(struct compiler *compiler, const struct node *root) {
    const struct node *about = node_get(root, "about");
    const struct node *workers = node_get(root, "workers");
    const struct node *jitter = node_get(root, "jitter");
    if (about && want_scalar(compiler, about, "`about`"))
        traps_warn(about, compiler->complaints);
    if (workers)
        compiler->code->workers = (unsigned)want_number(compiler, workers, 1, MAX_WORKERS);
    if (jitter && (compiler->code->jitter = want_duration(compiler, jitter)) == SL_FOREVER)
        complain_at(compiler->complaints, jitter->at, "`jitter` cannot be forever");
}

static void add_fixed_words(struct compiler *compiler) {
    struct code *code = compiler->code;
    code->main_name = symbols_add_string(&code->symbols, "main");
    symbols_add_string(&code->symbols, "self")->roles |= IS_SELF;
    symbols_add_string(&code->symbols, "now")->roles |= IS_LOCAL;
    for (int status = FIRST_ERROR; status < SL_OK; status++) {
        struct symbol *word = symbols_add_string(&code->symbols, sl_error_name(status));
        word->roles |= IS_RAISED;
        error_words_add(&code->error_words, word);
    }
    /* SL_OK has a place in the table, under a text that is no word. */
    error_words_add(&code->error_words, symbols_add_string(&code->symbols, "no error"));
    register_verbs(compiler);
}

static void check_thread_starts(struct compiler *compiler, const struct coroutine *coroutine) {
    const struct step *step = coroutine->task_step;
    for (const struct start *start = coroutine->starts; start && step; start = start->next) {
        if (!start->is_on_thread)
            continue;
        complain_at(compiler->complaints, (struct position){step->place.line, step->column},
                    "`%s` needs a task, but runs on a plain thread or an executor job",
                    step->place.text);
        suggest(compiler->complaints, "a thread waits with `block`, `result` and mutexes; to run "
                                      "this step, `submit` it to a loop");
        return;
    }
}

static void size_frames(struct compiler *compiler) {
    struct start *main = &compiler->code->main;
    main->next = main->coroutine->starts;
    for (const struct coroutine *each = compiler->queue; each; each = each->queued)
        for (struct start *start = each == main->coroutine ? main : each->starts; start;
             start = start->next)
            start->size_class =
                block_class_of(sizeof(struct frame) + each->slot_count * sizeof(union slot));
}

bool compile_scenario(struct compiler *compiler, const struct node *root) {
    if (root->kind != NODE_MAPPING) {
        complain_at(compiler->complaints, root->at,
                    "a scenario is a mapping with `coroutines`, not a %s",
                    root->kind == NODE_LIST ? "list" : "text");
        if (root->kind == NODE_SCALAR)
            traps_suggest_for_text(root->text, compiler->complaints);
        return false;
    }
    if (!has_known_format(compiler, node_get(root, "format")))
        return false;
    compiler->queue_end = &compiler->queue;
    add_fixed_words(compiler);
    want_keys(compiler, root, scenario_keys, "at the top of the file");
    read_settings(compiler, root);
    declare_loops(compiler, node_get(root, "loops"));
    declare_objects(compiler, root);
    if (!declare_coroutines(compiler, root))
        return false;
    compiler->coroutine = compiler->code->main.coroutine;
    declare_futures(compiler, node_get(root, "futures"));
    for (const struct coroutine *each = compiler->queue; each; each = each->queued)
        survey_names(compiler, each->body);
    for (struct coroutine *each = compiler->queue; each; each = each->queued)
        compile_coroutine(compiler, each);
    for (const struct coroutine *each = compiler->queue; each; each = each->queued)
        check_thread_starts(compiler, each);
    caution_of_doubts(compiler);
    link_slots(compiler);
    size_frames(compiler);
    return true;
}

void compiler_free(struct compiler *compiler) {
    arena_free(&compiler->slot_keys.arena);
    free(compiler->variables);
    free(compiler->reads);
}
