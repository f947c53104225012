#include "playing.h"

#include <string.h>

char *draft_text(struct draft *draft) {
    return free_at_exit(draft_end(draft));
}

char *diagnostics_of(const void *bytes, size_t length, bool *is_valid) {
    struct diagnostics diagnostics = {0};
    struct draft draft;
    struct scenario *scenario = scenario_parse("s.yaml", bytes, length, &diagnostics);
    *is_valid = scenario;
    scenario_free(scenario);
    diagnostics_write(&diagnostics, true, draft_begin(&draft));
    diagnostics_clear(&diagnostics);
    return draft_text(&draft);
}

char *errors_of(const char *text) {
    bool is_valid = false;
    char *said = diagnostics_of(text, strlen(text), &is_valid);
    if (is_valid)
        fail_test_at(formatted("accepted:\n%.400s", text), __FILE__, __LINE__);
    return said;
}

char *warnings_of(const char *text) {
    bool is_valid = false;
    char *said = diagnostics_of(text, strlen(text), &is_valid);
    if (!is_valid)
        fail_test_at(formatted("refused:\n%.400s\n%s", text, said), __FILE__, __LINE__);
    return said;
}

struct scenario *loaded(const char *text) {
    struct diagnostics diagnostics = {0};
    struct scenario *scenario = scenario_parse("s.yaml", text, strlen(text), &diagnostics);
    diagnostics_clear(&diagnostics);
    if (!scenario)
        warnings_of(text);
    return scenario;
}

/* A run that passes a limit may have a million lines, which no test reads. */
static void describe(struct subject *subject, struct played *played) {
    struct draft draft;
    subject->explain_broken_rules(subject, draft_begin(&draft));
    played->explanation = draft_text(&draft);
    if (played->verdict.file_error) {
        played->file_error = formatted("%s", played->verdict.file_error);
        return;
    }
    if (played->verdict.ending.halted == SL_ELIVELOCK)
        return;
    json_t *outcome = subject->outcome_json(subject);
    played->outcome = free_at_exit(json_dumps(outcome, JSON_SORT_KEYS));
    for (char *quote = played->outcome; (quote = strchr(quote, '"'));)
        *quote = '\'';
    const json_t *lines = json_object_get(json_object_get(outcome, "log"), "main");
    FILE *log = draft_begin(&draft);
    for (size_t i = 0; i < json_array_size(lines); i++)
        fprintf(log, "%s%s", i ? "|" : "", json_string_value(json_array_get(lines, i)));
    played->log = draft_text(&draft);
    json_decref(outcome);
}

struct played play(struct scenario *scenario, uint64_t seed) {
    struct played played = {0};
    struct trial trial;
    struct seeded_chooser seeded;
    seeded_chooser_init(&seeded, seed, !seed);
    trial_init(&trial, scenario_subject(scenario), 0);
    trial_run(&trial, &seeded.chooser, &played.verdict);
    describe(trial.subject, &played);
    trial_destroy(&trial);
    return played;
}

struct played play_on_threads(struct scenario *scenario, double time_scale) {
    struct played played = {0};
    struct trial trial;
    scenario_set_time_scale(scenario, time_scale);
    trial_init(&trial, scenario_subject(scenario), 0);
    trial_run_on_threads(&trial, &(struct real_run){0}, &played.verdict);
    describe(trial.subject, &played);
    trial_destroy(&trial);
    return played;
}

struct played played_once(const char *text) {
    struct scenario *scenario = loaded(text);
    struct played played = play(scenario, 0);
    scenario_free(scenario);
    return played;
}

char *log_of(const char *text) {
    struct played played = played_once(text);
    if (!played.log)
        fail_test_at(played.file_error ? played.file_error : "livelock", __FILE__, __LINE__);
    return played.log;
}

char *file_error_of(const char *text) {
    struct played played = played_once(text);
    if (!played.file_error)
        fail_test_at(formatted("ran without an error:\n%s", text), __FILE__, __LINE__);
    return played.file_error;
}
