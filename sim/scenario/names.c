/* The names of futures. Most are found in slots; the rest are searched for as run.h describes. */
#include "scenario/run.h"

struct binding *binding_new(struct run *run, struct symbol *name, struct position at) {
    run_lock(run);
    struct binding *binding = arena_take(&run->arena, sizeof *binding);
    binding->name = name;
    binding->fates[0] = binding->fates[1] = (struct fate){0};
    binding->is_declared = false;
    binding->older = run->newest_binding;
    run->newest_binding = binding;
    bool is_too_many = run->binding_count++ > MAX_NAMED_FUTURES;
    run_unlock(run);
    if (UNLIKELY(is_too_many))
        run_fail(run, at, "naming `%s` passes the limit of %d named futures in a run",
                 excerpt_of(name->bytes).text, MAX_NAMED_FUTURES);
    return binding;
}

/* The link to the first binding of `name` in the tree at *link, or where it would go. */
static struct binding **link_for(struct binding **link, const struct symbol *name) {
    for (uint64_t path = name->hash; *link && (*link)->name != name; path >>= 1)
        link = &(*link)->below[path & 1];
    return link;
}

/* The leaps are those of a skew-binary list (Myers, 1983): any older binding is a logarithmic
 * number of steps away. */
static void replace(struct binding *old, struct binding *binding) {
    binding->replaced = old;
    binding->rank = old ? old->rank + 1 : 0;
    binding->leap = old ? old : binding;
    if (old && old->rank - old->leap->rank == old->leap->rank - old->leap->leap->rank)
        binding->leap = old->leap->leap;
}

void binding_publish(struct frame *frame, struct binding *binding, uint32_t slot) {
    if (slot != SLOT_NONE)
        frame->slots[slot].value.binding = binding;
    if (!frame->run->code->searches_names)
        return;
    run_lock(frame->run);
    const struct binding *last = frame->has_own_names ? frame->names : NULL;
    binding->version = last ? last->version + 1 : 0;
    binding->scope = last ? last->scope : NULL;
    binding->inherited = last ? last->inherited : frame->names;
    binding->older_name = last ? last->newest_name : NULL;
    binding->below[0] = binding->below[1] = binding->latest = NULL;
    struct binding **first = link_for(&binding->scope, binding->name);
    binding->newest_name = *first ? binding->older_name : binding;
    if (!*first)
        *first = binding;
    replace((*first)->latest, binding);
    (*first)->latest = binding;
    frame->names = binding;
    frame->has_own_names = true;
    run_unlock(frame->run);
}

/* Of the bindings that start with `first`, the latest that had been made when `view` was. */
static struct binding *as_seen_from(const struct binding *view, const struct binding *first) {
    if (!first || first->version > view->version)
        return NULL;
    struct binding *binding = first->latest;
    while (binding->version > view->version)
        binding = binding->leap->version > view->version ? binding->leap : binding->replaced;
    return binding;
}

static struct binding *search(struct binding *view, const struct symbol *name) {
    for (; view; view = view->inherited) {
        struct binding *binding = as_seen_from(view, *link_for(&view->scope, name));
        if (binding)
            return binding;
    }
    return NULL;
}

static struct binding *must_be_bound(const struct frame *frame, const struct operand *operand,
                                     const struct symbol *name, struct binding *binding) {
    if (UNLIKELY(!binding))
        run_fail(frame->run, operand->at, "no future is named `%s` on the path that this run took",
                 excerpt_of(name->bytes).text);
    return binding;
}

static struct binding *binding_named(struct frame *frame, const struct operand *operand,
                                     const struct symbol *name) {
    run_lock(frame->run);
    struct binding *binding = search(frame->names, name);
    run_unlock(frame->run);
    return must_be_bound(frame, operand, name, binding);
}

static struct binding *binding_in_slot(const struct frame *frame, const struct operand *operand) {
    return must_be_bound(frame, operand, operand->text, frame->slots[operand->slot].value.binding);
}

static sl_future *future_named(struct frame *frame, const struct operand *operand,
                               const struct symbol *name) {
    if (!(name->roles & IS_SELF))
        return binding_named(frame, operand, name)->fates[0].future;
    if (!frame->lane->loop)
        run_fail(frame->run, operand->at,
                 "`self` is a task, but this runs on the plain thread or job `%s`",
                 frame->lane->name->bytes);
    return sl_task_current();
}

sl_future *future_of(struct frame *frame, const struct operand *operand) {
    if (operand->form == FORM_NAME_SLOT)
        return binding_in_slot(frame, operand)->fates[0].future;
    return future_named(frame, operand, text_of(frame, operand));
}

sl_future *declared_future_of(struct frame *frame, const struct operand *operand) {
    const struct binding *binding = operand->form == FORM_NAME_SLOT
                                        ? binding_in_slot(frame, operand)
                                        : binding_named(frame, operand, text_of(frame, operand));
    if (UNLIKELY(!binding->is_declared))
        run_fail(frame->run, operand->at,
                 "`%s` was given by `as`; only a declared future can be "
                 "completed by a step",
                 excerpt_of(binding->name->bytes).text);
    return binding->fates[0].future;
}

/* Holds the lock. */
static inline void list_future(struct frame *frame, sl_future *future) {
    size_t size = frame->count * sizeof future;
    if (UNLIKELY(size == (size_t)1 << frame->list_class))
        frame_make_room(frame, size + sizeof future, size);
    ((sl_future **)frame->list)[frame->count++] = future;
}

/* Each name stands where it was first bound, for the future that it was last bound to. */
static void list_matches(struct frame *frame, const struct symbol *wildcard) {
    size_t stem = wildcard->length - 1;
    size_t low = frame->count;
    for (struct binding *view = frame->names; view; view = view->inherited) {
        for (const struct binding *first = view->newest_name; first; first = first->older_name) {
            const struct symbol *name = first->name;
            if (name->length < stem || memcmp(name->bytes, wildcard->bytes, stem) != 0 ||
                search(view->inherited, name))
                continue;
            const struct binding *binding =
                view == frame->names ? as_seen_from(view, first) : search(frame->names, name);
            list_future(frame, binding->fates[0].future);
        }
    }
    sl_future **list = frame->list;
    for (size_t high = frame->count; low + 1 < high; low++, high--) {
        sl_future *swapped = list[low];
        list[low] = list[high - 1];
        list[high - 1] = swapped;
    }
}

sl_future **futures_of(struct frame *frame, const struct step *step) {
    struct run *run = frame->run;
    run_lock(run);
    frame_make_room(frame, step->count * sizeof(sl_future *), 0);
    run_unlock(run);
    frame->count = 0;
    for (uint32_t i = 0; i < step->count; i++) {
        const struct operand *operand = step->operands[i];
        const struct symbol *name =
            operand->form == FORM_NAME_SLOT ? NULL : text_of(frame, operand);
        sl_future *future = NULL;
        if (!name || !symbol_is_wildcard(name))
            future = name ? future_named(frame, operand, name) : future_of(frame, operand);
        run_lock(run);
        if (future)
            list_future(frame, future);
        else if (name)
            list_matches(frame, name);
        run_unlock(run);
    }
    return frame->list;
}
