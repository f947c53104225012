/* Every name, word and log line is kept once, so that equal texts are equal pointers and a name
 * leads straight to what it stands for. */
#ifndef SUBLOOP_SCENARIO_SYMBOLS_H
#define SUBLOOP_SCENARIO_SYMBOLS_H

#include <string.h>

#include "scenario/arena.h"
#include "scenario/meaning.h"

/* What a text is in the scenario: any number of these. */
enum role {
    IS_LOOP = 1 << 0,
    IS_LOCK = 1 << 1,
    IS_SEMAPHORE = 1 << 2,
    IS_EVENT = 1 << 3,
    IS_QUEUE = 1 << 4,
    IS_MUTEX = 1 << 5,
    IS_VAR = 1 << 6,
    IS_DECLARED_FUTURE = 1 << 7,
    IS_GIVEN_NAME = 1 << 8, /* by `as` */
    IS_COROUTINE = 1 << 9,
    IS_LOCAL = 1 << 10,
    IS_NAME_PREFIX = 1 << 11, /* what stands before the first $ of an `as` */
    IS_STEM = 1 << 12,        /* of a wildcard that some name may match */
    IS_SELF = 1 << 13,
    IS_RAISED = 1 << 14,
    IS_LOGGED = 1 << 15,
    IS_LOGGED_PREFIX = 1 << 16, /* what stands before the first local of a log line */

    IS_OBJECT = IS_LOCK | IS_SEMAPHORE | IS_EVENT | IS_QUEUE | IS_MUTEX,
    IS_FUTURE = IS_DECLARED_FUTURE | IS_GIVEN_NAME
};

struct symbol {
    uint64_t hash;
    struct symbol *below[4];
    struct symbol *older;
    struct meaning meaning; /* kept by symbol_meaning */
    unsigned roles;
    uint32_t loop, object, var; /* its place among the declarations, in each of those roles */
    uint32_t coroutine;
    uint32_t watch; /* from 1, if `expect` speaks of it */
    uint32_t mark;  /* for whoever owns the table */
    int error;      /* its status as an error word, or 0 */
    uint32_t length;
    char bytes[];
};

/* A tree that branches on the bits of the hash, so it never has to be resized. Starts zeroed. */
struct symbols {
    struct symbol *root;
    struct symbol *newest;
    struct arena arena;
    const struct symbols *base; /* optional: looked in first, and never added to */
};

struct symbol *symbols_find(const struct symbols *symbols, const void *bytes, size_t length);
__attribute__((returns_nonnull)) struct symbol *symbols_add(struct symbols *symbols,
                                                            const void *bytes, size_t length);
void symbols_forget(struct symbols *symbols);
struct meaning symbol_meaning(struct symbol *symbol);

static inline struct symbol *symbols_add_string(struct symbols *symbols, const char *string) {
    return symbols_add(symbols, string, strlen(string));
}

static inline struct span symbol_span(const struct symbol *symbol) {
    return (struct span){symbol->bytes, symbol->bytes + symbol->length};
}

static inline bool symbol_is_word(const struct symbol *symbol) {
    return symbol->length && !strpbrk(symbol->bytes, " \t\r\n,");
}

static inline bool symbol_is_wildcard(const struct symbol *symbol) {
    return symbol->length && symbol->bytes[symbol->length - 1] == '*';
}

#endif
