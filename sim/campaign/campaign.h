/* Many judged runs of one subject, or one that is told in full. A campaign saves what fails and
 * fills in a result; it prints nothing but a progress line, and leaves no process or handler.
 *
 * The same subject, seed and options give the same result with any number of jobs, unless the
 * campaign is ended by its time limit or interrupted. */
#ifndef SUBLOOP_CAMPAIGN_CAMPAIGN_H
#define SUBLOOP_CAMPAIGN_CAMPAIGN_H

#include <signal.h>

#include "campaign/result.h"
#include "search/explorer.h"
#include "search/fuzzer.h"
#include "search/schedule.h"
#include "trial/trial.h"

#define CAMPAIGN_DEFAULT_RUNS 10000
#define CAMPAIGN_DEFAULT_OUT "subloop-failures"
#define CAMPAIGN_DEFAULT_WATCHDOG SL_SECONDS(10)
#define CAMPAIGN_MAX_JOBS 512

/* What ended a worker in the middle of a run. */
struct fatal_signal {
    int number;
    const siginfo_t *info;
    const void *machine_context;
    bool from_watchdog; /* the run made no step in all that time: it blocks or spins */
};

/* What only the owner of a subject knows. All but the first three are optional. */
struct campaign_hooks {
    const char *extension; /* of saved files, such as ".yaml" */
    /* A file that replays `schedule`, which campaign_read_schedule reads back. */
    void (*write_saved)(struct subject *subject, const json_t *schedule, FILE *out);
    /* The shell command that replays that file, with no newline. */
    void (*write_replay_command)(struct subject *subject, const char *path, FILE *out);

    /* In each new process that will make runs, once its signal handlers are in place. */
    void (*worker_begins)(struct subject *subject);
    /* Before such a process ends, even by a crash. Left out in those that only shrink or explain,
     * whose runs do not count. */
    void (*worker_ends)(struct subject *subject);
    /* In the handler, on a stack of its own: writes what happened into `words`, which holds a plain
     * default. Returns what tells this crash from others in any process, such as a hash of where.
     */
    uint64_t (*describe_signal)(struct subject *subject, const struct fatal_signal *signal,
                                char *words, size_t size);
    /* Around a traced run that is to be put into words; the second is called even if it dies. */
    void (*explaining_begins)(struct subject *subject);
    void (*explaining_ends)(struct subject *subject, struct trace *trace);
};

/* But for `hooks`, a zeroed field gives the default. */
struct campaign_options {
    const struct campaign_hooks *hooks;
    /* The subject is users' C. It runs in child processes only, under the watchdog, and a sample of
     * its runs is made twice to find nondeterminism. */
    bool untrusted;
    bool in_process; /* never fork, not even for such a subject: for a debugger */
    unsigned jobs;   /* fuzzing: one a core */
    sl_duration watchdog;

    uint64_t runs;    /* with no `time` either, fuzzing makes CAMPAIGN_DEFAULT_RUNS */
    sl_duration time; /* real */
    bool keep_going;  /* fuzzing goes on after a failure, as exploring always does */
    finding_set denied;

    struct fuzz_options fuzz;
    /* Of `shard_count` campaigns, each with the whole budget, no two make the same run.
     * `sometimes`, `outcomes` and `findings` are then left for the merge to judge. */
    unsigned shard_index, shard_count; /* the index is from 1 */

    struct explore_options explore;
    bool saves_outcomes; /* a file for each outcome that is listed */

    const char *out;        /* the folder for saved files, which is made when one is */
    bool explains_warnings; /* fill in result->warnings, at the cost of a run for each kind */
    bool omits_expected;    /* but not with the kinds that the subject expects */
    FILE *progress;         /* a terminal, for one line that is redrawn and then erased */
    const volatile sig_atomic_t *interrupted; /* once it is not 0, the campaign ends early */
};

static inline const char *campaign_out(const struct campaign_options *options) {
    return options->out ? options->out : CAMPAIGN_DEFAULT_OUT;
}

/* These two and campaign_run_once fill in `result`, which is then to be freed. They leave the sums
 * of the subject's counters in subject->counters, which must start at 0. */
void campaign_fuzz(struct subject *subject, const struct campaign_options *options,
                   struct campaign_result *result);
void campaign_explore(struct subject *subject, const struct campaign_options *options,
                      struct campaign_result *result);

/* Give one of `schedule`, `chooser` and `real`. The rest is optional. */
struct single_run {
    const struct schedule *schedule;
    struct chooser *chooser;
    const struct real_run *real; /* its `trace` is not used */
    /* For `chooser`, after the run: NULL, or why the run is not the one that it was to follow. */
    const char *(*misfit)(void *context);
    void *context;

    bool saves_failure;              /* shrink and save it, as fuzzing would. Not on real threads */
    bool whole_story;                /* result->story leaves nothing out */
    const char *html, *chrome_trace; /* paths to write */
    bool real_times; /* `chooser` follows a run on real threads, so times are rounded in words */
    const char *caption; /* for both */
};

/* One run, judged by `always` and `never` only. A misfit is an error in the result. */
void campaign_run_once(struct subject *subject, const struct campaign_options *options,
                       const struct single_run *run, struct campaign_result *result);

/* schedule_from_json for what write_saved was given. A failure that needs `--deny` says so in its
 * schedule, under `deny`: those kinds are added to *denied. */
struct schedule *campaign_read_schedule(const json_t *json, finding_set *denied, char **error);

/* For a sanitizer's callback and the like: ends this worker, and fails the run that it was making
 * with `kind`. Unequal `detail`s tell such failures apart. Safe in a signal handler. Returns only
 * if this process is no worker, or is making no run. */
void campaign_worker_dies(enum finding kind, uint64_t detail, const char *words);

#endif
