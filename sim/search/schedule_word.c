/* The one-word form respells the JSON form: FORMAT/THREAD:MOVES/THREAD:MOVES/REST, with `_` for a
 * space and thread names percent-encoded. */
#include "search/schedule_parts.h"

#include <stdlib.h>
#include <string.h>

#include "util/draft.h"
#include "util/memory.h"

enum {
    ENTRIES_ALWAYS_KEPT = 12 /* a check would be no shorter than so few */
};

static void write_thread(FILE *out, const char *name) {
    static const char as_is[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.@";
    for (; *name; name++)
        fprintf(out, strchr(as_is, *name) ? "%c" : "%%%02x", (unsigned char)*name);
}

static void write_phrase(FILE *out, const char *text) {
    for (const char *next = text; *next; next++)
        if (*next != ' ' || next[-1] != ',')
            fputc(*next == ' ' ? '_' : *next, out);
}

char *schedule_to_word(const struct schedule *schedule) {
    bool worth_cutting = schedule->count - schedule->needed > ENTRIES_ALWAYS_KEPT;
    json_t *json =
        schedule_start_to_json(schedule, worth_cutting ? schedule->needed : schedule->count);
    struct draft draft;
    FILE *out = draft_begin(&draft);
    fprintf(out, "%d", SCHEDULE_FORMAT);
    size_t index = 0;
    json_t *step = NULL;
    json_array_foreach (json_object_get(json, "steps"), index, step) {
        void *pair = json_object_iter(step);
        fputc('/', out);
        write_thread(out, json_object_iter_key(pair));
        fputc(':', out);
        write_phrase(out, json_string_value(json_object_iter_value(pair)));
    }
    const char *rest = json_string_value(json_object_get(json, "rest"));
    if (rest) {
        fputc('/', out);
        write_phrase(out, rest);
    }
    char *word = draft_end(&draft);
    json_decref(json);
    return must_have(word);
}

/* These two decode in place. */

static char *read_thread(char *name) {
    char *to = name;
    for (const char *from = name; *from; from++) {
        char digits[3] = "";
        if (*from == '%' && sscanf(from + 1, "%2[0-9a-fA-F]", digits) == 1 && digits[1]) {
            *to++ = (char)strtol(digits, NULL, 16);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return name;
}

static char *read_phrase(char *text) {
    for (char *gap = strchr(text, '_'); gap; gap = strchr(gap, '_'))
        *gap = ' ';
    return text;
}

/* What cannot be made sense of becomes null, which the JSON reader then explains. */
static json_t *or_null(json_t *json) {
    return json ? json : json_null();
}

struct schedule *schedule_from_word(const char *word, char **error) {
    char *copy = must_copy(word);
    char *rest = copy + strspn(copy, " \t\r\n");
    for (size_t length = strlen(rest); length && strchr(" \t\r\n", rest[length - 1]);)
        rest[--length] = '\0';
    json_t *steps = must_have(json_array());
    json_t *format = or_null(json_string(strsep(&rest, "/")));
    json_t *json = must_have(json_pack("{soso}", "format", format, "steps", steps));
    while (rest) {
        char *moves = strsep(&rest, "/");
        char *thread = strsep(&moves, ":");
        if (!moves && !rest)
            json_object_set_new(json, "rest", or_null(json_string(read_phrase(thread))));
        else
            json_array_append_new(steps, or_null(json_pack("{ss}", read_thread(thread),
                                                           moves ? read_phrase(moves) : NULL)));
    }
    struct schedule *schedule = schedule_from_json(json, error);
    json_decref(json);
    free(copy);
    return schedule;
}
