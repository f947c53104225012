/* Building a recording, and writing it:
 *
 *     format: 1
 *     time_scale: 0.01
 *     threads:
 *       - sub: main
 *     recording:
 *       - main: no-take, +21040 loops, post, +1210 now
 *       - sub: +88213 take, +3000071020 busy 3s, future-write
 *
 * `threads` gives each thread's creator. +N is the nanoseconds since the last entry with a time. */
#include <inttypes.h>
#include <stdlib.h>

#include "record/entries.h"
#include "util/draft.h"
#include "util/memory.h"
#include "util/text.h"

enum {
    ENTRIES_A_STEP = 8,
    LONGEST_NAME = ROSTER_NAME_SIZE - 16 /* leaves room for "@10000" */
};

struct recording *recording_new(double time_scale) {
    struct recording *recording = must_alloc(1, sizeof *recording);
    recording->time_scale = time_scale;
    recording_add_thread(recording, "main", 0);
    return recording;
}

void recording_free(struct recording *recording) {
    if (!recording)
        return;
    roster_clear(&recording->roster);
    free(recording->creators);
    free(recording->entries);
    free(recording);
}

double recording_time_scale(const struct recording *recording) {
    return recording->time_scale;
}

uint32_t recording_add_thread(struct recording *recording, const char *name, uint32_t creator) {
    size_t index = roster_count(&recording->roster);
    struct roster_name copy;
    snprintf(copy.text, sizeof copy.text, "%.*s", LONGEST_NAME, name);
    roster_add(&recording->roster, &copy);
    recording->creators = must_grow(recording->creators, &recording->creator_capacity, index + 1,
                                    sizeof *recording->creators);
    recording->creators[index] = creator;
    return (uint32_t)index;
}

static bool repeats(const struct entry *last, const struct entry *entry) {
    return entry->kind <= ENTRY_MISS && !entry_is_draw(entry) && last->kind == entry->kind &&
           last->move.verb == entry->move.verb && last->time == entry->time;
}

void recording_append(struct recording *recording, struct entry entry) {
    size_t count = recording->count;
    entry.repeats = entry.step = 1;
    if (count) {
        struct entry *last = &recording->entries[count - 1];
        if (last->thread == entry.thread && repeats(last, &entry)) {
            last->repeats++;
            return;
        }
        bool is_full = count >= ENTRIES_A_STEP && last[1 - ENTRIES_A_STEP].step == last->step;
        entry.step = last->step + (is_full || last->thread != entry.thread);
    }
    recording->entries =
        must_grow(recording->entries, &recording->capacity, count + 1, sizeof *recording->entries);
    recording->entries[recording->count++] = entry;
}

struct move_text entry_text(const struct entry *entry, uint32_t repeats) {
    struct move_text words;
    if (entry->kind == ENTRY_MOVE)
        return move_text(entry->move, repeats);
    if (entry->kind == ENTRY_MISS)
        snprintf(words.text, sizeof words.text, "no-%.60s", move_text(entry->move, repeats).text);
    else if (entry->kind == ENTRY_BUSY)
        snprintf(words.text, sizeof words.text, "busy %s", time_text(entry->move.value).text);
    else
        snprintf(words.text, sizeof words.text, "%s", entry->kind == ENTRY_CLOCK ? "now" : "halt");
    return words;
}

static json_t *threads_to_json(const struct recording *recording) {
    const struct roster *roster = &recording->roster;
    json_t *threads = must_have(json_array());
    for (uint32_t i = 1; i < roster_count(roster); i++)
        json_array_append_new(threads,
                              must_have(json_pack("{ss}", roster_label(roster, i),
                                                  roster_label(roster, recording->creators[i]))));
    return threads;
}

static json_t *steps_to_json(const struct recording *recording) {
    json_t *steps = must_have(json_array());
    struct draft draft;
    sl_time time = 0;
    FILE *out = draft_begin(&draft);
    for (size_t i = 0; i < recording->count; i++) {
        const struct entry *entry = &recording->entries[i];
        if (entry->time > time)
            fprintf(out, "+%" PRId64 " ", entry->time - time);
        time = entry->time;
        fputs(entry_text(entry, entry->repeats).text, out);
        if (i + 1 < recording->count && entry[1].step == entry->step) {
            fputs(", ", out);
            continue;
        }
        fflush(out);
        const char *label = roster_label(&recording->roster, entry->thread);
        json_array_append_new(steps,
                              must_have(json_pack("{ss%}", label, draft.text, draft.length)));
        rewind(out);
    }
    free(draft_end(&draft));
    return steps;
}

json_t *recording_to_json(const struct recording *recording) {
    /* Strings, since a locale or a YAML writer could change a real number. */
    json_t *scale = must_have(json_real(recording->time_scale));
    char *scale_text = must_have(json_dumps(scale, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    json_t *json = must_have(json_pack("{sisssoso}", "format", RECORDING_FORMAT, "time_scale",
                                       scale_text, "threads", threads_to_json(recording),
                                       "recording", steps_to_json(recording)));
    free(scale_text);
    json_decref(scale);
    return json;
}
