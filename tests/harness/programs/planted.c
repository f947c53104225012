/* Bugs as people write them in C, each with its fix. The first argument names one, and a second,
 * "fixed", mends it. The exit status is the verdict. It needs no cmocka. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subloop/test.h>

static bool fixed;

static sl_loop *new_loop(const char *name) {
    sl_loop *loop = NULL;
    SL_ASSERT_OK(sl_loop_start(name, &loop));
    return loop;
}

static sl_future *submit(sl_loop *loop, const char *name, sl_task_fn fn, void *arg) {
    sl_future *future = NULL;
    SL_ASSERT_OK(sl_submit(loop, fn, arg, &(sl_task_options){.name = name}, &future));
    return future;
}

static void join(sl_future *future) {
    SL_ASSERT_OK(sl_await(future, NULL));
    sl_future_release(future);
}

static int wait_a_while(void) {
    return sl_sleep(sl_duration_between(SL_MILLISECONDS(1), SL_SECONDS(2)));
}

/* ---- A timeout ends the wait for a submission at once, while its task still has the buffer ----
 */

static int fill_buffer(void *arg, sl_value *out) {
    (void)out;
    int status = wait_a_while();
    *(volatile int *)arg = status; /* MARK: late write */
    return status;
}

static int use_after_free(void *state, sl_value *out) {
    (void)state, (void)out;
    sl_loop *net = new_loop("net");
    int *buffer = malloc(sizeof *buffer);
    sl_future *reading = fixed ? NULL : submit(net, "reader", fill_buffer, buffer);
    sl_timeout limit;
    sl_timeout_enter(&limit, SL_SECONDS(1));
    int status = fixed ? sl_run_on(net, fill_buffer, buffer, NULL) : sl_await(reading, NULL);
    status = sl_timeout_exit(&limit, status);
    sl_future_release(reading);
    free(buffer);
    return status == SL_ETIMEOUT ? SL_OK : status;
}

/* ---- Two loops check that a reply is pending, then complete it ---- */

static int answer(void *reply, sl_value *out) {
    (void)out;
    sl_future_state seen;
    SL_ASSERT_OK(sl_future_peek(reply, &seen));
    if (seen.ended)
        return SL_OK;
    int status = sl_future_resolve(reply, sl_number(0));
    SL_ASSERT(status == SL_OK || (fixed && status == SL_ESTATE)); /* MARK: second completion */
    return SL_OK;
}

static int double_completion(void *state, sl_value *out) {
    (void)state, (void)out;
    sl_future *reply = NULL;
    SL_ASSERT_OK(sl_shared_future_new("reply", &reply));
    sl_future *cache = submit(new_loop("cache"), "from cache", answer, reply);
    sl_future *server = submit(new_loop("net"), "from server", answer, reply);
    join(cache);
    join(server);
    join(reply);
    return SL_OK;
}

/* ---- An early return on a cancel forgets what the task holds ---- */

static int download(void *arg, sl_value *out) {
    (void)arg;
    sl_value page;
    SL_ASSERT_OK(sl_value_own(malloc(64), free, &page)); /* MARK: lost value */
    int status = wait_a_while();
    if (status == SL_OK || fixed)
        *out = page;
    return status;
}

static int within_a_second(sl_task_fn fn) {
    int status = sl_wait_for_task(fn, NULL, NULL, SL_SECONDS(1), NULL);
    return status == SL_ETIMEOUT ? SL_OK : status;
}

static int leaked_value(void *state, sl_value *out) {
    (void)state, (void)out;
    return within_a_second(download);
}

static int download_to_malloc(void *arg, sl_value *out) {
    (void)arg, (void)out;
    char *volatile page = malloc(64); /* MARK: lost block */
    int status = wait_a_while();
    if (status == SL_OK || fixed)
        free(page);
    return status; /* NOLINT(clang-analyzer-unix.Malloc): the planted bug */
}

static int leaked_malloc(void *state, sl_value *out) {
    (void)state, (void)out;
    return within_a_second(download_to_malloc);
}

/* ---- Two loops take two mutexes in opposite orders ---- */

static int transfer(void *arg, sl_value *out) {
    (void)out;
    sl_mutex **accounts = arg;
    SL_ASSERT_OK(sl_mutex_lock(accounts[0]));
    SL_ASSERT_OK(sl_mutex_lock(accounts[1])); /* MARK: second mutex */
    SL_ASSERT_OK(sl_mutex_unlock(accounts[1]));
    return sl_mutex_unlock(accounts[0]);
}

static int lock_order(void *state, sl_value *out) {
    (void)state;
    sl_mutex *forth[2];
    SL_ASSERT_OK(sl_mutex_new("savings", &forth[0]));
    SL_ASSERT_OK(sl_mutex_new("checking", &forth[1]));
    sl_mutex *back[2] = {forth[1], forth[0]};
    sl_future *refund = submit(new_loop("bank"), "refund", transfer, fixed ? forth : back);
    SL_ASSERT_OK(transfer(forth, out));
    join(refund);
    sl_mutex_free(forth[0]);
    sl_mutex_free(forth[1]);
    return SL_OK;
}

/* ---- A wake-up is cleared before its waiter has looked ---- */

static int announce(void *ready, sl_value *out) {
    (void)out;
    SL_ASSERT_OK(sl_event_set(ready));
    return fixed ? SL_OK : sl_event_clear(ready);
}

static int lost_wakeup(void *state, sl_value *out) {
    (void)state, (void)out;
    sl_event *ready = NULL;
    SL_ASSERT_OK(sl_event_new("ready", &ready));
    sl_future *announcer = submit(new_loop("net"), "announcer", announce, ready);
    SL_ASSERT_OK(sl_event_wait(ready)); /* MARK: endless wait */
    join(announcer);
    sl_event_free(ready);
    return SL_OK;
}

/* ---- Two loops count in one plain variable ---- */

struct tally {
    sl_mutex *mutex;
    int pages;
};

static int count_page(void *arg, sl_value *out) {
    (void)out;
    struct tally *tally = arg;
    if (fixed)
        SL_ASSERT_OK(sl_mutex_lock(tally->mutex));
    tally->pages++; /* MARK: unguarded */
    return fixed ? sl_mutex_unlock(tally->mutex) : SL_OK;
}

static int unguarded_counter(void *state, sl_value *out) {
    (void)state, (void)out;
    struct tally tally = {0};
    SL_ASSERT_OK(sl_mutex_new("tally", &tally.mutex));
    sl_future *left = submit(new_loop("left"), "count left", count_page, &tally);
    sl_future *right = submit(new_loop("right"), "count right", count_page, &tally);
    join(left);
    join(right);
    SL_ASSERT(tally.pages == 2);
    sl_mutex_free(tally.mutex);
    return SL_OK;
}

/* ---- A cache outlives the run that filled it ---- */

static int leftover_state(void *state, sl_value *out) {
    (void)state, (void)out;
    static bool cached;
    if (!cached)
        SL_ASSERT_OK(sl_sleep(SL_MILLISECONDS(30)));
    cached = !fixed;
    return SL_OK;
}

/* ---- Crashes and hangs that only one choice reaches ---- */

__attribute__((noinline)) static int descend(unsigned depth) {
    volatile char frame[512];
    frame[depth % sizeof frame] = 0;
    int below = depth ? descend(depth - 1) : 0; /* MARK: recursion */
    return below + frame[depth % sizeof frame];
}

static int parse(void *arg, sl_value *out) {
    (void)arg, (void)out;
    return descend(sl_choose(4) == 3 ? 3000 : 3);
}

static int stack_overflow(void *state, sl_value *out) {
    sl_task_options options = {.name = "parser", .stack_size = fixed ? 8 << 20 : 0};
    return sl_wait_for_task(parse, state, &options, SL_FOREVER, out);
}

static int null_pointer(void *state, sl_value *out) {
    (void)state, (void)out;
    int local = 0;
    int *volatile found = sl_fault("look-up") ? NULL : &local;
    sl_log("looked it up");
    if (fixed && !found)
        return SL_OK;
    return *found; /* NOLINT(clang-analyzer-core.NullDereference) MARK: NULL */
}

static int signed_overflow(void *state, sl_value *out) {
    (void)state;
    fputs("about to add\n", stderr);
    volatile int size = sl_choose(3) == 2 && !fixed ? 1 << 30 : 1;
    *out = sl_number((int)(size + size)); /* MARK: too big */
    return SL_OK;
}

static int aborts(void *state, sl_value *out) {
    (void)state, (void)out;
    if (sl_choose(3) == 2 && !fixed)
        abort(); /* MARK: abort */
    return SL_OK;
}

static int hold_across_a_wait(void *mutex, sl_value *out) {
    (void)out;
    pthread_mutex_lock(mutex); /* MARK: real mutex */
    sl_busy(fixed ? 0 : SL_SECONDS(1));
    return pthread_mutex_unlock(mutex);
}

static int really_blocks(void *state, sl_value *out) {
    (void)state;
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    sl_future *other = submit(new_loop("net"), "other", hold_across_a_wait, &mutex);
    SL_ASSERT_OK(hold_across_a_wait(&mutex, out));
    join(other);
    return SL_OK;
}

static int spins(void *state, sl_value *out) {
    (void)state, (void)out;
    for (volatile bool done = fixed; !done;) /* MARK: spin */
        continue;
    return SL_OK;
}

#define BUG(task) .name = #task, .main = (task), .runs = 300

static const sl_test BUGS[] = {
    {BUG(use_after_free)},    {BUG(double_completion)},
    {BUG(leaked_value)},      {BUG(leaked_malloc)},
    {BUG(lock_order)},        {BUG(lost_wakeup)},
    {BUG(unguarded_counter)}, {BUG(leftover_state)},
    {BUG(stack_overflow)},    {BUG(null_pointer)},
    {BUG(signed_overflow)},   {BUG(aborts)},
    {BUG(really_blocks)},     {BUG(spins)},
};

int main(int argc, char **argv) {
    fixed = argc > 2 && strcmp(argv[2], "fixed") == 0;
    for (size_t i = 0; argc > 1 && i < sizeof BUGS / sizeof *BUGS; i++) {
        sl_test test = BUGS[i];
        test.mode = getenv("EXPLORE") ? SL_TEST_EXPLORE : SL_TEST_FUZZ;
        if (strcmp(argv[1], test.name) == 0)
            return (int)sl_test_run(&test, NULL);
    }
    fputs("usage: planted BUG [fixed]\n", stderr);
    return 64;
}
