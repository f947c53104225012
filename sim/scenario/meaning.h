/* What a text comes to as a number, a duration, a range or a comparison. */
#ifndef SUBLOOP_SCENARIO_MEANING_H
#define SUBLOOP_SCENARIO_MEANING_H

#include <subloop.h>

enum sign {
    SIGN_NONE,
    SIGN_PLUS,
    SIGN_MINUS,
    SIGN_TIMES,
    SIGN_EQUAL, /* the comparisons start here */
    SIGN_UNEQUAL,
    SIGN_LESS,
    SIGN_AT_MOST,
    SIGN_MORE,
    SIGN_AT_LEAST
};

enum meaning_kind {
    MEANING_UNKNOWN, /* not worked out yet */
    MEANING_NUMBER,
    MEANING_TIME,
    MEANING_WORDS,
    MEANING_MALFORMED, /* whatever its numbers are */
    MEANING_IMPOSSIBLE /* with these numbers */
};

struct meaning {
    enum meaning_kind kind;
    bool is_range;
    bool is_truth;  /* the word true or false */
    bool is_single; /* one term, so that it means the same inside any expression */
    union {
        struct {
            int64_t low, high; /* equal unless it is a range */
        };
        const char *problem; /* of the last two kinds */
    };
};

struct quantity {
    int64_t amount;
    bool is_time;
};

/* An expression that is read term by term. It starts zeroed. */
struct calculation {
    struct quantity left, total, product;
    enum sign comparison, adding;
    const char *problem;
};

/* Some bytes of a text. */
struct span {
    const char *start, *end;
};

/* Takes the next blank-separated word off `rest`. It is empty when none is left. */
struct span span_next_word(struct span *rest);
bool span_is(struct span span, const char *word);
enum sign sign_of(struct span word);

/* `sign` is what stands before the term: SIGN_NONE for the first. */
void calculation_add_term(struct calculation *calculation, enum sign sign, struct quantity term);
struct meaning calculation_result(struct calculation *calculation);

struct meaning meaning_of(struct span text);

/* Each turns a meaning into what a step needs, and returns NULL or why it cannot. */
const char *meaning_as_number(struct meaning *meaning);
const char *meaning_as_condition(struct meaning *meaning);
const char *meaning_as_number_range(struct meaning *meaning);
const char *meaning_as_duration(struct meaning *meaning);
/* Anything that can be worked out. */
const char *meaning_as_any(struct meaning *meaning);

/* False on overflow. */
static inline bool apply_sign(int64_t left, enum sign sign, int64_t right, int64_t *out) {
    /* For each comparison, a bit for each of less, equal and more that satisfies it. */
    static const unsigned char holds[] = {
        [SIGN_EQUAL] = 2,   [SIGN_UNEQUAL] = 5, [SIGN_LESS] = 1,
        [SIGN_AT_MOST] = 3, [SIGN_MORE] = 4,    [SIGN_AT_LEAST] = 6};
    if (sign >= SIGN_EQUAL) {
        *out = holds[sign] >> ((left >= right) + (left > right)) & 1;
        return true;
    }
    if (sign == SIGN_TIMES)
        return !__builtin_mul_overflow(left, right, out);
    return !(sign == SIGN_MINUS ? __builtin_sub_overflow(left, right, out)
                                : __builtin_add_overflow(left, right, out));
}

#endif
