/* The names by which a schedule knows the threads of a run. The second thread called "worker" is
 * "worker@2", and one whose name could not stand in a file is "thread". */
#ifndef SUBLOOP_SEARCH_ROSTER_H
#define SUBLOOP_SEARCH_ROSTER_H

#include <jansson.h>

#include "virtual/simulator.h"

enum {
    ROSTER_NAME_SIZE = 128
};

/* All that the roster needs of a thread, in a form that can cross from a child process. */
struct roster_name {
    char text[ROSTER_NAME_SIZE]; /* empty if the name is too long, or the thread has gone */
};

void roster_name_copy(struct roster_name *name, const struct sim_thread *thread);

/* Starts zeroed. */
struct roster {
    json_t *labels;  /* by thread index */
    json_t *indexes; /* by label */
    json_t *uses;    /* by name */
};

void roster_clear(struct roster *roster);
/* Labels the next thread. */
void roster_add(struct roster *roster, const struct roster_name *name);
size_t roster_count(const struct roster *roster);
const char *roster_label(const struct roster *roster, uint32_t index);
bool roster_find(const struct roster *roster, const char *label, uint32_t *index);

#endif
