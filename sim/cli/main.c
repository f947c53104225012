#include <errno.h>
#include <string.h>

#include "campaign/output.h"
#include "cli/file.h"
#include "cli/tally.h"
#include "cli/verbs.h"

static int bad_usage(char *message, const char *verb) {
    complain(message);
    fprintf(stderr, "Try `subloop %s%s--help`.\n", verb, *verb ? " " : "");
    return STATUS_ERROR;
}

/* Before any work is done that would be lost. */
static char *check_outputs(const struct command *command, const struct inputs *inputs) {
    const char *paths[] = {command->record, command->trace, command->html, command->junit,
                           command->lcov};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i])
            continue;
        if (inputs_include(inputs, paths[i]))
            return must_format("cannot write %s: it is one of the files to read", paths[i]);
        for (size_t j = 0; j < i; j++)
            if (paths[j] && strcmp(paths[i], paths[j]) == 0 && strncmp(paths[i], "/dev/", 5) != 0)
                return must_format("cannot write %s: it was given for two reports", paths[i]);
        char *error = output_check(paths[i]);
        if (error)
            return error;
    }
    if (command->campaign.out)
        return output_check_folder(command->campaign.out);
    if (command->verb != VERB_FUZZ && command->verb != VERB_EXPLORE)
        return NULL;
    char *error = output_check_folder(CAMPAIGN_DEFAULT_OUT);
    char *advised =
        error ? must_format("%s; --out names another folder for failures", error) : NULL;
    free(error);
    return advised;
}

static int perform(const struct command *command) {
    static int (*const verbs[VERB_KINDS])(const struct command *, const struct inputs *) = {
        [VERB_RUN] = verb_run,     [VERB_FUZZ] = verb_search, [VERB_EXPLORE] = verb_search,
        [VERB_CHECK] = verb_check, [VERB_MERGE] = verb_merge,
    };
    struct inputs inputs = inputs_find(command);
    char *error = check_outputs(command, &inputs);
    int status = error ? STATUS_ERROR : verbs[command->verb](command, &inputs);
    if (error)
        complain(error);
    inputs_free(&inputs);
    return status;
}

static int dispatch(int argc, char **argv) {
    struct command command = {.campaign.hooks = &scenario_hooks};
    if (argc < 2) {
        help_write_overview(stderr);
        return STATUS_ERROR;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("subloop " SL_VERSION);
        return STATUS_PASSED;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        if (argc > 2 && verb_from_name(argv[2], &command.verb))
            help_write_verb(command.verb, stdout);
        else
            help_write_overview(stdout);
        return STATUS_PASSED;
    }
    if (!verb_from_name(argv[1], &command.verb))
        return bad_usage(
            must_format("'%s' is no verb: start with run, fuzz, explore, check or merge", argv[1]),
            "");
    char *error = command_parse(&command, argc - 1, argv + 1);
    if (error)
        return bad_usage(error, argv[1]);
    if (!command.help)
        return perform(&command);
    help_write_verb(command.verb, stdout);
    return STATUS_PASSED;
}

int main(int argc, char **argv) {
    /* A closed pipe or a full quota is an error to report, after the failures have been saved. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (argc > 0)
        file_set_program(argv[0]);
    int status = dispatch(argc, argv);
    if ((fflush(stdout) == 0 && !ferror(stdout)) || status == STATUS_ERROR)
        return status;
    complain(must_format("cannot write to standard output: %s", strerror(errno)));
    return STATUS_ERROR;
}
