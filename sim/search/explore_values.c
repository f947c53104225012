/* The values that the explorer tries: every option and fault, one cancel a run, and a sample of
 * each range. */
#include "search/explorer_state.h"

#include "seam/random.h"

enum {
    /* Sampling cannot be complete, so it is kept from growing faster than the square of a run's
     * length: a run takes two ranges off their low ends, or has one hold-up by jitter. */
    SAMPLES_A_RUN = 2,
    TIES_A_RANGE = 3,
    /* A loop that goes round this often on the chooser's word alone could do so for ever. */
    MAX_ROUNDS = 1000
};

static bool is_time(uint32_t kind) {
    return kind == CHOICE_DURATION || kind == CHOICE_JITTER;
}

static unsigned sample_cost(enum choice_kind kind) {
    return kind == CHOICE_JITTER ? SAMPLES_A_RUN : 1;
}

void explore_note_deadline(struct explorer *explorer, sl_time deadline) {
    struct explore_run *run = &explorer->run;
    if (run->deadline_count < EXPLORE_DEADLINES)
        run->deadlines[run->deadline_count++] = deadline;
}

/* The deadlines are those of the latest run, so they include some set only after this choice. */
static void offer_ties(struct explorer *explorer, const struct branch *branch) {
    const struct explore_run *run = &explorer->run;
    unsigned ties = 0;
    for (size_t i = 0; i < run->deadline_count && ties < TIES_A_RANGE; i++) {
        sl_duration tie = run->deadlines[i] - branch->now;
        if (tie <= branch->low || tie >= branch->high || tree_find(&explorer->tree, branch, tie))
            continue;
        ties++;
        for (sl_duration offset = -1; offset <= 1; offset++)
            if (!tree_find(&explorer->tree, branch, tie + offset))
                tree_offer(&explorer->tree, tie + offset, OPTION_WANTED);
    }
}

void explore_offer_more(struct explorer *explorer) {
    const struct branch *branch = &explorer->tree.branches[explorer->tree.depth - 1];
    struct option *taken = tree_taken(&explorer->tree, branch);
    if (!is_time(branch->kind)) {
        if (taken->answer < branch->high)
            *taken = (struct option){taken->answer + 1, OPTION_WANTED};
    } else if (branch->count == 1) {
        tree_offer(&explorer->tree, branch->high, OPTION_WANTED);
    } else if (branch->count == 2) {
        offer_ties(explorer, branch);
    }
}

/* Whether the run may still give this choice another answer than its lowest. */
static bool may_vary(struct explorer *explorer, enum choice_kind kind) {
    const struct explore_run *run = &explorer->run;
    if (kind == CHOICE_CANCEL)
        return !run->cancelled;
    if (is_time(kind))
        return run->samples + sample_cost(kind) <= SAMPLES_A_RUN;
    if (run->detours == MAX_ROUNDS)
        explorer->gaps |= GAP_BIT(GAP_CUT_SHORT);
    return run->detours < MAX_ROUNDS;
}

/* The same in every order of the threads, and not so plain that ids collide. */
static int64_t fixed_draw(struct explorer *explorer, const struct simulator *sim,
                          const struct choice *choice) {
    explorer_meet_threads(explorer, sim);
    uint64_t state =
        hash_word(sim->current->base.id, explorer->threads[sim->current->index].draws++);
    return random_between(&state, choice->low, choice->high);
}

bool explore_pick_value(struct chooser *chooser, const struct simulator *sim,
                        const struct choice *choice, int64_t *answer) {
    static const unsigned gaps[CHOICE_KINDS] = {[CHOICE_DURATION] = GAP_BIT(GAP_RANGE),
                                                [CHOICE_JITTER] = GAP_BIT(GAP_JITTER),
                                                [CHOICE_RANDOM] = GAP_BIT(GAP_RANDOM)};
    struct explorer *explorer = CONTAINER_OF(chooser, struct explorer, chooser);
    struct explore_run *run = &explorer->run;
    explorer->gaps |= gaps[choice->kind];
    *answer = choice->kind == CHOICE_RANDOM ? fixed_draw(explorer, sim, choice) : choice->low;
    if (choice->kind == CHOICE_DURATION && !choice->low && ++run->empty_sleeps > MAX_ROUNDS) {
        explorer->has_spinner = true;
        *answer = choice->high;
        return true;
    }
    if (choice->kind == CHOICE_RANDOM || !may_vary(explorer, choice->kind))
        return true;

    uint64_t question =
        hash_word(hash_word(sim->current->base.id + choice->kind, (uint64_t)choice->low),
                  (uint64_t)choice->high);
    struct branch *branch = NULL;
    if (!explorer_follow(explorer, question, &branch))
        return true;
    if (!branch) {
        branch = explorer_push(explorer, choice->kind, question);
        branch->low = choice->low;
        branch->high = choice->high;
        branch->now = sim->now;
        tree_offer(&explorer->tree, choice->low, OPTION_TRIED);
    }
    *answer = tree_taken(&explorer->tree, branch)->answer;
    if (*answer != choice->low) {
        run->cancelled |= choice->kind == CHOICE_CANCEL;
        run->detours += choice->kind == CHOICE_OPTION || choice->kind == CHOICE_FAULT;
        run->samples += is_time(choice->kind) ? sample_cost(choice->kind) : 0;
    }
    return true;
}
