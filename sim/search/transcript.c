#include "search/transcript.h"

#include <string.h>
#include <sys/mman.h>

#include "search/schedule_parts.h"
#include "util/memory.h"

enum {
    /* Plain moves are listed up to here, so that a misfit among them can be placed exactly. */
    ENTRIES_LISTED = 600
};

static size_t mapped_size(size_t capacity) {
    return sizeof(struct transcript) + capacity * sizeof(struct transcript_line);
}

struct transcript *transcript_new(size_t capacity) {
    void *memory = mmap(NULL, mapped_size(capacity), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct transcript *transcript = must_have(memory == MAP_FAILED ? NULL : memory);
    transcript->capacity = capacity;
    return transcript;
}

void transcript_free(struct transcript *transcript) {
    if (transcript)
        munmap(transcript, mapped_size(transcript->capacity));
}

void transcript_clear(struct transcript *transcript) {
    size_t capacity = transcript->capacity;
    memset(transcript, 0, offsetof(struct transcript, threads));
    transcript->capacity = capacity;
}

/* Whether the next move may be what is wanted. */
static bool make_room(struct transcript *transcript, const struct simulator *sim, bool plain) {
    if (transcript->count == transcript->capacity) {
        transcript->cut |= !plain;
        return false;
    }
    for (; transcript->thread_count < sim->thread_count; transcript->thread_count++) {
        const struct sim_thread *thread = sim->threads[transcript->thread_count];
        transcript->threads[thread->index].id = thread->base.id;
        roster_name_copy(&transcript->threads[thread->index].name, thread);
    }
    if (!plain)
        transcript->needed = transcript->count + 1;
    return true;
}

struct sim_thread *transcript_step(struct transcript *transcript, const struct simulator *sim,
                                   struct pace *pace, struct sim_thread *wanted) {
    struct sim_thread *plain = plain_pick(pace, sim->enabled, sim->enabled_count);
    bool has_room = make_room(transcript, sim, wanted == plain);
    struct sim_thread *thread = has_room ? wanted : plain;
    struct move move = move_of_op(thread->op);
    bool preempts = pace_is_preempted_by(pace, sim, thread);
    if (has_room)
        transcript->lines[transcript->count++] =
            (struct transcript_line){.thread = thread->index,
                                     .kind = DECISION_THREAD,
                                     .verb = (uint8_t)move.verb,
                                     .preempts = preempts};
    transcript->size.preemptions += preempts;
    transcript->size.switches += pace->last && pace->last != thread;
    move_sum_add(&transcript->sum, move);
    pace_step(pace, sim, thread);
    return thread;
}

int64_t transcript_value(struct transcript *transcript, const struct simulator *sim,
                         const struct choice *choice, int64_t wanted) {
    bool has_room = make_room(transcript, sim, wanted == choice->low);
    int64_t value = has_room ? wanted : choice->low;
    struct move move = move_of_choice(choice->kind, value);
    if (has_room)
        transcript->lines[transcript->count++] =
            (struct transcript_line){.value = value,
                                     .low = choice->low,
                                     .thread = sim->current->index,
                                     .kind = (uint8_t)choice->kind,
                                     .verb = (uint8_t)move.verb};
    transcript->size.values += value != choice->low;
    move_sum_add(&transcript->sum, move);
    return value;
}

static struct move move_of_line(const struct transcript_line *line) {
    return line->kind == DECISION_THREAD ? (struct move){line->verb, 0}
                                         : move_of_choice(line->kind, line->value);
}

/* An idle move is listed only where a later one would otherwise be taken for it. */
static bool must_list(const struct transcript *transcript, size_t index, size_t waits_end) {
    const struct transcript_line *line = &transcript->lines[index];
    if (line->verb == VERB_WAIT)
        return index < waits_end;
    size_t next = index;
    while (next < transcript->needed && move_is_idle(move_of_line(&transcript->lines[next])))
        next++;
    return next < transcript->needed && transcript->lines[next].verb == VERB_JITTER &&
           transcript->lines[next].thread == line->thread;
}

struct schedule *transcript_schedule(const struct transcript *transcript) {
    struct roster roster = {0};
    for (uint32_t i = 0; i < transcript->thread_count; i++)
        roster_add(&roster, &transcript->threads[i].name);
    size_t waits_end = transcript->needed;
    while (waits_end && transcript->lines[waits_end - 1].verb != VERB_CANCEL)
        waits_end--;

    struct schedule *schedule = schedule_new();
    uint64_t listed = 0;
    for (size_t i = 0;
         i < transcript->count && (i < transcript->needed || schedule->count < ENTRIES_LISTED);
         i++) {
        struct move move = move_of_line(&transcript->lines[i]);
        if (!move_is_idle(move) || must_list(transcript, i, waits_end))
            schedule_append(schedule, roster_label(&roster, transcript->lines[i].thread), move);
        listed += !move_is_idle(move);
        if (i < transcript->needed)
            schedule->needed = schedule->count;
    }
    schedule->sum = transcript->sum;
    schedule->rest = listed < transcript->sum.count ? REST_CHECKED : REST_NONE;
    roster_clear(&roster);
    return schedule;
}
