#include "seam/heap.h"

#include <stdalign.h>
#include <stdlib.h>

#include "sanitize/sanitize.h"

enum {
    LARGEST_POOLED = (HEAP_GRAIN * HEAP_FINE) << (HEAP_CLASSES - HEAP_FINE)
};

struct unpooled {
    struct link link;
    alignas(max_align_t) struct block block;
};

struct bytes {
    struct block block;
    alignas(max_align_t) char first;
};

static size_t class_size(size_t size_class) {
    return size_class < HEAP_FINE ? (size_class + 1) * HEAP_GRAIN
                                  : (size_t)HEAP_GRAIN * HEAP_FINE << (size_class + 1 - HEAP_FINE);
}

static size_t class_of(size_t size) {
    if (size <= class_size(HEAP_FINE - 1))
        return (size - 1) / HEAP_GRAIN;
    size_t size_class = HEAP_FINE;
    while (class_size(size_class) < size)
        size_class++;
    return size_class;
}

static void lock(struct heap *heap) {
    if (heap->is_locked)
        pthread_mutex_lock(&heap->lock);
}

static void unlock(struct heap *heap) {
    if (heap->is_locked)
        pthread_mutex_unlock(&heap->lock);
}

void sl_seam_heap_init(struct heap *heap, bool is_locked) {
    const char *unpooled = getenv("SUBLOOP_UNPOOLED");
    *heap = (struct heap){.lock = PTHREAD_MUTEX_INITIALIZER, .is_locked = is_locked};
    heap->pools = unpooled ? *unpooled != '1' : !sl_seam_sanitize_checks_memory();
    list_init(&heap->unpooled);
}

void sl_seam_heap_reset(struct heap *heap) {
    for (struct link *link = heap->unpooled.next; link != &heap->unpooled;) {
        struct unpooled *unpooled = CONTAINER_OF(link, struct unpooled, link);
        link = link->next;
        free(unpooled);
    }
    list_init(&heap->unpooled);
    for (size_t size_class = 0; size_class < HEAP_CLASSES; size_class++)
        atomic_store_explicit(&heap->depot[size_class], NULL, memory_order_relaxed);
    if (heap->chunks) {
        heap->last_chunk->next = heap->unused_chunks;
        heap->unused_chunks = heap->chunks;
    }
    heap->chunks = heap->last_chunk = heap->partial_chunks = NULL;
    heap->frozen = false;
}

void sl_seam_heap_destroy(struct heap *heap) {
    sl_seam_heap_reset(heap);
    while (heap->unused_chunks) {
        struct chunk *chunk = heap->unused_chunks;
        heap->unused_chunks = chunk->next;
        free(chunk);
    }
    pthread_mutex_destroy(&heap->lock);
}

static COLD void *alloc_unpooled(struct heap *heap, size_t size, enum block_kind kind) {
    struct unpooled *unpooled = malloc(offsetof(struct unpooled, block) + size);
    if (!unpooled)
        return NULL;
    unpooled->block = (struct block){(uint8_t)kind, HEAP_UNPOOLED};
    lock(heap);
    list_append(&heap->unpooled, &unpooled->link);
    unlock(heap);
    return &unpooled->block;
}

static struct chunk *add_chunk(struct heap *heap) {
    struct chunk *chunk = heap->unused_chunks;
    if (chunk)
        heap->unused_chunks = chunk->next;
    else if (!(chunk = aligned_alloc(HEAP_GRAIN, sizeof *chunk)))
        return NULL;
    chunk->next = NULL;
    chunk->used = 0;
    *(heap->chunks ? &heap->last_chunk->next : &heap->chunks) = chunk;
    heap->last_chunk = chunk;
    return chunk;
}

static struct chunk *take_chunk(struct heap *heap) {
    lock(heap);
    struct chunk *chunk = heap->partial_chunks;
    if (chunk)
        heap->partial_chunks = chunk->next_partial;
    else
        chunk = add_chunk(heap);
    unlock(heap);
    return chunk;
}

static void deposit(struct heap *heap, struct free_block *batch, uint32_t length) {
    struct free_block *_Atomic *shelf = &heap->depot[batch->block.size_class];
    batch->length = length;
    lock(heap);
    batch->next_batch = atomic_load_explicit(shelf, memory_order_relaxed);
    atomic_store_explicit(shelf, batch, memory_order_relaxed);
    unlock(heap);
}

static void withdraw(struct heap_cache *cache, size_t size_class) {
    struct free_block *_Atomic *shelf = &cache->heap->depot[size_class];
    lock(cache->heap);
    struct free_block *batch = atomic_load_explicit(shelf, memory_order_relaxed);
    if (batch) {
        atomic_store_explicit(shelf, batch->next_batch, memory_order_relaxed);
        cache->lists[size_class].first = batch;
        cache->lists[size_class].length = batch->length;
    }
    unlock(cache->heap);
}

void *heap_alloc_slowly(struct heap_cache *cache, size_t size, enum block_kind kind) {
    struct heap *heap = cache->heap;
    if (size > LARGEST_POOLED || !heap->pools || !cache->keeps_blocks)
        return alloc_unpooled(heap, size, kind);
    size_t size_class = class_of(size);
    if (!cache->lists[size_class].first &&
        atomic_load_explicit(&heap->depot[size_class], memory_order_relaxed))
        withdraw(cache, size_class);
    if (cache->lists[size_class].first)
        return heap_cache_take(cache, size_class, kind);
    while (!cache->chunk || cache->chunk->used + class_size(size_class) > HEAP_CHUNK_BYTES)
        if (!(cache->chunk = take_chunk(heap)))
            return NULL;
    return heap_chunk_cut(cache->chunk, size_class, class_size(size_class), kind);
}

static void flush_class(struct heap_cache *cache, size_t size_class) {
    if (cache->lists[size_class].first)
        deposit(cache->heap, cache->lists[size_class].first, cache->lists[size_class].length);
    cache->lists[size_class].first = NULL;
    cache->lists[size_class].length = 0;
}

void heap_free_slowly(struct heap_cache *cache, struct block *block) {
    struct heap *heap = cache->heap;
    size_t size_class = block->size_class;
    block->kind = BLOCK_FREE;
    if (size_class != HEAP_UNPOOLED) {
        flush_class(cache, size_class);
        heap_cache_keep(cache, block);
        if (!cache->keeps_blocks)
            flush_class(cache, size_class);
    } else if (!heap->frozen) {
        struct unpooled *unpooled = CONTAINER_OF(block, struct unpooled, block);
        lock(heap);
        list_remove(&unpooled->link);
        unlock(heap);
        sl_seam_sanitize_hide(); /* TSan cannot see the count of references that makes this safe */
        free(unpooled);
        sl_seam_sanitize_unhide();
    }
}

void heap_cache_flush(struct heap_cache *cache) {
    for (size_t size_class = 0; size_class < HEAP_CLASSES; size_class++)
        flush_class(cache, size_class);
    if (!cache->chunk)
        return;
    lock(cache->heap);
    cache->chunk->next_partial = cache->heap->partial_chunks;
    cache->heap->partial_chunks = cache->chunk;
    unlock(cache->heap);
    cache->chunk = NULL;
}

void heap_walk(struct heap *heap, void (*visit)(void *context, struct block *block),
               void *context) {
    heap->frozen = true;
    for (struct chunk *chunk = heap->chunks; chunk; chunk = chunk->next) {
        for (size_t at = 0; at < chunk->used;) {
            struct block *block = (struct block *)(void *)(chunk->bytes + at);
            at += class_size(block->size_class);
            if (block->kind >= BLOCK_FIRST_OWNER)
                visit(context, block);
        }
    }
    LIST_EACH (link, &heap->unpooled) {
        struct block *block = &CONTAINER_OF(link, struct unpooled, link)->block;
        if (block->kind >= BLOCK_FIRST_OWNER)
            visit(context, block);
    }
}

void *heap_alloc_bytes(struct heap_cache *cache, size_t count, size_t size) {
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX / 2)
        return NULL;
    char *block = heap_alloc(cache, offsetof(struct bytes, first) + total, BLOCK_PLAIN);
    return block ? block + offsetof(struct bytes, first) : NULL;
}

void heap_free_bytes(struct heap_cache *cache, void *bytes) {
    if (bytes)
        heap_free(cache, &CONTAINER_OF(bytes, struct bytes, first)->block);
}
