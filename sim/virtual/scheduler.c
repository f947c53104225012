/* Which simulated thread runs, and when the clock moves. */
#include <stdlib.h>

#include "virtual/engine.h"

#define UNGATED (-1) /* in place of a deadline */

static void enable(struct engine *engine, struct virtual_thread *thread) {
    if (UNLIKELY(thread->view.enabled))
        return;
    thread->view.enabled = true;
    thread->enabled_at = engine->view.enabled_count++;
    engine->view.enabled[thread->enabled_at] = &thread->view;
}

static void disable(struct engine *engine, struct virtual_thread *thread) {
    if (UNLIKELY(!thread->view.enabled))
        return;
    struct sim_thread *last = engine->view.enabled[--engine->view.enabled_count];
    thread->view.enabled = false;
    engine->view.enabled[thread->enabled_at] = last;
    virtual_thread_of(&last->base)->enabled_at = thread->enabled_at;
}

/* After any change to who can run, before a simulated thread goes on. */
static ALWAYS_INLINE void set_pace(struct engine *engine) {
    bool is_alone = engine->view.enabled_count + engine->complications == 1;
    atomic_store_explicit(&engine->view.pace.unwatched_until, is_alone ? engine->view.max_steps : 0,
                          memory_order_relaxed);
}

void scheduler_admit(struct engine *engine, struct virtual_thread *thread) {
    thread->next_private = NULL;
    *engine->to_last_private = thread;
    engine->to_last_private = &thread->next_private;
    engine->complications++;
    set_pace(engine);
}

static struct virtual_thread *take_private(struct engine *engine) {
    struct virtual_thread *thread = engine->first_private;
    engine->first_private = thread->next_private;
    if (!engine->first_private)
        engine->to_last_private = &engine->first_private;
    engine->complications--;
    thread->view.busy = false;
    enable(engine, thread);
    if (!engine->stepped->view.enabled)
        engine->stepped = thread;
    set_pace(engine);
    return thread;
}

static COLD bool grow_log(struct engine *engine) {
    size_t room = 2 * engine->decision_room + 256;
    struct decision *log = reallocarray(engine->view.decisions, room, sizeof *log);
    if (!log) {
        engine->halted = SL_ENOMEM;
        return false;
    }
    engine->view.decisions = log;
    engine->decision_room = room;
    return true;
}

static ALWAYS_INLINE bool log_decision(struct engine *engine, uint32_t kind, int64_t answer) {
    struct simulator *view = &engine->view;
    if (UNLIKELY(view->decision_count == engine->decision_room) && !grow_log(engine))
        return false;
    view->decisions[view->decision_count++] = (struct decision){answer, view->current->index, kind};
    return true;
}

/* False, with the reason in `halted`, if the run cannot go on. */
static bool move_clock(struct engine *engine) {
    sl_time to = deadlines_first(&engine->sleepers);
    if (to > engine->settings.max_time) {
        if (engine->alive)
            engine->halted = to == SL_FOREVER ? SL_EDEADLOCK : SL_ELIVELOCK;
        return false;
    }
    if (engine->chooser->clock_moves)
        engine->chooser->clock_moves(engine->chooser, &engine->view, to);
    engine->view.now = to;
    do {
        struct virtual_thread *thread =
            CONTAINER_OF(deadlines_take_first(&engine->sleepers), struct virtual_thread, sleep);
        thread->timed_out = true;
        if (thread->view.busy)
            scheduler_admit(engine, thread);
        else
            enable(engine, thread);
    } while (deadlines_first(&engine->sleepers) == to);
    return true;
}

static ALWAYS_INLINE struct virtual_thread *ask_chooser(struct engine *engine) {
    struct simulator *view = &engine->view;
    view->current = &engine->stepped->view;
    struct sim_thread *picked = engine->chooser->pick_thread(engine->chooser, view);
    if (!picked) {
        engine->halted = SL_EHALTED;
        return NULL;
    }
    if (UNLIKELY(engine->chooser->read_clock))
        view->now = engine->chooser->step_time;
    if (view->enabled_count > 1 && !log_decision(engine, DECISION_THREAD, picked->index))
        return NULL;
    return virtual_thread_of(&picked->base);
}

/* A take that finds nothing needs no place in the order: the next that finds posts tells how many
 * such there were, and which post was the last. */
static ALWAYS_INLINE void count_step(struct engine *engine, struct virtual_thread *thread,
                                     struct shared *object, enum op op) {
    const unsigned commuting = 1U << OP_VAR_READ | 1U << OP_FUTURE_READ | 1U << OP_FUTURE_WAIT |
                               1U << OP_JOIN | 1U << OP_SPAWN | 1U << OP_EXIT | 1U << OP_RELEASE;
    engine->view.steps++;
    engine->stepped = thread;
    if (op == OP_TAKE) {
        if (shared_is_open(object))
            engine->view.order +=
                (object->id ^ object->history) * (thread->view.base.takes * 2 + 1);
        return;
    }
    thread->view.trail = thread->view.trail << 8 | (op + 1);
    uint64_t mark = (object->id + object->history) * ((thread->view.base.id + op) << 1 | 1);
    engine->view.order += mark ^ mark >> 32;
    if (!(commuting >> op & 1))
        object->history = (uint16_t)(mark >> 48);
}

static NEVER_INLINE struct virtual_thread *pick_with_care(struct engine *engine) {
    struct simulator *view = &engine->view;
    if (!engine->first_private && !view->enabled_count && !move_clock(engine))
        return NULL;
    if (engine->first_private)
        return take_private(engine);
    if (UNLIKELY(view->steps >= engine->view.max_steps)) {
        engine->halted = SL_ELIVELOCK;
        return NULL;
    }
    struct virtual_thread *next = view->enabled_count == 1 && !engine->sees_every_step
                                      ? virtual_thread_of(&view->enabled[0]->base)
                                      : ask_chooser(engine);
    if (next)
        count_step(engine, next, next->view.object, next->view.op);
    set_pace(engine);
    return next;
}

/* The thread to run next; NULL when the run is over. */
static ALWAYS_INLINE struct virtual_thread *pick(struct engine *engine) {
    if (UNLIKELY(engine->view.enabled_count != 1 || engine->complications ||
                 engine->view.steps >= engine->view.max_steps))
        return pick_with_care(engine);
    struct virtual_thread *next = virtual_thread_of(&engine->view.enabled[0]->base);
    atomic_store_explicit(&engine->view.pace.unwatched_until, engine->view.max_steps,
                          memory_order_relaxed);
    count_step(engine, next, next->view.object, next->view.op);
    return next;
}

static ALWAYS_INLINE void switch_to(struct engine *engine, struct fiber *from,
                                    struct virtual_thread *next, unsigned flags) {
    if (UNLIKELY(!next)) {
        fiber_switch(from, &engine->outside, SWITCH_THREADS | SWITCH_LAST);
        return;
    }
    engine->view.current = &next->view;
    sl_seam_current = &next->view.base;
    fiber_switch(from, next->view.base.fiber, flags | SWITCH_THREADS);
}

static ALWAYS_INLINE void pass_turn(struct engine *engine, struct virtual_thread *self) {
    struct virtual_thread *next = pick(engine);
    if (next == self)
        engine->view.current = &self->view;
    else
        switch_to(engine, self->view.base.fiber, next, SWITCH_PLAIN);
}

/* Returns when this thread is picked, with its errno as it was. */
static ALWAYS_INLINE void give_way(struct engine *engine, struct virtual_thread *self) {
    int error_number = *self->view.base.error_number;
    pass_turn(engine, self);
    *self->view.base.error_number = error_number;
}

void virtual_halt(struct thread *thread, int status) {
    struct engine *engine = virtual_thread_of(thread)->engine;
    engine->halted = status;
    switch_to(engine, thread->fiber, NULL, SWITCH_LAST);
}

int64_t virtual_choose(struct thread *thread, const struct choice *choice) {
    struct engine *engine = virtual_thread_of(thread)->engine;
    int64_t answer = choice->low;
    if (choice->low == choice->high)
        return answer;
    hide_own_work();
    if (!engine->chooser->pick_value(engine->chooser, &engine->view, choice, &answer))
        virtual_halt(thread, SL_EHALTED);
    if (!log_decision(engine, choice->kind, answer))
        virtual_halt(thread, SL_ENOMEM);
    unhide_own_work();
    return answer;
}

static NEVER_INLINE void sleep_until(struct engine *engine, struct virtual_thread *self,
                                     sl_time deadline) {
    deadlines_add(&engine->sleepers, &self->sleep, deadline);
}

static NEVER_INLINE void stop_sleeping(struct virtual_thread *self) {
    deadlines_remove(&self->engine->sleepers, &self->sleep);
}

static void hold(struct engine *engine, struct virtual_thread *self, sl_duration duration) {
    self->view.busy = true;
    self->view.gated = false;
    self->view.deadline = time_after(engine->view.now, duration);
    if (self->view.deadline != SL_FOREVER)
        sleep_until(engine, self, self->view.deadline);
    disable(engine, self);
    give_way(engine, self);
}

void virtual_busy(struct thread *thread, sl_duration duration, bool modelled) {
    struct virtual_thread *self = virtual_thread_of(thread);
    (void)modelled;
    hide_own_work();
    hold(self->engine, self, duration);
    unhide_own_work();
}

static void join_waiters(struct virtual_thread *self, struct shared *object) {
    self->next_waiter = object->waiters;
    self->previous_waiter = NULL;
    if (UNLIKELY(self->next_waiter))
        self->next_waiter->previous_waiter = self;
    object->waiters = self;
    atomic_store_explicit(&object->guard, 1, memory_order_relaxed);
}

static void leave_waiters(struct virtual_thread *self, struct shared *object) {
    if (LIKELY(!self->next_waiter && !self->previous_waiter)) {
        object->waiters = NULL;
        atomic_store_explicit(&object->guard, 0, memory_order_relaxed);
        return;
    }
    if (self->next_waiter)
        self->next_waiter->previous_waiter = self->previous_waiter;
    if (self->previous_waiter)
        self->previous_waiter->next_waiter = self->next_waiter;
    else
        object->waiters = self->next_waiter;
}

void virtual_end(struct thread *thread, struct shared *object) {
    struct engine *engine = virtual_thread_of(thread)->engine;
    bool is_open = shared_is_open(object);
    for (struct virtual_thread *waiter = object->waiters; waiter; waiter = waiter->next_waiter) {
        if (LIKELY(is_open))
            enable(engine, waiter);
        else if (!waiter->timed_out)
            disable(engine, waiter);
    }
    set_pace(engine);
}

static ALWAYS_INLINE void declare(struct virtual_thread *self, struct shared *object, enum op op,
                                  bool gated, sl_time deadline) {
    self->view.op = op;
    self->view.object = object;
    self->view.gated = gated;
    self->view.deadline = gated ? deadline : SL_FOREVER;
}

/* These two return when it is the operation's turn, and whether the object is then open. This one
 * is for an operation that nothing can hold back. */
static NEVER_INLINE bool compete(struct virtual_thread *self, struct shared *object, enum op op,
                                 sl_time deadline) {
    declare(self, object, op, deadline != UNGATED, deadline);
    give_way(self->engine, self);
    return shared_is_open(self->view.object);
}

static NEVER_INLINE bool wait_at_gate(struct virtual_thread *self, struct shared *object,
                                      enum op op, sl_time deadline) {
    struct engine *engine = self->engine;
    declare(self, object, op, true, deadline);
    self->timed_out = false;
    join_waiters(self, object);
    if (deadline != SL_FOREVER)
        sleep_until(engine, self, deadline);
    if (LIKELY(!shared_is_open(object)))
        disable(engine, self);
    pass_turn(engine, self);
    object = self->view.object;
    leave_waiters(self, object);
    if (UNLIKELY(self->sleep))
        stop_sleeping(self);
    return shared_is_open(object);
}

static void take_turn(struct virtual_thread *self, struct shared *object, enum op op,
                      sl_time deadline) {
    const struct engine *engine = self->engine;
    if (deadline > engine->view.now && (deadline == SL_FOREVER || !engine->chooser->read_clock))
        wait_at_gate(self, object, op, deadline);
    else
        compete(self, object, op, deadline);
}

/* With jitter a thread is held up when it could go on, so one that has to wait does that first. */
static COLD bool take_turn_carefully(struct virtual_thread *self, struct shared *object, enum op op,
                                     sl_time deadline) {
    struct engine *engine = self->engine;
    bool waits = deadline > engine->view.now && !shared_is_open(object);
    hide_own_work();
    if (waits)
        take_turn(self, object, op, deadline);
    const struct choice jitter = {CHOICE_JITTER, 0, engine->settings.jitter, NULL};
    sl_duration delay = virtual_choose(&self->view.base, &jitter);
    if (delay)
        hold(engine, self, delay);
    if (delay || !waits)
        take_turn(self, object, op, deadline);
    unhide_own_work();
    if (sl_seam_sanitized && (deadline == UNGATED || shared_is_open(object)))
        sl_seam_sanitize_bracket(object, op);
    return shared_is_open(object);
}

void virtual_begin(struct thread *thread, struct shared *object, enum op op) {
    struct virtual_thread *self = virtual_thread_of(thread);
    struct engine *engine = self->engine;
    if (LIKELY(pace_is_unwatched(&engine->view.pace)))
        count_step(engine, self, object, op);
    else if (UNLIKELY(engine->is_careful))
        take_turn_carefully(self, object, op, UNGATED);
    else
        compete(self, object, op, UNGATED);
}

bool virtual_begin_when_open(struct thread *thread, struct shared *object, enum op op,
                             sl_time deadline) {
    struct virtual_thread *self = virtual_thread_of(thread);
    struct engine *engine = self->engine;
    bool is_open = shared_is_open(object);
    bool is_due = deadline <= engine->view.now;
    if ((is_open || is_due) && pace_is_unwatched(&engine->view.pace)) {
        count_step(engine, self, object, op);
        return is_open;
    }
    if (UNLIKELY(engine->is_careful))
        return take_turn_carefully(self, object, op, deadline);
    return is_due ? compete(self, object, op, deadline) : wait_at_gate(self, object, op, deadline);
}

sl_time virtual_stamp(struct thread *thread) {
    return virtual_thread_of(thread)->engine->view.now;
}

sl_time virtual_now_from_chooser(struct thread *thread) {
    struct engine *engine = virtual_thread_of(thread)->engine;
    hide_own_work();
    sl_time now = engine->chooser->read_clock(engine->chooser, &engine->view);
    unhide_own_work();
    return now;
}

/* Other real threads went on meanwhile, so the recording says when this one does. */
static void pause_for_chooser(struct thread *thread, sl_duration duration) {
    struct virtual_thread *self = virtual_thread_of(thread);
    struct shared nothing;
    hide_own_work();
    shared_init(&nothing, 0, false);
    self->view.busy = true;
    self->view.gated = false;
    self->view.op = OP_RELEASE;
    self->view.object = &nothing;
    self->view.deadline = duration;
    give_way(self->engine, self);
    self->view.busy = false;
    self->view.object = NULL;
    unhide_own_work();
}

void virtual_busy_for_chooser(struct thread *thread, sl_duration duration, bool modelled) {
    if (duration == SL_FOREVER && !modelled)
        virtual_busy(thread, duration, modelled);
    else
        pause_for_chooser(thread, modelled ? 0 : duration);
}

void virtual_halt_for_chooser(struct thread *thread, int status) {
    pause_for_chooser(thread, 0);
    virtual_halt(thread, status);
}

void scheduler_thread_main(struct fiber *from, struct fiber *home) {
    fiber_entered(from, home);
    struct virtual_thread *self = CONTAINER_OF(home, struct virtual_thread, view.base.home);
    struct engine *engine = self->engine;
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_thread_begins(&self->view.base);
    sl_seam_thread_main(&self->view.base);
    hide_own_work();
    self->view.ended = true;
    engine->alive--;
    disable(engine, self);
    switch_to(engine, home, pick(engine), SWITCH_LAST);
}

void scheduler_run(struct engine *engine) {
    switch_to(engine, &engine->outside, take_private(engine), SWITCH_PLAIN);
    sl_seam_current = NULL;
}
