/* Makes 100,000 runs in a row that each fail or deadlock while they hold memory of every kind, and
 * prints the resident KiB of its one worker early on and at the most. With an argument, each run
 * also loses a block of malloc's, which only a new worker can give back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subloop/test.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    RUNS = 100000,
    WARM_AFTER = 2000,
    BLOCK_BYTES = 4096,
    LOST_BYTES = 16384
};

static struct {
    long runs, workers, warm_kib, most_kib;
    pid_t worker;
} * seen;
static bool loses_blocks;
static void *volatile lost;

static void measure(void) {
    struct rusage usage;
    if (++seen->runs % (WARM_AFTER / 4) != 0)
        return;
    getrusage(RUSAGE_SELF, &usage);
    if (seen->runs <= WARM_AFTER)
        seen->warm_kib = usage.ru_maxrss;
    if (usage.ru_maxrss > seen->most_kib)
        seen->most_kib = usage.ru_maxrss;
    seen->workers += seen->worker != getpid();
    seen->worker = getpid();
}

static int hold_and_get_stuck(void *queue, sl_value *out) {
    SL_ASSERT_OK(sl_value_own(calloc(1, BLOCK_BYTES), free, out));
    SL_ASSERT(sl_run_alloc(BLOCK_BYTES) && sl_thread_local(&seen, BLOCK_BYTES));
    SL_ASSERT(sl_choose(2));
    return sl_queue_get(queue, NULL);
}

static int abandon(void *state, sl_value *out) {
    (void)state;
    sl_loop *other = NULL;
    sl_queue *queue = NULL;
    measure();
    if (loses_blocks)
        lost = memset(malloc(LOST_BYTES), 1, LOST_BYTES);
    sl_log("a line");
    SL_ASSERT_OK(sl_loop_start("other", &other));
    SL_ASSERT_OK(sl_queue_new("empty", 0, &queue));
    SL_ASSERT_OK(sl_spawn(hold_and_get_stuck, queue, NULL, NULL));
    return sl_run_on(other, hold_and_get_stuck, queue, out);
}

int main(int argc, char **argv) {
    (void)argv;
    loses_blocks = argc > 1;
    seen = mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sl_test test = {
        .name = "abandon", .main = abandon, .runs = RUNS, .jobs = 1, .keep_going = true};
    sl_test_result result;
    bool as_planned = sl_test_run(&test, &result) == SL_TEST_FAILED && result.runs == RUNS &&
                      strcmp(result.findings, "deadlock,assertion") == 0;
    printf("%ld %ld %ld\n%s", seen->warm_kib, seen->most_kib, seen->workers, result.text);
    sl_test_result_free(&result);
    return !as_planned;
}
