/* Mutexes and atomic variables. */
#include "api/fixtures.h"

static int64_t read_var(sl_var *var) {
    int64_t value = -1;
    CHECK_OK(sl_var_read(var, &value));
    return value;
}

static void run_on_three_threads(sl_task_fn fn, void *arg) {
    sl_future *a = start_thread(fn, arg), *b = submit(new_loop("sub"), fn, arg);
    CHECK_OK(fn(arg, NULL));
    CHECK_OK(sl_gather(FUTURES(a, b), 2, NULL));
}

struct guarded {
    sl_mutex *mutex;
    sl_var *count;
};

TASK(count_under_mutex) {
    struct guarded *guarded = arg;
    for (int i = 0; i < 30; i++) {
        CHECK_OK(sl_mutex_lock(guarded->mutex));
        CHECK_OK(sl_var_write(guarded->count, read_var(guarded->count) + 1));
        CHECK_OK(sl_mutex_unlock(guarded->mutex));
    }
    return SL_OK;
}

ON_BOTH(a_mutex_excludes_threads) {
    struct guarded guarded = {new_mutex(), new_var(0)};
    run_on_three_threads(count_under_mutex, &guarded);
    CHECK_EQUAL(read_var(guarded.count), 90);
}

TASK(pass_through) {
    CHECK_OK(sl_mutex_lock(arg));
    return tell_status("passed", sl_mutex_unlock(arg));
}

ON_BOTH(waiting_for_a_mutex_holds_the_whole_loop, .story = "unlocked passed behind") {
    sl_mutex *mutex = new_mutex();
    sl_loop *sub = new_loop("sub");
    CHECK_OK(sl_mutex_lock(mutex));
    submit(sub, pass_through, mutex);
    sl_future *behind = SUBMIT(sub, .name = "behind");
    CHECK_OK(sl_sleep(BRIEF));
    tell("unlocked");
    CHECK_OK(sl_mutex_unlock(mutex));
    CHECK_OK(sl_await(behind, NULL));
}

TASK(unlock) {
    return sl_mutex_unlock(arg);
}

ON_BOTH(only_the_holder_can_unlock) {
    sl_mutex *mutex = new_mutex();
    CHECK_STATUS(sl_mutex_unlock(mutex), SL_ESTATE);
    CHECK_OK(sl_mutex_lock(mutex));
    CHECK_STATUS(sl_await(start_thread(unlock, mutex), NULL), SL_ESTATE);
    CHECK_OK(sl_mutex_unlock(mutex));
}

ON_BOTH(a_mutex_is_not_recursive, .status = SL_EDEADLOCK) {
    sl_mutex *mutex = new_mutex();
    CHECK_OK(sl_mutex_lock(mutex));
    tell_status("relocked", sl_mutex_lock(mutex));
}

ON_BOTH(a_variable_holds_what_was_written) {
    sl_var *var = new_var(-4);
    int64_t sum;
    CHECK_EQUAL(read_var(var), -4);
    CHECK_OK(sl_var_write(var, 10));
    CHECK_OK(sl_var_add(var, -3, &sum));
    CHECK_EQUAL(sum, 7);
    CHECK_EQUAL(read_var(var), 7);
}

ON_BOTH(an_overflow_changes_nothing) {
    sl_var *high = new_var(INT64_MAX), *low = new_var(INT64_MIN);
    CHECK_STATUS(sl_var_add(high, 1, NULL), SL_EINVAL);
    CHECK_STATUS(sl_var_add(low, -1, NULL), SL_EINVAL);
    CHECK_EQUAL(read_var(high), INT64_MAX);
    CHECK_EQUAL(read_var(low), INT64_MIN);
}

TASK(add_and_swap) {
    for (int i = 0; i < 30; i++) {
        int64_t expected = 0;
        CHECK_OK(sl_var_add(arg, 1, NULL));
        while (sl_var_compare_swap(arg, &expected, expected + 100) == SL_EAGAIN) {
        }
    }
    return SL_OK;
}

ON_BOTH(add_and_compare_swap_are_atomic) {
    sl_var *var = new_var(0);
    run_on_three_threads(add_and_swap, var);
    CHECK_EQUAL(read_var(var), 90 * 101);
}

ON_BOTH(a_failed_swap_tells_what_is_there) {
    sl_var *var = new_var(4);
    int64_t expected = 3;
    CHECK_STATUS(sl_var_compare_swap(var, &expected, 9), SL_EAGAIN);
    CHECK_EQUAL(expected, 4);
    CHECK_EQUAL(read_var(var), 4);
}

int main(void) {
    return run_listed_tests("mutexes");
}
