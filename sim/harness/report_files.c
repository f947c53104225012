#include "harness/report_files.h"

#include <stdlib.h>
#include <string.h>

#include "campaign/output.h"
#include "campaign/shard.h"
#include "campaign/summary.h"
#include "util/draft.h"
#include "util/memory.h"
#include "util/text.h"

/* A test's name may hold any character. Two names never give one file. */
static char *stem_of(const char *name, const struct test_settings *settings) {
    struct draft draft;
    FILE *out = draft_begin(&draft);
    fprintf(out, "%s/", settings->reports);
    for (; *name; name++)
        fprintf(out, strchr("/%", *name) ? "%%%02X" : "%c", *name);
    if (settings->replay)
        fputs(".replay", out);
    else if (settings->campaign.shard_count)
        fprintf(out, ".%u-of-%u", settings->campaign.shard_index, settings->campaign.shard_count);
    return draft_end(&draft);
}

char *report_files_plan(struct report_files *files, const struct subject *subject,
                        const struct test_settings *settings) {
    if (!settings->reports)
        return NULL;
    char *stem = stem_of(subject->name, settings);
    files->junit = must_format("%s.xml", stem);
    files->json = must_format("%s.json", stem);
    if (settings->replay) {
        files->html = must_format("%s.html", stem);
        files->chrome_trace = must_format("%s.trace.json", stem);
    } else if (settings->campaign.shard_count) {
        files->shard = must_format("%s" SHARD_EXTENSION, stem);
    }
    free(stem);

    const char *paths[] = {files->junit, files->json, files->shard, files->html,
                           files->chrome_trace};
    char *error = output_make_folder(settings->reports);
    for (size_t i = 0; i < COUNT_OF(paths) && !error; i++)
        error = paths[i] ? output_check(paths[i]) : NULL;
    return error;
}

static void write_junit(const struct campaign_result *result, FILE *out) {
    summary_write_junit(result, 1, out);
}

static char *write_file(const char *path, const struct campaign_result *result,
                        void (*write)(const struct campaign_result *result, FILE *out)) {
    struct output output;
    char *error = output_open(&output, path);
    if (error)
        return error;
    write(result, output.stream);
    return output_close(&output);
}

static char *write_shard(const char *path, const struct campaign_result *result,
                         struct subject *subject, const struct campaign_options *options) {
    /* Shards may come from builds on different machines, so the program's bytes cannot serve. */
    uint64_t fingerprint = hash_bytes(0, subject->name, strlen(subject->name));
    json_t *records =
        must_have(json_pack("[o]", shard_record(result, subject, options, fingerprint, NULL)));
    char *error = shard_write(records, path);
    json_decref(records);
    return error;
}

char *report_files_write(const struct report_files *files, const struct campaign_result *result,
                         struct subject *subject, const struct campaign_options *options) {
    if (!files->junit)
        return NULL;
    char *error = write_file(files->junit, result, write_junit);
    if (!error)
        error = write_file(files->json, result, summary_write_json);
    if (!error && files->shard)
        error = write_shard(files->shard, result, subject, options);
    return error;
}

void report_files_free(struct report_files *files) {
    free(files->junit);
    free(files->json);
    free(files->shard);
    free(files->html);
    free(files->chrome_trace);
}
