/* C programs that record themselves and are replayed. */
#include <pthread.h>
#include <string.h>
#include <subloop/record.h>
#include <unistd.h>

#include "seam/random.h"
#include "support/backends.h"

static sl_record_result result;

static const char *new_path(void) {
    return formatted("%s/run.json", scratch_folder());
}

static sl_record_verdict record(sl_task_fn main_task, void *arg, const char *path) {
    sl_record_result_free(&result);
    return sl_record(main_task, arg, &(sl_run_options){.detect_deadlock = true}, path, &result);
}

static sl_record_verdict replay_with(sl_task_fn main_task, void *arg, sl_replay_options options) {
    sl_record_result_free(&result);
    return sl_replay(main_task, arg, NULL, &options, &result);
}

static void assert_replays(sl_task_fn main_task, void *arg, const char *path,
                           sl_record_verdict expected) {
    sl_record_verdict verdict = replay_with(main_task, arg, (sl_replay_options){.path = path});
    if (verdict != expected)
        fail_test_at(formatted("verdict %d: %s", verdict, result.text), __FILE__, __LINE__);
}

/* ---- A program in which everything races ---- */

enum {
    RACERS = 6,
    TURNS = 20
};

struct race {
    sl_loop *sub;
    sl_var *counter;
    sl_mutex *mutex;
    sl_queue *queue;
    uint64_t under_mutex;
    struct racer {
        struct race *race;
        uint64_t seen; /* a hash of all that it has seen */
    } racers[RACERS];
};

static void see(struct racer *racer, int64_t number) {
    racer->seen = hash_word(racer->seen, (uint64_t)number);
}

/* It runs on whichever thread lets go of the value last. */
static void destroy_value(void *race) {
    CHECK_OK(sl_var_add(((struct race *)race)->counter, 1000, NULL));
}

static int make_value(void *arg, sl_value *out) {
    return sl_value_own(arg, destroy_value, out);
}

static void use_shared_things(struct racer *racer) {
    struct race *race = racer->race;
    int64_t sum = 0;
    sl_value item;
    CHECK_OK(sl_var_add(race->counter, 1, &sum));
    CHECK_OK(sl_mutex_lock(race->mutex));
    race->under_mutex = hash_word(race->under_mutex, (uint64_t)(racer - race->racers));
    CHECK_OK(sl_mutex_unlock(race->mutex));
    see(racer, sl_queue_try_get(race->queue, &item));
    see(racer, sl_queue_try_put(race->queue, sl_number(sum)));
    see(racer, item.number + sl_now() + (int64_t)(sl_random() >> 2) + sl_choose(5));
    see(racer, sl_fault("never on real threads"));
}

static int race_on_a_thread(void *arg, sl_value *out) {
    struct racer *racer = arg;
    (void)out;
    for (int turn = 0; turn < TURNS; turn++) {
        sl_future *future = NULL;
        use_shared_things(racer);
        CHECK_OK(turn % 2 ? sl_submit(racer->race->sub, make_value, racer->race, NULL, &future)
                          : sl_thread_start(make_value, racer->race, NULL, &future));
        see(racer, sl_future_result(future, sl_duration_between(0, SL_MICROSECONDS(80)), NULL));
        sl_future_release(future);
        sl_busy(sl_duration_between(0, SL_MICROSECONDS(20)));
    }
    return SL_OK;
}

static int race_on_a_loop(void *arg, sl_value *out) {
    struct racer *racer = arg;
    (void)out;
    for (int turn = 0; turn < TURNS; turn++) {
        sl_future *future = NULL;
        use_shared_things(racer);
        CHECK_OK(turn % 2 ? sl_submit(racer->race->sub, make_value, racer->race, NULL, &future)
                          : sl_execute(make_value, racer->race, NULL, &future));
        see(racer, sl_wait_for(future, sl_duration_between(0, SL_MICROSECONDS(80)), NULL));
        sl_future_release(future);
    }
    return SL_OK;
}

static int run_race(void *arg, sl_value *out) {
    struct race *race = arg;
    sl_future *futures[RACERS];
    (void)out;
    CHECK_OK(sl_loop_start("sub", &race->sub));
    CHECK_OK(sl_var_new("counter", 0, &race->counter));
    CHECK_OK(sl_mutex_new("mutex", &race->mutex));
    CHECK_OK(sl_queue_new("queue", 2, &race->queue));
    for (size_t i = 0; i < RACERS; i++) {
        struct racer *racer = &race->racers[i];
        sl_loop *loop = i % 3 == 1 ? race->sub : sl_loop_current();
        racer->race = race;
        CHECK_OK(i % 3 ? sl_submit(loop, race_on_a_loop, racer, NULL, &futures[i])
                       : sl_thread_start(race_on_a_thread, racer, NULL, &futures[i]));
    }
    int status = sl_gather(futures, RACERS, NULL);
    for (size_t i = 0; i < RACERS; i++)
        sl_future_release(futures[i]);
    return status;
}

static void end_race(void *context) {
    const struct race *race = context;
    sl_var_free(race->counter);
    sl_mutex_free(race->mutex);
    sl_queue_free(race->queue);
}

OUTSIDE_A_RUN(a_replay_sees_the_same_orders_times_and_draws) {
    const char *path = new_path();
    for (int round = 0; round < 10; round++) {
        struct race real = {0};
        struct race replayed = {0};
        sl_run_options options = {.on_finish = end_race, .context = &real};
        assert_int_equal(sl_record(run_race, &real, &options, path, NULL), SL_RECORD_OK);
        options.context = &replayed;
        sl_record_result_free(&result);
        sl_record_verdict verdict =
            sl_replay(run_race, &replayed, &options, &(sl_replay_options){.path = path}, &result);
        assert_lacks(result.text, "no longer fits");
        assert_int_equal(verdict, SL_RECORD_OK);
        assert_int_equal(result.status, SL_OK);
        assert_int_equal(replayed.under_mutex, real.under_mutex);
        for (size_t i = 0; i < RACERS; i++)
            assert_int_equal(replayed.racers[i].seen, real.racers[i].seen);
    }
}

/* ---- Endings and findings ---- */

static int lock_twice(void *arg, sl_value *out) {
    sl_mutex *mutex = NULL;
    (void)arg, (void)out;
    CHECK_OK(sl_mutex_new("door", &mutex));
    CHECK_OK(sl_mutex_lock(mutex));
    return sl_mutex_lock(mutex);
}

OUTSIDE_A_RUN(a_deadlock_is_replayed_and_explained) {
    const char *path = new_path();
    assert_int_equal(record(lock_twice, NULL, path), SL_RECORD_OK);
    assert_int_equal(result.status, SL_EDEADLOCK);
    assert_replays(lock_twice, NULL, path, SL_RECORD_FAILED);
    assert_int_equal(result.status, SL_EDEADLOCK);
    assert_string_equal(result.findings, "deadlock");
    assert_contains(result.text, "door");
}

static int count_for_ever(void *arg, sl_value *out) {
    (void)out;
    for (;;) {
        ++*(uint64_t *)arg;
        sl_busy(SL_MICROSECONDS(20));
    }
    return SL_OK;
}

static int halt_while_another_counts(void *arg, sl_value *out) {
    (void)out;
    CHECK_OK(sl_thread_start(count_for_ever, arg, NULL, NULL));
    usleep(5000);
    sl_halt(42);
    return SL_OK;
}

OUTSIDE_A_RUN(a_halt_waits_for_what_other_threads_still_did) {
    const char *path = new_path();
    uint64_t real = 0;
    uint64_t replayed = 0;
    assert_int_equal(record(halt_while_another_counts, &real, path), SL_RECORD_OK);
    assert_replays(halt_while_another_counts, &replayed, path, SL_RECORD_OK);
    assert_int_equal(result.status, 42);
    assert_int_equal(replayed, real);
}

static int parse_past_the_limit(void *arg, sl_value *out) {
    sl_timeout timeout;
    (void)arg, (void)out;
    sl_timeout_enter(&timeout, SL_MILLISECONDS(2));
    sl_charge(SL_MICROSECONDS(1));
    usleep(5000);
    CHECK_STATUS(sl_timeout_exit(&timeout, sl_sleep(SL_FOREVER)), SL_ETIMEOUT);
    sl_log("gave up");
    return SL_OK;
}

static int time_out_while_parsing(void *arg, sl_value *out) {
    const sl_task_options options = {.name = "parser"};
    return sl_run_on_with(sl_loop_current(), parse_past_the_limit, arg, &options, out);
}

OUTSIDE_A_RUN(charged_work_takes_its_real_time_in_findings_and_pages) {
    const char *path = new_path();
    const sl_replay_options options = {path, new_path(), new_path(), true};
    assert_int_equal(record(time_out_while_parsing, NULL, path), SL_RECORD_OK);
    assert_int_equal(replay_with(time_out_while_parsing, NULL, options), SL_RECORD_OK);
    assert_string_equal(result.findings, "starved_timeout");
    assert_contains_in_order(result.text, "gave up", "starved_timeout", "parser held loop main");
    assert_contains_in_order(file_text(options.html), "<html", "parser");
    assert_contains_in_order(file_text(options.trace), "traceEvents", "parser");
}

/* ---- Programs that have changed ---- */

/* Each letter of the script is one thing to do. */
static int follow_script(void *script, sl_value *out) {
    sl_var *var = NULL;
    sl_loop *loop = NULL;
    int64_t number = 0;
    (void)out;
    CHECK_OK(sl_var_new(NULL, 0, &var));
    for (const char *letter = script; *letter; letter++) {
        if (*letter == 'r')
            CHECK_OK(sl_var_read(var, &number));
        else if (*letter == 'w')
            CHECK_OK(sl_var_write(var, 1));
        else if (*letter == 'n')
            sl_log("it is %lld", (long long)sl_now());
        else if (*letter == 'c' || *letter == 'C')
            sl_duration_between(*letter, *letter + 1);
        else if (*letter == 'b' || *letter == 'B')
            sl_busy(*letter);
        else if (*letter == 's' || *letter == 'S')
            CHECK_OK(sl_sleep(*letter == 's' ? SL_MILLISECONDS(1) : SL_SECONDS(1000)));
        else if (*letter == 'l')
            CHECK_OK(sl_loop_start("sub", &loop));
        else
            sl_halt(1);
    }
    sl_var_free(var);
    return SL_OK;
}

OUTSIDE_A_RUN(a_recording_that_no_longer_fits_says_where) {
    static const char *const changes[][3] = {
        {"rw", "rr", "it has `main: write` next, but main comes to `read`"},
        {"c", "C", "but main draws from `duration 0.000000067s` to `duration 0.000000068s`"},
        {"cr", "r", "but main comes to `read`"},
        {"r", "cr", "it has `main: read` next, but main draws from"},
        {"b", "B", "`main: busy 0.000000098s` next, but main comes to `busy 0.000000066s`"},
        {"s", "S", "but main waits at `take` until 1000."},
        {"r", "lr", "it has `main: read` next, but main comes to `loops`"},
        {"rw", "rh", "it has `main: write` next, but main comes to sl_charge or sl_halt"},
        {"h", "r", "it has `main: halt` next, but main comes to `read`"},
    };
    for (size_t i = 0; i < sizeof changes / sizeof changes[0]; i++) {
        const char *path = new_path();
        assert_int_equal(record(follow_script, (void *)changes[i][0], path), SL_RECORD_OK);
        assert_replays(follow_script, (void *)changes[i][0], path, SL_RECORD_OK);
        assert_replays(follow_script, (void *)changes[i][1], path, SL_RECORD_REFUSED);
        assert_contains_in_order(result.text, path, "no longer fits at step ", changes[i][2]);
        assert_int_equal(result.status, SL_EHALTED);
    }
}

OUTSIDE_A_RUN(a_log_line_that_reads_the_clock_may_come_and_go) {
    const char *path = new_path();
    assert_int_equal(record(follow_script, (void *)"rnwb", path), SL_RECORD_OK);
    assert_replays(follow_script, (void *)"rwbn", path, SL_RECORD_OK);
    assert_contains(result.text, "it is ");
    assert_lacks(result.text, "it is 0");
}

static const char *file_with(const char *threads, const char *steps) {
    return scratch_file("run.json", formatted("{\"schedule\": {\"format\": 1, \"time_scale\": 1, "
                                              "\"threads\": [%s], \"recording\": [%s]}}",
                                              threads, steps));
}

OUTSIDE_A_RUN(a_damaged_recording_is_refused_with_its_cause) {
    static const char *const damages[][3] = {
        {"{\"a\": \"b\"}", "", "thread 1 of the recording should be"},
        {"{\"main\": \"main\"}", "", "thread 1 of the recording should be"},
        {"", "{\"sub\": \"take\"}", "step 1 of the recording should be one of its threads"},
        {"", "{\"main\": \"take\"}, 7", "step 2 of the recording should be one of its threads"},
        {"", "{\"main\": \"take, tkae\"}", "has `tkae`: there is no such move"},
        {"", "{\"main\": \"+x now\"}", "a time is + and a number"},
        {"", "{\"main\": \"+9223372036854775806 now, +1 now\"}", "a time is + and a number"},
        {"", "{\"main\": \"busy soon\"}", "has `busy soon`"},
        {"", "{\"main\": \"take x99999999999\"}", "its count is too large"},
        {"", "", "after its last step, step 0: main comes to `no-take`"},
        {"", "{\"main\": \"take\"}", "it has `main: take` next, but main comes to `no-take`"},
        {"", "{\"main\": \"no-take, loops, close\"}", "main starts one more thread"},
        {"{\"sub\": \"main\"}", "{\"sub\": \"take\"}", "that thread has not been started"},
    };
    for (size_t i = 0; i < sizeof damages / sizeof damages[0]; i++) {
        const char *path = file_with(damages[i][0], damages[i][1]);
        assert_replays(follow_script, (void *)"l", path, SL_RECORD_REFUSED);
        assert_contains_in_order(result.text, path, damages[i][2]);
    }
    assert_replays(lock_twice, NULL, file_with("", "{\"main\": \"no-take, lock, unlock\"}"),
                   SL_RECORD_REFUSED);
    assert_contains(result.text, "it has `main: unlock` next, but the run has deadlocked");
}

static int start_two_threads(void *arg, sl_value *out) {
    (void)out;
    CHECK_OK(sl_thread_start(follow_script, arg, NULL, NULL));
    return sl_thread_start(follow_script, arg, NULL, NULL);
}

OUTSIDE_A_RUN(threads_of_one_name_are_told_apart) {
    const char *path = new_path();
    assert_int_equal(record(start_two_threads, (void *)"wn", path), SL_RECORD_OK);
    assert_contains(file_text(path), "\"thread@2\": \"main\"");
    assert_replays(start_two_threads, (void *)"wn", path, SL_RECORD_OK);
    assert_int_equal(occurrences(result.text, "it is "), 2);
}

OUTSIDE_A_RUN(a_file_that_is_no_recording_is_refused) {
    static const char *const files[][2] = {
        {"main: []", "not the recording of a C program: line 1"},
        {"{}", "a recording needs `format: 1`"},
        {"{\"schedule\": {\"format\": 1}}", "a recording has `format`, a `time_scale`"},
    };
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        assert_replays(lock_twice, NULL, scratch_file("run.json", files[i][0]), SL_RECORD_REFUSED);
        assert_contains(result.text, files[i][1]);
    }
    assert_replays(lock_twice, NULL, new_path(), SL_RECORD_REFUSED);
    assert_contains(result.text, "No such file");
}

/* ---- Runs that cannot be recorded ---- */

static int connect_to_itself(void *arg, sl_value *out) {
    sl_socket *listener = NULL;
    sl_socket *connection = NULL;
    sl_address address;
    (void)arg, (void)out;
    CHECK_OK(sl_tcp_listen("127.0.0.1", 0, &listener));
    CHECK_OK(sl_socket_local_address(listener, &address));
    CHECK_OK(sl_tcp_connect_address(&address, &connection));
    sl_socket_close(connection);
    sl_socket_close(listener);
    return 5;
}

static int poll_a_pipe(void *arg, sl_value *out) {
    int ends[2];
    (void)arg, (void)out;
    CHECK(pipe(ends) == 0);
    CHECK_OK(sl_poll(&(struct pollfd){.fd = ends[1], .events = POLLOUT}, 1, SL_FOREVER));
    close(ends[0]);
    close(ends[1]);
    return 5;
}

static int listen_for_interrupts(void *arg, sl_value *out) {
    (void)arg, (void)out;
    CHECK_OK(sl_stop_on_interrupt());
    return 5;
}

static void do_nothing(void *arg) {
    (void)arg;
}

static void *call_in(void *loop) {
    CHECK_OK(sl_call_soon(loop, do_nothing, NULL));
    return NULL;
}

static int have_a_guest(void *arg, sl_value *out) {
    pthread_t guest;
    (void)arg, (void)out;
    CHECK(pthread_create(&guest, NULL, call_in, sl_loop_current()) == 0);
    pthread_join(guest, NULL);
    return 5;
}

static int go_on_too_long(void *arg, sl_value *out) {
    (void)arg, (void)out;
    for (int i = 0; i < 5000000; i++)
        CHECK_OK(sl_yield());
    return 5;
}

OUTSIDE_A_RUN(a_run_that_cannot_be_recorded_ends_and_leaves_the_old_file) {
    static const struct {
        sl_task_fn main_task;
        const char *cause;
    } runs[] = {
        {connect_to_itself, "it used real sockets"},
        {poll_a_pipe, "it waited on a file descriptor"},
        {listen_for_interrupts, "it listened for Ctrl-C"},
        {have_a_guest, "a thread that Subloop did not start"},
        {go_on_too_long, "more than 5,000,000 steps"},
    };
    const char *path = scratch_file("run.json", "older");
    for (size_t i = 0; i < sizeof runs / sizeof runs[0]; i++) {
        assert_int_equal(record(runs[i].main_task, NULL, path), SL_RECORD_REFUSED);
        assert_int_equal(result.status, 5);
        assert_contains_in_order(result.text, "cannot be recorded", runs[i].cause);
        assert_string_equal(file_text(path), "older");
    }
}

static void tell_dropped(void *arg) {
    tell("dropped %s", (const char *)arg);
}

static int tell_started(void *arg, sl_value *out) {
    (void)arg, (void)out;
    tell("started");
    return SL_OK;
}

OUTSIDE_A_RUN(a_bad_path_is_refused_before_the_program_starts) {
    const sl_run_options options = {.main.drop_arg = tell_dropped};
    const char *bad = formatted("%s/missing/run", scratch_folder());
    const sl_replay_options replay = {.path = file_with("", ""), .html = bad};
    sl_record_result_free(&result);
    assert_int_equal(sl_record(tell_started, (void *)"a", &options, bad, &result),
                     SL_RECORD_REFUSED);
    assert_contains(result.text, bad);
    assert_int_equal(sl_replay(tell_started, (void *)"b", &options, &replay, NULL),
                     SL_RECORD_REFUSED);
    assert_int_equal(sl_replay(tell_started, (void *)"c", &options, NULL, NULL), SL_RECORD_REFUSED);
    CHECK_STORY("dropped a dropped b dropped c");
}

ON_THREADS(a_run_cannot_record_another) {
    sl_record_result inner;
    CHECK_EQUAL(sl_record(tell_started, NULL, NULL, "unused.json", &inner), SL_RECORD_REFUSED);
    CHECK_TEXT(inner.text, "a run cannot be recorded or replayed from inside another\n");
    sl_record_result_free(&inner);
}

int main(void) {
    int status = run_listed_tests("recorded programs");
    sl_record_result_free(&result);
    return status;
}
