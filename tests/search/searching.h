/* Runs the choosers on scenarios that are given as text. */
#ifndef SUBLOOP_TESTS_SEARCHING_H
#define SUBLOOP_TESTS_SEARCHING_H

#include "scenario/scenario.h"
#include "search/explorer.h"
#include "search/fuzzer.h"
#include "search/shrink.h"
#include "support/support.h"
#include "trial/trial.h"
#include "util/id_table.h"

struct rig {
    struct scenario *scenario;
    struct trial trial;
    struct verdict verdict; /* of the latest run */
    uint64_t wanted;        /* the signature or outcome that an attempt looks for */
};

struct rig *rig_new(const char *text);
/* `name` is a path from tests/search, without ".yaml". */
struct rig *rig_load(const char *name);
void rig_free(struct rig *rig);
/* Returns whether the run failed. */
bool rig_run(struct rig *rig, struct chooser *chooser);

/* The number of the first failing run, from 1; or 0. That run is then the latest. */
uint64_t rig_fuzz(struct rig *rig, struct fuzz_options options, uint64_t max_runs);
/* These look for the latest run's failure, or its outcome, again. */
struct attempt rig_attempt(struct rig *rig);
struct attempt rig_attempt_outcome(struct rig *rig);
/* Of the latest run. */
struct schedule *rig_shrink(struct rig *rig, struct shrink_report *report);
/* Makes a run by the schedule. Returns "" if it fits, and otherwise why not. */
const char *rig_replay(struct rig *rig, const struct schedule *schedule);

/* What a search saw. Starts zeroed. */
struct haul {
    uint64_t runs, failures;
    unsigned gaps;
    struct id_table outcomes;
    struct id_table traces; /* each outcome with the order of the conflicting operations */
};

void haul_add(struct haul *haul, const struct rig *rig);
void haul_free(struct haul *haul);
struct haul rig_explore(struct rig *rig, struct explore_options options, uint64_t max_runs);

#endif
