#include "harness/assertion.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <subloop/test.h>

#include "campaign/campaign.h"

enum {
    MESSAGE_BYTES = 1024
};

/* Checkers read the place after the run, and a halted task's stack is gone by then. */
static _Thread_local sl_place failed_at;
static _Thread_local bool has_failed;
static _Thread_local jmp_buf *shelter;

void assertion_run_begins(void) {
    has_failed = false;
}

void assertion_shelter(void (*body)(void *context), void *context) {
    jmp_buf here;
    shelter = &here;
    if (!setjmp(here))
        body(context);
    shelter = NULL;
}

bool sl_test_in_run(void) {
    return sl_seam_current || shelter;
}

static void tell_observers(const char *file, int line, const char *message) {
    const sl_place **slot = sl_place_slot();
    if (slot && file) {
        failed_at = (sl_place){.file = file, .line = (unsigned)line};
        *slot = &failed_at;
    }
    has_failed = true;
    sl_trace_text(SL_TRACE_ASSERTION_FAILED, message);
}

void sl_test_fail(const char *file, int line, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char words[2 * MESSAGE_BYTES];
    snprintf(words, sizeof words, "%s:%d: %s", file ? file : "?", line, message);
    bool observed = sl_tracing(SL_TRACE_ASSERTION_FAILED);
    if (!observed)
        fprintf(stderr, "assertion: %s\n", words);
    else if (!(shelter && has_failed)) /* what a tear-down finds then is only a consequence */
        tell_observers(file, line, message);

    if (shelter)
        longjmp(*shelter, 1);
    sl_halt(SL_EASSERTION);
    /* Outside a run, or in a destructor that the end of one calls. */
    campaign_worker_dies(FINDING_ASSERTION, (uint64_t)line, words);
    if (observed)
        fprintf(stderr, "assertion: %s\n", words);
    abort();
}
