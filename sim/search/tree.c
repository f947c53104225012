#include "search/tree.h"

#include <stdlib.h>

#include "util/memory.h"

void tree_free(struct tree *tree) {
    free(tree->branches);
    free(tree->options);
}

struct branch *tree_push(struct tree *tree, uint32_t kind, uint64_t question) {
    tree->branches = must_grow(tree->branches, &tree->branch_capacity, (size_t)tree->depth + 1,
                               sizeof *tree->branches);
    struct branch *branch = &tree->branches[tree->depth++];
    uint32_t first = tree->depth > 1 ? branch[-1].first + branch[-1].count : 0;
    *branch = (struct branch){.question = question, .kind = kind, .first = first, .taken = first};
    return branch;
}

void tree_offer(struct tree *tree, int64_t answer, enum option_state state) {
    struct branch *branch = &tree->branches[tree->depth - 1];
    size_t index = (size_t)branch->first + branch->count++;
    tree->options =
        must_grow(tree->options, &tree->option_capacity, index + 1, sizeof *tree->options);
    tree->options[index] = (struct option){answer, state};
}

bool tree_take_wanted(struct tree *tree) {
    struct branch *branch = &tree->branches[tree->depth - 1];
    for (uint32_t i = branch->first; i < branch->first + branch->count; i++) {
        if (tree->options[i].state == OPTION_WANTED) {
            tree->options[i].state = OPTION_TRIED;
            branch->taken = i;
            branch->longest_turn = 0;
            return true;
        }
    }
    return false;
}

struct option *tree_find(const struct tree *tree, const struct branch *branch, int64_t answer) {
    for (uint32_t i = branch->first; i < branch->first + branch->count; i++)
        if (tree->options[i].answer == answer)
            return &tree->options[i];
    return NULL;
}
