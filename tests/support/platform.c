#include "support/platform.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "seam/fiber.h"
#include "support/support.h"

bool is_instrumented(void) {
    return sl_seam_sanitize_checks_memory() || getenv("SUBLOOP_EMULATED");
}

static bool kernel_installs_guards(void) {
    return madvise(NULL, 0, GUARD_ADVICE) == 0;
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

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define UNLESS_EQUAL_SKIP(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, count)
#define ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)

static bool install_filter(struct sock_filter *steps, unsigned short count) {
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){count, steps}) == 0;
}

bool forbid_system_calls(void) {
    struct sock_filter steps[] = {
        LOAD(nr),
        UNLESS_EQUAL_SKIP(SYS_exit_group, 1),
        ANSWER(SECCOMP_RET_ALLOW),
        ANSWER(SECCOMP_RET_KILL_PROCESS),
    };
    return install_filter(steps, COUNT_OF(steps));
}

bool refuse_guard_advice(void) {
    struct sock_filter steps[] = {
        LOAD(nr),
        UNLESS_EQUAL_SKIP(SYS_madvise, 3),
        LOAD(args[2]),
        UNLESS_EQUAL_SKIP(GUARD_ADVICE, 1),
        ANSWER(SECCOMP_RET_ERRNO | EINVAL),
        ANSWER(SECCOMP_RET_ALLOW),
    };
    return install_filter(steps, COUNT_OF(steps)) && !kernel_installs_guards();
}
