/* The memory of one run. Blocks are pooled by size, so that a wait costs no malloc, and can be
 * walked, so that a run which was abandoned still gives up all that it owns. */
#ifndef SUBLOOP_SEAM_HEAP_H
#define SUBLOOP_SEAM_HEAP_H

#include <pthread.h>
#include <stdatomic.h>
#include <subloop.h>

#include "seam/compiler.h"
#include "seam/list.h"

/* What the end of a run must know of a block. Also how a stale handle is told from a live one. */
enum block_kind {
    BLOCK_FREE,
    BLOCK_PLAIN, /* owns nothing outside the heap */
    BLOCK_LOOP,
    BLOCK_SCOPE,
    BLOCK_FUTURE,
    BLOCK_VALUE,
    BLOCK_SYNC,
    BLOCK_COMPLETIONS,
    BLOCK_RESOURCE,                  /* a `struct resource` */
    BLOCK_FIRST_OWNER = BLOCK_FUTURE /* the kinds from here on need clean-up */
};

/* The first member of all that is allocated. */
struct block {
    uint8_t kind;
    uint8_t size_class;
};

struct free_block {
    struct block block;
    uint32_t length;               /* of the batch that it heads, in the depot */
    struct free_block *next;       /* in its batch */
    struct free_block *next_batch; /* in the depot */
};

enum {
    HEAP_GRAIN = 64,    /* a cache line, so that threads do not share one by accident */
    HEAP_FINE = 8,      /* classes of 1 to 8 grains; the rest double */
    HEAP_CLASSES = 14,  /* up to 32 KiB */
    HEAP_UNPOOLED = 14, /* the class of a block that came straight from malloc */
    HEAP_BATCH = 128,
    HEAP_CHUNK_BYTES = 128 * 1024
};

struct chunk {
    struct chunk *next, *next_partial;
    size_t used;
    _Alignas(HEAP_GRAIN) char bytes[HEAP_CHUNK_BYTES];
};

struct heap {
    pthread_mutex_t lock;
    struct free_block *_Atomic depot[HEAP_CLASSES]; /* batches that caches had too many of */
    struct chunk *chunks, *last_chunk, *unused_chunks;
    struct chunk *partial_chunks; /* left by threads that ended */
    struct link unpooled;
    bool is_locked; /* false if one OS thread has it to itself */
    bool pools;
    bool frozen; /* during a walk, freeing only marks */
};

/* One thread's quick access to a heap. */
struct heap_cache {
    struct heap *heap;
    struct chunk *chunk; /* where new blocks are cut */
    size_t owners;       /* blocks that need clean-up: allocated here, less those freed here */
    bool keeps_blocks;   /* false for a thread that may vanish without a word */
    struct {
        struct free_block *first;
        uint32_t length;
    } lists[HEAP_CLASSES];
};

SL_API void sl_seam_heap_init(struct heap *heap, bool is_locked);
/* Frees every block but keeps the memory. All its caches must then be set up anew. */
SL_API void sl_seam_heap_reset(struct heap *heap);
SL_API void sl_seam_heap_destroy(struct heap *heap);

static inline void heap_cache_init(struct heap_cache *cache, struct heap *heap) {
    *cache = (struct heap_cache){.heap = heap, .keeps_blocks = true};
}

/* Hands what an ending thread has cached to the others. */
void heap_cache_flush(struct heap_cache *cache);
/* Visits the blocks that need clean-up, in an order that no address decides. No other thread may
 * run. */
void heap_walk(struct heap *heap, void (*visit)(void *context, struct block *block), void *context);

void *heap_alloc_slowly(struct heap_cache *cache, size_t size, enum block_kind kind);
void heap_free_slowly(struct heap_cache *cache, struct block *block);

static ALWAYS_INLINE void *heap_cache_take(struct heap_cache *cache, size_t size_class,
                                           enum block_kind kind) {
    struct free_block *block = cache->lists[size_class].first;
    cache->lists[size_class].first = block->next;
    cache->lists[size_class].length--;
    block->block.kind = (uint8_t)kind;
    return block;
}

static ALWAYS_INLINE void *heap_chunk_cut(struct chunk *chunk, size_t size_class, size_t bytes,
                                          enum block_kind kind) {
    struct block *block = (struct block *)(void *)(chunk->bytes + chunk->used);
    chunk->used += bytes;
    *block = (struct block){(uint8_t)kind, (uint8_t)size_class};
    return block;
}

/* Only the `struct block` that it starts with is set. NULL without memory. */
static ALWAYS_INLINE void *heap_alloc(struct heap_cache *cache, size_t size, enum block_kind kind) {
    size_t size_class = (size - 1) / HEAP_GRAIN;
    size_t bytes = (size_class + 1) * HEAP_GRAIN;
    cache->owners += kind >= BLOCK_FIRST_OWNER;
    if (size_class >= HEAP_FINE)
        return heap_alloc_slowly(cache, size, kind);
    if (LIKELY(cache->lists[size_class].first))
        return heap_cache_take(cache, size_class, kind);
    if (LIKELY(cache->chunk && cache->chunk->used <= HEAP_CHUNK_BYTES - bytes))
        return heap_chunk_cut(cache->chunk, size_class, bytes, kind);
    return heap_alloc_slowly(cache, size, kind);
}

static ALWAYS_INLINE void heap_cache_keep(struct heap_cache *cache, struct block *block) {
    struct free_block *freed = (struct free_block *)(void *)block;
    unsigned size_class = block->size_class;
    block->kind = BLOCK_FREE;
    freed->next = cache->lists[size_class].first;
    cache->lists[size_class].first = freed;
    cache->lists[size_class].length++;
}

static ALWAYS_INLINE void heap_free(struct heap_cache *cache, struct block *block) {
    cache->owners -= block->kind >= BLOCK_FIRST_OWNER;
    if (LIKELY(block->size_class != HEAP_UNPOOLED && cache->keeps_blocks &&
               cache->lists[block->size_class].length < HEAP_BATCH))
        heap_cache_keep(cache, block);
    else
        heap_free_slowly(cache, block);
}

/* The same for arrays and text, which have no `struct block` of their own. */
void *heap_alloc_bytes(struct heap_cache *cache, size_t count, size_t size);
void heap_free_bytes(struct heap_cache *cache, void *bytes);

#endif
