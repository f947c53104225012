/* Each verb takes the files that it was given, and returns the exit status. */
#ifndef SUBLOOP_CLI_VERBS_H
#define SUBLOOP_CLI_VERBS_H

#include "cli/inputs.h"

int verb_run(const struct command *command, const struct inputs *inputs);
/* `fuzz` and `explore`. */
int verb_search(const struct command *command, const struct inputs *inputs);
int verb_check(const struct command *command, const struct inputs *inputs);
int verb_merge(const struct command *command, const struct inputs *inputs);

#endif
