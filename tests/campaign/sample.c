#include "sample.h"

#include <string.h>
#include <subloop/test.h> /* which has gcov_dump linked, under --coverage */

#include "campaign/summary.h"
#include "sanitize/interface.h"
#include "util/draft.h"

void gcov_dump(void) IF_LINKED("__gcov_dump");

static struct sample *sample_of(struct subject *subject) {
    return CONTAINER_OF(subject, struct sample, subject);
}

static void prepare(struct subject *subject, struct program *program, bool real_threads) {
    struct sample *sample = sample_of(subject);
    (void)real_threads;
    sample->answer = 0;
    program->main = sample->main;
    program->arg = sample;
}

static void conclude(struct subject *subject, struct sim_ending ending, bool cancel_injected,
                     struct conclusion *conclusion) {
    struct sample *sample = sample_of(subject);
    (void)ending;
    (void)cancel_injected;
    conclusion->outcome = (uint64_t)sample->answer;
    sample->counters[0]++;
    sample->counters[1] += (uint64_t)sample->answer % 2;
}

static json_t *outcome_json(struct subject *subject) {
    return json_pack("{ss s{} s{so}}", "end", "done", "log", "states", "main",
                     json_sprintf("ok %lld", (long long)sample_of(subject)->answer));
}

static size_t explain_unmet(struct subject *subject, FILE *out) {
    bool unmet = subject->counters[1] == 0;
    fputs(unmet ? "sometimes: no answer was odd\n" : "", out);
    return unmet;
}

static void write_saved(struct subject *subject, const json_t *schedule, FILE *out) {
    (void)subject;
    json_dumpf(schedule, out, 0);
}

static void write_replay_command(struct subject *subject, const char *path, FILE *out) {
    (void)subject;
    fprintf(out, "replay %s", path);
}

static void keep_coverage(struct subject *subject) {
    (void)subject;
    if (gcov_dump)
        gcov_dump();
}

void sample_init(struct sample *sample, sl_task_fn main) {
    *sample = (struct sample){
        .subject = {.name = "sample",
                    .prepare = prepare,
                    .conclude = conclude,
                    .outcome_json = outcome_json,
                    .counters = sample->counters,
                    .counter_count = COUNT_OF(sample->counters),
                    .explain_unmet = explain_unmet},
        .hooks = {.extension = ".json",
                  .write_saved = write_saved,
                  .write_replay_command = write_replay_command,
                  .worker_ends = keep_coverage},
        .options = {.hooks = &sample->hooks, .out = scratch_folder()},
        .main = main,
    };
}

void sample_free(struct sample *sample) {
    result_free(&sample->result);
    memset(sample->counters, 0, sizeof sample->counters);
}

void sample_fuzz(struct sample *sample) {
    sample_free(sample);
    campaign_fuzz(&sample->subject, &sample->options, &sample->result);
}

void sample_explore(struct sample *sample) {
    sample_free(sample);
    campaign_explore(&sample->subject, &sample->options, &sample->result);
}

void sample_replay(struct sample *sample, const char *saved) {
    assert_non_null(saved);
    char *error = NULL;
    json_t *json = json_load_file(saved, 0, NULL);
    struct schedule *schedule = campaign_read_schedule(json, &sample->options.denied, &error);
    assert_non_null(schedule);
    sample_free(sample);
    campaign_run_once(&sample->subject, &sample->options,
                      &(struct single_run){.schedule = schedule}, &sample->result);
    schedule_free(schedule);
    json_decref(json);
}

void fail_at(unsigned line) {
    static sl_place places[100];
    places[line] = (sl_place){.file = "sample.c", .function = "sample", .line = line};
    *sl_place_slot() = &places[line];
    sl_trace_text(SL_TRACE_ASSERTION_FAILED, "it must not be");
}

struct appender {
    struct sample *sample;
    sl_var *turns;
    int digit;
};

static int append_twice(void *arg, sl_value *out) {
    const struct appender *appender = arg;
    int status = SL_OK;
    (void)out;
    for (int i = 0; i < 2 && status == SL_OK; i++) {
        status = sl_var_add(appender->turns, 1, NULL);
        appender->sample->answer = appender->sample->answer * 10 + appender->digit;
    }
    return status;
}

int append_digits(void *sample, sl_value *out) {
    struct appender appenders[3];
    sl_future *threads[3] = {0};
    sl_var *turns;
    (void)out;
    int status = sl_var_new("turns", 0, &turns);
    for (int i = 0; i < 3 && status == SL_OK; i++) {
        appenders[i] = (struct appender){sample, turns, i + 1};
        status = sl_thread_start(append_twice, &appenders[i], NULL, &threads[i]);
    }
    for (int i = 0; i < 3; i++) {
        if (status == SL_OK)
            status = sl_future_result(threads[i], SL_FOREVER, NULL);
        sl_future_release(threads[i]);
    }
    sl_var_free(turns);
    return status;
}

const char *timeless_json(const struct campaign_result *result) {
    struct campaign_result timeless = *result;
    struct draft line;
    timeless.seconds = 0;
    summary_write_json(&timeless, draft_begin(&line));
    return free_at_exit(draft_end_or_null(&line));
}
