/* What a schedule is made of: a thread passes a choice point, or is given a value. */
#ifndef SUBLOOP_SEARCH_MOVE_H
#define SUBLOOP_SEARCH_MOVE_H

#include "seam/random.h"
#include "seam/seam.h"

/* Checks in saved schedules depend on these numbers: add only at the end. */
enum verb {
    VERB_POST,
    VERB_TAKE,
    VERB_CLOSE,
    VERB_FUTURE_WRITE,
    VERB_FUTURE_READ,
    VERB_FUTURE_WAIT,
    VERB_SYNC,
    VERB_LOCK,
    VERB_UNLOCK,
    VERB_READ,
    VERB_WRITE,
    VERB_POOL,
    VERB_NEXT_JOB,
    VERB_LOOPS,
    VERB_START,
    VERB_EXIT,
    VERB_JOIN,
    VERB_RELEASE,
    VERB_SOCKET,
    VERB_OPTION,
    VERB_DURATION,
    VERB_JITTER,
    VERB_FAULT,
    VERB_RANDOM,
    VERB_WAIT, /* a task suspends, and no cancel is injected */
    VERB_CANCEL,
    VERB_KINDS
};

struct move {
    enum verb verb;
    int64_t value; /* 0 for a verb that has none */
};

struct move move_of_op(enum op op);
struct move move_of_choice(enum choice_kind kind, int64_t answer);
const char *verb_word(enum verb verb);

/* Whether it is there only because of jitter or injected cancels, and changes nothing. */
static inline bool move_is_idle(struct move move) {
    return move.verb == VERB_WAIT || (move.verb == VERB_JITTER && move.value == 0);
}

/* Stands for all the moves of a run that are not idle. Starts zeroed. */
struct move_sum {
    uint64_t count;
    uint32_t check;
};

static inline void move_sum_add(struct move_sum *sum, struct move move) {
    if (move_is_idle(move))
        return;
    sum->count++;
    sum->check = (uint32_t)hash_word((uint64_t)move.verb << 32 | sum->check, (uint64_t)move.value);
}

struct move_text {
    char text[64];
};

/* "take", "take x3" or "duration 1.5s". */
struct move_text move_text(struct move move, uint64_t repeats);
/* Reads that back, changing `text`. Returns NULL, or what is wrong with it. */
const char *move_parse(char *text, struct move *move, uint64_t *repeats);

#endif
