/* The system calls behind parking. */
#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "io/poller.h"
#include "threads/real.h"

static void futex(_Atomic uint32_t *word, int operation, uint32_t value,
                  const struct timespec *deadline) {
    int error_number = errno;
    syscall(SYS_futex, word, operation | FUTEX_PRIVATE_FLAG, value, deadline, NULL,
            FUTEX_BITSET_MATCH_ANY);
    errno = error_number;
}

void system_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns) {
    const struct timespec deadline = {deadline_ns / SL_SECONDS(1), deadline_ns % SL_SECONDS(1)};
    /* Unlike FUTEX_WAIT, this takes an absolute time. */
    futex(word, FUTEX_WAIT_BITSET, expected, deadline_ns == INT64_MAX ? NULL : &deadline);
}

void system_futex_wake(_Atomic uint32_t *word) {
    futex(word, FUTEX_WAKE, 1, NULL);
}

void system_wake_poller(void *poller) {
    poller_wake(poller);
}

void system_yield(void) {
    sched_yield();
}

void system_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("yield");
#endif
}
