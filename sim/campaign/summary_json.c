#include <inttypes.h>

#include "campaign/summary.h"
#include "search/explorer.h"
#include "util/memory.h"
#include "util/text.h"

json_t *json_from_text(const char *text) {
    json_t *json = text ? json_string(text) : json_null();
    if (json)
        return json;
    char *escaped = safe_text(text);
    json = must_have(json_string(escaped));
    free(escaped);
    return json;
}

json_t *json_from_hash(uint64_t hash) {
    return must_have(json_sprintf("%016" PRIx64, hash));
}

static json_t *json_from_count(uint64_t count) {
    return must_have(json_integer(count > INT64_MAX ? INT64_MAX : (json_int_t)count));
}

json_t *finding_counts_to_json(const struct run_counts *counts) {
    json_t *json = must_have(json_object());
    for (enum finding kind = 0; kind < FINDING_KINDS; kind++)
        if (counts->findings[kind])
            json_object_set_new(json, finding_name(kind), json_from_count(counts->findings[kind]));
    return json;
}

json_t *edge_case_counts_to_json(const struct run_counts *counts) {
    json_t *json = must_have(json_object());
    for (sl_edge_case edge = 0; edge < SL_EDGE_CASES; edge++)
        if (counts->edge_cases[edge])
            json_object_set_new(json, sl_edge_case_name(edge),
                                json_from_count(counts->edge_cases[edge]));
    return json;
}

static json_t *failures_json(const struct campaign_result *result) {
    json_t *list = must_have(json_array());
    for (size_t i = 0; i < result->failure_count; i++) {
        const struct failure *failure = &result->failures[i];
        json_array_append_new(
            list, json_pack("{so ss so so so so}", "run", json_from_count(failure->run), "kind",
                            failure_kind(failure), "why", json_from_text(failure->why), "saved",
                            json_from_text(failure->saved), "page", json_from_text(failure->page),
                            "replay", json_from_text(failure->replay_command)));
    }
    return list;
}

static json_t *coverage_json(const struct campaign_result *result) {
    json_t *growth = must_have(json_array());
    for (size_t i = 0; i < result->growth_count; i++) {
        const struct growth *point = &result->growth[i];
        json_array_append_new(growth, json_pack("{so so so}", "runs", json_from_count(point->runs),
                                                "outcomes", json_from_count(point->outcomes),
                                                "orders", json_from_count(point->orders)));
    }
    const struct distinct *outcomes = &result->sets[SET_OUTCOMES];
    const struct distinct *orders = &result->sets[SET_ORDERS];
    return json_pack("{so so sb so so}", "outcomes", json_from_count(distinct_count(outcomes)),
                     "orders", json_from_count(distinct_count(orders)), "estimated",
                     outcomes->halvings || orders->halvings, "growth", growth, "edge_cases",
                     edge_case_counts_to_json(&result->counts));
}

static json_t *gaps_json(unsigned gaps) {
    json_t *list = must_have(json_array());
    for (enum explore_gap gap = 0; gap < GAP_KINDS; gap++)
        if (gaps & GAP_BIT(gap))
            json_array_append_new(list, json_string(explore_gap_text(gap)));
    return list;
}

/* Takes `value`. */
static void write_field(const char *name, json_t *value, FILE *out) {
    fprintf(out, ", \"%s\": ", name);
    json_dumpf(must_have(value), out, JSON_ENCODE_ANY);
    json_decref(value);
}

/* They are text already, and may be millions. */
static void write_outcomes(const struct campaign_result *result, FILE *out) {
    json_t *files = must_have(json_array());
    fputs(", \"outcomes\": [", out);
    for (size_t i = 0; i < result->outcome_count; i++) {
        fprintf(out, "%s%s", i ? ", " : "", result->outcomes[i].json);
        if (result->outcomes[0].saved)
            json_array_append_new(files, json_from_text(result->outcomes[i].saved));
    }
    fputc(']', out);
    if (json_array_size(files))
        write_field("saved_outcomes", json_incref(files), out);
    json_decref(files);
}

void summary_write_json(const struct campaign_result *result, FILE *out) {
    enum campaign_status status = result_status(result);
    const struct failure *first = result->failure_count ? result->failures : NULL;
    json_t *name = json_from_text(result->name);
    fputs("{\"file\": ", out);
    json_dumpf(name, out, JSON_ENCODE_ANY);
    json_decref(name);
    write_field("ok", json_boolean(status == STATUS_PASSED || status == STATUS_INCOMPLETE), out);
    write_field("runs", json_from_count(result->counts.runs), out);
    fprintf(out, ", \"seconds\": %" PRIu64 ".%06" PRIu64, (uint64_t)result->seconds,
            (uint64_t)(result->seconds * 1e6) % 1000000); /* whatever the locale */
    write_outcomes(result, out);
    write_field("findings", findings_to_json(result_findings(result)), out);
    if (result->mode == CAMPAIGN_EXPLORE) {
        write_field("complete", json_boolean(!result->gaps && !result->error), out);
        write_field("gaps", gaps_json(result->gaps), out);
    }
    write_field("first_failure", first ? json_from_count(first->run) : json_null(), out);
    write_field("saved", json_from_text(first ? first->saved : NULL), out);
    if (result->mode == CAMPAIGN_RUN)
        write_field("digest", result->counts.runs ? json_from_hash(result->digest) : json_null(),
                    out);
    write_field("failing_runs", json_from_count(result->counts.failing), out);
    write_field("failures", failures_json(result), out);
    write_field("unmet", json_from_text(result->unmet), out);
    write_field("error", json_from_text(result->error), out);
    write_field("interrupted", json_boolean(result->interrupted), out);
    write_field("coverage", coverage_json(result), out);
    fputs("}\n", out);
}
