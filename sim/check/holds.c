#include "check/holds.h"

#include <stdlib.h>
#include <string.h>

#include "util/memory.h"

/* Threads' ids can differ from run to run, so those of earlier runs are forgotten past this. */
enum {
    THREADS_REMEMBERED = 256
};

struct thread_holds {
    uint64_t run;
    struct hold *items; /* in order of time */
    size_t count, capacity;
};

static struct thread_holds *list_of(struct holds *holds, sl_id thread) {
    if (holds->run_of_last_add != holds->run && holds->threads.count > THREADS_REMEMBERED)
        id_table_clear(&holds->threads);
    holds->run_of_last_add = holds->run;
    uint32_t number = id_table_add(&holds->threads, thread);
    if (number > holds->list_capacity)
        holds->lists = must_grow(holds->lists, &holds->list_capacity, number, sizeof *holds->lists);
    struct thread_holds *list = &holds->lists[number - 1];
    if (list->run != holds->run) {
        list->run = holds->run;
        list->count = 0;
    }
    return list;
}

static bool in_one_function(const sl_place *first, const sl_place *second) {
    return first == second || (first && second && first->function && second->function &&
                               strcmp(first->function, second->function) == 0);
}

void holds_add(struct holds *holds, const sl_trace_event *held, size_t tag) {
    struct thread_holds *list = list_of(holds, held->thread);
    if (list->count) {
        struct hold *last = &list->items[list->count - 1];
        if (last->to == held->number && last->task == held->task &&
            in_one_function(last->place, held->place)) {
            last->to = held->time;
            last->tag = tag;
            return;
        }
    }
    if (list->count == list->capacity)
        list->items = must_grow(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count++] =
        (struct hold){held->number, held->time, held->task, held->place, tag};
}

static size_t first_ending_after(const struct thread_holds *list, sl_time time) {
    size_t low = 0;
    size_t high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list->items[middle].to > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const struct hold *holds_starving(const struct holds *holds, const sl_trace_event *timed_out) {
    uint32_t number = id_table_find(&holds->threads, timed_out->thread);
    if (!number || holds->lists[number - 1].run != holds->run)
        return NULL;
    const struct thread_holds *list = &holds->lists[number - 1];
    sl_time deadline = timed_out->number;
    size_t at = first_ending_after(list, deadline);
    if (at == list->count)
        return NULL;
    /* Work that starts at the deadline on a loop that was free, as clean-up does, starved nobody.
     */
    const struct hold *hold = &list->items[at];
    bool held_before = hold->from < deadline || (at && list->items[at - 1].to == hold->from);
    return held_before ? hold : NULL;
}

void holds_free(struct holds *holds) {
    for (size_t i = 0; i < holds->list_capacity; i++)
        free(holds->lists[i].items);
    free(holds->lists);
    id_table_free(&holds->threads);
    *holds = (struct holds){0};
}
