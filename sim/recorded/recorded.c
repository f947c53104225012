/* subloop/record.h: a C program records itself, and replays the file. */
#include <subloop/record.h>

#include "campaign/output.h"
#include "record/playback.h"
#include "record/recorder.h"
#include "report/report.h"
#include "trial/trial.h"
#include "util/draft.h"
#include "util/text.h"

/* What a call has to say so far. */
struct answer {
    sl_record_verdict verdict;
    int status;
    finding_set findings;
    struct draft text;
};

static void answer_begin(struct answer *answer) {
    *answer = (struct answer){.status = SL_EHALTED};
    draft_begin(&answer->text);
}

/* Takes `cause`, and returns whether there is one. `path` is optional. */
static bool refuse(struct answer *answer, const char *path, char *cause) {
    if (!cause)
        return false;
    char *line = must_format("%s%s%s", path ? path : "", path ? ": " : "", cause);
    text_write_safely(answer->text.stream, line);
    fputc('\n', answer->text.stream);
    answer->verdict = SL_RECORD_REFUSED;
    free(line);
    free(cause);
    return true;
}

static sl_record_verdict answer_end(struct answer *answer, sl_record_result *result) {
    struct draft names;
    FILE *out = draft_begin(&names);
    for (enum finding finding = 0; finding < FINDING_KINDS; finding++)
        if (answer->findings & FINDING_BIT(finding))
            fprintf(out, "%s%s", ftell(out) ? "," : "", finding_name(finding));
    sl_record_result own = {answer->status, draft_end(&names), draft_end(&answer->text)};
    if (result) {
        *result = own;
    } else {
        fputs(own.text, stderr);
        sl_record_result_free(&own);
    }
    return answer->verdict;
}

void sl_record_result_free(sl_record_result *result) {
    if (!result)
        return;
    free(result->findings);
    free(result->text);
    *result = (sl_record_result){0};
}

static char *check_call(const struct program *program, const char *path) {
    if (sl_seam_current)
        return must_copy("a run cannot be recorded or replayed from inside another");
    return program->main && path ? NULL : must_copy("a main task and a path are needed");
}

static char *write_recording(const char *path, const struct recording *recording) {
    struct output output;
    char *error = output_open(&output, path);
    if (error)
        return error;
    json_t *file = must_have(json_pack("{so}", "schedule", recording_to_json(recording)));
    json_dumpf(file, output.stream, JSON_INDENT(1));
    fputc('\n', output.stream);
    json_decref(file);
    return output_close(&output);
}

sl_record_verdict sl_record(sl_task_fn main_task, void *arg, const sl_run_options *options,
                            const char *path, sl_record_result *result) {
    const struct program program = program_of(main_task, arg, options);
    struct recorder recorder = {0};
    struct answer answer;
    answer_begin(&answer);
    if (refuse(&answer, NULL, check_call(&program, path)) ||
        refuse(&answer, NULL, output_check(path))) {
        program_refuse(&program, SL_EHALTED);
        return answer_end(&answer, result);
    }
    answer.status = recorder_run(&recorder, &program);
    if (recorder.recording)
        refuse(&answer, NULL, write_recording(path, recorder.recording));
    else
        refuse(&answer, path, must_copy(recorder.refusal));
    recording_free(recorder.recording);
    return answer_end(&answer, result);
}

/* ---- Replaying ---- */

struct replayed_program {
    struct subject subject;
    struct program program;
};

static void prepare(struct subject *subject, struct program *program, bool real_threads) {
    (void)real_threads;
    *program = CONTAINER_OF(subject, struct replayed_program, subject)->program;
}

static void conclude(struct subject *subject, struct sim_ending ending, bool cancel_injected,
                     struct conclusion *conclusion) {
    (void)subject, (void)ending, (void)cancel_injected, (void)conclusion;
}

static struct recording *read_recording(struct answer *answer, const char *path) {
    json_error_t fault;
    json_t *file = json_load_file(path, JSON_REJECT_DUPLICATES, &fault);
    struct recording *recording = NULL;
    char *cause = NULL;
    if (file)
        recording = recording_from_json(json_object_get(file, "schedule"), &cause);
    else if (fault.line > 0)
        cause =
            must_format("not the recording of a C program: line %d: %s", fault.line, fault.text);
    else
        cause = must_copy(fault.text);
    refuse(answer, path, cause);
    json_decref(file);
    return recording;
}

static char *write_page(const struct report *report, const char *path,
                        void (*write)(const struct report *, FILE *)) {
    struct output output;
    char *error = path ? output_open(&output, path) : NULL;
    if (!path || error)
        return error;
    write(report, output.stream);
    return output_close(&output);
}

static void tell(struct answer *answer, const struct report_source *source,
                 const sl_replay_options *replay) {
    struct report *report = report_new(source);
    if (replay->verbose)
        report_write_story(report, 0, answer->text.stream);
    else
        report_write_log(report, answer->text.stream);
    report_write_findings(report, answer->findings, answer->text.stream);
    refuse(answer, NULL, write_page(report, replay->html, report_write_html));
    refuse(answer, NULL, write_page(report, replay->trace, report_write_chrome_trace));
    report_free(report);
}

static void follow(struct answer *answer, const struct program *program,
                   const struct recording *recording, const sl_replay_options *replay) {
    struct replayed_program replayed = {
        {.name = replay->path, .prepare = prepare, .conclude = conclude}, *program};
    struct playback *playback = playback_new(recording);
    struct trace *trace = trace_new();
    struct trial trial;
    struct verdict verdict;
    trial_init(&trial, &replayed.subject, 0);
    trial_run_traced(&trial, playback_chooser(playback), trace, &verdict);

    const char *misfit = playback_misfit(playback);
    if (!misfit) {
        answer->verdict = verdict.failing ? SL_RECORD_FAILED : SL_RECORD_OK;
        answer->status = verdict.ending.status;
        answer->findings = verdict.findings;
    }
    tell(answer,
         &(struct report_source){.trace = trace,
                                 .ending = verdict.ending,
                                 .subject = &replayed.subject,
                                 .failing = verdict.failing,
                                 .caption = "a recording of real threads",
                                 .real_times = true},
         replay);
    if (misfit)
        refuse(answer, replay->path, must_copy(misfit));
    trial_destroy(&trial);
    trace_free(trace);
    playback_free(playback);
}

sl_record_verdict sl_replay(sl_task_fn main_task, void *arg, const sl_run_options *options,
                            const sl_replay_options *replay, sl_record_result *result) {
    const struct program program = program_of(main_task, arg, options);
    static const sl_replay_options none;
    struct recording *recording = NULL;
    struct answer answer;
    answer_begin(&answer);
    if (!replay)
        replay = &none;
    if (!refuse(&answer, NULL, check_call(&program, replay->path)) &&
        !(replay->html && refuse(&answer, NULL, output_check(replay->html))) &&
        !(replay->trace && refuse(&answer, NULL, output_check(replay->trace))))
        recording = read_recording(&answer, replay->path);
    if (recording)
        follow(&answer, &program, recording, replay);
    else
        program_refuse(&program, SL_EHALTED);
    recording_free(recording);
    return answer_end(&answer, result);
}
