/* Allocation for the tools around a run. Out of memory, they say so and exit with status 2. */
#ifndef SUBLOOP_UTIL_MEMORY_H
#define SUBLOOP_UTIL_MEMORY_H

#include <stddef.h>

/* Returns `pointer`, which is the result of any allocating call, unless it is NULL. */
__attribute__((returns_nonnull)) void *must_have(void *pointer);
/* Zeroed. */
__attribute__((returns_nonnull)) void *must_alloc(size_t count, size_t size);
__attribute__((returns_nonnull)) char *must_copy(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *must_format(const char *format, ...);
/* Returns `items` with room for `needed`, growing *capacity geometrically. New room is zeroed. */
__attribute__((returns_nonnull)) void *must_grow(void *items, size_t *capacity, size_t needed,
                                                 size_t size);

#endif
