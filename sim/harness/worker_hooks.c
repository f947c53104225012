#include "harness/worker_hooks.h"

#include <stdlib.h>

#include "harness/c_subject.h"
#include "harness/crash.h"
#include "harness/sanitizers.h"
#include "harness/saved.h"
#include "sanitize/interface.h"

/* subloop/test.h sees to it that a program built with --coverage has these. */
void gcov_reset(void) IF_LINKED("__gcov_reset");
void gcov_dump(void) IF_LINKED("__gcov_dump");

static void worker_begins(struct subject *subject) {
    (void)subject;
    if (gcov_reset) /* or every worker would count again what its parent had run */
        gcov_reset();
    /* cmocka's mocks, and assertions compiled without subloop/cmocka.h, would longjmp into the
     * worker's copy of the test runner. This makes them abort. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    sanitizers_worker_begins();
}

static void worker_ends(struct subject *subject) {
    (void)subject;
    sanitizers_flush_errors();
    if (gcov_dump)
        gcov_dump();
}

const struct campaign_hooks C_TEST_HOOKS = {
    .extension = SAVED_EXTENSION,
    .write_saved = saved_write,
    .write_replay_command = saved_write_command,
    .worker_begins = worker_begins,
    .worker_ends = worker_ends,
    .describe_signal = crash_describe,
    .explaining_begins = c_subject_explaining_begins,
    .explaining_ends = c_subject_explaining_ends,
};
