/* Setting a simulated run up, and taking it down so that the next finds everything ready. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <subloop/sim.h>

#include "net/network.h"
#include "virtual/engine.h"

static struct engine *engine_of(struct simulator *sim) {
    return CONTAINER_OF(sim, struct engine, view);
}

struct simulator *simulator_of(struct thread *thread) {
    return &virtual_thread_of(thread)->engine->view;
}

struct simulator *simulator_new(void) {
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return NULL;
    sl_seam_heap_init(&engine->heap, false);
    return &engine->view;
}

void simulator_free(struct simulator *sim) {
    if (!sim)
        return;
    struct engine *engine = engine_of(sim);
    for (size_t i = 0; i < engine->records; i++) {
        struct virtual_thread *thread = virtual_thread_of(&sim->threads[i]->base);
        sl_seam_stacks_unmap(&thread->own_stacks);
        free(thread->name);
        free(thread);
    }
    network_free(sim->network);
    sl_seam_stacks_unmap(&engine->task_stacks);
    sl_seam_stacks_unmap(&engine->thread_stacks);
    sl_seam_heap_destroy(&engine->heap);
    free(engine->sleepers.entries);
    free(sim->decisions);
    free(sim->enabled);
    free(sim->threads);
    free(engine);
}

static bool grow_tables(struct engine *engine) {
    size_t room = 2 * engine->sleepers.capacity + 8;
    struct sim_thread **threads =
        reallocarray(engine->view.threads, room, sizeof(struct sim_thread *));
    if (threads)
        engine->view.threads = threads;
    struct sim_thread **enabled =
        reallocarray(engine->view.enabled, room, sizeof(struct sim_thread *));
    if (enabled)
        engine->view.enabled = enabled;
    struct deadline *sleepers = reallocarray(engine->sleepers.entries, room, sizeof *sleepers);
    if (sleepers)
        engine->sleepers.entries = sleepers;
    if (!threads || !enabled || !sleepers)
        return false;
    engine->sleepers.capacity = room;
    return true;
}

static COLD int add_record(struct engine *engine) {
    if (engine->records == SIM_MAX_THREADS)
        return SL_ENOTHREAD;
    if (engine->records == engine->sleepers.capacity && !grow_tables(engine))
        return SL_ENOMEM;
    struct virtual_thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return SL_ENOMEM;
    int status = stack_take(&engine->thread_stacks, STACK_CLASS_OF_THREADS, &thread->stack);
    if (status != SL_OK) {
        free(thread);
        return status;
    }
    thread->engine = engine;
    thread->view.index = engine->records;
    thread->view.base.heap = &engine->cache;
    thread->view.base.pace = &engine->view.pace;
    thread->view.base.stacks = sl_seam_sanitized ? &thread->own_stacks : &engine->task_stacks;
    engine->view.threads[engine->records++] = &thread->view;
    return SL_OK;
}

static bool copy_name(struct virtual_thread *thread, const char *name) {
    size_t size = strlen(name) + 1;
    if (size > thread->name_room) {
        char *room = realloc(thread->name, 2 * size);
        if (!room)
            return false;
        thread->name = room;
        thread->name_room = 2 * size;
    }
    thread->view.base.name = memcpy(thread->name, name, size);
    return true;
}

static int next_record(struct engine *engine, struct virtual_thread **out) {
    int status = engine->view.thread_count < engine->records ? SL_OK : add_record(engine);
    if (status == SL_OK)
        *out = virtual_thread_of(&engine->view.threads[engine->view.thread_count]->base);
    return status;
}

static void admit(struct engine *engine, struct virtual_thread *thread, uint32_t creator) {
    thread->view.creator = creator;
    thread->view.ended = thread->view.enabled = thread->view.busy = thread->view.gated = false;
    thread->view.deadline = SL_FOREVER;
    thread->view.trail = thread->view.notes[0] = thread->view.notes[1] = 0;
    thread->view.base.error_number = engine->error_number;
    thread->sleep = 0;
    fiber_prepare(&thread->view.base.home, thread->stack, scheduler_thread_main);
    engine->view.thread_count++;
    engine->alive++;
    scheduler_admit(engine, thread);
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_thread_made(&thread->view.base);
}

static int start_thread(struct thread *creator, const struct thread_plan *plan) {
    struct engine *engine = virtual_thread_of(creator)->engine;
    struct virtual_thread *thread = NULL;
    hide_own_work();
    int status = next_record(engine, &thread);
    if (status == SL_OK && !copy_name(thread, plan->name))
        status = SL_ENOMEM;
    unhide_own_work();
    if (status != SL_OK)
        return status;
    sl_seam_thread_init(&thread->view.base, creator, plan);
    admit(engine, thread, virtual_thread_of(creator)->view.index);
    return SL_OK;
}

/* A thread outside the simulation cannot take part in it. */
static struct thread *adopt_nobody(const struct backend *backend, const struct thread *main) {
    (void)backend, (void)main;
    return NULL;
}

/* The threads that waited are gone, so `end` has nobody to enable. */
static void forget_waiters(struct thread *thread, struct shared *object, enum op op) {
    (void)thread, (void)op;
    atomic_store_explicit(&object->guard, 0, memory_order_relaxed);
}

static const struct backend virtual_backend = {
    .begin = virtual_begin,
    .begin_when_open = virtual_begin_when_open,
    .end = virtual_end,
    .begin_at_finish = forget_waiters,
    .now = virtual_stamp,
    .stamp = virtual_stamp,
    .busy = virtual_busy,
    .choose = virtual_choose,
    .start_thread = start_thread,
    .adopt = adopt_nobody,
    .halt = virtual_halt,
    .collect_io = network_collect_io,
    .close_io = network_close_io,
    .net = &virtual_network,
};

static void notify_both(void *context, const sl_trace_event *event) {
    const sl_observer *const *observers = context;
    for (size_t i = 0; i < 2; i++)
        if (observers[i]->kinds & SL_TRACE_BIT(event->kind))
            observers[i]->notify(observers[i]->context, event);
}

static const sl_observer *join_observers(struct engine *engine, const sl_observer *first,
                                         const sl_observer *second) {
    if (!first || !first->notify)
        return second;
    engine->observers[0] = first;
    engine->observers[1] = second;
    engine->both_observers =
        (sl_observer){first->kinds | second->kinds, notify_both, engine->observers};
    return &engine->both_observers;
}

static void reset(struct engine *engine, struct chooser *chooser,
                  const struct sim_settings *settings) {
    struct simulator *view = &engine->view;
    view->thread_count = view->enabled_count = 0;
    view->now = 0;
    view->steps = view->order = view->decision_count = 0;
    engine->chooser = chooser;
    engine->settings = settings ? *settings : (struct sim_settings){0};
    view->max_steps =
        engine->settings.max_steps ? engine->settings.max_steps : SIM_DEFAULT_MAX_STEPS;
    if (engine->settings.max_time <= 0)
        engine->settings.max_time = SIM_DEFAULT_MAX_TIME;
    if (engine->settings.max_time == SL_FOREVER)
        engine->settings.max_time--;
    if (chooser->read_clock || engine->settings.jitter < 0)
        engine->settings.jitter = 0;
    engine->first_private = NULL;
    engine->to_last_private = &engine->first_private;
    engine->sleepers.count = 0;
    engine->alive = 0;
    engine->halted = SL_OK;
    engine->outside = (struct fiber){0};
    engine->error_number = &errno;
    heap_cache_init(&engine->cache, &engine->heap);
}

static int open_run(struct engine *engine, const struct program *program) {
    struct chooser *chooser = engine->chooser;
    struct virtual_thread *main = NULL;
    struct program observed;
    int status = next_record(engine, &main);
    if (status != SL_OK)
        return program_refuse(program, status);
    if (chooser->run_begins)
        chooser->run_begins(chooser, &engine->view);
    engine->sees_every_step = chooser->sees_every_step || chooser->read_clock;
    engine->is_careful = engine->settings.jitter || sl_seam_sanitized || chooser->read_clock;
    engine->complications = engine->sees_every_step || engine->is_careful;
    if (chooser->observer.kinds) {
        observed = *program;
        observed.options.observer =
            join_observers(engine, program->options.observer, &chooser->observer);
        program = &observed;
    }
    main->view.base.backend = &virtual_backend;
    if (chooser->read_clock) {
        engine->backend_without_clock = virtual_backend;
        engine->backend_without_clock.now = virtual_now_from_chooser;
        engine->backend_without_clock.busy = virtual_busy_for_chooser;
        engine->backend_without_clock.halt = virtual_halt_for_chooser;
        engine->backend_without_clock.orders_counts = true;
        main->view.base.backend = &engine->backend_without_clock;
    }
    status =
        sl_seam_open(&main->view.base, program,
                     HOOK_ONE_OS_THREAD | (chooser->injects_cancels ? HOOK_INJECT_CANCELS : 0) |
                         (sl_seam_sanitized ? HOOK_HIDE_OWN_WORK : 0));
    if (status == SL_OK) {
        engine->stepped = main;
        admit(engine, main, 0);
    }
    return status;
}

static COLD void report_stuck(struct engine *engine) {
    for (uint32_t i = 0; i < engine->view.thread_count; i++)
        if (!engine->view.threads[i]->ended)
            sl_seam_report_stuck(&engine->view.threads[i]->base);
}

static COLD void reclaim_stacks(struct engine *engine) {
    for (uint32_t i = 0; i < engine->view.thread_count; i++) {
        struct virtual_thread *thread = virtual_thread_of(&engine->view.threads[i]->base);
        if (!thread->view.ended)
            sl_seam_sanitize_stack_abandoned(thread->stack);
        sl_seam_stacks_reclaim(thread->view.base.stacks);
    }
}

static int close_run(struct engine *engine) {
    struct simulator *view = &engine->view;
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_run_ends();
    if (engine->chooser->run_ends)
        engine->chooser->run_ends(engine->chooser, view, engine->halted);
    if (engine->halted == SL_EDEADLOCK || engine->halted == SL_ELIVELOCK)
        report_stuck(engine);
    int status = sl_seam_close(&view->threads[0]->base, engine->halted);
    if (engine->halted != SL_OK)
        reclaim_stacks(engine);
    if (view->network)
        network_reset(view->network);
    return status;
}

struct sim_ending simulator_run(struct simulator *sim, const struct program *program,
                                struct chooser *chooser, const struct sim_settings *settings) {
    struct engine *engine = engine_of(sim);
    if (sl_seam_current)
        return (struct sim_ending){SL_ESTATE, program_refuse(program, SL_ESTATE)};
    reset(engine, chooser, settings);
    int status = open_run(engine, program);
    if (status == SL_OK) {
        scheduler_run(engine);
        status = close_run(engine);
    } else {
        engine->halted = status;
    }
    sl_seam_heap_reset(&engine->heap);
    return (struct sim_ending){engine->halted, status};
}

int sl_sim_run(sl_task_fn main_task, void *arg, const sl_run_options *options, uint64_t seed) {
    const struct program program = program_of(main_task, arg, options);
    struct seeded_chooser seeded;
    struct simulator *sim = simulator_new();
    if (!sim)
        return program_refuse(&program, SL_ENOMEM);
    seeded_chooser_init(&seeded, seed, seed == 0);
    int status = simulator_run(sim, &program, &seeded.chooser, NULL).status;
    simulator_free(sim);
    return status;
}
