#include "search/order.h"

#include <stdlib.h>

#include "seam/random.h"
#include "util/memory.h"

/* The enabled thread of highest priority runs. The top two bits give its tier. */
#define TIER_HELD ((uint64_t)0 << 62)
#define TIER_USUAL ((uint64_t)1 << 62)
#define TIER_URGENT ((uint64_t)2 << 62)

enum {
    LEAST_PATIENCE = 256
};

struct ranked_thread {
    uint64_t priority; /* 0 until it is drawn */
    uint32_t shape;
    uint32_t conflicts_left;
};

void order_free(struct order *order) {
    free(order->threads);
    sites_free(&order->sites);
}

void order_forget(struct order *order) {
    order->patience = LEAST_PATIENCE;
    order->usual_picks = 0;
    sites_forget(&order->sites);
}

static COLD void meet_new_threads(struct order *order, const struct simulator *sim) {
    order->threads = must_grow(order->threads, &order->thread_capacity, sim->thread_count,
                               sizeof *order->threads);
    while (order->threads_met < sim->thread_count)
        order->threads[order->threads_met++] = (struct ranked_thread){0};
}

static inline uint64_t draw_priority(struct order *order, uint64_t tier) {
    return tier | random_next(&order->random) >> 2 | 1;
}

struct sim_thread *order_pick_uniformly(struct order *order, const struct simulator *sim) {
    return sim->enabled[random_below(&order->random, sim->enabled_count)];
}

/* ---- PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010) ---- */

static struct sim_thread *pick_pct(struct order *order, const struct simulator *sim) {
    if (order->threads_met < sim->thread_count)
        meet_new_threads(order, sim);
    struct sim_thread *best = sim->enabled[0];
    for (uint32_t i = 0; i < sim->enabled_count; i++) {
        uint64_t *priority = &order->threads[sim->enabled[i]->index].priority;
        if (!*priority)
            *priority = draw_priority(order, TIER_USUAL);
        if (*priority > order->threads[best->index].priority)
            best = sim->enabled[i];
    }
    if (order->change_count && order->change_points[order->change_count - 1] <= order->picks)
        order->threads[best->index].priority = order->change_count--;
    return best;
}

static void plan_pct(struct order *order) {
    order->change_count =
        1 + (uint32_t)__builtin_ctzll(random_next(&order->random) | 1U << (MAX_CHANGE_POINTS - 1));
    for (uint32_t i = 0; i < order->change_count; i++) {
        uint64_t point = 1 + random_below(&order->random, order->usual_picks + 1);
        uint32_t at = i;
        for (; at && order->change_points[at - 1] < point; at--)
            order->change_points[at] = order->change_points[at - 1];
        order->change_points[at] = point;
    }
}

/* ---- Partial-order sampling (Yuan, Yang and Gu, 2018), with holds for reads-from ---- */

static uint64_t tier_on_arrival(struct order *order, const struct sim_thread *thread) {
    struct ranked_thread *ranked = &order->threads[thread->index];
    ranked->shape = shape_after(ranked->shape, thread->op);
    for (struct hold *hold = order->holds; hold < order->holds + order->hold_count; hold++) {
        if (hold->shape != ranked->shape || (hold->object && hold->object != thread->object->id))
            continue;
        uint32_t arrival = hold->arrivals++;
        if (arrival >= hold->first && arrival <= hold->last) {
            ranked->conflicts_left = hold->conflicts;
            return TIER_HELD;
        }
    }
    return TIER_USUAL;
}

/* An operation that conflicts with the pending one of this thread is about to happen. */
static void note_conflict(struct order *order, struct ranked_thread *ranked) {
    if (ranked->priority >= TIER_USUAL)
        ranked->priority = draw_priority(order, TIER_USUAL);
    else if (ranked->conflicts_left && !--ranked->conflicts_left)
        ranked->priority = draw_priority(order, TIER_URGENT);
}

static struct sim_thread *pick_pos(struct order *order, const struct simulator *sim) {
    if (order->threads_met < sim->thread_count)
        meet_new_threads(order, sim);
    struct sim_thread *best = sim->enabled[0];
    for (uint32_t i = 0; i < sim->enabled_count; i++) {
        uint64_t *priority = &order->threads[sim->enabled[i]->index].priority;
        if (!*priority)
            *priority = draw_priority(order, tier_on_arrival(order, sim->enabled[i]));
        if (*priority > order->threads[best->index].priority)
            best = sim->enabled[i];
    }
    for (uint32_t i = 0; i < sim->enabled_count; i++)
        if (sim->enabled[i] != best && threads_conflict(sim->enabled[i], best))
            note_conflict(order, &order->threads[sim->enabled[i]->index]);
    order->threads[best->index].priority = 0;
    return best;
}

/* Returns whether it is the first at its site. */
static bool add_hold(struct order *order) {
    struct hold *hold = &order->holds[order->hold_count++];
    *hold = (struct hold){.last = UINT32_MAX};
    const struct site *site = sites_pick(&order->sites, &order->random, &hold->object);
    hold->shape = site->shape;
    /* The first try is the boldest: all who come are held for as long as can be. */
    if (site->tries <= SITE_OBJECTS)
        return true;
    uint64_t bits = random_next(&order->random);
    if (bits & 1)
        hold->first = (uint32_t)random_below(&order->random, site->visits ? site->visits : 1);
    if (bits & 2)
        hold->last = hold->first;
    if (bits & 4)
        hold->conflicts = 1 + (uint32_t)(bits & 8 ? random_below(&order->random, site->traffic)
                                                  : random_below(&order->random, 3));
    return false;
}

/* Holds can undo each other, so each site is first tried alone. */
static void plan_holds(struct order *order) {
    if (add_hold(order))
        return;
    while (order->hold_count < MAX_HOLDS && random_below(&order->random, 3) == 0)
        add_hold(order);
}

bool order_begin_run(struct order *order, enum strategy strategy, uint64_t seed) {
    order->random = seed;
    order->picks = 0;
    order->threads_met = order->hold_count = 0;
    if (strategy == STRATEGY_RANDOM) {
        order->pick = order_pick_uniformly;
    } else if (strategy == STRATEGY_PCT) {
        order->pick = pick_pct;
        plan_pct(order);
    } else {
        order->pick = pick_pos;
        if (strategy == STRATEGY_READS_FROM && order->sites.count)
            plan_holds(order);
    }
    return order->hold_count;
}

void order_end_run(struct order *order, const struct simulator *sim) {
    bool was_fair = order->pick == order_pick_uniformly;
    if (was_fair && order->patience < 2 * sim->steps)
        order->patience = 2 * sim->steps;
    if (was_fair || sim->steps < order->patience)
        order->usual_picks =
            order->usual_picks ? (order->usual_picks + order->picks + 1) / 2 : order->picks;
}
