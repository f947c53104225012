#include "scenario/run.h"

#include <stdarg.h>
#include <stdlib.h>

#include "util/memory.h"

enum {
    KEPT_TEXT_BYTES = 1 << 18
};

void run_init(struct run *run, const struct code *code) {
    *run = (struct run){.code = code, .symbols.base = &code->symbols};
    run->loops = must_alloc(code->loops.count, sizeof *run->loops);
    run->objects = must_alloc(code->objects.count, sizeof *run->objects);
    run->memos = must_alloc(MEMO_COUNT, sizeof *run->memos);
    run->numbered_texts = must_alloc(code->numbered_text_count, sizeof *run->numbered_texts);
    run->buffer = must_have(malloc(MAX_TEXT_BYTES));
    struct error_words *words = &run->error_words;
    words->count = code->error_words.count;
    words->items = must_grow(NULL, &words->capacity, words->count, sizeof *words->items);
    memcpy(words->items, code->error_words.items, words->count * sizeof *words->items);
    pthread_mutex_init(&run->lock, NULL);
}

void run_free(struct run *run) {
    pthread_mutex_destroy(&run->lock);
    arena_free(&run->arena);
    arena_free(&run->symbols.arena);
    free(run->loops);
    free(run->objects);
    free(run->memos);
    free(run->numbered_texts);
    free(run->buffer);
    free(run->error_words.items);
    free(run->lines);
    free(run->logs);
    free(run->file_error);
}

/* ---- Errors in the file that only a run shows ---- */

/* Takes `cause`. The first stays. */
static void note_file_error(struct run *run, struct position at, char *cause) {
    run_lock(run);
    if (!run->file_error)
        run->file_error = must_format("%s:%u:%u: %s", run->code->file, at.line, at.column, cause);
    run_unlock(run);
    free(cause);
}

void run_fail(struct run *run, struct position at, const char *format, ...) {
    char *cause = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&cause, format, arguments);
    va_end(arguments);
    note_file_error(run, at, must_have(length < 0 ? NULL : cause));
    sl_halt(SL_EHALTED);
    abort();
}

void run_end_in_livelock(void) {
    sl_halt(SL_ELIVELOCK);
    abort();
}

void run_fail_with_status(const struct frame *frame, const struct step *step, int status) {
    if (!frame->lane->loop && (status == SL_ENOTASK || status == SL_EAGAIN))
        run_fail(frame->run, step_position(step),
                 "`%s` needs a task%s, but runs on the plain thread or job `%s`", step->place.text,
                 status == SL_EAGAIN ? " to wait for room" : "", frame->lane->name->bytes);
    run_fail(frame->run, step_position(step), "`%s` cannot be done: %s", step->place.text,
             sl_error_text(status));
}

/* The checkers report errors that nobody received. This is for work that could not even start. */
static void note_unhandled_error(void *context, const char *name, int status) {
    struct run *run = context;
    if (status >= FIRST_ERROR)
        return;
    note_file_error(run, run->code->main.coroutine->at,
                    must_format("`%s` could not run: %s", name, sl_error_text(status)));
    if (!run->is_over)
        sl_halt(SL_EHALTED);
}

/* ---- The start of a run ---- */

static int make_object(const struct declaration *declared, union object *object) {
    const char *name = declared->name->bytes;
    switch (declared->role) {
    case IS_LOCK:
        return sl_lock_new(name, &object->lock);
    case IS_SEMAPHORE:
        return sl_semaphore_new(name, (size_t)declared->amount, &object->semaphore);
    case IS_EVENT:
        return sl_event_new(name, &object->event);
    case IS_QUEUE:
        return sl_queue_new(name, (size_t)declared->amount, &object->queue);
    case IS_MUTEX:
        return sl_mutex_new(name, &object->mutex);
    default:
        return sl_var_new(name, declared->amount, &object->var);
    }
}

static int make_future(struct frame *frame, const struct declaration *declared) {
    struct run *run = frame->run;
    struct binding *binding = binding_new(run, declared->name, run->code->main.coroutine->at);
    sl_future **out = &binding->fates[0].future;
    binding->is_declared = true;
    binding_publish(frame, binding, declared->slot);
    if (declared->amount < 0)
        return sl_shared_future_new(declared->name->bytes, out);
    return sl_future_new(run->loops[declared->amount].loop, declared->name->bytes, out);
}

static void check_made(struct run *run, const struct declaration *declared, int status) {
    if (UNLIKELY(status != SL_OK))
        run_fail(run, run->code->main.coroutine->at, "`%s` could not be made: %s",
                 declared->name->bytes, sl_error_text(status));
}

static int run_main(void *arg, sl_value *out) {
    struct frame *frame = arg;
    struct run *run = frame->run;
    const struct code *code = run->code;
    run->tells_logs = sl_tracing(SL_TRACE_LOG);
    run->loops[0].loop = sl_loop_current();
    for (size_t i = 1; i < code->loops.count; i++) {
        const struct declaration *loop = &code->loops.items[i];
        check_made(run, loop, sl_loop_start(loop->name->bytes, &run->loops[i].loop));
    }
    for (size_t i = 0; i < code->objects.count; i++) {
        const struct declaration *object = &code->objects.items[i];
        check_made(run, object, make_object(object, &run->objects[i]));
    }
    for (size_t i = 0; i < code->futures.count; i++)
        check_made(run, &code->futures.items[i], make_future(frame, &code->futures.items[i]));
    return frame_run(frame, out);
}

static void keep_main_task(void *arg, sl_future *task) {
    struct frame *frame = arg;
    frame->binding->fates[0].future = sl_future_retain(task);
}

/* ---- Its end ---- */

static void settle(struct fate *fate) {
    sl_future_state state = {0};
    fate->was_made = sl_future_peek(fate->future, &state) == SL_OK;
    fate->ended = state.ended;
    fate->status = state.ended ? state.status : SL_OK;
    fate->value = state.ended && state.status == SL_OK ? state.value.number : 0;
    sl_future_release(fate->future);
}

static void free_object(const struct declaration *declared, union object *object) {
    int64_t last_value = 0;
    switch (declared->role) {
    case IS_LOCK:
        sl_lock_free(object->lock);
        break;
    case IS_SEMAPHORE:
        sl_semaphore_free(object->semaphore);
        break;
    case IS_EVENT:
        sl_event_free(object->event);
        break;
    case IS_QUEUE:
        sl_queue_free(object->queue);
        break;
    case IS_MUTEX:
        sl_mutex_free(object->mutex);
        break;
    default:
        if (sl_var_read(object->var, &last_value) != SL_OK) /* it was never made */
            last_value = declared->amount;
        sl_var_free(object->var);
    }
    object->last_value = last_value;
}

static void finish_run(void *context) {
    struct run *run = context;
    run->is_over = true;
    for (struct binding *binding = run->newest_binding; binding; binding = binding->older)
        for (size_t i = 0; i < COUNT_OF(binding->fates); i++)
            if (binding->fates[i].future)
                settle(&binding->fates[i]);
    for (size_t i = 0; i < run->code->objects.count; i++)
        free_object(&run->code->objects.items[i], &run->objects[i]);
}

static void forget_last_run(struct run *run) {
    const struct code *code = run->code;
    while (run->error_words.count > code->error_words.count)
        run->error_words.items[--run->error_words.count]->error = 0;
    if (UNLIKELY(run->symbols.arena.size > KEPT_TEXT_BYTES)) {
        symbols_forget(&run->symbols);
        memset(run->memos, 0, MEMO_COUNT * sizeof *run->memos);
        memset(run->numbered_texts, 0, code->numbered_text_count * sizeof *run->numbered_texts);
    }
    if (UNLIKELY(run->file_error)) {
        free(run->file_error);
        run->file_error = NULL;
    }
    for (size_t i = 0; i < code->loops.count; i++)
        run->loops[i] = (struct lane){.name = code->loops.items[i].name};
    for (size_t i = 0; i < code->objects.count; i++)
        run->objects[i].last_value = 0;
    for (; run->used_classes; run->used_classes &= run->used_classes - 1)
        run->free_blocks[__builtin_ctz(run->used_classes)] = NULL;
    arena_reset(&run->arena);
    run->newest_binding = NULL;
    run->frame_count = run->binding_count = run->line_count = run->log_count = 0;
    run->assertion_failed = run->is_over = false;
}

void run_prepare(struct run *run, const struct subject *subject, struct program *program,
                 bool real_threads) {
    const struct code *code = run->code;
    forget_last_run(run);
    run->counters = subject->counters;
    run->rounds_left =
        subject->settings.max_steps ? (int64_t)subject->settings.max_steps : SIM_DEFAULT_MAX_STEPS;
    run->is_threaded = real_threads;
    struct frame *frame = frame_for_main(run);
    frame->binding = binding_new(run, code->main_name, code->main.coroutine->at);
    program->main = run_main;
    program->arg = frame;
    program->options.main.name = code->main_name->bytes;
    program->options.main.name_is_static = true;
    program->options.main.on_task = keep_main_task;
    program->options.workers = code->workers;
    program->options.context = run;
    program->options.on_unhandled_error = note_unhandled_error;
    program->options.on_finish = finish_run;
    program->options.detect_deadlock = true;
}
