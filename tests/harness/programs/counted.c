/* Built with --coverage. It counts two of its lines for itself, over all workers, and prints that.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <subloop/test.h>
#include <sys/mman.h>

static int count(void *state, sl_value *out) {
    (void)out;
    atomic_ulong *counts = state;
    counts[0]++; /* MARK: each run */
    if (sl_choose(4) == 0)
        counts[1]++; /* MARK: some runs */
    return SL_OK;
}

static int crash(void *state, sl_value *out) {
    (void)state, (void)out;
    abort(); /* MARK: crashes */
}

int main(void) {
    atomic_ulong *counts =
        mmap(NULL, 64, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    sl_test counting = {.name = "count", .main = count, .state = counts, .runs = 1000, .jobs = 3};
    sl_test crashing = {.name = "crash", .main = crash, .runs = 1};
    sl_test_result result;
    int wrong = 0; /* MARK: before */
    wrong += sl_test_run(&counting, &result) != SL_TEST_PASSED;
    sl_test_result_free(&result);
    wrong += sl_test_run(&crashing, &result) != SL_TEST_FAILED;
    sl_test_result_free(&result);
    printf("%lu %lu\n", counts[0], counts[1]); /* MARK: after */
    return wrong;
}
