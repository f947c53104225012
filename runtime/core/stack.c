#include "seam/stack.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "seam/fiber.h"

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102 /* Linux 6.13; older kernels answer EINVAL */
#endif

enum {
    SLAB_BYTES = 16 << 20,
    COLOURS = 16, /* more would push a sleeping task's frames into a second page */
    COLOUR_BYTES = 64,
    IDLE_STACKS_KEPT = 256
};

/* One mapping, cut into stacks. */
struct stack_slab {
    struct stack_slab *next;
    char *memory;
    size_t bytes, count;
    struct stack stacks[];
};

#if defined(__x86_64__)
#define RETURN_ADDRESS_REGISTER "rip"
#else
#define RETURN_ADDRESS_REGISTER "x30"
#endif
__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl sl_seam_fiber_bottom\n"
        ".type sl_seam_fiber_bottom, %function\n"
        "sl_seam_fiber_bottom:\n"
        ".cfi_startproc\n"
        ".cfi_undefined " RETURN_ADDRESS_REGISTER "\n"
        ".rept 8\nnop\n.endr\n"
        ".cfi_endproc\n"
        ".size sl_seam_fiber_bottom, . - sl_seam_fiber_bottom\n"
        ".popsection");

/* mprotect costs two mappings a stack, of which a process has about 65,000. */
static bool install_guard(char *start, size_t bytes, bool heeds_advice) {
    return (heeds_advice && madvise(start, bytes, MADV_GUARD_INSTALL) == 0) ||
           mprotect(start, bytes, PROT_NONE) == 0;
}

static size_t whole_pages(size_t bytes, size_t page) {
    return (bytes + page - 1) / page * page;
}

static int add_slab(struct stack_pool *pool, unsigned size_class) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t guard = whole_pages(STACK_GUARD_BYTES, page);
    size_t usable =
        ((size_t)1 << (STACK_SMALLEST_SHIFT + size_class)) + (size_t)COLOURS * COLOUR_BYTES;
    /* An odd number of pages, so that the tops of stacks use every set of the TLB. */
    size_t stride = ((guard + whole_pages(usable, page)) / page | 1) * page;
    size_t count = 1 + pool->mapped[size_class];
    if (count > 1 + SLAB_BYTES / stride)
        count = 1 + SLAB_BYTES / stride;

    struct stack_slab *slab = calloc(1, sizeof *slab + count * sizeof slab->stacks[0]);
    if (!slab)
        return SL_ENOMEM;
    slab->bytes = count * stride;
    slab->memory = mmap(NULL, slab->bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (slab->memory == MAP_FAILED) {
        free(slab);
        return SL_ENOSTACK;
    }
    /* A huge page would make a whole stack resident. Kernels without them refuse, harmlessly. */
    (void)madvise(slab->memory, slab->bytes, MADV_NOHUGEPAGE);
    /* Emulators such as qemu-user accept any advice and do nothing, which would leave no guard. */
    bool heeds_advice = madvise(slab->memory, page, -1) != 0;
    for (char *start = slab->memory;
         slab->count < count && install_guard(start, guard, heeds_advice); start += stride) {
        struct stack *stack = &slab->stacks[slab->count++];
        stack->low = start + guard;
        stack->high = start + stride;
        stack->top = stack->high - pool->mapped[size_class]++ % COLOURS * COLOUR_BYTES;
        stack->size_class = (uint8_t)size_class;
        stack->next_idle = pool->idle[size_class];
        pool->idle[size_class] = stack;
        sl_seam_sanitize_stack_mapped(stack);
    }
    if (!slab->count) {
        munmap(slab->memory, slab->bytes);
        free(slab);
        return SL_ENOSTACK;
    }
    slab->next = pool->slabs;
    pool->slabs = slab;
    return SL_OK;
}

int sl_seam_stacks_grow(struct stack_pool *pool, unsigned size_class) {
    int error_number = errno;
    int status = add_slab(pool, size_class);
    errno = error_number;
    return status;
}

void sl_seam_stacks_reclaim(struct stack_pool *pool) {
    for (struct stack_slab *slab = pool->slabs; slab && pool->in_use; slab = slab->next) {
        for (struct stack *stack = slab->stacks; stack < slab->stacks + slab->count; stack++) {
            if (stack->in_use) {
                sl_seam_sanitize_stack_abandoned(stack);
                stack_give(pool, stack);
            }
        }
    }
}

void sl_seam_stacks_unmap(struct stack_pool *pool) {
    sl_seam_stacks_reclaim(pool);
    while (pool->slabs) {
        struct stack_slab *slab = pool->slabs;
        pool->slabs = slab->next;
        for (size_t i = 0; i < slab->count; i++)
            sl_seam_sanitize_stack_unmapping(&slab->stacks[i]);
        munmap(slab->memory, slab->bytes);
        free(slab);
    }
    *pool = (struct stack_pool){0};
}

bool stacks_have_surplus(const struct stack_pool *pool) {
    return pool->resident - pool->in_use > (size_t)2 * IDLE_STACKS_KEPT;
}

bool stacks_trim(struct stack_pool *pool, struct stack_trimmer *trimmer) {
    for (; trimmer->size_class < STACK_CLASSES; trimmer->size_class++) {
        struct stack *stack =
            trimmer->last ? trimmer->last->next_idle : pool->idle[trimmer->size_class];
        for (; stack; stack = stack->next_idle) {
            if (!stack->resident || ++trimmer->seen <= IDLE_STACKS_KEPT)
                continue;
            (void)madvise(stack->low, (size_t)(stack->high - stack->low), MADV_DONTNEED);
            stack->resident = false;
            pool->resident--;
            trimmer->last = stack;
            return true;
        }
        trimmer->last = NULL;
    }
    return false;
}
