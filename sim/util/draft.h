/* A string that is written as a stream. */
#ifndef SUBLOOP_UTIL_DRAFT_H
#define SUBLOOP_UTIL_DRAFT_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/memory.h"

struct draft {
    FILE *stream;
    char *text;
    size_t length;
};

static inline FILE *draft_begin(struct draft *draft) {
    *draft = (struct draft){0};
    return draft->stream = must_have(open_memstream(&draft->text, &draft->length));
}

/* The caller frees the result. */
static inline char *draft_end(struct draft *draft) {
    bool failed = ferror(draft->stream);
    failed |= fclose(draft->stream) != 0;
    return must_have(failed ? NULL : draft->text);
}

/* The same, but NULL if nothing was written. */
static inline char *draft_end_or_null(struct draft *draft) {
    char *text = draft_end(draft);
    if (draft->length)
        return text;
    free(text);
    return NULL;
}

#endif
