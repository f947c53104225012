/* Frames, and the loop that runs their steps. */
#include "scenario/run.h"

/* ---- Blocks: powers of two from the run's arena, which are used again ---- */

static COLD void fail_for_memory(struct run *run) {
    run_unlock(run);
    run_fail(run, run->code->main.coroutine->at,
             "the locals and names of this run pass the limit of %d MiB", MAX_RUN_MIB);
}

static ALWAYS_INLINE bool block_is_at_hand(const struct run *run, uint8_t size_class) {
    return run->free_blocks[size_class] || (size_t)1 << size_class < run->arena.room;
}

static ALWAYS_INLINE void *block_take(struct run *run, uint8_t size_class) {
    size_t size = (size_t)1 << size_class;
    if (UNLIKELY(!block_is_at_hand(run, size_class))) {
        if (run->arena.size + size > (size_t)MAX_RUN_MIB << 20)
            fail_for_memory(run);
        arena_make_room(&run->arena, size);
    }
    void **block = run->free_blocks[size_class];
    if (block) {
        run->free_blocks[size_class] = *block;
        return block;
    }
    run->used_classes |= (uint32_t)size;
    return arena_take_at_hand(&run->arena, size);
}

static inline void block_give(struct run *run, void *block, uint8_t size_class) {
    *(void **)block = run->free_blocks[size_class];
    run->free_blocks[size_class] = block;
}

void *frame_make_room(struct frame *frame, size_t size, size_t kept) {
    if (frame->list && size <= (size_t)1 << frame->list_class)
        return frame->list;
    uint8_t size_class = block_class_of(size ? size : 1);
    void *list = block_take(frame->run, size_class);
    if (frame->list) {
        memcpy(list, frame->list, kept);
        block_give(frame->run, frame->list, frame->list_class);
    }
    frame->list_class = size_class;
    return frame->list = list;
}

/* ---- Frames. The usual path calls nothing, and leaves locks and limits to a slower one ---- */

static ALWAYS_INLINE struct frame *frame_take(struct run *run, const struct start *start) {
    struct frame *frame = block_take(run, start->size_class);
    run->frame_count++;
    frame->run = run;
    frame->start = start;
    frame->status = SL_OK;
    frame->depth = 0;
    frame->caller = frame->callee = NULL;
    frame->list = NULL;
    return frame;
}

static __attribute__((noinline)) struct frame *frame_take_with_care(struct run *run,
                                                                    const struct start *start) {
    run_lock(run);
    bool is_too_many = run->frame_count > MAX_COROUTINES;
    struct frame *frame = frame_take(run, start);
    run_unlock(run);
    if (is_too_many)
        run_fail(run, start->coroutine->at,
                 "starting `%s` passes the limit of %d coroutines at a time",
                 start->coroutine->name, MAX_COROUTINES);
    return frame;
}

static ALWAYS_INLINE void frame_clear(struct frame *frame, const struct start *start,
                                      struct lane *lane) {
    frame->next = start->coroutine->first;
    frame->lane = lane;
    frame->has_own_names = false;
    union slot *end = frame->slots + start->coroutine->slot_count;
    for (union slot *slot = frame->slots; slot < end; slot++)
        slot->value = (struct value){.kind = VALUE_UNBOUND};
}

struct frame *frame_for_main(struct run *run) {
    struct frame *frame = frame_take_with_care(run, &run->code->main);
    frame_clear(frame, &run->code->main, &run->loops[0]);
    frame->names = NULL;
    return frame;
}

static __attribute__((noinline)) struct frame *
give_locals(struct frame *frame, struct frame *starter, const struct start *start) {
    for (uint32_t i = 0; i < start->given_count; i++)
        set_local(frame, start->given[i].slot, value_of(starter, start->given[i].value));
    return frame;
}

static __attribute__((noinline)) struct frame *frame_fill(struct frame *starter,
                                                          const struct start *start,
                                                          struct lane *lane, struct frame *frame) {
    run_count_round(frame->run);
    frame_clear(frame, start, lane);
    frame->names = starter->names;
    for (const struct inheritance *each = start->inherited; each; each = each->next)
        set_local(frame, each->to, starter->slots[each->from].value);
    return start->given_count ? give_locals(frame, starter, start) : frame;
}

static __attribute__((noinline)) struct frame *
frame_start_with_care(struct frame *starter, const struct start *start, struct lane *lane) {
    return frame_fill(starter, start, lane, frame_take_with_care(starter->run, start));
}

static ALWAYS_INLINE bool needs_care(const struct run *run, const struct start *start) {
    return UNLIKELY(run->is_threaded || run->frame_count > MAX_COROUTINES ||
                    !block_is_at_hand(run, start->size_class));
}

struct frame *frame_start(struct frame *starter, const struct start *start, struct lane *lane) {
    if (needs_care(starter->run, start))
        return frame_start_with_care(starter, start, lane);
    return frame_fill(starter, start, lane, frame_take(starter->run, start));
}

static __attribute__((noinline)) struct frame *
frame_call_with_care(struct frame *caller, const struct start *start, struct lane *lane) {
    if (caller->callee)
        frame_release(caller->callee);
    return caller->callee = frame_start(caller, start, lane);
}

struct frame *frame_call(struct frame *caller, const struct start *start, struct lane *lane) {
    if (caller->callee ? caller->callee->start != start : needs_care(caller->run, start))
        return frame_call_with_care(caller, start, lane);
    if (!caller->callee)
        caller->callee = frame_take(caller->run, start);
    return frame_fill(caller, start, lane, caller->callee);
}

static ALWAYS_INLINE void give_back(struct run *run, struct frame *frame) {
    for (struct frame *callee; frame; frame = callee) {
        callee = frame->callee;
        if (frame->list)
            block_give(run, frame->list, frame->list_class);
        block_give(run, frame, frame->start->size_class);
        run->frame_count--;
    }
}

static __attribute__((noinline)) void give_back_with_care(struct run *run, struct frame *frame) {
    run_lock(run);
    give_back(run, frame);
    run_unlock(run);
}

void frame_release(void *frame) {
    struct run *run = ((struct frame *)frame)->run;
    if (UNLIKELY(run->is_threaded))
        give_back_with_care(run, frame);
    else
        give_back(run, frame);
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
static ALWAYS_INLINE int run_steps(struct frame *outermost, sl_value *out, bool is_threaded) {
    struct frame *frame = outermost;
    uint64_t *counters = frame->run->counters;
    const struct step *step = frame->next;
    const sl_place **place = sl_place_slot();
    for (;;) {
        *place = &step->place;
        tally(&counters[step->counter], is_threaded);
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
    *out = sl_number(outermost->result.number);
    return SL_OK;
}

static __attribute__((noinline)) int run_steps_on_threads(struct frame *frame, sl_value *out) {
    return run_steps(frame, out, true);
}

static __attribute__((noinline)) int run_steps_alone(struct frame *frame, sl_value *out) {
    return run_steps(frame, out, false);
}

int frame_run(void *frame, sl_value *out) {
    bool is_threaded = ((struct frame *)frame)->run->is_threaded;
    return UNLIKELY(is_threaded) ? run_steps_on_threads(frame, out) : run_steps_alone(frame, out);
}
