/* Pool threads, plain threads and what each keeps for itself. */
#include <errno.h>

#include "api/fixtures.h"

#define EXECUTE(...) execute(work, WORKER(__VA_ARGS__))

static sl_future *occupy_a_worker(struct gate *gate) {
    sl_future *job = execute(block_at_gate, gate);
    reach_gate(gate);
    return job;
}

ON_BOTH(jobs_and_threads_give_their_results) {
    CHECK_EQUAL(number_from(EXECUTE(.returns = 4)), 4);
    CHECK_STATUS(sl_await(EXECUTE(.fails = BROKEN), NULL), BROKEN);
    CHECK_STATUS(sl_await(EXECUTE(.fails = SL_ECANCELED), NULL), SL_ECANCELED);
    CHECK_EQUAL(number_from(start_thread(work, WORKER(.returns = 5))), 5);
    CHECK_STATUS(sl_await(start_thread(work, WORKER(.fails = WORSE)), NULL), WORSE);
}

ON_BOTH(jobs_run_in_arrival_order, .options.workers = 1, .story = "a b c") {
    struct gate *gate = new_gate();
    occupy_a_worker(gate);
    EXECUTE(.name = "a");
    EXECUTE(.name = "b");
    EXECUTE(.name = "c");
    open_gate(gate);
}

ON_BOTH(four_jobs_run_at_once_by_default, .story = "opened fifth") {
    struct gate *gates[4];
    for (size_t i = 0; i < COUNT_OF(gates); i++)
        occupy_a_worker(gates[i] = new_gate());
    sl_future *fifth = EXECUTE(.name = "fifth");
    CHECK_OK(sl_sleep(BRIEF));
    tell("opened");
    open_gate(gates[2]);
    CHECK_OK(sl_await(fifth, NULL));
    open_gate(gates[0]);
    open_gate(gates[1]);
    open_gate(gates[3]);
}

ON_BOTH(a_queued_job_can_be_cancelled, .options.workers = 1, .story = "a c") {
    struct gate *gate = new_gate();
    occupy_a_worker(gate);
    EXECUTE(.name = "a");
    sl_future *queued = EXECUTE(.name = "b");
    EXECUTE(.name = "c");
    CHECK_OK(sl_cancel(queued));
    CHECK_STATUS(state_of(queued), SL_ECANCELED);
    open_gate(gate);
}

ON_BOTH(a_running_job_cannot_be_cancelled) {
    struct gate *gate = new_gate();
    sl_future *job = occupy_a_worker(gate);
    CHECK_OK(sl_cancel(job));
    CHECK_STATUS(state_of(job), PENDING);
    open_gate(gate);
    CHECK_OK(sl_await(job, NULL));
}

ON_BOTH(a_job_either_runs_and_gives_its_result_or_does_neither, .seeds = 200) {
    sl_future *job = EXECUTE(.name = "ran");
    CHECK_OK(sl_cancel(job));
    int status = sl_await(job, NULL);
    CHECK_STORY(status == SL_ECANCELED ? "" : "ran");
}

ON_BOTH(a_plain_thread_runs_from_the_moment_it_is_made) {
    sl_future *thread = start_thread(work, WORKER(.returns = 4));
    CHECK_OK(sl_cancel(thread));
    CHECK_EQUAL(number_from(thread), 4);
}

ON_BOTH(a_job_outlives_a_timeout) {
    struct gate *gate = new_gate();
    sl_future *job = occupy_a_worker(gate);
    CHECK_STATUS(sl_wait_for(job, BRIEF, NULL), SL_ETIMEOUT);
    open_gate(gate);
    CHECK_OK(sl_await(job, NULL));
}

ON_BOTH(a_job_cannot_suspend) {
    CHECK_STATUS(sl_await(EXECUTE(.yields = 1), NULL), SL_ENOTASK);
    CHECK_STATUS(sl_await(start_thread(work, WORKER(.sleeps = 1)), NULL), SL_ENOTASK);
}

ON_BOTH(idle_workers_are_used_again, .options.workers = 2) {
    for (int i = 0; i < 20; i++)
        CHECK_EQUAL(number_from(EXECUTE(.returns = i)), i);
}

static const char first_key, second_key;

TASK(count_in_thread_local) {
    int *count = sl_thread_local(&first_key, sizeof *count);
    int *other = sl_thread_local(&second_key, sizeof *other);
    CHECK(count != other && *other == 0);
    CHECK(count == sl_thread_local(&first_key, sizeof *count));
    *out = sl_number(++*count);
    return SL_OK;
}

ON_BOTH(each_thread_has_its_own_locals) {
    sl_loop *sub = new_loop("sub");
    for (int round = 1; round <= 2; round++) {
        CHECK_EQUAL(number_from(spawn(count_in_thread_local, NULL)), round);
        CHECK_EQUAL(number_from(submit(sub, count_in_thread_local, NULL)), round);
        CHECK_EQUAL(number_from(start_thread(count_in_thread_local, NULL)), 1);
    }
}

/* Through a call, so that the compiler cannot keep the value in a register. */
__attribute__((noinline)) static int current_errno(void) {
    return *(volatile int *)&errno;
}

TASK(keep_errno_across_waits) {
    int own = *(int *)arg;
    for (int i = 0; i < 5; i++) {
        errno = own;
        int status = i % 2 ? sl_sleep(BRIEF) : sl_yield();
        CHECK_EQUAL(current_errno(), own);
        CHECK_OK(status);
    }
    return SL_OK;
}

ON_BOTH(each_task_keeps_its_errno) {
    int numbers[] = {EDOM, ERANGE, EILSEQ};
    CHECK_OK(sl_gather(FUTURES(spawn(keep_errno_across_waits, &numbers[0]),
                               spawn(keep_errno_across_waits, &numbers[1]),
                               submit(new_loop("sub"), keep_errno_across_waits, &numbers[2])),
                       3, NULL));
}

TASK(keep_errno_across_choice_points) {
    int64_t own, sum;
    CHECK_OK(sl_var_add(arg, 1, &own));
    for (int i = 0; i < 5; i++) {
        errno = (int)own;
        CHECK_OK(sl_var_add(arg, 1, &sum));
        sl_charge(1);
        CHECK_EQUAL(current_errno(), own);
    }
    return SL_OK;
}

ON_SIMULATOR(each_simulated_thread_keeps_its_errno) {
    sl_var *var = new_var(0);
    start_thread(keep_errno_across_choice_points, var);
    start_thread(keep_errno_across_choice_points, var);
    CHECK_OK(keep_errno_across_choice_points(var, NULL));
}

int main(void) {
    return run_listed_tests("executor");
}
