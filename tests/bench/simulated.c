/* The simulator's workloads through the C API, fuzzed as a user's test is, on one core. They do
 * what seed-sub-loop.yaml, pingpong.yaml and timers.yaml do. */
#include <string.h>
#include <subloop/test.h>

#include "bench/measure.h"

static int nap(void *arg, sl_value *out) {
    (void)arg, (void)out;
    return sl_sleep(SL_SECONDS(3));
}

static int waiting_task(void *arg, sl_value *out) {
    return sl_wait_for_task(nap, arg, NULL, SL_SECONDS(5), out);
}

static int long_calc(void *arg, sl_value *out) {
    (void)arg, (void)out;
    sl_busy(SL_SECONDS(8));
    return SL_OK;
}

static int seed(void *arg, sl_value *out) {
    enum {
        FUTURES = 4
    };
    sl_future *futures[FUTURES];
    sl_loop *sub = NULL;
    (void)out;
    SL_ASSERT_OK(sl_loop_start("sub", &sub));
    SL_ASSERT_OK(sl_spawn(long_calc, arg, NULL, &futures[0]));
    for (int i = 1; i < FUTURES; i++)
        SL_ASSERT_OK(sl_submit(sub, waiting_task, arg, NULL, &futures[i]));
    SL_ASSERT_OK(sl_gather(futures, FUTURES, NULL));
    for (int i = 0; i < FUTURES; i++)
        sl_future_release(futures[i]);
    SL_ASSERT(sl_now() == SL_SECONDS(8));
    return SL_OK;
}

static int echo(void *arg, sl_value *out) {
    *out = sl_number(from_arg(arg));
    return SL_OK;
}

static int pingpong(void *arg, sl_value *out) {
    sl_loop *sub = NULL;
    (void)arg, (void)out;
    SL_ASSERT_OK(sl_loop_start("sub", &sub));
    for (int i = 1; i <= 100; i++) {
        sl_value reply;
        SL_ASSERT_OK(sl_run_on(sub, echo, as_arg(i), &reply));
        SL_ASSERT(reply.number == i);
    }
    return SL_OK;
}

static int sleeper(void *arg, sl_value *out) {
    (void)arg, (void)out;
    for (int round = 0; round < 100; round++)
        SL_ASSERT_OK(sl_sleep(sl_duration_between(SL_MILLISECONDS(1), SL_SECONDS(1))));
    return SL_OK;
}

static int timers(void *arg, sl_value *out) {
    sl_group group;
    (void)out;
    sl_group_enter(&group);
    for (int i = 0; i < 1000; i++)
        SL_ASSERT_OK(sl_group_spawn(&group, sleeper, arg, NULL, NULL));
    return sl_group_exit(&group, SL_OK);
}

static int measure(sl_test test) {
    sl_test_result result;
    test.time = SL_SECONDS(1);
    test.jobs = 1;
    double start = wall_ns();
    sl_test_verdict verdict = sl_test_run(&test, &result);
    require(verdict == SL_TEST_PASSED, result.text, __LINE__);
    printf("%s %.1f runs/s\n", test.name, (double)result.runs * 1e9 / (wall_ns() - start));
    sl_test_result_free(&result);
    return 0;
}

int main(int argc, char **argv) {
    const sl_test tests[] = {{.name = "seed", .main = seed},
                             {.name = "pingpong", .main = pingpong},
                             {.name = "timers", .main = timers}};
    for (size_t i = 0; argc == 2 && i < sizeof tests / sizeof tests[0]; i++)
        if (strcmp(argv[1], tests[i].name) == 0)
            return measure(tests[i]);
    fprintf(stderr, "usage: %s WORKLOAD\n", argv[0]);
    return 2;
}
