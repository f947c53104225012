#include "campaign/telling.h"

#include "campaign/output.h"
#include "campaign/recheck.h"
#include "report/report.h"
#include "search/replay.h"
#include "util/draft.h"

#define STORY_LINES 40

/* Takes `text`, which may be NULL. */
static void put_text(struct runner *runner, enum frame_kind kind, char *text) {
    if (text)
        frames_put(&runner->frames, &(struct frame){kind, {text_part(text)}});
    free(text);
}

static void write_page(struct runner *runner, const struct report *report, const char *path,
                       void (*write)(const struct report *, FILE *)) {
    if (!path)
        return;
    struct output output;
    char *error = output_open(&output, path);
    if (!error) {
        write(report, output.stream);
        error = output_close(&output);
    }
    put_text(runner, FRAME_ERROR, error);
}

static char *broken_rules(struct subject *subject, const struct verdict *verdict) {
    struct draft text;
    FILE *out = draft_begin(&text);
    if (verdict->broken_rule && subject->explain_broken_rules)
        subject->explain_broken_rules(subject, out);
    return draft_end_or_null(&text);
}

/* `unseen` is NULL, or a finding that the events do not show. */
static void put_words(struct runner *runner, const struct verdict *verdict,
                      const struct death *unseen) {
    const struct telling *telling = runner->telling;
    struct draft text;
    struct report *report = report_new(
        &(struct report_source){.trace = runner->traces[0],
                                .ending = verdict->ending,
                                .subject = runner->subject,
                                .failing = verdict->failing,
                                .caption = telling->run.caption,
                                .real_times = telling->run.real || telling->run.real_times});
    char *rules = broken_rules(runner->subject, verdict);
    if (unseen)
        report_add_finding(report, unseen->kind, unseen->words);

    report_write_findings(report, verdict->failing, draft_begin(&text));
    fputs(rules ? rules : "", text.stream);
    put_text(runner, FRAME_WHY, draft_end_or_null(&text));
    report_write_findings(report, telling->warnings & verdict->findings & ~verdict->failing,
                          draft_begin(&text));
    put_text(runner, FRAME_WARNINGS, draft_end_or_null(&text));
    report_write_log(report, draft_begin(&text));
    put_text(runner, FRAME_LOG, draft_end_or_null(&text));
    report_write_story(report, telling->run.whole_story ? 0 : STORY_LINES, draft_begin(&text));
    put_text(runner, FRAME_STORY, draft_end_or_null(&text));

    if (rules)
        report_add_finding(report, FINDING_KINDS, rules);
    write_page(runner, report, telling->run.html, report_write_html);
    write_page(runner, report, telling->run.chrome_trace, report_write_chrome_trace);
    report_free(report);
    free(rules);
}

static void end_explaining(struct runner *runner) {
    if (runner->options->hooks->explaining_ends)
        runner->options->hooks->explaining_ends(runner->subject, runner->traces[0]);
}

/* Returns NULL, or why the run is not the one that was asked for, to be freed. */
static char *make_run(struct runner *runner, const struct single_run *run,
                      struct verdict *verdict) {
    struct trace *trace = runner_trace(runner, 0);
    struct replay *replay = run->schedule ? replay_new(run->schedule) : NULL;
    const struct campaign_hooks *hooks = runner->options->hooks;
    if (hooks->explaining_begins)
        hooks->explaining_begins(runner->subject);
    runner->pulse->activity = IN_A_RUN;
    if (run->real) {
        struct real_run real = *run->real;
        real.trace = trace;
        trial_run_on_threads(&runner->trial, &real, verdict);
    } else {
        trial_run_traced(&runner->trial, replay ? replay_chooser(replay) : run->chooser, trace,
                         verdict);
    }
    runner->pulse->activity = BETWEEN_RUNS;
    end_explaining(runner);

    const char *misfit = replay ? replay_misfit(replay) : NULL;
    if (run->misfit)
        misfit = run->misfit(run->context);
    char *error = misfit && !verdict->file_error
                      ? must_format("%s: %s", runner->subject->name, misfit)
                      : NULL;
    if (replay)
        replay_free(replay);
    return error;
}

void runner_tell(struct runner *runner, const struct telling *telling) {
    struct verdict verdict;
    char *difference = NULL;
    runner->telling = telling;
    runner_begin_batch(runner, 0);

    char *misfit = make_run(runner, &telling->run, &verdict);
    if (misfit && !telling->doubt)
        verdict = (struct verdict){.ending = verdict.ending, .file_error = misfit, .signature = 1};
    bool repeats = runner->options->untrusted && !telling->run.real && !verdict.signature;
    if (repeats)
        difference = recheck(
            runner, &(struct witness){.trace = runner->traces[0], .room = SIZE_MAX}, &verdict);
    if (telling->doubt && !difference) {
        trial_add_finding(runner->subject, &verdict, FINDING_NONDETERMINISM, 0);
        difference = must_copy(telling->doubt);
    }

    /* A run that only explains an earlier one must leave no mark on what the runner has seen. */
    if (telling->counts)
        runner_count(runner, &verdict, difference);
    runner_end_batch(runner);
    frames_put(&runner->frames,
               &(struct frame){FRAME_DIGEST, {{&runner->traces[0]->digest, sizeof(uint64_t)}}});
    struct death unseen = {.kind = FINDING_NONDETERMINISM, .words = difference};
    put_words(runner, &verdict, difference ? &unseen : NULL);
    runner->telling = NULL;
    free(difference);
    free(misfit);
}

void runner_tell_death(struct runner *runner, const struct death *death) {
    struct verdict verdict = {.ending = {SL_EHALTED, SL_EHALTED}};
    trial_add_finding(runner->subject, &verdict, death->kind, death->detail);
    end_explaining(runner);
    put_words(runner, &verdict, death);
}
