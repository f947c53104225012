/* Reads a step's verb and options, and links the steps that verbs make. */
#include "scenario/compiler.h"
#include "scenario/run.h"
#include "scenario/traps.h"

const struct verb *const verb_lists[] = {control_verbs, scope_verbs, work_verbs,
                                         future_verbs,  sync_verbs,  NULL};

/* A verb's symbol is marked with its list and its place there. */
enum {
    VERBS_PER_LIST = 256
};

void register_verbs(struct compiler *compiler) {
    for (uint32_t list = 0; verb_lists[list]; list++)
        for (uint32_t i = 0; verb_lists[list][i].name; i++)
            symbols_add_string(&compiler->code->symbols, verb_lists[list][i].name)->mark =
                (list + 1) * VERBS_PER_LIST + i;
}

static const struct verb *verb_named(const struct compiler *compiler, const struct node *key) {
    const struct symbol *symbol = symbols_find(&compiler->code->symbols, key->text, key->count);
    if (!symbol || !symbol->mark)
        return NULL;
    return &verb_lists[symbol->mark / VERBS_PER_LIST - 1][symbol->mark % VERBS_PER_LIST];
}

/* Its required options and then the others, until NULL. */
static const char *option_at(const struct verb *verb, size_t index) {
    size_t required = 0;
    while (verb->required[required])
        required++;
    return index < required ? verb->required[index] : verb->optional[index - required];
}

static bool takes_option(const struct verb *verb, const char *name) {
    for (size_t i = 0; option_at(verb, i); i++)
        if (strcmp(option_at(verb, i), name) == 0)
            return true;
    return false;
}

/* ---- Complaints ---- */

static void suggest_verb(struct compiler *compiler, const struct node *mapping) {
    const char *first = node_key(mapping, 0)->text;
    struct spelling best = {0};
    bool only_options = true;
    for (size_t i = 0; i < mapping->count && !best.closest; i++) {
        struct spelling spelling = {.word = node_key(mapping, i)->text};
        bool is_option = false;
        for (size_t list = 0; verb_lists[list]; list++) {
            for (const struct verb *verb = verb_lists[list]; verb->name; verb++) {
                spelling_consider(&spelling, verb->name);
                is_option |= takes_option(verb, spelling.word);
            }
        }
        only_options &= is_option;
        best = is_option ? best : spelling;
    }
    if (only_options)
        suggest(compiler->complaints,
                "`%s` is an option: put it into the step of its verb, with no dash of its own, "
                "and between brackets write {verb: value, %s: value}",
                first, first);
    traps_suggest_for_text(first, compiler->complaints);
    spelling_suggest(&best, compiler->complaints);
}

static void complain_of_option(struct compiler *compiler, const struct written *written,
                               size_t index) {
    const struct verb *verb = written->verb;
    const struct node *key = node_key(written->mapping, index);
    struct complaints *complaints = compiler->complaints;
    if (verb_named(compiler, key)) {
        complain_at(complaints, key->at, "this step has two verbs, `%s` and `%s`", verb->name,
                    key->text);
        if (strcmp(key->text, "timeout") == 0 && takes_option(verb, "within"))
            suggest(complaints, "the limit of `%s` is `within`", verb->name);
        suggest(complaints, "start each step with a dash, or give it braces of its own");
        return;
    }
    complain_at(complaints, key->at, "`%s` takes no option `%s`", verb->name,
                excerpt_of(key->text).text);
    if (index && node_is_null(node_value(written->mapping, index)) &&
        node_value(written->mapping, index - 1)->traps & TRAP_COMMA)
        suggest(complaints, "between braces, put a text that has a comma in quotes");
    traps_suggest_for_text(key->text, complaints);
    struct spelling spelling = {.word = key->text};
    char list[80] = "";
    for (size_t i = 0; option_at(verb, i); i++) {
        spelling_consider(&spelling, option_at(verb, i));
        size_t length = strlen(list);
        snprintf(list + length, sizeof list - length, "%s%s", i ? ", " : "", option_at(verb, i));
    }
    spelling_suggest(&spelling, complaints);
    suggest(complaints, "it takes %s", *list ? list : "none");
}

static void complain_of_step(struct compiler *compiler, const struct node *node,
                             const struct node *before) {
    struct complaints *complaints = compiler->complaints;
    if (node->kind == NODE_MAPPING && node->count) {
        complain_at(complaints, node->at, "this step has no verb: `%s` is not one",
                    excerpt_of(node_key(node, 0)->text).text);
        if (complaints->latest_is_open)
            suggest_verb(compiler, node);
    } else if (node->kind == NODE_SCALAR && node->count) {
        complain_at(complaints, node->at,
                    "a step is a verb and its value, such as `sleep: 1s`, not the "
                    "text `%s`",
                    excerpt_of(node->text).text);
        if (before && before->kind == NODE_MAPPING && before->count &&
            node_value(before, before->count - 1)->traps & TRAP_COMMA)
            suggest(complaints, "between brackets, put a text that has a comma in quotes");
        traps_suggest_for_text(node->text, complaints);
    } else {
        complain_at(complaints, node->at,
                    "a step is a verb and its value, such as `sleep: 1s`, not %s",
                    node->kind == NODE_LIST ? "a list" : "empty");
    }
}

static bool has_right_options(struct compiler *compiler, const struct written *written) {
    const struct verb *verb = written->verb;
    size_t errors = compiler->complaints->errors;
    for (size_t i = 0; i < written->mapping->count; i++) {
        const char *key = node_key(written->mapping, i)->text;
        if (strcmp(key, verb->name) != 0 && !takes_option(verb, key))
            complain_of_option(compiler, written, i);
    }
    for (const char *const *name = verb->required; *name && errors == compiler->complaints->errors;
         name++) {
        if (option_of(written, *name))
            continue;
        complain_at(compiler->complaints, written->mapping->at, "`%s` needs the option `%s`",
                    verb->name, *name);
        suggest(compiler->complaints, "write {%s: ..., %s: ...}, or line `%s` up under `%s`",
                verb->name, *name, *name, verb->name);
    }
    return errors == compiler->complaints->errors;
}

/* ---- Steps as written ---- */

/* "sleep: 1s", "wait: [calc, job*]", or only the verb if its value is more steps. */
static const char *describe(struct compiler *compiler, const struct written *written) {
    const struct node *value = written->value;
    bool is_flat = value->kind == NODE_LIST && value->height == 1;
    if (value->kind != NODE_SCALAR && !is_flat)
        return written->verb->name;
    char text[2 * sizeof(struct excerpt)];
    size_t length = (size_t)snprintf(text, sizeof text, "%s: %s", written->verb->name,
                                     is_flat ? "[" : value->text);
    for (size_t i = 0; is_flat && i <= value->count && length < sizeof text; i++) {
        bool is_item = i < value->count;
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%s",
                                   i && is_item ? ", " : "", is_item ? value->items[i]->text : "]");
    }
    struct excerpt kept = excerpt_of(text);
    return arena_string(&compiler->code->arena, kept.text, strlen(kept.text));
}

static void compile_step(struct compiler *compiler, const struct node *node,
                         const struct node *before) {
    struct written written = {.mapping = node};
    for (size_t i = 0; node->kind == NODE_MAPPING && i < node->count && !written.verb; i++) {
        const struct node *key = node_key(node, i);
        written.verb = verb_named(compiler, key);
        written.value = node_value(node, i);
        written.place.line = key->at.line;
        written.column = key->at.column;
    }
    if (!written.verb) {
        complain_of_step(compiler, node, before);
        return;
    }
    if (!has_right_options(compiler, &written))
        return;
    written.place.file = compiler->code->file;
    written.place.function = compiler->coroutine->function;
    written.place.text = describe(compiler, &written);
    written.verb->compile(compiler, &written);
    compiler->last_place = written.place;
}

void compile_steps(struct compiler *compiler, const struct node *steps) {
    size_t count = want_list(compiler, steps, "steps");
    for (size_t i = 0; i < count; i++)
        compile_step(compiler, steps->items[i], i ? steps->items[i - 1] : NULL);
}

void compile_optional_steps(struct compiler *compiler, const struct node *steps) {
    compiler->conditions++;
    compile_steps(compiler, steps);
    compiler->conditions--;
}

void compile_scope(struct compiler *compiler, const struct node *steps, struct step *handler) {
    compiler->handler = handler;
    compile_steps(compiler, steps);
    compiler->handler = handler->handler;
    step_append(compiler, handler);
}

static int act_end(struct frame *frame, const struct step *step) {
    (void)step;
    frame->result.number = 0;
    return RETURNING;
}

void compile_coroutine(struct compiler *compiler, struct coroutine *coroutine) {
    compiler->coroutine = coroutine;
    compiler->loose_ends = NULL;
    compiler->group = SLOT_NONE;
    compiler->may_have_left = false;
    compiler->last_place =
        (sl_place){compiler->code->file, coroutine->function, NULL, coroutine->at.line};
    add_loose_end(compiler, &coroutine->first);
    if (node_is_null(coroutine->body)) {
        complain_at(compiler->complaints, coroutine->at, "`%s` has no steps", coroutine->name);
        suggest(compiler->complaints, "indent its steps under it, or write [] for none");
    }
    compile_steps(compiler, coroutine->body);
    step_emit(compiler, &(struct written){.place = compiler->last_place, .has_step = true},
              act_end);
}

/* ---- Making and linking ---- */

void add_loose_end(struct compiler *compiler, const struct step **link) {
    struct loose_end *end = compiler_alloc(compiler, 1, sizeof *end);
    *end = (struct loose_end){link, compiler->loose_ends};
    compiler->loose_ends = end;
}

static void move_loose_ends(struct loose_end *from, struct loose_end **to) {
    for (struct loose_end *next; from; from = next) {
        next = from->next;
        from->next = *to;
        *to = from;
    }
}

void start_branch(struct compiler *compiler, const struct step **link, struct loose_end **later) {
    move_loose_ends(compiler->loose_ends, later);
    compiler->loose_ends = NULL;
    add_loose_end(compiler, link);
}

void join_branches(struct compiler *compiler, struct loose_end *later) {
    move_loose_ends(later, &compiler->loose_ends);
}

void tie_loose_ends(struct compiler *compiler, const struct step *to) {
    for (; compiler->loose_ends; compiler->loose_ends = compiler->loose_ends->next)
        *compiler->loose_ends->link = to;
}

void step_needs_task(struct compiler *compiler, const struct step *step) {
    struct coroutine *coroutine = compiler->coroutine;
    bool is_certain = !compiler->conditions && !compiler->may_have_left;
    if (!coroutine->task_step && (is_certain || coroutine->is_thread_body))
        coroutine->task_step = step;
}

struct step *step_new(struct compiler *compiler, struct written *written,
                      int (*act)(struct frame *frame, const struct step *step)) {
    struct code *code = compiler->code;
    struct step *step = compiler_alloc(compiler, 1, sizeof *step);
    step->act = act;
    step->handler = compiler->handler;
    step->counter = code->counter_count++;
    step->slot = step->into = SLOT_NONE;
    step->place = written->place;
    step->column = written->column;
    step->is_written = !written->has_step;
    step->older = code->newest_step;
    code->newest_step = step;
    if (step->is_written && written->verb->needs_task)
        step_needs_task(compiler, step);
    written->has_step = true;
    return step;
}

void step_append(struct compiler *compiler, struct step *step) {
    tie_loose_ends(compiler, step);
    add_loose_end(compiler, &step->next);
}

struct step *step_emit(struct compiler *compiler, struct written *written,
                       int (*act)(struct frame *frame, const struct step *step)) {
    struct step *step = step_new(compiler, written, act);
    step_append(compiler, step);
    return step;
}

void step_add_arms(struct compiler *compiler, struct step *step, size_t count) {
    step->first_arm = compiler->code->counter_count;
    step->arm_count = (uint32_t)count;
    compiler->code->counter_count += step->arm_count;
}

void compile_into(struct compiler *compiler, const struct written *written, struct step *step) {
    step->into = slot_of_local(compiler, option_of(written, "into"));
}

static int act_keep_count(struct frame *frame, const struct step *step) {
    keep_number(frame, step->slot, (int64_t)frame->count);
    return SL_OK;
}

void emit_keep_count(struct compiler *compiler, struct written *written, const char *option) {
    const struct node *local = option_of(written, option);
    if (local)
        step_emit(compiler, written, act_keep_count)->slot = slot_of_local(compiler, local);
}

static int act_count_timeout(struct frame *frame, const struct step *step) {
    take_arm(frame, step, frame->status == SL_ETIMEOUT);
    return frame->status;
}

void emit_timeout_arms(struct compiler *compiler, struct written *written, struct step *step) {
    struct step *after = step_emit(compiler, written, act_count_timeout);
    step_add_arms(compiler, after, 2);
    step->handler = after;
}
