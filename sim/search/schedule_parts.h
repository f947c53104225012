/* The inside of a schedule, for those who make and follow one. */
#ifndef SUBLOOP_SEARCH_SCHEDULE_PARTS_H
#define SUBLOOP_SEARCH_SCHEDULE_PARTS_H

#include "search/move.h"
#include "search/schedule.h"

struct schedule_entry {
    struct move move;
    uint64_t repeats;
    size_t step; /* the index of its line in `steps` */
};

enum schedule_rest {
    REST_NONE,    /* the run ends with the last entry */
    REST_PLAIN,   /* it goes on plainly */
    REST_CHECKED, /* it goes on plainly, and all its moves come to `sum` */
};

struct schedule {
    struct schedule_entry *entries;
    size_t count, capacity;
    json_t *threads; /* the label of each step's thread */
    size_t needed;   /* entries; those after them are plain, and `sum` can stand for them */
    enum schedule_rest rest;
    struct move_sum sum;
};

struct schedule *schedule_new(void);
/* Adds to the last step or starts a new one, whichever reads better. */
void schedule_append(struct schedule *schedule, const char *thread, struct move move);
const char *schedule_thread(const struct schedule *schedule, const struct schedule_entry *entry);

/* The JSON of the first `count` entries, which are no fewer than those needed. */
json_t *schedule_start_to_json(const struct schedule *schedule, size_t count);

#endif
