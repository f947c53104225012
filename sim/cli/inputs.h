/* The files that the command's paths stand for. */
#ifndef SUBLOOP_CLI_INPUTS_H
#define SUBLOOP_CLI_INPUTS_H

#include "cli/options.h"

struct input {
    char *path;
    char *error; /* NULL, or why this folder gave no files */
};

struct inputs {
    struct input *items;
    size_t count, capacity;
};

/* A file stands for itself. A folder stands for the files below it that the verb reads, by name,
 * without hidden ones or the folder where failures are saved. */
struct inputs inputs_find(const struct command *command);
/* Whether `path` is one of the files, by any name. */
bool inputs_include(const struct inputs *inputs, const char *path);
void inputs_free(struct inputs *inputs);

#endif
