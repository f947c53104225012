/* A scenario file as the verbs use it. */
#ifndef SUBLOOP_CLI_FILE_H
#define SUBLOOP_CLI_FILE_H

#include "cli/inputs.h"
#include "record/recording.h"
#include "scenario/scenario.h"

/* Zeroed, nothing is open. */
struct scenario_file {
    struct scenario *scenario; /* NULL if it is invalid */
    char *messages;            /* NULL, or lines: why it is invalid, and any warnings asked for */

    /* After file_read_schedule, at most one of the two. */
    struct schedule *schedule;
    struct recording *recording;
    finding_set denied;
};

extern const struct campaign_hooks scenario_hooks;

/* False if it is invalid. In both cases it is then to be closed. */
bool file_open(struct scenario_file *file, const struct input *input, bool with_warnings);
/* False if the file has a `schedule` that cannot be read. */
bool file_read_schedule(struct scenario_file *file);
/* A result whose error is the file's messages. */
void file_result_invalid(struct scenario_file *file, const char *path, enum campaign_mode mode,
                         struct campaign_result *result);
void file_close(struct scenario_file *file);

/* What saved files call this program in the command that replays them. */
void file_set_program(const char *program);

#endif
