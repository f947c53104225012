#include "search/replay.h"

#include <inttypes.h>
#include <stdlib.h>

#include "search/plain.h"
#include "search/roster.h"
#include "search/schedule_parts.h"
#include "util/memory.h"

struct replay {
    struct chooser chooser;
    const struct schedule *schedule;
    size_t waits_end; /* the entries from here on do not list waits */

    struct roster roster;
    struct pace pace;
    struct move_sum sum;
    size_t next;      /* entry */
    uint64_t repeats; /* of it, made so far */
    char *misfit;
};

static struct replay *replay_of(struct chooser *chooser) {
    return CONTAINER_OF(chooser, struct replay, chooser);
}

static const struct schedule_entry *next_entry(const struct replay *replay) {
    return replay->next < replay->schedule->count ? &replay->schedule->entries[replay->next] : NULL;
}

static void pass_entry(struct replay *replay) {
    if (++replay->repeats == replay->schedule->entries[replay->next].repeats) {
        replay->next++;
        replay->repeats = 0;
    }
}

static void meet_new_threads(struct replay *replay, const struct simulator *sim) {
    for (size_t i = roster_count(&replay->roster); i < sim->thread_count; i++) {
        struct roster_name name;
        roster_name_copy(&name, sim->threads[i]);
        roster_add(&replay->roster, &name);
    }
}

/* Takes `instead`, which says what the run does. */
static void note_misfit(struct replay *replay, char *instead) {
    const struct schedule_entry *entry = next_entry(replay);
    if (entry)
        replay->misfit =
            must_format("the schedule no longer fits at step %zu: it has `%s: %s` next, but %s",
                        entry->step + 1, schedule_thread(replay->schedule, entry),
                        move_text(entry->move, 1).text, instead);
    else
        replay->misfit =
            must_format("the schedule no longer fits after its last step, step %zu: %s",
                        json_array_size(replay->schedule->threads), instead);
    free(instead);
}

static void note_other_move(struct replay *replay, const struct sim_thread *thread,
                            enum verb verb) {
    note_misfit(replay, must_format("%s comes to `%s`",
                                    roster_label(&replay->roster, thread->index), verb_word(verb)));
}

/* Whether the run may go on plainly, now that no entry is left. */
static bool may_go_on(const struct replay *replay) {
    const struct schedule *schedule = replay->schedule;
    return schedule->rest == REST_PLAIN ||
           (schedule->rest == REST_CHECKED && replay->sum.count < schedule->sum.count);
}

static struct sim_thread *follow_entry(struct replay *replay, const struct simulator *sim,
                                       const struct schedule_entry *entry) {
    const char *label = schedule_thread(replay->schedule, entry);
    uint32_t index = 0;
    if (!roster_find(&replay->roster, label, &index)) {
        note_misfit(replay, must_copy("there is no such thread"));
        return NULL;
    }
    struct sim_thread *thread = sim->threads[index];
    if (thread->ended || thread->busy) {
        note_misfit(replay, must_format("%s %s", label, thread->ended ? "has ended" : "is busy"));
    } else if (move_of_op(thread->op).verb != entry->move.verb) {
        note_other_move(replay, thread, move_of_op(thread->op).verb);
    } else if (!thread->enabled) {
        note_misfit(replay, must_format("%s is still waiting", label));
    } else {
        pass_entry(replay);
        return thread;
    }
    return NULL;
}

static struct sim_thread *pick_thread(struct chooser *chooser, const struct simulator *sim) {
    struct replay *replay = replay_of(chooser);
    meet_new_threads(replay, sim);
    const struct schedule_entry *entry = next_entry(replay);
    struct sim_thread *thread = entry ? follow_entry(replay, sim, entry)
                                      : plain_pick(&replay->pace, sim->enabled, sim->enabled_count);
    if (!thread)
        return NULL;
    if (!entry && !may_go_on(replay)) {
        note_other_move(replay, thread, move_of_op(thread->op).verb);
        return NULL;
    }
    pace_step(&replay->pace, sim, thread);
    move_sum_add(&replay->sum, move_of_op(thread->op));
    return thread;
}

static bool entry_answers(const struct replay *replay, const struct schedule_entry *entry,
                          const struct sim_thread *thread, enum choice_kind kind) {
    uint32_t index = 0;
    return entry &&
           move_of_choice(kind, entry->move.verb == VERB_CANCEL).verb == entry->move.verb &&
           roster_find(&replay->roster, schedule_thread(replay->schedule, entry), &index) &&
           index == thread->index;
}

static bool pick_value(struct chooser *chooser, const struct simulator *sim,
                       const struct choice *choice, int64_t *answer) {
    struct replay *replay = replay_of(chooser);
    meet_new_threads(replay, sim);
    const struct schedule_entry *entry = next_entry(replay);
    struct move plain = move_of_choice(choice->kind, choice->low);
    *answer = choice->low;
    if (entry_answers(replay, entry, sim->current, choice->kind)) {
        *answer =
            choice->kind == CHOICE_CANCEL ? entry->move.verb == VERB_CANCEL : entry->move.value;
        if (*answer < choice->low || *answer > choice->high) {
            struct move highest = move_of_choice(choice->kind, choice->high);
            note_misfit(replay, must_format("the range there is from `%s` to `%s`",
                                            move_text(plain, 1).text, move_text(highest, 1).text));
            return false;
        }
        pass_entry(replay);
    } else {
        bool unlisted =
            move_is_idle(plain) && (plain.verb != VERB_WAIT || replay->next >= replay->waits_end);
        if (!unlisted && (entry || !may_go_on(replay))) {
            note_other_move(replay, sim->current, plain.verb);
            return false;
        }
    }
    move_sum_add(&replay->sum, move_of_choice(choice->kind, *answer));
    return true;
}

static void run_begins(struct chooser *chooser, const struct simulator *sim) {
    (void)sim;
    struct replay *replay = replay_of(chooser);
    roster_clear(&replay->roster);
    free(replay->misfit);
    *replay = (struct replay){
        .chooser = replay->chooser, .schedule = replay->schedule, .waits_end = replay->waits_end};
}

static void run_ends(struct chooser *chooser, const struct simulator *sim, int halted) {
    (void)sim;
    struct replay *replay = replay_of(chooser);
    const struct move_sum *sum = &replay->schedule->sum;
    if (replay->misfit)
        return;
    if (next_entry(replay))
        note_misfit(replay, must_copy(halted == SL_EDEADLOCK ? "the run has deadlocked"
                                                             : "the run has ended"));
    else if (replay->schedule->rest == REST_CHECKED &&
             (replay->sum.count != sum->count || replay->sum.check != sum->check))
        note_misfit(replay, must_copy("the rest of the run is not as it was"));
}

struct replay *replay_new(const struct schedule *schedule) {
    struct replay *replay = must_alloc(1, sizeof *replay);
    replay->schedule = schedule;
    for (size_t i = 0; i < schedule->count; i++)
        if (schedule->entries[i].move.verb == VERB_CANCEL ||
            schedule->entries[i].move.verb == VERB_WAIT)
            replay->waits_end = i + 1;
    replay->chooser = (struct chooser){.pick_thread = pick_thread,
                                       .pick_value = pick_value,
                                       .run_begins = run_begins,
                                       .run_ends = run_ends,
                                       .sees_every_step = true,
                                       .injects_cancels = replay->waits_end > 0};
    return replay;
}

void replay_free(struct replay *replay) {
    if (!replay)
        return;
    roster_clear(&replay->roster);
    free(replay->misfit);
    free(replay);
}

struct chooser *replay_chooser(struct replay *replay) {
    return &replay->chooser;
}

const char *replay_misfit(const struct replay *replay) {
    return replay->misfit;
}
