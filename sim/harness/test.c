/* sl_test_run: one campaign, or one replay, of a C test. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "campaign/output.h"
#include "harness/backtrace.h"
#include "harness/report_files.h"
#include "harness/sanitizers.h"
#include "harness/saved.h"
#include "harness/test_result.h"
#include "harness/worker_hooks.h"
#include "util/memory.h"

struct test_job {
    struct c_subject subject;
    struct test_settings settings;
    struct saved saved;
    struct report_files files;
};

static void replay(struct test_job *job, struct campaign_result *result) {
    struct single_run run = {
        .schedule = job->saved.schedule,
        .whole_story = job->settings.verbose,
        .html = job->files.html,
        .chrome_trace = job->files.chrome_trace,
        .caption = job->settings.replay,
    };
    job->settings.campaign.denied |= job->saved.denied;
    campaign_run_once(&job->subject.subject, &job->settings.campaign, &run, result);
}

static sl_test_verdict carry_out(struct test_job *job, sl_test_result *out) {
    struct subject *subject = &job->subject.subject;
    struct campaign_options *options = &job->settings.campaign;
    struct campaign_result result;

    options->hooks = &C_TEST_HOOKS;
    backtrace_prepare();
    sanitizers_campaign_begins(job->settings.traced);
    if (job->settings.replay)
        replay(job, &result);
    else if (job->subject.test->mode == SL_TEST_FUZZ)
        campaign_fuzz(subject, options, &result);
    else
        campaign_explore(subject, options, &result);
    sanitizers_campaign_ends();

    result_add_error(&result, report_files_write(&job->files, &result, subject, options));
    sl_test_verdict verdict = test_result_fill(out, &result, &job->settings);
    result_free(&result);
    return verdict;
}

static sl_test_verdict run_job(struct test_job *job, sl_test_result *out) {
    const struct test_settings *settings = &job->settings;
    const char *name = job->subject.subject.name;

    char *error = settings_read(&job->subject, &job->settings);
    if (!error && settings->replay)
        error = saved_read(settings->replay, &job->saved);
    if (!error && settings->replay && strcmp(job->saved.test, job->subject.test->name) != 0) {
        test_result_fill_unrun(
            out, name,
            must_format("skipped, as SUBLOOP_REPLAY is a failure of %s", job->saved.test));
        return SL_TEST_SKIPPED;
    }
    if (!error && settings->campaign.out)
        error = output_check_folder(settings->campaign.out);
    if (!error)
        error = report_files_plan(&job->files, &job->subject.subject, settings);
    if (!error)
        return carry_out(job, out);
    test_result_fill_unrun(out, name, error);
    return SL_TEST_INVALID;
}

sl_test_verdict sl_test_run(const sl_test *test, sl_test_result *result) {
    static const sl_test none;
    if (!test)
        test = &none;
    /* With the program's name, tests of one name in two programs keep their files apart. */
    char *name = must_format("%s.%s", program_invocation_short_name, test->name ? test->name : "?");
    struct test_job job = {0};
    sl_test_result own;

    c_subject_init(&job.subject, test, name);
    sl_test_verdict verdict = run_job(&job, result ? result : &own);
    if (!result) {
        fputs(own.text, stderr);
        sl_test_result_free(&own);
    }
    report_files_free(&job.files);
    saved_free(&job.saved);
    c_subject_destroy(&job.subject);
    free(name);
    return verdict;
}
