#include "scenario/outcome.h"

#include <inttypes.h>
#include <stdlib.h>

#include "seam/random.h"
#include "util/memory.h"

const char *outcome_end(int halted) {
    if (halted == SL_OK)
        return "done";
    if (halted == SL_EDEADLOCK)
        return "deadlock";
    return halted == SL_ELIVELOCK ? "livelock" : "halted";
}

/* ---- Logs. A thread's name is marked with its place in run->logs; old marks do not check out. */

const struct lane *outcome_log(const struct run *run, const struct symbol *thread) {
    bool has_log = thread->mark < run->log_count && run->logs[thread->mark]->name == thread;
    return has_log ? run->logs[thread->mark] : NULL;
}

static int by_name_and_lines(const void *left, const void *right, void *run) {
    const struct lane *a = *(struct lane *const *)left;
    const struct lane *b = *(struct lane *const *)right;
    int order = strcmp(a->name->bytes, b->name->bytes);
    const struct log_line *a_line = line_at(run, a->first);
    const struct log_line *b_line = line_at(run, b->first);
    for (; !order && a_line && b_line;
         a_line = line_at(run, a_line->next), b_line = line_at(run, b_line->next))
        order = strcmp(a_line->text->bytes, b_line->text->bytes);
    return order ? order : (a_line != NULL) - (b_line != NULL);
}

static void join_logs_of_one_name(struct run *run) {
    qsort_r(run->logs, run->log_count, sizeof *run->logs, by_name_and_lines, run);
    size_t kept = 0;
    for (size_t i = 0; i < run->log_count; i++) {
        struct lane *lane = run->logs[i];
        if (!kept || run->logs[kept - 1]->name != lane->name) {
            lane->name->mark = (uint32_t)kept;
            run->logs[kept++] = lane;
            continue;
        }
        struct lane *joined = run->logs[kept - 1];
        run->lines[joined->last - 1].next = lane->first;
        for (uint32_t place = lane->first; place; place = run->lines[place - 1].next)
            joined->hash = log_hash_with(joined->hash, run->lines[place - 1].text);
        joined->last = lane->last;
        joined->count += lane->count;
    }
    run->log_count = kept;
}

static uint64_t hash_of_fate(const struct run *run, const struct fate *fate) {
    if (fate->status > SL_OK) /* the status of a computed word depends on the order of events */
        return run_error_word(run, fate->status)->hash;
    return (uint64_t)fate->value * 0x9e3779b97f4a7c15U + (uint64_t)(fate->status * 2 + fate->ended);
}

/* Logs and states have no order among themselves, so their hashes are summed. */
uint64_t outcome_settle(struct run *run, int halted) {
    for (uint32_t i = 0; i < run->log_count; i++) {
        struct symbol *name = run->logs[i]->name;
        if (name->mark < i && run->logs[name->mark]->name == name) {
            join_logs_of_one_name(run);
            break;
        }
        name->mark = i;
    }
    uint64_t hash = (uint64_t)halted;
    for (size_t i = 0; i < run->log_count; i++)
        hash += hash_word(run->logs[i]->name->hash, run->logs[i]->hash);
    for (const struct binding *binding = run->newest_binding; binding; binding = binding->older)
        for (size_t i = 0; i < COUNT_OF(binding->fates); i++)
            if (binding->fates[i].was_made)
                hash += hash_word(binding->name->hash + i, hash_of_fate(run, &binding->fates[i]));
    return hash;
}

/* ---- In words ---- */

static char *state_in_words(const struct run *run, const struct fate *fate) {
    if (!fate->ended)
        return must_copy("pending");
    if (fate->status == SL_ECANCELED)
        return must_copy("cancelled");
    if (fate->status == SL_OK)
        return fate->value ? must_format("ok %" PRId64, fate->value) : must_copy("ok");
    const struct symbol *word = run_error_word(run, fate->status);
    return must_format("error %s", word ? word->bytes : sl_error_name(fate->status));
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A new string from an array of them. */
static json_t *sorted_and_joined(const json_t *states) {
    size_t count = json_array_size(states);
    const char **texts = must_alloc(count, sizeof *texts);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        texts[i] = json_string_value(json_array_get(states, i));
        size += strlen(texts[i]) + strlen(", ");
    }
    qsort(texts, count, sizeof *texts, by_text);
    char *joined = must_alloc(size, 1);
    char *end = joined;
    for (size_t i = 0; i < count; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), texts[i]);
    json_t *json = must_have(json_string(joined));
    free(joined);
    free(texts);
    return json;
}

static void add_state(json_t *states, const struct run *run, const struct binding *binding,
                      bool is_task) {
    if (!binding->fates[is_task].was_made)
        return;
    char *name = must_format("%s%s", binding->name->bytes, is_task ? TASK_SUFFIX : "");
    char *state = state_in_words(run, &binding->fates[is_task]);
    if (!json_object_get(states, name))
        must_succeed(json_object_set_new(states, name, json_array()));
    must_succeed(json_array_append_new(json_object_get(states, name), json_string(state)));
    free(state);
    free(name);
}

json_t *outcome_states(const struct run *run) {
    const struct binding **oldest_first = must_alloc(run->binding_count, sizeof *oldest_first);
    size_t place = run->binding_count;
    for (const struct binding *binding = run->newest_binding; binding; binding = binding->older)
        oldest_first[--place] = binding;
    json_t *states = must_have(json_object());
    for (; place < run->binding_count; place++) {
        add_state(states, run, oldest_first[place], false);
        add_state(states, run, oldest_first[place], true);
    }
    free(oldest_first);
    for (void *each = json_object_iter(states); each; each = json_object_iter_next(states, each))
        json_object_iter_set_new(states, each, sorted_and_joined(json_object_iter_value(each)));
    return states;
}

json_t *outcome_json(const struct run *run, int halted) {
    json_t *logs = must_have(json_object());
    for (size_t i = 0; i < run->log_count; i++) {
        json_t *lines = json_array();
        must_succeed(json_object_set_new(logs, run->logs[i]->name->bytes, lines));
        for (const struct log_line *line = line_at(run, run->logs[i]->first); line;
             line = line_at(run, line->next))
            must_succeed(json_array_append_new(lines, json_string(line->text->bytes)));
    }
    return must_have(json_pack("{s:s, s:o, s:o}", "end", outcome_end(halted), "log", logs, "states",
                               outcome_states(run)));
}
