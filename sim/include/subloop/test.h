/* Fuzzes or explores a task function under the simulator, with any test framework or none.
 * subloop/cmocka.h builds on this. The runs happen in worker processes, so what they write to
 * memory does not reach the caller. */
#ifndef SUBLOOP_TEST_H
#define SUBLOOP_TEST_H

#include <subloop/sim.h>

/* Workers call __gcov_reset and __gcov_dump if the program has them, but gcc's --coverage links
 * them only on demand. Its wrapper of execv needs both. A program can name that without having it;
 * a shared library cannot, so there gcc is left to put it in. Nothing here ever runs. */
#if defined(__PIE__) || !defined(__PIC__)
__asm__(".globl __gcov_execv");
#elif !defined(__clang__)
__attribute__((used, no_profile_instrument_function)) static int sl_link_gcov(char *const *words) {
    return __builtin_execv("", words);
}
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sl_test_mode {
    SL_TEST_FUZZ,   /* schedules picked by seeded strategies, until the budget or a failure */
    SL_TEST_EXPLORE /* every schedule that can make a difference */
} sl_test_mode;

/* Only `name` and `main` are required: a zeroed field gives the default. Environment variables
 * such as SUBLOOP_RUNS and SUBLOOP_SEED override the fields. */
typedef struct sl_test {
    const char *name;
    sl_test_mode mode;
    sl_task_fn main; /* the main task of each run. Its argument is the state */

    /* Before each run, in its main task, with *state set to `state`. Anything but 0 fails it. */
    int (*setup)(void **state);
    /* After each run whose set-up succeeded, however it ended, once no thread runs. It may assert,
     * peek at futures, read variables and release handles. Anything but 0 fails the run. */
    int (*teardown)(void **state);
    void *state;

    uint64_t runs;    /* at most this many. With no `time` either, fuzzing makes 10,000 */
    sl_duration time; /* at most this much real time */
    uint64_t seed;
    unsigned jobs;        /* worker processes: one a core */
    const char *strategy; /* fuzzing: as `subloop fuzz --strategy` */
    unsigned preemptions; /* exploring: leave out schedules with more than this many */
    bool inject_cancel;   /* also cancel tasks at their waits */
    bool keep_going;      /* use the whole budget, even after a failure */

    const char *deny;   /* findings that fail a run too, such as "starved_timeout,lost_result" */
    const char *expect; /* findings that fail no run, and must each occur in some */
    /* Marks that some run must meet, with commas between. Any other name given to sl_sometimes must
     * be met too, but only if some run gets as far as that call. */
    const char *sometimes;

    sl_duration jitter;   /* any thread may be held up by as much at any choice point */
    uint64_t max_steps;   /* past these two, a run is a livelock */
    sl_time max_time;     /* virtual */
    sl_duration watchdog; /* real time with no step, after which a run counts as hung: 10 s */
    unsigned workers;     /* executor threads: 4 */
    size_t stack_size;    /* of the main task */
} sl_test;

/* The first four have the numbers of the command's exit statuses. */
typedef enum sl_test_verdict {
    SL_TEST_PASSED,
    SL_TEST_FAILED,
    SL_TEST_INVALID, /* a bad field or environment variable, or a report that cannot be written */
    SL_TEST_INCOMPLETE, /* nothing failed, but exploring stopped at a limit */
    SL_TEST_SKIPPED     /* SUBLOOP_REPLAY names a failure of another test */
} sl_test_verdict;

typedef struct sl_test_result {
    uint64_t runs;
    uint64_t first_failure; /* the number of that run, from 1; or 0 */
    bool complete;          /* it was explored, and no outcome can have been missed */
    char *findings;         /* the kinds found, such as "deadlock,lost_result"; or "" */
    char *text;    /* for people: the verdict and, of a failure, where, why and the story */
    char *summary; /* a few lines of that: what was found, the seed and how to replay it */
    char *saved;   /* the file for SUBLOOP_REPLAY, or NULL */
} sl_test_result;

/* Outside any run. Runs the test. Without a `result`, it prints the text to standard error. */
SL_API SL_MUST_CHECK sl_test_verdict sl_test_run(const sl_test *test, sl_test_result *result);
SL_API void sl_test_result_free(sl_test_result *result);

/* In a run, on either backend, or in a tear-down. Fails the run with an `assertion` finding and
 * leaves it as sl_halt(SL_EASSERTION) does. Anywhere else it prints the message and aborts. */
SL_API __attribute__((noreturn, format(printf, 3, 4))) void sl_test_fail(const char *file, int line,
                                                                         const char *format, ...);
/* Any thread. Whether a failure here belongs to a run, and so to sl_test_fail. */
SL_API bool sl_test_in_run(void);

#define SL_FAIL(...) sl_test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define SL_ASSERT(condition) ((condition) ? (void)0 : SL_FAIL("%s is false", #condition))
/* For a call that returns a status. */
#define SL_ASSERT_OK(call) sl_test_require_ok((call), #call, __FILE__, __LINE__)

static inline void sl_test_require_ok(int status, const char *call, const char *file, int line) {
    if (status != SL_OK)
        sl_test_fail(file, line, "%s gave %s (%d)", call, sl_error_name(status), status);
}

#ifdef __cplusplus
}
#endif

#endif
