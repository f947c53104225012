/* Where the subject's threads race, learnt from earlier runs.
 *
 * No source location is known for an operation, so its `shape` stands in: the kinds of it and of
 * the three before it on its thread. A hundred threads that run the same code share their sites. */
#ifndef SUBLOOP_SEARCH_SITES_H
#define SUBLOOP_SEARCH_SITES_H

#include "search/access.h"
#include "util/id_table.h"

enum {
    SITE_OBJECTS = 8,
    MAX_SITES = 128
};

static inline uint32_t shape_of(const struct sim_thread *thread) {
    return thread->trail << 8 | (thread->op + 1);
}

struct site {
    uint32_t shape;
    uint32_t visits;       /* in the latest run that was studied */
    uint32_t traffic;      /* the most operations that a run has made on one of its objects */
    uint32_t tries, place; /* the lowest place is tried next */
    uint32_t object_count; /* SITE_OBJECTS + 1 for more */
    sl_id objects[SITE_OBJECTS];
};

/* Starts zeroed. */
struct sites {
    struct site all[MAX_SITES];
    uint32_t count;

    struct sighting *sightings; /* of the run that is being studied */
    struct object_use *uses;
    sl_id *mutexes; /* for each thread, a hash of those that it holds */
    size_t sighting_count, sighting_capacity, use_capacity, thread_capacity;
    uint32_t threads_met, studies;
    uint64_t rivals_until; /* step */
    struct id_table site_numbers, object_numbers;
};

void sites_free(struct sites *sites);
void sites_forget(struct sites *sites);

/* To study a run, show it every step, then have it learn. That returns whether it found a new site.
 */
void sites_watch(struct sites *sites, const struct simulator *sim, const struct sim_thread *thread);
bool sites_learn(struct sites *sites);

struct site_pick {
    const struct site *site;
    sl_id object; /* one of its objects, or 0 for any */
    bool is_first;
};

/* One of those that have been tried least. There must be one. */
struct site_pick sites_pick(struct sites *sites, uint64_t *random);

#endif
