/* What an observer is told. */
#include <string.h>
#include <subloop/trace.h>

#include "api/fixtures.h"

#define OBSERVER(notify, kinds) (&(sl_observer){kinds, notify, NULL})
#define BIT(kind) SL_TRACE_BIT(SL_TRACE_##kind)

static void tell_text(UNUSED void *context, const sl_trace_event *event) {
    size_t length = strlen(event->text);
    if (length > 40)
        tell("%zu-bytes", length);
    else
        tell("%s/%d/%u", event->text, (int)event->number, event->place ? event->place->line : 0);
}

TASK(log_from_a_place) {
    static const sl_place place = {.file = "file", .function = "function", .line = 12};
    sl_log("nowhere");
    *sl_place_slot() = &place;
    sl_log("%s", sl_task_current() ? "task" : "job");
    return SL_OK;
}

ON_BOTH(notes_reach_the_observer_with_their_place,
        .options.observer = OBSERVER(tell_text, BIT(LOG) | BIT(MARK)),
        .story = "line-4/0/0 255-bytes 256-bytes 9000-bytes mark/1/0 mark/0/0 nowhere/0/0 "
                 "task/0/12 nowhere/0/0 job/0/12 raw/0/0") {
    CHECK(sl_tracing(SL_TRACE_LOG) && !sl_tracing(SL_TRACE_MADE) && !sl_tracing(SL_TRACE_KINDS));
    sl_log("line-%d", 4);
    sl_log("%255d", 0);
    sl_log("%256d", 0);
    sl_log("%9000d", 0);
    sl_sometimes("mark", true);
    sl_sometimes("mark", false);
    sl_sometimes(NULL, true);
    CHECK_OK(sl_await(spawn(log_from_a_place, NULL), NULL));
    CHECK_OK(sl_await(execute(log_from_a_place, NULL), NULL));
    sl_trace_text(SL_TRACE_LOG, "raw");
    sl_trace_text(SL_TRACE_LOG, NULL);
    sl_trace_text(SL_TRACE_ASSERTION_FAILED, "unwanted");
    sl_trace_text(SL_TRACE_MARK, "not-text");
}

ON_BOTH(an_observer_without_a_function_is_none, .options.observer = OBSERVER(NULL, SL_TRACE_ALL)) {
    CHECK(!sl_tracing(SL_TRACE_LOG));
    sl_log("unheard");
}

static void tell_kind(UNUSED void *context, const sl_trace_event *event) {
    tell("%s(%s)", sl_object_kind_name((sl_object_kind)event->number), event->text);
}

TASK(do_nothing) {
    return SL_OK;
}

ON_SIMULATOR(each_leak_is_told_once, .options.observer = OBSERVER(tell_kind, BIT(LEAKED)),
             .seeds = 1,
             .story = "value() task(a) loop future(b) shared future(c) lock() completions()") {
    sl_future *future;
    sl_lock *lock;
    sl_completions *completions;
    CHECK_OK(sl_spawn(do_nothing, NULL, NAMED("a"), &future));
    CHECK_OK(sl_future_new(sl_loop_current(), "b", &future));
    CHECK_OK(sl_shared_future_new("c", &future));
    CHECK_OK(sl_future_resolve(future, owned(new_token())));
    CHECK_OK(sl_lock_new(NULL, &lock));
    CHECK_OK(sl_completions_new(&completions));
    owned(new_token());
}

ON_BOTH(a_run_that_was_given_up_tells_of_no_leaks,
        .options.observer = OBSERVER(tell_kind, BIT(LEAKED)), .status = BROKEN) {
    owned(new_token());
    sl_halt(BROKEN);
}

static void tell_unreceived(UNUSED void *context, const sl_trace_event *event) {
    tell("%s/%d/%d", event->text, event->status, (int)event->number);
}

static void spawn_unheld(const char *name, struct worker *worker) {
    CHECK_OK(
        sl_spawn(work, worker, &(sl_task_options){.name = name, .drop_arg = drop_worker}, NULL));
}

ON_BOTH(results_that_nobody_received_are_told,
        .options.observer = OBSERVER(tell_unreceived, BIT(UNRECEIVED)),
        .story = "number/0/4 owned/0/1") {
    spawn_unheld("zero", WORKER(.returns = 0));
    spawn_unheld("number", WORKER(.returns = 4));
    spawn_unheld("owned", WORKER(.returns_token = new_token()));
    CHECK_EQUAL(number_from(SPAWN(.returns = 5)), 5);
}

static atomic_uint stuck_tasks, stuck_threads;

static void note_stuck(UNUSED void *context, const sl_trace_event *event) {
    atomic_fetch_or(event->task ? &stuck_tasks : &stuck_threads, 1U << event->number);
}

#define WAIT(kind) (1U << SL_WAIT_##kind)

static void check_stuck(void) {
    CHECK_EQUAL(atomic_exchange(&stuck_threads, 0), WAIT(IDLE) | WAIT(RESULT));
    CHECK_EQUAL(atomic_exchange(&stuck_tasks, 0),
                WAIT(SLEEP) | WAIT(EVENT) | WAIT(FUTURE) | WAIT(FUTURES) | WAIT(REMOTE) |
                    WAIT(GROUP) | WAIT(GET) | WAIT(PERMIT) | WAIT(LOOP_END) | WAIT(RESULT));
}

TASK(get_stuck) {
    sl_completions *completions;
    sl_future *next;
    switch (++*(int *)arg) {
    case 1:
        return sl_gather(FUTURES(new_future(), new_shared()), 2, NULL);
    case 2:
        return RUN_ON(new_loop("remote"), NULL, .waits_for = new_event());
    case 3:
        return sl_queue_get(new_queue(0), NULL);
    case 4:
        return sl_semaphore_acquire(new_semaphore(0));
    case 5:
        return sl_loop_join(new_loop("endless"));
    case 6:
        return WAIT_FOR(SL_FOREVER, NULL, .sleeps = SL_FOREVER);
    default:
        CHECK_OK(sl_completions_new(&completions));
        CHECK_OK(sl_completions_add(completions, new_future()));
        return sl_completions_next(completions, &next);
    }
}

TASK(block_for_ever) {
    return sl_future_result(new_shared(), SL_FOREVER, NULL);
}

ON_BOTH(a_deadlock_tells_what_each_waits_for, .options.observer = OBSERVER(note_stuck, BIT(STUCK)),
        .status = SL_EDEADLOCK, .after = check_stuck) {
    int way = 0;
    sl_group group;
    submit(new_loop("blocked"), block_for_ever, NULL);
    sl_group_enter(&group);
    for (int i = 0; i < 7; i++)
        CHECK_OK(sl_group_spawn(&group, get_stuck, &way, NULL, NULL));
    tell_status("ended", sl_group_exit(&group, SL_OK));
}

static void tell_times(UNUSED void *context, const sl_trace_event *event) {
    const char *what = event->kind == SL_TRACE_HELD        ? "held"
                       : event->kind == SL_TRACE_TIMED_OUT ? "timed-out"
                                                           : "timer";
    tell("%s/%d/%d", what, (int)event->number, (int)event->time);
}

CALLBACK(be_busy) {
    sl_busy(30);
}

ON_SIMULATOR(deadlines_and_busy_spans_are_told,
             .options.observer = OBSERVER(tell_times, BIT(HELD) | BIT(TIMED_OUT) | BIT(TIMER_SET)),
             .story = "timer/5/0 timer/15/5 held/5/35 timed-out/15/35") {
    CHECK_OK(sl_sleep(5));
    CHECK_OK(sl_call_soon(sl_loop_current(), be_busy, NULL));
    CHECK_STATUS(sl_wait_for(new_future(), 10, NULL), SL_ETIMEOUT);
}

OUTSIDE_A_RUN(every_edge_case_and_kind_has_a_name_of_its_own) {
    for (sl_edge_case edge = 0; edge <= SL_EDGE_CASES; edge++)
        for (sl_edge_case other = 0; other < edge; other++)
            CHECK(strcmp(sl_edge_case_name(edge), sl_edge_case_name(other)) != 0);
    for (sl_object_kind kind = 0; kind <= SL_OBJECT_SOCKET + 1; kind++)
        for (sl_object_kind other = 0; other < kind; other++)
            CHECK(strcmp(sl_object_kind_name(kind), sl_object_kind_name(other)) != 0);
    CHECK_TEXT(sl_edge_case_name(SL_EDGE_RESULT_BEAT_CANCEL), "result beat cancel");
}

int main(void) {
    return run_listed_tests("trace");
}
