/* Counts distinct hashes in bounded memory, by adaptive sampling (Flajolet, 1990). Up to `limit` it
 * keeps them all. Past that it keeps those below a bound, which it halves as often as it must.
 * What it holds depends on the set of hashes given and not on their order, so sets can be joined.
 */
#ifndef SUBLOOP_CAMPAIGN_DISTINCT_H
#define SUBLOOP_CAMPAIGN_DISTINCT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/id_table.h"

/* Zeroed but for `limit`, it is empty. */
struct distinct {
    size_t limit;
    unsigned halvings; /* 0 while the count is exact */
    uint64_t *kept;    /* table.count of them */
    size_t capacity;
    struct id_table table;
};

bool distinct_add_sampled(struct distinct *set, uint64_t hash);

/* Whether this changed the set. The hash must be well mixed. */
static inline bool distinct_add(struct distinct *set, uint64_t hash) {
    return hash <= UINT64_MAX >> set->halvings && distinct_add_sampled(set, hash);
}

/* Halves the bound until it has been halved this often. */
void distinct_thin(struct distinct *set, unsigned halvings);
void distinct_join(struct distinct *set, const struct distinct *other);
uint64_t distinct_count(const struct distinct *set);
/* Frees the hashes. Nothing more may be added, but the count stays. */
void distinct_drop(struct distinct *set);
void distinct_free(struct distinct *set);

#endif
