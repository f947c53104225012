#include "campaign/distinct.h"

#include <stdlib.h>

#include "util/memory.h"

/* Only hashes that were chosen to be small could ask for more. */
#define MAX_HALVINGS 48

void distinct_thin(struct distinct *set, unsigned halvings) {
    if (halvings <= set->halvings)
        return;
    size_t count = set->table.count;
    set->halvings = halvings < MAX_HALVINGS ? halvings : MAX_HALVINGS;
    id_table_clear(&set->table);
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = set->kept[i];
        if (hash <= UINT64_MAX >> set->halvings)
            set->kept[id_table_add(&set->table, hash) - 1] = hash;
    }
}

bool distinct_add_sampled(struct distinct *set, uint64_t hash) {
    uint32_t count = set->table.count;
    if (id_table_add(&set->table, hash) <= count)
        return false;
    set->kept = must_grow(set->kept, &set->capacity, (size_t)count + 1, sizeof *set->kept);
    set->kept[count] = hash;
    while (set->table.count > set->limit && set->halvings < MAX_HALVINGS)
        distinct_thin(set, set->halvings + 1);
    return true;
}

void distinct_join(struct distinct *set, const struct distinct *other) {
    distinct_thin(set, other->halvings);
    for (size_t i = 0; i < other->table.count; i++)
        distinct_add(set, other->kept[i]);
}

uint64_t distinct_count(const struct distinct *set) {
    return (uint64_t)set->table.count << set->halvings;
}

void distinct_drop(struct distinct *set) {
    struct distinct counted = {.halvings = set->halvings, .table.count = set->table.count};
    distinct_free(set);
    *set = counted;
}

void distinct_free(struct distinct *set) {
    id_table_free(&set->table);
    free(set->kept);
    *set = (struct distinct){.limit = set->limit};
}
