/* Assertions for tasks, callbacks, destructors and other threads. cmocka's own would longjmp out of
 * a task; these keep the first failure and let the code go on, and each says whether it held. */
#ifndef SUBLOOP_TESTS_CHECKS_H
#define SUBLOOP_TESTS_CHECKS_H

#include <subloop.h>

#define CHECK(condition) check_at(condition, __FILE__, __LINE__, "%s is false", #condition)
#define CHECK_EQUAL(actual, expected)                                                              \
    check_equal_at((int64_t)(actual), (int64_t)(expected), #actual, __FILE__, __LINE__)
#define CHECK_STATUS(actual, expected)                                                             \
    check_status_at(actual, expected, #actual, __FILE__, __LINE__)
#define CHECK_OK(actual) check_status_at(actual, SL_OK, #actual, __FILE__, __LINE__)
#define CHECK_TEXT(actual, expected) check_text_at(actual, expected, #actual, __FILE__, __LINE__)

/* On the test's own stack. Fails the cmocka test if a check has failed since the last call.
 * `where` goes into the message. */
void assert_checks_held(const char *where);

/* The story of a run: words from any thread, in the order told, with a space between them. */
__attribute__((format(printf, 1, 2))) void tell(const char *format, ...);
/* Checks the story told since it was last checked, and begins a new one. */
#define CHECK_STORY(expected) check_story_at(expected, __FILE__, __LINE__)

/* ---- Behind the macros ---- */

__attribute__((format(printf, 4, 5))) bool check_at(bool held, const char *file, int line,
                                                    const char *format, ...);
bool check_equal_at(int64_t actual, int64_t expected, const char *what, const char *file, int line);
bool check_status_at(int actual, int expected, const char *what, const char *file, int line);
bool check_text_at(const char *actual, const char *expected, const char *what, const char *file,
                   int line);
bool check_story_at(const char *expected, const char *file, int line);

#endif
