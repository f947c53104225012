/* Every choice of one run, in the words of the semantics: thread names and choice points.
 *
 *     schedule:
 *       format: 1
 *       steps:
 *         - main: take, post, duration 1.5s
 *         - sub: take x2, future-write
 *
 * A recording of real threads stands under the same key, and has a `recording` key in place of
 * `steps`. shrink.h makes schedules, and replay.h follows them. */
#ifndef SUBLOOP_SEARCH_SCHEDULE_H
#define SUBLOOP_SEARCH_SCHEDULE_H

#include <jansson.h>
#include <stdbool.h>

#define SCHEDULE_FORMAT 1

struct schedule;

/* Accepts NULL. */
void schedule_free(struct schedule *schedule);

/* Whether this value of a `schedule` key is a recording, and so not for schedule_from_json. */
bool schedule_json_is_recording(const json_t *json);

/* New: objects, arrays, strings and the integer `format`. Keys are in the order to write them. */
json_t *schedule_to_json(const struct schedule *schedule);
/* Any scalar may be a string. On failure returns NULL, and *error is the cause, to be freed. */
struct schedule *schedule_from_json(const json_t *json, char **error);

/* One word that needs no quoting in a shell, such as "1/main:take,post/sub:take". To be freed. */
char *schedule_to_word(const struct schedule *schedule);
/* Fails like schedule_from_json. */
struct schedule *schedule_from_word(const char *word, char **error);

/* Whether following it cancels a task. */
bool schedule_injects_cancel(const struct schedule *schedule);

#endif
