/* A compiled scenario. Each step links to the next, and to the one that an error goes to, so a
 * run is a flat loop with no recursion. */
#ifndef SUBLOOP_SCENARIO_CODE_H
#define SUBLOOP_SCENARIO_CODE_H

#include "scenario/complaints.h"
#include "scenario/symbols.h"

/* In place of the number of a slot in a frame. */
#define SLOT_NONE UINT32_MAX
#define SLOT_NOW (UINT32_MAX - 1)

enum value_kind {
    VALUE_UNBOUND,
    VALUE_NUMBER,
    VALUE_TIME,
    VALUE_TEXT
};

/* A local is text, but one that reads as a plain number or a time is kept as that. */
struct value {
    union {
        int64_t number;
        struct symbol *text;
        struct binding *binding; /* in the slot of a future's name, which has no kind */
    };
    enum value_kind kind;
};

/* Some fixed text, then a local. */
struct piece {
    struct span before;
    uint32_t slot;
    const struct symbol *local;
};

struct term {
    enum sign sign;
    uint32_t slot;
    struct quantity constant; /* if it has no slot */
};

enum {
    SMALL_NUMBERS = 8
};

enum form {
    FORM_CONSTANT,
    FORM_LOCAL,    /* one local and nothing else */
    FORM_PAIR,     /* a local, `sign`, and a local or else `value` */
    FORM_TEXT,     /* anything else with locals in it */
    FORM_NAME_SLOT /* a future's name, kept in a slot like a local */
};

/* A value of a step, as written with its locals. */
struct operand {
    enum form form;
    uint32_t slot, right_slot;
    enum sign sign;
    struct symbol *text;
    struct meaning meaning;                      /* of a constant amount */
    struct value value;                          /* of a constant, to put into a local */
    const char *(*use)(struct meaning *meaning); /* of an amount */
    const struct piece *pieces;                  /* the last has no slot */
    const struct term *terms;                    /* NULL unless it is plainly an expression */
    uint32_t piece_count, term_count;
    uint32_t only_local;     /* its slot, or SLOT_NONE unless there is just one */
    uint32_t first_numbered; /* then its place in a run's numbered_texts */
    bool reads_clock;
    struct position at;
};

struct coroutine {
    const struct step *first;
    uint32_t slot_count;
    const char *name;
    struct position at;

    /* For the compiler. */
    const struct node *body;
    const char *function; /* the named coroutine in which it is written */
    struct start *starts;
    struct coroutine *queued;
    const struct step *task_step; /* one that needs a task, and that a start must reach */
    bool is_thread_body;          /* written out under `thread` or `executor` */
};

/* A local or a name that a coroutine takes from its starter. */
struct inheritance {
    uint32_t from, to;
    const struct inheritance *next;
};

struct assignment {
    uint32_t slot;
    const struct operand *value;
};

/* One place where a coroutine is started. */
struct start {
    struct coroutine *coroutine;
    const struct inheritance *inherited;
    const struct assignment *given; /* by `with` */
    uint32_t given_count;
    uint8_t size_class; /* of its frames */
    sl_task_options options;

    /* For the compiler. */
    struct coroutine *starter;
    struct start *next; /* of the same coroutine */
    bool is_on_thread;
};

struct handler {
    int status; /* 0 for the word `error` */
    const struct step *first;
};

struct frame;

/* A written step becomes one or more of these. */
struct step {
    sl_place place;
    /* Returns SL_OK to go on at `next`, or a status to take to `handler`. */
    int (*act)(struct frame *frame, const struct step *step);
    const struct step *next;
    const struct step *handler; /* the innermost catch, finally or end of a scope; or NULL */
    uint32_t counter;
    uint32_t into;          /* the slot for frame->result, once it has gone well */
    uint32_t slot, scratch; /* a local that it sets, and a slot for its own state */
    uint32_t count;         /* of the list below */
    const struct operand *name, *amount, *loop;
    union {
        const struct step *otherwise;
        const struct start *start;
        const struct start **starts;
        const struct operand *other;
        const struct operand **operands;
        const struct step **choices;
        const struct handler *handlers;
        struct symbol *line; /* that a failed assertion logs */
    };
    unsigned column;

    /* For coverage. */
    uint32_t first_arm, arm_count; /* the counters of its branches */
    bool is_written;               /* it is the first of a written step */
    const struct step *older;
};

#define ASSERTION_FAILED "assertion failed: "
#define TASK_SUFFIX ".task"

struct declaration {
    struct symbol *name;
    enum role role;
    int64_t amount; /* permits, size or first value; of a future, its loop or -1 if it is shared */
    uint32_t slot;  /* of a future's name in `main` */
};

struct declarations {
    struct declaration *items;
    size_t count, capacity;
};

/* The runtime's words come first in a table of error words. */
#define FIRST_ERROR SL_EASSERTION

struct error_words {
    struct symbol **items; /* from FIRST_ERROR on */
    size_t count, capacity;
};

struct code {
    const char *file;
    struct arena arena;
    struct symbols symbols;
    struct declarations loops, objects, futures; /* `main` is the first loop */
    struct coroutine *coroutines;                /* the named ones */
    size_t coroutine_count;
    struct start main;
    struct symbol *main_name;
    struct error_words error_words;
    unsigned workers;
    sl_duration jitter;
    bool searches_names; /* some future is found by a wildcard or a computed name */
    const struct step *newest_step;
    uint32_t counter_count, numbered_text_count;
};

/* Gives `word` a status of its own, if it has none. */
int error_words_add(struct error_words *words, struct symbol *word);

/* "a queue" or "a lock, semaphore or mutex". */
const char *roles_in_words(unsigned roles);

/* Whether it ends in TASK_SUFFIX. */
bool names_a_task(const char *name);

void code_free(struct code *code);

#endif
