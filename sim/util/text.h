/* Text that every part of the tools writes or reads the same way. */
#ifndef SUBLOOP_UTIL_TEXT_H
#define SUBLOOP_UTIL_TEXT_H

#include <stdio.h>
#include <subloop.h>

struct time_text {
    char text[24];
};

/* "0s", "2.5s", "0.000000001s" or "forever": exact, and duration_parse reads it back. */
struct time_text time_text(sl_duration duration);

/* Reads "1.5s", "200 ms", "10us", "5ns", "2m", "1h", bare seconds or "forever". Returns NULL, or
 * what is wrong with it. */
const char *duration_parse(const char *text, size_t length, sl_duration *out);

/* Writes users' text for a terminal: control characters and stray bytes become escapes. */
void text_write_safely(FILE *out, const char *text);

/* The same as a new string, which is valid UTF-8. */
char *safe_text(const char *text);

/* Writes `word` so that a POSIX shell reads it back as one word. */
void text_write_shell_word(FILE *out, const char *word);

/* Folds bytes into a running hash, the same on every platform. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);

#endif
