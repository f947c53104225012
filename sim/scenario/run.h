/* The state of one run of compiled code. Its memory is kept from run to run. */
#ifndef SUBLOOP_SCENARIO_RUN_H
#define SUBLOOP_SCENARIO_RUN_H

#include <limits.h>
#include <pthread.h>

#include "scenario/bounds.h"
#include "scenario/code.h"

/* What an action may return beside a status. */
enum {
    RETURNING = INT_MIN, /* with its number in frame->result */
    JUMPING,             /* to frame->next */
    CALLING              /* frame->callee */
};

struct log_line {
    struct symbol *text;
    sl_time time;
    uint32_t next;      /* in its lane: a place in run->lines, from 1 */
    uint32_t same_text; /* likewise an earlier one, if `expect` speaks of the text */
    bool tells_time;    /* it has $now in it */
};

/* A thread: a loop, a plain thread or an executor job. */
struct lane {
    struct symbol *name;
    sl_loop *loop;
    uint64_t hash; /* of its lines */
    uint32_t first, last, count;
};

/* A named future, and how it stood when the run ended. */
struct fate {
    sl_future *future;
    int64_t value;
    int status;
    bool was_made, ended;
};

/* One naming of a future. A coroutine sees those that its starters had made by the time it was
 * started, and its own; so a single pointer to the latest stands for all that it sees. */
struct binding {
    struct symbol *name;
    struct fate fates[2];      /* the future's, and that of the task behind a submitted one */
    struct binding *older;     /* in the run */
    struct binding *same_name; /* an earlier one, if `expect` speaks of the name */
    bool is_declared;
    bool is_matched; /* for judging */

    /* The rest is set only if the code searches names. */
    uint32_t version;            /* counts its coroutine's bindings */
    uint32_t rank;               /* counts those of them that have its name */
    struct binding *scope;       /* its coroutine's first, which is the root of their tree */
    struct binding *inherited;   /* what its coroutine was started with */
    struct binding *below[2];    /* the tree holds the first binding of each name, by hash */
    struct binding *newest_name; /* the latest in the tree when this one was made */
    struct binding *older_name;  /* of one in the tree: the one before */
    struct binding *latest;      /* of one in the tree: the latest of its name */
    struct binding *replaced;    /* the one before it of the same name */
    struct binding *leap;        /* one further back, or itself */
};

union object {
    sl_lock *lock;
    sl_semaphore *semaphore;
    sl_event *event;
    sl_queue *queue;
    sl_mutex *mutex;
    sl_var *var;
    int64_t last_value; /* of a variable, once the run has ended */
};

union slot {
    struct value value;
    sl_timeout timeout;
    sl_group group;
    const struct symbol *held;
    struct {
        uint64_t next, left;
    } rounds;
    struct { /* what a `finally` interrupts */
        union {
            int64_t returned;
            const sl_place *raised_at;
        };
        int status;
    } pending;
};

/* One running coroutine. */
struct frame {
    struct run *run;
    const struct step *next; /* where it starts or jumps to; or its call, while that runs */
    struct lane *lane;
    sl_value result; /* of the latest step, or to return */
    int status;      /* what a handler is to handle; otherwise SL_OK */
    uint16_t depth;  /* of calls in this task */
    uint8_t list_class;
    bool has_own_names;
    struct binding *names;
    struct binding *binding; /* of its own submitted task, if that is named */
    const struct start *start;
    struct frame *caller; /* in the same task */
    struct frame *callee; /* the latest that it waited for, kept for the next call from that step */

    void *list; /* room for what the latest step hands to the runtime */
    size_t count;
    union slot slots[];
};

/* The text that an operand came to for these one or two values. */
struct memo {
    const struct symbol *written;
    struct value values[2];
    struct symbol *text;
};

enum {
    SIZE_CLASSES = 32,
    MEMO_COUNT = 512
};

struct run {
    const struct code *code;
    uint64_t *counters;
    bool is_threaded; /* then `lock` guards all that changes, and is never held over a sl_ call */
    bool tells_logs;
    bool is_over;
    bool assertion_failed;
    int64_t rounds_left;
    struct lane *loops;
    union object *objects;

    struct arena arena;
    void *free_blocks[SIZE_CLASSES];
    uint32_t used_classes; /* a bit for each of those that may be set */
    size_t frame_count;
    struct binding *newest_binding;
    size_t binding_count;

    struct log_line *lines;
    size_t line_count, line_capacity;
    struct lane **logs; /* the lanes that have lines */
    size_t log_count, log_capacity;

    /* Texts made at run time. They are kept for later runs, until there are many. */
    struct symbols symbols;
    struct memo *memos;
    struct symbol **numbered_texts; /* SMALL_NUMBERS for each operand that has one local */
    char *buffer;
    struct error_words error_words;

    char *file_error;
    pthread_mutex_t lock;
};

/* ---- run.c ---- */

void run_init(struct run *run, const struct code *code);
void run_free(struct run *run);
void run_prepare(struct run *run, const struct subject *subject, struct program *program,
                 bool real_threads);
/* Each ends the run at once. The caller must not hold the lock. */
__attribute__((noreturn, cold, format(printf, 3, 4))) void
run_fail(struct run *run, struct position at, const char *format, ...);
__attribute__((noreturn, cold)) void run_end_in_livelock(void);
/* For a status that is no error word, but shows that the step cannot be done. */
__attribute__((noreturn, cold)) void run_fail_with_status(const struct frame *frame,
                                                          const struct step *step, int status);

static inline void run_lock(struct run *run) {
    if (UNLIKELY(run->is_threaded))
        pthread_mutex_lock(&run->lock);
}

static inline void run_unlock(struct run *run) {
    if (UNLIKELY(run->is_threaded))
        pthread_mutex_unlock(&run->lock);
}

static inline void tally(uint64_t *counter, bool is_threaded) {
    if (UNLIKELY(is_threaded))
        __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED);
    else
        ++*counter;
}

/* Real threads may lose a count, which only puts the limit off. */
static inline void run_count_round(struct run *run) {
    int64_t left = __atomic_load_n(&run->rounds_left, __ATOMIC_RELAXED) - 1;
    __atomic_store_n(&run->rounds_left, left, __ATOMIC_RELAXED);
    if (UNLIKELY(left < 0))
        run_end_in_livelock();
}

static inline void take_arm(const struct frame *frame, const struct step *step, size_t arm) {
    tally(&frame->run->counters[step->first_arm + arm], frame->run->is_threaded);
}

/* Texts have well mixed hashes already, so this only has to keep their order. */
static inline uint64_t log_hash_with(uint64_t hash, const struct symbol *line) {
    return ((hash << 27 | hash >> 37) ^ line->hash) * 0x9e3779b97f4a7c15U;
}

static inline int jump_to(struct frame *frame, const struct step *step) {
    frame->next = step;
    return JUMPING;
}

static inline struct position step_position(const struct step *step) {
    return (struct position){step->place.line, step->column};
}

static inline struct symbol *run_error_word(const struct run *run, int status) {
    bool is_word = status >= FIRST_ERROR && status < FIRST_ERROR + (int)run->error_words.count;
    return is_word ? run->error_words.items[status - FIRST_ERROR] : NULL;
}

/* ---- frames.c ---- */

static inline uint8_t block_class_of(size_t size) {
    return (uint8_t)(64 - __builtin_clzll((size - 1) | 127));
}

struct frame *frame_for_main(struct run *run);
/* The frame of a coroutine that `starter` starts, to run on `lane`. */
struct frame *frame_start(struct frame *starter, const struct start *start, struct lane *lane);
void frame_release(void *frame);
/* The same for one that ends before `caller` goes on. It stays the caller's. */
struct frame *frame_call(struct frame *caller, const struct start *start, struct lane *lane);
/* Makes frame->list hold `size` bytes, and keeps the first `kept`. The caller holds the lock. */
void *frame_make_room(struct frame *frame, size_t size, size_t kept);
/* The body of every task and job. */
int frame_run(void *frame, sl_value *out);

/* ---- values.c ---- */

struct symbol *text_computed(struct frame *frame, const struct operand *operand);
struct value value_computed(struct frame *frame, const struct operand *operand);
/* After operand->use. */
struct meaning amount_computed(struct frame *frame, const struct operand *operand);
sl_duration duration_computed(struct frame *frame, const struct operand *operand);
int64_t number_computed(struct frame *frame, const struct operand *operand);
int error_of(struct frame *frame, const struct operand *operand);
__attribute__((noreturn, cold)) void fail_for_role(const struct frame *frame,
                                                   const struct operand *operand,
                                                   const struct symbol *name, unsigned roles);

/* Where the text is kept, if its only local is a small number, as in `job$i`. */
static ALWAYS_INLINE struct symbol **numbered_text(const struct frame *frame,
                                                   const struct operand *operand) {
    if (operand->only_local == SLOT_NONE)
        return NULL;
    const struct value *value = &frame->slots[operand->only_local].value;
    if (value->kind != VALUE_NUMBER || (uint64_t)value->number >= SMALL_NUMBERS)
        return NULL;
    return &frame->run->numbered_texts[operand->first_numbered + (size_t)value->number];
}

static ALWAYS_INLINE struct symbol *text_of(struct frame *frame, const struct operand *operand) {
    if (operand->form == FORM_CONSTANT)
        return operand->text;
    struct symbol **known = numbered_text(frame, operand);
    return LIKELY(known && *known) ? *known : text_computed(frame, operand);
}

static inline struct value value_of(struct frame *frame, const struct operand *operand) {
    return operand->form == FORM_CONSTANT ? operand->value : value_computed(frame, operand);
}

/* The usual cases, in which all is whole numbers already. */
static ALWAYS_INLINE bool number_at_once(const struct frame *frame, const struct operand *operand,
                                         int64_t *out) {
    if (operand->slot == SLOT_NONE) {
        *out = operand->meaning.low;
        return operand->meaning.kind == MEANING_NUMBER;
    }
    const struct value *left = &frame->slots[operand->slot].value;
    *out = left->number;
    if (left->kind != VALUE_NUMBER || operand->form == FORM_LOCAL)
        return left->kind == VALUE_NUMBER;
    const struct value *right = operand->right_slot == SLOT_NONE
                                    ? &operand->value
                                    : &frame->slots[operand->right_slot].value;
    return right->kind == VALUE_NUMBER && apply_sign(*out, operand->sign, right->number, out);
}

static ALWAYS_INLINE int64_t number_of(struct frame *frame, const struct operand *operand) {
    int64_t number = 0;
    return LIKELY(number_at_once(frame, operand, &number)) ? number
                                                           : number_computed(frame, operand);
}

static inline sl_duration pick_duration(const struct meaning *meaning) {
    return meaning->is_range ? sl_duration_between(meaning->low, meaning->high) : meaning->low;
}

static inline sl_duration duration_of(struct frame *frame, const struct operand *operand) {
    return operand->form == FORM_CONSTANT ? pick_duration(&operand->meaning)
                                          : duration_computed(frame, operand);
}

static inline const struct symbol *name_of(struct frame *frame, const struct operand *operand,
                                           unsigned roles) {
    const struct symbol *name = text_of(frame, operand);
    if (UNLIKELY(!(name->roles & roles)))
        fail_for_role(frame, operand, name, roles);
    return name;
}

static inline struct lane *loop_of(struct frame *frame, const struct operand *operand) {
    return &frame->run->loops[name_of(frame, operand, IS_LOOP)->loop];
}

/* Field by field: one wide load of two narrow stores would stall. */
static inline void set_local(struct frame *frame, uint32_t slot, struct value value) {
    frame->slots[slot].value.number = value.number;
    frame->slots[slot].value.kind = value.kind;
}

static inline void keep_number(struct frame *frame, uint32_t slot, int64_t number) {
    if (slot != SLOT_NONE)
        set_local(frame, slot, (struct value){.number = number, .kind = VALUE_NUMBER});
}

/* ---- names.c ---- */

/* Its future is still to be made. Its state is reported if that is. */
struct binding *binding_new(struct run *run, struct symbol *name, struct position at);
/* From now on `frame` and what it starts can use the name. */
void binding_publish(struct frame *frame, struct binding *binding, uint32_t slot);
sl_future *future_of(struct frame *frame, const struct operand *operand);
sl_future *declared_future_of(struct frame *frame, const struct operand *operand);
/* The futures that a step lists, in frame->list, with their number in frame->count. */
sl_future **futures_of(struct frame *frame, const struct step *step);

#endif
