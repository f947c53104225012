/* Reading a recording back. Each reader returns NULL, or a new message. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "record/entries.h"
#include "util/memory.h"
#include "util/text.h"

/* 0 if it is no number. A scenario file gives every scalar as a string. */
static double number_in(const json_t *scalar) {
    if (!json_is_string(scalar))
        return json_number_value(scalar);
    json_t *parsed = json_loads(json_string_value(scalar), JSON_DECODE_ANY, NULL);
    double number = json_number_value(parsed);
    json_decref(parsed);
    return number;
}

static char *read_heading(struct recording *recording, const json_t *json) {
    double format = number_in(json_object_get(json, "format"));
    if (format > RECORDING_FORMAT)
        return must_format("the recording has format %.15g, which is newer than this release's "
                           "format %d",
                           format, RECORDING_FORMAT);
    if (format != RECORDING_FORMAT)
        return must_format("a recording needs `format: %d`", RECORDING_FORMAT);
    recording->time_scale = number_in(json_object_get(json, "time_scale"));
    if (json_object_size(json) != 4 || !json_is_array(json_object_get(json, "threads")) ||
        !json_is_array(json_object_get(json, "recording")) || recording->time_scale <= 0)
        return must_copy("a recording has `format`, a `time_scale` above 0, the lists `threads` "
                         "and `recording`, and nothing else");
    return NULL;
}

/* Of a mapping from one text to another. NULL for anything else. */
static const char *only_pair(json_t *mapping, const char **key) {
    void *pair = json_object_size(mapping) == 1 ? json_object_iter(mapping) : NULL;
    *key = json_object_iter_key(pair);
    return json_string_value(json_object_iter_value(pair));
}

static char *read_threads(struct recording *recording, const json_t *threads) {
    if (json_array_size(threads) >= SIM_MAX_THREADS)
        return must_format("the recording has more than %d threads", SIM_MAX_THREADS);
    for (size_t i = 0; i < json_array_size(threads); i++) {
        const char *label = NULL;
        const char *creator_label = only_pair(json_array_get(threads, i), &label);
        uint32_t creator = 0;
        uint32_t twin = 0;
        if (!creator_label || !roster_find(&recording->roster, creator_label, &creator) ||
            roster_find(&recording->roster, label, &twin))
            return must_format("thread %zu of the recording should be a new name and the earlier "
                               "thread that started it, such as `sub: main`",
                               i + 1);
        recording_add_thread(recording, label, creator);
    }
    return NULL;
}

static bool skip_prefix(char **text, const char *prefix) {
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    if (found)
        *text += strlen(prefix);
    return found;
}

/* These two return NULL, or what is wrong with the text, which they change. */

static const char *move_entry_parse(char *text, struct entry *entry) {
    uint64_t repeats = 0;
    entry->kind = skip_prefix(&text, "no-") ? ENTRY_MISS : ENTRY_MOVE;
    const char *fault = move_parse(text, &entry->move, &repeats);
    if (fault)
        return fault;
    if (repeats > (entry_is_draw(entry) ? 1 : RECORDING_MAX_ENTRIES))
        return "its count is too large";
    entry->repeats = (uint32_t)repeats;
    return NULL;
}

/* `entry` comes with the time so far. */
static const char *entry_parse(char *text, struct entry *entry) {
    if (skip_prefix(&text, "+")) {
        char *digits = text;
        errno = 0;
        long long passed = strtoll(digits, &text, 10);
        if (errno || text == digits || passed < 0 || passed >= SL_FOREVER - entry->time)
            return "a time is + and a number of nanoseconds, such as +1500";
        entry->time += passed;
        text += strspn(text, " ");
    }
    if (skip_prefix(&text, "busy ")) {
        entry->kind = ENTRY_BUSY;
        return duration_parse(text, strlen(text), &entry->move.value);
    }
    if (strcmp(text, "now") != 0 && strcmp(text, "halt") != 0)
        return move_entry_parse(text, entry);
    entry->kind = *text == 'n' ? ENTRY_CLOCK : ENTRY_HALT;
    return NULL;
}

static char *read_step(struct recording *recording, json_t *step, uint32_t number) {
    const char *label = NULL;
    const char *items = only_pair(step, &label);
    uint32_t thread = 0;
    if (!items || !roster_find(&recording->roster, label, &thread))
        return must_format("step %u of the recording should be one of its threads and what that "
                           "did, such as `main: take, post`",
                           number);
    char *copy = must_copy(items);
    char *error = NULL;
    for (char *rest = copy; rest && !error;) {
        char *item = strsep(&rest, ",");
        item += strspn(item, " ");
        int length = (int)strnlen(item, sizeof(struct move_text));
        size_t count = recording->count;
        struct entry entry = {.time = count ? recording->entries[count - 1].time : 0,
                              .thread = thread,
                              .repeats = 1,
                              .step = number};
        const char *fault =
            count > RECORDING_MAX_ENTRIES ? "the recording is too long" : entry_parse(item, &entry);
        if (fault)
            error = must_format("step %u of the recording has `%.*s`: %s", number, length,
                                items + (item - copy), fault);
        recording->entries = must_grow(recording->entries, &recording->capacity, count + 1,
                                       sizeof *recording->entries);
        recording->entries[recording->count++] = entry;
    }
    free(copy);
    return error;
}

struct recording *recording_from_json(const json_t *json, char **error) {
    struct recording *recording = recording_new(1);
    const json_t *steps = json_object_get(json, "recording");
    *error = read_heading(recording, json);
    if (!*error)
        *error = read_threads(recording, json_object_get(json, "threads"));
    for (uint32_t i = 0; !*error && i < json_array_size(steps); i++)
        *error = read_step(recording, json_array_get(steps, i), i + 1);
    if (!*error)
        return recording;
    recording_free(recording);
    return NULL;
}
