/* Small programs on the real backend's brackets, each explored to its end.
 * Usage: explore [CASE...] */
#include "parking/interpose.h"

#include <stdio.h>
#include <string.h>

#include "threads/real.h"

enum {
    DEADLINE = 1000,
    GIVEN_UP = 7
};

static MODEL_STATE struct {
    struct shared object, other;
    unsigned posts, taken;
    bool is_inside, has_mutex, work_is_done;
} shared;

/* Not part of the state: which of a case's two branches some run has taken. */
static bool reached[2];

static void enter(void) {
    MODEL_CHECK(!shared.is_inside, "two threads are inside one bracket");
    shared.is_inside = true;
}

static void begin(struct thread *thread) {
    shared_begin(thread, &shared.object, OP_POST);
    enter();
}

static bool begin_when_open(struct thread *thread, enum op op, sl_time deadline) {
    if (!thread->backend->begin_when_open(thread, &shared.object, op, deadline)) {
        MODEL_CHECK(thread->backend->now(thread) >= deadline, "a wait ends early");
        return false;
    }
    enter();
    MODEL_CHECK(shared.object.open, "a wait ends with its object closed");
    return true;
}

static void end_with(struct thread *thread, bool is_open) {
    shared_set_open(&shared.object, is_open);
    shared.is_inside = false;
    thread->backend->end(thread, &shared.object);
}

static void start(struct thread *thread, void (*body)(struct thread *thread, void *arg)) {
    const struct thread_plan plan = {.name = "", .body = body};
    MODEL_CHECK(thread->backend->start_thread(thread, &plan) == SL_OK, "a thread does not start");
}

/* ---- Threads that the cases are made of ---- */

static void post(struct thread *thread, void *arg) {
    (void)arg;
    begin(thread);
    shared.posts++;
    end_with(thread, true);
}

static bool take(struct thread *thread, sl_time deadline) {
    if (!begin_when_open(thread, OP_TAKE, deadline))
        return false;
    shared.taken += shared.posts;
    shared.posts = 0;
    end_with(thread, false);
    return true;
}

static void take_up_to(struct thread *thread, unsigned count) {
    while (shared.taken < count)
        take(thread, SL_FOREVER);
    shared.work_is_done = true;
}

static void await_future(struct thread *thread, void *arg) {
    (void)arg;
    begin_when_open(thread, OP_FUTURE_WAIT, SL_FOREVER);
    shared.work_is_done = true;
    end_with(thread, true);
}

static void await_future_with_limit(struct thread *thread, void *arg) {
    (void)arg;
    bool has_ended = begin_when_open(thread, OP_FUTURE_WAIT, DEADLINE);
    reached[has_ended] = true;
    if (has_ended)
        end_with(thread, true);
}

static void use_mutex(struct thread *thread, void *arg) {
    (void)arg;
    begin_when_open(thread, OP_LOCK, SL_FOREVER);
    MODEL_CHECK(!shared.has_mutex, "two threads have one mutex");
    shared.has_mutex = true;
    end_with(thread, false);
    begin(thread);
    shared.has_mutex = false;
    shared.work_is_done = true;
    end_with(thread, true);
}

static void wait_for_ever(struct thread *thread, void *arg) {
    (void)arg;
    thread->backend->begin_when_open(thread, &shared.other, OP_TAKE, SL_FOREVER);
    model_fail("a wait for ever ends");
}

static void poll_for_ever(struct thread *thread, void *arg) {
    model_open_poller(thread);
    wait_for_ever(thread, arg);
}

static void poll_for_a_post(struct thread *thread, void *arg) {
    (void)arg;
    model_open_poller(thread);
    take_up_to(thread, 1);
}

static void do_nothing(struct thread *thread, void *arg) {
    (void)thread, (void)arg;
}

static bool is_watched(const void *pace) {
    return !((const struct step_counter *)pace)->unwatched_until;
}

/* A loop with ready work calls the backend only while its pace is watched. */
static void stay_busy(struct thread *thread, void *arg) {
    (void)arg;
    for (;;) {
        model_wait("an iteration", is_watched, thread->pace, false);
        take(thread, 0);
    }
}

static void halt(struct thread *thread, void *arg) {
    (void)arg;
    shared.work_is_done = true;
    thread->backend->halt(thread, GIVEN_UP);
}

static void be_guest(void *main) {
    struct real_thread guest = {.run = real_thread_of(main)->run, .is_guest = true};
    guest.base.backend = &sl_seam_real_threads;
    await_future(&guest.base, NULL);
}

static bool has_ended(const void *number) {
    return model_has_ended(*(const unsigned *)number);
}

/* ---- The cases: each is a main thread ---- */

static void two_posters(struct thread *main) {
    start(main, post);
    start(main, post);
    take_up_to(main, 2);
}

static void post_twice(struct thread *thread, void *arg) {
    post(thread, arg);
    post(thread, arg);
}

static void busy_then_idle(struct thread *main) {
    start(main, post_twice);
    reached[take(main, 0)] = true;
    take_up_to(main, 2);
}

static void post_against_timeout(struct thread *main) {
    model_start_clock(DEADLINE);
    start(main, post_twice);
    reached[take(main, DEADLINE)] = true;
    take_up_to(main, 2);
}

static void post_against_poller_timeout(struct thread *main) {
    model_open_poller(main);
    post_against_timeout(main);
}

static void wake_against_poller_close(struct thread *main) {
    start(main, poll_for_a_post);
    post_twice(main, NULL);
}

/* The second thread to end frees the first. */
static void wake_against_thread_end(struct thread *main) {
    start(main, await_future);
    start(main, do_nothing);
    post(main, NULL);
}

static void wake_against_guest_end(struct thread *main) {
    unsigned guest = model_spawn(be_guest, main);
    post(main, NULL);
    model_wait("the join of its guest", has_ended, &guest, false);
}

static void several_waiters(struct thread *main) {
    model_start_clock(DEADLINE);
    start(main, await_future_with_limit);
    start(main, post);
    await_future(main, NULL);
}

static void mutex(struct thread *main) {
    shared.object.open = true;
    start(main, use_mutex);
    start(main, use_mutex);
    use_mutex(main, NULL);
}

static void halt_against_sleep(struct thread *main) {
    start(main, poll_for_ever);
    start(main, halt);
    main->backend->busy(main, DEADLINE, false);
}

static void halt_against_poller_close(struct thread *main) {
    start(main, poll_for_a_post);
    post(main, NULL);
    halt(main, NULL);
}

static void poll_until_timeout(struct thread *thread, void *arg) {
    model_open_poller(thread);
    thread->backend->begin_when_open(thread, &shared.other, OP_TAKE, DEADLINE);
    post(thread, arg);
}

/* Both threads wait, but one only for a time. Nobody woke it when the halt comes. */
static void halt_after_timeout(struct thread *main) {
    model_start_clock(DEADLINE);
    start(main, poll_until_timeout);
    take_up_to(main, 1);
    halt(main, NULL);
}

static void halt_against_start(struct thread *main) {
    start(main, halt);
    start(main, stay_busy);
    stay_busy(main, NULL);
}

static void deadlock(struct thread *main) {
    start(main, post);
    start(main, wait_for_ever);
    take_up_to(main, 1);
    wait_for_ever(main, NULL);
}

static const struct parking_case {
    const char *name;
    void (*main)(struct thread *main);
    int status;
    bool has_branches;
} cases[] = {
    {"busy-then-idle", busy_then_idle, SL_OK, true},
    {"wake-against-poller-close", wake_against_poller_close, SL_OK, false},
    {"wake-against-guest-end", wake_against_guest_end, SL_OK, false},
    {"post-against-timeout", post_against_timeout, SL_OK, true},
    {"post-against-poller-timeout", post_against_poller_timeout, SL_OK, true},
    {"halt-against-poller-close", halt_against_poller_close, GIVEN_UP, false},
    {"halt-after-timeout", halt_after_timeout, GIVEN_UP, false},
    {"halt-against-start", halt_against_start, GIVEN_UP, false},
    {"halt-against-sleep", halt_against_sleep, GIVEN_UP, false},
    {"wake-against-thread-end", wake_against_thread_end, SL_OK, false},
    {"two-posters", two_posters, SL_OK, false},
    {"deadlock", deadlock, SL_EDEADLOCK, false},
    {"several-waiters", several_waiters, SL_OK, true},
    {"mutex", mutex, SL_OK, false},
};

static const struct parking_case *explored;

static int main_of_case(void *thread, sl_value *out) {
    (void)out;
    explored->main(thread);
    return SL_OK;
}

static void run_case(void *arg) {
    (void)arg;
    const struct program program = {.main = main_of_case, .options.detect_deadlock = true};
    int status = sl_seam_run_on_threads(&program, &sl_seam_real_threads);
    MODEL_CHECK(shared.work_is_done && status == explored->status, "the run ends wrongly");
    MODEL_CHECK(!shared.object.guard && !shared.object.waiters && !shared.other.waiters,
                "an object is left locked or waited for");
}

static bool explore(const struct parking_case *parking_case) {
    explored = parking_case;
    reached[0] = reached[1] = !parking_case->has_branches;
    sl_seam_current = NULL;
    struct exploration result = model_explore(run_case, NULL);
    if (!result.fault && !(result.endings && reached[0] && reached[1]))
        result.fault = "the case does not reach what it is for";
    printf("%s: %s (%zu states)\n", parking_case->name, result.fault ? result.fault : "ok",
           result.states);
    fflush(stdout);
    return !result.fault;
}

int main(int argc, char **argv) {
    int found = 0;
    for (const struct parking_case *each = cases; each < cases + COUNT_OF(cases); each++) {
        bool is_wanted = argc == 1;
        for (int i = 1; i < argc; i++)
            is_wanted |= strcmp(argv[i], each->name) == 0;
        found += is_wanted;
        if (is_wanted && !explore(each))
            return 1;
    }
    if (found >= argc - 1)
        return 0;
    fputs("explore: no such case\n", stderr);
    return 2;
}
