#include <inttypes.h>
#include <string.h>

#include "campaign/output.h"
#include "campaign/shard.h"
#include "campaign/summary.h"
#include "util/draft.h"
#include "util/text.h"

const char *shard_parse_position(const char *text, unsigned *index, unsigned *count) {
    static const char digits[] = "0123456789";
    const char *slash = text + strspn(text, digits);
    if (slash == text || *slash != '/' || !slash[1] || slash[1 + strspn(slash + 1, digits)])
        return "a shard is written like 2/4";
    unsigned long first = strtoul(text, NULL, 10);
    unsigned long second = strtoul(slash + 1, NULL, 10);
    if (second > SHARD_MAX_COUNT)
        return "there may be at most 100,000 shards";
    if (first < 1 || first > second)
        return "in I/N, I goes from 1 to N";
    *index = (unsigned)first;
    *count = (unsigned)second;
    return NULL;
}

static json_t *set_json(const struct distinct *set) {
    struct draft text;
    FILE *out = draft_begin(&text);
    for (size_t i = 0; i < set->table.count; i++)
        fprintf(out, "%016" PRIx64, set->kept[i]);
    char *hashes = draft_end_or_null(&text);
    json_t *json =
        json_pack("{si ss}", "halvings", (int)set->halvings, "hashes", hashes ? hashes : "");
    free(hashes);
    return json;
}

static json_t *outcomes_json(const struct campaign_result *result) {
    json_t *list = must_have(json_array());
    for (size_t i = 0; i < result->outcome_count; i++) {
        const struct outcome *outcome = &result->outcomes[i];
        json_array_append_new(list, json_pack("{so sI so}", "hash", json_from_hash(outcome->hash),
                                              "run", (json_int_t)outcome->run, "outcome",
                                              json_loads(outcome->json, JSON_ALLOW_NUL, NULL)));
    }
    return list;
}

static json_t *failures_json(const struct campaign_result *result) {
    json_t *list = must_have(json_array());
    for (size_t i = 0; i < result->failure_count; i++) {
        const struct failure *failure = &result->failures[i];
        json_t *json = must_have(
            json_pack("{so sI so}", "signature", json_from_hash(failure->signature), "run",
                      (json_int_t)failure->run, "findings", findings_to_json(failure->failing)));
        json_object_set_new(json, "why", json_from_text(failure->why));
        json_object_set_new(json, "story", json_from_text(failure->story));
        json_object_set_new(json, "saved", json_from_text(failure->saved));
        json_object_set_new(json, "page", json_from_text(failure->page));
        json_object_set_new(json, "replay", json_from_text(failure->replay_command));
        json_array_append_new(list, json);
    }
    return list;
}

/* The keys are the words for what differs, when two shards do not match. */
static json_t *job_json(const struct campaign_options *options, uint64_t fingerprint) {
    json_t *job = must_have(json_object());
    json_object_set_new(job, "release of Subloop", json_string(SL_VERSION));
    json_object_set_new(job, "version of it", json_from_hash(fingerprint));
    json_object_set_new(job, "seed", json_sprintf("%" PRIu64, options->fuzz.seed));
    json_object_set_new(job, "strategy", json_string(strategy_name(options->fuzz.strategy)));
    json_object_set_new(job, "setting of --inject-cancel",
                        json_boolean(options->fuzz.inject_cancels));
    json_object_set_new(job, "setting of --deny", findings_to_json(options->denied));
    return job;
}

static void add_subject(json_t *record, struct subject *subject, const char *source) {
    json_t *counters = must_have(json_array());
    for (size_t i = 0; i < subject->counter_count; i++)
        json_array_append_new(counters,
                              json_integer((json_int_t)(subject->counters[i] & INT64_MAX)));
    struct draft text;
    FILE *out = draft_begin(&text);
    if (!source && subject->explain_unmet)
        subject->explain_unmet(subject, out);
    char *unmet = draft_end_or_null(&text);

    json_object_set_new(record, "expected_findings", findings_to_json(subject->expected_findings));
    json_object_set_new(record, "expected_outcomes",
                        subject->counts_outcomes
                            ? json_integer((json_int_t)subject->expected_outcomes)
                            : json_null());
    json_object_set_new(record, "counters", counters);
    json_object_set_new(record, "unmet", json_from_text(unmet));
    json_object_set_new(record, "source", json_from_text(source));
    free(unmet);
}

json_t *shard_record(const struct campaign_result *result, struct subject *subject,
                     const struct campaign_options *options, uint64_t fingerprint,
                     const char *source) {
    json_t *record = must_have(json_object());
    json_object_set_new(record, "name", json_from_text(result->name));
    json_object_set_new(record, "shard",
                        json_sprintf("%u/%u", options->shard_index, options->shard_count));
    json_object_set_new(record, "job", job_json(options, fingerprint));
    json_object_set_new(record, "runs", json_integer((json_int_t)result->counts.runs));
    json_object_set_new(record, "failing_runs", json_integer((json_int_t)result->counts.failing));
    json_object_set_new(record, "microseconds", json_integer((json_int_t)(result->seconds * 1e6)));
    json_object_set_new(record, "cut_short", json_boolean(result->cut_short));
    json_object_set_new(record, "interrupted", json_boolean(result->interrupted));
    json_object_set_new(record, "findings", finding_counts_to_json(&result->counts));
    json_object_set_new(record, "edge_cases", edge_case_counts_to_json(&result->counts));
    json_object_set_new(record, "failures", failures_json(result));
    json_object_set_new(record, "warnings", json_from_text(result->warnings));
    json_object_set_new(record, "error", json_from_text(result->error));
    json_object_set_new(record, "outcomes", outcomes_json(result));
    for (enum distinct_set set = 0; set < SET_KINDS; set++)
        json_object_set_new(record, shard_set_key(set), set_json(&result->sets[set]));
    add_subject(record, subject, source);
    return record;
}

json_t *shard_document(const json_t *records) {
    /* Of the values and not the bytes, which a checkout or an editor may change. */
    char *text = must_have(json_dumps(records, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY));
    json_t *checksum = json_from_hash(hash_bytes(0, text, strlen(text)));
    free(text);
    return must_have(json_pack("{ss si so sO}", "kind", SHARD_KIND, "format", SHARD_FORMAT,
                               "checksum", checksum, "subjects", records));
}

char *shard_write(const json_t *records, const char *path) {
    struct output output;
    char *error = output_open(&output, path);
    if (error)
        return error;
    json_t *document = shard_document(records);
    json_dumpf(document, output.stream, JSON_COMPACT);
    fputc('\n', output.stream);
    json_decref(document);
    return output_close(&output);
}
