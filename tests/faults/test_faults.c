/* Refuses the Nth allocation, stack, thread and descriptor, for every N, on both backends.
 * Each must give its own error, with nothing leaked and nobody left waiting. */
#include <stdlib.h>
#include <subloop/sim.h>
#include <subloop/trace.h>

#include "faults/injector.h"
#include "faults/programs.h"
#include "support/backends.h"

enum {
    REAL_THREADS = -1 /* in place of a seed */
};

static const struct {
    const char *name;
    int error;
} resources[RESOURCES] = {
    [MEMORY] = {"allocation", SL_ENOMEM},
    [STACKS] = {"stack", SL_ENOSTACK},
    [THREADS] = {"thread", SL_ENOTHREAD},
    [DESCRIPTORS] = {"descriptor", SL_ENOFILES},
};

static int expected_error;

static void check_unhandled(void *context, const char *name, int status) {
    (void)context, (void)name;
    CHECK_STATUS(status, expected_error);
}

static void refuse_leaks(void *context, const sl_trace_event *event) {
    (void)context;
    check_at(event->kind != SL_TRACE_LEAKED, __FILE__, __LINE__, "a %s leaked",
             sl_object_kind_name((sl_object_kind)event->number));
}

struct attempt {
    int status;
    bool refused;
};

static struct attempt attempt(sl_task_fn program, int seed, struct fault fault) {
    static const sl_observer observer = {SL_TRACE_ALL, refuse_leaks, NULL};
    struct belongings own = {0};
    const sl_run_options options = {.context = &own,
                                    .on_finish = release_belongings,
                                    .on_unhandled_error = check_unhandled,
                                    .observer = &observer,
                                    .detect_deadlock = true};
    expected_error = fault.nth ? resources[fault.resource].error : SL_OK;
    injector_start(fault);
    int status = seed == REAL_THREADS ? sl_run(program, &own, &options)
                                      : sl_sim_run(program, &own, &options, (uint64_t)seed);
    struct usage usage = injector_stop();

    bool refused = fault.resource == DESCRIPTORS ? status != SL_OK
                                                 : usage.requests[fault.resource] >= fault.nth;
    if (status != SL_OK)
        CHECK_STATUS(status, refused ? expected_error : SL_OK);
    CHECK_EQUAL(usage.held[MEMORY], 0);
    CHECK_EQUAL(usage.held[STACKS], 0);
    CHECK_EQUAL(usage.held[THREADS], 0);
    if (fault.nth) /* libuv keeps a pipe from its first use on */
        CHECK_EQUAL(usage.held[DESCRIPTORS], 0);
    check_tokens_at(__FILE__, __LINE__);
    assert_checks_held(formatted("seed %d, refusing %s %ld%s", seed, resources[fault.resource].name,
                                 fault.nth, fault.lasts ? " and on" : ""));
    return (struct attempt){status, refused};
}

/* Returns how many runs failed. */
static long refuse_each(sl_task_fn program, int seed, enum resource resource) {
    long failures = 0;
    for (int lasts = 0; lasts <= 1; lasts++) {
        struct attempt last = {.refused = true};
        for (long nth = 1; last.refused; nth++) {
            last = attempt(program, seed, (struct fault){resource, nth, lasts});
            failures += last.status != SL_OK;
        }
    }
    return failures;
}

/* `on_threads_also` is the resource that the program needs only on real threads, if any. */
static void refuse_everything(sl_task_fn program, enum resource on_threads_also) {
    attempt(program, REAL_THREADS, (struct fault){0});
    for (int seed = REAL_THREADS; seed <= 1; seed++) {
        for (enum resource resource = 0; resource < RESOURCES; resource++) {
            bool needed = resource == MEMORY || resource == STACKS ||
                          (seed == REAL_THREADS && resource == on_threads_also);
            assert_int_equal(refuse_each(program, seed, resource) > 0, needed);
        }
        /* Each block is then an allocation of its own. */
        setenv("SUBLOOP_UNPOOLED", "1", true);
        assert_true(refuse_each(program, seed, MEMORY) > 10);
        unsetenv("SUBLOOP_UNPOOLED");
    }
}

OUTSIDE_A_RUN(tasks_and_timers) {
    refuse_everything(use_tasks_and_timers, RESOURCES);
}

OUTSIDE_A_RUN(scopes) {
    refuse_everything(use_scopes, RESOURCES);
}

OUTSIDE_A_RUN(waits) {
    refuse_everything(use_waits, RESOURCES);
}

OUTSIDE_A_RUN(other_loops) {
    refuse_everything(use_other_loops, THREADS);
}

OUTSIDE_A_RUN(threads) {
    refuse_everything(use_threads, THREADS);
}

OUTSIDE_A_RUN(sync_objects) {
    refuse_everything(use_sync_objects, RESOURCES);
}

OUTSIDE_A_RUN(sockets) {
    refuse_everything(use_sockets, DESCRIPTORS);
}

int main(void) {
    return run_listed_tests("faults");
}
