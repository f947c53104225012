/* Runs one test body under the simulator, over many seeds, and then on real threads.
 *
 *     ON_BOTH(a_task_starts_later, .story = "main task") {
 *         CHECK_OK(sl_spawn(tell_task, NULL, NULL, NULL));
 *         tell("main");
 *         CHECK_OK(sl_yield());
 *     }
 *
 *     int main(void) {
 *         return run_listed_tests("tasks");
 *     }
 *
 * The body is the main task, and asserts with support/checks.h. A handle that is never released
 * fails the test, as does a token that is not dropped once. An error that nobody received is told
 * as "unhandled:NAME:STATUS". */
#ifndef SUBLOOP_TESTS_BACKENDS_H
#define SUBLOOP_TESTS_BACKENDS_H

#include "support/checks.h"
#include "support/support.h"
#include "support/tokens.h"

/* A zeroed field gives the default. */
struct backend_test {
    const char *file;
    int line;
    void (*body)(void);
    const char *story; /* what is left unchecked of it when the run is over: nothing */
    int status;        /* what the run returns */
    void (*before)(void), (*after)(void); /* around each run, outside it */
    sl_run_options options;
    unsigned seeds;      /* 40, counted from 0 */
    bool simulated_only; /* it depends on exact times */
    bool real_only;
    bool leaks;           /* it leaves handles to the run on purpose */
    bool foreign_threads; /* call in, so waiting for ever is no deadlock */
};

/* On the test's own stack. */
void run_backend_test(const struct backend_test *test);
/* Whether the run under way is simulated. */
bool backend_is_simulated(void);
/* Has `release` called, newest first, once no thread of this run runs any more. Any thread. */
void release_at_finish(sl_destructor release, void *handle);

/* Each defines a cmocka test and lists it. After the name come fields of struct backend_test. */
#define ON_BOTH(...) BACKEND_TEST(__VA_ARGS__, .file = __FILE__)
#define ON_SIMULATOR(...) ON_BOTH(__VA_ARGS__, .simulated_only = true)
#define ON_THREADS(...) ON_BOTH(__VA_ARGS__, .real_only = true)
/* An ordinary cmocka test, outside any run. Its checks count too. */
#define OUTSIDE_A_RUN(name)                                                                        \
    static void name(void);                                                                        \
    LISTED_TEST(name, name())                                                                      \
    static void name(void)

/* Returns the program's exit status. */
int run_listed_tests(const char *suite);

/* ---- Behind the macros ---- */

void list_test(const char *name, void (*test)(void **state));

#define LISTED_TEST(name, call)                                                                    \
    static void name##_test(void **state) {                                                        \
        (void)state;                                                                               \
        call;                                                                                      \
        assert_checks_held(#name);                                                                 \
    }                                                                                              \
    __attribute__((constructor)) static void name##_list(void) {                                   \
        list_test(#name, name##_test);                                                             \
    }

#define BACKEND_TEST(name, ...)                                                                    \
    static void name(void);                                                                        \
    static const struct backend_test name##_plan = {                                               \
        .body = (name), .line = __LINE__, __VA_ARGS__};                                            \
    LISTED_TEST(name, run_backend_test(&name##_plan))                                              \
    static void name(void)

#endif
