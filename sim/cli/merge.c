#include <errno.h>
#include <string.h>

#include "campaign/shard.h"
#include "cli/tally.h"
#include "cli/verbs.h"

static char *read_shard(struct shard_union *all, const struct input *input) {
    if (input->error)
        return must_copy(input->error);
    FILE *in = fopen(input->path, "re");
    if (!in)
        return must_format("%s: %s", input->path, strerror(errno));
    /* A shard has no NUL, so this is all of it, or as much as shows it to be none. */
    char *bytes = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&bytes, &capacity, '\0', in);
    char *error = ferror(in) ? must_format("%s: %s", input->path, strerror(errno))
                             : shard_union_add(all, input->path, length > 0 ? bytes : "",
                                               length > 0 ? (size_t)length : 0);
    free(bytes);
    fclose(in);
    return error;
}

/* The scenario that the shards ran, with their summed counters; or NULL. */
static struct scenario *restore_scenario(struct merged *merged) {
    struct diagnostics diagnostics = {0};
    struct scenario *scenario =
        scenario_parse(merged->result.name, merged->source, strlen(merged->source), &diagnostics);
    diagnostics_clear(&diagnostics);
    struct subject *subject = scenario ? scenario_subject(scenario) : NULL;
    if (subject && subject->counter_count == merged->subject.counter_count) {
        counters_add(subject->counters, merged->subject.counters, subject->counter_count);
        return scenario;
    }
    result_add_error(
        &merged->result,
        must_format("%s: this shard is damaged: its copy of %s does not fit its counters",
                    merged->first_file, merged->result.name));
    if (scenario)
        scenario_free(scenario);
    return NULL;
}

static void report_merged(struct tally *tally, struct merged *merged) {
    struct scenario *scenario = merged->source ? restore_scenario(merged) : NULL;
    result_add_error(&merged->result, shard_missing(merged));
    if (!merged->result.error)
        result_judge(&merged->result, scenario ? scenario_subject(scenario) : &merged->subject);
    tally_add(tally, &merged->result, scenario);
    merged->result = (struct campaign_result){0};
    if (scenario)
        scenario_free(scenario);
}

int verb_merge(const struct command *command, const struct inputs *inputs) {
    struct shard_union all = {0};
    struct tally tally;
    tally_begin(&tally, command, 0);
    for (size_t i = 0; i < inputs->count; i++)
        tally_error(&tally, read_shard(&all, &inputs->items[i]));
    if (!all.count && !tally.has_error)
        tally_error(&tally, must_copy("the shards were stopped before they had fuzzed anything"));
    tally.file_count = all.count;
    for (size_t i = 0; i < all.count && !tally.stdout_error; i++)
        report_merged(&tally, all.subjects[i]);
    shard_union_free(&all);
    return (int)tally_end(&tally);
}
