#include "report/waits.h"

#include <stdlib.h>

#include "seam/compiler.h"
#include "seam/random.h"
#include "util/memory.h"

static void add_edge(struct waits *waits, sl_id from, sl_id to, enum bond bond) {
    struct node *node = &waits->nodes[cast_number(waits->cast, from)];
    uint32_t target = cast_number(waits->cast, to);
    if (node == waits->nodes || !target)
        return;
    uint32_t edge = (uint32_t)++waits->edge_count;
    waits->edges = must_grow(waits->edges, &waits->edge_capacity, edge + 1, sizeof *waits->edges);
    waits->edges[edge] = (struct edge){.to = target, .bond = bond};
    *(node->last_edge ? &waits->edges[node->last_edge].next : &node->first_edge) = edge;
    node->last_edge = edge;
}

static const sl_trace_event *stuck_of(const struct waits *waits, sl_id id) {
    return waits->nodes[cast_number(waits->cast, id)].stuck;
}

static bool is_blocked(const struct waits *waits, sl_id thread) {
    const sl_trace_event *stuck = stuck_of(waits, thread);
    return stuck && (stuck->number == SL_WAIT_MUTEX || stuck->number == SL_WAIT_RESULT);
}

/* The permits of one lock that one task or thread has taken and not given back. */
struct holding {
    sl_id lock, holder;
    size_t permits;
    uint32_t next_taken; /* among the holdings of this lock that may have permits */
    bool listed;
};

struct ledger {
    struct id_table numbers;
    struct holding *holdings; /* from 1 */
    size_t capacity;
    uint32_t *latest_taken; /* by the lock's number in the cast */
};

static struct holding *holding_of(struct ledger *ledger, sl_id lock, sl_id holder) {
    uint32_t number = id_table_add(&ledger->numbers, hash_word(lock, holder));
    ledger->holdings =
        must_grow(ledger->holdings, &ledger->capacity, number + 1, sizeof *ledger->holdings);
    ledger->holdings[number].lock = lock;
    ledger->holdings[number].holder = holder;
    return &ledger->holdings[number];
}

static void note_taken(struct ledger *ledger, uint32_t *list, struct holding *holding) {
    holding->permits++;
    if (holding->listed)
        return;
    holding->listed = true;
    holding->next_taken = *list;
    *list = (uint32_t)(holding - ledger->holdings);
}

/* Anyone may release a lock. One who holds none of it releases the latest permit taken. */
static void note_released(struct ledger *ledger, uint32_t *list, struct holding *holding) {
    while (!holding->permits && *list) {
        holding = &ledger->holdings[*list];
        if (holding->permits)
            break;
        holding->listed = false;
        *list = holding->next_taken;
    }
    holding->permits -= holding->permits > 0;
}

static void connect_holders(struct waits *waits, const struct trace *trace) {
    struct ledger ledger = {.latest_taken = must_alloc(waits->cast->count, sizeof(uint32_t))};
    for (size_t i = 0; i < trace->count && trace->events[i].kind != SL_TRACE_STUCK; i++) {
        const sl_trace_event *event = &trace->events[i];
        if (event->kind != SL_TRACE_ACQUIRED && event->kind != SL_TRACE_RELEASED)
            continue;
        uint32_t *list = &ledger.latest_taken[cast_number(waits->cast, event->object)];
        sl_id actor = event->task ? event->task : event->thread;
        /* A mutex is its thread's, but the task that locked it is the one to unlock it. */
        sl_id holder = event->other && event->other != event->thread ? event->other : actor;
        struct holding *holding = holding_of(&ledger, event->object, holder);
        (event->kind == SL_TRACE_ACQUIRED ? note_taken : note_released)(&ledger, list, holding);
    }
    for (uint32_t i = 1; i <= ledger.numbers.count; i++)
        if (ledger.holdings[i].permits)
            add_edge(waits, ledger.holdings[i].lock, ledger.holdings[i].holder, BOND_HELD_BY);
    id_table_free(&ledger.numbers);
    free(ledger.holdings);
    free(ledger.latest_taken);
}

static void connect_to_threads(struct waits *waits, sl_id waiter) {
    for (size_t i = 1; i < waits->cast->count; i++) {
        const struct entity *thread = &waits->cast->entities[i];
        if (thread->kind == SL_OBJECT_THREAD && is_blocked(waits, thread->id))
            add_edge(waits, waiter, thread->id, BOND_OUTLASTS);
    }
}

static void connect_stuck(struct waits *waits, const sl_trace_event *event) {
    sl_id waiter = event->task ? event->task : event->thread;
    const sl_trace_event *thread = stuck_of(waits, event->thread);
    if (!event->task && event->other)
        add_edge(waits, waiter, event->other, BOND_HELD_BY);
    else if (event->number == SL_WAIT_THREADS && !event->object)
        connect_to_threads(waits, waiter);
    else
        add_edge(waits, waiter, event->object, BOND_WAITS);
    if (event->task && stuck_of(waits, waiter) == event && thread && thread->number == SL_WAIT_IDLE)
        add_edge(waits, event->thread, waiter, BOND_OUTLASTS);
}

static void connect_pending(struct waits *waits, const struct entity *entity) {
    if (entity->ended)
        return;
    if (entity->kind != SL_OBJECT_TASK && entity->started)
        add_edge(waits, entity->id, entity->started->thread, BOND_COMES_FROM);
    add_edge(waits, entity->id, entity->source, BOND_COMES_FROM);
    if (is_blocked(waits, entity->home) && stuck_of(waits, entity->home)->other != entity->id)
        add_edge(waits, entity->id, entity->home, BOND_NEEDS_LOOP);
}

/* To a few of the threads only, so that edges do not grow as jobs times threads. */
static void connect_queued_jobs(struct waits *waits) {
    const struct cast *cast = waits->cast;
    sl_id threads[8];
    size_t count = 0;
    for (size_t i = 1; i < cast->count && count < COUNT_OF(threads); i++) {
        const struct entity *job = &cast->entities[i];
        if (job->is_pooled && job->started && !job->ended)
            threads[count++] = job->started->thread;
    }
    for (size_t i = 1; i < cast->count; i++) {
        const struct entity *job = &cast->entities[i];
        for (size_t j = 0; j < count && job->is_pooled && !job->started && !job->ended; j++)
            add_edge(waits, job->id, threads[j], BOND_QUEUED);
    }
}

/* A lock that was handed to a task which cannot run is not what that task waits for. */
static bool is_served(const struct waits *waits, const sl_trace_event *stuck) {
    const struct node *lock = &waits->nodes[cast_number(waits->cast, stuck->object)];
    return stuck->number == SL_WAIT_PERMIT && is_blocked(waits, stuck->thread) &&
           lock->first_edge &&
           waits->edges[lock->first_edge].to == cast_number(waits->cast, stuck->task);
}

enum visit {
    UNSEEN,
    ON_PATH,
    DONE
};

/* Depth first, without recursion: a chain of waits may be as long as there are tasks. */
static uint32_t search(struct waits *waits, uint32_t root, uint8_t *visits, uint32_t *path) {
    size_t depth = 0;
    for (uint32_t next = root; next || depth;) {
        if (next && visits[next] == ON_PATH)
            return next;
        if (next && visits[next] == UNSEEN) {
            visits[next] = ON_PATH;
            path[depth++] = next;
        }
        if (!depth)
            break;
        struct node *node = &waits->nodes[path[depth - 1]];
        node->next_in_cycle =
            node->next_in_cycle ? waits->edges[node->next_in_cycle].next : node->first_edge;
        next = node->next_in_cycle ? waits->edges[node->next_in_cycle].to : 0;
        if (!next)
            visits[path[--depth]] = DONE;
    }
    return 0;
}

static void find_cycle(struct waits *waits) {
    size_t count = waits->cast->count;
    uint8_t *visits = must_alloc(count, sizeof *visits);
    uint32_t *path = must_alloc(count, sizeof *path);
    for (uint32_t root = 1; root < count && !waits->cycle; root++)
        if (waits->nodes[root].stuck)
            waits->cycle = search(waits, root, visits, path);
    /* The way into the cycle is no part of it. */
    for (size_t i = 0; waits->cycle && path[i] != waits->cycle; i++)
        waits->nodes[path[i]].next_in_cycle = 0;
    free(visits);
    free(path);
}

void waits_init(struct waits *waits, const struct cast *cast, const struct trace *trace) {
    *waits = (struct waits){.cast = cast, .nodes = must_alloc(cast->count, sizeof *waits->nodes)};
    for (size_t i = trace->count; i-- > 0;) {
        const sl_trace_event *event = &trace->events[i];
        if (event->kind == SL_TRACE_STUCK)
            waits->nodes[cast_number(cast, event->task ? event->task : event->thread)].stuck =
                event;
    }
    /* In a trace that lost its locking, old holders would be named wrongly. */
    if (!trace->lacks_causes)
        connect_holders(waits, trace);
    for (size_t i = 0; i < trace->count; i++)
        if (trace->events[i].kind == SL_TRACE_STUCK && !is_served(waits, &trace->events[i]))
            connect_stuck(waits, &trace->events[i]);
    for (size_t i = 1; i < cast->count; i++)
        connect_pending(waits, &cast->entities[i]);
    connect_queued_jobs(waits);
    find_cycle(waits);
}

void waits_destroy(struct waits *waits) {
    free(waits->nodes);
    free(waits->edges);
}
