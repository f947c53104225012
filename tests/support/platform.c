#include "support/platform.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "seam/fiber.h"
#include "support/support.h"

bool is_instrumented(void) {
    return sl_seam_sanitize_checks_memory() || getenv("SUBLOOP_EMULATED");
}

static bool kernel_installs_guards(void) {
    const int guard_install = 102;
    return madvise(NULL, 0, guard_install) == 0;
}

size_t tasks_that_fit(size_t wanted) {
    size_t most = is_instrumented() ? 1000 : kernel_installs_guards() ? wanted : 20000;
    return wanted < most ? wanted : most;
}

int status_of_child(void (*body)(void *arg), void *arg) {
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(SIGSEGV, SIG_DFL); /* cmocka catches these */
        signal(SIGSYS, SIG_DFL);
        if (freopen("/dev/null", "w", stderr))
            body(arg);
        exit(0);
    }
    return wait_for_status(child);
}
