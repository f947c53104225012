/* From a document to code. After a complaint the compiler goes on with stand-ins, so that one pass
 * finds several faults; code that was complained of is never run. */
#ifndef SUBLOOP_SCENARIO_COMPILER_H
#define SUBLOOP_SCENARIO_COMPILER_H

#include "scenario/bounds.h"
#include "scenario/code.h"
#include "scenario/document.h"

/* The links that lead to whichever step is appended next. */
struct loose_end {
    const struct step **link;
    struct loose_end *next;
};

struct compiler {
    struct code *code;
    struct complaints *complaints;
    struct coroutine *queue, **queue_end; /* every coroutine, named or written out in a step */
    struct doubt *wildcards, *caught_words;
    bool computes_errors;

    struct symbols slot_keys; /* each marked with its place in `variables`, from 1 */
    struct variable *variables;
    size_t variable_count, variable_capacity;
    size_t *reads; /* the places of those that are read */
    size_t read_count, read_capacity;
    size_t inherited_count;

    /* Where it stands in one coroutine. */
    struct coroutine *coroutine;
    struct loose_end *loose_ends;
    const struct step *handler;
    uint32_t group;      /* the slot of the innermost group, or SLOT_NONE */
    unsigned conditions; /* not 0 if a run may pass this step by */
    bool may_have_left;  /* a `return` or a `raise` has been passed */
    sl_place last_place;
};

/* A step as it stands in the file. */
struct written {
    const struct node *mapping;
    const struct node *value; /* of its verb */
    const struct verb *verb;
    sl_place place;
    unsigned column;
    bool has_step;
};

struct verb {
    const char *name;
    void (*compile)(struct compiler *compiler, struct written *written);
    /* The action of its first step, for verbs that share `compile`. */
    int (*act)(struct frame *frame, const struct step *step);
    bool needs_task;
    const char *required[3], *optional[4]; /* its options, each until NULL */
};

/* Each list ends with a verb that has no name, and the list of lists with NULL. */
extern const struct verb control_verbs[], scope_verbs[], work_verbs[], future_verbs[], sync_verbs[];
extern const struct verb *const verb_lists[];
extern const char *const scenario_keys[];

/* ---- compile.c ---- */

/* Compiles all but `expect`, and says whether that is worth reading. `compiler` starts with only
 * its code and its complaints. */
bool compile_scenario(struct compiler *compiler, const struct node *root);
void compiler_free(struct compiler *compiler);
void queue_coroutine(struct compiler *compiler, struct coroutine *coroutine);
/* The same as want_new_name, with the further rules for a future. */
struct symbol *check_future_name(struct compiler *compiler, const struct node *node);

static inline void *compiler_alloc(struct compiler *compiler, size_t count, size_t size) {
    return arena_zeroed(&compiler->code->arena, count, size);
}

/* ---- shapes.c: each complains unless the node is as wanted. `what` starts the sentence ---- */

bool want_scalar(struct compiler *compiler, const struct node *node, const char *what);
/* These two return how many items or pairs to read. Null has none, and NULL too. */
size_t want_list(struct compiler *compiler, const struct node *node, const char *what);
size_t want_mapping(struct compiler *compiler, const struct node *node, const char *what);
/* The same for a list that cannot be empty. */
size_t want_items(struct compiler *compiler, const struct node *node, const char *what);
/* Complains of each key that is not in `keys`, which ends with NULL. */
void want_keys(struct compiler *compiler, const struct node *mapping, const char *const *keys,
               const char *where);
/* The scalar's symbol, or a stand-in. */
struct symbol *want_symbol(struct compiler *compiler, const struct node *node, const char *what);
/* The same for a name that the file gives to something. */
struct symbol *want_new_name(struct compiler *compiler, const struct node *node);
struct symbol *want_error_word(struct compiler *compiler, const struct node *node);
/* A constant from `low` to `high`. */
int64_t want_number(struct compiler *compiler, const struct node *node, int64_t low, int64_t high);
sl_duration want_duration(struct compiler *compiler, const struct node *node);
void complain_of_amount(struct compiler *compiler, const struct node *node, const char *problem);
/* Says that `name` has none of `roles`, and what may have been meant. */
void complain_of_name(struct compiler *compiler, struct position at, const struct symbol *name,
                      unsigned roles);
void suggest_name(struct compiler *compiler, const char *word, unsigned roles);

/* ---- slots.c ---- */

/* Gives their roles to the locals and names that any step under `node` sets. */
void survey_names(struct compiler *compiler, const struct node *node);
/* Whether some symbol of this role starts the text, or is all of it. */
bool has_prefix_in_role(const struct compiler *compiler, struct span text, enum role role);
bool may_name_future(const struct compiler *compiler, const struct symbol *name);
/* Slots of the coroutine being compiled. */
uint32_t slot_to_read(struct compiler *compiler, const struct symbol *name, bool is_future,
                      struct position at);
uint32_t slot_to_write(struct compiler *compiler, const struct symbol *name, bool is_future);
uint32_t slots_for_scratch(struct compiler *compiler, uint32_t count);
/* The slot, in the coroutine started, of a local that `with` gives. */
uint32_t slot_to_give(struct compiler *compiler, struct start *start, const struct symbol *name);
/* False, with a complaint the first time, past the limit on what starts hand on. */
bool count_inherited(struct compiler *compiler, size_t more, struct position at);
/* Once all is compiled: works out what each start must hand on, and warns of what is read where
 * nothing can have set it. */
void link_slots(struct compiler *compiler);

/* ---- operands.c ---- */

struct operand *operand_of_text(struct compiler *compiler, const struct node *node);
/* `use` is one of the meaning_as_ functions. Without a node it is `absent`. */
struct operand *operand_of_amount(struct compiler *compiler, const struct node *node,
                                  const char *(*use)(struct meaning *meaning), int64_t absent);
/* The name of something declared. */
struct operand *operand_of_name(struct compiler *compiler, const struct node *node, unsigned roles);
/* Beside the roles of futures, IS_EVENT allows an event, IS_SELF `self` and IS_STEM a wildcard. */
struct operand *operand_of_future(struct compiler *compiler, const struct node *node,
                                  unsigned roles);
/* The status of a constant one is its meaning. */
struct operand *operand_of_error(struct compiler *compiler, const struct node *node);
/* Sets step->name and step->slot from the step's `as`, if it has one. */
void compile_as(struct compiler *compiler, const struct written *written, struct step *step);
struct symbol *want_local(struct compiler *compiler, const struct node *node);
/* The slot of the local that `node` names, or SLOT_NONE without a node. */
uint32_t slot_of_local(struct compiler *compiler, const struct node *node);

/* ---- doubts.c: what is valid, but can never have an effect ---- */

void note_wildcard(struct compiler *compiler, const struct symbol *wildcard, struct position at);
void note_caught(struct compiler *compiler, const struct symbol *word, struct position at);
/* Once all is compiled. */
void caution_of_doubts(struct compiler *compiler);

/* ---- steps.c ---- */

void register_verbs(struct compiler *compiler);
void compile_coroutine(struct compiler *compiler, struct coroutine *coroutine);
/* NULL has no steps. */
void compile_steps(struct compiler *compiler, const struct node *steps);
/* The same for steps that a run may pass by. */
void compile_optional_steps(struct compiler *compiler, const struct node *steps);
/* The same with errors and returns going to `handler`, which is then appended. */
void compile_scope(struct compiler *compiler, const struct node *steps, struct step *handler);
struct step *step_new(struct compiler *compiler, struct written *written,
                      int (*act)(struct frame *frame, const struct step *step));
void step_append(struct compiler *compiler, struct step *step);
/* Both of those. */
struct step *step_emit(struct compiler *compiler, struct written *written,
                       int (*act)(struct frame *frame, const struct step *step));
void step_add_arms(struct compiler *compiler, struct step *step, size_t count);
/* Notes that the step cannot run on a plain thread. */
void step_needs_task(struct compiler *compiler, const struct step *step);
/* For a step that leaves its number in frame->result. */
void compile_into(struct compiler *compiler, const struct written *written, struct step *step);
/* After a step that leaves a number in frame->count: stores it, if the step has `option`. */
void emit_keep_count(struct compiler *compiler, struct written *written, const char *option);
/* After a step with a limit: counts its timing out, or not, as a branch. */
void emit_timeout_arms(struct compiler *compiler, struct written *written, struct step *step);
void add_loose_end(struct compiler *compiler, const struct step **link);
/* Sets the loose ends aside in `later`, and starts a branch from `link`. */
void start_branch(struct compiler *compiler, const struct step **link, struct loose_end **later);
void join_branches(struct compiler *compiler, struct loose_end *later);
void tie_loose_ends(struct compiler *compiler, const struct step *to);

static inline const struct node *option_of(const struct written *written, const char *name) {
    return node_get(written->mapping, name);
}

/* ---- What the files of verbs share ---- */

int act_nothing(struct frame *frame, const struct step *step);
void compile_with_duration(struct compiler *compiler, struct written *written);
/* `coroutine` is a name or a list of steps. */
struct start *compile_start(struct compiler *compiler, const struct written *written,
                            const struct node *coroutine);

#endif
