/* The sanitizers' own functions. They are weak, because the library is built without a sanitizer
 * and learns only at run time whether the program has one. */
#ifndef SUBLOOP_SANITIZE_INTERFACE_H
#define SUBLOOP_SANITIZE_INTERFACE_H

#include <stddef.h>

#define IF_LINKED(symbol) __asm__(symbol) __attribute__((weak, visibility("default")))

void asan_start_switch(void **fake_stack, const void *low, size_t size)
    IF_LINKED("__sanitizer_start_switch_fiber");
void asan_finish_switch(void *fake_stack, const void **old_low, size_t *old_size)
    IF_LINKED("__sanitizer_finish_switch_fiber");
void asan_unpoison(const volatile void *start, size_t size)
    IF_LINKED("__asan_unpoison_memory_region");

void *tsan_current_fiber(void) IF_LINKED("__tsan_get_current_fiber");
void *tsan_create_fiber(unsigned flags) IF_LINKED("__tsan_create_fiber");
void tsan_destroy_fiber(void *fiber) IF_LINKED("__tsan_destroy_fiber");
void tsan_switch_to_fiber(void *fiber, unsigned flags) IF_LINKED("__tsan_switch_to_fiber");
void tsan_name_fiber(void *fiber, const char *name) IF_LINKED("__tsan_set_fiber_name");
void tsan_enter_function(void *caller) IF_LINKED("__tsan_func_entry");
void tsan_leave_function(void *unused) IF_LINKED("__tsan_func_exit");
void tsan_acquire(const void *token) IF_LINKED("__tsan_acquire");
void tsan_release(const void *token) IF_LINKED("__tsan_release");
void tsan_ignore_accesses(const char *file, int line) IF_LINKED("AnnotateIgnoreWritesBegin");
void tsan_heed_accesses(const char *file, int line) IF_LINKED("AnnotateIgnoreWritesEnd");
void tsan_ignore_sync(const char *file, int line) IF_LINKED("AnnotateIgnoreSyncBegin");
void tsan_heed_sync(const char *file, int line) IF_LINKED("AnnotateIgnoreSyncEnd");

enum {
    TSAN_SWITCH_WITHOUT_SYNC = 1
};

#define HAS_ASAN (asan_unpoison != NULL)
#define HAS_TSAN (tsan_switch_to_fiber != NULL)

/* Whether the library itself is instrumented. TSan then sees the simulator's own data, so every
 * switch has to order, and races between simulated threads cannot be found. */
#if defined(__SANITIZE_THREAD__)
#define BUILT_WITH_TSAN 1
#elif defined(__has_feature)
#define BUILT_WITH_TSAN __has_feature(thread_sanitizer)
#else
#define BUILT_WITH_TSAN 0
#endif

#define FINDS_SIMULATED_RACES (!BUILT_WITH_TSAN && HAS_TSAN)

/* For functions that begin on one fiber and end on another. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define UNINSTRUMENTED __attribute__((disable_sanitizer_instrumentation, no_sanitize("address")))
#else
#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread")))
#endif

/* ordering.c's part in a switch. The first returns what the second needs when the fiber goes on. */
unsigned ordering_fiber_pauses(void);
void ordering_fiber_resumes(unsigned hidden_depth);

#endif
