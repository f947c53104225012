/* Frames, and the loop that runs their steps. */
#include "scenario/run.h"

/* ---- Blocks: powers of two from the run's arena, which are used again ---- */

static inline uint8_t class_of(size_t size) {
    return (uint8_t)(64 - __builtin_clzll((size - 1) | 127));
}

static COLD void fail_for_memory(struct run *run) {
    run_unlock(run);
    run_fail(run, run->code->main.coroutine->at,
             "the locals and names of this run pass the limit of %d MiB", MAX_RUN_MIB);
}

static inline void *block_take(struct run *run, uint8_t size_class) {
    void **block = run->free_blocks[size_class];
    if (block) {
        run->free_blocks[size_class] = *block;
        return block;
    }
    size_t size = (size_t)1 << size_class;
    if (UNLIKELY(run->arena.size + size > (size_t)MAX_RUN_MIB << 20))
        fail_for_memory(run);
    run->used_classes |= (uint32_t)1 << size_class;
    return arena_take(&run->arena, size);
}

static inline void block_give(struct run *run, void *block, uint8_t size_class) {
    *(void **)block = run->free_blocks[size_class];
    run->free_blocks[size_class] = block;
}

void *frame_make_room(struct frame *frame, size_t size, size_t kept) {
    if (frame->list && size <= (size_t)1 << frame->list_class)
        return frame->list;
    uint8_t size_class = class_of(size ? size : 1);
    void *list = block_take(frame->run, size_class);
    if (frame->list) {
        memcpy(list, frame->list, kept);
        block_give(frame->run, frame->list, frame->list_class);
    }
    frame->list_class = size_class;
    return frame->list = list;
}

/* ---- Frames ---- */

static COLD void fail_for_count(struct run *run, const struct coroutine *coroutine) {
    run_fail(run, coroutine->at, "starting `%s` passes the limit of %d coroutines at a time",
             coroutine->name, MAX_COROUTINES);
}

static ALWAYS_INLINE struct frame *frame_new(struct run *run, const struct coroutine *coroutine,
                                             struct lane *lane) {
    uint32_t slot_count = coroutine->slot_count;
    uint8_t size_class = class_of(sizeof(struct frame) + slot_count * sizeof(union slot));
    run_lock(run);
    struct frame *frame = block_take(run, size_class);
    bool is_too_many = run->frame_count++ > MAX_COROUTINES;
    run_unlock(run);
    if (UNLIKELY(is_too_many))
        fail_for_count(run, coroutine);
    frame->run = run;
    frame->next = coroutine->first;
    frame->lane = lane;
    frame->status = SL_OK;
    frame->depth = 0;
    frame->size_class = size_class;
    frame->has_own_names = false;
    frame->caller = NULL;
    frame->list = NULL;
    for (union slot *slot = frame->slots; slot < frame->slots + slot_count; slot++) {
        slot->value.binding = NULL;
        slot->value.kind = VALUE_UNBOUND;
    }
    return frame;
}

struct frame *frame_for_main(struct run *run) {
    struct frame *frame = frame_new(run, run->code->main.coroutine, &run->loops[0]);
    frame->names = NULL;
    return frame;
}

static __attribute__((noinline)) struct frame *
give_locals(struct frame *frame, struct frame *starter, const struct start *start) {
    for (uint32_t i = 0; i < start->given_count; i++)
        set_local(frame, start->given[i].slot, value_of(starter, start->given[i].value));
    return frame;
}

struct frame *frame_start(struct frame *starter, const struct start *start, struct lane *lane) {
    run_count_round(starter->run);
    struct frame *frame = frame_new(starter->run, start->coroutine, lane);
    frame->names = starter->names;
    for (const struct inheritance *each = start->inherited; each; each = each->next)
        set_local(frame, each->to, starter->slots[each->from].value);
    return start->given_count ? give_locals(frame, starter, start) : frame;
}

void frame_release(void *released) {
    struct frame *frame = released;
    struct run *run = frame->run;
    run_lock(run);
    if (frame->list)
        block_give(run, frame->list, frame->list_class);
    block_give(run, frame, frame->size_class);
    run->frame_count--;
    run_unlock(run);
}

/* ---- Running ---- */

static inline void keep_result(struct frame *frame, const struct step *step) {
    keep_number(frame, step->into, frame->result.number);
}

/* Takes `status` out through the handlers of `step` and of the calls that led to it. Returns the
 * frame that goes on at its `next`, or NULL with the task's status in *status. The task's place
 * stays at the step that failed. */
static __attribute__((noinline)) struct frame *unwind(struct frame *frame, const struct step *step,
                                                      int *status) {
    while (*status != SL_OK && *status != JUMPING) {
        if (*status != RETURNING && *status < FIRST_ERROR)
            run_fail_with_status(frame, step, *status);
        if (step->handler) {
            step = step->handler;
            frame->status = *status;
            *status = step->act(frame, step);
            frame->status = SL_OK;
        } else if (frame->caller) {
            frame = frame->caller;
            step = frame->next;
            frame->result = frame->callee->result;
            frame_release(frame->callee);
            *status = *status == RETURNING ? SL_OK : *status;
        } else {
            return NULL;
        }
    }
    if (*status == SL_OK) {
        keep_result(frame, step);
        frame->next = step->next;
    }
    return frame;
}

/* An action ends in a tail call of the runtime where it can, so that a task that resumes has only
 * one frame of ours to return to: each return after a stack switch is mispredicted. */
int frame_run(void *arg, sl_value *out) {
    struct frame *frame = arg;
    const struct run *run = frame->run;
    const struct step *step = frame->next;
    const sl_place **place = sl_place_slot();
    for (;;) {
        *place = &step->place;
        run_tally(run, &run->counters[step->counter]);
        int status = step->act(frame, step);
        if (LIKELY(status == SL_OK)) {
            keep_result(frame, step);
            step = step->next;
            continue;
        }
        if (status == RETURNING && !step->handler && !frame->caller)
            break;
        if (status == CALLING) {
            frame = frame->callee;
        } else if (status != JUMPING) {
            int ending = status;
            frame = unwind(frame, step, &ending);
            if (!frame && ending != RETURNING)
                return ending;
            if (!frame)
                break;
        }
        step = frame->next;
    }
    *out = sl_number(((struct frame *)arg)->result.number);
    return SL_OK;
}
