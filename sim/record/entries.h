/* The insides of a recording. */
#ifndef SUBLOOP_RECORD_ENTRIES_H
#define SUBLOOP_RECORD_ENTRIES_H

#include "record/recording.h"
#include "search/move.h"
#include "search/roster.h"

/* Half the simulator's limit, which also counts the releases that only a replay makes. */
#define RECORDING_MAX_ENTRIES (SIM_DEFAULT_MAX_STEPS / 2)

enum entry_kind {
    ENTRY_MOVE,  /* a choice point is passed, or a value drawn */
    ENTRY_MISS,  /* a gated operation gave up, its object closed */
    ENTRY_CLOCK, /* the thread read `time` */
    ENTRY_BUSY,  /* the end of an sl_busy that was to last move.value, or with 0 of an sl_charge */
    ENTRY_HALT
};

struct entry {
    sl_time time; /* never goes back */
    struct move move;
    enum entry_kind kind;
    uint32_t thread;
    uint32_t repeats;
    uint32_t step; /* the item of the written list that holds it, from 1 */
};

struct recording {
    double time_scale;
    struct roster roster; /* main is thread 0 */
    uint32_t *creators;   /* by thread */
    size_t creator_capacity;
    struct entry *entries;
    size_t count, capacity;
};

struct recording *recording_new(double time_scale);
/* Returns its index. */
uint32_t recording_add_thread(struct recording *recording, const char *name, uint32_t creator);
/* Fills in `repeats` and `step`. */
void recording_append(struct recording *recording, struct entry entry);

/* Such as "post", "no-take" or "busy 3s". */
struct move_text entry_text(const struct entry *entry, uint32_t repeats);

static inline bool entry_is_draw(const struct entry *entry) {
    return entry->kind == ENTRY_MOVE && entry->move.verb >= VERB_OPTION;
}

/* How many releases a run makes depends on how the core counts references, which may change. So a
 * replay follows them where it can, and otherwise takes or skips them freely. */
static inline bool entry_is_advice(const struct entry *entry) {
    return entry->kind == ENTRY_MOVE && entry->move.verb == VERB_RELEASE;
}

#endif
