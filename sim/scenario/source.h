/* From a file to its text in UTF-8. */
#ifndef SUBLOOP_SCENARIO_SOURCE_H
#define SUBLOOP_SCENARIO_SOURCE_H

#include "scenario/complaints.h"

/* `bytes` is the holder's to free, and has a zero after `length`. */
struct source {
    char *bytes;
    size_t length;
};

/* Reads complaints->file, but no further than shows it to be too large. */
bool source_read(struct source *source, struct complaints *complaints);
/* Makes it UTF-8 without a byte-order mark. */
bool source_decode(struct source *source, struct complaints *complaints);
struct position source_position(const struct source *source, size_t offset);

#endif
