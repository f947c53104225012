#include "campaign/recheck.h"

#include <stdlib.h>
#include <string.h>

#include "campaign/follower.h"
#include "report/report.h"
#include "util/memory.h"
#include "util/text.h"

static void hear(void *context, const sl_trace_event *event) {
    struct witness *witness = context;
    const struct trace *trace = witness->trace;
    if (trace->count + trace->dropped < witness->room) {
        trace->observer.notify(trace->observer.context, event);
        return;
    }
    /* Not its number, which may be an address. */
    uint64_t gist = (uint64_t)event->time ^ event->task ^ event->object << 1U ^ event->thread << 2U;
    witness->rest = (witness->rest ^ gist) * 0x9e3779b97f4a7c15U + event->kind;
    if (event->text && *event->text)
        witness->rest = hash_bytes(witness->rest, event->text, strlen(event->text));
}

struct witness run_witnessed(struct runner *runner, struct chooser *chooser, size_t trace,
                             size_t room, struct verdict *verdict) {
    struct witness witness = {.trace = runner_trace(runner, trace), .room = room};
    trace_reset(witness.trace);
    runner->trial.observer = &(sl_observer){SL_TRACE_ALL, hear, &witness};
    runner->pulse->activity = IN_A_RUN;
    trial_run(&runner->trial, chooser, verdict);
    runner->pulse->activity = BETWEEN_RUNS;
    runner->trial.observer = NULL;
    return witness;
}

static void *copy_of(const void *items, size_t count, size_t size) {
    void *copy = must_alloc(count + 1, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

static struct witness repeat_uncounted(struct runner *runner, size_t room,
                                       struct verdict *verdict) {
    struct subject *subject = runner->subject;
    const struct simulator *sim = runner->trial.sim;
    uint64_t *counters = copy_of(subject->counters, subject->counter_count, sizeof *counters);
    struct decision *decisions = copy_of(sim->decisions, sim->decision_count, sizeof *decisions);
    struct follower follower = follower_of(decisions, sim->decision_count);
    struct witness witness = run_witnessed(runner, &follower.chooser, 1, room, verdict);
    for (size_t i = 0; i < subject->counter_count; i++)
        subject->counters[i] = counters[i];
    free(decisions);
    free(counters);
    return witness;
}

static char *first_difference(struct runner *runner, const struct verdict *verdicts[2]) {
    struct report *reports[2];
    for (size_t i = 0; i < 2; i++)
        reports[i] = report_new(&(struct report_source){
            .trace = runner->traces[i], .ending = verdicts[i]->ending, .subject = runner->subject});
    char *words = report_difference(reports[0], reports[1]);
    report_free(reports[0]);
    report_free(reports[1]);
    return words ? words : must_copy("two runs of one schedule began alike, and ended differently");
}

char *recheck(struct runner *runner, const struct witness *first, struct verdict *verdict) {
    struct verdict again;
    struct witness second = repeat_uncounted(runner, first->room, &again);
    if (first->trace->digest == second.trace->digest && first->rest == second.rest &&
        verdict->outcome == again.outcome)
        return NULL;
    trial_add_finding(runner->subject, verdict, FINDING_NONDETERMINISM, 0);
    return first_difference(runner, (const struct verdict *[]){verdict, &again});
}
