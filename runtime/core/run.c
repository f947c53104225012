/* A run's beginning and end. */
#include "core/task.h"
#include "seam/random.h"

static void main_thread_main(struct thread *thread, void *arg) {
    struct runtime *runtime = arg;
    sl_future *main_task = &runtime->main_task->work.future;
    sl_loop *loop = main_task->loop;
    loop_take_thread(thread, loop);
    emit_made(thread, thread->id, SL_OBJECT_LOOP, thread->name, 0);
    runtime->main_task_ended.run = loop_begin_closing;
    future_watch_here(thread, main_task, &runtime->main_task_ended);
    task_enrol(thread, runtime->main_task);
    loop_run(thread, loop);
    event_change(thread, &loop->end, true);
    loops_finish(thread);
    workers_finish(thread, &runtime->workers);
}

int sl_seam_open(struct thread *main, const struct program *program, uint64_t extra_hooks) {
    const sl_run_options *options = &program->options;
    struct runtime *runtime = heap_alloc(main->heap, sizeof *runtime, BLOCK_PLAIN);
    if (!runtime)
        return work_refuse(program->arg, &options->main, SL_ENOMEM);
    runtime->backend = main->backend;
    runtime->main_thread = main;
    runtime->options = *options;
    runtime->observer =
        options->observer && options->observer->notify ? *options->observer : (sl_observer){0};
    runtime->refuses_loops = runtime->finished = false;

    main->runtime = runtime;
    main->name = "main";
    main->hooks = (runtime->observer.kinds & SL_TRACE_ALL) | extra_hooks |
                  (options->slow_task_limit > 0 ? HOOK_SLOW_TASKS : 0);
    if (UNLIKELY(main->backend->orders_counts)) {
        main->hooks |= HOOK_ORDERS_COUNTS;
        shared_init(&runtime->counts, 0, false);
    }
    thread_reset(main, &(struct thread_plan){mix64(1), main->name, main_thread_main, runtime});
    shared_init(&runtime->loops, thread_new_id(main), false);
    list_init(&runtime->sub_loops);
    workers_init(main, &runtime->workers, options->workers);

    sl_loop *loop = loop_new(main, main->id);
    if (!loop)
        return work_refuse(program->arg, &options->main, SL_ENOMEM);
    if (!options->main.name) {
        runtime->options.main.name = "main";
        runtime->options.main.name_is_static = true;
    }
    int status = task_new(main, loop, program->main, program->arg, &runtime->options.main,
                          2 * REFERENCE, &runtime->main_task);
    if (status == SL_OK)
        future_mark_received(&runtime->main_task->work.future); /* by sl_run */
    return status;
}

void sl_halt(int status) {
    struct thread *thread = sl_seam_current;
    if (thread && !thread->runtime->finished)
        thread->backend->halt(thread, status == SL_OK ? SL_EHALTED : status);
}

/* Once the threads have stopped, on_finish and destructors may still call the API. The backend
 * that they meet waits for nothing. */

static void begin_at_finish(struct thread *thread, struct shared *object, enum op op) {
    thread->runtime->backend->begin_at_finish(thread, object, op);
}

static void end_at_finish(struct thread *thread, struct shared *object) {
    thread->runtime->backend->end(thread, object);
}

static bool begin_if_open(struct thread *thread, struct shared *object, enum op op,
                          sl_time deadline) {
    (void)deadline;
    begin_at_finish(thread, object, op);
    bool is_open = shared_is_open(object);
    if (!is_open)
        shared_end(thread, object);
    return is_open;
}

static sl_time last_time(struct thread *thread) {
    return thread->runtime->backend->stamp(thread);
}

static void skip_busy(struct thread *thread, sl_duration duration, bool modelled) {
    (void)thread, (void)duration, (void)modelled;
}

static int64_t choose_plainest(struct thread *thread, const struct choice *choice) {
    (void)thread;
    return choice->low;
}

static const struct backend finished_backend = {
    .begin = begin_at_finish,
    .begin_when_open = begin_if_open,
    .end = end_at_finish,
    .now = last_time,
    .stamp = last_time,
    .busy = skip_busy,
    .choose = choose_plainest,
};

int sl_seam_close(struct thread *main, int halted) {
    struct runtime *runtime = main->runtime;
    sl_future *main_task = &runtime->main_task->work.future;
    int status = halted == SL_OK ? main_task->status : halted;
    sl_id last_id = main->last_id;
    thread_reset(main, &(struct thread_plan){.id = main->id});
    main->last_id = last_id;
    main->backend = &finished_backend;
    runtime->finished = runtime->refuses_loops = true;

    sl_seam_current = main;
    if (runtime->options.on_finish)
        runtime->options.on_finish(runtime->options.context);
    future_release(main, main_task);
    runtime_sweep(main, halted == SL_OK);
    sl_seam_current = NULL;
    return status;
}
