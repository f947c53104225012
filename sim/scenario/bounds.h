/* The stated limits of a scenario. docs/scenarios.md lists them. */
#ifndef SUBLOOP_SCENARIO_BOUNDS_H
#define SUBLOOP_SCENARIO_BOUNDS_H

enum {
    SCENARIO_FORMAT = 1,

    /* Of the file. */
    MAX_FILE_MIB = 64,
    MAX_NESTING = 200,
    MAX_VALUES = 2000000,          /* with aliases expanded, and long texts counted by length */
    MAX_SCHEDULE_VALUES = 4000000, /* likewise */
    MAX_INHERITED_NAMES = 1000000, /* over all the steps that start a coroutine */
    MAX_NAME_BYTES = 200,
    MAX_LOOPS = 1000,
    MAX_WORKERS = 1000,
    MAX_DIAGNOSTICS = 20, /* of each severity */

    /* Of one run. */
    MAX_TEXT_BYTES = 65536, /* with its locals put in */
    MAX_CALL_DEPTH = 1000,
    MAX_COROUTINES = 1 << 20, /* started and not ended */
    MAX_NAMED_FUTURES = 1 << 20,
    MAX_RUN_MIB = 512, /* for locals, and again for texts */

    /* Past this a run is a livelock. So it is once its rounds of loops and starts of coroutines
     * pass the simulator's limit on steps, since they may never reach a choice point. */
    MAX_LOG_LINES = 1 << 20
};

#endif
