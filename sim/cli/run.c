#include <string.h>

#include "campaign/output.h"
#include "cli/file.h"
#include "cli/tally.h"
#include "cli/verbs.h"
#include "record/playback.h"
#include "record/recorder.h"

/* A long run can be past the limits on a scenario file, and would then never open. */
static char *check_recording(const char *path, const char *text) {
    struct diagnostics diagnostics = {0};
    struct scenario *scenario = scenario_parse(path, text, strlen(text), &diagnostics);
    char *error = NULL;
    for (size_t i = 0; i < diagnostics.count && !error; i++)
        if (diagnostics.items[i].severity == SEVERITY_ERROR)
            error = must_format("%s was not written, as it could not be read back: %s", path,
                                diagnostics.items[i].cause);
    diagnostics_clear(&diagnostics);
    if (scenario)
        scenario_free(scenario);
    return error;
}

static char *write_recording(const char *path, const struct scenario *scenario,
                             const struct recorder *recorder) {
    if (!recorder->recording)
        return must_format("%s was not written: %s", path, recorder->refusal);
    struct draft copy;
    json_t *json = recording_to_json(recorder->recording);
    scenario_write_copy(scenario, json, draft_begin(&copy));
    json_decref(json);
    char *text = draft_end(&copy);
    char *error = check_recording(path, text);
    if (!error)
        error = output_write_text(path, text);
    free(text);
    return error;
}

static void run_on_threads(const struct command *command, struct scenario *scenario,
                           struct single_run run, struct campaign_result *result) {
    struct recorder recorder = {0};
    struct real_run real = {.run = command->record ? recorder_run : NULL, .context = &recorder};
    if (command->time_scale > 0)
        scenario_set_time_scale(scenario, command->time_scale);
    run.real = &real;
    run.caption = "on real threads";
    campaign_run_once(scenario_subject(scenario), &command->campaign, &run, result);
    if (command->record)
        result_add_error(result, write_recording(command->record, scenario, &recorder));
    recording_free(recorder.recording);
}

static void follow_recording(const struct command *command, const struct scenario_file *file,
                             struct single_run run, struct campaign_result *result) {
    struct playback *playback = playback_new(file->recording);
    scenario_set_time_scale(file->scenario, recording_time_scale(file->recording));
    scenario_set_real_timing(file->scenario, true);
    run.chooser = playback_chooser(playback);
    run.misfit = playback_misfit;
    run.context = playback;
    run.saves_failure = false;
    run.real_times = true;
    run.caption = "a recording of real threads";
    campaign_run_once(scenario_subject(file->scenario), &command->campaign, &run, result);
    playback_free(playback);
}

static void follow_schedule(const struct command *command, const struct scenario_file *file,
                            struct single_run run, struct campaign_result *result) {
    struct campaign_options options = command->campaign;
    options.denied |= file->denied;
    run.schedule = file->schedule;
    run.caption = "the file's schedule";
    campaign_run_once(scenario_subject(file->scenario), &options, &run, result);
}

static void run_from_seed(const struct command *command, struct scenario *scenario,
                          struct single_run run, struct campaign_result *result) {
    uint64_t seed = command->campaign.fuzz.seed;
    struct seeded_chooser seeded;
    char *caption = must_format("seed %llu", (unsigned long long)seed);
    seeded_chooser_init(&seeded, seed, seed == 0);
    run.chooser = &seeded.chooser;
    run.caption = caption;
    campaign_run_once(scenario_subject(scenario), &command->campaign, &run, result);
    free(caption);
}

static void run_file(const struct command *command, const struct input *input,
                     struct tally *tally) {
    struct scenario_file file;
    struct campaign_result result;
    struct single_run run = {.saves_failure = command->campaign.out != NULL,
                             .whole_story = command->verbose,
                             .html = command->html,
                             .chrome_trace = command->trace};
    bool follows = !command->threads && !command->has_seed;
    bool valid = file_open(&file, input, false) && (!follows || file_read_schedule(&file));
    if (valid && !follows && scenario_schedule(file.scenario))
        complain(must_format("%s: with %s, its schedule is not followed", input->path,
                             command->threads ? "--threads" : "--seed"));

    if (!valid)
        file_result_invalid(&file, input->path, CAMPAIGN_RUN, &result);
    else if (command->threads)
        run_on_threads(command, file.scenario, run, &result);
    else if (file.recording)
        follow_recording(command, &file, run, &result);
    else if (file.schedule)
        follow_schedule(command, &file, run, &result);
    else
        run_from_seed(command, file.scenario, run, &result);
    tally_add(tally, &result, file.scenario);
    file_close(&file);
}

int verb_run(const struct command *command, const struct inputs *inputs) {
    if (inputs->count > 1 && (command->html || command->trace || command->record)) {
        complain(
            must_format("--html, --trace and --record tell of one run, but there are %zu files",
                        inputs->count));
        return STATUS_ERROR;
    }
    struct tally tally;
    tally_begin(&tally, command, inputs->count);
    for (size_t i = 0; i < inputs->count && !tally.stdout_error; i++)
        run_file(command, &inputs->items[i], &tally);
    return (int)tally_end(&tally);
}
