/* What users' C can do to the process that runs it. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "sample.h"
#include "support/platform.h"

static void (*misdeed)(void);
static unsigned runs_in_this_process;

static int misbehaves_in_some_orders(void *arg, sl_value *out) {
    struct sample *sample = arg;
    int status = append_digits(sample, out);
    runs_in_this_process++;
    if (sample->answer % 100 == 21) {
        sl_log("about to misbehave");
        misdeed();
    }
    return status;
}

static void init_untrusted(struct sample *sample, sl_task_fn main) {
    sample_init(sample, main);
    sample->options.untrusted = true;
    sample->options.jobs = 2;
}

static void assert_fails_with(const struct sample *sample, enum finding kind, const char *words) {
    assert_null(sample->result.error);
    assert_int_equal(sample->result.failure_count, 1);
    assert_int_equal(sample->result.failures[0].failing, FINDING_BIT(kind));
    assert_contains(sample->result.failures[0].why, words);
    assert_int_equal(runs_in_this_process, 0);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void assert_saved_and_replayed(struct sample *sample, enum finding kind, const char *words) {
    sample_fuzz(sample);
    assert_fails_with(sample, kind, words);
    const struct failure *failure = &sample->result.failures[0];
    assert_int_equal(failure->run, sample->result.counts.runs);
    assert_contains(failure->story, "about to misbehave");
    assert_contains(file_text(failure->page), "about to misbehave");
    sample_replay(sample, formatted("%s", failure->saved));
    assert_fails_with(sample, kind, words);
    sample_free(sample);
}

static void segfault(void) {
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void call_exit(void) {
    exit(0);
}

static void report_a_race(void) {
    campaign_worker_dies(FINDING_DATA_RACE, 1, "two writes of one word");
}

static void deaths_are_saved_told_and_replayed(void **state) {
    (void)state;
    const struct {
        void (*misdeed)(void);
        enum finding kind;
        const char *words;
    } deaths[] = {{abort, FINDING_CRASH, "Aborted"},
                  {segfault, FINDING_CRASH, "Segmentation fault"},
                  {call_exit, FINDING_CRASH, "the run called exit(0)"},
                  {report_a_race, FINDING_DATA_RACE, "two writes of one word"}};
    for (size_t i = 0; i < COUNT_OF(deaths); i++) {
        struct sample sample;
        init_untrusted(&sample, misbehaves_in_some_orders);
        misdeed = deaths[i].misdeed;
        assert_saved_and_replayed(&sample, deaths[i].kind, deaths[i].words);
    }
}

static void block(void) {
    pause();
}

static void spin(void) {
    for (volatile bool spinning = true; spinning;)
        continue;
}

static int misbehaves_by_choice(void *arg, sl_value *out) {
    (void)arg;
    (void)out;
    if (sl_choose(2)) {
        sl_log("about to misbehave");
        misdeed();
    }
    return SL_OK;
}

static void the_watchdog_ends_a_run_that_blocks_or_spins(void **state) {
    (void)state;
    for (int spins = 0; spins < 2; spins++) {
        struct sample sample;
        init_untrusted(&sample, misbehaves_by_choice);
        sample.options.watchdog = SL_MILLISECONDS(is_instrumented() ? 1000 : 100);
        sample.options.jobs = 1;
        misdeed = spins ? spin : block;
        assert_saved_and_replayed(&sample, FINDING_LIVELOCK, "blocked or spun");
    }
}

static int works_for_a_long_time(void *arg, sl_value *out) {
    int status = SL_OK;
    (void)out;
    for (clock_t end = clock() + CLOCKS_PER_SEC * 13 / 10; status == SL_OK && clock() < end;) {
        for (volatile int i = 0; i < 20000; i++)
            continue;
        status = sl_sleep(1);
    }
    (void)arg;
    fail_at(1); /* so that it is not made twice */
    return status;
}

static void the_watchdog_spares_a_long_run_that_makes_steps(void **state) {
    (void)state;
    struct sample sample;
    struct seeded_chooser seeded;
    if (is_instrumented())
        skip();
    init_untrusted(&sample, works_for_a_long_time);
    seeded_chooser_init(&seeded, 0, true);
    sample.options.watchdog = SL_SECONDS(1);
    campaign_run_once(&sample.subject, &sample.options,
                      &(struct single_run){.chooser = &seeded.chooser}, &sample.result);
    assert_fails_with(&sample, FINDING_ASSERTION, "it must not be");
    sample_free(&sample);
}

static void fuzzing_goes_on_past_crashes_alike_for_any_jobs(void **state) {
    (void)state;
    struct sample sample;
    init_untrusted(&sample, misbehaves_in_some_orders);
    misdeed = abort;
    sample.options.keep_going = true;
    sample.options.runs = 300;
    sample_fuzz(&sample);
    assert_fails_with(&sample, FINDING_CRASH, "Aborted");
    assert_int_equal(sample.result.counts.runs, 300);
    assert_in_range(sample.result.counts.failing, 2, 299);
    assert_int_equal(sample.counters[0], 300 - sample.result.counts.failing);

    const char *with_two = timeless_json(&sample.result);
    sample.options.jobs = 1;
    sample_fuzz(&sample);
    assert_string_equal(timeless_json(&sample.result), with_two);
    sample_free(&sample);
}

static void a_crash_ends_exploring_as_incomplete(void **state) {
    (void)state;
    struct sample sample;
    init_untrusted(&sample, misbehaves_in_some_orders);
    misdeed = abort;
    sample_explore(&sample);
    assert_fails_with(&sample, FINDING_CRASH, "Aborted");
    assert_true(sample.result.gaps & GAP_BIT(GAP_UNFINISHED));
    sample_free(&sample);
}

static void leave_without_a_word(void) {
    _exit(7);
}

static void a_silent_exit_is_a_crash_of_the_run_that_made_it(void **state) {
    (void)state;
    struct sample sample;
    init_untrusted(&sample, misbehaves_in_some_orders);
    misdeed = leave_without_a_word;
    sample_fuzz(&sample);
    assert_fails_with(&sample, FINDING_CRASH, "with status 7");
    assert_contains(sample.result.failures[0].why, "The same seed");
    uint64_t run = sample.result.failures[0].run;

    misdeed = abort;
    sample_fuzz(&sample);
    assert_int_equal(sample.result.failures[0].run, run);
    sample_free(&sample);
}

static int fails_and_is_later_killed(void *arg, sl_value *out) {
    (void)arg;
    (void)out;
    if (sl_choose(2))
        fail_at(1);
    if (++runs_in_this_process == 2000)
        raise(SIGKILL);
    return SL_OK;
}

static void a_killed_worker_is_an_error_that_keeps_the_failures(void **state) {
    (void)state;
    struct sample sample;
    init_untrusted(&sample, fails_and_is_later_killed);
    sample.options.keep_going = true;
    sample_fuzz(&sample);
    assert_int_equal(result_status(&sample.result), STATUS_ERROR);
    assert_contains(sample.result.error, "a worker process was killed by signal 9");
    assert_true(file_exists(sample.result.failures[0].saved));
    assert_null(sample.result.unmet);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    sample_free(&sample);
}

static int logs_what_was_left_over(void *arg, sl_value *out) {
    (void)arg;
    (void)out;
    sl_log("visitor %u", ++runs_in_this_process);
    return SL_OK;
}

static void state_left_over_is_nondeterminism(void **state) {
    (void)state;
    struct sample sample;
    init_untrusted(&sample, logs_what_was_left_over);
    sample_fuzz(&sample);
    assert_fails_with(&sample, FINDING_NONDETERMINISM, "visitor 2");
    assert_int_equal(sample.result.counts.runs, 1);
    sample_replay(&sample, formatted("%s", sample.result.failures[0].saved));
    assert_fails_with(&sample, FINDING_NONDETERMINISM, "visitor 1");
    sample_free(&sample);
}

static bool counts_visitors;

static int long_with_a_late_log(void *arg, sl_value *out) {
    int status = SL_OK;
    (void)arg;
    (void)out;
    for (int i = 0; i < 70000 && status == SL_OK; i++)
        status = sl_sleep(sl_duration_between(1, 1000));
    sl_log("visitor %u", counts_visitors ? ++runs_in_this_process : 0);
    return status;
}

static void a_long_run_is_compared_to_its_end(void **state) {
    (void)state;
    struct sample sample;
    init_untrusted(&sample, long_with_a_late_log);
    sample.options.runs = 1;
    sample_fuzz(&sample);
    assert_int_equal(result_findings(&sample.result), 0);
    counts_visitors = true;
    sample_fuzz(&sample);
    assert_fails_with(&sample, FINDING_NONDETERMINISM, "visitor 2");
    sample_free(&sample);
}

static int fails_after_many_runs(void *arg, sl_value *out) {
    (void)arg;
    (void)out;
    if (++runs_in_this_process == 40)
        fail_at(1);
    return SL_OK;
}

static void a_failure_that_does_not_repeat_is_nondeterminism(void **state) {
    (void)state;
    struct sample sample;
    init_untrusted(&sample, fails_after_many_runs);
    sample_fuzz(&sample);
    assert_fails_with(&sample, FINDING_NONDETERMINISM, "not when the same choices were made again");
    assert_contains(sample.result.failures[0].why, "assertion");
    sample_free(&sample);
}

static int leaks_and_fails(void *arg, sl_value *out) {
    static void *volatile lost;
    (void)arg;
    (void)out;
    lost = malloc(8192);
    memset(lost, 1, 8192);
    fail_at(1);
    sl_halt(SL_EASSERTION);
    return SL_OK;
}

static void fuzz_a_leak(void *arg) {
    struct sample *sample = arg;
    struct rusage usage;
    sample_fuzz(sample);
    getrusage(RUSAGE_CHILDREN, &usage);
    if (sample->result.counts.failing != 100000)
        _exit(2);
    /* The runs lose 800 MB in all. */
    if (usage.ru_maxrss > 100L * 1024)
        _exit(3);
}

static void memory_stays_flat_over_many_failing_runs(void **state) {
    (void)state;
    if (is_instrumented())
        skip();
    struct sample sample;
    init_untrusted(&sample, leaks_and_fails);
    sample.options.keep_going = true;
    sample.options.runs = 100000;
    assert_int_equal(status_of_child(fuzz_a_leak, &sample), 0);
}

static _Atomic int *calls; /* shared with the workers */

static void count_beginning(struct subject *subject) {
    (void)subject;
    calls[0]++;
}

static void count_end(struct subject *subject) {
    (void)subject;
    calls[1]++;
}

static uint64_t describe(struct subject *subject, const struct fatal_signal *fatal, char *words,
                         size_t size) {
    snprintf(words, size, "%s got signal %d", subject->name, fatal->number);
    return 1;
}

static void hooks_are_called_in_workers(void **state) {
    (void)state;
    struct sample sample;
    calls =
        mmap(NULL, 2 * sizeof *calls, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    init_untrusted(&sample, append_digits);
    sample.hooks.worker_begins = count_beginning;
    sample.hooks.worker_ends = count_end;
    sample.hooks.describe_signal = describe;
    sample.options.runs = 200;
    sample_fuzz(&sample);
    assert_int_equal(calls[0], 2);
    assert_int_equal(calls[1], 2);

    sample.main = misbehaves_in_some_orders;
    sample.options.jobs = 1;
    misdeed = abort;
    sample_fuzz(&sample);
    assert_fails_with(&sample, FINDING_CRASH, "sample got signal 6");
    assert_true(calls[0] > 3);
    assert_int_equal(calls[1], 3);
    sample_free(&sample);
}

static void fuzz_without_descriptors(void *arg) {
    struct sample *sample = arg;
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    sample_fuzz(sample);
    setrlimit(RLIMIT_NOFILE, &usual);
    if (!sample->result.error || !strstr(sample->result.error, "cannot start a worker process"))
        _exit(2);
}

static void a_worker_that_cannot_start_is_an_error(void **state) {
    (void)state;
    struct sample sample;
    init_untrusted(&sample, append_digits);
    assert_int_equal(status_of_child(fuzz_without_descriptors, &sample), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deaths_are_saved_told_and_replayed),
        cmocka_unit_test(the_watchdog_ends_a_run_that_blocks_or_spins),
        cmocka_unit_test(the_watchdog_spares_a_long_run_that_makes_steps),
        cmocka_unit_test(fuzzing_goes_on_past_crashes_alike_for_any_jobs),
        cmocka_unit_test(a_crash_ends_exploring_as_incomplete),
        cmocka_unit_test(a_silent_exit_is_a_crash_of_the_run_that_made_it),
        cmocka_unit_test(a_killed_worker_is_an_error_that_keeps_the_failures),
        cmocka_unit_test(state_left_over_is_nondeterminism),
        cmocka_unit_test(a_long_run_is_compared_to_its_end),
        cmocka_unit_test(a_failure_that_does_not_repeat_is_nondeterminism),
        cmocka_unit_test(memory_stays_flat_over_many_failing_runs),
        cmocka_unit_test(hooks_are_called_in_workers),
        cmocka_unit_test(a_worker_that_cannot_start_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
