#include "report/told.h"

#include <string.h>

#include "scenario/scenario.h"
#include "trial/trial.h"
#include "util/draft.h"

static char *written(void (*write)(const struct report *, FILE *), const struct report *report) {
    struct draft draft;
    write(report, draft_begin(&draft));
    return free_at_exit(draft_end(&draft));
}

static void write_all_findings(const struct report *report, FILE *out) {
    report_write_findings(report, REPORT_ALL_FINDINGS, out);
}

struct told tell_report(const struct report *report, size_t max_lines) {
    struct draft story;
    report_write_story(report, max_lines, draft_begin(&story));
    return (struct told){.findings = written(write_all_findings, report),
                         .log = written(report_write_log, report),
                         .story = free_at_exit(draft_end(&story)),
                         .html = written(report_write_html, report),
                         .chrome = written(report_write_chrome_trace, report)};
}

static finding_set kinds_in(const char *findings) {
    const char *lines = formatted("\n%s", findings);
    finding_set kinds = 0;
    for (enum finding kind = 0; kind < FINDING_KINDS; kind++)
        if (strstr(lines, formatted("\n%s: ", finding_name(kind))))
            kinds |= FINDING_BIT(kind);
    return kinds;
}

struct injector {
    struct seeded_chooser seeded;
    unsigned waits_left;
};

static bool cancel_one_wait(struct chooser *chooser, const struct simulator *sim,
                            const struct choice *choice, int64_t *answer) {
    struct injector *injector = CONTAINER_OF(chooser, struct injector, seeded.chooser);
    (void)sim;
    *answer = choice->kind == CHOICE_CANCEL ? --injector->waits_left == 0 : choice->low;
    return true;
}

static struct verdict run(struct subject *subject, struct telling telling, struct trace *trace) {
    struct injector injector = {.waits_left = telling.cancel_at_wait};
    struct chooser *chooser = &injector.seeded.chooser;
    struct trial trial;
    struct verdict verdict;
    trial_init(&trial, subject, 0);
    seeded_chooser_init(&injector.seeded, telling.seed, telling.seed == 0);
    if (telling.cancel_at_wait) {
        chooser->injects_cancels = true;
        chooser->pick_value = cancel_one_wait;
    }
    if (telling.real_threads)
        trial_run_on_threads(&trial, &(struct real_run){.time_scale = 0.01, .trace = trace},
                             &verdict);
    else
        trial_run_traced(&trial, chooser, trace, &verdict);
    trial_destroy(&trial);
    return verdict;
}

struct told tell_with(const char *scenario_text, struct telling telling) {
    struct diagnostics diagnostics = {0};
    struct scenario *scenario =
        scenario_parse("t.yaml", scenario_text, strlen(scenario_text), &diagnostics);
    diagnostics_write(&diagnostics, false, stderr);
    diagnostics_clear(&diagnostics);
    assert_non_null(scenario);
    struct subject *subject = scenario_subject(scenario);
    subject->settings.max_steps = telling.max_steps;
    struct trace *trace = trace_new();
    if (telling.trace_limit)
        trace->limit = telling.trace_limit;

    struct verdict verdict = run(subject, telling, trace);
    assert_null(verdict.file_error);
    struct report *report = report_new(&(struct report_source){.trace = trace,
                                                               .ending = verdict.ending,
                                                               .subject = subject,
                                                               .failing = verdict.failing,
                                                               .real_times = telling.real_threads});
    struct told told = tell_report(report, telling.max_lines);
    told.found = verdict.findings;
    if (!trace->dropped)
        assert_int_equal(kinds_in(told.findings), told.found);
    report_free(report);
    trace_free(trace);
    scenario_free(scenario);
    return told;
}

struct told tell_of(const char *scenario) {
    return tell_with(scenario, (struct telling){0});
}
