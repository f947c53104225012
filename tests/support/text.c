#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"
#include "util/memory.h"

static void **blocks;
static size_t block_count, block_capacity;

__attribute__((destructor)) static void free_blocks(void) {
    while (block_count)
        free(blocks[--block_count]);
    free(blocks);
}

void *free_at_exit(void *block) {
    blocks = must_grow(blocks, &block_capacity, block_count + 1, sizeof *blocks);
    return blocks[block_count++] = must_have(block);
}

char *formatted(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return free_at_exit(length < 0 ? NULL : text);
}

size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    assert_true(*part);
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

void fail_test_at(const char *message, const char *file, int line) {
    /* cmocka cuts long messages short. */
    if (strlen(message) > 900)
        fprintf(stderr, "%s\n", message);
    _assert_true(false, message, file, line);
    abort();
}

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line) {
    if (!text)
        fail_test_at("the text is NULL", file, line);
    if ((strstr(text, part) != NULL) != wanted)
        fail_test_at(formatted("\"%s\" is %s:\n%s", part, wanted ? "not in" : "in", text), file,
                     line);
}

void assert_in_order_at(const char *text, const char *const *parts, const char *file, int line) {
    for (const char *rest = text; *parts; rest += strlen(*parts++)) {
        rest = strstr(rest, *parts);
        if (!rest)
            fail_test_at(formatted("\"%s\" is missing or out of order in:\n%s", *parts, text), file,
                         line);
    }
}
