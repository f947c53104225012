/* The depth-first walk from run to run. */
#include "search/explorer_state.h"

#include <stdlib.h>

#include "seam/random.h"
#include "util/memory.h"

enum {
    MAX_DEPTH = 1 << 20
};

static struct explorer *explorer_of(struct chooser *chooser) {
    return CONTAINER_OF(chooser, struct explorer, chooser);
}

/* The same choices have led somewhere else, so the path below here means nothing. */
static void lose_the_path(struct explorer *explorer) {
    explorer->gaps |= GAP_BIT(GAP_NONDETERMINISM);
    explorer->tree.depth = explorer->run.depth;
    explorer->run.coasting = true;
}

bool explorer_follow(struct explorer *explorer, uint64_t question, struct branch **branch) {
    struct explore_run *run = &explorer->run;
    *branch = NULL;
    if (run->coasting)
        return false;
    if (run->depth == MAX_DEPTH) {
        explorer->gaps |= GAP_BIT(GAP_CUT_SHORT);
        run->coasting = true;
    } else if (run->depth < explorer->tree.depth) {
        if (explorer->tree.branches[run->depth].question == question)
            *branch = &explorer->tree.branches[run->depth++];
        else
            lose_the_path(explorer);
    }
    return !run->coasting;
}

struct branch *explorer_push(struct explorer *explorer, uint32_t kind, uint64_t question) {
    explorer->run.depth++;
    struct branch *branch = tree_push(&explorer->tree, kind, question);
    branch->refusals = explorer->refusals;
    return branch;
}

void explorer_meet_threads(struct explorer *explorer, const struct simulator *sim) {
    if (explorer->run.threads_met == sim->thread_count)
        return;
    explorer->threads = must_grow(explorer->threads, &explorer->thread_capacity, sim->thread_count,
                                  sizeof *explorer->threads);
    explorer->awake = must_grow(explorer->awake, &explorer->awake_capacity, sim->thread_count,
                                sizeof *explorer->awake);
    while (explorer->run.threads_met < sim->thread_count)
        explorer->threads[explorer->run.threads_met++] = (struct explored_thread){0};
}

static void run_begins(struct chooser *chooser, const struct simulator *sim) {
    (void)sim;
    struct explorer *explorer = explorer_of(chooser);
    explorer->run = (struct explore_run){.last_thread_branch = NO_BRANCH};
    history_begin_run(&explorer->history);
}

static void race_blocked(struct explorer *explorer, const struct simulator *sim) {
    if (!explorer->run.coasting && explorer_is_on_new_ground(explorer))
        history_race_blocked(&explorer->history, sim);
}

static void clock_moves(struct chooser *chooser, const struct simulator *sim, sl_time to) {
    struct explorer *explorer = explorer_of(chooser);
    race_blocked(explorer, sim);
    history_clock_moves(&explorer->history);
    explore_note_deadline(explorer, to);
    explorer->run.empty_sleeps = 0;
}

static void timer_set(void *context, const sl_trace_event *event) {
    explore_note_deadline(context, event->number);
}

static bool others_could_run(const struct simulator *sim) {
    uint32_t alive = 0;
    for (uint32_t i = 0; i < sim->thread_count; i++)
        alive += !sim->threads[i]->ended;
    return alive > 1;
}

static void run_ends(struct chooser *chooser, const struct simulator *sim, int halted) {
    struct explorer *explorer = explorer_of(chooser);
    if (!explorer->run.coasting && explorer->run.depth < explorer->tree.depth)
        lose_the_path(explorer);
    if (halted == SL_ELIVELOCK || explorer->has_spinner)
        explorer->endless_steps += sim->steps;
    if (halted == SL_OK || halted == SL_EDEADLOCK) {
        race_blocked(explorer, sim);
        return;
    }
    /* Where it stopped the other threads was a matter of order, though they shared no object. */
    if (others_could_run(sim))
        explorer->gaps |= GAP_BIT(GAP_CUT_SHORT);
    if (halted != SL_ELIVELOCK && !explorer->run.coasting &&
        explorer->run.last_thread_branch != NO_BRANCH)
        explore_want_all(explorer, explorer->run.last_thread_branch);
}

struct explorer *explorer_new(const struct explore_options *options) {
    struct explorer *explorer = must_alloc(1, sizeof *explorer);
    explorer->options = *options;
    explorer->gaps = GAP_BIT(GAP_UNFINISHED);
    explorer->history.tells_every_conflict = options->bounds_preemptions;
    explorer->history.on_race = explore_reverse_race;
    explorer->chooser = (struct chooser){
        .pick_thread = explore_pick_thread,
        .pick_value = explore_pick_value,
        .run_begins = run_begins,
        .run_ends = run_ends,
        .clock_moves = clock_moves,
        .observer = {SL_TRACE_BIT(SL_TRACE_TIMER_SET), timer_set, explorer},
        .sees_every_step = true,
        .injects_cancels = options->inject_cancels,
    };
    return explorer;
}

void explorer_free(struct explorer *explorer) {
    if (!explorer)
        return;
    tree_free(&explorer->tree);
    history_free(&explorer->history);
    free(explorer->threads);
    free(explorer->awake);
    free(explorer);
}

/* Moves the deepest branch on to its next option, if it has one. */
static bool turn_aside(struct explorer *explorer) {
    struct tree *tree = &explorer->tree;
    struct branch *branch = &tree->branches[tree->depth - 1];
    /* A thread may sleep only if nothing that could follow it was left out for the bound. */
    if (branch->kind == DECISION_THREAD && !explorer->options.unreduced &&
        branch->refusals == explorer->refusals)
        tree_taken(tree, branch)->state = OPTION_ASLEEP;
    branch->refusals = explorer->refusals;
    if (tree_take_wanted(tree))
        return true;
    if (branch->kind != DECISION_THREAD)
        explore_offer_more(explorer);
    return tree_take_wanted(tree);
}

struct chooser *explorer_next(struct explorer *explorer) {
    if (!explorer->started) {
        explorer->started = true;
        return &explorer->chooser;
    }
    while (explorer->tree.depth && !turn_aside(explorer))
        explorer->tree.depth--;
    if (explorer->tree.depth && explorer->endless_steps >= EXPLORE_ENDLESS_STEPS) {
        explorer->gaps |= GAP_BIT(explorer->has_spinner ? GAP_SPINNING : GAP_CUT_SHORT);
        explorer->tree.depth = 0;
    }
    explorer->repeated = explorer->tree.depth;
    if (explorer->tree.depth)
        return &explorer->chooser;
    explorer->gaps &= ~GAP_BIT(GAP_UNFINISHED);
    return NULL;
}

unsigned explorer_gaps(const struct explorer *explorer) {
    bool spins = explorer->has_spinner || explorer->polls_thinned;
    return explorer->gaps | (spins ? GAP_BIT(GAP_SPINNING) : 0);
}

const char *explore_gap_text(enum explore_gap gap) {
    static const char *const texts[GAP_KINDS] = {
        [GAP_UNFINISHED] = "the search was stopped with schedules still to try",
        [GAP_PREEMPTIONS] = "some schedules need more pre-emptions than the bound allows",
        [GAP_RANGE] = "a range of durations was only sampled",
        [GAP_JITTER] = "jitter was only sampled",
        [GAP_RANDOM] = "random numbers were only sampled",
        [GAP_SPINNING] = "a thread polls or spins, and not every turn of its loop was tried",
        [GAP_CUT_SHORT] = "a run was halted with other threads still going, or had no end",
        [GAP_NONDETERMINISM] = "the same choices gave different runs",
    };
    return texts[gap];
}
