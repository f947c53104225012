#include "support/backends.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <subloop/sim.h>
#include <subloop/trace.h>

#include "seam/compiler.h"

enum {
    DEFAULT_SEEDS = 40,
    REAL_RUNS = 2
};

static const struct backend_test *current;
static bool simulated;

static struct {
    sl_destructor release;
    void *handle;
} kept[256];
static atomic_size_t kept_count;

static struct CMUnitTest listed[256];
static size_t listed_count;

bool backend_is_simulated(void) {
    return simulated;
}

void release_at_finish(sl_destructor release, void *handle) {
    size_t index = atomic_fetch_add(&kept_count, 1);
    if (index >= COUNT_OF(kept))
        abort();
    kept[index].release = release;
    kept[index].handle = handle;
}

static void finish(void *context) {
    if (current->options.on_finish)
        current->options.on_finish(context);
    for (size_t i = atomic_exchange(&kept_count, 0); i--;)
        kept[i].release(kept[i].handle);
}

static void tell_unhandled(void *context, const char *name, int status) {
    (void)context;
    tell("unhandled:%s:%d", name, status);
}

static void refuse_leaks(void *context, const sl_trace_event *event) {
    (void)context;
    if (event->kind == SL_TRACE_LEAKED && !current->leaks)
        check_at(false, current->file, current->line, "the %s \"%s\" was never released",
                 sl_object_kind_name((sl_object_kind)event->number),
                 event->text ? event->text : "");
}

static int run_body(void *arg, sl_value *out) {
    (void)arg, (void)out;
    current->body();
    return SL_OK;
}

/* Every second run is observed in full, so that both of the core's paths are tested. */
static void run_once(const struct backend_test *test, unsigned number) {
    static const sl_observer observer = {.kinds = SL_TRACE_ALL, .notify = refuse_leaks};
    sl_run_options options = test->options;
    options.on_finish = finish;
    options.detect_deadlock = !test->foreign_threads;
    if (!options.on_unhandled_error)
        options.on_unhandled_error = tell_unhandled;
    if (!options.observer && number % 2 == 0)
        options.observer = &observer;

    current = test;
    if (test->before)
        test->before();
    int status =
        simulated ? sl_sim_run(run_body, NULL, &options, number) : sl_run(run_body, NULL, &options);
    check_status_at(status, test->status, "the run's status", test->file, test->line);
    if (test->after)
        test->after();
    check_story_at(test->story ? test->story : "", test->file, test->line);
    check_tokens_at(test->file, test->line);

    char where[48];
    snprintf(where, sizeof where, simulated ? "simulated, seed %u" : "real threads, run %u",
             number);
    assert_checks_held(where);
}

void run_backend_test(const struct backend_test *test) {
    unsigned seeds = test->seeds ? test->seeds : DEFAULT_SEEDS;
    simulated = true;
    for (unsigned seed = 0; !test->real_only && seed < seeds; seed++)
        run_once(test, seed);
    simulated = false;
    for (unsigned run = 0; !test->simulated_only && run < REAL_RUNS && run < seeds; run++)
        run_once(test, run);
}

void list_test(const char *name, void (*test)(void **state)) {
    if (listed_count == COUNT_OF(listed))
        abort();
    listed[listed_count++] = (struct CMUnitTest){.name = name, .test_func = test};
}

int run_listed_tests(const char *suite) {
    const char *only = getenv("ONLY");
    if (only)
        cmocka_set_test_filter(only);
    return _cmocka_run_group_tests(suite, listed, listed_count, NULL, NULL) != 0;
}
