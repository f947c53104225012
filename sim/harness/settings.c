#include "harness/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "campaign/shard.h"
#include "util/memory.h"
#include "util/text.h"

/* Each reader below keeps the first error here, and otherwise leaves its setting alone. */
struct reading {
    char *error;
};

static void refuse(struct reading *reading, const char *name, const char *value, const char *why) {
    if (!reading->error)
        reading->error = must_format("%s is \"%s\": %s", name, value, why);
}

/* An empty variable counts as unset, as CI systems leave them. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool read_number(struct reading *reading, const char *name, uint64_t least, uint64_t most,
                        uint64_t *out) {
    const char *value = variable(name);
    if (!value)
        return false;
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    if (isdigit((unsigned char)*value) && !*end && !errno && number >= least && number <= most) {
        *out = number;
        return true;
    }
    char *why = must_format("it must be a whole number from %" PRIu64 " to %" PRIu64, least, most);
    refuse(reading, name, value, why);
    free(why);
    return false;
}

static void read_switch(struct reading *reading, const char *name, bool *out) {
    uint64_t number = 0;
    if (read_number(reading, name, 0, 1, &number))
        *out = number == 1;
}

static void read_duration(struct reading *reading, const char *name, sl_duration *out) {
    const char *value = variable(name);
    if (!value)
        return;
    const char *why = duration_parse(value, strlen(value), out);
    if (why || *out <= 0)
        refuse(reading, name, value, why ? why : "it must be more than zero");
}

static void read_strategy(struct reading *reading, const char *name, const char *value,
                          enum strategy *out) {
    if (!value || strategy_from_name(value, out))
        return;
    char *why = must_format("it must be %s", strategy_name(0));
    for (enum strategy kind = 1; kind < STRATEGY_KINDS; kind++) {
        char *longer = must_format("%s%s%s", why, kind + 1 < STRATEGY_KINDS ? ", " : " or ",
                                   strategy_name(kind));
        free(why);
        why = longer;
    }
    refuse(reading, name, value, why);
    free(why);
}

/* The next item of a list with commas, without the spaces around it; or NULL. */
static char *next_item(char **rest) {
    while (*rest) {
        char *item = strsep(rest, ",");
        item += strspn(item, " ");
        for (size_t length = strlen(item); length && item[length - 1] == ' '; length--)
            item[length - 1] = '\0';
        if (*item)
            return item;
    }
    return NULL;
}

static void read_findings(struct reading *reading, const char *name, const char *list,
                          finding_set *out) {
    char *copy = must_copy(list ? list : ""), *rest = copy;
    for (const char *word = next_item(&rest); word; word = next_item(&rest)) {
        enum finding finding = FINDING_KINDS;
        if (finding_from_name(word, &finding))
            *out |= FINDING_BIT(finding);
        else
            refuse(reading, name, word, "there is no such finding");
    }
    free(copy);
}

static void declare_marks(struct c_subject *subject) {
    const char *list = subject->test->sometimes;
    char *copy = must_copy(list ? list : ""), *rest = copy;
    for (const char *name = next_item(&rest); name; name = next_item(&rest))
        subject->too_many_marks |= !marks_note(subject->marks, name, false);
    free(copy);
}

static void read_fields(struct reading *reading, struct c_subject *subject,
                        struct campaign_options *options) {
    const sl_test *test = subject->test;
    *options = (struct campaign_options){
        .untrusted = true,
        .jobs = test->jobs,
        .watchdog = test->watchdog,
        .runs = test->runs,
        .time = test->time,
        .keep_going = test->keep_going,
        .fuzz = {.seed = test->seed, .inject_cancels = test->inject_cancel},
        .explore = {.bounds_preemptions = test->preemptions > 0,
                    .max_preemptions = test->preemptions,
                    .inject_cancels = test->inject_cancel},
        .explains_warnings = true,
        .progress = isatty(STDERR_FILENO) ? stderr : NULL,
    };
    read_strategy(reading, "the field strategy", test->strategy, &options->fuzz.strategy);
    read_findings(reading, "a word of the field deny", test->deny, &options->denied);
    read_findings(reading, "a word of the field expect", test->expect,
                  &subject->subject.expected_findings);
    declare_marks(subject);
}

/* These leave exploring alone: a budget meant for fuzzing would make it incomplete. */
static void read_fuzzing_variables(struct reading *reading, struct campaign_options *options) {
    if (variable("SUBLOOP_RUNS") || variable("SUBLOOP_TIME")) {
        options->runs = 0;
        options->time = 0;
    }
    read_number(reading, "SUBLOOP_RUNS", 1, UINT64_MAX, &options->runs);
    read_duration(reading, "SUBLOOP_TIME", &options->time);
    read_number(reading, "SUBLOOP_SEED", 0, UINT64_MAX, &options->fuzz.seed);
    read_strategy(reading, "SUBLOOP_STRATEGY", variable("SUBLOOP_STRATEGY"),
                  &options->fuzz.strategy);
    read_switch(reading, "SUBLOOP_KEEP_GOING", &options->keep_going);
    uint64_t jobs = 0;
    if (read_number(reading, "SUBLOOP_JOBS", 1, CAMPAIGN_MAX_JOBS, &jobs))
        options->jobs = (unsigned)jobs;

    const char *shard = variable("SUBLOOP_SHARD");
    const char *why =
        shard ? shard_parse_position(shard, &options->shard_index, &options->shard_count) : NULL;
    if (why)
        refuse(reading, "SUBLOOP_SHARD", shard, why);
}

static bool is_traced(void) {
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return false;
    static const char key[] = "TracerPid:\t";
    char line[256];
    bool traced = false;
    while (fgets(line, sizeof line, status))
        traced |= strncmp(line, key, sizeof key - 1) == 0 && line[sizeof key - 1] != '0';
    fclose(status);
    return traced;
}

static const char *fault_of(const sl_test *test) {
    json_t *name = json_string(test->name);
    bool is_utf8 = name != NULL;
    json_decref(name);
    if (!is_utf8 || !*test->name)
        return "a test needs a name, in UTF-8";
    if (!test->main)
        return "a test needs a main task";
    if (test->mode != SL_TEST_FUZZ && test->mode != SL_TEST_EXPLORE)
        return "the mode must be SL_TEST_FUZZ or SL_TEST_EXPLORE";
    if (test->time < 0 || test->jitter < 0 || test->max_time < 0 || test->watchdog < 0)
        return "time, jitter, max_time and watchdog cannot be negative";
    if (test->jobs > CAMPAIGN_MAX_JOBS)
        return "jobs is past the limit of workers";
    return sl_test_in_run() ? "a test cannot be run from inside a run" : NULL;
}

char *settings_read(struct c_subject *subject, struct test_settings *settings) {
    const char *fault = fault_of(subject->test);
    if (fault)
        return must_copy(fault);

    struct reading reading = {0};
    struct campaign_options *options = &settings->campaign;
    read_fields(&reading, subject, options);
    if (subject->test->mode == SL_TEST_FUZZ)
        read_fuzzing_variables(&reading, options);
    read_duration(&reading, "SUBLOOP_WATCHDOG", &options->watchdog);
    read_findings(&reading, "a word of SUBLOOP_DENY", variable("SUBLOOP_DENY"), &options->denied);
    read_switch(&reading, "SUBLOOP_VERBOSE", &settings->verbose);
    options->out = variable("SUBLOOP_OUT");
    settings->reports = variable("SUBLOOP_REPORTS");
    settings->replay = variable("SUBLOOP_REPLAY");
    settings->traced = is_traced();

    bool forks = !(settings->replay && settings->traced);
    read_switch(&reading, "SUBLOOP_FORK", &forks);
    options->in_process = !forks;
    if (options->shard_count && !settings->reports && !settings->replay)
        refuse(&reading, "SUBLOOP_SHARD", variable("SUBLOOP_SHARD"),
               "set SUBLOOP_REPORTS too, since marks are judged when the shards are merged");
    return reading.error;
}
