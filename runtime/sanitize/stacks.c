/* Tells ASan, TSan and Valgrind of stacks and of switches between them. */
#include "sanitize/interface.h"
#include "sanitize/sanitize.h"

#if __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#else
#define RUNNING_ON_VALGRIND 0
#define VALGRIND_COUNT_ERRORS 0
#define VALGRIND_STACK_REGISTER(low, high) 0
#define VALGRIND_STACK_DEREGISTER(id) (void)(id)
#endif

bool sl_seam_sanitized;

__attribute__((constructor(101))) static void detect_sanitizers(void) {
    sl_seam_sanitized = HAS_ASAN || HAS_TSAN;
}

bool sl_seam_sanitize_checks_memory(void) {
    return sl_seam_sanitized || RUNNING_ON_VALGRIND;
}

unsigned sl_seam_sanitize_valgrind_errors(void) {
    return VALGRIND_COUNT_ERRORS;
}

static size_t stack_bytes(const struct stack *stack) {
    return (size_t)(stack->high - stack->low);
}

/* ASan's fake stack or TSan's fiber. It stays with the stack, which outlasts an abandoned fiber. */
static ALWAYS_INLINE void **state_of(struct fiber *fiber) {
    return fiber->stack ? &fiber->stack->sanitizer : &fiber->sanitizer;
}

/* ---- ASan ---- */

/* ASan gives the bounds of the OS thread's stack only as that is left. */
static _Thread_local struct {
    const void *low;
    size_t size;
    bool being_left;
} os_stack;

UNINSTRUMENTED static void asan_arrive(struct fiber *self) {
    bool learns = os_stack.being_left;
    asan_finish_switch(*state_of(self), learns ? &os_stack.low : NULL,
                       learns ? &os_stack.size : NULL);
    *state_of(self) = NULL;
}

UNINSTRUMENTED static void asan_switch(struct fiber *from, struct fiber *to, unsigned flags) {
    bool last = flags & SWITCH_LAST;
    if (last) { /* the frames above never return, so they never clear their own red zones */
        char *frame = __builtin_frame_address(0);
        asan_unpoison(frame, (size_t)(from->stack->high - frame));
    }
    /* After a halt, destructors still read locals, so the fake stack lasts until it is abandoned.
     */
    bool frees_fake_stack = last && to->stack;
    os_stack.being_left = !from->stack;
    asan_start_switch(frees_fake_stack ? NULL : state_of(from),
                      to->stack ? to->stack->low : os_stack.low,
                      to->stack ? stack_bytes(to->stack) : os_stack.size);
    fiber_jump(from, to);
    asan_arrive(from);
}

/* ASan frees a fake stack only when its fiber leaves for good, so pretend to be that fiber. */
UNINSTRUMENTED static void asan_free_fake_stack(const struct stack *stack) {
    void *own_fake_stack = NULL;
    const void *own_low = NULL;
    size_t own_size = 0;
    asan_start_switch(&own_fake_stack, stack->low, stack_bytes(stack));
    asan_finish_switch(stack->sanitizer, &own_low, &own_size);
    asan_start_switch(NULL, own_low, own_size);
    asan_finish_switch(own_fake_stack, NULL, NULL);
}

/* ---- TSan ---- */

static void *tsan_new_fiber(bool ordered) {
    if (ordered)
        return tsan_create_fiber(0);
    tsan_ignore_sync(__FILE__, __LINE__);
    void *fiber = tsan_create_fiber(0);
    tsan_heed_sync(__FILE__, __LINE__);
    return fiber;
}

UNINSTRUMENTED static void tsan_switch(struct fiber *from, struct fiber *to, unsigned flags) {
    bool ordered = BUILT_WITH_TSAN || !(flags & SWITCH_THREADS);
    unsigned hidden_depth = BUILT_WITH_TSAN ? 0 : ordering_fiber_pauses();
    if (!from->stack)
        from->sanitizer = tsan_current_fiber();
    if (!*state_of(to))
        *state_of(to) = tsan_new_fiber(ordered);
    if (BUILT_WITH_TSAN && (flags & SWITCH_LAST))
        tsan_leave_function(NULL); /* the entry function, which never returns */
    tsan_switch_to_fiber(*state_of(to), ordered ? 0 : TSAN_SWITCH_WITHOUT_SYNC);
    fiber_jump(from, to);
    if (!BUILT_WITH_TSAN)
        ordering_fiber_resumes(hidden_depth);
}

/* ---- For all ---- */

UNINSTRUMENTED void sl_seam_sanitize_switch(struct fiber *from, struct fiber *to, unsigned flags) {
    if (HAS_ASAN)
        asan_switch(from, to, flags);
    else
        tsan_switch(from, to, flags);
}

UNINSTRUMENTED void sl_seam_sanitize_entered(struct fiber *from, struct fiber *self) {
    (void)from;
    if (HAS_ASAN)
        asan_arrive(self);
    else if (sl_seam_current)
        tsan_name_fiber(self->stack->sanitizer, sl_seam_current->name);
}

/* TSan knows only of each fiber whether it is in a handler, so go on as a new one. */
UNINSTRUMENTED void sl_seam_sanitize_process_dies(void) {
    const int callers_that_may_return = 16;
    if (!HAS_TSAN)
        return;
    tsan_switch_to_fiber(tsan_create_fiber(0), 0);
    tsan_ignore_accesses(__FILE__, __LINE__);
    for (int i = 0; i < callers_that_may_return; i++)
        tsan_enter_function(__builtin_return_address(0));
}

void sl_seam_sanitize_stack_mapped(struct stack *stack) {
    stack->sanitizer = NULL;
    stack->valgrind_id = VALGRIND_STACK_REGISTER(stack->low, stack->high - 1);
}

static void forget_fiber(struct stack *stack) {
    if (!stack->sanitizer)
        return;
    if (HAS_ASAN)
        asan_free_fake_stack(stack);
    else
        tsan_destroy_fiber(stack->sanitizer);
    stack->sanitizer = NULL;
}

void sl_seam_sanitize_stack_abandoned(struct stack *stack) {
    forget_fiber(stack);
    if (HAS_ASAN)
        asan_unpoison(stack->low, stack_bytes(stack));
}

void sl_seam_sanitize_stack_unmapping(struct stack *stack) {
    if (stack->in_use)
        sl_seam_sanitize_stack_abandoned(stack);
    forget_fiber(stack);
    VALGRIND_STACK_DEREGISTER(stack->valgrind_id);
}
