/* The lines of sl_log in one run. With how the run ended, they are a C test's outcome. */
#ifndef SUBLOOP_HARNESS_RUN_LOG_H
#define SUBLOOP_HARNESS_RUN_LOG_H

#include <jansson.h>

#include "util/id_table.h"

/* Zeroed, it is empty. */
struct run_log {
    uint64_t hash; /* of each thread's lines in order, however the threads were interleaved */

    struct id_table threads;
    uint64_t *thread_hashes;
    size_t thread_capacity;
    char *text; /* a thread's name and a line, each ending in NUL, and so on */
    size_t length, capacity;
};

void run_log_reset(struct run_log *log);
void run_log_add(struct run_log *log, uint64_t thread, const char *thread_name, const char *line);
/* New: the lines under each thread's name. Those past the first megabyte are left out. */
json_t *run_log_json(const struct run_log *log);
void run_log_free(struct run_log *log);

#endif
