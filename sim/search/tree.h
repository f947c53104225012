/* The path from the root of the search to the current run, with what is left to try beside it. */
#ifndef SUBLOOP_SEARCH_TREE_H
#define SUBLOOP_SEARCH_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum option_state {
    OPTION_UNNEEDED, /* so far */
    OPTION_WANTED,
    OPTION_TRIED,
    OPTION_ASLEEP, /* all that could follow it has been tried, here or in an equivalent order */
    OPTION_OVER_BOUND,
    OPTION_UNFAIR
};

struct option {
    int64_t answer; /* for a thread, its index */
    enum option_state state;
};

struct branch {
    uint64_t question;            /* a hash, which the same path must give again */
    uint32_t kind;                /* enum choice_kind, or DECISION_THREAD */
    uint32_t first, count, taken; /* in tree->options */
    uint32_t longest_turn;        /* seen of the thread taken, if this is its turn's first branch */
    uint64_t refusals;            /* the search's count of them, when the option was taken */
    int64_t low, high, now;       /* of a choice */
};

/* Starts zeroed. */
struct tree {
    struct branch *branches;
    struct option *options;
    uint32_t depth;
    size_t branch_capacity, option_capacity;
};

void tree_free(struct tree *tree);
/* The new deepest branch, which has no options yet. */
struct branch *tree_push(struct tree *tree, uint32_t kind, uint64_t question);
/* These two work on the deepest branch. */
void tree_offer(struct tree *tree, int64_t answer, enum option_state state);
bool tree_take_wanted(struct tree *tree);
/* NULL if the branch has no such option. */
struct option *tree_find(const struct tree *tree, const struct branch *branch, int64_t answer);

static inline struct option *tree_taken(const struct tree *tree, const struct branch *branch) {
    return &tree->options[branch->taken];
}

#endif
