/* What the tests run on, for the few that must size or skip themselves by it. */
#ifndef SUBLOOP_TESTS_PLATFORM_H
#define SUBLOOP_TESTS_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>

enum {
    GUARD_ADVICE = 102 /* MADV_GUARD_INSTALL, of Linux 6.13 */
};

/* A sanitizer, Valgrind or an emulator is in the process, with memory, signal handlers and system
 * calls of its own. */
bool is_instrumented(void);
/* `wanted`, or fewer where that many tasks cannot have a stack at the same time. */
size_t tasks_that_fit(size_t wanted);

/* Runs `body` in a child process, with its errors unseen. Returns what struct ran has as status. */
int status_of_child(void (*body)(void *arg), void *arg);

/* Both last for the rest of this process and of its children, and say whether they took hold. */
/* Any system call but the exit then ends the process with SIGSYS. */
bool forbid_system_calls(void);
/* madvise then refuses GUARD_ADVICE, as older kernels do. */
bool refuse_guard_advice(void);

#endif
