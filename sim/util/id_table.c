#include "util/id_table.h"

#include <stdlib.h>
#include <string.h>

#include "seam/random.h"
#include "util/memory.h"

struct id_slot {
    uint64_t key;
    uint32_t number; /* 0 in a free slot */
};

static struct id_slot *slot_for(const struct id_table *table, uint64_t key) {
    size_t mask = table->capacity - 1;
    size_t at = mix64(key) & mask;
    while (table->slots[at].number && table->slots[at].key != key)
        at = (at + 1) & mask;
    return &table->slots[at];
}

static void grow(struct id_table *table) {
    struct id_table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 16;
    table->slots = must_alloc(table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].number)
            *slot_for(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t id_table_find(const struct id_table *table, uint64_t key) {
    return table->capacity ? slot_for(table, key)->number : 0;
}

uint32_t id_table_add(struct id_table *table, uint64_t key) {
    if (table->count >= table->capacity / 2)
        grow(table);
    struct id_slot *slot = slot_for(table, key);
    if (!slot->number)
        *slot = (struct id_slot){key, ++table->count};
    return slot->number;
}

void id_table_clear(struct id_table *table) {
    if (table->count)
        memset(table->slots, 0, table->capacity * sizeof *table->slots);
    table->count = 0;
}

void id_table_free(struct id_table *table) {
    free(table->slots);
    *table = (struct id_table){0};
}
