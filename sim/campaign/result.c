#include "campaign/result.h"

#include <inttypes.h>
#include <string.h>

#include "util/draft.h"
#include "util/text.h"

/* Just under a power of two, at which a table would double. The error is then about 1%. */
#define SET_LIMIT 16000

void result_init_sets(struct distinct sets[SET_KINDS], const struct subject *subject,
                      enum campaign_mode mode) {
    size_t expected = subject->counts_outcomes ? subject->expected_outcomes : 0;
    size_t judged_limit = expected > SET_LIMIT ? expected : SET_LIMIT;
    sets[SET_OUTCOMES] = (struct distinct){.limit = mode == CAMPAIGN_FUZZ ? SET_LIMIT : SIZE_MAX};
    sets[SET_ORDERS] = (struct distinct){.limit = SET_LIMIT};
    sets[SET_JUDGED_OUTCOMES] = (struct distinct){.limit = judged_limit};
}

void result_init(struct campaign_result *result, const struct subject *subject,
                 enum campaign_mode mode) {
    *result = (struct campaign_result){.name = must_copy(subject->name), .mode = mode};
    result_init_sets(result->sets, subject, mode);
}

void failure_free(struct failure *failure) {
    free(failure->why);
    free(failure->story);
    free(failure->saved);
    free(failure->page);
    free(failure->replay_command);
}

void result_drop_outcomes(struct campaign_result *result) {
    for (size_t i = 0; i < SET_KINDS; i++)
        distinct_drop(&result->sets[i]);
    for (size_t i = 0; i < result->outcome_count; i++) {
        free(result->outcomes[i].json);
        free(result->outcomes[i].saved);
    }
    free(result->outcomes);
    result->outcomes = NULL;
    result->outcome_count = result->outcome_capacity = 0;
}

void result_free(struct campaign_result *result) {
    result_drop_outcomes(result);
    for (size_t i = 0; i < result->failure_count; i++)
        failure_free(&result->failures[i]);
    free(result->name);
    free(result->warnings);
    free(result->unmet);
    free(result->error);
    free(result->log);
    free(result->story);
    *result = (struct campaign_result){0};
}

enum campaign_status result_status(const struct campaign_result *result) {
    if (result->error)
        return STATUS_ERROR;
    if (result->counts.failing || result->unmet)
        return STATUS_FAILED;
    return result->gaps || result->interrupted ? STATUS_INCOMPLETE : STATUS_PASSED;
}

finding_set result_findings(const struct campaign_result *result) {
    finding_set found = 0;
    for (enum finding kind = 0; kind < FINDING_KINDS; kind++)
        if (result->counts.findings[kind])
            found |= FINDING_BIT(kind);
    return found;
}

json_t *findings_to_json(finding_set kinds) {
    json_t *words = must_have(json_array());
    for (enum finding kind = 0; kind < FINDING_KINDS; kind++)
        if (kinds & FINDING_BIT(kind))
            json_array_append_new(words, must_have(json_string(finding_name(kind))));
    return words;
}

bool findings_from_json(const json_t *words, finding_set *kinds) {
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        enum finding kind;
        if (!word || !finding_from_name(word, &kind))
            return false;
        *kinds |= FINDING_BIT(kind);
    }
    return json_is_array(words);
}

const char *failure_kind(const struct failure *failure) {
    return failure->failing ? finding_name((enum finding)__builtin_ctz(failure->failing))
                            : "expectation";
}

void lines_append(char **lines, const char *more) {
    if (!more)
        return;
    char *both = must_format("%s%s", *lines ? *lines : "", more);
    free(*lines);
    *lines = both;
}

char *lines_made_safe(const char *text) {
    struct draft safe;
    FILE *out = draft_begin(&safe);
    char *copy = must_copy(text);
    char *rest = NULL;
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        text_write_safely(out, line);
        fputc('\n', out);
    }
    free(copy);
    return draft_end_or_null(&safe);
}

void result_add_error(struct campaign_result *result, char *message) {
    if (!message)
        return;
    char *safe = lines_made_safe(message);
    if (safe && !(result->error && strstr(result->error, safe)))
        lines_append(&result->error, safe);
    free(safe);
    free(message);
}

static void judge_outcome_count(const struct campaign_result *result, const struct subject *subject,
                                FILE *out) {
    const struct distinct *set = &result->sets[SET_JUDGED_OUTCOMES];
    uint64_t count = distinct_count(set);
    size_t expected = subject->expected_outcomes;
    /* A set that was thinned had more than was expected, whatever its estimate. */
    if (set->halvings)
        fprintf(out, "outcomes: expected %zu, but there are more than %zu\n", expected, set->limit);
    else if (count > expected || (count < expected && !result->cut_short))
        fprintf(out, "outcomes: expected %zu, but found %" PRIu64 "\n", expected, count);
}

void result_judge(struct campaign_result *result, struct subject *subject) {
    struct draft unmet;
    FILE *out = draft_begin(&unmet);
    if (subject->counts_outcomes)
        judge_outcome_count(result, subject, out);
    /* What was not seen may have been in the runs that were not made. */
    if (!result->cut_short) {
        finding_set missing = subject->expected_findings & ~result_findings(result);
        for (enum finding kind = 0; kind < FINDING_KINDS; kind++)
            if (missing & FINDING_BIT(kind))
                fprintf(out, "findings: expected %s, but no run had it\n", finding_name(kind));
        if (subject->explain_unmet)
            subject->explain_unmet(subject, out);
    }
    free(result->unmet);
    result->unmet = draft_end_or_null(&unmet);
}

void counters_add(uint64_t *sums, const uint64_t *more, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (__builtin_add_overflow(sums[i], more[i], &sums[i]))
            sums[i] = UINT64_MAX;
}

void run_counts_add(struct run_counts *sum, const struct run_counts *more) {
    counters_add(&sum->runs, &more->runs, 1);
    counters_add(&sum->failing, &more->failing, 1);
    counters_add(sum->findings, more->findings, FINDING_KINDS);
    counters_add(sum->edge_cases, more->edge_cases, SL_EDGE_CASES);
}

size_t result_outcome_limit(enum campaign_mode mode) {
    return mode == CAMPAIGN_FUZZ ? RESULT_MAX_FUZZED_OUTCOMES : SIZE_MAX;
}

struct outcome *result_add_outcome(struct campaign_result *result) {
    result->outcomes = must_grow(result->outcomes, &result->outcome_capacity,
                                 result->outcome_count + 1, sizeof *result->outcomes);
    return &result->outcomes[result->outcome_count++];
}

bool result_wants_failure(const struct campaign_result *result, uint64_t signature) {
    for (size_t i = 0; i < result->failure_count; i++)
        if (result->failures[i].signature == signature)
            return false;
    return result->failure_count < RESULT_MAX_FAILURES;
}

void result_mark_growth(struct campaign_result *result, uint64_t runs) {
    if (result->growth_count == RESULT_MAX_GROWTH)
        result->growth_count--;
    result->growth[result->growth_count++] = (struct growth){
        .runs = runs,
        .outcomes = distinct_count(&result->sets[SET_OUTCOMES]),
        .orders = distinct_count(&result->sets[SET_ORDERS]),
    };
}
