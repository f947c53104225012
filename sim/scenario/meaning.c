#include "scenario/meaning.h"

#include <string.h>

#include "seam/compiler.h"
#include "util/text.h"

static const char overflow[] = "it overflows 64 bits";

static bool is_blank(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static size_t length_of(struct span span) {
    return (size_t)(span.end - span.start);
}

static struct span trimmed(struct span span) {
    while (span.start < span.end && is_blank(*span.start))
        span.start++;
    while (span.start < span.end && is_blank(span.end[-1]))
        span.end--;
    return span;
}

static bool has_any(struct span span, const char *bytes) {
    for (const char *at = span.start; at < span.end; at++)
        if (strchr(bytes, *at))
            return true;
    return false;
}

struct span span_next_word(struct span *rest) {
    while (rest->start < rest->end && is_blank(*rest->start))
        rest->start++;
    const char *start = rest->start;
    while (rest->start < rest->end && !is_blank(*rest->start))
        rest->start++;
    return (struct span){start, rest->start};
}

bool span_is(struct span span, const char *word) {
    return length_of(span) == strlen(word) && memcmp(span.start, word, length_of(span)) == 0;
}

enum sign sign_of(struct span word) {
    static const char *const signs[] = {"", "+", "-", "*", "==", "!=", "<", "<=", ">", ">="};
    for (enum sign sign = SIGN_PLUS; sign < COUNT_OF(signs); sign++)
        if (span_is(word, signs[sign]))
            return sign;
    return SIGN_NONE;
}

/* ---- Arithmetic ---- */

static struct meaning failure(enum meaning_kind kind, const char *problem) {
    return (struct meaning){.kind = kind, .problem = problem};
}

/* A bare number stands for seconds. */
static bool make_time(struct quantity *quantity) {
    bool fits = quantity->is_time ||
                apply_sign(quantity->amount, SIGN_TIMES, SL_SECONDS(1), &quantity->amount);
    quantity->is_time = true;
    return fits;
}

static bool is_forever(struct quantity quantity) {
    return quantity.is_time && quantity.amount == SL_FOREVER;
}

static const char *combine(struct quantity *left, enum sign sign, struct quantity right) {
    bool is_time = left->is_time || right.is_time;
    if (sign == SIGN_TIMES && left->is_time && right.is_time)
        return "a duration can be multiplied only by a whole number";
    if (is_time && sign != SIGN_TIMES && !(make_time(left) && make_time(&right)))
        return overflow;
    if (sign == SIGN_MINUS && is_forever(right))
        return "forever cannot be subtracted";
    if (sign < SIGN_EQUAL && (is_forever(*left) || is_forever(right)))
        left->amount = SL_FOREVER;
    else if (!apply_sign(left->amount, sign, right.amount, &left->amount))
        return overflow;
    left->is_time = is_time && sign < SIGN_EQUAL;
    return NULL;
}

static void calculate(struct calculation *calculation, struct quantity *left, enum sign sign,
                      struct quantity right) {
    if (sign == SIGN_NONE)
        *left = right;
    else if (!calculation->problem)
        calculation->problem = combine(left, sign, right);
}

void calculation_add_term(struct calculation *calculation, enum sign sign, struct quantity term) {
    if (sign == SIGN_NONE || sign == SIGN_TIMES) {
        calculate(calculation, &calculation->product, sign, term);
        return;
    }
    calculate(calculation, &calculation->total, calculation->adding, calculation->product);
    calculation->product = term;
    calculation->adding = sign;
    if (sign >= SIGN_EQUAL) {
        calculation->left = calculation->total;
        calculation->comparison = sign;
        calculation->adding = SIGN_NONE;
    }
}

struct meaning calculation_result(struct calculation *calculation) {
    calculate(calculation, &calculation->total, calculation->adding, calculation->product);
    calculate(calculation, &calculation->left, calculation->comparison, calculation->total);
    if (calculation->problem)
        return failure(MEANING_IMPOSSIBLE, calculation->problem);
    return (struct meaning){.kind = calculation->left.is_time ? MEANING_TIME : MEANING_NUMBER,
                            .low = calculation->left.amount,
                            .high = calculation->left.amount};
}

/* ---- Reading ---- */

static const char *after_sign(struct span term) {
    return term.start + (length_of(term) > 1 && (*term.start == '-' || *term.start == '+'));
}

static bool looks_numeric(struct span term) {
    const char *first = after_sign(term);
    if (first + 1 < term.end && *first == '.')
        first++;
    return (first < term.end && is_digit(*first)) || span_is(term, "forever");
}

static const char *read_term(struct span term, struct quantity *out) {
    struct span digits = {after_sign(term), term.end};
    int64_t direction = *term.start == '-' ? -1 : 1;
    *out = (struct quantity){0};
    const char *at = digits.start;
    bool fits = true;
    for (; at < digits.end && is_digit(*at); at++)
        fits = fits && apply_sign(out->amount, SIGN_TIMES, 10, &out->amount) &&
               apply_sign(out->amount, SIGN_PLUS, direction * (*at - '0'), &out->amount);
    if (at > digits.start && at < digits.end && *at == '.') /* as in 3.0 */
        for (at++; at < digits.end && *at == '0';)
            at++;
    if (at == digits.end)
        return fits ? NULL : overflow;
    struct span rest = digits;
    span_next_word(&rest);
    span_next_word(&rest);
    if (rest.start != rest.end || has_any(digits, "/%()&|"))
        return "terms are joined only by + - * and one of == != < <= > >=";
    if (has_any(digits, "+-*<>=!") && !has_any(digits, "eE"))
        return "each of + - * == != < <= > >= needs a space on both sides";
    out->is_time = true;
    const char *problem = duration_parse(digits.start, length_of(digits), &out->amount);
    out->amount *= problem ? 0 : direction;
    return problem;
}

/* Takes the words up to the next sign off `rest`, and that sign too. */
static struct span next_term(struct span *rest, enum sign *following) {
    struct span term = {rest->start, rest->start};
    for (struct span word; word = span_next_word(rest), length_of(word); term.end = word.end)
        if ((*following = sign_of(word)) != SIGN_NONE)
            return trimmed(term);
    *following = SIGN_NONE;
    return trimmed(term);
}

static int order_of(struct span left, struct span right) {
    size_t common = length_of(left) < length_of(right) ? length_of(left) : length_of(right);
    int order = memcmp(left.start, right.start, common);
    return order ? order : (length_of(left) > common) - (length_of(right) > common);
}

static bool is_in_any_case(struct span span, const char *word) {
    return length_of(span) == strlen(word) && strncasecmp(span.start, word, length_of(span)) == 0;
}

/* One term, or two that are compared, of which at least one is not numeric. */
static struct meaning meaning_of_words(struct span text) {
    enum sign sign = SIGN_NONE;
    enum sign further = SIGN_NONE;
    struct span left = next_term(&text, &sign);
    struct span right = next_term(&text, &further);
    if (sign == SIGN_NONE)
        return (struct meaning){.kind = MEANING_WORDS,
                                .is_truth =
                                    is_in_any_case(left, "true") || is_in_any_case(left, "false"),
                                .low = is_in_any_case(left, "true")};
    if (sign < SIGN_EQUAL || further != SIGN_NONE)
        return failure(MEANING_MALFORMED, "only numbers and durations can be added or multiplied");
    if (sign > SIGN_UNEQUAL && (looks_numeric(left) || looks_numeric(right)))
        return failure(MEANING_IMPOSSIBLE, "a word is neither less nor more than a number");
    struct meaning meaning = {.kind = MEANING_NUMBER};
    apply_sign(order_of(left, right), sign, 0, &meaning.low);
    meaning.high = meaning.low;
    return meaning;
}

static struct meaning meaning_of_expression(struct span text) {
    struct calculation calculation = {0};
    struct span rest = text;
    size_t terms = 0;
    size_t comparisons = 0;
    bool has_words = false;
    for (enum sign sign = SIGN_NONE, following; sign != SIGN_NONE || !terms; sign = following) {
        struct span term = next_term(&rest, &following);
        if (!length_of(term) && (terms || following != SIGN_NONE))
            return failure(MEANING_MALFORMED, "a sign needs a term on both sides");
        if (sign >= SIGN_EQUAL && ++comparisons > 1)
            return failure(MEANING_MALFORMED, "an expression has at most one comparison");
        struct quantity quantity = {0};
        const char *problem = looks_numeric(term) ? read_term(term, &quantity) : NULL;
        if (problem)
            return failure(MEANING_MALFORMED, problem);
        has_words |= !looks_numeric(term);
        calculation_add_term(&calculation, sign, quantity);
        terms++;
    }
    struct meaning meaning = has_words ? meaning_of_words(text) : calculation_result(&calculation);
    meaning.is_single = terms == 1;
    return meaning;
}

static struct meaning meaning_of_range(struct meaning low, struct meaning high) {
    if (low.kind > MEANING_WORDS || high.kind > MEANING_WORDS)
        return low.kind > MEANING_WORDS ? low : high;
    if (low.kind == MEANING_WORDS || high.kind == MEANING_WORDS)
        return failure(MEANING_MALFORMED, "a range is two numbers or durations, as in 1ms..2s");
    struct quantity from = {low.low, low.kind == MEANING_TIME};
    struct quantity to = {high.low, high.kind == MEANING_TIME};
    if (from.is_time != to.is_time && !(make_time(&from) && make_time(&to)))
        return failure(MEANING_IMPOSSIBLE, overflow);
    return (struct meaning){.kind = to.is_time ? MEANING_TIME : MEANING_NUMBER,
                            .is_range = true,
                            .low = from.amount,
                            .high = to.amount};
}

struct meaning meaning_of(struct span text) {
    text = trimmed(text);
    const char *dots = memmem(text.start, length_of(text), "..", 2);
    if (!dots || !looks_numeric(text))
        return meaning_of_expression(text);
    if (dots + 2 < text.end && dots[2] == '.')
        return failure(MEANING_MALFORMED, "a range has two dots");
    return meaning_of_range(meaning_of_expression((struct span){text.start, dots}),
                            meaning_of_expression((struct span){dots + 2, text.end}));
}

/* ---- Uses ---- */

static const char *problem_of(const struct meaning *meaning) {
    return meaning->kind > MEANING_WORDS ? meaning->problem : NULL;
}

const char *meaning_as_number(struct meaning *meaning) {
    if (meaning->kind == MEANING_NUMBER && !meaning->is_range)
        return NULL;
    return problem_of(meaning) ? meaning->problem : "a whole number is needed here";
}

const char *meaning_as_condition(struct meaning *meaning) {
    if (meaning->kind == MEANING_WORDS && meaning->is_truth)
        meaning->kind = MEANING_NUMBER;
    return meaning_as_number(meaning);
}

const char *meaning_as_number_range(struct meaning *meaning) {
    if (meaning->kind == MEANING_NUMBER && meaning->is_range)
        return NULL;
    return problem_of(meaning) ? meaning->problem
                               : "a list or a range of whole numbers, such as 0..2, is needed here";
}

const char *meaning_as_duration(struct meaning *meaning) {
    if (meaning->kind == MEANING_WORDS)
        return "a duration is a number and a unit, such as 1.5s or 200ms, or forever";
    if (problem_of(meaning))
        return meaning->problem;
    struct quantity low = {meaning->low, meaning->kind == MEANING_TIME};
    struct quantity high = {meaning->high, low.is_time};
    if (!make_time(&low) || !make_time(&high))
        return "a duration is at most 292 years; write forever for no limit";
    if (low.amount < 0)
        return "a duration cannot be negative";
    if (low.amount > high.amount)
        return "a range of durations goes from the shorter to the longer";
    if (meaning->is_range && is_forever(high))
        return "a range cannot end in forever";
    meaning->kind = MEANING_TIME;
    meaning->low = low.amount;
    meaning->high = high.amount;
    return NULL;
}

const char *meaning_as_any(struct meaning *meaning) {
    if (meaning->is_range && meaning->kind == MEANING_NUMBER)
        return "only a range of durations can be picked from; use `choose` for numbers";
    return meaning->is_range ? meaning_as_duration(meaning) : problem_of(meaning);
}
