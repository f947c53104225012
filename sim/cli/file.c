#include "cli/file.h"

#include "util/draft.h"
#include "util/text.h"

static const char *program_name = "subloop";
/* The command works on one file at a time. */
static const struct scenario *open_scenario;

void file_set_program(const char *program) {
    program_name = program;
}

static void write_saved(struct subject *subject, const json_t *schedule, FILE *out) {
    (void)subject;
    scenario_write_copy(open_scenario, schedule, out);
}

static void write_replay_command(struct subject *subject, const char *path, FILE *out) {
    (void)subject;
    text_write_shell_word(out, program_name);
    fputs(*path == '-' ? " run -- " : " run ", out);
    text_write_shell_word(out, path);
}

const struct campaign_hooks scenario_hooks = {
    .extension = ".yaml", .write_saved = write_saved, .write_replay_command = write_replay_command};

static void add_messages(struct scenario_file *file, const struct diagnostics *diagnostics,
                         bool with_warnings) {
    struct draft text;
    diagnostics_write(diagnostics, with_warnings, draft_begin(&text));
    char *lines = draft_end_or_null(&text);
    lines_append(&file->messages, lines);
    free(lines);
}

bool file_open(struct scenario_file *file, const struct input *input, bool with_warnings) {
    struct diagnostics diagnostics = {0};
    *file = (struct scenario_file){0};
    if (input->error) {
        file->messages = lines_made_safe(input->error);
        return false;
    }
    file->scenario = scenario_load(input->path, &diagnostics);
    open_scenario = file->scenario;
    /* A trap of YAML's is often the cause of an error. */
    add_messages(file, &diagnostics, with_warnings || !file->scenario);
    diagnostics_clear(&diagnostics);
    return file->scenario != NULL;
}

bool file_read_schedule(struct scenario_file *file) {
    const json_t *json = scenario_schedule(file->scenario);
    char *cause = NULL;
    if (!json)
        return true;
    if (schedule_json_is_recording(json))
        file->recording = recording_from_json(json, &cause);
    else
        file->schedule = campaign_read_schedule(json, &file->denied, &cause);
    if (file->recording || file->schedule)
        return true;

    struct diagnostic error = {.severity = SEVERITY_ERROR,
                               .file = (char *)scenario_subject(file->scenario)->name,
                               .line = scenario_schedule_line(file->scenario, json),
                               .column = 1,
                               .cause = cause};
    add_messages(file, &(struct diagnostics){.items = &error, .count = 1}, false);
    free(cause);
    return false;
}

void file_result_invalid(struct scenario_file *file, const char *path, enum campaign_mode mode,
                         struct campaign_result *result) {
    result_init(result, &(struct subject){.name = path}, mode);
    result->cut_short = true;
    result->error = file->messages;
    file->messages = NULL;
}

void file_close(struct scenario_file *file) {
    schedule_free(file->schedule);
    recording_free(file->recording);
    if (file->scenario)
        scenario_free(file->scenario);
    free(file->messages);
}
