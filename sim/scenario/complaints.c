#include "scenario/complaints.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/bounds.h"
#include "util/memory.h"
#include "util/text.h"

__attribute__((format(printf, 1, 0))) static char *message(const char *format, va_list arguments) {
    char *text = NULL;
    return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

__attribute__((format(printf, 4, 0))) static void add(struct complaints *complaints,
                                                      enum severity severity, struct position at,
                                                      const char *format, va_list arguments) {
    size_t *count = severity == SEVERITY_ERROR ? &complaints->errors : &complaints->warnings;
    complaints->latest_is_open = ++*count <= MAX_DIAGNOSTICS;
    if (!complaints->latest_is_open)
        return;
    struct diagnostics *list = complaints->diagnostics;
    char *cause = message(format, arguments);
    /* An alias repeats the faults of what it stands for. */
    for (size_t i = 0; i < list->count; i++) {
        const struct diagnostic *earlier = &list->items[i];
        if (earlier->line == at.line && earlier->column == at.column &&
            strcmp(earlier->cause, cause) == 0 && strcmp(earlier->file, complaints->file) == 0) {
            complaints->latest_is_open = false;
            free(cause);
            return;
        }
    }
    list->items = must_grow(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count++] =
        (struct diagnostic){severity, must_copy(complaints->file), at.line, at.column, cause, NULL};
}

void complain_at(struct complaints *complaints, struct position at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(complaints, SEVERITY_ERROR, at, format, arguments);
    va_end(arguments);
}

void caution_at(struct complaints *complaints, struct position at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add(complaints, SEVERITY_WARNING, at, format, arguments);
    va_end(arguments);
}

void suggest(struct complaints *complaints, const char *format, ...) {
    if (!complaints->latest_is_open)
        return;
    complaints->latest_is_open = false;
    struct diagnostics *list = complaints->diagnostics;
    va_list arguments;
    va_start(arguments, format);
    list->items[list->count - 1].suggestion = message(format, arguments);
    va_end(arguments);
}

static int by_position(const void *left, const void *right) {
    const struct diagnostic *a = left;
    const struct diagnostic *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return strcmp(a->cause, b->cause);
}

void complaints_sort(struct complaints *complaints, size_t first) {
    struct diagnostics *list = complaints->diagnostics;
    if (list->count > first)
        qsort(list->items + first, list->count - first, sizeof *list->items, by_position);
}

void diagnostics_write(const struct diagnostics *diagnostics, bool with_warnings, FILE *out) {
    for (size_t i = 0; i < diagnostics->count; i++) {
        const struct diagnostic *item = &diagnostics->items[i];
        if (item->severity == SEVERITY_WARNING && !with_warnings)
            continue;
        text_write_safely(out, item->file);
        if (item->line)
            fprintf(out, ":%u:%u", item->line, item->column);
        fputs(item->severity == SEVERITY_ERROR ? ": error: " : ": warning: ", out);
        text_write_safely(out, item->cause);
        if (item->suggestion) {
            fputs("\n    ", out);
            text_write_safely(out, item->suggestion);
        }
        fputc('\n', out);
    }
}

void diagnostics_clear(struct diagnostics *diagnostics) {
    for (size_t i = 0; i < diagnostics->count; i++) {
        free(diagnostics->items[i].file);
        free(diagnostics->items[i].cause);
        free(diagnostics->items[i].suggestion);
    }
    free(diagnostics->items);
    *diagnostics = (struct diagnostics){0};
}

struct excerpt excerpt_of(const char *text) {
    static const char dots[] = "...";
    struct excerpt excerpt = {""};
    size_t length = strnlen(text, sizeof excerpt.text);
    if (length == sizeof excerpt.text) {
        length -= sizeof dots;
        while (length && (text[length] & 0xc0) == 0x80)
            length--;
        memcpy(excerpt.text + length, dots, sizeof dots);
    }
    memcpy(excerpt.text, text, length);
    return excerpt;
}

enum {
    LONGEST_COMPARED = 64
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours; case is free. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            row[j] = i + j;
            if (i && j)
                row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                                 above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void spelling_consider(struct spelling *spelling, const char *candidate) {
    size_t length = strnlen(spelling->word, LONGEST_COMPARED + 1);
    size_t other = strnlen(candidate, LONGEST_COMPARED + 1);
    size_t allowed = smaller((length + other + 3) / 6, 3);
    if (length > LONGEST_COMPARED || other > LONGEST_COMPARED || length > other + allowed ||
        other > length + allowed)
        return;
    size_t distance = edit_distance(spelling->word, length, candidate, other);
    if (distance <= allowed && (!spelling->closest || distance < spelling->distance)) {
        spelling->closest = candidate;
        spelling->distance = distance;
    }
}

void spelling_suggest(const struct spelling *spelling, struct complaints *complaints) {
    if (spelling->closest)
        suggest(complaints, "did you mean `%s`?", spelling->closest);
}
