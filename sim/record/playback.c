/* Steps are followed in the recording's one order. Clock reads and draws do not change the thread,
 * so each thread takes those from its own entries, up to its next step. */
#include "record/playback.h"

#include <stdlib.h>

#include "record/entries.h"
#include "util/memory.h"
#include "util/text.h"

#define NONE UINT32_MAX

/* A recorded thread. */
struct lane {
    uint32_t first_entry, first_child, next_sibling;

    /* Of this run. */
    uint32_t entry, child;     /* the next of each */
    struct sim_thread *thread; /* NULL until it is started */
    sl_time time;              /* the latest that it has known */
};

struct playback {
    struct chooser chooser;
    const struct recording *recording;
    uint32_t *next_in_lane; /* by entry */
    struct lane *lanes;
    uint32_t lane_count;

    uint32_t *lane_of_thread; /* by the simulator's index */
    uint32_t threads_met;
    uint32_t next, repeats; /* the entry, and how often it has been followed */
    char *misfit;
};

static struct playback *playback_of(struct chooser *chooser) {
    return CONTAINER_OF(chooser, struct playback, chooser);
}

static const char *label_of(const struct playback *playback, const struct lane *lane) {
    return roster_label(&playback->recording->roster, (uint32_t)(lane - playback->lanes));
}

/* Takes `instead`, which says what the run does. Returns NULL, to halt it. */
static struct sim_thread *misfit(struct playback *playback, uint32_t at, char *instead) {
    const struct recording *recording = playback->recording;
    if (!playback->misfit && at < recording->count) {
        const struct entry *entry = &recording->entries[at];
        playback->misfit = must_format(
            "the recording no longer fits at step %u: it has `%s: %s` next, but %s", entry->step,
            roster_label(&recording->roster, entry->thread), entry_text(entry, 1).text, instead);
    } else if (!playback->misfit) {
        playback->misfit = must_format(
            "the recording no longer fits after its last step, step %u: %s",
            recording->count ? recording->entries[recording->count - 1].step : 0, instead);
    }
    free(instead);
    return NULL;
}

/* Two threads may start theirs in either order, so a thread is known by its creator and a count. */
static bool meet_new_threads(struct playback *playback, const struct simulator *sim) {
    for (; playback->threads_met < sim->thread_count; playback->threads_met++) {
        struct sim_thread *thread = sim->threads[playback->threads_met];
        uint32_t index = 0;
        if (thread->index) {
            struct lane *creator = &playback->lanes[playback->lane_of_thread[thread->creator]];
            if ((index = creator->child) == NONE)
                return misfit(
                    playback, playback->next,
                    must_format("%s starts one more thread", label_of(playback, creator)));
            creator->child = playback->lanes[index].next_sibling;
        }
        playback->lane_of_thread[thread->index] = index;
        playback->lanes[index].thread = thread;
    }
    return true;
}

static struct lane *lane_of(const struct playback *playback, const struct sim_thread *thread) {
    return &playback->lanes[playback->lane_of_thread[thread->index]];
}

/* The lane's next entry, or NULL. Clock reads that a changed program leaves out harm nothing. */
static const struct entry *peek(struct playback *playback, struct lane *lane, bool skips_clock) {
    for (; lane->entry != NONE; lane->entry = playback->next_in_lane[lane->entry]) {
        const struct entry *entry = &playback->recording->entries[lane->entry];
        if (!entry_is_advice(entry) && !(skips_clock && entry->kind == ENTRY_CLOCK))
            return entry;
    }
    return NULL;
}

static void pass(struct playback *playback, struct lane *lane) {
    lane->entry = playback->next_in_lane[lane->entry];
}

static bool is_at_release(const struct sim_thread *thread) {
    return thread && thread->enabled && !thread->busy && thread->op == OP_RELEASE;
}

/* Moves on to the next entry that a step follows, and returns it; or NULL. */
static const struct entry *next_step(struct playback *playback, bool takes_advice) {
    const struct recording *recording = playback->recording;
    for (; playback->next < recording->count; playback->next++, playback->repeats = 0) {
        const struct entry *entry = &recording->entries[playback->next];
        if (entry_is_advice(entry)
                ? takes_advice && is_at_release(playback->lanes[entry->thread].thread)
                : entry->kind != ENTRY_CLOCK && !entry_is_draw(entry))
            return entry;
    }
    return NULL;
}

static char *describe(const struct playback *playback, const struct sim_thread *thread) {
    const char *label = label_of(playback, lane_of(playback, thread));
    if (thread->ended)
        return must_format("%s has ended", label);
    if (thread->busy && thread->deadline)
        return must_format("%s comes to `busy %s`", label, time_text(thread->deadline).text);
    if (thread->busy)
        return must_format("%s comes to sl_charge or sl_halt", label);
    bool misses = thread->gated && !shared_is_open(thread->object);
    const char *verb = verb_word(move_of_op(thread->op).verb);
    if (misses && thread->deadline)
        return must_format("%s waits at `%s` until %s", label, verb,
                           time_text(thread->deadline).text);
    return must_format("%s comes to `%s%s`", label, misses ? "no-" : "", verb);
}

static bool stands_at(const struct sim_thread *thread, const struct entry *entry) {
    if (!thread->enabled)
        return false;
    if (entry->kind == ENTRY_BUSY || entry->kind == ENTRY_HALT)
        return thread->busy && thread->deadline == entry->move.value;
    if (thread->busy || move_of_op(thread->op).verb != entry->move.verb)
        return false;
    bool misses = thread->gated && !shared_is_open(thread->object);
    return entry->kind == ENTRY_MISS ? misses && thread->deadline <= entry->time : !misses;
}

static struct sim_thread *follow(struct playback *playback, const struct entry *entry) {
    struct lane *lane = &playback->lanes[entry->thread];
    if (!lane->thread)
        return misfit(playback, playback->next, must_copy("that thread has not been started"));
    bool is_advice = entry_is_advice(entry);
    if (!is_advice && is_at_release(lane->thread))
        return lane->thread;
    if (!is_advice && (peek(playback, lane, true) != entry || !stands_at(lane->thread, entry)))
        return misfit(playback, lane->entry, describe(playback, lane->thread));

    playback->chooser.step_time = entry->time;
    if (lane->time < entry->time)
        lane->time = entry->time;
    if (++playback->repeats == entry->repeats) {
        if (!is_advice)
            pass(playback, lane);
        playback->next++;
        playback->repeats = 0;
    }
    return lane->thread;
}

static struct sim_thread *pick_thread(struct chooser *chooser, const struct simulator *sim) {
    struct playback *playback = playback_of(chooser);
    if (!meet_new_threads(playback, sim))
        return NULL;
    const struct entry *entry = next_step(playback, true);
    if (entry)
        return follow(playback, entry);
    for (uint32_t i = 0; i < sim->enabled_count; i++)
        if (is_at_release(sim->enabled[i]))
            return sim->enabled[i];
    return misfit(playback, playback->next, describe(playback, sim->enabled[0]));
}

static bool pick_value(struct chooser *chooser, const struct simulator *sim,
                       const struct choice *choice, int64_t *answer) {
    struct playback *playback = playback_of(chooser);
    *answer = choice->low;
    if (choice->kind == CHOICE_FAULT)
        return true;
    if (!meet_new_threads(playback, sim))
        return false;
    struct lane *lane = lane_of(playback, sim->current);
    const struct entry *entry = peek(playback, lane, true);
    struct move low = move_of_choice(choice->kind, choice->low);
    if (!entry || !entry_is_draw(entry) || entry->move.verb != low.verb ||
        entry->move.value < choice->low || entry->move.value > choice->high)
        return misfit(playback, lane->entry,
                      must_format("%s draws from `%s` to `%s`", label_of(playback, lane),
                                  move_text(low, 1).text,
                                  move_text(move_of_choice(choice->kind, choice->high), 1).text));
    *answer = entry->move.value;
    pass(playback, lane);
    return true;
}

static sl_time read_clock(struct chooser *chooser, const struct simulator *sim) {
    struct playback *playback = playback_of(chooser);
    if (!meet_new_threads(playback, sim))
        return sim->now;
    struct lane *lane = lane_of(playback, sim->current);
    const struct entry *entry = peek(playback, lane, false);
    if (entry && entry->kind == ENTRY_CLOCK) {
        pass(playback, lane);
        return lane->time = entry->time;
    }
    /* A read that the program has gained, such as for a new log line. */
    return lane->time > sim->now ? lane->time : sim->now;
}

static void run_begins(struct chooser *chooser, const struct simulator *sim) {
    struct playback *playback = playback_of(chooser);
    (void)sim;
    for (struct lane *lane = playback->lanes; lane < playback->lanes + playback->lane_count;
         lane++) {
        lane->entry = lane->first_entry;
        lane->child = lane->first_child;
        lane->thread = NULL;
        lane->time = 0;
    }
    playback->threads_met = playback->next = playback->repeats = 0;
    free(playback->misfit);
    playback->misfit = NULL;
    chooser->step_time = 0;
}

static void run_ends(struct chooser *chooser, const struct simulator *sim, int halted) {
    struct playback *playback = playback_of(chooser);
    if (meet_new_threads(playback, sim) && next_step(playback, false))
        misfit(playback, playback->next,
               must_copy(halted == SL_EDEADLOCK ? "the run has deadlocked" : "the run has ended"));
}

/* Backwards, so that each list comes out oldest first. */
static void link_lanes(struct playback *playback) {
    const struct recording *recording = playback->recording;
    for (uint32_t i = 0; i < playback->lane_count; i++)
        playback->lanes[i].first_entry = playback->lanes[i].first_child = NONE;
    for (uint32_t i = playback->lane_count; --i;) {
        struct lane *creator = &playback->lanes[recording->creators[i]];
        playback->lanes[i].next_sibling = creator->first_child;
        creator->first_child = i;
    }
    for (uint32_t i = (uint32_t)recording->count; i--;) {
        struct lane *lane = &playback->lanes[recording->entries[i].thread];
        playback->next_in_lane[i] = lane->first_entry;
        lane->first_entry = i;
    }
}

struct playback *playback_new(const struct recording *recording) {
    struct playback *playback = must_alloc(1, sizeof *playback);
    playback->chooser = (struct chooser){.pick_thread = pick_thread,
                                         .pick_value = pick_value,
                                         .run_begins = run_begins,
                                         .run_ends = run_ends,
                                         .read_clock = read_clock};
    playback->recording = recording;
    playback->lane_count = (uint32_t)roster_count(&recording->roster);
    playback->lanes = must_alloc(playback->lane_count, sizeof *playback->lanes);
    playback->lane_of_thread = must_alloc(playback->lane_count, sizeof *playback->lane_of_thread);
    playback->next_in_lane = must_alloc(recording->count + 1, sizeof *playback->next_in_lane);
    link_lanes(playback);
    return playback;
}

void playback_free(struct playback *playback) {
    if (!playback)
        return;
    free(playback->misfit);
    free(playback->next_in_lane);
    free(playback->lane_of_thread);
    free(playback->lanes);
    free(playback);
}

struct chooser *playback_chooser(struct playback *playback) {
    return &playback->chooser;
}

const char *playback_misfit(void *playback) {
    return ((struct playback *)playback)->misfit;
}
