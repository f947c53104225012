/* The order in which a loop runs callbacks, tasks, posts and timers. */
#include "api/fixtures.h"

static void call_soon(const char *text) {
    CHECK_OK(sl_call_soon(sl_loop_current(), tell_word, word(text)));
}

static sl_future *call_later(sl_loop *loop, sl_duration delay, const char *text) {
    sl_future *timer;
    CHECK_OK(sl_call_later(loop, delay, tell_word, word(text), NULL, &timer));
    return kept(timer);
}

ON_BOTH(callbacks_and_tasks_run_in_the_order_made, .story = "main a b c d back") {
    call_soon("a");
    SPAWN(.name = "b");
    call_soon("c");
    SPAWN(.name = "d");
    tell("main");
    yield_times(1);
    tell("back");
}

CALLBACK(schedule_more) {
    tell("first");
    call_soon("next-iteration");
}

ON_BOTH(what_an_iteration_schedules_runs_in_the_next) {
    CHECK_OK(sl_call_soon(sl_loop_current(), schedule_more, NULL));
    call_soon("second");
    yield_times(1);
    CHECK_STORY("first second");
    yield_times(1);
    CHECK_STORY("next-iteration");
}

TASK(take_three_turns) {
    for (int turn = 0; turn < 3; turn++) {
        tell("%s%d", (const char *)arg, turn);
        CHECK_OK(turn == 0 ? sl_yield() : sl_sleep(turn == 1 ? 0 : -1));
    }
    return SL_OK;
}

ON_BOTH(tasks_that_yield_take_turns, .story = "a0 b0 a1 b1 a2 b2") {
    spawn(take_three_turns, word("a"));
    CHECK_OK(sl_await(spawn(take_three_turns, word("b")), NULL));
}

TASK(post_to_loop) {
    return sl_call_soon(arg, tell_word, word("post"));
}

ON_BOTH(an_iteration_runs_the_ready_then_posts_then_timers, .story = "ready main post timer") {
    call_later(sl_loop_current(), 1, "timer");
    sl_future *poster = start_thread(post_to_loop, sl_loop_current());
    CHECK_OK(sl_future_result(poster, SL_FOREVER, NULL));
    sl_busy(BRIEF);
    call_soon("ready");
    yield_times(1);
    tell("main");
    yield_times(1);
}

ON_BOTH(posts_from_one_thread_keep_their_order, .story = "a b c d") {
    sl_loop *sub = new_loop("sub");
    const char *words[] = {"a", "b", "c", "d"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        CHECK_OK(sl_call_soon(sub, tell_word, word(words[i])));
}

ON_BOTH(timers_fire_by_deadline, .story = "a b c") {
    call_later(sl_loop_current(), BRIEF, "a");
    call_later(sl_loop_current(), 2 * BRIEF, "b");
    CHECK_OK(sl_await(call_later(sl_loop_current(), 3 * BRIEF, "c"), NULL));
}

ON_SIMULATOR(equal_deadlines_fire_oldest_first, .story = "z a b c d e late") {
    const char *words[] = {"a", "b", "c", "d", "e"};
    call_later(sl_loop_current(), 3, "late");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        call_later(sl_loop_current(), 2, words[i]);
    call_later(sl_loop_current(), 1, "z");
    CHECK_OK(sl_sleep(4));
}

struct alarm {
    sl_future *timer;
    sl_time due;
    struct alarm **last_rung;
    bool rang;
};

CALLBACK(ring) {
    struct alarm *alarm = arg, *last = *alarm->last_rung;
    CHECK_EQUAL(sl_now(), alarm->due);
    CHECK(!last || last->due < alarm->due || last < alarm);
    *alarm->last_rung = alarm;
    alarm->rang = true;
}

ON_SIMULATOR(many_timers_keep_their_order_while_some_are_cancelled) {
    struct alarm alarms[300] = {0}, *last_rung = NULL;
    for (size_t i = 0; i < COUNT_OF(alarms); i++) {
        alarms[i] = (struct alarm){.due = sl_duration_between(1, 60), .last_rung = &last_rung};
        CHECK_OK(sl_call_later(sl_loop_current(), alarms[i].due, ring, &alarms[i], NULL,
                               &alarms[i].timer));
    }
    for (size_t i = 0; i < COUNT_OF(alarms); i += 3)
        CHECK_OK(sl_cancel(alarms[i].timer));
    CHECK_OK(sl_sleep(30));
    for (size_t i = 1; i < COUNT_OF(alarms); i += 3)
        CHECK_OK(sl_cancel(alarms[i].timer));
    CHECK_OK(sl_sleep(31));
    for (size_t i = 0; i < COUNT_OF(alarms); i++) {
        CHECK_EQUAL(alarms[i].rang, i % 3 == 2 || (i % 3 == 1 && alarms[i].due <= 30));
        sl_future_release(alarms[i].timer);
    }
}

ON_BOTH(a_cancelled_timer_never_fires) {
    sl_future *timer = call_later(sl_loop_current(), BRIEF, "fired");
    CHECK_OK(sl_cancel(timer));
    CHECK_OK(sl_sleep(2 * BRIEF));
    CHECK_STATUS(state_of(timer), SL_ECANCELED);
}

ON_BOTH(a_timer_that_is_due_can_still_be_cancelled) {
    sl_future *timer = call_later(sl_loop_current(), 1, "fired");
    sl_busy(BRIEF);
    yield_times(1);
    CHECK_OK(sl_cancel(timer));
    settle();
}

CALLBACK(tell_thread_and_set) {
    tell("%s", sl_thread_name());
    set_event(arg);
}

ON_BOTH(a_timer_can_be_set_on_another_loop, .story = "sub") {
    sl_event *fired = new_event();
    sl_time start = sl_now();
    CHECK_OK(sl_call_later(new_loop("sub"), BRIEF, tell_thread_and_set, fired, NULL, NULL));
    CHECK_OK(sl_event_wait(fired));
    CHECK(sl_now() - start >= BRIEF);
}

ON_BOTH(a_timer_of_another_loop_can_be_cancelled) {
    sl_loop *sub = new_loop("sub");
    sl_future *timer = call_later(sub, AMPLE, "fired");
    CHECK_OK(sl_cancel(timer));
    CHECK_STATUS(RUN_ON(sub, NULL, .awaits = timer), SL_ECANCELED);
}

ON_BOTH(a_loop_that_never_idles_still_fires_timers_and_takes_posts, .seeds = 5) {
    sl_future *timer = call_later(sl_loop_current(), BRIEF, "timer");
    while (state_of(timer) == PENDING) {
        sl_busy(BRIEF / 10);
        yield_times(1);
    }
    CHECK_STORY("timer");
    sl_future *poster = start_thread(post_to_loop, sl_loop_current());
    while (state_of(poster) == PENDING) {
        sl_busy(BRIEF / 10);
        yield_times(1);
    }
    yield_times(2);
    CHECK_STORY("post");
}

ON_BOTH(blocking_work_holds_only_its_own_loop, .story = "elsewhere released held") {
    sl_loop *held = new_loop("held");
    struct gate *gate = hold_loop(held);
    sl_future *waiting = SUBMIT(held, .name = "held");
    CHECK_OK(RUN_ON(new_loop("free"), NULL, .name = "elsewhere", .sleeps = BRIEF));
    tell("released");
    open_gate(gate);
    CHECK_OK(sl_await(waiting, NULL));
}

TASK(describe_thread) {
    CHECK(sl_loop_current() == arg);
    CHECK_EQUAL(sl_task_current() != NULL, arg != NULL);
    tell("%s", sl_thread_name());
    return SL_OK;
}

CALLBACK(check_no_task) {
    CHECK(sl_loop_current() == arg);
    CHECK(sl_task_current() == NULL);
    tell("callback");
}

ON_BOTH(code_knows_where_it_runs, .story = "main sub callback plain job") {
    char name[] = "sub";
    sl_loop *sub = new_loop(name);
    name[0] = 'X';
    CHECK_OK(describe_thread(sl_loop_current(), NULL));
    CHECK_OK(sl_run_on(sub, describe_thread, sub, NULL));
    CHECK_OK(sl_call_soon(sub, check_no_task, sub));
    round_trip(sub);
    sl_future *job;
    CHECK_OK(sl_thread_start(describe_thread, NULL, NAMED("plain"), &job));
    CHECK_OK(sl_await(kept(job), NULL));
    CHECK_OK(sl_execute(describe_thread, NULL, NAMED("job"), &job));
    CHECK_OK(sl_await(kept(job), NULL));
}

TASK(start_inner_loop) {
    return RUN_ON(new_loop("inner"), out, .returns = 5);
}

ON_BOTH(a_sub_loop_can_start_another) {
    CHECK_EQUAL(number_from(submit(new_loop("outer"), start_inner_loop, NULL)), 5);
}

ON_BOTH(a_loop_needs_no_name) {
    CHECK_EQUAL(number_from(SUBMIT(new_loop(NULL), .returns = 5)), 5);
}

int main(void) {
    return run_listed_tests("loops");
}
