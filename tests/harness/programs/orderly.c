/* Hands plain memory between simulated threads in each way that the API promises to order. Built
 * with TSan, it must show no race. With "threads" it does that on real threads. With "unordered" it
 * makes hand-overs that are not ordered, and every one of those must show. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subloop/test.h>

struct world {
    int data;
    sl_loop *main, *left, *right;
    sl_future *future;
    sl_queue *queue;
    sl_event *event;
    sl_lock *lock;
    sl_semaphore *semaphore;
    sl_var *var;
    sl_value value;
    atomic_bool flag;
};

#define OK SL_ASSERT_OK
#define TASK(name)                                                                                 \
    static void name##_body(struct world *world);                                                  \
    static int name(void *arg, sl_value *out) {                                                    \
        (void)out;                                                                                 \
        name##_body(arg);                                                                          \
        return SL_OK;                                                                              \
    }                                                                                              \
    static void name##_body(struct world *world)

static int make_world(void **state) {
    struct world *world = *state = sl_run_alloc(sizeof *world);
    world->main = sl_loop_current();
    OK(sl_loop_start("left", &world->left));
    OK(sl_loop_start("right", &world->right));
    OK(sl_shared_future_new("future", &world->future));
    OK(sl_queue_new("queue", 1, &world->queue));
    OK(sl_event_new("event", &world->event));
    OK(sl_lock_new("lock", &world->lock));
    OK(sl_semaphore_new("semaphore", 0, &world->semaphore));
    return sl_var_new("var", 0, &world->var);
}

static int free_world(void **state) {
    struct world *world = *state;
    world->data++; /* the end of a run comes after everything */
    sl_future_release(world->future);
    sl_queue_free(world->queue);
    sl_event_free(world->event);
    sl_lock_free(world->lock);
    sl_semaphore_free(world->semaphore);
    sl_var_free(world->var);
    return 0;
}

static void both(struct world *world, sl_task_fn left, sl_task_fn right) {
    sl_future *ends[2];
    OK(sl_submit(world->left, left, world, &(sl_task_options){.name = "one"}, &ends[0]));
    OK(sl_submit(world->right, right, world, &(sl_task_options){.name = "two"}, &ends[1]));
    OK(sl_gather(ends, 2, NULL));
    sl_future_release(ends[0]);
    sl_future_release(ends[1]);
    world->data++;
}

/* The left loop touches the data and then does `give`. The right does `take` and then touches it.
 */
#define HAND_OVER(name, give, take)                                                                \
    TASK(name##_giver) {                                                                           \
        world->data++;                                                                             \
        give;                                                                                      \
    }                                                                                              \
    TASK(name##_taker) {                                                                           \
        take;                                                                                      \
        world->data++;                                                                             \
    }                                                                                              \
    TASK(name) {                                                                                   \
        both(world, name##_giver, name##_taker);                                                   \
    }

TASK(touch) {
    sl_log("touched by %s", sl_thread_name());
    sl_sometimes("touched", true);
    memset(sl_thread_local(world, 256), 1, 256);
    world->data++;
}

static void await_var(struct world *world) {
    for (int64_t seen = 0; !seen; OK(sl_var_read(world->var, &seen)))
        OK(sl_sleep(1));
}

static void await_flag(struct world *world) {
    while (!atomic_load(&world->flag))
        OK(sl_sleep(1));
}

HAND_OVER(by_future, OK(sl_future_resolve(world->future, sl_number(0))),
          OK(sl_await(world->future, NULL)))
HAND_OVER(by_result, OK(sl_future_resolve(world->future, sl_number(0))),
          OK(sl_future_result(world->future, SL_FOREVER, NULL)))
HAND_OVER(by_queue, OK(sl_queue_put(world->queue, sl_number(0))),
          OK(sl_queue_get(world->queue, NULL)))
HAND_OVER(by_event, OK(sl_event_set(world->event)), OK(sl_event_wait(world->event)))
HAND_OVER(by_semaphore, OK(sl_semaphore_release(world->semaphore)),
          OK(sl_semaphore_acquire(world->semaphore)))
HAND_OVER(by_var, OK(sl_var_write(world->var, 1)), await_var(world))
HAND_OVER(by_own_atomic, atomic_store(&world->flag, true), await_flag(world))

TASK(touch_under_lock) {
    OK(sl_lock_acquire(world->lock));
    world->data++;
    OK(sl_lock_release(world->lock));
}

TASK(by_lock) {
    both(world, touch_under_lock, touch_under_lock);
}

TASK(by_calls) {
    sl_future *job = NULL;
    world->data++;
    OK(sl_run_on(world->left, touch, world, NULL));
    for (int i = 0; i < 4; i++) {
        world->data++;
        OK((i < 3 ? sl_execute : sl_thread_start)(touch, world, &(sl_task_options){.name = "job"},
                                                  &job));
        OK(sl_await(job, NULL));
        sl_future_release(job);
    }
    world->data++;
}

static void touch_in_callback(void *arg) {
    ((struct world *)arg)->data++;
}

TASK(by_join) {
    OK(sl_call_soon(world->left, touch_in_callback, world));
    OK(sl_loop_stop(world->left));
    OK(sl_loop_join(world->left));
    world->data++;
}

/* Each holder reads; whichever drops last writes, in the destructor. */
TASK(read_and_drop) {
    sl_value copy = world->value;
    SL_ASSERT(world->data == 0);
    sl_value_drop(&copy);
}

TASK(by_last_drop) {
    OK(sl_value_own(world, touch_in_callback, &world->value));
    (void)sl_value_share(world->value);
    both(world, read_and_drop, read_and_drop);
}

TASK(sleeper) {
    (void)world;
    (void)!sl_sleep(sl_duration_between(0, 4));
}

/* Touches nothing shared: any race would be the library's own. */
TASK(busy_with_cancels) {
    for (int i = 0; i < 3; i++) {
        sl_future *work = NULL;
        OK(sl_submit(i % 2 ? world->left : world->right, sleeper, world,
                     &(sl_task_options){.name = "a name that is copied"}, &work));
        (void)!sl_wait_for(work, 2, NULL);
        sl_future_release(work);
    }
}

TASK(stuck) {
    (void)!sl_event_wait(world->event);
}

TASK(deadlocks) {
    OK(sl_run_on(world->left, touch, world, NULL));
    both(world, stuck, stuck);
}

/* ---- These order nothing ---- */

static void do_nothing(void *arg) {
    (void)arg;
}

static void read_var(struct world *world) {
    int64_t seen = 0;
    OK(sl_var_read(world->var, &seen));
}

static void drop_a_copy(struct world *world) {
    sl_value copy = sl_value_share(world->value);
    sl_value_drop(&copy);
}

/* The sleeps put `take` after `give` in every run. */
HAND_OVER(by_clock, (void)0, OK(sl_sleep(SL_SECONDS(1))))
HAND_OVER(by_logging, sl_log("given"), (OK(sl_sleep(SL_SECONDS(1))), sl_log("taken")))
HAND_OVER(by_two_reads, read_var(world), (OK(sl_sleep(SL_SECONDS(1))), read_var(world)))
HAND_OVER(by_two_drops, drop_a_copy(world), (OK(sl_sleep(SL_SECONDS(1))), drop_a_copy(world)))

static void post_to_main(struct world *world) {
    OK(sl_call_soon(world->main, do_nothing, NULL));
}

HAND_OVER(by_two_posts, post_to_main(world), (OK(sl_sleep(SL_SECONDS(1))), post_to_main(world)))

static int by_refcount(void *arg, sl_value *out) {
    struct world *world = arg;
    OK(sl_value_own(world, do_nothing, &world->value));
    int status = by_two_drops(world, out);
    sl_value_drop(&world->value);
    return status;
}

#define CASE(task) .name = #task, .main = (task), .setup = make_world, .teardown = free_world

static const sl_test ORDERED[] = {
    {CASE(by_future)},
    {CASE(by_result)},
    {CASE(by_queue)},
    {CASE(by_event)},
    {CASE(by_semaphore)},
    {CASE(by_var)},
    {CASE(by_own_atomic)},
    {CASE(by_lock)},
    {CASE(by_calls)},
    {CASE(by_join)},
    {CASE(by_last_drop)},
    {CASE(busy_with_cancels)},
    {CASE(deadlocks), .expect = "deadlock"},
    {0},
};

static const sl_test UNORDERED[] = {
    {CASE(by_clock)},     {CASE(by_logging)},  {CASE(by_two_reads)},
    {CASE(by_two_posts)}, {CASE(by_refcount)}, {0},
};

static int run_once(void *arg, sl_value *out) {
    sl_test *test = arg;
    OK(test->setup(&test->state));
    return test->main(test->state, out);
}

static void finish_once(void *context) {
    sl_test *test = context;
    test->teardown(&test->state);
}

/* TSan itself then sets the exit status. */
static int run_on_real_threads(void) {
    int wrong = 0;
    for (const sl_test *each = ORDERED; each->name; each++) {
        sl_test test = *each;
        sl_run_options options = {
            .context = &test, .on_finish = finish_once, .detect_deadlock = true};
        for (int i = 0; i < 5; i++)
            wrong += sl_run(run_once, &test, &options) != (test.expect ? SL_EDEADLOCK : SL_OK);
    }
    return wrong;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "threads") == 0)
        return run_on_real_threads();
    int wrong = 0;
    for (const sl_test *each = argc > 1 ? UNORDERED : ORDERED; each->name; each++) {
        sl_test test = *each;
        sl_test_result result;
        test.runs = 128;
        sl_test_verdict verdict = sl_test_run(&test, &result);
        if (argc > 1 ? !strstr(result.findings, "data_race") : verdict != SL_TEST_PASSED) {
            fputs(result.text, stderr);
            wrong++;
        }
        sl_test_result_free(&result);
    }
    return wrong;
}
