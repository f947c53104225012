#include "cli/tally.h"

#include <errno.h>
#include <string.h>

#include "campaign/output.h"
#include "campaign/summary.h"
#include "util/text.h"

#define OUTCOMES_SHOWN 20

void complain(char *message) {
    fputs("subloop: ", stderr);
    text_write_safely(stderr, message);
    fputc('\n', stderr);
    free(message);
}

void tally_begin(struct tally *tally, const struct command *command, size_t file_count) {
    *tally = (struct tally){.command = command, .file_count = file_count};
    draft_begin(&tally->lcov);
}

static void keep(struct tally *tally, struct campaign_result *result) {
    if (!tally->command->junit) {
        result_free(result);
        return;
    }
    result_drop_outcomes(result);
    tally->results = must_grow(tally->results, &tally->result_capacity, tally->result_count + 1,
                               sizeof *tally->results);
    tally->results[tally->result_count++] = *result;
}

void tally_error(struct tally *tally, char *message) {
    if (!message)
        return;
    struct campaign_result result = {.name = must_copy("subloop"), .mode = CAMPAIGN_FUZZ};
    result_add_error(&result, must_copy(message));
    keep(tally, &result);
    tally->has_error = true;
    complain(message);
}

static void flush_stdout(struct tally *tally) {
    if ((fflush(stdout) != 0 || ferror(stdout)) && !tally->stdout_error)
        tally->stdout_error = errno ? errno : EIO;
}

static void print_states(const struct outcome *outcome) {
    json_t *json = must_have(json_loads(outcome->json, JSON_ALLOW_NUL, NULL));
    json_t *states = json_object_get(json, "states");
    const char *name;
    json_t *state;
    size_t width = 0;
    json_object_foreach (states, name, state)
        width = strlen(name) > width ? strlen(name) : width;
    puts("States:");
    json_object_foreach (states, name, state) {
        fputs("  ", stdout);
        text_write_safely(stdout, name);
        printf("%*s", (int)(width - strlen(name) + 2), "");
        text_write_safely(stdout, json_string_value(state));
        putchar('\n');
    }
    json_decref(json);
}

static void print_run(const struct tally *tally, const struct campaign_result *result) {
    const char *lines = tally->command->verbose ? result->story : result->log;
    bool several = tally->file_count > 1;
    if (several) {
        fputs("== ", stdout);
        text_write_safely(stdout, result->name);
        putchar('\n');
    }
    if (lines)
        printf("%s\n", lines);
    if (result->outcome_count) {
        print_states(&result->outcomes[0]);
        putchar('\n');
    }
    summary_write(result, stdout);
    if (several)
        putchar('\n');
}

static void print_search(const struct tally *tally, const struct campaign_result *result) {
    const struct command *command = tally->command;
    bool lists = command->verbose || command->campaign.saves_outcomes ||
                 (command->verb == VERB_EXPLORE && tally->file_count == 1);
    summary_write(result, stdout);
    if (result->failure_count && (lists || tally->file_count > 1))
        putchar('\n');
    if (lists)
        summary_write_outcomes(result, command->verbose ? SIZE_MAX : OUTCOMES_SHOWN, stdout);
    if (command->coverage)
        summary_write_growth(result, stdout);
}

static void add_coverage(struct tally *tally, const struct scenario *scenario) {
    struct scenario_coverage more = scenario_coverage(scenario);
    tally->coverage.steps += more.steps;
    tally->coverage.steps_reached += more.steps_reached;
    tally->coverage.branches += more.branches;
    tally->coverage.branches_reached += more.branches_reached;
    if (tally->command->lcov)
        scenario_write_lcov(scenario, tally->lcov.stream);
}

void tally_add(struct tally *tally, struct campaign_result *result, struct scenario *scenario) {
    if (tally->command->json)
        summary_write_json(result, stdout);
    else if (result->mode == CAMPAIGN_RUN && result->counts.runs)
        print_run(tally, result);
    else if (result->counts.runs)
        print_search(tally, result);
    flush_stdout(tally);
    fputs(result->error ? result->error : "", stderr);

    tally->statuses[result_status(result)]++;
    run_counts_add(&tally->counts, &result->counts);
    if (scenario)
        add_coverage(tally, scenario);
    keep(tally, result);
}

static void print_totals(const struct tally *tally) {
    static const char *const words[] = {[STATUS_PASSED] = "passed",
                                        [STATUS_FAILED] = "failed",
                                        [STATUS_ERROR] = "with errors",
                                        [STATUS_INCOMPLETE] = "incomplete"};
    size_t reached = 0;
    const char *separator = ":";
    printf("%s, %s", count_text(tally->file_count, "file").text,
           count_text(tally->counts.runs, "run").text);
    for (size_t status = 0; status < COUNT_OF(words); status++) {
        if (!tally->statuses[status])
            continue;
        printf("%s %s %s", separator, count_text(tally->statuses[status], NULL).text,
               words[status]);
        reached += tally->statuses[status];
        separator = ",";
    }
    if (reached < tally->file_count)
        printf("%s %s not started", separator, count_text(tally->file_count - reached, NULL).text);
    putchar('\n');
}

struct share {
    size_t reached, all;
};

static struct share share_of(const struct tally *tally, enum measure measure) {
    if (measure == MEASURE_STEPS)
        return (struct share){tally->coverage.steps_reached, tally->coverage.steps};
    if (measure == MEASURE_BRANCHES)
        return (struct share){tally->coverage.branches_reached, tally->coverage.branches};
    struct share share = {0, SL_EDGE_CASES};
    for (sl_edge_case edge = 0; edge < SL_EDGE_CASES; edge++)
        share.reached += tally->counts.edge_cases[edge] != 0;
    return share;
}

static char *share_text(struct share share, enum measure measure) {
    /* Rounded down, so that 100% means all. */
    size_t tenths = share.all ? share.reached * 1000 / share.all : 1000;
    return must_format("%s: %zu of %zu (%zu.%zu%%)", measure_name(measure), share.reached,
                       share.all, tenths / 10, tenths % 10);
}

static void print_coverage(const struct tally *tally, FILE *out) {
    fputs("\nCoverage:\n", out);
    summary_write_edge_cases(&tally->counts, out);
    fputc('\n', out);
    for (enum measure measure = 0; measure < MEASURE_KINDS; measure++) {
        char *text = share_text(share_of(tally, measure), measure);
        fprintf(out, "  %s\n", text);
        free(text);
    }
}

/* A line for each threshold that was missed, or NULL. */
static char *missed_thresholds(const struct tally *tally) {
    struct draft lines;
    FILE *out = draft_begin(&lines);
    for (enum measure measure = 0; measure < MEASURE_KINDS; measure++) {
        struct share share = share_of(tally, measure);
        double least = tally->command->fail_under[measure];
        if ((double)share.reached * 100 >= least * (double)share.all)
            continue;
        char *text = share_text(share, measure);
        fprintf(out, "%s is under %g%%\n", text, least);
        free(text);
    }
    return draft_end_or_null(&lines);
}

static bool judge_coverage(struct tally *tally) {
    /* With --json, standard output has the files' lines alone. */
    FILE *out = tally->command->json ? stderr : stdout;
    char *missed = missed_thresholds(tally);
    if (tally->command->coverage || missed)
        print_coverage(tally, out);
    if (!missed)
        return true;
    struct campaign_result result = {
        .name = must_copy("coverage"), .mode = CAMPAIGN_FUZZ, .unmet = missed};
    summary_write(&result, out);
    keep(tally, &result);
    return false;
}

static void write_junit(const struct tally *tally, FILE *out) {
    summary_write_junit(tally->results, tally->result_count, out);
}

static void write_lcov(const struct tally *tally, FILE *out) {
    fwrite(tally->lcov.text, 1, tally->lcov.length, out);
}

static void write_report(struct tally *tally, const char *path,
                         void (*write)(const struct tally *, FILE *)) {
    if (!path)
        return;
    struct output output;
    char *error = output_open(&output, path);
    if (!error) {
        write(tally, output.stream);
        error = output_close(&output);
    }
    tally_error(tally, error);
}

enum campaign_status tally_end(struct tally *tally) {
    if (!tally->command->json && tally->file_count > 1)
        print_totals(tally);
    bool covered = judge_coverage(tally);
    flush_stdout(tally);
    if (tally->stdout_error)
        tally_error(tally, must_format("cannot write to standard output: %s",
                                       strerror(tally->stdout_error)));
    fflush(tally->lcov.stream);
    write_report(tally, tally->command->junit, write_junit);
    write_report(tally, tally->command->lcov, write_lcov);

    free(draft_end(&tally->lcov));
    for (size_t i = 0; i < tally->result_count; i++)
        result_free(&tally->results[i]);
    free(tally->results);

    if (tally->has_error || tally->statuses[STATUS_ERROR])
        return STATUS_ERROR;
    if (!covered || tally->statuses[STATUS_FAILED])
        return STATUS_FAILED;
    return tally->statuses[STATUS_INCOMPLETE] ? STATUS_INCOMPLETE : STATUS_PASSED;
}
