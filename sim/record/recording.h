/* One run on real threads: the order of its choice points, and each clock read and random draw.
 * recorder.h makes recordings, and playback.h follows them in the simulator.
 *
 * As JSON it is the value of a `schedule` key: of a scenario file, or of the JSON file that a C
 * program writes. schedule_json_is_recording tells it from a simulated run's schedule. */
#ifndef SUBLOOP_RECORD_RECORDING_H
#define SUBLOOP_RECORD_RECORDING_H

#include <jansson.h>

#define RECORDING_FORMAT 1

struct recording;

/* Accepts NULL. */
void recording_free(struct recording *recording);

/* New: objects, arrays, strings and the integer `format`. Keys are in the order to write them. */
json_t *recording_to_json(const struct recording *recording);
/* Any scalar may be a string. On failure returns NULL, and *error is the cause, to be freed. */
struct recording *recording_from_json(const json_t *json, char **error);

/* What the run's durations were multiplied by: 1 unless it was given a time scale. */
double recording_time_scale(const struct recording *recording);

#endif
