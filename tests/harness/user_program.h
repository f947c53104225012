/* Runs the programs of tests/harness/programs as a user would. */
#ifndef SUBLOOP_TESTS_HARNESS_USER_PROGRAM_H
#define SUBLOOP_TESTS_HARNESS_USER_PROGRAM_H

#include "support/support.h"

/* In `folder`. `environment` is assignments for the shell, and `command` is a program under
 * tests/harness in the build, with its arguments. Standard error is joined to `out`. */
struct ran run_in(const char *folder, const char *environment, const char *command);
/* "planted.c:N" for the line of programs/planted.c that has the comment "MARK: `mark`". */
const char *marked_line(const char *program, const char *mark);
/* The "SUBLOOP_REPLAY=..." of a failure's text. */
const char *replay_setting(const char *text);

/* The bug is found and told of with each of the texts, in order. Its replay tells the same, and
 * with the fix the test passes. */
#define assert_planted(program, bug, environment, ...)                                             \
    check_planted(program, bug, environment, (const char *const[]){__VA_ARGS__, NULL})
void check_planted(const char *program, const char *bug, const char *environment,
                   const char *const *texts);

#endif
