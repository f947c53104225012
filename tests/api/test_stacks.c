/* The stacks of tasks: their size, their guards and their reuse. */
#include <signal.h>
#include <stdio.h>
#include <subloop/sim.h>
#include <sys/mman.h>
#include <unistd.h>

#include "api/fixtures.h"
#include "support/platform.h"

#define KIB ((size_t)1024)

/* Uses the stack down to `bytes` below `top`, with a frame of several pages at each level. */
__attribute__((noinline)) static int descend(const char *top, size_t bytes) {
    char frame[12 * KIB];
    frame[0] = 1;
    __asm__ volatile("" : : "r"(frame) : "memory"); /* or clang keeps only that byte */
    size_t used = (size_t)(top - (const char *)__builtin_frame_address(0));
    if (used + 3 * sizeof frame > bytes)
        return sl_task_current() ? sl_yield() : SL_OK;
    return descend(top, bytes) + frame[0] - 1;
}

TASK(use_stack) {
    return descend(__builtin_frame_address(0), *(size_t *)arg);
}

static int use(size_t bytes, size_t stack_size) {
    return sl_wait_for_task(use_stack, &bytes, &(sl_task_options){.stack_size = stack_size},
                            SL_FOREVER, NULL);
}

ON_BOTH(a_task_has_the_stack_that_it_asked_for, .seeds = 1) {
    CHECK_OK(use(128 * KIB, 0));
    for (size_t size = 64 * KIB; size < 8192 * KIB; size = 3 * size + 1)
        CHECK_OK(use(size, size));
    CHECK_OK(sl_wait_for_task(work, WORKER(.yields = 1),
                              &(sl_task_options){.stack_size = 1, .drop_arg = drop_worker}, AMPLE,
                              NULL));
    if (!is_instrumented())
        CHECK_OK(use(KIB * KIB, KIB * KIB * KIB));
}

ON_BOTH(the_main_task_and_plain_threads_have_room, .seeds = 1,
        .options.main.stack_size = 1024 * KIB) {
    size_t bytes = 1024 * KIB;
    CHECK_OK(use_stack(&bytes, NULL));
    CHECK_OK(sl_await(start_thread(use_stack, &bytes), NULL));
}

TASK(sleep_for_ever) {
    return sl_sleep(SL_FOREVER);
}

/* Its neighbours are mapped, so only a guard can stop it this soon. */
TASK(overflow_among_neighbours) {
    static size_t too_much = 256 * KIB;
    for (int i = 0; i < 41; i++)
        CHECK_OK(sl_spawn(i == 20 ? use_stack : sleep_for_ever, &too_much, NULL, NULL));
    return SL_OK;
}

static void overflow_on_threads(UNUSED void *arg) {
    _exit(sl_run(overflow_among_neighbours, NULL, NULL) != SL_OK);
}

static void overflow_simulated(UNUSED void *arg) {
    _exit(sl_sim_run(overflow_among_neighbours, NULL, NULL, 0) != SL_OK);
}

OUTSIDE_A_RUN(an_overflow_hits_a_guard) {
    CHECK_EQUAL(status_of_child(overflow_on_threads, NULL), 128 + SIGSEGV);
    CHECK_EQUAL(status_of_child(overflow_simulated, NULL), 128 + SIGSEGV);
}

TASK(note_stack) {
    *(void **)arg = __builtin_frame_address(0);
    return sl_yield();
}

ON_BOTH(a_stack_is_used_again, .seeds = 1) {
    void *first, *second;
    CHECK_OK(sl_await(spawn(note_stack, &first), NULL));
    CHECK_OK(sl_await(spawn(note_stack, &second), NULL));
    CHECK(first == second);
}

static size_t count_resident(void *const *addresses, size_t count) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), resident = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned char state = 0;
        CHECK_EQUAL(mincore((char *)addresses[i] - (uintptr_t)addresses[i] % page, 1, &state), 0);
        resident += state & 1;
    }
    return resident;
}

ON_THREADS(an_idle_loop_gives_back_the_stacks_of_a_burst, .seeds = 1) {
    void *stacks[1000];
    for (size_t i = 0; i < COUNT_OF(stacks); i++)
        CHECK_OK(sl_spawn(note_stack, &stacks[i], NULL, NULL));
    CHECK_OK(sl_sleep(BRIEF));
    settle();
    for (int tries = 0; tries < 20 && count_resident(stacks, COUNT_OF(stacks)) > 600; tries++)
        CHECK_OK(sl_sleep(SL_MILLISECONDS(1100)));
    CHECK(count_resident(stacks, COUNT_OF(stacks)) <= 600);
    CHECK_OK(use(128 * KIB, 0));
}

TASK(wait_for_event) {
    return sl_event_wait(arg);
}

ON_BOTH(a_hundred_thousand_tasks_start_or_say_why_not, .seeds = 1) {
    const size_t count = is_instrumented() ? tasks_that_fit(100000) : 100000;
    sl_future **tasks = sl_run_alloc(count * sizeof *tasks);
    sl_event *go = new_event();
    for (size_t i = 0; i < count; i++)
        CHECK_OK(sl_spawn(wait_for_event, go, NULL, &tasks[i]));
    yield_times(1);
    set_event(go);
    for (size_t i = 0; i < count; i++) {
        int status = sl_await(tasks[i], NULL);
        CHECK(status == SL_OK || (status == SL_ENOSTACK && i >= tasks_that_fit(count)));
        sl_future_release(tasks[i]);
    }
}

TASK(keep_registers) {
    double start = *(double *)arg, a = start, b = 2 * start, c = 3 * start;
    char text[32];
    for (int i = 0; i < 8; i++) {
        CHECK_OK(sl_yield());
        a += b;
        b += c;
    }
    snprintf(text, sizeof text, "%.1f", (a + b) / start); /* needs an aligned stack */
    CHECK_TEXT(text, "127.0");
    return SL_OK;
}

ON_BOTH(floating_point_survives_switches) {
    double starts[] = {0.5, 1024};
    sl_future *task = spawn(keep_registers, &starts[0]);
    CHECK_OK(keep_registers(&starts[1], NULL));
    CHECK_OK(sl_await(task, NULL));
}

ON_THREADS(a_loop_with_stacks_to_give_back_still_wakes, .seeds = 1) {
    void *stack;
    for (size_t i = 0; i < 1000; i++)
        CHECK_OK(sl_spawn(note_stack, &stack, NULL, NULL));
    CHECK_OK(sl_sleep(10 * BRIEF));
    CHECK_OK(RUN_ON(new_loop("sub"), NULL, .sleeps = 10 * BRIEF));
}

int main(void) {
    return run_listed_tests("stacks");
}
