/* Seeded search: a chooser for each run number, which picks threads, durations, faults and cancels.
 *
 * Runs are numbered from 0 and come in blocks. A run learns from the earlier runs of its block and
 * from nothing else, so whole blocks can go to any worker or shard without changing any run. */
#ifndef SUBLOOP_SEARCH_FUZZER_H
#define SUBLOOP_SEARCH_FUZZER_H

#include "virtual/chooser.h"

/* Block B is runs B * FUZZ_BLOCK_RUNS to (B + 1) * FUZZ_BLOCK_RUNS - 1. */
#define FUZZ_BLOCK_RUNS 64

enum strategy {
    STRATEGY_PORTFOLIO, /* takes turns among the others */
    STRATEGY_RANDOM,
    STRATEGY_PCT,
    STRATEGY_POS,
    STRATEGY_READS_FROM,
    STRATEGY_KINDS
};

/* The word for --strategy, such as "pct". */
const char *strategy_name(enum strategy strategy);
bool strategy_from_name(const char *name, enum strategy *out);

/* A zeroed field gives the default. */
struct fuzz_options {
    uint64_t seed;
    enum strategy strategy;
    /* Three runs in four cancel a task at one of its waits, going through the waits in turn. */
    bool inject_cancels;
};

struct fuzzer;

/* For one subject. */
struct fuzzer *fuzzer_new(const struct fuzz_options *options);
void fuzzer_free(struct fuzzer *fuzzer);

/* The chooser for run number `run`, good for one run. Blocks may come in any order, but make the
 * runs of each in order from its first. Skipping one (after a crash, say) starts the learning
 * afresh, which is as repeatable as the skip is. The chooser never halts a run. */
struct chooser *fuzzer_chooser(struct fuzzer *fuzzer, uint64_t run);

#endif
