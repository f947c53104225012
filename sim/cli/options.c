#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "campaign/shard.h"
#include "util/memory.h"
#include "util/text.h"

static const char *const verb_names[VERB_KINDS] = {
    [VERB_RUN] = "run",     [VERB_FUZZ] = "fuzz",   [VERB_EXPLORE] = "explore",
    [VERB_CHECK] = "check", [VERB_MERGE] = "merge",
};

const char *verb_name(enum verb verb) {
    return verb_names[verb];
}

bool verb_from_name(const char *name, enum verb *out) {
    for (*out = 0; *out < VERB_KINDS; ++*out)
        if (strcmp(verb_names[*out], name) == 0)
            return true;
    return false;
}

const char *measure_name(enum measure measure) {
    static const char *const names[MEASURE_KINDS] = {[MEASURE_EDGE_CASES] = "edge-cases",
                                                     [MEASURE_STEPS] = "steps",
                                                     [MEASURE_BRANCHES] = "branches"};
    return names[measure];
}

static bool read_whole(const char *text, uint64_t least, uint64_t most, uint64_t *out) {
    char *end;
    errno = 0;
    *out = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno && *out >= least && *out <= most;
}

static const char *read_seed(struct command *command, const char *value) {
    command->has_seed = true;
    return read_whole(value, 0, UINT64_MAX, &command->campaign.fuzz.seed)
               ? NULL
               : "it must be a whole number from 0 to 18446744073709551615";
}

static const char *read_runs(struct command *command, const char *value) {
    return read_whole(value, 1, INT64_MAX, &command->campaign.runs)
               ? NULL
               : "it must be a whole number above 0, in digits alone";
}

static const char *read_jobs(struct command *command, const char *value) {
    uint64_t jobs;
    if (!read_whole(value, 1, CAMPAIGN_MAX_JOBS, &jobs))
        return "it must be a whole number from 1 to 512";
    command->campaign.jobs = (unsigned)jobs;
    return NULL;
}

static const char *read_preemptions(struct command *command, const char *value) {
    uint64_t bound;
    if (!read_whole(value, 0, INT32_MAX, &bound))
        return "it must be a whole number";
    command->campaign.explore.bounds_preemptions = true;
    command->campaign.explore.max_preemptions = (unsigned)bound;
    return NULL;
}

static const char *read_time(struct command *command, const char *value) {
    const char *error = duration_parse(value, strlen(value), &command->campaign.time);
    return error || command->campaign.time > 0 ? error : "it must be longer than 0s";
}

static const char *read_time_scale(struct command *command, const char *value) {
    char *end;
    command->time_scale = strtod(value, &end);
    return !*end && command->time_scale >= 1e-9 && command->time_scale <= 1e9
               ? NULL
               : "it must be a number above 0, such as 0.01";
}

static const char *read_shard(struct command *command, const char *value) {
    return shard_parse_position(value, &command->campaign.shard_index,
                                &command->campaign.shard_count);
}

static const char *read_strategy(struct command *command, const char *value) {
    static char message[256];
    if (strategy_from_name(value, &command->campaign.fuzz.strategy))
        return NULL;
    int length = snprintf(message, sizeof message, "the strategies are");
    for (enum strategy each = 0; each < STRATEGY_KINDS; each++)
        length += snprintf(message + length, sizeof message - (size_t)length, "%s %s",
                           each ? "," : "", strategy_name(each));
    return message;
}

static const char *read_list(struct command *command, const char *value,
                             const char *(*read)(struct command *, const char *)) {
    char *copy = must_copy(value);
    char *rest = NULL;
    char *item = strtok_r(copy, ", ", &rest);
    const char *error = item ? NULL : read(command, "");
    for (; item && !error; item = strtok_r(NULL, ", ", &rest))
        error = read(command, item);
    free(copy);
    return error;
}

static const char *read_denied_kind(struct command *command, const char *name) {
    enum finding kind;
    if (!finding_from_name(name, &kind))
        return "the findings to deny are starved_timeout, lost_result and swallowed_cancel";
    command->campaign.denied |= FINDING_BIT(kind) & ~FINDINGS_THAT_FAIL;
    return NULL;
}

static const char *read_deny(struct command *command, const char *value) {
    return read_list(command, value, read_denied_kind);
}

static const char *read_threshold(struct command *command, const char *item) {
    enum measure measure = MEASURE_EDGE_CASES;
    for (enum measure each = 0; each < MEASURE_KINDS; each++) {
        size_t length = strlen(measure_name(each));
        if (strncmp(item, measure_name(each), length) == 0 && item[length] == '=') {
            measure = each;
            item += length + 1;
            break;
        }
    }
    char *end;
    double percent = strtod(item, &end);
    if (end == item || end[*end == '%'] || !(percent >= 0 && percent <= 100))
        return "it must be a percentage, or some of edge-cases=N,steps=N,branches=N";
    command->has_threshold = true;
    command->fail_under[measure] = percent;
    return NULL;
}

static const char *read_fail_under(struct command *command, const char *value) {
    return read_list(command, value, read_threshold);
}

static const char *read_inject_cancel(struct command *command, const char *value) {
    (void)value;
    command->campaign.fuzz.inject_cancels = command->campaign.explore.inject_cancels = true;
    return NULL;
}

#define FLAG_READER(name, field)                                                                   \
    static const char *name(struct command *command, const char *value) {                          \
        (void)value;                                                                               \
        command->field = true;                                                                     \
        return NULL;                                                                               \
    }
FLAG_READER(read_threads, threads)
FLAG_READER(read_keep_going, campaign.keep_going)
FLAG_READER(read_save_outcomes, campaign.saves_outcomes)
FLAG_READER(read_coverage, coverage)
FLAG_READER(read_json, json)
FLAG_READER(read_verbose, verbose)
FLAG_READER(read_help, help)

#define PATH_READER(name, field)                                                                   \
    static const char *name(struct command *command, const char *value) {                          \
        command->field = value;                                                                    \
        return strncmp(value, "--", 2) != 0 && *value ? NULL : "it needs a path";                  \
    }
PATH_READER(read_record, record)
PATH_READER(read_trace, trace)
PATH_READER(read_html, html)
PATH_READER(read_out, campaign.out)
PATH_READER(read_junit, junit)
PATH_READER(read_lcov, lcov)

enum {
    RUN = VERB_BIT(VERB_RUN),
    FUZZ = VERB_BIT(VERB_FUZZ),
    EXPLORE = VERB_BIT(VERB_EXPLORE),
    MERGE = VERB_BIT(VERB_MERGE),
    RUNNING = RUN | FUZZ | EXPLORE,
    REPORTING = RUNNING | MERGE,
    EVERY_VERB = VERB_BIT(VERB_KINDS) - 1
};

const struct option_entry option_entries[] = {
    {"seed", "N", RUN | FUZZ, read_seed, "Make the choices from this seed (0)"},
    {"threads", NULL, RUN, read_threads, "Use real threads and the real clock"},
    {"time-scale", "X", RUN, read_time_scale, "With --threads: multiply every duration by X"},
    {"record", "FILE", RUN, read_record, "With --threads: save the run, for `run` to replay"},
    {"html", "FILE", RUN, read_html, "Write a timeline as one web page"},
    {"trace", "FILE", RUN, read_trace, "Write a Chrome trace, which Perfetto opens"},
    {"runs", "N", FUZZ | EXPLORE, read_runs, "Make at most N runs of each file"},
    {"time", "D", FUZZ | EXPLORE, read_time, "Spend at most this long on each file: 30s, 5m"},
    {"jobs", "N", FUZZ, read_jobs, "Use N processes (one for each core)"},
    {"keep-going", NULL, FUZZ, read_keep_going,
     "Go on after a failure, and save each distinct one"},
    {"strategy", "NAME", FUZZ, read_strategy, "Search in one way only (portfolio: all in turn)"},
    {"shard", "I/N", FUZZ, read_shard, "Be shard I of N, and write a result for `merge`"},
    {"preemptions", "N", EXPLORE, read_preemptions, "Leave out runs with more pre-emptions than N"},
    {"inject-cancel", NULL, FUZZ | EXPLORE, read_inject_cancel,
     "Also cancel tasks at each of their waits"},
    {"save-outcomes", NULL, FUZZ | EXPLORE, read_save_outcomes,
     "Save a file that replays each outcome"},
    {"deny", "KIND", RUNNING, read_deny,
     "Fail on starved_timeout, lost_result or swallowed_cancel"},
    {"out", "DIR", RUN, read_out, "If the run fails, shrink it and save it there"},
    {"out", "DIR", FUZZ | EXPLORE, read_out, "Save failures there (" CAMPAIGN_DEFAULT_OUT ")"},
    {"junit", "FILE", REPORTING, read_junit, "Write a JUnit XML report"},
    {"lcov", "FILE", REPORTING, read_lcov, "Write the scenarios' coverage, for genhtml"},
    {"coverage", NULL, REPORTING, read_coverage, "Show what was covered, and how that grew"},
    {"fail-under", "PERCENT", REPORTING, read_fail_under,
     "Fail if fewer edge cases were hit; or steps=N,branches=N"},
    {"json", NULL, REPORTING, read_json, "Print one line of JSON for each file, and no more"},
    {"verbose", NULL, RUN, read_verbose, "Tell every event, and not only the log"},
    {"verbose", NULL, FUZZ | EXPLORE | MERGE, read_verbose,
     "List every outcome and expected finding"},
    {"help", NULL, EVERY_VERB, read_help, "Show this"},
    {0},
};

/* getopt_long gives an entry's index plus this, which no character can be. */
#define FIRST_OPTION 256

static char *refuse(const struct command *command, int code, const char *word) {
    if (code == ':')
        return must_format("%s needs a value", word);
    if (optopt >= FIRST_OPTION)
        return must_format("--%s takes no value", option_entries[optopt - FIRST_OPTION].name);
    if (optopt)
        return must_format("there is no option -%c", optopt);
    return must_format("`%s` has no option %s", verb_name(command->verb), word);
}

static const char *check_together(const struct command *command) {
    if (!command->path_count)
        return "give at least one file or folder";
    if (command->time_scale > 0 && !command->threads)
        return "--time-scale needs --threads: simulated time takes no real time";
    if (command->record && !command->threads)
        return "--record needs --threads: a simulated run is replayed by its seed";
    if (command->has_threshold && command->campaign.shard_count)
        return "--fail-under judges the whole job: give it to `subloop merge`, not to a shard";
    return NULL;
}

/* The verb's own come first, and so win. The others are there to be refused by name, as getopt_long
 * would take `run --time` to be short for --time-scale. */
static void list_options(enum verb verb, struct option *options) {
    for (int own = 1; own >= 0; own--) {
        for (int i = 0; option_entries[i].name; i++) {
            const struct option_entry *entry = &option_entries[i];
            int argument = entry->value ? required_argument : no_argument;
            if ((int)(entry->verbs >> verb & 1U) == own)
                *options++ = (struct option){entry->name, argument, NULL, FIRST_OPTION + i};
        }
    }
}

char *command_parse(struct command *command, int argc, char **argv) {
    struct option options[COUNT_OF(option_entries)] = {{0}};
    list_options(command->verb, options);
    for (int code; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (code == 'h') {
            command->help = true;
            continue;
        }
        if (code < FIRST_OPTION)
            return refuse(command, code, argv[optind - 1]);
        const struct option_entry *entry = &option_entries[code - FIRST_OPTION];
        if (!(entry->verbs & VERB_BIT(command->verb)))
            return must_format("--%s is an option of `%s`, not of `%s`", entry->name,
                               verb_name((enum verb)__builtin_ctz(entry->verbs)),
                               verb_name(command->verb));
        const char *error = entry->read(command, optarg);
        if (error)
            return must_format("--%s '%s': %s", entry->name, optarg, error);
    }
    command->paths = argv + optind;
    command->path_count = (size_t)(argc - optind);
    const char *error = command->help ? NULL : check_together(command);
    return error ? must_copy(error) : NULL;
}
