/* Compiles `expect`. */
#include "scenario/expect.h"

#include "scenario/outcome.h"
#include "scenario/traps.h"

const char *const expect_keys[] = {"always", "never", "sometimes", "outcomes", "findings", NULL};
const char *const match_keys[] = {"states", "log", "logged", "at", "vars", "end", NULL};

/* A match as it is put together. */
struct builder {
    struct compiler *compiler;
    struct expectation *expectation;
    const struct part **end;
};

static struct part *add_part(struct builder *builder, enum part_kind kind, struct position at,
                             struct symbol *name) {
    struct part *part = compiler_alloc(builder->compiler, 1, sizeof *part);
    *part = (struct part){.kind = kind, .at = at, .name = name};
    *builder->end = part;
    builder->end = &part->next;
    builder->expectation->reads_times |= kind == PART_AT;
    builder->expectation->reads_vars |= kind == PART_VAR;
    if (kind != PART_LOG && name && !name->watch)
        name->watch = ++builder->expectation->watch_count;
    return part;
}

static bool read_pattern(struct compiler *compiler, struct span text, struct state_pattern *out) {
    struct span first = span_next_word(&text);
    struct span second = span_next_word(&text);
    if (span_next_word(&text).start != text.end)
        return false;
    *out = (struct state_pattern){.ended = true, .is_bare = second.start == second.end};
    if (span_is(first, "ok")) {
        struct meaning value = meaning_of(second);
        out->value = out->is_bare ? 0 : value.low;
        return out->is_bare || !meaning_as_number(&value);
    }
    if (span_is(first, "error")) {
        struct symbol *word = symbols_add(&compiler->code->symbols, second.start,
                                          (size_t)(second.end - second.start));
        out->status =
            out->is_bare ? SL_ETIMEOUT : error_words_add(&compiler->code->error_words, word);
        return out->status != SL_ECANCELED;
    }
    bool is_alone = out->is_bare;
    out->is_bare = false;
    out->ended = span_is(first, "cancelled");
    out->status = out->ended ? SL_ECANCELED : SL_OK;
    return is_alone && (out->ended || span_is(first, "pending"));
}

static void read_patterns(struct compiler *compiler, const struct node *node, struct part *part) {
    if (!want_scalar(compiler, node, "a state"))
        return;
    part->written = node->text;
    part->count = 1;
    for (const char *at = node->text; (at = strchr(at, ',')); at++)
        part->count++;
    struct state_pattern *patterns = compiler_alloc(compiler, part->count, sizeof *patterns);
    size_t front = 0;
    size_t back = part->count;
    part->patterns = patterns;
    for (const char *start = node->text; front < back; start = strchrnul(start, ',') + 1) {
        struct state_pattern pattern;
        if (!read_pattern(compiler, (struct span){start, strchrnul(start, ',')}, &pattern)) {
            complain_at(compiler->complaints, node->at, "`%s` is not a state",
                        excerpt_of(node->text).text);
            suggest(compiler->complaints, "the states are `pending`, `ok`, `ok N`, `cancelled`, "
                                          "`error` and `error WORD`");
            return;
        }
        patterns[pattern.is_bare ? --back : front++] = pattern;
    }
}

static void add_state(struct builder *builder, const struct node *key, const struct node *value) {
    struct compiler *compiler = builder->compiler;
    bool is_task = names_a_task(key->text);
    struct symbol *name = symbols_add(&compiler->code->symbols, key->text,
                                      key->count - (is_task ? strlen(TASK_SUFFIX) : 0));
    if ((name != compiler->code->main_name || is_task) && !may_name_future(compiler, name))
        complain_of_name(compiler, key->at, name, IS_FUTURE);
    struct part *part = add_part(builder, PART_STATE, key->at, name);
    part->is_task = is_task;
    read_patterns(compiler, value, part);
}

static struct symbol *want_line(struct compiler *compiler, const struct node *node) {
    struct symbol *line = want_symbol(compiler, node, "a log line");
    if (node->kind != NODE_SCALAR)
        return line;
    traps_warn(node, compiler->complaints);
    if (!compiler->complaints->errors && !(line->roles & IS_LOGGED) &&
        !has_prefix_in_role(compiler, symbol_span(line), IS_LOGGED_PREFIX)) {
        caution_at(compiler->complaints, node->at, "no step logs `%s`",
                   excerpt_of(line->bytes).text);
        suggest_name(compiler, line->bytes, IS_LOGGED);
        if (node->traps & TRAP_COMMA)
            suggest(compiler->complaints,
                    "between brackets, put a line that has a comma in quotes");
    }
    return line;
}

static void add_log(struct builder *builder, const struct node *key, const struct node *value) {
    struct compiler *compiler = builder->compiler;
    struct symbol *thread = want_symbol(compiler, key, "a thread");
    if (!(thread->roles & IS_LOOP) && !may_name_future(compiler, thread)) {
        complain_at(compiler->complaints, key->at,
                    "`%s` is neither a loop nor the `as` of a thread", excerpt_of(key->text).text);
        suggest_name(compiler, key->text, IS_LOOP | IS_GIVEN_NAME);
    }
    struct part *part = add_part(builder, PART_LOG, key->at, thread);
    part->count = want_list(compiler, value, "a thread's log");
    part->lines = compiler_alloc(compiler, part->count, sizeof *part->lines);
    for (size_t i = 0; i < part->count; i++)
        part->lines[i] = want_line(compiler, value->items[i]);
}

static void add_time(struct builder *builder, const struct node *key, const struct node *value) {
    struct part *part = add_part(builder, PART_AT, key->at, want_line(builder->compiler, key));
    part->number = want_duration(builder->compiler, value);
}

static void add_var(struct builder *builder, const struct node *key, const struct node *value) {
    struct symbol *name = want_symbol(builder->compiler, key, "a variable");
    if (!(name->roles & IS_VAR))
        complain_of_name(builder->compiler, key->at, name, IS_VAR);
    add_part(builder, PART_VAR, key->at, name)->number =
        want_number(builder->compiler, value, INT64_MIN, INT64_MAX);
}

static void add_end(struct builder *builder, const struct node *node) {
    static const int endings[] = {SL_OK, SL_EDEADLOCK, SL_ELIVELOCK};
    if (!node || !want_scalar(builder->compiler, node, "`end`"))
        return;
    struct part *part = add_part(builder, PART_END, node->at, NULL);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (strcmp(node->text, outcome_end(endings[i])) == 0) {
            part->number = endings[i];
            return;
        }
    }
    complain_at(builder->compiler->complaints, node->at,
                "`end` is `done`, `deadlock` or `livelock`, not `%s`", excerpt_of(node->text).text);
}

static void add_pairs(struct builder *builder, const struct node *mapping, const char *what,
                      void (*add)(struct builder *, const struct node *, const struct node *)) {
    size_t count = want_mapping(builder->compiler, mapping, what);
    for (size_t i = 0; i < count; i++)
        add(builder, node_key(mapping, i), node_value(mapping, i));
}

static void add_rule(struct compiler *compiler, struct expectation *expectation,
                     enum rule_kind kind, const struct node *match) {
    struct rule *rule = &expectation->rules[expectation->rule_count++];
    struct builder builder = {compiler, expectation, &rule->parts};
    rule->kind = kind;
    rule->at = match->at;
    if (kind == RULE_SOMETIMES)
        rule->counter = compiler->code->counter_count++;
    if (node_is_null(match))
        complain_at(compiler->complaints, match->at, "this match is empty");
    want_mapping(compiler, match, "a match");
    want_keys(compiler, match, match_keys, "in a match");
    add_end(&builder, node_get(match, "end"));
    add_pairs(&builder, node_get(match, "states"), "`states`", add_state);
    add_pairs(&builder, node_get(match, "log"), "`log`", add_log);
    const struct node *logged = node_get(match, "logged");
    size_t count = want_list(compiler, logged, "`logged`");
    for (size_t i = 0; i < count; i++)
        add_part(&builder, PART_LOGGED, logged->items[i]->at,
                 want_line(compiler, logged->items[i]));
    add_pairs(&builder, node_get(match, "at"), "`at`", add_time);
    add_pairs(&builder, node_get(match, "vars"), "`vars`", add_var);
}

static finding_set read_findings(struct compiler *compiler, const struct node *list) {
    finding_set findings = 0;
    size_t count = want_list(compiler, list, "`findings`");
    for (size_t i = 0; i < count; i++) {
        const struct node *node = list->items[i];
        enum finding finding = 0;
        if (!want_scalar(compiler, node, "a finding"))
            continue;
        if (finding_from_name(node->text, &finding)) {
            findings |= FINDING_BIT(finding);
            continue;
        }
        complain_at(compiler->complaints, node->at, "`%s` is not a kind of finding",
                    excerpt_of(node->text).text);
        struct spelling spelling = {.word = node->text};
        for (finding = 0; finding < FINDING_KINDS; finding++)
            spelling_consider(&spelling, finding_name(finding));
        spelling_suggest(&spelling, compiler->complaints);
    }
    return findings;
}

void compile_expect(struct compiler *compiler, const struct node *node,
                    struct expectation *expectation, struct subject *subject) {
    if (!want_mapping(compiler, node, "`expect`"))
        return;
    want_keys(compiler, node, expect_keys, "in `expect`");
    const struct node *always = node_get(node, "always");
    const struct node *never = node_get(node, "never");
    const struct node *sometimes = node_get(node, "sometimes");
    const struct node *outcomes = node_get(node, "outcomes");
    size_t never_count = want_list(compiler, never, "`never`");
    size_t sometimes_count = want_list(compiler, sometimes, "`sometimes`");
    expectation->rules =
        compiler_alloc(compiler, 1 + never_count + sometimes_count, sizeof *expectation->rules);
    if (always)
        add_rule(compiler, expectation, RULE_ALWAYS, always);
    for (size_t i = 0; i < never_count; i++)
        add_rule(compiler, expectation, RULE_NEVER, never->items[i]);
    for (size_t i = 0; i < sometimes_count; i++)
        add_rule(compiler, expectation, RULE_SOMETIMES, sometimes->items[i]);
    expectation->watches =
        compiler_alloc(compiler, expectation->watch_count + 1, sizeof *expectation->watches);
    subject->counts_outcomes = outcomes;
    if (outcomes)
        subject->expected_outcomes = (size_t)want_number(compiler, outcomes, 1, INT64_MAX);
    subject->expected_findings = read_findings(compiler, node_get(node, "findings"));
}
