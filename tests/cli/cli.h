/* Scenarios and helpers for running the command. */
#ifndef SUBLOOP_TESTS_CLI_H
#define SUBLOOP_TESTS_CLI_H

#include <jansson.h>

#include "support/support.h"

/* One outcome: it logs "hello" at 0s and "bye" at 2s. */
extern const char greeting[];
/* Two threads lose an update in some orders, which an assertion on line 8 sees. */
extern const char lost_update[];
/* Four outcomes, as a limit ties with a result; one has a lost_result. It ends with `expect:`. */
extern const char tie[];
/* 2,520 outcomes, as four threads take two turns each. */
extern const char crowd[];

/* Runs the command in `folder`. The arguments are words of the shell. */
#define SUBLOOP_IN(folder, ...)                                                                    \
    RUN_SHELL("cd '%s' && '%s' %s", folder, subloop_path(), formatted(__VA_ARGS__))
const char *subloop_path(void);
/* A new folder with that one file. */
const char *folder_with(const char *name, const char *text);

/* Line `index` of the text, which must be JSON. It lasts until the program ends. */
json_t *json_line(const char *text, size_t index);
/* The field as compact JSON. */
const char *field(const json_t *object, const char *name);
const char *text_field(const json_t *object, const char *name);
json_int_t number_field(const json_t *object, const char *name);

#endif
