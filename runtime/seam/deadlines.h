/* A 4-ary heap of deadlines, equal ones oldest first. Its owner provides the room. */
#ifndef SUBLOOP_SEAM_DEADLINES_H
#define SUBLOOP_SEAM_DEADLINES_H

#include <subloop.h>

/* Embedded in whatever waits: its place in the heap, plus one; 0 while it is not there. */
typedef uint32_t deadline_slot;

struct deadline {
    uint64_t serial;
    sl_time time;
    deadline_slot *slot;
};

struct deadlines {
    struct deadline *entries;
    size_t count, capacity;
    uint64_t serial;
};

enum {
    DEADLINE_FANOUT = 4
};

__extension__ typedef unsigned __int128 deadline_key; /* one comparison, which needs no branch */

static inline deadline_key deadline_key_of(const struct deadline *entry) {
    return (deadline_key)(uint64_t)entry->time << 64 | entry->serial;
}

static inline bool deadline_is_before(const struct deadline *a, const struct deadline *b) {
    return deadline_key_of(a) < deadline_key_of(b);
}

static inline void deadline_place(struct deadline *entries, size_t at, struct deadline entry) {
    entries[at] = entry;
    *entry.slot = (deadline_slot)(at + 1);
}

static inline void deadline_rise(struct deadline *entries, size_t at, struct deadline entry) {
    while (at > 0) {
        size_t parent = (at - 1) / DEADLINE_FANOUT;
        if (!deadline_is_before(&entry, &entries[parent]))
            break;
        deadline_place(entries, at, entries[parent]);
        at = parent;
    }
    deadline_place(entries, at, entry);
}

/* Which of four comes first, by arithmetic: a branch would be a coin toss. */
static inline size_t deadline_first_of_four(const struct deadline *four) {
    deadline_key a = deadline_key_of(four), b = deadline_key_of(four + 1);
    deadline_key c = deadline_key_of(four + 2), d = deadline_key_of(four + 3);
    size_t left = b < a;
    size_t right = d < c;
    size_t is_right = ((size_t)(c < a) & (c < b)) | ((size_t)(d < a) & (d < b));
    return left ^ ((left ^ (2 + right)) & -is_right);
}

static inline sl_time deadlines_first(const struct deadlines *heap) {
    return heap->count ? heap->entries[0].time : SL_FOREVER;
}

static inline void deadlines_add(struct deadlines *heap, deadline_slot *slot, sl_time time) {
    struct deadline entry = {.serial = heap->serial++, .time = time};
    entry.slot = slot;
    deadline_rise(heap->entries, heap->count++, entry);
}

/* The hole sinks to a leaf, and the last entry rises from there: it seldom has far to go. */
static inline void deadlines_remove(struct deadlines *heap, deadline_slot *slot) {
    struct deadline *entries = heap->entries;
    size_t count = --heap->count;
    size_t hole = *slot - 1;
    *slot = 0;
    if (hole == count)
        return;
    for (size_t child; (child = hole * DEADLINE_FANOUT + 1) < count;) {
        size_t least = child;
        if (child + DEADLINE_FANOUT <= count)
            least += deadline_first_of_four(&entries[child]);
        else
            while (++child < count)
                least = deadline_is_before(&entries[child], &entries[least]) ? child : least;
        deadline_place(entries, hole, entries[least]);
        hole = least;
    }
    deadline_rise(entries, hole, entries[count]);
}

static inline deadline_slot *deadlines_take_first(struct deadlines *heap) {
    deadline_slot *slot = heap->entries[0].slot;
    deadlines_remove(heap, slot);
    return slot;
}

#endif
