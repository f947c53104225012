/* Which thread the explorer runs, and which others it will come back for. */
#include "search/explorer_state.h"

#include "seam/random.h"

enum {
    /* No thread waits for more steps than this, or a loop that spins on it would never end. */
    PATIENCE = 10000,
    /* Spinners can interleave without end, so this halves as the steps go by. */
    PATIENCE_WITH_A_SPINNER = 256,
    PATIENCE_HALVES_AFTER = EXPLORE_ENDLESS_STEPS / 6,

    /* An operation can land between any two turns of a polling loop, and several in any
     * combination. Once that has cost too much, only the turns near each end are tried. */
    POLL_BUDGET_STEPS = 30000000,
    POLL_SHORTEST = 16,
    POLL_END = 4
};

static void want(struct explorer *explorer, struct option *option) {
    if (option->state == OPTION_UNNEEDED)
        option->state = OPTION_WANTED;
    if (option->state == OPTION_UNFAIR)
        explorer->has_spinner = true;
    if (option->state == OPTION_OVER_BOUND) {
        explorer->gaps |= GAP_BIT(GAP_PREEMPTIONS);
        explorer->refusals++;
    }
}

void explore_want_all(struct explorer *explorer, uint32_t branch) {
    const struct branch *at = &explorer->tree.branches[branch];
    for (uint32_t i = at->first; i < at->first + at->count; i++)
        want(explorer, &explorer->tree.options[i]);
}

/* ---- Reversing races ---- */

static bool is_covered(enum option_state state) {
    return state == OPTION_WANTED || state == OPTION_TRIED || state == OPTION_ASLEEP;
}

/* One initial is enough. Returns whether that makes a new run. */
static bool want_an_initial(struct explorer *explorer, const struct race *race) {
    const struct branch *branch =
        &explorer->tree.branches[explorer->history.steps[race->earlier].branch];
    uint32_t count = history_initials(&explorer->history, race);
    struct option *choice = NULL;
    for (uint32_t i = 0; i < count; i++) {
        struct option *option = tree_find(&explorer->tree, branch, explorer->history.initials[i]);
        if (option && is_covered(option->state))
            return false;
        if (option && (!choice || option->state == OPTION_UNNEEDED))
            choice = option;
    }
    if (choice)
        want(explorer, choice);
    return choice;
}

/* Under a bound, equivalent orders differ in what they cost, and the way from one order within it
 * to another may lead through some that are not. So every thread is tried before every conflict,
 * and also where that turn began, since a switch there costs nothing more (Coons, Musuvathi and
 * McKinley, 2013). */
static void want_within_bound(struct explorer *explorer, const struct past_step *earlier) {
    if (earlier->turn_branch != NO_BRANCH)
        explore_want_all(explorer, earlier->turn_branch);
    if (earlier->branch != NO_BRANCH)
        explore_want_all(explorer, earlier->branch);
}

static bool is_amid_polling(const struct explorer *explorer, uint32_t index) {
    const struct past_step *step = &explorer->history.steps[index];
    uint32_t place = index - step->turn_start;
    uint32_t length = explorer->tree.branches[step->turn_branch].longest_turn;
    bool polls = access_of(step->op) == ACCESS_READ || (step->op == OP_TAKE && !step->was_open);
    return (polls || explorer->has_spinner) && length >= POLL_SHORTEST && place >= POLL_END &&
           place + POLL_END < length;
}

/* The same poll, near the start of its turn. */
static uint32_t early_poll(const struct history *history, uint32_t index) {
    const struct past_step *poll = &history->steps[index];
    for (uint32_t at = poll->previous;
         at != NO_STEP && at >= poll->turn_start && index >= poll->turn_start + POLL_END;
         at = history->steps[at].previous)
        if (history->steps[at].op == poll->op)
            index = at;
    return index;
}

void explore_reverse_race(struct history *history, const struct race *race) {
    struct explorer *explorer = CONTAINER_OF(history, struct explorer, history);
    bool had_rivals = history->steps[race->earlier].branch != NO_BRANCH;
    struct race reversed = *race;
    bool amid_polling = had_rivals && is_amid_polling(explorer, race->earlier);
    explorer->polls_thinned |= amid_polling && explorer->poll_steps > POLL_BUDGET_STEPS;
    if (amid_polling && (explorer->polls_thinned || explorer->has_spinner))
        reversed.earlier = early_poll(history, race->earlier);

    if (explorer->options.bounds_preemptions)
        want_within_bound(explorer, &history->steps[reversed.earlier]);
    else if (had_rivals && want_an_initial(explorer, &reversed) && amid_polling)
        explorer->poll_steps += explorer->run.pace.steps;
}

/* ---- Picking ---- */

static uint64_t question_of(const struct simulator *sim) {
    uint64_t question = (uint64_t)sim->now;
    for (uint32_t i = 0; i < sim->enabled_count; i++)
        question =
            hash_word(question, sim->enabled[i]->object->id * OP_KINDS + sim->enabled[i]->op);
    return question;
}

static struct sim_thread *starved_thread(const struct explorer *explorer,
                                         const struct simulator *sim) {
    uint64_t halvings = explorer->endless_steps / PATIENCE_HALVES_AFTER;
    uint32_t longest =
        explorer->has_spinner ? (uint32_t)PATIENCE_WITH_A_SPINNER >> halvings : PATIENCE;
    if (longest > sim->max_steps / 8)
        longest = (uint32_t)(sim->max_steps / 8);
    struct sim_thread *starved = NULL;
    for (uint32_t i = 0; i < sim->enabled_count; i++) {
        if (explorer->threads[sim->enabled[i]->index].waited > longest) {
            starved = sim->enabled[i];
            longest = explorer->threads[starved->index].waited;
        }
    }
    return starved;
}

static enum option_state first_state(const struct explorer *explorer, const struct simulator *sim,
                                     const struct sim_thread *thread,
                                     const struct sim_thread *starved) {
    const struct explore_options *options = &explorer->options;
    if (explorer->threads[thread->index].asleep)
        return OPTION_ASLEEP;
    if (starved)
        return OPTION_UNFAIR;
    if (options->bounds_preemptions && explorer->run.preemptions >= options->max_preemptions &&
        pace_is_preempted_by(&explorer->run.pace, sim, thread))
        return OPTION_OVER_BOUND;
    return OPTION_UNNEEDED;
}

/* NULL if every way on from here has been tried in an equivalent order, or is barred. */
static struct sim_thread *first_pick(struct explorer *explorer, const struct simulator *sim,
                                     struct sim_thread *starved) {
    if (starved && !explorer->threads[starved->index].asleep)
        return starved;
    uint32_t count = 0;
    for (uint32_t i = 0; i < sim->enabled_count; i++)
        if (first_state(explorer, sim, sim->enabled[i], starved) == OPTION_UNNEEDED)
            explorer->awake[count++] = sim->enabled[i];
    if (count)
        return plain_pick(&(struct pace){.last = explorer->run.pace.last}, explorer->awake, count);
    for (uint32_t i = 0; i < sim->enabled_count; i++)
        want(explorer,
             &(struct option){.state = first_state(explorer, sim, sim->enabled[i], starved)});
    return NULL;
}

static struct branch *new_branch(struct explorer *explorer, const struct simulator *sim,
                                 uint64_t question) {
    struct sim_thread *starved = starved_thread(explorer, sim);
    const struct sim_thread *pick = first_pick(explorer, sim, starved);
    if (!pick)
        return NULL;
    struct branch *branch = explorer_push(explorer, DECISION_THREAD, question);
    for (uint32_t i = 0; i < sim->enabled_count; i++) {
        const struct sim_thread *thread = sim->enabled[i];
        if (thread == pick)
            branch->taken = branch->first + i;
        tree_offer(&explorer->tree, thread->index,
                   thread == pick ? OPTION_TRIED : first_state(explorer, sim, thread, starved));
    }
    if (explorer->options.unreduced)
        explore_want_all(explorer, explorer->tree.depth - 1);
    return branch;
}

/* Returns the thread taken. The others wait, and those asleep wake if they conflict with it. */
static struct sim_thread *pass_branch(struct explorer *explorer, const struct simulator *sim,
                                      const struct branch *branch) {
    struct sim_thread *taken = sim->threads[tree_taken(&explorer->tree, branch)->answer];
    for (uint32_t i = branch->first; i < branch->first + branch->count; i++) {
        const struct option *option = &explorer->tree.options[i];
        struct explored_thread *thread = &explorer->threads[option->answer];
        thread->asleep = option->state == OPTION_ASLEEP &&
                         !threads_conflict(taken, sim->threads[option->answer]);
        thread->waited++;
    }
    explorer->run.preemptions += pace_is_preempted_by(&explorer->run.pace, sim, taken);
    return taken;
}

/* NULL if the run has nothing more to show. */
static struct sim_thread *pick_on_path(struct explorer *explorer, const struct simulator *sim) {
    explorer->run.last_thread_branch = NO_BRANCH;
    if (sim->enabled_count == 1)
        return explorer->threads[sim->enabled[0]->index].asleep ? NULL : sim->enabled[0];
    uint64_t question = question_of(sim);
    struct branch *branch = NULL;
    if (explorer_follow(explorer, question, &branch) && !branch)
        branch = new_branch(explorer, sim, question);
    if (!branch)
        return NULL;
    explorer->run.last_thread_branch = explorer->run.depth - 1;
    return pass_branch(explorer, sim, branch);
}

static void note_step(struct explorer *explorer, const struct simulator *sim,
                      const struct sim_thread *thread) {
    struct history *history = &explorer->history;
    uint32_t branch = explorer->run.last_thread_branch;
    explorer->threads[thread->index].waited = 0;
    if (explorer->options.unreduced)
        return;
    history_add(history, sim, thread, branch, explorer_is_on_new_ground(explorer));
    if (branch != NO_BRANCH) {
        const struct past_step *step = &history->steps[history->count - 1];
        uint32_t *longest = &explorer->tree.branches[step->turn_branch].longest_turn;
        if (*longest < history->count - step->turn_start)
            *longest = history->count - step->turn_start;
    }
    if (history_is_full(history)) {
        explorer->gaps |= GAP_BIT(GAP_CUT_SHORT);
        explorer->run.coasting = true;
    }
}

struct sim_thread *explore_pick_thread(struct chooser *chooser, const struct simulator *sim) {
    struct explorer *explorer = CONTAINER_OF(chooser, struct explorer, chooser);
    struct explore_run *run = &explorer->run;
    explorer_meet_threads(explorer, sim);
    struct sim_thread *thread = run->coasting ? NULL : pick_on_path(explorer, sim);
    if (thread) {
        note_step(explorer, sim, thread);
    } else {
        if (!run->coasting)
            history_race_blocked(&explorer->history, sim);
        run->coasting = true;
        thread = plain_pick(&run->pace, sim->enabled, sim->enabled_count);
    }
    pace_step(&run->pace, sim, thread);
    return thread;
}
