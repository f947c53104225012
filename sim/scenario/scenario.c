/* Loads a scenario, and presents it as a subject. */
#include <stdlib.h>

#include "scenario/loaded.h"
#include "scenario/outcome.h"
#include "seam/random.h"
#include "util/text.h"

/* In real time, for a thread to be woken on a busy machine. */
#define REAL_LATENESS SL_MILLISECONDS(15)

static struct scenario *scenario_of(struct subject *subject) {
    return CONTAINER_OF(subject, struct scenario, subject);
}

static void prepare(struct subject *subject, struct program *program, bool real_threads) {
    struct scenario *scenario = scenario_of(subject);
    run_prepare(&scenario->run, subject, program, real_threads);
    if (real_threads)
        program->options.time_scale = scenario->time_scale;
}

static sl_duration lateness_allowed(const struct scenario *scenario) {
    if (!scenario->run.is_threaded && !scenario->real_timing)
        return -1;
    double lateness = (double)REAL_LATENESS / scenario->time_scale;
    return lateness < (double)(SL_FOREVER / 2) ? (sl_duration)lateness : SL_FOREVER;
}

static void conclude(struct subject *subject, struct sim_ending ending, bool cancel_injected,
                     struct conclusion *conclusion) {
    struct scenario *scenario = scenario_of(subject);
    struct run *run = &scenario->run;
    scenario->halted = ending.halted;
    conclusion->outcome = outcome_settle(run, ending.halted);
    conclusion->file_error = run->file_error;
    if (run->assertion_failed)
        conclusion->findings |= FINDING_BIT(FINDING_ASSERTION);
    scenario->was_judged = !cancel_injected && ending.halted != SL_EHALTED;
    scenario->expectation.lateness = lateness_allowed(scenario);
    if (scenario->was_judged)
        conclusion->broken_rule =
            expectation_judge(&scenario->expectation, run, ending.halted, conclusion->outcome);
}

static json_t *latest_outcome(struct subject *subject) {
    const struct scenario *scenario = scenario_of(subject);
    return outcome_json(&scenario->run, scenario->halted);
}

static void explain_broken_rules(struct subject *subject, FILE *out) {
    const struct scenario *scenario = scenario_of(subject);
    if (scenario->was_judged)
        expectation_explain(&scenario->expectation, &scenario->run, scenario->halted, out);
}

static const char *error_name(struct subject *subject, int status) {
    const struct symbol *word = run_error_word(&scenario_of(subject)->run, status);
    return word && status != SL_OK ? word->bytes : sl_error_name(status);
}

static size_t explain_unmet(struct subject *subject, FILE *out) {
    return expectation_explain_unmet(&scenario_of(subject)->expectation, subject->name,
                                     subject->counters, out);
}

static void make_subject(struct scenario *scenario) {
    struct subject *subject = &scenario->subject;
    struct code *code = &scenario->code;
    subject->name = code->file;
    subject->settings.jitter = code->jitter;
    subject->values = VALUES_ARE_NUMBERS;
    subject->prepare = prepare;
    subject->conclude = conclude;
    subject->outcome_json = latest_outcome;
    subject->explain_broken_rules = explain_broken_rules;
    subject->error_name = error_name;
    subject->explain_unmet = explain_unmet;
    subject->counter_count = code->counter_count;
    subject->counters = arena_zeroed(&code->arena, code->counter_count, sizeof(uint64_t));
    run_init(&scenario->run, code);
}

static void compile(struct scenario *scenario, struct complaints *complaints) {
    const struct node *root = scenario->document.root;
    struct compiler compiler = {.code = &scenario->code, .complaints = complaints};
    scenario->code.file =
        arena_string(&scenario->code.arena, complaints->file, strlen(complaints->file));
    if (compile_scenario(&compiler, root))
        compile_expect(&compiler, node_get(root, "expect"), &scenario->expectation,
                       &scenario->subject);
    compiler_free(&compiler);
}

/* Takes `source`. */
static struct scenario *scenario_from(struct source source, struct complaints *complaints) {
    size_t first_diagnostic = complaints->diagnostics->count;
    if (complaints->errors || !source_decode(&source, complaints)) {
        free(source.bytes);
        return NULL;
    }
    struct scenario *scenario = must_alloc(1, sizeof *scenario);
    if (document_read(&scenario->document, source, complaints))
        compile(scenario, complaints);
    complaints_sort(complaints, first_diagnostic);
    if (complaints->errors) {
        scenario_free(scenario);
        return NULL;
    }
    const struct node *schedule = node_get(scenario->document.root, "schedule");
    scenario->schedule = schedule ? node_json(schedule) : NULL;
    scenario->time_scale = 1;
    make_subject(scenario);
    return scenario;
}

struct scenario *scenario_load(const char *path, struct diagnostics *diagnostics) {
    struct complaints complaints = {.file = path, .diagnostics = diagnostics};
    struct source source;
    source_read(&source, &complaints);
    return scenario_from(source, &complaints);
}

struct scenario *scenario_parse(const char *name, const void *bytes, size_t length,
                                struct diagnostics *diagnostics) {
    struct complaints complaints = {.file = name, .diagnostics = diagnostics};
    struct source source = {must_alloc(length + 1, 1), length};
    memcpy(source.bytes, bytes, length);
    return scenario_from(source, &complaints);
}

void scenario_free(struct scenario *scenario) {
    if (!scenario)
        return;
    if (scenario->run.code)
        run_free(&scenario->run);
    json_decref(scenario->schedule);
    code_free(&scenario->code);
    document_free(&scenario->document);
    free(scenario);
}

struct subject *scenario_subject(struct scenario *scenario) {
    return &scenario->subject;
}

void scenario_set_time_scale(struct scenario *scenario, double time_scale) {
    scenario->time_scale = time_scale > 0 ? time_scale : 1;
}

void scenario_set_real_timing(struct scenario *scenario, bool real_timing) {
    scenario->real_timing = real_timing;
}

json_t *scenario_schedule(const struct scenario *scenario) {
    return scenario->schedule;
}

static unsigned line_of(const struct node *node, const json_t *json, const json_t *wanted) {
    unsigned line = json == wanted ? node->at.line : 0;
    for (size_t i = 0; json && node->kind != NODE_SCALAR && i < node->count && !line; i++)
        line = node->kind == NODE_LIST
                   ? line_of(node->items[i], json_array_get(json, i), wanted)
                   : line_of(node_value(node, i), json_object_get(json, node_key(node, i)->text),
                             wanted);
    return line;
}

unsigned scenario_schedule_line(const struct scenario *scenario, const json_t *value) {
    const struct node *schedule = node_get(scenario->document.root, "schedule");
    return schedule && value ? line_of(schedule, scenario->schedule, value) : 0;
}

static bool is_among(const char *key, const char *const *keys) {
    while (keys && *keys && strcmp(key, *keys) != 0)
        keys++;
    return keys && *keys;
}

uint64_t node_hash(const struct node *node, const char *const *skipped) {
    if (node->kind == NODE_SCALAR)
        return hash_bytes(0, node->text, node->count);
    uint64_t hash = node->kind;
    for (size_t i = 0; i < node->count; i++) {
        if (node->kind == NODE_LIST)
            hash = hash_word(hash, node_hash(node->items[i], NULL));
        else if (!is_among(node_key(node, i)->text, skipped))
            hash = hash_word(hash_word(hash, node_hash(node_key(node, i), NULL)),
                             node_hash(node_value(node, i), NULL));
    }
    return hash;
}

uint64_t scenario_fingerprint(const struct scenario *scenario) {
    static const char *const skipped[] = {"schedule", "about", "format", NULL};
    return node_hash(scenario->document.root, skipped);
}
