/* A scenario file, compiled once into a subject that runs on either backend. */
#ifndef SUBLOOP_SCENARIO_SCENARIO_H
#define SUBLOOP_SCENARIO_SCENARIO_H

#include "trial/subject.h"

struct scenario;

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING /* valid YAML that may not mean what it seems to; `check` prints these */
};

/* Its texts hold users' words as they are: write them with text_write_safely. */
struct diagnostic {
    enum severity severity;
    char *file;
    unsigned line, column; /* from 1; 0 if it concerns the whole file */
    char *cause;
    char *suggestion; /* or NULL */
};

/* Starts zeroed. Loading appends to it. */
struct diagnostics {
    struct diagnostic *items;
    size_t count, capacity;
};

/* Writes each as "file:line:column: error: cause", with any suggestion on a line of its own. */
void diagnostics_write(const struct diagnostics *diagnostics, bool with_warnings, FILE *out);
/* Leaves it zeroed. */
void diagnostics_clear(struct diagnostics *diagnostics);

/* NULL if the file is missing or invalid, and then `diagnostics` has at least one error. */
struct scenario *scenario_load(const char *path, struct diagnostics *diagnostics);
/* The same for a file's bytes, which are copied. `name` stands for its path. */
struct scenario *scenario_parse(const char *name, const void *bytes, size_t length,
                                struct diagnostics *diagnostics);
void scenario_free(struct scenario *scenario);

/* It lasts as long as the scenario, and makes one run at a time. A run that meets an error in the
 * file ends with SL_EHALTED, and its conclusion has `file_error`. */
struct subject *scenario_subject(struct scenario *scenario);

/* For runs on real threads: `prepare` puts it into the program's options, and `at` is judged with a
 * tolerance that fits it. 1 by default. */
void scenario_set_time_scale(struct scenario *scenario, double time_scale);
/* Judges `at` with that tolerance in the simulator too, as the replay of a recording needs. */
void scenario_set_real_timing(struct scenario *scenario, bool real_timing);

/* The file's `schedule` with every scalar as a string, borrowed; or NULL if it has none. */
json_t *scenario_schedule(const struct scenario *scenario);
/* The line of that value, or of any value inside it; 0 for any other. It searches them all, so it
 * is for messages. */
unsigned scenario_schedule_line(const struct scenario *scenario, const json_t *value);

/* Writes a YAML file that stands alone: the scenario's own text in UTF-8, with `schedule` in place
 * of any old one, at its end. Numbers and booleans read back as strings. A list of scalars gets
 * one entry a line. NULL writes no schedule. The caller checks `out` for errors. */
void scenario_write_copy(const struct scenario *scenario, const json_t *schedule, FILE *out);

/* Equal for files that differ only in `schedule`, `about`, comments and form, on any platform. */
uint64_t scenario_fingerprint(const struct scenario *scenario);

/* Writes one lcov record, from "TN:" to "end_of_record", from the subject's counters. Its source is
 * the file's absolute path. */
void scenario_write_lcov(const struct scenario *scenario, FILE *out);

struct scenario_coverage {
    size_t steps, steps_reached;
    size_t branches, branches_reached;
};

/* From the same counters, for summaries and thresholds. */
struct scenario_coverage scenario_coverage(const struct scenario *scenario);

#endif
