/* The calls that led somewhere. */
#ifndef SUBLOOP_HARNESS_BACKTRACE_H
#define SUBLOOP_HARNESS_BACKTRACE_H

#include <subloop/trace.h>

#include "harness/words.h"

enum {
    BACKTRACE_FRAMES = 20
};

struct backtrace {
    const char *frames[BACKTRACE_FRAMES];
    size_t count;
};

/* Loads the unwinder, which a signal handler could not safely do. */
void backtrace_prepare(void);
/* From `innermost` outwards: a return address, or the instruction that a signal interrupted. */
void backtrace_take(struct backtrace *trace, const void *innermost);
/* The same in every process. */
uint64_t backtrace_hash(const struct backtrace *trace);

/* Once source_lines_fetch has been called, the two functions below can give names and lines. */
void backtrace_want_lines(const struct backtrace *trace);
/* The innermost line that is the user's, or NULL. */
const sl_place *backtrace_user_place(const struct backtrace *trace);
/* A line for each call. */
void backtrace_write(const struct backtrace *trace, struct words *words);

#endif
