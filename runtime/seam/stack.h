/* Guarded stacks, and the pool that one thread takes them from. */
#ifndef SUBLOOP_SEAM_STACK_H
#define SUBLOOP_SEAM_STACK_H

#include <subloop.h>

#include "seam/compiler.h"

enum {
    STACK_SMALLEST_SHIFT = 14,
    STACK_CLASSES = 17, /* the powers of two from 16 KiB to 1 GiB */
    STACK_CLASS_OF_TASKS = 3,
    STACK_CLASS_OF_THREADS = 9,
    STACK_GUARD_BYTES = 32 * 1024 /* at least; more than a page, which one large frame could skip */
};

struct stack {
    struct stack *next_idle;
    char *top; /* where a fiber starts: a little below `high`, to spread stacks over the cache */
    char *low, *high; /* the guard lies just below `low` */
    void *sanitizer;  /* these two are runtime/sanitize's */
    unsigned valgrind_id;
    uint8_t size_class;
    bool in_use;
    bool resident; /* its pages may have been touched */
};

/* Zeroed, it is empty. */
struct stack_pool {
    struct stack *idle[STACK_CLASSES];
    struct stack_slab *slabs;
    size_t mapped[STACK_CLASSES];
    size_t in_use, resident;
};

/* Maps more stacks of a class. SL_ENOSTACK or SL_ENOMEM if it cannot. */
SL_API int sl_seam_stacks_grow(struct stack_pool *pool, unsigned size_class);
/* Takes back the stacks of abandoned fibers. */
SL_API void sl_seam_stacks_reclaim(struct stack_pool *pool);
SL_API void sl_seam_stacks_unmap(struct stack_pool *pool);

/* Whether a burst of tasks has left much memory idle. */
bool stacks_have_surplus(const struct stack_pool *pool);

/* Starts zeroed, and holds while no stack is taken or given. */
struct stack_trimmer {
    struct stack *last;
    size_t seen;
    unsigned size_class;
};

/* Gives the pages of one more idle stack back to the system. False when enough have gone. */
bool stacks_trim(struct stack_pool *pool, struct stack_trimmer *trimmer);

static inline int stack_take(struct stack_pool *pool, unsigned size_class, struct stack **out) {
    if (UNLIKELY(!pool->idle[size_class])) {
        int status = sl_seam_stacks_grow(pool, size_class);
        if (status != SL_OK)
            return status;
    }
    struct stack *stack = pool->idle[size_class];
    pool->idle[size_class] = stack->next_idle;
    pool->in_use++;
    stack->in_use = true;
    if (UNLIKELY(!stack->resident)) {
        stack->resident = true;
        pool->resident++;
    }
    *out = stack;
    return SL_OK;
}

static inline void stack_give(struct stack_pool *pool, struct stack *stack) {
    stack->in_use = false;
    stack->next_idle = pool->idle[stack->size_class];
    pool->idle[stack->size_class] = stack;
    pool->in_use--;
}

#endif
