/* A deadlock or a livelock in words: who waits for whom, and the step at which each stands. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/phrase.h"
#include "report/waits.h"
#include "util/draft.h"

enum {
    MOST_WAITERS = 12,
    MOST_NAMED = 4, /* of the things that one waits for, or of a lock's holders */
    MOST_HOPS = 6
};

struct teller {
    const struct report *report;
    struct waits waits;
    struct note *note;
    FILE *out;
    size_t waiters;
    bool *told; /* by node */
};

static const struct entity *entity_at(const struct teller *teller, uint32_t node) {
    return &teller->report->cast.entities[node];
}

/* Takes `text`. */
static void write_taking(const struct teller *teller, char *text) {
    text_write_safely(teller->out, text);
    free(text);
}

/* The edge to speak of: the cycle's, or else the first. */
static const struct edge *main_edge(const struct teller *teller, uint32_t number) {
    const struct node *node = &teller->waits.nodes[number];
    uint32_t edge = node->next_in_cycle ? node->next_in_cycle : node->first_edge;
    return edge ? &teller->waits.edges[edge] : NULL;
}

/* The other ends of the node's edges that are like `named`. False if there are none. */
static bool write_others(const struct teller *teller, uint32_t node, const struct edge *named) {
    const struct edge *edges = teller->waits.edges;
    const char *titles[MOST_NAMED];
    size_t count = 1;
    for (uint32_t i = teller->waits.nodes[node].first_edge; i; i = edges[i].next)
        if (&edges[i] != named && edges[i].bond == named->bond && count++ < MOST_NAMED)
            titles[count - 1] = entity_at(teller, edges[i].to)->title;
    for (size_t i = 1; i < count && i < MOST_NAMED; i++)
        fprintf(teller->out, "%s%s", i + 1 == count ? " and " : ", ", titles[i]);
    if (count > MOST_NAMED)
        fprintf(teller->out, " and %zu more", count - MOST_NAMED);
    return count > 1;
}

static void write_dead_end(const struct teller *teller, const struct entity *entity) {
    if (entity->kind == SL_OBJECT_TASK && entity->ended)
        fputs(", which has ended", teller->out);

    else if (entity->kind == SL_OBJECT_LOOP_FUTURE || entity->kind == SL_OBJECT_SHARED_FUTURE)
        fputs(entity->ended ? ", which has ended" : ", which is pending", teller->out);
}

/* A loop that a task blocks has no line of its own, nor has a thread with nothing to do. */
static bool is_waiter(const struct teller *teller, uint32_t node) {
    const sl_trace_event *stuck = teller->waits.nodes[node].stuck;
    return stuck && mark_of(teller->report, stuck) != MARK_HIDDEN;
}

/* Goes on from what is waited for, through locks and futures, to the next that waits. */
static void write_onward(const struct teller *teller, uint32_t node) {
    static const char *const bonds[] = {
        [BOND_WAITS] = ", which waits for",
        [BOND_NEEDS_LOOP] = ", which needs",
        [BOND_HELD_BY] = ", held by",
        [BOND_COMES_FROM] = ", which comes from",
        [BOND_QUEUED] = ", which is queued behind",
        [BOND_OUTLASTS] = ", which still has",
    };
    for (size_t hops = 0; hops < MOST_HOPS && !is_waiter(teller, node); hops++) {
        const struct edge *edge = main_edge(teller, node);
        if (!edge) {
            write_dead_end(teller, entity_at(teller, node));
            return;
        }
        const struct entity *next = entity_at(teller, edge->to);
        /* A submitted task has the name of its future. */
        bool needs_noun = edge->bond == BOND_COMES_FROM && next->kind == SL_OBJECT_TASK;
        fprintf(teller->out, "%s %s%s", bonds[edge->bond], needs_noun ? "task " : "", next->title);
        if (write_others(teller, node, edge))
            return;
        node = edge->to;
    }
}

static void write_wait(const struct teller *teller, uint32_t node, const sl_trace_event *stuck) {
    const struct edge *edge = main_edge(teller, node);
    sl_wait_kind wait = (sl_wait_kind)stuck->number;
    if (!edge && !stuck->task && wait == SL_WAIT_NONE) {
        fputs("is still running", teller->out);
        return;
    }
    if (!edge) {
        write_taking(teller, phrase_wait(teller->report, wait, stuck->object));
        if (wait == SL_WAIT_SLEEP && teller->note->kind == FINDING_DEADLOCK)
            fputs(" for ever", teller->out);
        return;
    }
    const struct entity *awaited = entity_at(teller, edge->to);
    if (edge->bond == BOND_NEEDS_LOOP)
        fprintf(teller->out, "needs %s", awaited->title);
    else
        write_taking(teller, phrase_wait(teller->report, wait, awaited->id));
    if (!write_others(teller, node, edge))
        write_onward(teller, edge->to);
}

/* Its loop is blocked, beside the wait that is spoken of. */
static bool also_needs_loop(const struct teller *teller, uint32_t node) {
    uint32_t last = teller->waits.nodes[node].last_edge;
    return last && teller->waits.edges[last].bond == BOND_NEEDS_LOOP &&
           &teller->waits.edges[last] != main_edge(teller, node);
}

static void tell_waiter(struct teller *teller, uint32_t node) {
    const sl_trace_event *stuck = teller->waits.nodes[node].stuck;
    if (!is_waiter(teller, node) || teller->told[node])
        return;
    teller->told[node] = true;
    if (teller->waiters++ >= MOST_WAITERS)
        return;
    fprintf(teller->out, "\n%s ", entity_at(teller, node)->title);

    if (stuck->task)
        fprintf(teller->out, "on %s%s ", also_needs_loop(teller, node) ? "blocked " : "",
                report_title(teller->report, stuck->thread));
    write_wait(teller, node, stuck);
    if (stuck->place) {
        fputs("\n  at ", teller->out);
        write_taking(teller, phrase_place(stuck->place));
    }
    note_mark(teller->note, stuck);
}

static uint32_t next_in_cycle(const struct teller *teller, uint32_t node) {
    return teller->waits.edges[teller->waits.nodes[node].next_in_cycle].to;
}

/* Returns the first waiter on the cycle, or 0 if it has none, as a ring of chained futures. */
static uint32_t start_of_cycle(const struct teller *teller) {
    uint32_t node = teller->waits.cycle;
    while (node && !is_waiter(teller, node)) {
        node = next_in_cycle(teller, node);
        if (node == teller->waits.cycle)
            return 0;
    }
    return node;
}

static void tell_deadlock(struct teller *teller) {
    uint32_t start = start_of_cycle(teller);
    fprintf(teller->out, "nothing can move at %s",
            report_time(teller->report, teller->report->trace->end).text);
    if (!start)
        return;
    size_t length = 0;
    uint32_t node = start;
    fputs("; the cycle is ", teller->out);
    do {
        if (is_waiter(teller, node) && length++ < MOST_WAITERS)
            fprintf(teller->out, "%s -> ", entity_at(teller, node)->title);
    } while ((node = next_in_cycle(teller, node)) != start);
    if (length > MOST_WAITERS)
        fprintf(teller->out, "%zu more -> ", length - MOST_WAITERS);
    fputs(entity_at(teller, start)->title, teller->out);
    do
        tell_waiter(teller, node);
    while ((node = next_in_cycle(teller, node)) != start);
}

/* First come those that were still at work when the trace ended, latest first. */
static void tell_livelock(struct teller *teller) {
    const struct report *report = teller->report;
    const struct trace *trace = report->trace;
    struct sim_settings limits = {0};
    if (report->source.subject)
        limits = report->source.subject->settings;
    fprintf(teller->out, "the run was still going at %s, at its limit of %" PRIu64 " steps or %s",
            report_time(report, trace->end).text,
            limits.max_steps ? limits.max_steps : SIM_DEFAULT_MAX_STEPS,
            time_text(limits.max_time ? limits.max_time : SIM_DEFAULT_MAX_TIME).text);
    for (size_t i = trace->whole_count; i-- > 0;) {
        const sl_trace_event *event = &trace->events[i];
        if (event->kind != SL_TRACE_STUCK)
            tell_waiter(teller, cast_number(&report->cast, cast_actor(&report->cast, event)->id));
    }
}

void stuck_explain(const struct report *report, struct note *note) {
    struct draft draft;
    struct teller teller = {.report = report,
                            .note = note,
                            .out = draft_begin(&draft),
                            .told = must_alloc(report->cast.count, sizeof(bool))};
    waits_init(&teller.waits, &report->cast, report->trace);
    if (note->kind == FINDING_DEADLOCK)
        tell_deadlock(&teller);
    else
        tell_livelock(&teller);
    for (uint32_t node = 1; node < report->cast.count; node++)
        tell_waiter(&teller, node);
    if (teller.waiters > MOST_WAITERS)
        fprintf(teller.out, "\nand %zu more", teller.waiters - MOST_WAITERS);
    char *notice = report_cut_notice(report);
    if (notice)
        fprintf(teller.out, "\n%s", notice);
    free(notice);
    note->words = draft_end(&draft);
    waits_destroy(&teller.waits);
    free(teller.told);
}
