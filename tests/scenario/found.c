#include "found.h"

#include <stdlib.h>

#include "scenario/scenario.h"
#include "trial/trial.h"
#include "util/memory.h"

static bool copy_is_faithful(const struct scenario *scenario) {
    json_t *schedule = json_pack("{s:[s]}", "steps", "a: b");
    char *text = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&text, &length));
    scenario_write_copy(scenario, schedule, out);
    fclose(out);
    struct diagnostics diagnostics = {0};
    struct scenario *copy = scenario_parse("copy.yaml", text, length, &diagnostics);
    bool is_faithful = copy && scenario_fingerprint(copy) == scenario_fingerprint(scenario) &&
                       json_equal(scenario_schedule(copy), schedule);
    scenario_free(copy);
    diagnostics_clear(&diagnostics);
    free(text);
    json_decref(schedule);
    return is_faithful;
}

static void run_briefly(struct scenario *scenario, FILE *out) {
    struct subject *subject = scenario_subject(scenario);
    struct trial trial;
    struct verdict verdict;
    struct seeded_chooser seeded;
    subject->settings.max_steps = 2000;
    seeded_chooser_init(&seeded, 1, false);
    trial_init(&trial, subject, 0);
    trial_run(&trial, &seeded.chooser, &verdict);
    if (verdict.ending.halted != SL_ELIVELOCK) {
        json_decref(subject->outcome_json(subject));
        subject->explain_broken_rules(subject, out);
    }
    subject->explain_unmet(subject, out);
    scenario_write_lcov(scenario, out);
    trial_destroy(&trial);
}

bool survives(const void *bytes, size_t length) {
    FILE *out = must_have(fopen("/dev/null", "we"));
    struct diagnostics diagnostics = {0};
    struct scenario *scenario = scenario_parse("found.yaml", bytes, length, &diagnostics);
    bool has_error = false;
    for (size_t i = 0; i < diagnostics.count; i++)
        has_error |= diagnostics.items[i].severity == SEVERITY_ERROR;
    diagnostics_write(&diagnostics, true, out);
    bool is_sound = scenario ? !has_error && copy_is_faithful(scenario) : has_error;
    if (scenario)
        run_briefly(scenario, out);
    scenario_free(scenario);
    diagnostics_clear(&diagnostics);
    fclose(out);
    return is_sound;
}
