/* Memory that is given out piece by piece and taken back all at once. */
#ifndef SUBLOOP_SCENARIO_ARENA_H
#define SUBLOOP_SCENARIO_ARENA_H

#include <stdbool.h>
#include <stdint.h>

#include "seam/compiler.h"
#include "util/memory.h"

/* Starts zeroed. */
struct arena {
    char *next;
    size_t room;
    size_t size; /* of the chunks in use */
    struct arena_chunk *first, *current;
};

void arena_make_room(struct arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_zeroed(struct arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) char *arena_string(struct arena *arena, const char *bytes,
                                                    size_t length);
void arena_free(struct arena *arena);

/* For the calls of Jansson and libyaml that fail only for lack of memory. */
static inline void must_succeed(bool failed) {
    must_have(failed ? NULL : &failed);
}

/* `size` is a multiple of 8, for which there is room. */
static inline void *arena_take_at_hand(struct arena *arena, size_t size) {
    void *taken = arena->next;
    arena->next += size;
    arena->room -= size;
    return taken;
}

/* Not zeroed. */
static inline void *arena_take(struct arena *arena, size_t size) {
    size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    if (UNLIKELY(size >= arena->room))
        arena_make_room(arena, size);
    return arena_take_at_hand(arena, size);
}

/* Takes everything back, and keeps the chunks for the next round. */
static inline void arena_reset(struct arena *arena) {
    *arena = (struct arena){.first = arena->first};
}

#endif
