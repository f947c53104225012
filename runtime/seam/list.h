/* Intrusive circular lists. A list is a link that stands for both ends. */
#ifndef SUBLOOP_SEAM_LIST_H
#define SUBLOOP_SEAM_LIST_H

#include <stdbool.h>

struct link {
    struct link *next, *previous;
};

#define LIST_EACH(item, list)                                                                      \
    for (struct link * (item) = (list)->next; (item) != (list); (item) = (item)->next)

static inline void list_init(struct link *list) {
    list->next = list->previous = list;
}

static inline bool list_is_empty(const struct link *list) {
    return list->next == list;
}

static inline void list_append(struct link *list, struct link *item) {
    struct link *last = list->previous;
    item->next = list;
    item->previous = last;
    last->next = item;
    list->previous = item;
}

/* Leaves the item's own pointers stale. */
static inline void list_remove(struct link *item) {
    item->previous->next = item->next;
    item->next->previous = item->previous;
}

static inline struct link *list_take_first(struct link *list) {
    struct link *first = list->next;
    list->next = first->next;
    first->next->previous = list;
    return first;
}

/* Leaves the item linked to itself, so that doing it again is harmless. */
static inline void list_detach(struct link *item) {
    list_remove(item);
    list_init(item);
}

/* Moves all of `from` to just before `position`: the end, if that is a list. */
static inline void list_splice(struct link *position, struct link *from) {
    if (list_is_empty(from))
        return;
    struct link *first = from->next;
    struct link *last = from->previous;
    first->previous = position->previous;
    position->previous->next = first;
    last->next = position;
    position->previous = last;
    list_init(from);
}

#endif
