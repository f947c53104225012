#include "search/sites.h"

#include <stdlib.h>

#include "seam/random.h"
#include "util/memory.h"

enum {
    MAX_SIGHTINGS = 1 << 16,
    RIVALRY_STEPS = 16 /* a step this soon after a choice of thread may have rivals in other runs */
};

struct sighting {
    sl_id object;
    uint32_t use;
    uint32_t shape;
};

struct object_use {
    sl_id first_thread;
    sl_id mutexes; /* those held at the first use, summed */
    unsigned accesses;
    uint32_t study, traffic; /* the latest that saw it, and how often */
    bool shared, unguarded;
};

void sites_free(struct sites *sites) {
    free(sites->sightings);
    free(sites->uses);
    free(sites->mutexes);
    id_table_free(&sites->site_numbers);
    id_table_free(&sites->object_numbers);
}

void sites_forget(struct sites *sites) {
    sites->count = sites->threads_met = 0;
    sites->sighting_count = sites->rivals_until = 0;
    id_table_clear(&sites->site_numbers);
    id_table_clear(&sites->object_numbers);
}

static uint32_t note_use(struct sites *sites, const struct sim_thread *thread, sl_id mutexes) {
    uint32_t known = sites->object_numbers.count;
    uint32_t number = id_table_add(&sites->object_numbers, thread->object->id);
    if (number > known) {
        sites->uses =
            must_grow(sites->uses, &sites->use_capacity, (size_t)number + 1, sizeof *sites->uses);
        sites->uses[number] =
            (struct object_use){.first_thread = thread->base.id, .mutexes = mutexes};
    }
    struct object_use *use = &sites->uses[number];
    use->traffic = use->study == sites->studies ? use->traffic + 1 : 1;
    use->study = sites->studies;
    use->accesses |= 1U << access_of(thread->op);
    use->shared |= use->first_thread != thread->base.id;
    use->unguarded |= !mutexes || use->mutexes != mutexes;
    return number;
}

void sites_watch(struct sites *sites, const struct simulator *sim,
                 const struct sim_thread *thread) {
    /* The runtime's bookkeeping, and unlocks, whose order follows from that of the locks. */
    const uint32_t dull = 1U << OP_UNLOCK | 1U << OP_NEXT_JOB | 1U << OP_LOOPS | 1U << OP_SPAWN |
                          1U << OP_EXIT | 1U << OP_JOIN | 1U << OP_RELEASE;
    if (sim->thread_count == 1 || sites->sighting_count == MAX_SIGHTINGS)
        return;
    if (sites->threads_met < sim->thread_count)
        sites->mutexes = must_grow(sites->mutexes, &sites->thread_capacity, sim->thread_count,
                                   sizeof *sites->mutexes);
    while (sites->threads_met < sim->thread_count)
        sites->mutexes[sites->threads_met++] = 0;
    if (sim->enabled_count > 1)
        sites->rivals_until = sim->steps + RIVALRY_STEPS;

    if (!(dull >> thread->op & 1)) {
        uint32_t use = note_use(sites, thread, sites->mutexes[thread->index]);
        if (sim->steps < sites->rivals_until) {
            sites->sightings = must_grow(sites->sightings, &sites->sighting_capacity,
                                         sites->sighting_count + 1, sizeof *sites->sightings);
            sites->sightings[sites->sighting_count++] =
                (struct sighting){thread->object->id, use, shape_of(thread)};
        }
    }
    if (thread->op == OP_LOCK || thread->op == OP_UNLOCK)
        sites->mutexes[thread->index] ^= mix64(thread->object->id);
}

static void add_object(struct site *site, sl_id object) {
    if (site->object_count > SITE_OBJECTS)
        return;
    for (uint32_t i = 0; i < site->object_count; i++)
        if (site->objects[i] == object)
            return;
    if (site->object_count < SITE_OBJECTS)
        site->objects[site->object_count] = object;
    site->object_count++;
}

/* NULL if it is new and there is no room. */
static struct site *site_of(struct sites *sites, uint32_t shape) {
    uint32_t number = sites->count < MAX_SITES ? id_table_add(&sites->site_numbers, shape)
                                               : id_table_find(&sites->site_numbers, shape);
    if (number > sites->count)
        sites->all[sites->count++] = (struct site){.shape = shape};
    return number ? &sites->all[number - 1] : NULL;
}

bool sites_learn(struct sites *sites) {
    uint32_t known = sites->count;
    for (uint32_t i = 0; i < sites->count; i++)
        sites->all[i].visits = 0;
    for (size_t i = 0; i < sites->sighting_count; i++) {
        const struct sighting *sighting = &sites->sightings[i];
        const struct object_use *use = &sites->uses[sighting->use];
        bool races = use->shared && use->unguarded && use->accesses != 1U << ACCESS_READ;
        struct site *site = races ? site_of(sites, sighting->shape) : NULL;
        if (site) {
            site->visits++;
            site->traffic = site->traffic > use->traffic ? site->traffic : use->traffic;
            add_object(site, sighting->object);
        }
    }
    sites->studies++;
    sites->threads_met = 0;
    sites->sighting_count = sites->rivals_until = 0;
    return sites->count > known;
}

/* A site with a few objects may be one place in the code or a few, so it has a first try for all of
 * them together and one for each. */
static uint32_t first_tries(const struct site *site) {
    return site->object_count == 1 || site->object_count > SITE_OBJECTS ? 1
                                                                        : site->object_count + 1;
}

/* Every first try comes before any other. */
static uint32_t place_in_line(const struct site *site) {
    return site->tries < first_tries(site) ? site->tries
                                           : site->tries - first_tries(site) + SITE_OBJECTS + 1;
}

struct site_pick sites_pick(struct sites *sites, uint64_t *random) {
    /* The least tried of a few is nearly as good as the least of all, and far cheaper. */
    uint32_t looks = sites->count < 8 ? sites->count : 8;
    uint64_t bits = random_next(random);
    uint32_t at = (uint32_t)((bits >> 32) * sites->count >> 32);
    struct site *site = &sites->all[at];
    while (--looks) {
        at = at + 1 < sites->count ? at + 1 : 0;
        if (sites->all[at].place < site->place)
            site = &sites->all[at];
    }
    bool is_first = site->tries < first_tries(site);
    uint32_t known = site->object_count < SITE_OBJECTS ? site->object_count : SITE_OBJECTS;
    uint32_t object = is_first ? site->tries : (uint32_t)bits % (known + 1);
    if (known == 1)
        object = 1; /* any other with this shape does not race */
    site->tries++;
    site->place = place_in_line(site);
    return (struct site_pick){site, object ? site->objects[object - 1] : 0, is_first};
}
