/* Takes each file's result: prints it, keeps what the reports need, and settles the exit status. */
#ifndef SUBLOOP_CLI_TALLY_H
#define SUBLOOP_CLI_TALLY_H

#include "cli/inputs.h"
#include "scenario/scenario.h"
#include "util/draft.h"

struct tally {
    const struct command *command;
    size_t file_count; /* that were given */
    size_t statuses[STATUS_INCOMPLETE + 1];
    bool has_error;   /* that is no one file's */
    int stdout_error; /* 0, or why it takes no more */

    struct run_counts counts;
    struct scenario_coverage coverage;
    struct draft lcov;
    struct campaign_result *results; /* for --junit */
    size_t result_count, result_capacity;
};

/* Writes "subloop: " and the message to standard error, and frees it. */
void complain(char *message);

void tally_begin(struct tally *tally, const struct command *command, size_t file_count);
/* Complains, and makes the exit status 2. Does nothing with NULL. */
void tally_error(struct tally *tally, char *message);
/* Takes the result. `scenario` is NULL, or holds the counters of its runs. */
void tally_add(struct tally *tally, struct campaign_result *result, struct scenario *scenario);
/* Prints the totals, writes the reports and frees the rest. */
enum campaign_status tally_end(struct tally *tally);

#endif
