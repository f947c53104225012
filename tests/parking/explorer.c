#include "parking/explorer.h"

#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "seam/random.h"
#include "util/memory.h"

enum {
    STACKS = 2 * MODEL_THREADS,
    STACK_BYTES = 32768,
    SCRUBBED_BYTES = 1536, /* of a stack below its live part */
    SEEN_SLOTS = 1 << 22,
    MOST_STATES = SEEN_SLOTS / 4 * 3,
    LONGEST_PATH = 20000, /* bounds the memory when a count grows in a cycle */
    STEPS_SHOWN = 40
};

struct model_thread {
    struct fiber fiber;
    void (*body)(void *arg);
    const void *arg; /* of `body`, then of `ready` */
    bool (*ready)(const void *arg);
    const char *place; /* NULL once it has ended */
    unsigned choices;
    bool spurious;
};

static MODEL_STATE struct {
    struct model_thread threads[MODEL_THREADS];
    struct stack spares[MODEL_THREADS];
    struct fiber *saved_in[STACKS]; /* which has the stack's pointer; NULL for a dead stack */
    unsigned thread_count, spare_count;
} model;

/* The linker's names for the ends of the section. */
extern char state_start[] __asm__("__start_model_state");
extern char state_end[] __asm__("__stop_model_state");

static alignas(64) char stacks[STACKS][STACK_BYTES];
static struct fiber scheduler;
static struct fiber *return_to; /* the scheduler, or the creator of a thread that is starting */
static unsigned current, chosen;
static const char *found_fault;

/* With this set, every fiber_switch of the code under test comes to the next function. */
bool sl_seam_sanitized = true;

static size_t stack_holding(const volatile void *address) {
    return ((uintptr_t)address - (uintptr_t)stacks) / STACK_BYTES;
}

NEVER_INLINE void sl_seam_sanitize_switch(struct fiber *from, struct fiber *to, unsigned flags) {
    size_t stack = stack_holding(__builtin_frame_address(0));
    if (stack < STACKS)
        model.saved_in[stack] = flags & SWITCH_LAST ? NULL : from;
    fiber_jump(from, to);
}

void sl_seam_sanitize_entered(struct fiber *from, struct fiber *self) {
    (void)from, (void)self;
}

static char *live_start(size_t stack) {
    return model.saved_in[stack] ? model.saved_in[stack]->stack_pointer
                                 : stacks[stack] + STACK_BYTES;
}

bool model_is_dead_frame(const volatile void *address) {
    size_t stack = stack_holding(address);
    return stack < STACKS && stack != stack_holding(__builtin_frame_address(0)) &&
           (uintptr_t)address < (uintptr_t)live_start(stack);
}

void model_fail(const char *fault) {
    found_fault = fault;
    sl_seam_sanitize_switch(&model.threads[current].fiber, &scheduler, SWITCH_LAST);
    abort();
}

static void crashed(int signal_number) {
    (void)signal_number;
    model_fail("a thread crashes");
}

static void stand(const char *place, unsigned choices) {
    struct model_thread *self = &model.threads[current];
    self->place = place;
    self->choices = choices;
    sl_seam_sanitize_switch(&self->fiber, return_to, place ? SWITCH_PLAIN : SWITCH_LAST);
}

void model_step(const char *place) {
    stand(place, 1);
}

unsigned model_choose(const char *place, unsigned count) {
    stand(place, count);
    return chosen;
}

void model_wait(const char *place, bool (*ready)(const void *arg), const void *arg, bool spurious) {
    struct model_thread *self = &model.threads[current];
    self->ready = ready;
    self->arg = arg;
    self->spurious = spurious;
    stand(place, 1);
}

static void thread_main(struct fiber *from, struct fiber *fiber) {
    const struct model_thread *self = CONTAINER_OF(fiber, struct model_thread, fiber);
    void *arg = (void *)self->arg;
    (void)from;
    model_step("its start");
    self->body(arg);
    stand(NULL, 0);
}

unsigned model_spawn(void (*body)(void *arg), void *arg) {
    MODEL_CHECK(model.thread_count < MODEL_THREADS, "too many threads");
    static struct fiber creator; /* a thread takes a step before it can start another */
    struct fiber *creators_return = return_to;
    unsigned creator_number = current;
    struct model_thread *thread = &model.threads[current = model.thread_count++];
    *thread = (struct model_thread){.body = body, .arg = arg};
    fiber_prepare(&thread->fiber, &(struct stack){.top = stacks[current] + STACK_BYTES},
                  thread_main);
    /* Entered from here, so that the registers which it saves hold nothing of the search. */
    return_to = &creator;
    sl_seam_sanitize_switch(&creator, &thread->fiber, SWITCH_PLAIN);
    thread->fiber.stack = NULL;
    return_to = creators_return;
    current = creator_number;
    return model.thread_count - 1;
}

unsigned model_self(void) {
    return current;
}

bool model_has_ended(unsigned thread) {
    return !model.threads[thread].place;
}

struct stack *model_spare_stack(void) {
    MODEL_CHECK(model.spare_count < MODEL_THREADS, "too many stacks");
    struct stack *stack = &model.spares[model.spare_count];
    stack->top = stacks[MODEL_THREADS + model.spare_count++] + STACK_BYTES;
    return stack;
}

/* ---- The search ---- */

/* A state on the path, and the step being tried from it. */
struct frame {
    size_t snapshot; /* its offset */
    size_t live_bytes[STACKS];
    unsigned thread, choice;
    const char *place;
};

struct search {
    struct exploration result;
    uint64_t *seen;
    struct frame *path;
    size_t depth, path_room;
    char *snapshots;
    size_t used, snapshot_room;
};

static void append(struct search *search, const char *bytes, size_t size) {
    search->snapshots =
        must_grow(search->snapshots, &search->snapshot_room, search->used + size, 1);
    memcpy(search->snapshots + search->used, bytes, size);
    search->used += size;
}

static void push_state(struct search *search) {
    search->path =
        must_grow(search->path, &search->path_room, search->depth + 1, sizeof *search->path);
    struct frame *frame = &search->path[search->depth++];
    *frame = (struct frame){.snapshot = search->used};
    append(search, state_start, (size_t)(state_end - state_start));
    for (size_t i = 0; i < STACKS; i++) {
        frame->live_bytes[i] = (size_t)(stacks[i] + STACK_BYTES - live_start(i));
        append(search, live_start(i), frame->live_bytes[i]);
    }
}

static void pop_state(struct search *search) {
    search->used = search->path[--search->depth].snapshot;
}

static void restore(const struct search *search, const struct frame *frame) {
    const char *from = search->snapshots + frame->snapshot;
    memcpy(state_start, from, (size_t)(state_end - state_start));
    from += state_end - state_start;
    for (size_t i = 0; i < STACKS; from += frame->live_bytes[i++]) {
        char *live = stacks[i] + STACK_BYTES - frame->live_bytes[i];
        /* Or what other paths left there would make equal states differ. */
        memset(live - SCRUBBED_BYTES, 0, SCRUBBED_BYTES);
        memcpy(live, from, frame->live_bytes[i]);
    }
}

static bool top_state_is_new(struct search *search) {
    uint64_t hash = 0;
    uint64_t position = 0;
    for (size_t at = search->path[search->depth - 1].snapshot; at < search->used; at += 8) {
        uint64_t word = 0;
        memcpy(&word, search->snapshots + at, 8);
        position += 0x9e3779b97f4a7c15U;
        if (word)
            hash += mix64(word + position);
    }
    size_t slot = hash % SEEN_SLOTS;
    for (; search->seen[slot]; slot = (slot + 1) % SEEN_SLOTS)
        if (search->seen[slot] == hash)
            return false;
    search->seen[slot] = hash;
    if (++search->result.states > MOST_STATES || search->depth > LONGEST_PATH)
        found_fault = "too many states";
    return true;
}

static bool is_ready(const struct model_thread *thread) {
    return thread->place && (!thread->ready || thread->ready(thread->arg));
}

static void judge_state(struct search *search) {
    bool all_ended = true;
    for (unsigned i = 0; i < model.thread_count; i++) {
        if (is_ready(&model.threads[i]))
            return;
        all_ended &= model_has_ended(i);
    }
    if (all_ended)
        search->result.endings++;
    else
        found_fault = "a thread waits for ever";
}

/* Takes the next step that has not been tried from this state, if there is one. */
static bool take_step(struct frame *frame) {
    for (; frame->thread < model.thread_count; frame->thread++, frame->choice = 0) {
        struct model_thread *thread = &model.threads[frame->thread];
        if (frame->choice == thread->choices || !(thread->spurious || is_ready(thread)))
            continue;
        frame->place = thread->place;
        current = frame->thread;
        chosen = frame->choice++;
        thread->ready = NULL;
        thread->arg = NULL;
        thread->spurious = false;
        sl_seam_sanitize_switch(&scheduler, &thread->fiber, SWITCH_PLAIN);
        return true;
    }
    return false;
}

static void print_path(const struct search *search) {
    for (size_t i = search->depth > STEPS_SHOWN ? search->depth - STEPS_SHOWN : 0;
         i < search->depth && search->path[i].place; i++)
        printf("  thread %u passes %s\n", search->path[i].thread, search->path[i].place);
}

struct exploration model_explore(void (*first_thread)(void *arg), void *arg) {
    struct search search = {.seen = must_alloc(SEEN_SLOTS, sizeof *search.seen)};
    memset(state_start, 0, (size_t)(state_end - state_start));
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = crashed, .sa_flags = (int)SA_RESETHAND},
              NULL);
    found_fault = NULL;
    return_to = &scheduler;
    model_spawn(first_thread, arg);
    push_state(&search);
    while (search.depth && !found_fault) {
        struct frame *frame = &search.path[search.depth - 1];
        restore(&search, frame);
        if (!take_step(frame)) {
            pop_state(&search);
        } else if (!found_fault) {
            push_state(&search);
            if (top_state_is_new(&search))
                judge_state(&search);
            else
                pop_state(&search);
        }
    }
    search.result.fault = found_fault;
    print_path(&search);
    free(search.snapshots);
    free(search.path);
    free(search.seen);
    return search.result;
}
