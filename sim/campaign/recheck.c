#include "campaign/recheck.h"

#include <stdlib.h>
#include <string.h>

#include "report/report.h"
#include "search/shrink.h"
#include "util/memory.h"

struct repeat {
    struct runner *runner;
    struct verdict verdict;
};

static bool run_again(void *context, struct chooser *chooser) {
    struct repeat *repeat = context;
    struct runner *runner = repeat->runner;
    runner->pulse->activity = IN_A_RUN;
    trial_run_traced(&runner->trial, chooser, runner_trace(runner, 1), &repeat->verdict);
    runner->pulse->activity = BETWEEN_RUNS;
    return true;
}

static void repeat_without_counting(struct repeat *repeat) {
    struct subject *subject = repeat->runner->subject;
    const struct simulator *sim = repeat->runner->trial.sim;
    size_t size = subject->counter_count * sizeof *subject->counters;
    uint64_t *counters = size ? memcpy(must_alloc(1, size), subject->counters, size) : NULL;
    schedule_free(schedule_from_decisions(sim->decisions, sim->decision_count,
                                          (struct attempt){run_again, repeat}));
    if (counters)
        memcpy(subject->counters, counters, size);
    free(counters);
}

static char *first_difference(struct runner *runner, const struct verdict *verdicts[2]) {
    struct report *reports[2];
    for (size_t i = 0; i < 2; i++)
        reports[i] = report_new(&(struct report_source){
            .trace = runner->traces[i], .ending = verdicts[i]->ending, .subject = runner->subject});
    char *words = report_difference(reports[0], reports[1]);
    report_free(reports[0]);
    report_free(reports[1]);
    return words ? words : must_copy("two runs of one schedule ended in different outcomes");
}

char *recheck(struct runner *runner, struct verdict *verdict) {
    struct repeat repeat = {.runner = runner};
    repeat_without_counting(&repeat);
    if (runner->traces[0]->digest == runner_trace(runner, 1)->digest &&
        verdict->outcome == repeat.verdict.outcome)
        return NULL;
    trial_add_finding(runner->subject, verdict, FINDING_NONDETERMINISM, 0);
    return first_difference(runner, (const struct verdict *[]){verdict, &repeat.verdict});
}
