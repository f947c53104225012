/* A YAML file as a tree, with aliases and merge keys resolved and every scalar as text. */
#ifndef SUBLOOP_SCENARIO_DOCUMENT_H
#define SUBLOOP_SCENARIO_DOCUMENT_H

#include "scenario/arena.h"
#include "scenario/source.h"

enum node_kind {
    NODE_SCALAR,
    NODE_LIST,
    NODE_MAPPING
};

/* How YAML may have read a scalar otherwise than it was meant. */
enum trap {
    TRAP_COMMENT = 1 << 0,     /* " #" ends it, and does not look like the start of a comment */
    TRAP_FOLDED_ITEM = 1 << 1, /* it goes on over a line that starts with a dash */
    TRAP_ANCHOR = 1 << 2,      /* "&word" stands before it, and no alias uses that */
    TRAP_COMMA = 1 << 3,       /* a comma between brackets or braces ends it */
};

struct node {
    unsigned char kind;
    unsigned char traps;
    bool is_plain; /* a scalar without quotes */
    unsigned char height;
    struct position at;
    uint32_t weight; /* how many values it expands to */
    uint32_t count;  /* bytes, items or pairs */
    union {
        const char *text;
        struct node **items; /* of a mapping: key, value, key, value... Each key is a scalar */
    };
};

struct document {
    struct source source;
    struct arena arena;
    const struct node *root;

    /* The shape of the top mapping in the source, as byte offsets. */
    bool is_flow;
    unsigned indent;
    size_t end;                          /* where a further entry can go */
    size_t schedule_start, schedule_end; /* its entry; both 0 without one */
    bool schedule_is_last;
};

/* Takes `source`, which is decoded. Free the document even if this fails. */
bool document_read(struct document *document, struct source source, struct complaints *complaints);
void document_free(struct document *document);

/* NULL if there is none, or if `mapping` is no mapping. */
const struct node *node_get(const struct node *mapping, const char *key);
/* Nothing was written, or YAML's or JSON's word for that. */
bool node_is_null(const struct node *node);
/* New. */
json_t *node_json(const struct node *node);

static inline const struct node *node_key(const struct node *mapping, size_t index) {
    return mapping->items[2 * index];
}

static inline const struct node *node_value(const struct node *mapping, size_t index) {
    return mapping->items[2 * index + 1];
}

#endif
