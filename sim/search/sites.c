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

struct watched_thread {
    uint32_t shape;
    sl_id mutexes;
};

void sites_free(struct sites *sites) {
    free(sites->sightings);
    free(sites->uses);
    free(sites->threads);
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
    if (sim->thread_count == 1 && sim->steps > MAX_SIGHTINGS)
        return;
    if (sites->threads_met < sim->thread_count)
        sites->threads = must_grow(sites->threads, &sites->thread_capacity, sim->thread_count,
                                   sizeof *sites->threads);
    while (sites->threads_met < sim->thread_count)
        sites->threads[sites->threads_met++] = (struct watched_thread){0};
    if (sim->enabled_count > 1)
        sites->rivals_until = sim->steps + RIVALRY_STEPS;

    struct watched_thread *watched = &sites->threads[thread->index];
    watched->shape = shape_after(watched->shape, thread->op);
    if (!(dull >> thread->op & 1) && sim->thread_count > 1 &&
        sites->sighting_count < MAX_SIGHTINGS) {
        uint32_t use = note_use(sites, thread, watched->mutexes);
        if (sim->steps < sites->rivals_until) {
            sites->sightings = must_grow(sites->sightings, &sites->sighting_capacity,
                                         sites->sighting_count + 1, sizeof *sites->sightings);
            sites->sightings[sites->sighting_count++] =
                (struct sighting){thread->object->id, use, watched->shape};
        }
    }
    if (thread->op == OP_LOCK || thread->op == OP_UNLOCK)
        watched->mutexes ^= mix64(thread->object->id);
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

void sites_learn(struct sites *sites) {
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
}

const struct site *sites_pick(struct sites *sites, uint64_t *random, sl_id *object) {
    /* The less tried of a few is nearly as good as the least of all, and far cheaper. */
    uint32_t looks = sites->count < 8 ? sites->count : 8;
    uint32_t at = (uint32_t)random_below(random, sites->count);
    struct site *site = &sites->all[at];
    while (--looks) {
        at = at + 1 < sites->count ? at + 1 : 0;
        if (sites->all[at].tries < site->tries)
            site = &sites->all[at];
    }
    bool many = site->object_count > SITE_OBJECTS;
    /* A site with a few objects may be a few places in the code, and gets as many tries. */
    site->tries += many ? SITE_OBJECTS : SITE_OBJECTS / site->object_count;
    uint64_t pick = random_below(random, many ? 2 * SITE_OBJECTS : site->object_count);
    *object = pick < SITE_OBJECTS ? site->objects[pick] : 0;
    return site;
}
