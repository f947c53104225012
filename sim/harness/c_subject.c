#include "harness/c_subject.h"

#include "harness/assertion.h"
#include "harness/sanitizers.h"
#include "seam/random.h"
#include "util/memory.h"

#define KINDS_HEARD (SL_TRACE_BIT(SL_TRACE_LOG) | SL_TRACE_BIT(SL_TRACE_MARK))
#define STRING_OF(macro) SPELT(macro)
#define SPELT(text) #text

static int run_main(void *arg, sl_value *out) {
    struct c_subject *self = arg;
    const sl_test *test = self->test;
    if (test->setup) {
        sl_protect_enter(); /* injected cancels are for the code under test */
        int status = sl_protect_exit(test->setup(&self->state));
        if (status != 0)
            sl_test_fail(NULL, 0, "the set-up returned %d", status);
    }
    self->is_set_up = true;
    return test->main(self->state, out);
}

static void tear_down(void *context) {
    struct c_subject *self = context;
    int status = self->test->teardown(&self->state);
    if (status != 0)
        sl_test_fail(NULL, 0, "the tear-down returned %d", status);
}

static void finish(void *context) {
    struct c_subject *self = context;
    if (self->is_set_up)
        assertion_shelter(tear_down, self);
}

/* The checker reports it. Printing it in each of a million runs would help nobody. */
static void ignore_error(void *context, const char *name, int status) {
    (void)context;
    (void)name;
    (void)status;
}

static void hear(void *context, const sl_trace_event *event) {
    struct c_subject *self = context;
    if (UNLIKELY(self->explaining))
        places_note(&self->places, event);
    if (event->kind == SL_TRACE_LOG)
        run_log_add(&self->log, event->thread, sl_thread_name(), event->text);
    else if (event->kind == SL_TRACE_MARK &&
             !marks_note(self->marks, event->text, event->number != 0))
        self->too_many_marks = true;
}

static void prepare(struct subject *subject, struct program *program, bool real_threads) {
    (void)real_threads;
    struct c_subject *self = c_subject_of(subject);
    const sl_test *test = self->test;
    self->state = test->state;
    self->is_set_up = false;
    run_log_reset(&self->log);
    assertion_run_begins();

    program->main = run_main;
    program->arg = self;
    program->options.main.stack_size = test->stack_size;
    program->options.workers = test->workers;
    program->options.context = self;
    program->options.on_unhandled_error = ignore_error;
    program->options.on_finish = test->teardown ? finish : NULL;
    program->options.observer = &self->observer;
    if (UNLIKELY(sanitizers_watched))
        sanitizers_run_begins();
}

static void conclude(struct subject *subject, struct sim_ending ending, bool cancel_injected,
                     struct conclusion *conclusion) {
    (void)cancel_injected;
    struct c_subject *self = c_subject_of(subject);
    if (UNLIKELY(sanitizers_watched))
        sanitizers_run_ends(ending.halted != SL_OK);
    self->ending = ending;
    conclusion->outcome = hash_word(self->log.hash, (uint64_t)ending.status);
    if (UNLIKELY(self->too_many_marks))
        conclusion->file_error =
            "sl_sometimes was given more than " STRING_OF(MARKS_MAX) " different names";
}

static json_t *main_state(struct sim_ending ending) {
    if (ending.halted == SL_EDEADLOCK || ending.halted == SL_ELIVELOCK)
        return json_string("pending");
    if (ending.status > 0)
        return json_sprintf("error %d", ending.status);
    bool is_error = ending.status != SL_OK && ending.status != SL_ECANCELED;
    return json_sprintf("%s%s", is_error ? "error " : "", sl_error_name(ending.status));
}

static json_t *outcome_json(struct subject *subject) {
    const struct c_subject *self = c_subject_of(subject);
    int halted = self->ending.halted;
    bool stuck = halted == SL_EDEADLOCK || halted == SL_ELIVELOCK;
    return must_have(json_pack("{ss so s{so}}", "end", stuck ? sl_error_name(halted) : "done",
                               "log", run_log_json(&self->log), "states", "main",
                               main_state(self->ending)));
}

static size_t explain_unmet(struct subject *subject, FILE *out) {
    return marks_write_unmet(c_subject_of(subject)->marks, out);
}

void c_subject_explaining_begins(struct subject *subject) {
    struct c_subject *self = c_subject_of(subject);
    self->explaining = true;
    self->observer.kinds = SL_TRACE_ALL;
}

void c_subject_explaining_ends(struct subject *subject, struct trace *trace) {
    struct c_subject *self = c_subject_of(subject);
    self->explaining = false;
    self->observer.kinds = KINDS_HEARD;
    places_apply(&self->places, trace);
}

void c_subject_init(struct c_subject *self, const sl_test *test, const char *name) {
    *self = (struct c_subject){
        .subject = {.name = name,
                    .settings = {test->jitter, test->max_steps, test->max_time},
                    .prepare = prepare,
                    .conclude = conclude,
                    .outcome_json = outcome_json,
                    .explain_unmet = explain_unmet},
        .test = test,
        .marks = marks_new(),
        .observer = {KINDS_HEARD, hear, self},
    };
}

void c_subject_destroy(struct c_subject *self) {
    marks_free(self->marks);
    run_log_free(&self->log);
}
