/* One record of a shard file. Nothing in it is believed until it has been checked. */
#include <stdlib.h>
#include <string.h>

#include "campaign/shard.h"
#include "util/memory.h"

#define HASH_DIGITS 16

/* Reading goes on after a fault, with harmless values; the first one is reported. */
struct reader {
    struct merged *merged;
    const char *fault;
};

static bool require(struct reader *reader, bool holds, const char *key) {
    if (!holds && !reader->fault)
        reader->fault = key;
    return holds;
}

static uint64_t count_of(struct reader *reader, const json_t *value, const char *key) {
    bool valid = json_is_integer(value) && json_integer_value(value) >= 0;
    return require(reader, valid, key) ? (uint64_t)json_integer_value(value) : 0;
}

static uint64_t read_count(struct reader *reader, const json_t *object, const char *key) {
    return count_of(reader, json_object_get(object, key), key);
}

static uint64_t read_optional_count(struct reader *reader, const json_t *object, const char *key) {
    return json_object_get(object, key) ? read_count(reader, object, key) : 0;
}

static json_t *read_part(struct reader *reader, const json_t *object, const char *key,
                         json_type type) {
    json_t *value = json_object_get(object, key);
    return require(reader, value && json_typeof(value) == type, key) ? value : NULL;
}

static bool read_flag(struct reader *reader, const json_t *object, const char *key) {
    require(reader, json_is_boolean(json_object_get(object, key)), key);
    return json_is_true(json_object_get(object, key));
}

static const char *read_string(struct reader *reader, const json_t *object, const char *key) {
    const json_t *value = read_part(reader, object, key, JSON_STRING);
    return value ? json_string_value(value) : "";
}

static char *read_text(struct reader *reader, const json_t *object, const char *key) {
    if (json_is_null(json_object_get(object, key)))
        return NULL;
    return must_copy(read_string(reader, object, key));
}

static char *read_lines(struct reader *reader, const json_t *object, const char *key) {
    if (json_is_null(json_object_get(object, key)))
        return NULL;
    return lines_made_safe(read_string(reader, object, key));
}

static uint64_t hash_at(struct reader *reader, const char *text, const char *key) {
    char digits[HASH_DIGITS + 1] = {0};
    memcpy(digits, text, strnlen(text, HASH_DIGITS));
    require(reader, strspn(digits, "0123456789abcdef") == HASH_DIGITS, key);
    return strtoull(digits, NULL, 16);
}

static uint64_t read_hash(struct reader *reader, const json_t *object, const char *key) {
    return hash_at(reader, read_string(reader, object, key), key);
}

static finding_set read_findings(struct reader *reader, const json_t *object, const char *key) {
    finding_set kinds = 0;
    require(reader, findings_from_json(json_object_get(object, key), &kinds), key);
    return kinds;
}

/* As its number in the whole job. */
static uint64_t read_run(struct reader *reader, const json_t *object) {
    const struct merged *merged = reader->merged;
    uint64_t run = read_count(reader, object, "run");
    require(reader, run >= 1 && run <= merged->result.counts.runs, "run");
    return shard_run_number(merged->shard_index, merged->shard_count, run - 1) + 1;
}

static void read_counts(struct reader *reader, const json_t *record, struct run_counts *counts) {
    const json_t *findings = read_part(reader, record, "findings", JSON_OBJECT);
    const json_t *edge_cases = read_part(reader, record, "edge_cases", JSON_OBJECT);
    counts->runs = read_count(reader, record, "runs");
    counts->failing = read_count(reader, record, "failing_runs");
    for (enum finding kind = 0; kind < FINDING_KINDS; kind++)
        counts->findings[kind] = read_optional_count(reader, findings, finding_name(kind));
    for (sl_edge_case edge = 0; edge < SL_EDGE_CASES; edge++)
        counts->edge_cases[edge] = read_optional_count(reader, edge_cases, sl_edge_case_name(edge));
}

static void read_set(struct reader *reader, const json_t *record, const char *key,
                     struct distinct *set) {
    const json_t *json = read_part(reader, record, key, JSON_OBJECT);
    const char *hashes = read_string(reader, json, "hashes");
    uint64_t halvings = read_count(reader, json, "halvings");
    size_t length = strlen(hashes);
    if (!require(reader, halvings < 64 && length % HASH_DIGITS == 0, key))
        return;
    distinct_thin(set, (unsigned)halvings);
    for (size_t at = 0; at < length; at += HASH_DIGITS)
        distinct_add(set, hash_at(reader, hashes + at, key));
}

static void read_outcomes(struct reader *reader, const json_t *record) {
    const json_t *list = read_part(reader, record, "outcomes", JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const json_t *json = read_part(reader, item, "outcome", JSON_OBJECT);
        if (!json)
            return;
        struct outcome *outcome = result_add_outcome(&reader->merged->result);
        outcome->hash = read_hash(reader, item, "hash");
        outcome->run = read_run(reader, item);
        outcome->json = must_have(json_dumps(json, 0));
    }
}

static void read_failures(struct reader *reader, const json_t *record) {
    struct campaign_result *result = &reader->merged->result;
    const json_t *list = read_part(reader, record, "failures", JSON_ARRAY);
    size_t count = json_array_size(list);
    require(reader, (count > 0) == (result->counts.failing > 0), "failures");
    for (size_t i = 0; i < count && i < RESULT_MAX_FAILURES; i++) {
        const json_t *item = json_array_get(list, i);
        struct failure *failure = &result->failures[result->failure_count++];
        failure->signature = read_hash(reader, item, "signature");
        failure->run = read_run(reader, item);
        failure->failing = read_findings(reader, item, "findings");
        failure->why = read_lines(reader, item, "why");
        failure->story = read_lines(reader, item, "story");
        failure->saved = read_text(reader, item, "saved");
        failure->page = read_text(reader, item, "page");
        failure->replay_command = read_text(reader, item, "replay");
    }
}

static size_t explain_common_unmet(struct subject *subject, FILE *out) {
    const char *lines = CONTAINER_OF(subject, struct merged, subject)->common_unmet;
    size_t count = 0;
    for (const char *at = lines; at && *at; at++)
        count += *at == '\n';
    fputs(lines ? lines : "", out);
    return count;
}

static void read_subject(struct reader *reader, const json_t *record, struct subject *subject) {
    const json_t *counters = read_part(reader, record, "counters", JSON_ARRAY);
    subject->name = read_string(reader, record, "name");
    subject->expected_findings = read_findings(reader, record, "expected_findings");
    subject->counts_outcomes = !json_is_null(json_object_get(record, "expected_outcomes"));
    if (subject->counts_outcomes)
        subject->expected_outcomes = read_count(reader, record, "expected_outcomes");
    subject->counter_count = json_array_size(counters);
    subject->counters = must_alloc(subject->counter_count + 1, sizeof *subject->counters);
    for (size_t i = 0; i < subject->counter_count; i++)
        subject->counters[i] = count_of(reader, json_array_get(counters, i), "counters");
    subject->explain_unmet = explain_common_unmet;
}

const char *shard_read_record(json_t *record, struct merged *merged) {
    struct reader reader = {.merged = merged};
    struct campaign_result *result = &merged->result;
    require(&reader,
            !shard_parse_position(read_string(&reader, record, "shard"), &merged->shard_index,
                                  &merged->shard_count),
            "shard");
    merged->job = json_incref(read_part(&reader, record, "job", JSON_OBJECT));
    merged->source = read_text(&reader, record, "source");
    merged->common_unmet = read_lines(&reader, record, "unmet");
    read_subject(&reader, record, &merged->subject);

    result_init(result, &merged->subject, CAMPAIGN_FUZZ);
    merged->subject.name = result->name;
    result->seconds = (double)read_count(&reader, record, "microseconds") / 1e6;
    result->cut_short = read_flag(&reader, record, "cut_short");
    result->interrupted = read_flag(&reader, record, "interrupted");
    result->warnings = read_lines(&reader, record, "warnings");
    result->error = read_lines(&reader, record, "error");
    read_counts(&reader, record, &result->counts);
    for (enum distinct_set set = 0; set < SET_KINDS; set++)
        read_set(&reader, record, shard_set_key(set), &result->sets[set]);
    read_outcomes(&reader, record);
    read_failures(&reader, record);
    return reader.fault;
}
