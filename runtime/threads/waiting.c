/* How a real thread waits: a short spin while that pays, then sleep. */
#include <sys/prctl.h>

#include "io/poller.h"
#include "sanitize/sanitize.h"
#include "threads/real.h"

enum {
    SPIN_NS = 50000, /* longer than waking a thread takes, or two threads never get in step */
    SPINS_PER_CLOCK_READ = 32,
    MOST_SPINS_SKIPPED = 256 /* enough to make failed spins cheap, few enough to recover soon */
};
#define IDLE_BEFORE_TRIM_NS SL_SECONDS(1)

sl_time real_now(struct thread *thread) {
    const struct real_run *run = real_thread_of(thread)->run;
    int64_t elapsed = monotonic_ns() - run->start_ns;
    if (LIKELY(run->time_scale == 0))
        return elapsed;
    double scaled = (double)elapsed / run->time_scale;
    return scaled < (double)SL_FOREVER ? (sl_time)scaled : SL_FOREVER - 1;
}

static int64_t to_monotonic(const struct real_run *run, sl_time time) {
    if (time == SL_FOREVER || run->time_scale == 0)
        return time_after(run->start_ns, time);
    double scaled = (double)time * run->time_scale + 1;
    return scaled < (double)SL_FOREVER ? time_after(run->start_ns, (sl_time)scaled) : INT64_MAX;
}

static bool must_leave(const struct real_thread *self) {
    return UNLIKELY(atomic_load(&self->run->halted)) && !self->is_guest;
}

void real_lock(struct thread *thread, struct shared *object, enum op op) {
    (void)thread;
    parking_lock(object);
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_bracket(object, op);
}

void real_begin(struct thread *thread, struct shared *object, enum op op) {
    if (must_leave(real_thread_of(thread)))
        real_abandon(real_thread_of(thread));
    real_lock(thread, object, op);
}

void real_end(struct thread *thread, struct shared *object) {
    (void)thread;
    parking_unlock(object);
}

/* A spin that fails makes the next ones rarer, fourfold each time; success forgives slowly. */
static void spin_until_open(struct real_thread *self, const struct shared *object,
                            int64_t deadline_ns) {
    if (self->spins_to_skip) {
        self->spins_to_skip--;
        return;
    }
    for (int64_t until = 0;;) {
        for (int spins = 0; spins < SPINS_PER_CLOCK_READ; spins++) {
            if (shared_is_open(object)) {
                self->spin_penalty -= (self->spin_penalty + 15) / 16;
                return;
            }
            system_relax();
        }
        int64_t now = monotonic_ns();
        if (!until)
            until = now + SPIN_NS;
        if (now >= deadline_ns)
            return;
        if (now >= until)
            break;
    }
    self->spins_to_skip = self->spin_penalty;
    if (self->spin_penalty < MOST_SPINS_SKIPPED)
        self->spin_penalty = 4 * self->spin_penalty + 1;
}

void system_unstuck(struct parker *parker) {
    parker->is_counted_stuck = false;
    atomic_fetch_add(&CONTAINER_OF(parker, struct real_thread, parker)->run->movers, 1);
}

void real_count_stuck(struct real_run *run) {
    if (atomic_fetch_sub(&run->movers, 1) == 1)
        real_halt_all(run, SL_EDEADLOCK);
}

/* The kernel's default lets every timed wait end 50 microseconds late. */
static void ask_for_punctual_timers(struct real_thread *self) {
    self->old_timer_slack = prctl(PR_GET_TIMERSLACK);
    prctl(PR_SET_TIMERSLACK, 1UL);
}

/* Locked before and after. Returns whether I/O became ready. */
static bool sleep_on(struct real_thread *self, struct shared *object, bool polls,
                     int64_t deadline_ns) {
    struct parker *parker = &self->parker;
    bool is_stuck = self->run->detects_deadlock && !self->is_guest && deadline_ns == INT64_MAX &&
                    !(polls && poller_has_waiters(&self->base));
    bool has_io = false;
    parker->is_counted_stuck = is_stuck;
    if (polls && !parker->poller)
        parker->poller = self->base.io;
    parking_enlist(object, parker, polls ? PARKER_IN_POLLER : PARKER_ON_FUTEX);
    if (is_stuck)
        real_count_stuck(self->run);
    if (deadline_ns != INT64_MAX && !self->old_timer_slack && !self->is_guest)
        ask_for_punctual_timers(self);
    if (!must_leave(self)) {
        if (polls)
            has_io = poller_wait(&self->base, deadline_ns);
        else
            system_futex_wait(&parker->state, PARKER_ON_FUTEX, deadline_ns);
    }
    parking_delist(object, parker);
    return has_io;
}

/* True with the lock held and the object open. */
static bool wait_until(struct real_thread *self, struct shared *object, bool polls,
                       int64_t deadline_ns) {
    bool has_io = false;
    parking_lock(object);
    while (!shared_is_open(object)) {
        if (has_io || must_leave(self) ||
            (deadline_ns != INT64_MAX && monotonic_ns() >= deadline_ns)) {
            parking_unlock(object);
            return false;
        }
        has_io = sleep_on(self, object, polls, deadline_ns);
    }
    return true;
}

/* A loop that has been idle for a while after a burst of tasks gives their stacks' memory back. */
static bool idle_and_trim(struct real_thread *self, struct shared *inbox, bool polls,
                          int64_t deadline_ns) {
    int64_t trim_at = monotonic_ns() + IDLE_BEFORE_TRIM_NS;
    if (trim_at >= deadline_ns)
        return wait_until(self, inbox, polls, deadline_ns);
    if (wait_until(self, inbox, polls, trim_at))
        return true;
    if (monotonic_ns() < trim_at)
        return false;
    struct stack_trimmer trimmer = {0};
    int64_t stop_at = monotonic_ns() + SL_MILLISECONDS(polls ? 5 : 1000);
    while (!shared_is_open(inbox) &&
           monotonic_ns() < (stop_at < deadline_ns ? stop_at : deadline_ns) &&
           stacks_trim(&self->stacks, &trimmer))
        continue;
    return false;
}

static NEVER_INLINE bool wait_slowly(struct real_thread *self, struct shared *object, enum op op,
                                     sl_time deadline) {
    struct thread *thread = &self->base;
    int64_t deadline_ns = to_monotonic(self->run, deadline);
    bool polls = op == OP_TAKE && thread->io;
    if (self->run->may_spin && !shared_is_open(object) && !(polls && poller_has_waiters(thread)))
        spin_until_open(self, object, deadline_ns);
    bool is_open = op == OP_TAKE && stacks_have_surplus(&self->stacks)
                       ? idle_and_trim(self, object, polls, deadline_ns)
                       : wait_until(self, object, polls, deadline_ns);
    if (self->is_guest)
        parker_outlast_wakers(&self->parker);
    if (!is_open && must_leave(self))
        real_abandon(self);
    if (UNLIKELY(sl_seam_sanitized) && is_open)
        sl_seam_sanitize_bracket(object, op);
    return is_open;
}

bool real_begin_when_open(struct thread *thread, struct shared *object, enum op op,
                          sl_time deadline) {
    struct real_thread *self = real_thread_of(thread);
    if (must_leave(self))
        real_abandon(self);
    if (!deadline && !atomic_load(&object->open))
        return false;
    return wait_slowly(self, object, op, deadline);
}

void real_busy(struct thread *thread, sl_duration duration, bool modelled) {
    struct real_thread *self = real_thread_of(thread);
    struct shared never;
    if (modelled)
        return;
    shared_init(&never, 0, false);
    wait_until(self, &never, false,
               to_monotonic(self->run, time_after(real_now(thread), duration)));
    if (must_leave(self))
        real_abandon(self);
}

void real_close_io(struct thread *thread) {
    struct parker *parker = &real_thread_of(thread)->parker;
    parker_outlast_wakers(parker);
    parker->poller = NULL;
    poller_close(thread);
}
