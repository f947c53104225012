#include "harness/crash.h"

#include <ucontext.h>

#include "harness/backtrace.h"
#include "harness/c_subject.h"
#include "harness/sanitizers.h"
#include "harness/source_lines.h"
#include "sanitize/sanitize.h"
#include "seam/random.h"

enum {
    NULL_PAGE_BYTES = 4096
};

static void *instruction_of(const ucontext_t *context) {
    void *address = NULL;
#if defined(__x86_64__)
    memcpy(&address, &context->uc_mcontext.gregs[REG_RIP], sizeof address);
#else
    memcpy(&address, &context->uc_mcontext.pc, sizeof address);
#endif
    return address;
}

static uintptr_t stack_pointer_of(const ucontext_t *context) {
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#else
    return context->uc_mcontext.sp;
#endif
}

void crash_name_culprit(struct words *words) {
    const struct thread *thread = running_thread();
    if (!thread) {
        words_add(words, "the clean-up after the run");
        return;
    }
    const char *task = sl_seam_task_name(thread);
    if (task)
        words_add(words, "task %s on ", task);
    else if (thread->fiber != &thread->home)
        words_add(words, "an unnamed task on ");
    else if (thread->loop)
        words_add(words, "a callback on ");
    words_add(words, "%s %s", thread->loop ? "loop" : "thread", sl_thread_name());
}

/* The stack that has run out, or NULL. A large frame takes the stack pointer past the guard. */
static const struct stack *overflowed_stack(const struct fatal_signal *signal) {
    const struct stack *stack = running_thread() ? running_thread()->fiber->stack : NULL;
    if (!stack || signal->number != SIGSEGV)
        return NULL;
    uintptr_t low = (uintptr_t)stack->low, touched = (uintptr_t)signal->info->si_addr;
    bool in_guard = touched < low && low - touched <= STACK_GUARD_BYTES;
    return in_guard || stack_pointer_of(signal->machine_context) < low ? stack : NULL;
}

static void name_signal(const struct fatal_signal *signal, struct words *words) {
    bool is_access = signal->number == SIGSEGV && signal->info->si_code > 0;
    if (is_access && signal->info->si_code != SI_KERNEL &&
        (uintptr_t)signal->info->si_addr < NULL_PAGE_BYTES)
        words_add(words, "a NULL pointer was used (SIGSEGV)");
    else if (signal->number == SIGABRT)
        words_add(words, "abort was called (SIGABRT)");
    else
        words_add(words, "%s (signal %d)", strsignal(signal->number), signal->number);
}

uint64_t crash_describe(struct subject *subject, const struct fatal_signal *signal, char *text,
                        size_t size) {
    sl_seam_sanitize_process_dies();
    struct words words = {text, size};
    const struct stack *overflowed = overflowed_stack(signal);
    struct backtrace trace;
    backtrace_take(&trace, instruction_of(signal->machine_context));

    sanitizers_flush_errors(); /* such as the message of a failed assert */
    text[0] = '\0';
    /* Where a hang is caught, and which call finds the stack full, is a matter of chance. */
    uint64_t detail = 0;
    if (signal->from_watchdog) {
        words_add(&words, "the watchdog stopped ");
        crash_name_culprit(&words);
        words_add(&words, ", which really blocks or spins\n"
                          "Simulated threads take turns only in Subloop's calls, so one must not "
                          "wait for another through a pthread mutex, a flag or a system call.");
    } else if (overflowed) {
        words_add(&words, "stack overflow in ");
        crash_name_culprit(&words);
        words_add(&words, ", which has %d KiB",
                  1 << (STACK_SMALLEST_SHIFT - 10 + overflowed->size_class));
    } else {
        name_signal(signal, &words);
        words_add(&words, " in ");
        crash_name_culprit(&words);
        detail = hash_word(backtrace_hash(&trace), (uint64_t)signal->number);
    }
    if (c_subject_of(subject)->explaining) {
        backtrace_want_lines(&trace);
        source_lines_fetch();
    }
    backtrace_write(&trace, &words);
    return detail;
}
