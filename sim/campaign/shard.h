/* What one shard of a fuzzing job found, as a file, and the union of such files. */
#ifndef SUBLOOP_CAMPAIGN_SHARD_H
#define SUBLOOP_CAMPAIGN_SHARD_H

#include "campaign/campaign.h"

#define SHARD_FORMAT 1
#define SHARD_EXTENSION ".shard"
#define SHARD_MAX_COUNT 100000

/* Reads "2/4". Returns NULL, or what is wrong with it. */
const char *shard_parse_position(const char *text, unsigned *index, unsigned *count);

/* One subject's record, new, made just after its campaign. `fingerprint` must be equal in all its
 * shards. `source` is NULL, or text from which the merge can make the subject again, to ask it
 * about the summed counters. Without one, explain_unmet must write one line for each thing, and the
 * merge takes as unmet the lines that every shard has. */
json_t *shard_record(const struct campaign_result *result, struct subject *subject,
                     const struct campaign_options *options, uint64_t fingerprint,
                     const char *source);
/* Writes an array of records as a shard file. Returns NULL, or a message to be freed. */
char *shard_write(const json_t *records, const char *path);

/* One subject over the shards read so far. */
struct merged {
    struct campaign_result result; /* not yet judged */
    /* Its expectations and summed counters. explain_unmet works as it is said above. */
    struct subject subject;
    char *source; /* or NULL */
    char *common_unmet;

    char *first_file; /* that the others must match */
    char *job;        /* the fingerprint and options, in words */
    unsigned shard_count;
    char **files; /* of each shard, or NULL where it is missing */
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
/* NULL if the subject has all its shards; otherwise a message to be freed. */
char *shard_missing(const struct merged *merged);
void shard_union_free(struct shard_union *all);

#endif
