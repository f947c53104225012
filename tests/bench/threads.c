/* The workloads on real threads. docs/performance.md defines them. */
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "bench/measure.h"

enum {
    BATCH = 1000,
    CROWD = 100000
};

static atomic_long started, cleaned;

static void report(const char *name, double ns, int64_t operations) {
    printf("%s %.1f ns\n", name, ns / (double)operations);
}

static int64_t await_number(sl_future *future) {
    sl_value value;
    REQUIRE_OK(sl_await(future, &value));
    sl_future_release(future);
    return value.number;
}

static int64_t spawn_batch_and_sum(sl_task_fn fn) {
    sl_future *tasks[BATCH];
    int64_t sum = 0;
    for (int i = 0; i < BATCH; i++)
        REQUIRE_OK(sl_spawn(fn, as_arg(i), NULL, &tasks[i]));
    for (int i = 0; i < BATCH; i++)
        sum += await_number(tasks[i]);
    return sum;
}

static int yield_often(void *arg, sl_value *out) {
    (void)arg;
    for (; out->number < BATCH; out->number++)
        REQUIRE_OK(sl_yield());
    return SL_OK;
}

static void yield(void) {
    double start = wall_ns();
    int64_t yields = spawn_batch_and_sum(yield_often);
    REQUIRE(yields == (int64_t)BATCH * BATCH);
    report("yield", wall_ns() - start, yields);
}

static int add_one(void *arg, sl_value *out) {
    *out = sl_number(from_arg(arg) + 1);
    return SL_OK;
}

static void spawn(void) {
    const int64_t rounds = 2000;
    double start = wall_ns();
    for (int round = 0; round < rounds; round++)
        REQUIRE(spawn_batch_and_sum(add_one) == BATCH * (BATCH + 1) / 2);
    report("spawn", wall_ns() - start, rounds * BATCH);
}

/* Keeps `window` submissions in flight: awaits the oldest, submits one more. */
static void submit(const char *name, int64_t window, int64_t count) {
    sl_future *flight[BATCH];
    sl_loop *sub = NULL;
    int64_t sum = 0;
    REQUIRE_OK(sl_loop_start("sub", &sub));
    double start = wall_ns();
    for (int64_t i = 0; i < count + window - 1; i++) {
        if (i < count)
            REQUIRE_OK(sl_submit(sub, add_one, as_arg(i), NULL, &flight[i % window]));
        if (i + 1 >= window)
            sum += await_number(flight[(i + 1) % window]);
    }
    REQUIRE(sum == count * (count + 1) / 2);
    report(name, wall_ns() - start, count);
}

static void roundtrip(void) {
    submit("roundtrip", 1, 30000);
}

static void pipeline(void) {
    submit("pipeline", BATCH, 1000000);
}

static int sleep_past_the_end(void *arg, sl_value *out) {
    (void)out;
    started++;
    int status = sl_sleep(SL_MILLISECONDS(60000 + from_arg(arg)));
    cleaned++;
    return status;
}

static void until_started(long count) {
    while (started < count)
        REQUIRE_OK(sl_sleep(SL_MILLISECONDS(1)));
}

static void spawn_crowd_of_sleepers(void) {
    for (int i = 0; i < CROWD; i++)
        REQUIRE_OK(sl_spawn(sleep_past_the_end, as_arg(i), NULL, NULL));
    until_started(CROWD);
}

static void timeout(void) {
    const int64_t count = 500000;
    spawn_crowd_of_sleepers();
    double start = wall_ns();
    for (int i = 0; i < count; i++) {
        sl_timeout limit;
        sl_timeout_enter(&limit, SL_SECONDS(10));
        REQUIRE_OK(sl_timeout_exit(&limit, sl_yield()));
    }
    REQUIRE(cleaned == 0);
    report("timeout", wall_ns() - start, count);
}

static void cancel(void) {
    enum {
        TASKS = 10000,
        ROUNDS = 20
    };
    static sl_future *tasks[TASKS];
    sl_loop *sub = NULL;
    double elapsed = 0;
    REQUIRE_OK(sl_loop_start("sub", &sub));
    for (long round = 1; round <= ROUNDS; round++) {
        for (int i = 0; i < TASKS; i++)
            REQUIRE_OK(sl_submit(sub, sleep_past_the_end, as_arg(i), NULL, &tasks[i]));
        until_started(round * TASKS);
        double start = wall_ns();
        for (int i = 0; i < TASKS; i++)
            REQUIRE_OK(sl_cancel(tasks[i]));
        for (int i = 0; i < TASKS; i++) {
            REQUIRE(sl_await(tasks[i], NULL) == SL_ECANCELED);
            sl_future_release(tasks[i]);
        }
        /* A cancelled submission ends at once. A task that starts after them all ends after them.
         */
        REQUIRE_OK(sl_run_on(sub, add_one, NULL, NULL));
        elapsed += wall_ns() - start;
        REQUIRE(cleaned == round * TASKS);
    }
    report("cancel", elapsed, (int64_t)ROUNDS * TASKS);
}

static double resident_bytes(void) {
    char line[128] = "";
    FILE *statm = fopen("/proc/self/statm", "r");
    REQUIRE(statm && fgets(line, sizeof line, statm) && strchr(line, ' '));
    fclose(statm);
    return strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static void idle(void) {
    double before = resident_bytes();
    spawn_crowd_of_sleepers();
    printf("idle %.0f bytes\n", (resident_bytes() - before) / CROWD);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void lateness_of(int microseconds) {
    double late[BATCH];
    for (int i = 0; i < BATCH; i++) {
        double start = wall_ns();
        REQUIRE_OK(sl_sleep(SL_MICROSECONDS(microseconds)));
        late[i] = (wall_ns() - start) / 1e3 - microseconds;
    }
    qsort(late, BATCH, sizeof late[0], compare_doubles);
    REQUIRE(late[0] >= 0);
    printf("lateness_%dus_p50 %.1f us\n", microseconds, late[BATCH / 2]);
    printf("lateness_%dus_p99 %.1f us\n", microseconds, late[BATCH * 99 / 100]);
}

static void lateness(void) {
    lateness_of(200);
    lateness_of(1000);
}

static int sleep_a_second(void *arg, sl_value *out) {
    (void)arg, (void)out;
    return sl_sleep(SL_SECONDS(1));
}

static void idle_cpu(void) {
    sl_loop *sub = NULL;
    REQUIRE_OK(sl_loop_start("sub", &sub));
    clock_t start = clock();
    REQUIRE_OK(sl_run_on(sub, sleep_a_second, NULL, NULL));
    printf("idle_cpu %.0f us\n", (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC);
}

static struct workload {
    const char *name;
    void (*run)(void);
} workloads[] = {{"yield", yield},       {"spawn", spawn},       {"roundtrip", roundtrip},
                 {"pipeline", pipeline}, {"timeout", timeout},   {"cancel", cancel},
                 {"idle", idle},         {"lateness", lateness}, {"idle_cpu", idle_cpu}};

static int run_workload(void *arg, sl_value *out) {
    (void)out;
    ((struct workload *)arg)->run();
    return SL_OK;
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 2 && i < sizeof workloads / sizeof workloads[0]; i++)
        if (strcmp(argv[1], workloads[i].name) == 0)
            return sl_run(run_workload, &workloads[i], NULL) != SL_OK;
    fprintf(stderr, "usage: %s WORKLOAD\n", argv[0]);
    return 2;
}
