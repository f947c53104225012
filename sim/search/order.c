#include "search/order.h"

#include "seam/random.h"

/* What is kept in each thread's notes. */
enum {
    PRIORITY, /* the enabled thread with the highest runs; 0 until it is drawn */
    CONFLICTS_LEFT
};

/* The top two bits of a priority. */
#define TIER_HELD (0U << 30)
#define TIER_USUAL (1U << 30)
#define TIER_URGENT (2U << 30)

enum {
    LEAST_PATIENCE = 256,
    /* With fewer picks in a run, the simple strategies soon try every order. */
    PICKS_WORTH_A_STUDY = 12
};

void order_free(struct order *order) {
    sites_free(&order->sites);
}

void order_forget(struct order *order, bool eager) {
    order->runs = order->usual_picks = 0;
    order->patience = LEAST_PATIENCE;
    order->next_study = !eager;
    sites_forget(&order->sites);
}

static struct order *order_of(struct chooser *chooser) {
    return CONTAINER_OF(chooser, struct order, chooser);
}

/* The high half of Knuth's MMIX generator: a third of the cost of random_next, at every pick. */
static inline uint32_t draw(struct order *order) {
    order->random = order->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(order->random >> 32);
}

static inline uint32_t draw_priority(struct order *order, uint32_t tier) {
    return tier | draw(order) >> 2 | 1;
}

static struct sim_thread *pick_uniformly(struct chooser *chooser, const struct simulator *sim) {
    struct order *order = order_of(chooser);
    order->picks++;
    return sim->enabled[(uint64_t)draw(order) * sim->enabled_count >> 32];
}

/* Counts as an arrival of the thread at its pending operation. */
static inline uint32_t tier_on_arrival(struct order *order, struct sim_thread *thread) {
    for (struct hold *hold = order->holds; hold < order->holds + order->hold_count; hold++) {
        if (hold->shape != shape_of(thread) || (hold->object && hold->object != thread->object->id))
            continue;
        uint32_t arrival = hold->arrivals++;
        if (arrival >= hold->first && arrival <= hold->last) {
            thread->notes[CONFLICTS_LEFT] = hold->conflicts;
            return TIER_HELD;
        }
    }
    return TIER_USUAL;
}

static ALWAYS_INLINE struct sim_thread *highest(struct order *order, const struct simulator *sim,
                                                bool with_holds) {
    struct sim_thread *const *next = sim->enabled;
    struct sim_thread *const *end = next + sim->enabled_count;
    struct sim_thread *best = *next;
    uint32_t top = 0;
    order->picks++;
    do {
        struct sim_thread *thread = *next;
        if (!thread->notes[PRIORITY])
            thread->notes[PRIORITY] =
                draw_priority(order, with_holds ? tier_on_arrival(order, thread) : TIER_USUAL);
        if (thread->notes[PRIORITY] > top) {
            top = thread->notes[PRIORITY];
            best = thread;
        }
    } while (++next < end);
    return best;
}

/* ---- PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010) ---- */

static struct sim_thread *pick_pct(struct chooser *chooser, const struct simulator *sim) {
    struct order *order = order_of(chooser);
    if (UNLIKELY(sim->steps >= order->patience))
        return pick_uniformly(chooser, sim);
    struct sim_thread *best = highest(order, sim, false);
    if (order->change_count && order->change_points[order->change_count - 1] <= order->picks)
        best->notes[PRIORITY] = order->change_count--;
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

/* The best thread's operation is about to happen. */
static NEVER_INLINE void note_conflict(struct order *order, struct sim_thread *thread,
                                       const struct sim_thread *best) {
    if (!threads_conflict(thread, best))
        return;
    if (thread->notes[PRIORITY] >= TIER_USUAL)
        thread->notes[PRIORITY] = draw_priority(order, TIER_USUAL);
    else if (thread->notes[CONFLICTS_LEFT] && !--thread->notes[CONFLICTS_LEFT])
        thread->notes[PRIORITY] = draw_priority(order, TIER_URGENT);
}

static ALWAYS_INLINE struct sim_thread *sample(struct order *order, const struct simulator *sim,
                                               bool with_holds) {
    if (UNLIKELY(sim->steps >= order->patience))
        return pick_uniformly(&order->chooser, sim);
    struct sim_thread *best = highest(order, sim, with_holds);
    struct sim_thread *const *next = sim->enabled;
    struct sim_thread *const *end = next + sim->enabled_count;
    do {
        if (UNLIKELY((*next)->object == best->object && *next != best))
            note_conflict(order, *next, best);
    } while (++next < end);
    best->notes[PRIORITY] = 0;
    return best;
}

static struct sim_thread *pick_pos(struct chooser *chooser, const struct simulator *sim) {
    return sample(order_of(chooser), sim, false);
}

static struct sim_thread *pick_with_holds(struct chooser *chooser, const struct simulator *sim) {
    struct order *order = order_of(chooser);
    /* A thread that was left alone has gone past its hold. */
    if (sim->steps != order->next_step)
        sim->current->notes[PRIORITY] = 0;
    order->next_step = sim->steps + 1;
    return sample(order, sim, true);
}

/* Returns whether it is the first at its site. */
static bool add_hold(struct order *order) {
    struct hold *hold = &order->holds[order->hold_count++];
    struct site_pick pick = sites_pick(&order->sites, &order->random);
    const struct site *site = pick.site;
    *hold = (struct hold){.shape = site->shape, .object = pick.object, .last = UINT32_MAX};
    /* The first try is the boldest: all who come are held for as long as can be. */
    if (pick.is_first)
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

/* ---- The portfolio ---- */

static struct sim_thread *pick_and_study(struct chooser *chooser, const struct simulator *sim) {
    struct order *order = order_of(chooser);
    struct sim_thread *thread =
        sim->enabled_count > 1 ? order->pick(chooser, sim) : sim->enabled[0];
    sites_watch(&order->sites, sim, thread);
    return thread;
}

static enum strategy strategy_of_run(const struct order *order, enum strategy wanted) {
    /* Its length is odd, so that each is tried with and without injected cancels. */
    static const enum strategy portfolio[] = {
        STRATEGY_RANDOM,     STRATEGY_READS_FROM, STRATEGY_READS_FROM,
        STRATEGY_POS,        STRATEGY_READS_FROM, STRATEGY_PCT,
        STRATEGY_READS_FROM, STRATEGY_POS,        STRATEGY_PCT};
    /* The first run is always uniform: it shows how long a fair run is. */
    return order->runs && wanted != STRATEGY_PORTFOLIO
               ? wanted
               : portfolio[order->runs % COUNT_OF(portfolio)];
}

static bool studies(struct order *order, enum strategy wanted) {
    if (order->runs != order->next_study ||
        (wanted != STRATEGY_PORTFOLIO && wanted != STRATEGY_READS_FROM))
        return false;
    if (!order->runs || wanted == STRATEGY_READS_FROM || order->usual_picks >= PICKS_WORTH_A_STUDY)
        return true;
    order->next_study++;
    return false;
}

void order_begin_run(struct order *order, enum strategy strategy, uint64_t seed) {
    order->random = seed;
    order->picks = order->next_step = order->hold_count = 0;
    order->chooser.sees_every_step = studies(order, strategy);
    strategy = strategy_of_run(order, strategy);
    if (strategy == STRATEGY_RANDOM) {
        order->pick = pick_uniformly;
    } else if (strategy == STRATEGY_PCT) {
        order->pick = pick_pct;
        plan_pct(order);
    } else if (strategy == STRATEGY_READS_FROM && order->sites.count) {
        order->pick = pick_with_holds;
        plan_holds(order);
    } else {
        order->pick = pick_pos;
    }
    order->chooser.pick_thread = order->chooser.sees_every_step ? pick_and_study : order->pick;
}

void order_end_run(struct order *order, const struct simulator *sim) {
    /* Studies grow rarer, and soon stop if they find nothing new. */
    if (order->chooser.sees_every_step)
        order->next_study = (sites_learn(&order->sites) ? 3 : 16) * (order->runs + 1);
    order->runs++;
    bool was_fair = order->pick == pick_uniformly;
    if (was_fair && order->patience < 2 * sim->steps)
        order->patience = 2 * sim->steps;
    if (order->patience > sim->max_steps / 4)
        order->patience = sim->max_steps / 4;
    if (was_fair || sim->steps < order->patience)
        order->usual_picks =
            order->usual_picks ? (order->usual_picks + order->picks + 1) / 2 : order->picks;
}
