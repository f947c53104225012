/* What every suite needs: cmocka, text, scratch files and other programs.
 *
 * These helpers fail the cmocka test when they cannot do their job, so call them on the test's own
 * stack, never in a task. Every string that they return lasts until the program ends. */
#ifndef SUBLOOP_TESTS_SUPPORT_H
#define SUBLOOP_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>

/* ---- Text ---- */

__attribute__((returns_nonnull, format(printf, 1, 2))) char *formatted(const char *format, ...);
/* Takes a block from malloc, and frees it when the program ends. */
__attribute__((returns_nonnull)) void *free_at_exit(void *block);
/* How often `part` stands in `text`, without overlaps. */
size_t occurrences(const char *text, const char *part);

#define assert_contains(text, part) assert_contains_at(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_contains_at(text, part, false, __FILE__, __LINE__)
/* Each part stands after the one before it. */
#define assert_contains_in_order(text, ...)                                                        \
    assert_in_order_at(text, (const char *const[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)

/* ---- Files ---- */

/* The path of something that Make built, such as "subloop" or "examples/one_loop". */
const char *built_path(const char *name);
/* The absolute path of a new, empty folder. It stays until the suite next runs. */
const char *scratch_folder(void);
/* Writes `folder`/`name` and returns that path. */
const char *scratch_file_in(const char *folder, const char *name, const char *text);
const char *scratch_bytes_in(const char *folder, const char *name, const void *bytes, size_t size);
/* The same in a new folder. */
const char *scratch_file(const char *name, const char *text);
/* The whole file, with a NUL added. */
char *file_text(const char *path);
bool file_exists(const char *path);

/* ---- Programs. They get an empty standard input ---- */

struct ran {
    int status; /* the exit status, or 128 plus the signal that ended it */
    char *out, *err;
};

/* `argv` ends with NULL, and its first word is looked for on the PATH. */
struct ran run_argv(const char *const *argv);
#define RUN_PROGRAM(...) run_argv((const char *const[]){__VA_ARGS__, NULL})
#define RUN_SUBLOOP(...) RUN_PROGRAM(built_path("subloop"), __VA_ARGS__)
#define RUN_SHELL(...) RUN_PROGRAM("sh", "-c", formatted(__VA_ARGS__))

/* Waits for a child process, and gives its status as above. */
int wait_for_status(pid_t child);

/* Shows the program's output if its status is another. */
#define assert_exit(ran, status) assert_exit_at(ran, status, __FILE__, __LINE__)

/* ---- Behind the macros ---- */

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line);
void assert_in_order_at(const char *text, const char *const *parts, const char *file, int line);
void assert_exit_at(struct ran ran, int status, const char *file, int line);
/* Fails the test with a message that also reaches cmocka's XML. */
__attribute__((noreturn)) void fail_test_at(const char *message, const char *file, int line);

#endif
