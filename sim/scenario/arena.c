#include "scenario/arena.h"

#include <stdlib.h>
#include <string.h>

#include "util/memory.h"

enum {
    SMALLEST_CHUNK = 16 << 10,
    LARGEST_CHUNK = 4 << 20
};

struct arena_chunk {
    struct arena_chunk *next;
    size_t size;
    char bytes[];
};

void arena_make_room(struct arena *arena, size_t size) {
    struct arena_chunk **link = arena->current ? &arena->current->next : &arena->first;
    if (!*link || (*link)->size < size) {
        size_t usual = SMALLEST_CHUNK + (arena->size < LARGEST_CHUNK ? arena->size : LARGEST_CHUNK);
        size = size > usual ? size : usual;
        struct arena_chunk *chunk = must_have(malloc(sizeof *chunk + size));
        chunk->next = *link ? (*link)->next : NULL;
        chunk->size = size;
        free(*link);
        *link = chunk;
    }
    arena->current = *link;
    arena->next = arena->current->bytes;
    arena->room = arena->current->size;
    arena->size += arena->room;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size) {
    return memset(arena_take(arena, count * size), 0, count * size);
}

char *arena_string(struct arena *arena, const char *bytes, size_t length) {
    char *copy = arena_take(arena, length + 1);
    memcpy(copy, bytes, length);
    copy[length] = '\0';
    return copy;
}

void arena_free(struct arena *arena) {
    for (struct arena_chunk *chunk = arena->first, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (struct arena){0};
}
