/* A stream that gathers text. */
#ifndef SUBLOOP_CAMPAIGN_CAPTURE_H
#define SUBLOOP_CAMPAIGN_CAPTURE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/memory.h"

struct capture {
    FILE *stream;
    char *text;
    size_t length;
};

static inline FILE *capture_begin(struct capture *capture) {
    *capture = (struct capture){0};
    capture->stream = must_have(open_memstream(&capture->text, &capture->length));
    return capture->stream;
}

/* The text, to be freed; or NULL if there was none. */
static inline char *capture_end(struct capture *capture) {
    bool failed = ferror(capture->stream);
    failed |= fclose(capture->stream) != 0;
    char *text = must_have(failed ? NULL : capture->text);
    if (capture->length)
        return text;
    free(text);
    return NULL;
}

#endif
