/* Where addresses of code stand in the source, from addr2line. It allocates nothing, so it works in
 * a process whose heap is damaged. What it returns lasts as long as the process. */
#ifndef SUBLOOP_HARNESS_SOURCE_LINES_H
#define SUBLOOP_HARNESS_SOURCE_LINES_H

#include <subloop/trace.h>

struct code_address {
    const char *module; /* its path, or "" for the program */
    uintptr_t offset;   /* from where the module was loaded, so the same in every process */
};

struct code_address code_address_of(const void *address);

struct source_line {
    sl_place place;                   /* a part that is not known is NULL */
    bool is_ours;                     /* in Subloop itself */
    const struct source_line *caller; /* into which it was inlined, or NULL */
};

/* Starting addr2line takes milliseconds, so say what is wanted and then fetch it all at once. */
void source_lines_want(const void *address);
void source_lines_fetch(void);
/* NULL if it has not been fetched. */
const struct source_line *source_lines_of(const void *address);

#endif
