/* What a campaign found. It owns its texts, which hold users' words already made safe for a
 * terminal; names and paths are as they were given. */
#ifndef SUBLOOP_CAMPAIGN_RESULT_H
#define SUBLOOP_CAMPAIGN_RESULT_H

#include "campaign/distinct.h"
#include "trial/subject.h"

#define RESULT_MAX_FAILURES 20          /* distinct ones that are shrunk and saved */
#define RESULT_MAX_FUZZED_OUTCOMES 1000 /* that are listed; exploring lists all */
#define RESULT_MAX_GROWTH 64

enum campaign_mode {
    CAMPAIGN_RUN,
    CAMPAIGN_FUZZ,
    CAMPAIGN_EXPLORE
};

/* The exit statuses of the command. */
enum campaign_status {
    STATUS_PASSED,
    STATUS_FAILED,
    STATUS_ERROR,
    STATUS_INCOMPLETE
};

/* How many runs were made, and how many of them showed each thing. */
struct run_counts {
    uint64_t runs, failing;
    uint64_t findings[FINDING_KINDS];
    uint64_t edge_cases[SL_EDGE_CASES];
};

enum distinct_set {
    SET_OUTCOMES,
    SET_ORDERS,          /* of conflicting operations */
    SET_JUDGED_OUTCOMES, /* if the subject counts them: those of runs with no injected cancel */
    SET_KINDS
};

struct growth {
    uint64_t runs, outcomes, orders;
};

struct outcome {
    uint64_t hash;
    uint64_t run; /* the first to end in it, from 1 */
    char *json;   /* {"end", "log", "states"} on one line */
    char *saved;  /* or NULL */
};

struct failure {
    uint64_t signature;
    uint64_t run;                        /* the first to fail so, from 1 */
    finding_set failing;                 /* empty for a broken `always` or `never` */
    char *why;                           /* the findings and broken rules, in lines */
    char *story;                         /* or NULL */
    char *saved, *page, *replay_command; /* NULL if it was not saved */
};

struct campaign_result {
    char *name;
    enum campaign_mode mode;
    double seconds; /* of the runs, without shrinking and saving */
    struct run_counts counts;

    struct distinct sets[SET_KINDS];
    struct growth growth[RESULT_MAX_GROWTH]; /* after 1, 2, 4... runs, or as shards were merged */
    size_t growth_count;
    struct outcome *outcomes; /* in the order first seen, as are the failures */
    size_t outcome_count, outcome_capacity;
    struct failure failures[RESULT_MAX_FAILURES];
    size_t failure_count;

    /* NULL, or lines. */
    char *warnings; /* findings that failed no run: the first example of each kind */
    char *unmet;    /* each `sometimes`, `outcomes` or `findings` that does not hold */
    char *error;    /* the subject is invalid, a schedule misfits, or the work could not go on */

    bool cut_short;   /* by a failure, an error, an interrupt or, exploring, a limit */
    bool interrupted; /* the only cause of those that says nothing of the subject */
    unsigned gaps;    /* exploring: as explorer_gaps */

    /* Of a single run. */
    uint64_t digest;
    char *log, *story; /* or NULL */
};

void result_init(struct campaign_result *result, const struct subject *subject,
                 enum campaign_mode mode);
void result_free(struct campaign_result *result);
/* Frees what is large: the outcomes, and all of the sets but their counts. */
void result_drop_outcomes(struct campaign_result *result);

/* An error outweighs a failure, and a failure outweighs gaps. */
enum campaign_status result_status(const struct campaign_result *result);
finding_set result_findings(const struct campaign_result *result);
/* "deadlock" and so on; "expectation" for a broken rule. */
const char *failure_kind(const struct failure *failure);

/* A new array of the kinds' words. */
json_t *findings_to_json(finding_set kinds);
/* Adds those of such an array to *kinds. False if it is anything else. */
bool findings_from_json(const json_t *words, finding_set *kinds);

/* Adds a line to result->error, and takes `message`. Does nothing with NULL. */
void result_add_error(struct campaign_result *result, char *message);
/* Judges `sometimes`, `outcomes` and `findings` into result->unmet, from the subject's counters. */
void result_judge(struct campaign_result *result, struct subject *subject);

/* The rest is for filling one in. */
void failure_free(struct failure *failure);
/* Either may be NULL. */
void lines_append(char **lines, const char *more);
/* New, or NULL if empty: each line of `text` as text_write_safely gives it, with a newline. */
char *lines_made_safe(const char *text);
void counters_add(uint64_t *sums, const uint64_t *more, size_t count);
void run_counts_add(struct run_counts *sum, const struct run_counts *more);
void result_init_sets(struct distinct sets[SET_KINDS], const struct subject *subject,
                      enum campaign_mode mode);
size_t result_outcome_limit(enum campaign_mode mode);
struct outcome *result_add_outcome(struct campaign_result *result);
/* Whether a failure with this signature is new, and there is room for it. */
bool result_wants_failure(const struct campaign_result *result, uint64_t signature);
/* Notes the sizes of the sets, as those after this many runs. */
void result_mark_growth(struct campaign_result *result, uint64_t runs);

#endif
