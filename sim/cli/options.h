/* The command line. */
#ifndef SUBLOOP_CLI_OPTIONS_H
#define SUBLOOP_CLI_OPTIONS_H

#include "campaign/campaign.h"

enum verb {
    VERB_RUN,
    VERB_FUZZ,
    VERB_EXPLORE,
    VERB_CHECK,
    VERB_MERGE,
    VERB_KINDS
};

#define VERB_BIT(verb) (1U << (verb))

/* What --fail-under can hold to a percentage. */
enum measure {
    MEASURE_EDGE_CASES,
    MEASURE_STEPS,
    MEASURE_BRANCHES,
    MEASURE_KINDS
};

struct command {
    enum verb verb;
    char **paths;
    size_t path_count;
    struct campaign_options campaign;

    bool help, json, verbose, coverage;
    bool has_seed, threads, has_threshold;
    double time_scale;
    double fail_under[MEASURE_KINDS];
    const char *record, *trace, *html, *junit, *lcov;
};

struct option_entry {
    const char *name;
    const char *value; /* its name in the help, or NULL for a flag */
    unsigned verbs;
    /* Returns NULL, or what is wrong with the value. */
    const char *(*read)(struct command *command, const char *value);
    const char *help;
};

/* It ends with one that has no name. */
extern const struct option_entry option_entries[];

const char *verb_name(enum verb verb);
bool verb_from_name(const char *name, enum verb *out);
/* The word for --fail-under, such as "edge-cases". */
const char *measure_name(enum measure measure);

/* argv[0] is the verb, which `command` has already. Returns NULL, or a message to be freed. */
char *command_parse(struct command *command, int argc, char **argv);

void help_write_overview(FILE *out);
void help_write_verb(enum verb verb, FILE *out);

#endif
