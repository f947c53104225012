#include "core/value.h"

#include "sanitize/sanitize.h"

int sl_value_own(void *pointer, sl_destructor destroy, sl_value *out) {
    struct thread *thread = sl_seam_current;
    value_clear(out);
    if (!destroy)
        return SL_EINVAL;
    if (!thread) {
        destroy(pointer);
        return SL_ENORUN;
    }
    struct sl_owner *owner = out ? heap_alloc(thread->heap, sizeof *owner, BLOCK_VALUE) : NULL;
    if (!owner) {
        user_call(thread, destroy, pointer);
        return out ? SL_ENOMEM : SL_EINVAL;
    }
    atomic_init(&owner->copies, 1);
    owner->runtime = thread->runtime;
    shared_init(&owner->shared, thread_new_id(thread), false);
    owner->pointer = pointer;
    owner->destroy = destroy;
    emit_made(thread, owner->shared.id, SL_OBJECT_VALUE, NULL, 0);
    out->pointer = pointer;
    out->owner = owner;
    return SL_OK;
}

sl_value sl_value_share(sl_value value) {
    return value_share(value);
}

void sl_value_drop(sl_value *value) {
    if (!value)
        return;
    struct sl_owner *owner = value->owner;
    *value = sl_number(0);
    struct thread *thread =
        owner && owner->block.kind == BLOCK_VALUE ? thread_in(owner->runtime) : NULL;
    if (thread)
        owner_release(thread, owner);
}

void owner_destroy(struct thread *thread, struct sl_owner *owner) {
    sl_destructor destroy = owner->destroy;
    owner->destroy = NULL;
    if (destroy)
        user_call(thread, destroy, owner->pointer);
}

void owner_release(struct thread *thread, struct sl_owner *owner) {
    shared_begin(thread, &owner->shared, OP_RELEASE);
    bool last = atomic_fetch_sub_explicit(&owner->copies, 1, memory_order_acq_rel) == 1;
    shared_end(thread, &owner->shared);
    if (!last)
        return;
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_last_release(&owner->shared);

    /* A destructor may drop the next value of a long list, so only the outermost call runs them. */
    owner->next_doomed = thread->doomed_values;
    thread->doomed_values = owner;
    if (thread->destroying)
        return;
    thread->destroying = true;
    while ((owner = thread->doomed_values)) {
        thread->doomed_values = owner->next_doomed;
        owner_destroy(thread, owner);
        heap_free(thread->heap, &owner->block);
    }
    thread->destroying = false;
}
