#include "util/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *must_have(void *pointer) {
    if (!pointer) {
        fputs("subloop: out of memory\n", stderr);
        exit(2);
    }
    return pointer;
}

void *must_alloc(size_t count, size_t size) {
    return must_have(calloc(count ? count : 1, size));
}

char *must_copy(const char *text) {
    return must_have(strdup(text));
}

char *must_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}

void *must_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    if (items && needed <= *capacity)
        return items;
    size_t larger = *capacity * 2 > needed ? *capacity * 2 : needed + 8;
    char *grown = must_have(reallocarray(items, larger, size));
    memset(grown + *capacity * size, 0, (larger - *capacity) * size);
    *capacity = larger;
    return grown;
}
