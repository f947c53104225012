#include <string.h>
#include <time.h>
#include <unistd.h>

#include "campaign/output.h"
#include "campaign/shard.h"
#include "cli/file.h"
#include "cli/tally.h"
#include "cli/verbs.h"
#include "util/text.h"

/* What shells give for a process that a signal ended, with the signal's number added. */
#define STATUS_SIGNALLED 128

static volatile sig_atomic_t interrupt;

/* The first asks for a summary, and another ends the command at once. Tools such as timeout(1) send
 * two together, which count as one. */
static void on_interrupt(int number) {
    static volatile time_t first_at;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    time_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (!interrupt) {
        interrupt = number;
        first_at = milliseconds;
    } else if (milliseconds - first_at > 300) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void catch_interrupts(void) {
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigaddset(&action.sa_mask, SIGINT);
    sigaddset(&action.sa_mask, SIGTERM);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

struct search {
    struct campaign_options options;
    enum campaign_mode mode;
    struct tally tally;
    json_t *shard_records; /* by name; NULL unless this is a shard */
};

static void add_shard_record(struct search *search, const struct campaign_result *result,
                             struct scenario *scenario) {
    struct subject invalid = {0};
    char *source = NULL;
    if (scenario) {
        struct draft text;
        scenario_write_copy(scenario, NULL, draft_begin(&text));
        source = draft_end_or_null(&text);
    }
    json_t *record =
        shard_record(result, scenario ? scenario_subject(scenario) : &invalid, &search->options,
                     scenario ? scenario_fingerprint(scenario) : 0, source);
    json_object_set_new(search->shard_records, json_string_value(json_object_get(record, "name")),
                        record);
    free(source);
}

static void search_file(struct search *search, const struct input *input) {
    struct scenario_file file;
    struct campaign_result result;
    if (!file_open(&file, input, false))
        file_result_invalid(&file, input->path, search->mode, &result);
    else if (search->mode == CAMPAIGN_FUZZ)
        campaign_fuzz(scenario_subject(file.scenario), &search->options, &result);
    else
        campaign_explore(scenario_subject(file.scenario), &search->options, &result);
    if (search->shard_records)
        add_shard_record(search, &result, file.scenario);
    tally_add(&search->tally, &result, file.scenario);
    file_close(&file);
}

static void write_shard(struct search *search) {
    const struct campaign_options *options = &search->options;
    const char *folder = campaign_out(options);
    char *path = must_format("%s/%u-of-%u" SHARD_EXTENSION, folder, options->shard_index,
                             options->shard_count);
    json_t *records = must_have(json_array());
    const char *name;
    json_t *record;
    json_object_foreach (search->shard_records, name, record)
        json_array_append(records, record);

    char *error = output_make_folder(folder);
    if (!error)
        error = shard_write(records, path);
    if (!error && !search->tally.command->json) {
        fputs("The result for `subloop merge` is in ", stdout);
        text_write_safely(stdout, path);
        putchar('\n');
    }
    tally_error(&search->tally, error);
    json_decref(records);
    json_decref(search->shard_records);
    free(path);
}

static bool shows_progress(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

int verb_search(const struct command *command, const struct inputs *inputs) {
    struct search search = {.options = command->campaign,
                            .mode = command->verb == VERB_FUZZ ? CAMPAIGN_FUZZ : CAMPAIGN_EXPLORE};
    search.options.interrupted = &interrupt;
    search.options.progress = shows_progress() ? stderr : NULL;
    search.options.explains_warnings =
        !command->json || command->junit || search.options.shard_count;
    search.options.omits_expected = inputs->count > 1 && !command->verbose;
    if (search.options.shard_count)
        search.shard_records = must_have(json_object());

    catch_interrupts();
    tally_begin(&search.tally, command, inputs->count);
    for (size_t i = 0; i < inputs->count && !interrupt && !search.tally.stdout_error; i++)
        search_file(&search, &inputs->items[i]);
    if (search.shard_records)
        write_shard(&search);

    enum campaign_status status = tally_end(&search.tally);
    if (!interrupt || status == STATUS_FAILED || status == STATUS_ERROR)
        return (int)status;
    return search.mode == CAMPAIGN_EXPLORE ? STATUS_INCOMPLETE : STATUS_SIGNALLED + interrupt;
}
