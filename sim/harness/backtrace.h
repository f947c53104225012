/* The calls that led to a signal, taken in its handler. */
#ifndef SUBLOOP_HARNESS_BACKTRACE_H
#define SUBLOOP_HARNESS_BACKTRACE_H

#include <stddef.h>
#include <stdint.h>

#include "harness/words.h"

enum {
    BACKTRACE_FRAMES = 24
};

struct backtrace {
    struct frame {
        const char *module; /* its path, or "" for the program */
        uintptr_t offset;   /* from where the module was loaded, so the same in every process */
    } frames[BACKTRACE_FRAMES];
    size_t count;
};

/* Loads the unwinder, which a signal handler could not safely do. */
void backtrace_prepare(void);
/* From the instruction that was interrupted outwards. */
void backtrace_take(struct backtrace *trace, void *interrupted_at);
uint64_t backtrace_hash(const struct backtrace *trace);
/* A line a call. With `with_source` it asks addr2line for names, which takes milliseconds. */
void backtrace_write(const struct backtrace *trace, bool with_source, struct words *words);

#endif
