#include "searching.h"

#include <stdlib.h>
#include <string.h>

#include "seam/random.h"
#include "search/replay.h"
#include "util/memory.h"

struct rig *rig_new(const char *text) {
    struct diagnostics diagnostics = {0};
    struct rig *rig = must_alloc(1, sizeof *rig);
    rig->scenario = scenario_parse("test.yaml", text, strlen(text), &diagnostics);
    diagnostics_write(&diagnostics, false, stderr);
    diagnostics_clear(&diagnostics);
    if (!rig->scenario)
        fail_test_at(formatted("not a scenario:\n%s", text), __FILE__, __LINE__);
    trial_init(&rig->trial, scenario_subject(rig->scenario), 0);
    return rig;
}

struct rig *rig_load(const char *name) {
    return rig_new(file_text(formatted("tests/search/%s.yaml", name)));
}

void rig_free(struct rig *rig) {
    trial_destroy(&rig->trial);
    scenario_free(rig->scenario);
    free(rig);
}

bool rig_run(struct rig *rig, struct chooser *chooser) {
    trial_run(&rig->trial, chooser, &rig->verdict);
    if (rig->verdict.file_error)
        fail_test_at(rig->verdict.file_error, __FILE__, __LINE__);
    return rig->verdict.signature;
}

uint64_t rig_fuzz(struct rig *rig, struct fuzz_options options, uint64_t max_runs) {
    struct fuzzer *fuzzer = fuzzer_new(&options);
    uint64_t run = 0;
    while (run < max_runs && !rig_run(rig, fuzzer_chooser(fuzzer, run)))
        run++;
    fuzzer_free(fuzzer);
    return run < max_runs ? run + 1 : 0;
}

static bool fails_alike(void *context, struct chooser *chooser) {
    struct rig *rig = context;
    rig_run(rig, chooser);
    return rig->verdict.signature == rig->wanted;
}

struct attempt rig_attempt(struct rig *rig) {
    rig->wanted = rig->verdict.signature;
    return (struct attempt){fails_alike, rig};
}

static bool ends_alike(void *context, struct chooser *chooser) {
    struct rig *rig = context;
    rig_run(rig, chooser);
    return rig->verdict.outcome == rig->wanted;
}

struct attempt rig_attempt_outcome(struct rig *rig) {
    rig->wanted = rig->verdict.outcome;
    return (struct attempt){ends_alike, rig};
}

struct schedule *rig_shrink(struct rig *rig, struct shrink_report *report) {
    const struct simulator *sim = rig->trial.sim;
    struct schedule *schedule =
        shrink(sim->decisions, sim->decision_count, rig_attempt(rig), NULL, report);
    assert_non_null(schedule);
    return schedule;
}

const char *rig_replay(struct rig *rig, const struct schedule *schedule) {
    struct replay *replay = replay_new(schedule);
    rig_run(rig, replay_chooser(replay));
    const char *misfit = replay_misfit(replay) ? formatted("%s", replay_misfit(replay)) : "";
    replay_free(replay);
    return misfit;
}

void haul_add(struct haul *haul, const struct rig *rig) {
    haul->runs++;
    haul->failures += rig->verdict.signature != 0;
    id_table_add(&haul->outcomes, rig->verdict.outcome);
    id_table_add(&haul->traces, hash_word(rig->verdict.outcome, rig->trial.sim->order));
}

void haul_free(struct haul *haul) {
    id_table_free(&haul->outcomes);
    id_table_free(&haul->traces);
}

struct haul rig_explore(struct rig *rig, struct explore_options options, uint64_t max_runs) {
    struct haul haul = {0};
    struct explorer *explorer = explorer_new(&options);
    for (struct chooser *chooser; (chooser = explorer_next(explorer)) && haul.runs < max_runs;) {
        rig_run(rig, chooser);
        haul_add(&haul, rig);
    }
    haul.gaps = explorer_gaps(explorer);
    explorer_free(explorer);
    return haul;
}
