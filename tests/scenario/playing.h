/* Loads and runs scenarios that tests give as text, under the name "s.yaml". */
#ifndef SUBLOOP_TESTS_SCENARIO_PLAYING_H
#define SUBLOOP_TESTS_SCENARIO_PLAYING_H

#include "scenario/scenario.h"
#include "support/support.h"
#include "trial/trial.h"
#include "util/draft.h"

/* A scenario with these steps as `main`. More keys may follow. */
#define MAIN(steps) "coroutines:\n  main: [" steps "]\n"

/* Fails the test if the text is invalid. */
struct scenario *loaded(const char *text);
/* What `check` would print. */
char *diagnostics_of(const void *bytes, size_t length, bool *is_valid);
char *errors_of(const char *text);
char *warnings_of(const char *text);

struct played {
    struct verdict verdict;
    char *outcome; /* JSON on one line, with sorted keys and ' for " */
    char *log;     /* main's lines, joined by | */
    char *file_error;
    char *explanation;
};

/* Seed 0 changes thread only when it must. */
struct played play(struct scenario *scenario, uint64_t seed);
struct played play_on_threads(struct scenario *scenario, double time_scale);
struct played played_once(const char *text);
/* These fail the test if the run shows an error in the file, and if it does not. */
char *log_of(const char *text);
char *file_error_of(const char *text);

/* Ends the draft. There is nothing to free. */
char *draft_text(struct draft *draft);

#endif
