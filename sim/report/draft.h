/* A string that is written as a stream. */
#ifndef SUBLOOP_REPORT_DRAFT_H
#define SUBLOOP_REPORT_DRAFT_H

#include <stdio.h>

#include "util/memory.h"

struct draft {
    FILE *stream;
    char *text;
    size_t length;
};

static inline FILE *draft_begin(struct draft *draft) {
    return draft->stream = must_have(open_memstream(&draft->text, &draft->length));
}

/* The caller frees the result. */
static inline char *draft_end(struct draft *draft) {
    return must_have(fclose(draft->stream) == 0 ? draft->text : NULL);
}

#endif
