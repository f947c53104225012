/* What one shard of a fuzzing job found, as a file, and the union of such files. */
#ifndef SUBLOOP_CAMPAIGN_SHARD_H
#define SUBLOOP_CAMPAIGN_SHARD_H

#include "campaign/campaign.h"

#define SHARD_KIND "subloop shard"
#define SHARD_FORMAT 1
#define SHARD_EXTENSION ".shard"
#define SHARD_MAX_COUNT 100000

/* Reads "2/4". Returns NULL, or what is wrong with it. */
const char *shard_parse_position(const char *text, unsigned *index, unsigned *count);

/* The number, in the whole job, of a shard's run. Both count from 0. Shards take the blocks of runs
 * in turn, so together they make the runs of one larger job. A `count` of 0 means no shards. */
static inline uint64_t shard_run_number(unsigned index, unsigned count, uint64_t run) {
    if (!count)
        return run;
    return (run / FUZZ_BLOCK_RUNS * count + index - 1) * FUZZ_BLOCK_RUNS + run % FUZZ_BLOCK_RUNS;
}

static inline const char *shard_set_key(enum distinct_set set) {
    static const char *const keys[SET_KINDS] = {[SET_OUTCOMES] = "outcome_set",
                                                [SET_ORDERS] = "order_set",
                                                [SET_JUDGED_OUTCOMES] = "judged_outcome_set"};
    return keys[set];
}

/* One subject's record, new, made just after its campaign. `fingerprint` must be equal in all its
 * shards. `source` is NULL, or text from which the merge can make the subject again, to ask it
 * about the summed counters. Without one, explain_unmet must write one line for each thing, and the
 * merge takes as unmet the lines that every shard has. */
json_t *shard_record(const struct campaign_result *result, struct subject *subject,
                     const struct campaign_options *options, uint64_t fingerprint,
                     const char *source);
/* New: the whole file for an array of records, with its format and checksum. */
json_t *shard_document(const json_t *records);
/* Writes an array of records as a shard file. Returns NULL, or a message to be freed. */
char *shard_write(const json_t *records, const char *path);

/* One subject over the shards read so far. */
struct merged {
    struct campaign_result result; /* not yet judged */
    /* Its expectations and summed counters. explain_unmet works as it is said above. */
    struct subject subject;
    char *source; /* or NULL */
    char *common_unmet;

    json_t *job;                       /* the fingerprint and options, which all its shards share */
    unsigned shard_index, shard_count; /* of the first that was read */
    char *first_file;
    json_t *files; /* by the shard's index, in decimal */
};

/* Zeroed, it is empty. */
struct shard_union {
    struct merged **subjects;
    size_t count, capacity;
    json_t *index_by_name;
};

/* Adds a file's bytes. If it is damaged, newer, repeated or from another job, nothing is added, and
 * the result is a message to be freed that starts with `file`. Otherwise NULL. */
char *shard_union_add(struct shard_union *all, const char *file, const char *bytes, size_t length);
/* For shard_union_add: reads one record of a file into `merged`, which is zeroed. Returns NULL, or
 * the part that is wrong. In both cases `merged` is then to be freed. */
const char *shard_read_record(json_t *record, struct merged *merged);
/* NULL if the subject has all its shards; otherwise a message to be freed. */
char *shard_missing(const struct merged *merged);
void shard_union_free(struct shard_union *all);

#endif
