/* A warm simulated run asks nothing of the allocator or the kernel. */
#include <signal.h>
#include <unistd.h>

#include "faults/injector.h"
#include "faults/programs.h"
#include "support/backends.h"
#include "support/platform.h"
#include "virtual/simulator.h"

static int deadlock(void *arg, sl_value *out) {
    int status = use_threads(arg, out);
    return status == SL_OK ? sl_sleep(SL_FOREVER) : status;
}

static void run_programs(struct simulator *sim) {
    const sl_task_fn programs[] = {use_scopes,       use_waits,   use_other_loops, use_threads,
                                   use_sync_objects, use_sockets, deadlock};
    for (uint64_t seed = 0; seed < 20; seed++) {
        for (size_t i = 0; i < COUNT_OF(programs); i++) {
            struct belongings own = {0};
            struct seeded_chooser seeded;
            const struct program program = {
                programs[i], &own, {.context = &own, .on_finish = release_belongings}};
            seeded_chooser_init(&seeded, seed, false);
            CHECK_STATUS(simulator_run(sim, &program, &seeded.chooser, NULL).status,
                         programs[i] == deadlock ? SL_EDEADLOCK : SL_OK);
            check_tokens_at(__FILE__, __LINE__);
        }
    }
}

static long allocations_of(struct simulator *sim) {
    injector_start((struct fault){0});
    run_programs(sim);
    return injector_stop().requests[MEMORY];
}

/* Under a checker of memory, every block comes from malloc on purpose. */
OUTSIDE_A_RUN(it_makes_no_allocation) {
    if (is_instrumented())
        skip();
    struct simulator *sim = simulator_new();
    CHECK(allocations_of(sim) > 0);
    CHECK_EQUAL(allocations_of(sim), 0);
    simulator_free(sim);
}

static void run_without_the_kernel(void *sim) {
    if (!forbid_system_calls())
        _exit(1);
    run_programs(sim);
    _exit(0);
}

OUTSIDE_A_RUN(it_makes_no_system_call) {
    if (is_instrumented())
        skip();
    struct simulator *sim = simulator_new();
    CHECK_EQUAL(status_of_child(run_without_the_kernel, sim), 128 + SIGSYS);
    run_programs(sim);
    CHECK_EQUAL(status_of_child(run_without_the_kernel, sim), 0);
    simulator_free(sim);
}

int main(void) {
    return run_listed_tests("warm");
}
