/* Numbers 64-bit keys densely, in the order in which they are first seen. Zeroed, it is empty. */
#ifndef SUBLOOP_UTIL_ID_TABLE_H
#define SUBLOOP_UTIL_ID_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct id_table {
    struct id_slot *slots;
    size_t capacity; /* 0, or a power of two */
    uint32_t count;
};

/* The key's number, from 1; or 0 if it has none. */
uint32_t id_table_find(const struct id_table *table, uint64_t key);
/* The key's number, which is the new `count` if it had none. */
uint32_t id_table_add(struct id_table *table, uint64_t key);
/* Keeps the memory. */
void id_table_clear(struct id_table *table);
void id_table_free(struct id_table *table);

#endif
