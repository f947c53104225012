/* Each feature of the C API at a usual size and at ten times that, on both backends. The cost of
 * an item should hardly change. */
#include <string.h>
#include <subloop/sim.h>

#include "bench/measure.h"

static int64_t size;
static sl_future **futures;

static int nap(void *arg, sl_value *out) {
    *out = sl_number(1);
    return sl_sleep(SL_MICROSECONDS(from_arg(arg) * 7919 % 1000));
}

static int hang(void *arg, sl_value *out) {
    (void)arg, (void)out;
    return sl_sleep(SL_FOREVER);
}

static int succeed(void *arg, sl_value *out) {
    (void)arg, (void)out;
    return SL_OK;
}

static void spawn_all(sl_task_fn fn) {
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_spawn(fn, as_arg(i), NULL, &futures[i]));
}

static void release_all(void) {
    for (int64_t i = 0; i < size; i++)
        sl_future_release(futures[i]);
}

static void group(void) {
    sl_group scope;
    sl_group_enter(&scope);
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_group_spawn(&scope, nap, as_arg(i), NULL, NULL));
    REQUIRE_OK(sl_group_exit(&scope, SL_OK));
}

static void gather(void) {
    spawn_all(nap);
    REQUIRE_OK(sl_gather(futures, (size_t)size, NULL));
    release_all();
}

static void wait_for_submissions(void) {
    sl_loop *sub = NULL;
    size_t ended = 0;
    REQUIRE_OK(sl_loop_start("sub", &sub));
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_submit(sub, nap, as_arg(i), NULL, &futures[i]));
    REQUIRE_OK(sl_wait(futures, (size_t)size, SL_UNTIL_ALL, SL_FOREVER, &ended));
    REQUIRE(ended == (size_t)size);
    release_all();
}

static void completions(void) {
    sl_completions *watched = NULL;
    REQUIRE_OK(sl_completions_new(&watched));
    spawn_all(nap);
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_completions_add(watched, futures[i]));
    release_all();
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_completions_next(watched, &futures[i]));
    release_all();
    sl_completions_release(watched);
}

static void race(void) {
    sl_racer *racers = calloc((size_t)size, sizeof *racers);
    REQUIRE(racers);
    for (int64_t i = 0; i < size; i++)
        racers[i].fn = i == size - 1 ? succeed : hang;
    REQUIRE_OK(sl_race(racers, (size_t)size, NULL, NULL));
    free(racers);
}

static void chain(void) {
    for (int64_t i = 0; i < size; i++) {
        REQUIRE_OK(i % 1000 ? sl_shared_future_new(NULL, &futures[i])
                            : sl_future_new(sl_loop_current(), NULL, &futures[i]));
        if (i)
            REQUIRE_OK(sl_chain(futures[i - 1], futures[i]));
    }
    REQUIRE_OK(sl_future_resolve(futures[0], sl_number(1)));
    REQUIRE_OK(sl_await(futures[size - 1], NULL));
    release_all();
}

static int await_the_next(void *arg, sl_value *out) {
    return from_arg(arg) + 1 < size ? sl_await(futures[from_arg(arg) + 1], out) : hang(arg, out);
}

static void shutdown_of_awaiters(void) {
    spawn_all(await_the_next);
    REQUIRE_OK(sl_yield());
    release_all();
}

static int hold_briefly(void *lock, sl_value *out) {
    (void)out;
    REQUIRE_OK(sl_lock_acquire(lock));
    REQUIRE_OK(sl_yield());
    return sl_lock_release(lock);
}

static void contended_lock(void) {
    sl_lock *lock = NULL;
    sl_group scope;
    REQUIRE_OK(sl_lock_new(NULL, &lock));
    sl_group_enter(&scope);
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_group_spawn(&scope, hold_briefly, lock, NULL, NULL));
    REQUIRE_OK(sl_group_exit(&scope, SL_OK));
    sl_lock_free(lock);
}

static int produce(void *queue, sl_value *out) {
    (void)out;
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_queue_put(queue, sl_number(i)));
    return SL_OK;
}

static void queue_across_loops(void) {
    sl_queue *queue = NULL;
    sl_loop *sub = NULL;
    REQUIRE_OK(sl_queue_new(NULL, 64, &queue));
    REQUIRE_OK(sl_loop_start("sub", &sub));
    REQUIRE_OK(sl_submit(sub, produce, queue, NULL, NULL));
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_queue_get(queue, NULL));
    sl_queue_free(queue);
}

static void nested_timeouts(void) {
    sl_timeout *limits = calloc((size_t)size, sizeof *limits);
    REQUIRE(limits);
    for (int64_t i = 0; i < size; i++)
        sl_timeout_enter(&limits[i], i % 2 ? 0 : SL_SECONDS(60));
    int status = sl_sleep(SL_FOREVER);
    for (int64_t i = size; i-- > 0;)
        status = sl_timeout_exit(&limits[i], status);
    REQUIRE(status == SL_ETIMEOUT);
    free(limits);
}

static void executor(void) {
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_execute(succeed, NULL, NULL, &futures[i]));
    REQUIRE_OK(sl_gather(futures, (size_t)size, NULL));
    release_all();
}

static int lock_in_turn(void *mutex, sl_value *out) {
    (void)out;
    for (int round = 0; round < 10; round++) {
        REQUIRE_OK(sl_mutex_lock(mutex));
        REQUIRE_OK(sl_mutex_unlock(mutex));
    }
    return SL_OK;
}

static void threads_on_a_mutex(void) {
    sl_mutex *mutex = NULL;
    REQUIRE_OK(sl_mutex_new(NULL, &mutex));
    for (int64_t i = 0; i < size; i++)
        REQUIRE_OK(sl_thread_start(lock_in_turn, mutex, NULL, &futures[i]));
    REQUIRE_OK(sl_gather(futures, (size_t)size, NULL));
    release_all();
    sl_mutex_free(mutex);
}

static void loops(void) {
    for (int64_t i = 0; i < size; i++) {
        sl_loop *sub = NULL;
        REQUIRE_OK(sl_loop_start("sub", &sub));
        REQUIRE_OK(sl_submit(sub, nap, as_arg(i), NULL, &futures[i]));
    }
    REQUIRE_OK(sl_gather(futures, (size_t)size, NULL));
    release_all();
}

static struct feature {
    const char *name;
    void (*run)(void);
    int64_t usual_size;
} features[] = {
    {"group", group, 10000},
    {"gather", gather, 10000},
    {"wait for submissions", wait_for_submissions, 10000},
    {"completions", completions, 10000},
    {"race", race, 10000},
    {"chain", chain, 10000},
    {"shutdown of awaiters", shutdown_of_awaiters, 10000},
    {"contended lock", contended_lock, 10000},
    {"queue across loops", queue_across_loops, 100000},
    {"nested timeouts", nested_timeouts, 10000},
    {"executor", executor, 10000},
    {"threads on a mutex", threads_on_a_mutex, 100},
    {"loops", loops, 100},
};

static int run_feature(void *arg, sl_value *out) {
    (void)out;
    ((struct feature *)arg)->run();
    return SL_OK;
}

static double ns_per_item(struct feature *feature, int64_t items, bool simulated) {
    double best = 0;
    size = items;
    futures = calloc((size_t)size, sizeof(sl_future *));
    REQUIRE(futures);
    for (uint64_t attempt = 1; attempt <= 3; attempt++) {
        double start = wall_ns();
        REQUIRE_OK(simulated ? sl_sim_run(run_feature, feature, NULL, attempt)
                             : sl_run(run_feature, feature, NULL));
        double took = wall_ns() - start;
        best = attempt == 1 || took < best ? took : best;
    }
    free(futures);
    return best / (double)items;
}

int main(void) {
    printf("%-22s %8s %10s %10s %10s %10s\n", "ns an item, whole run", "N", "real, N", "10 N",
           "sim, N", "10 N");
    for (size_t i = 0; i < sizeof features / sizeof features[0]; i++) {
        struct feature *feature = &features[i];
        printf("%-22s %8ld", feature->name, (long)feature->usual_size);
        for (int column = 0; column < 4; column++)
            printf(" %10.0f",
                   ns_per_item(feature, feature->usual_size * (column % 2 ? 10 : 1), column > 1));
        printf("\n");
    }
    return 0;
}
