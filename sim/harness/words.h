/* Text built in a fixed buffer, for a process whose heap cannot be trusted any more. */
#ifndef SUBLOOP_HARNESS_WORDS_H
#define SUBLOOP_HARNESS_WORDS_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct words {
    char *text; /* ends in NUL */
    size_t size;
};

/* What does not fit is left out. */
__attribute__((format(printf, 2, 3))) static inline void words_add(struct words *words,
                                                                   const char *format, ...) {
    size_t length = strlen(words->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words->text + length, words->size - length, format, arguments);
    va_end(arguments);
}

#endif
