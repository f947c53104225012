#include <string.h>

#include "campaign/shard.h"
#include "campaign/summary.h"
#include "util/draft.h"

#define MAX_MISSING_NAMED 10
/* Some 30,000 years. */
#define MAX_SECONDS 1e12

struct index_key {
    char text[12];
};

static struct index_key index_key(unsigned index) {
    struct index_key key;
    snprintf(key.text, sizeof key.text, "%u", index);
    return key;
}

static void merged_free(struct merged *merged) {
    if (!merged)
        return;
    result_free(&merged->result);
    free(merged->subject.counters);
    free(merged->source);
    free(merged->common_unmet);
    free(merged->first_file);
    json_decref(merged->job);
    json_decref(merged->files);
    free(merged);
}

void shard_union_free(struct shard_union *all) {
    for (size_t i = 0; i < all->count; i++)
        merged_free(all->subjects[i]);
    free(all->subjects);
    json_decref(all->index_by_name);
    *all = (struct shard_union){0};
}

static struct merged *find(const struct shard_union *all, const char *name) {
    json_t *index = json_object_get(all->index_by_name, name);
    return index && all->subjects ? all->subjects[json_integer_value(index)] : NULL;
}

static void adopt(struct shard_union *all, struct merged *merged) {
    if (!all->index_by_name)
        all->index_by_name = must_have(json_object());
    json_object_set_new(all->index_by_name, merged->result.name,
                        json_integer((json_int_t)all->count));
    all->subjects = must_grow(all->subjects, &all->capacity, all->count + 1, sizeof *all->subjects);
    all->subjects[all->count++] = merged;
}

/* ---- Whether a file may be added ---- */

static char *check_document(const json_t *document, const char *file) {
    const json_t *format = json_object_get(document, "format");
    const char *kind = json_string_value(json_object_get(document, "kind"));
    const json_t *records = json_object_get(document, "subjects");
    if (!kind || strcmp(kind, SHARD_KIND) != 0)
        return must_format("%s: this is not the result of a shard", file);
    if (json_integer_value(format) > SHARD_FORMAT)
        return must_format("%s: this shard has format %lld, from a newer Subloop; this one reads "
                           "format %d",
                           file, json_integer_value(format), SHARD_FORMAT);
    if (json_integer_value(format) < 1 || !json_is_array(records))
        return must_format("%s: this shard is damaged: its format or its subjects are missing",
                           file);
    json_t *sealed = shard_document(records);
    bool intact =
        json_equal(json_object_get(sealed, "checksum"), json_object_get(document, "checksum"));
    json_decref(sealed);
    return intact ? NULL : must_format("%s: this shard is damaged: its checksum is wrong", file);
}

static char *read_records(const json_t *records, const char *file, struct shard_union *shard) {
    for (size_t i = 0; i < json_array_size(records); i++) {
        struct merged *merged = must_alloc(1, sizeof *merged);
        const char *fault = shard_read_record(json_array_get(records, i), merged);
        if (fault || find(shard, merged->result.name)) {
            merged_free(merged);
            return must_format("%s: this shard is damaged: `%s` is wrong in record %zu", file,
                               fault ? fault : "name", i + 1);
        }
        merged->first_file = must_copy(file);
        merged->files =
            must_have(json_pack("{so}", index_key(merged->shard_index).text, json_from_text(file)));
        adopt(shard, merged);
    }
    return NULL;
}

static const char *difference(const struct merged *known, const struct merged *more) {
    const char *key;
    json_t *value;
    if (known->shard_count != more->shard_count)
        return "number of shards";
    json_object_foreach (known->job, key, value)
        if (!json_equal(value, json_object_get(more->job, key)))
            return key;
    return known->subject.counter_count == more->subject.counter_count ? NULL : "version of it";
}

static char *check_fit(const struct merged *known, const struct merged *more) {
    const char *differs = difference(known, more);
    if (differs)
        return must_format("%s: this shard does not match %s: it fuzzed %s with another %s",
                           more->first_file, known->first_file, more->result.name, differs);
    const json_t *earlier = json_object_get(known->files, index_key(more->shard_index).text);
    if (earlier)
        return must_format("%s: this repeats shard %u/%u of %s, which was read from %s",
                           more->first_file, more->shard_index, more->shard_count,
                           more->result.name, json_string_value(earlier));
    return NULL;
}

/* ---- Joining. Each thing is kept with its earliest run, so the order of the files is no matter */

static int by_run(const void *left, const void *right) {
    uint64_t a = ((const struct outcome *)left)->run;
    uint64_t b = ((const struct outcome *)right)->run;
    return (a > b) - (a < b);
}

static void join_outcomes(struct campaign_result *all, struct campaign_result *more) {
    for (size_t i = 0; i < more->outcome_count; i++)
        *result_add_outcome(all) = more->outcomes[i];
    more->outcome_count = 0;
    if (!all->outcome_count)
        return;
    qsort(all->outcomes, all->outcome_count, sizeof *all->outcomes, by_run);

    struct id_table kept = {0};
    for (size_t i = 0; i < all->outcome_count; i++) {
        uint32_t count = kept.count;
        if (count < RESULT_MAX_FUZZED_OUTCOMES &&
            id_table_add(&kept, all->outcomes[i].hash) > count)
            all->outcomes[count] = all->outcomes[i];
        else
            free(all->outcomes[i].json);
    }
    all->outcome_count = kept.count;
    id_table_free(&kept);
}

static void join_failures(struct campaign_result *all, struct campaign_result *more) {
    struct failure known[RESULT_MAX_FAILURES];
    size_t known_count = all->failure_count;
    memcpy(known, all->failures, sizeof known);
    all->failure_count = 0;
    for (size_t i = 0, j = 0; i < known_count || j < more->failure_count;) {
        bool from_known =
            j == more->failure_count || (i < known_count && known[i].run <= more->failures[j].run);
        struct failure *next = from_known ? &known[i++] : &more->failures[j++];
        if (result_wants_failure(all, next->signature))
            all->failures[all->failure_count++] = *next;
        else
            failure_free(next);
    }
    more->failure_count = 0;
}

/* The lines of `lines` that `other` has too. Both end each line with a newline. */
static char *common_lines(const char *lines, const char *other) {
    struct draft common;
    FILE *out = draft_begin(&common);
    char *padded = must_format("\n%s", other ? other : "");
    for (const char *line = lines; line && *line; line += strcspn(line, "\n") + 1) {
        char *whole = must_format("\n%.*s\n", (int)strcspn(line, "\n"), line);
        if (strstr(padded, whole))
            fputs(whole + 1, out);
        free(whole);
    }
    free(padded);
    return draft_end_or_null(&common);
}

static void join(struct merged *known, struct merged *more) {
    struct campaign_result *all = &known->result;
    if (result_findings(&more->result) & ~result_findings(all))
        lines_append(&all->warnings, more->result.warnings);
    run_counts_add(&all->counts, &more->result.counts);
    for (enum distinct_set set = 0; set < SET_KINDS; set++)
        distinct_join(&all->sets[set], &more->result.sets[set]);
    join_outcomes(all, &more->result);
    join_failures(all, &more->result);
    all->seconds += more->result.seconds;
    if (all->seconds > MAX_SECONDS)
        all->seconds = MAX_SECONDS;
    all->cut_short |= more->result.cut_short;
    all->interrupted |= more->result.interrupted;
    result_add_error(all, more->result.error);
    more->result.error = NULL;

    counters_add(known->subject.counters, more->subject.counters, known->subject.counter_count);
    char *unmet = common_lines(known->common_unmet, more->common_unmet);
    free(known->common_unmet);
    known->common_unmet = unmet;
    json_object_update(known->files, more->files);
}

static void join_all(struct shard_union *all, struct shard_union *shard) {
    for (size_t i = 0; i < shard->count; i++) {
        struct merged *known = find(all, shard->subjects[i]->result.name);
        if (known) {
            join(known, shard->subjects[i]);
        } else {
            known = shard->subjects[i];
            shard->subjects[i] = NULL;
            adopt(all, known);
        }
        result_mark_growth(&known->result, known->result.counts.runs);
    }
}

char *shard_union_add(struct shard_union *all, const char *file, const char *bytes, size_t length) {
    json_error_t fault;
    json_t *document = json_loadb(bytes, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &fault);
    if (!document)
        return must_format("%s: this shard is damaged, or is no shard: %s", file, fault.text);

    struct shard_union shard = {0};
    char *error = check_document(document, file);
    if (!error)
        error = read_records(json_object_get(document, "subjects"), file, &shard);
    for (size_t i = 0; i < shard.count && !error; i++) {
        const struct merged *known = find(all, shard.subjects[i]->result.name);
        error = known ? check_fit(known, shard.subjects[i]) : NULL;
    }
    if (!error)
        join_all(all, &shard);
    shard_union_free(&shard);
    json_decref(document);
    return error;
}

char *shard_missing(const struct merged *merged) {
    size_t missing = merged->shard_count - json_object_size(merged->files);
    if (!missing)
        return NULL;
    struct draft text;
    FILE *out = draft_begin(&text);
    size_t named = 0;
    fprintf(out, "%s: the job of %s lacks shard%s", merged->result.name, merged->first_file,
            missing == 1 ? "" : "s");
    for (unsigned index = 1; named < missing && named < MAX_MISSING_NAMED; index++)
        if (!json_object_get(merged->files, index_key(index).text))
            fprintf(out, "%s %u/%u", named++ ? "," : "", index, merged->shard_count);
    if (named < missing)
        fprintf(out, " and %zu more", missing - named);
    return draft_end_or_null(&text);
}
