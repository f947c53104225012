#include "search/schedule_parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/draft.h"
#include "util/memory.h"

enum {
    ENTRIES_A_STEP = 6 /* keeps a step on one line */
};

struct schedule *schedule_new(void) {
    struct schedule *schedule = must_alloc(1, sizeof *schedule);
    schedule->threads = must_have(json_array());
    return schedule;
}

void schedule_free(struct schedule *schedule) {
    if (!schedule)
        return;
    json_decref(schedule->threads);
    free(schedule->entries);
    free(schedule);
}

static void start_step(struct schedule *schedule, const char *thread) {
    json_array_append_new(schedule->threads, must_have(json_string(thread)));
}

static void add_entry(struct schedule *schedule, struct move move, uint64_t repeats) {
    schedule->entries = must_grow(schedule->entries, &schedule->capacity, schedule->count + 1,
                                  sizeof *schedule->entries);
    schedule->entries[schedule->count++] =
        (struct schedule_entry){move, repeats, json_array_size(schedule->threads) - 1};
}

const char *schedule_thread(const struct schedule *schedule, const struct schedule_entry *entry) {
    return json_string_value(json_array_get(schedule->threads, entry->step));
}

void schedule_append(struct schedule *schedule, const char *thread, struct move move) {
    struct schedule_entry *last = schedule->count ? &schedule->entries[schedule->count - 1] : NULL;
    bool same_thread = last && strcmp(schedule_thread(schedule, last), thread) == 0;
    if (same_thread && last->move.verb == move.verb && last->move.value == move.value) {
        last->repeats++;
        return;
    }
    if (!same_thread ||
        (schedule->count >= ENTRIES_A_STEP && last[1 - ENTRIES_A_STEP].step == last->step))
        start_step(schedule, thread);
    add_entry(schedule, move, 1);
}

bool schedule_injects_cancel(const struct schedule *schedule) {
    for (size_t i = 0; i < schedule->count; i++)
        if (schedule->entries[i].move.verb == VERB_CANCEL)
            return true;
    return false;
}

bool schedule_json_is_recording(const json_t *json) {
    return json_object_get(json, "recording");
}

/* Writes the step that starts at entry *next, and moves that past it. */
static json_t *step_to_json(const struct schedule *schedule, size_t *next, size_t count) {
    const struct schedule_entry *first = &schedule->entries[*next];
    struct draft draft;
    FILE *out = draft_begin(&draft);
    for (const struct schedule_entry *entry = first; *next < count && entry->step == first->step;
         entry++, ++*next)
        fprintf(out, "%s%s", entry == first ? "" : ", ",
                move_text(entry->move, entry->repeats).text);
    char *text = draft_end(&draft);
    json_t *step = must_have(json_pack("{ss}", schedule_thread(schedule, first), text));
    free(text);
    return step;
}

json_t *schedule_start_to_json(const struct schedule *schedule, size_t count) {
    json_t *steps = must_have(json_array());
    for (size_t next = 0; next < count;)
        json_array_append_new(steps, step_to_json(schedule, &next, count));
    json_t *json = must_have(json_pack("{siso}", "format", SCHEDULE_FORMAT, "steps", steps));
    if (schedule->rest == REST_PLAIN)
        json_object_set_new(json, "rest", must_have(json_string("plain")));
    else if (schedule->rest == REST_CHECKED || count < schedule->count)
        json_object_set_new(json, "rest",
                            must_have(json_sprintf("plain to %" PRIu64 " check %08" PRIx32,
                                                   schedule->sum.count, schedule->sum.check)));
    return json;
}

json_t *schedule_to_json(const struct schedule *schedule) {
    return schedule_start_to_json(schedule, schedule->count);
}

/* Each reader below returns NULL, or a new message. */

static char *read_format(const json_t *format) {
    json_int_t number = json_integer_value(format);
    const char *text = json_string_value(format);
    if (text && !text[strspn(text, "0123456789")])
        number = strtoll(text, NULL, 10);
    if (number > SCHEDULE_FORMAT)
        return must_format("the schedule has format %lld, which is newer than this release's "
                           "format %d",
                           number, SCHEDULE_FORMAT);
    return number == SCHEDULE_FORMAT
               ? NULL
               : must_format("a schedule needs `format: %d`", SCHEDULE_FORMAT);
}

static char *read_keys(json_t *json) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (json, key, value)
        if (strcmp(key, "format") != 0 && strcmp(key, "steps") != 0 && strcmp(key, "rest") != 0)
            return must_format("a schedule has `format`, `steps` and `rest`, but no `%s`", key);
    return NULL;
}

static char *read_step(struct schedule *schedule, json_t *step, size_t number) {
    void *pair = json_object_size(step) == 1 ? json_object_iter(step) : NULL;
    const char *moves = json_string_value(json_object_iter_value(pair));
    if (!moves)
        return must_format("step %zu of the schedule should be one thread and its moves, such as "
                           "`main: take, post`",
                           number);
    start_step(schedule, json_object_iter_key(pair));
    char *copy = must_copy(moves);
    char *error = NULL;
    for (char *rest = copy; rest && !error;) {
        char *item = strsep(&rest, ",");
        item += strspn(item, " ");
        int length = (int)strnlen(item, sizeof(struct move_text));
        struct move move;
        uint64_t repeats = 0;
        const char *fault = move_parse(item, &move, &repeats);
        if (fault)
            error = must_format("step %zu of the schedule has `%.*s`: %s", number, length,
                                moves + (item - copy), fault);
        else
            add_entry(schedule, move, repeats);
    }
    free(copy);
    return error;
}

static char *read_steps(struct schedule *schedule, const json_t *steps) {
    if (!json_is_array(steps))
        return must_copy("a schedule needs a list of `steps`");
    char *error = NULL;
    for (size_t i = 0; i < json_array_size(steps) && !error; i++)
        error = read_step(schedule, json_array_get(steps, i), i + 1);
    schedule->needed = schedule->count;
    return error;
}

static char *read_rest(struct schedule *schedule, const json_t *rest) {
    if (!rest)
        return NULL;
    const char *text = json_is_string(rest) ? json_string_value(rest) : "";
    char count[20];
    char check[9];
    int length = 0;
    if (strcmp(text, "plain") == 0) {
        schedule->rest = REST_PLAIN;
        return NULL;
    }
    if (sscanf(text, "plain to %19[0-9] check %8[0-9a-f]%n", count, check, &length) != 2 ||
        text[length])
        return must_copy("the `rest` of a schedule is `plain`, or such as "
                         "`plain to 120 check 89abcdef`");
    schedule->rest = REST_CHECKED;
    schedule->sum.count = strtoull(count, NULL, 10);
    schedule->sum.check = (uint32_t)strtoul(check, NULL, 16);
    return NULL;
}

struct schedule *schedule_from_json(const json_t *json, char **error) {
    struct schedule *schedule = schedule_new();
    *error = json_is_object(json) ? read_format(json_object_get(json, "format"))
                                  : must_copy("a schedule is a mapping with `format` and `steps`");
    if (!*error)
        *error = read_keys((json_t *)json); /* Jansson has no iterator over a const object */
    if (!*error)
        *error = read_steps(schedule, json_object_get(json, "steps"));
    if (!*error)
        *error = read_rest(schedule, json_object_get(json, "rest"));
    if (!*error)
        return schedule;
    schedule_free(schedule);
    return NULL;
}
