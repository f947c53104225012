/* The marks of sl_sometimes, over all the runs of a test. Their names are known only once a worker
 * reaches them, so the table lies in memory that every process shares. */
#ifndef SUBLOOP_HARNESS_MARKS_H
#define SUBLOOP_HARNESS_MARKS_H

#include <stdbool.h>
#include <stdio.h>

#define MARKS_MAX 4096

struct marks;

struct marks *marks_new(void);
void marks_free(struct marks *marks);

/* False if there are too many names. */
bool marks_note(struct marks *marks, const char *name, bool met);
/* Once no worker runs: a line for each that was never met, by name. Returns how many. */
size_t marks_write_unmet(const struct marks *marks, FILE *out);

#endif
