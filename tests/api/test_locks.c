/* Locks, semaphores, events and conditions. */
#include "api/fixtures.h"

struct holder {
    const char *name;
    sl_lock *lock;
    sl_condition *condition;
};
#define HOLDER(...) run_copy(&(struct holder){__VA_ARGS__}, sizeof(struct holder))

TASK(hold_lock) {
    const struct holder *holder = arg;
    int status = tell_status(holder->name, sl_lock_acquire(holder->lock));
    return status == SL_OK ? sl_lock_release(holder->lock) : status;
}

static sl_lock *held_lock(void) {
    sl_lock *lock = new_lock();
    CHECK_OK(sl_lock_acquire(lock));
    return lock;
}

static sl_future *line_up(sl_loop *loop, const char *name, sl_lock *lock) {
    sl_future *job = submit(loop, hold_lock, HOLDER(.name = name, .lock = lock));
    round_trip(loop);
    return job;
}

ON_BOTH(a_lock_is_handed_over_in_arrival_order_across_loops, .story = "a b c main") {
    sl_lock *lock = held_lock();
    sl_loop *sub = new_loop("sub");
    line_up(sub, "a", lock);
    line_up(sl_loop_current(), "b", lock);
    line_up(sub, "c", lock);
    CHECK_OK(sl_lock_release(lock));
    CHECK_OK(hold_lock(HOLDER(.name = "main", .lock = lock), NULL));
}

ON_BOTH(taking_a_free_lock_does_not_suspend, .story = "main other") {
    SPAWN(.name = "other");
    CHECK_OK(hold_lock(HOLDER(.name = "main", .lock = new_lock()), NULL));
    yield_times(1);
}

ON_BOTH(a_cancelled_waiter_leaves_the_line, .story = "b:cancelled a c") {
    sl_lock *lock = held_lock();
    line_up(sl_loop_current(), "a", lock);
    sl_future *b = line_up(sl_loop_current(), "b", lock);
    line_up(sl_loop_current(), "c", lock);
    CHECK_OK(sl_cancel(b));
    settle();
    CHECK_OK(sl_lock_release(lock));
    settle();
}

ON_BOTH(a_waiter_that_was_served_cannot_be_cancelled, .story = "served") {
    sl_lock *lock = held_lock();
    sl_future *task = spawn(hold_lock, HOLDER(.name = "served", .lock = lock));
    yield_times(1);
    CHECK_OK(sl_lock_release(lock));
    CHECK_OK(sl_cancel(task));
    CHECK_OK(sl_await(task, NULL));
}

TASK(release_lock) {
    return sl_lock_release(arg);
}

ON_BOTH(a_release_that_races_a_cancel_never_loses_the_lock, .seeds = 200) {
    sl_lock *lock = held_lock();
    sl_future *task = spawn(hold_lock, HOLDER(.name = "waiter", .lock = lock));
    yield_times(1);
    sl_future *releaser = start_thread(release_lock, lock);
    CHECK_OK(sl_cancel(task));
    CHECK_STORY(sl_await(task, NULL) == SL_OK ? "waiter" : "waiter:cancelled");
    CHECK_OK(sl_await(releaser, NULL));
    CHECK_STATUS(sl_lock_release(lock), SL_ESTATE);
    CHECK_OK(sl_lock_acquire(lock));
}

struct room {
    sl_lock *lock;
    sl_semaphore *semaphore;
    int visits;
    atomic_int inside;
};

TASK(count_under_lock) {
    struct room *room = arg;
    for (int i = 0; i < 20; i++) {
        CHECK_OK(sl_lock_acquire(room->lock));
        int visits = room->visits;
        yield_times(1);
        room->visits = visits + 1;
        CHECK_OK(sl_lock_release(room->lock));
    }
    return SL_OK;
}

static void crowd(sl_task_fn visit, struct room *room) {
    sl_loop *sub = new_loop("sub");
    sl_future *visitors[] = {spawn(visit, room), spawn(visit, room), submit(sub, visit, room),
                             submit(sub, visit, room), submit(new_loop("other"), visit, room)};
    CHECK_OK(sl_gather(visitors, COUNT_OF(visitors), NULL));
}

ON_BOTH(a_lock_excludes_across_loops) {
    struct room room = {.lock = new_lock()};
    crowd(count_under_lock, &room);
    CHECK_EQUAL(room.visits, 100);
}

TASK(visit_with_permit) {
    struct room *room = arg;
    for (int i = 0; i < 20; i++) {
        CHECK_OK(sl_semaphore_acquire(room->semaphore));
        CHECK(atomic_fetch_add(&room->inside, 1) < 2);
        yield_times(1);
        atomic_fetch_sub(&room->inside, 1);
        CHECK_OK(sl_semaphore_release(room->semaphore));
    }
    return SL_OK;
}

static int count_permits(sl_semaphore *semaphore) {
    int count = 0;
    sl_timeout timeout;
    sl_timeout_enter(&timeout, 0);
    while (sl_semaphore_acquire(semaphore) == SL_OK)
        count++;
    CHECK_STATUS(sl_timeout_exit(&timeout, SL_ECANCELED), SL_ETIMEOUT);
    return count;
}

ON_BOTH(a_semaphore_admits_as_many_as_it_has_permits) {
    struct room room = {.semaphore = new_semaphore(2)};
    crowd(visit_with_permit, &room);
    CHECK_EQUAL(count_permits(room.semaphore), 2);
}

ON_BOTH(a_release_adds_a_permit) {
    sl_semaphore *semaphore = new_semaphore(0);
    CHECK_EQUAL(count_permits(semaphore), 0);
    for (int i = 0; i < 3; i++)
        CHECK_OK(sl_semaphore_release(semaphore));
    CHECK_EQUAL(count_permits(semaphore), 3);
}

ON_BOTH(an_event_wakes_all_in_order_and_stays_set, .story = "a b c") {
    sl_event *event = new_event();
    SPAWN(.name = "a", .waits_for = event);
    SPAWN(.name = "b", .waits_for = event);
    settle();
    set_event(event);
    set_event(event);
    CHECK_OK(sl_event_wait(event));
    CHECK_STORY("");
    CHECK_OK(WAIT_FOR(AMPLE, NULL, .name = "c", .waits_for = event));
}

ON_BOTH(clearing_an_event_holds_only_later_waiters, .story = "early late:cancelled") {
    sl_event *event = new_event();
    sl_loop *sub = new_loop("sub");
    sl_future *early = SUBMIT(sub, .name = "early", .waits_for = event);
    round_trip(sub);
    set_event(event);
    CHECK_OK(sl_event_clear(event));
    CHECK_OK(sl_await(early, NULL));
    CHECK_STATUS(WAIT_FOR(BRIEF, NULL, .name = "late", .waits_for = event), SL_ETIMEOUT);
}

ON_BOTH(a_plain_thread_can_set_an_event) {
    sl_event *event = new_event();
    start_thread(work, WORKER(.sets = event));
    CHECK_OK(sl_event_wait(event));
}

ON_BOTH(an_event_may_be_freed_as_soon_as_its_waiter_has_woken, .seeds = 100) {
    sl_event *event;
    CHECK_OK(sl_event_new(NULL, &event));
    start_thread(work, WORKER(.sets = event));
    CHECK_OK(sl_event_wait(event));
    sl_event_free(event);
}

ON_BOTH(an_event_outlives_its_handle_while_a_task_waits, .story = "waiter:cancelled") {
    sl_event *event;
    CHECK_OK(sl_event_new(NULL, &event));
    SPAWN(.name = "waiter", .waits_for = event);
    yield_times(1);
    sl_event_free(event);
}

TASK(wait_on_condition) {
    const struct holder *holder = arg;
    CHECK_OK(sl_lock_acquire(holder->lock));
    int status = tell_status(holder->name, sl_condition_wait(holder->condition, holder->lock));
    CHECK_OK(sl_lock_release(holder->lock));
    return status;
}

static sl_future *start_waiter(const char *name, sl_lock *lock, sl_condition *condition) {
    sl_future *task = spawn(wait_on_condition, HOLDER(name, lock, condition));
    settle();
    return task;
}

ON_BOTH(a_notify_wakes_the_oldest_waiter_and_is_not_kept) {
    sl_lock *lock = new_lock();
    sl_condition *condition = new_condition();
    CHECK_OK(sl_condition_notify(condition));
    CHECK_OK(sl_condition_notify_all(condition));
    start_waiter("a", lock, condition);
    start_waiter("b", lock, condition);
    start_waiter("c", lock, condition);
    CHECK_OK(sl_condition_notify(condition));
    settle();
    CHECK_STORY("a");
    CHECK_OK(sl_condition_notify_all(condition));
    settle();
    CHECK_STORY("b c");
}

ON_BOTH(a_cancelled_waiter_takes_the_lock_again_first, .story = "released waiter:cancelled") {
    sl_lock *lock = new_lock();
    sl_future *waiter = start_waiter("waiter", lock, new_condition());
    CHECK_OK(sl_lock_acquire(lock));
    for (int i = 0; i < 2; i++) {
        CHECK_OK(sl_cancel(waiter));
        settle();
    }
    tell_status("released", sl_lock_release(lock));
    CHECK_STATUS(sl_await(waiter, NULL), SL_ECANCELED);
}

TASK(notify) {
    return sl_condition_notify(arg);
}

ON_BOTH(no_notify_is_lost_to_a_cancel, .seeds = 200) {
    sl_lock *lock = new_lock();
    sl_condition *condition = new_condition();
    sl_future *a = start_waiter("a", lock, condition), *b = start_waiter("b", lock, condition);
    sl_future *notifier = start_thread(notify, condition);
    CHECK_OK(sl_cancel(a));
    int status = sl_await(a, NULL);
    CHECK_OK(sl_await(notifier, NULL));
    if (status == SL_OK)
        CHECK_OK(sl_cancel(b));
    CHECK_STATUS(sl_await(b, NULL), status == SL_OK ? SL_ECANCELED : SL_OK);
    CHECK_STORY(status == SL_OK ? "a b:cancelled" : "a:cancelled b");
}

ON_BOTH(a_condition_needs_its_lock_held) {
    CHECK_STATUS(sl_condition_wait(new_condition(), new_lock()), SL_ESTATE);
}

struct turns {
    sl_lock *lock;
    sl_condition *changed;
    int players, turn;
};

TASK(take_turns) {
    struct turns *turns = arg;
    CHECK_OK(sl_lock_acquire(turns->lock));
    for (int mine = turns->players++; mine < 30; mine += 2) {
        while (turns->turn != mine && CHECK_OK(sl_condition_wait(turns->changed, turns->lock))) {
        }
        turns->turn++;
        CHECK_OK(sl_condition_notify(turns->changed));
    }
    return sl_lock_release(turns->lock);
}

ON_BOTH(no_notify_falls_between_the_release_and_the_wait, .seeds = 100) {
    struct turns turns = {.lock = new_lock(), .changed = new_condition()};
    sl_future *other = submit(new_loop("sub"), take_turns, &turns);
    CHECK_OK(take_turns(&turns, NULL));
    CHECK_OK(sl_await(other, NULL));
    CHECK_EQUAL(turns.turn, 30);
}

int main(void) {
    return run_listed_tests("locks");
}
