/* The stack switch. It is inline and ends in a jump, so that the processor's prediction of returns
 * stays in step, and the compiler saves only the registers that are live. */
#ifndef SUBLOOP_SEAM_FIBER_H
#define SUBLOOP_SEAM_FIBER_H

#include "seam/compiler.h"
#include "seam/stack.h"

struct fiber {
    /* The assembly knows the order of these. The last two are the registers that a compiler may
     * reserve, and so cannot be told that they are lost. */
    void *stack_pointer;
    void (*resume_at)(struct fiber *from, struct fiber *self);
    void *frame_pointer, *base_pointer;

    struct stack *stack; /* NULL for the stack of the OS thread */
    void *sanitizer;     /* runtime/sanitize's; NULL at first */
};

enum switch_flags {
    SWITCH_PLAIN = 0,
    SWITCH_LAST = 1,   /* `from` never runs again, and its stack will start another fiber */
    SWITCH_THREADS = 2 /* between simulated threads, which orders nothing */
};

/* ---- What runtime/sanitize provides ---- */

/* ASan or TSan is in the process. Set before main. */
SL_API extern bool sl_seam_sanitized;
/* That, or Valgrind: memory must come straight from malloc for them to see its misuse. */
SL_API bool sl_seam_sanitize_checks_memory(void);
/* While sl_seam_sanitized: fiber_jump with its annotations, and the first call of a new fiber. */
SL_API void sl_seam_sanitize_switch(struct fiber *from, struct fiber *to, unsigned flags);
SL_API void sl_seam_sanitize_entered(struct fiber *from, struct fiber *self);
/* Always called: after mapping, when a fiber on it was abandoned, and before unmapping. */
SL_API void sl_seam_sanitize_stack_mapped(struct stack *stack);
SL_API void sl_seam_sanitize_stack_abandoned(struct stack *stack);
SL_API void sl_seam_sanitize_stack_unmapping(struct stack *stack);

/* Never run: the return address at which debuggers and unwinders stop. */
SL_API void sl_seam_fiber_bottom(void);

#if defined(__x86_64__)

#ifdef __AVX512F__
#define FIBER_WIDE_REGISTERS                                                                       \
    "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",      \
        "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31", "k1", "k2", "k3", "k4", "k5", "k6",  \
        "k7",
#else
#define FIBER_WIDE_REGISTERS
#endif

static ALWAYS_INLINE void fiber_jump(struct fiber *from, struct fiber *to) {
    __asm__ volatile("leaq 1f(%%rip), %%rax\n\t"
                     "movq %%rsp, 0(%0)\n\t"
                     "movq %%rax, 8(%0)\n\t"
                     "movq %%rbp, 16(%0)\n\t"
                     "movq %%rbx, 24(%0)\n\t"
                     "movq 0(%1), %%rsp\n\t"
                     "movq 16(%1), %%rbp\n\t"
                     "movq 24(%1), %%rbx\n\t"
                     "jmp *8(%1)\n"
                     "1:"
                     : "+D"(from), "+S"(to)
                     :
                     : FIBER_WIDE_REGISTERS "rax", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12",
                       "r13", "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6",
                       "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
                       "st", "st(1)", "st(2)", "st(3)", "st(4)", "st(5)", "st(6)", "st(7)", "cc",
                       "memory");
}

/* The entry function finds the stack as a call would leave it. */
#define FIBER_RETURN_SLOT 8

#elif defined(__aarch64__)

static ALWAYS_INLINE void fiber_jump(struct fiber *from, struct fiber *to) {
    register struct fiber *first __asm__("x0") = from;
    register struct fiber *second __asm__("x1") = to;
    __asm__ volatile("mov x2, sp\n\t"
                     "adr x3, 1f\n\t"
                     "stp x2, x3, [%0]\n\t"
                     "stp x29, x19, [%0, 16]\n\t"
                     "ldp x2, x16, [%1]\n\t"
                     "ldp x29, x19, [%1, 16]\n\t"
                     "mov sp, x2\n\t"
                     "ldr x30, [sp]\n\t" /* matters only to an entry function */
                     "br x16\n"
                     "1: hint 36" /* bti j */
                     : "+r"(first), "+r"(second)
                     :
                     : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
                       "x14", "x15", "x16", "x17", "x18", "x20", "x21", "x22", "x23", "x24", "x25",
                       "x26", "x27", "x28", "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7",
                       "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18",
                       "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29",
                       "v30", "v31", "cc", "memory");
}

#define FIBER_RETURN_SLOT 16

#else
#error "Subloop switches stacks on x86-64 and AArch64 only"
#endif

/* `entry` first calls fiber_entered, and leaves by a switch with SWITCH_LAST. */
static inline void fiber_prepare(struct fiber *fiber, struct stack *stack,
                                 void (*entry)(struct fiber *from, struct fiber *self)) {
    uintptr_t *return_slot = (uintptr_t *)(void *)(stack->top - FIBER_RETURN_SLOT);
    *return_slot = (uintptr_t)sl_seam_fiber_bottom + 4; /* unwinders look just before it */
    fiber->stack_pointer = return_slot;
    fiber->resume_at = entry;
    fiber->frame_pointer = NULL;
    fiber->stack = stack;
    fiber->sanitizer = NULL;
}

static ALWAYS_INLINE void fiber_entered(struct fiber *from, struct fiber *self) {
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_entered(from, self);
}

static ALWAYS_INLINE void fiber_switch(struct fiber *from, struct fiber *to, unsigned flags) {
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_switch(from, to, flags);
    else
        fiber_jump(from, to);
}

#endif
