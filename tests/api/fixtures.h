/* The cast of the API's tests. Every handle returned here is released when the run finishes. */
#ifndef SUBLOOP_TESTS_API_FIXTURES_H
#define SUBLOOP_TESTS_API_FIXTURES_H

#include "seam/compiler.h"
#include "support/backends.h"

/* A limit that only a wait which would never end can reach, and one for such a wait. */
#define AMPLE SL_SECONDS(3600)
#define BRIEF SL_MICROSECONDS(200)

/* Errors of the user's range. */
enum {
    BROKEN = 7,
    WORSE = 8
};

#define UNUSED __attribute__((unused))
#define TASK(name) static int name(UNUSED void *arg, UNUSED sl_value *out)
#define CALLBACK(name) static void name(UNUSED void *arg)
#define NAMED(text) (&(sl_task_options){.name = (text)})
#define FUTURES(...) ((sl_future *const[]){__VA_ARGS__})

sl_future *kept(sl_future *future);
sl_loop *new_loop(const char *name);
sl_future *new_future(void);
sl_future *new_future_of(sl_loop *loop);
sl_future *new_shared(void);
sl_lock *new_lock(void);
sl_semaphore *new_semaphore(size_t permits);
sl_event *new_event(void);
sl_condition *new_condition(void);
sl_queue *new_queue(size_t capacity);
sl_mutex *new_mutex(void);
sl_var *new_var(int64_t first);
/* A value whose destructor drops the token. */
sl_value owned(struct token *token);

sl_future *spawn(sl_task_fn fn, void *arg);
sl_future *submit(sl_loop *loop, sl_task_fn fn, void *arg);
sl_future *execute(sl_task_fn fn, void *arg);
sl_future *start_thread(sl_task_fn fn, void *arg);

/* Lets `count` iterations pass. */
void yield_times(unsigned count);
/* Enough iterations for all that is ready on this loop to run its course. */
void settle(void);
/* Returns once `loop` has run what was posted to it before. */
void round_trip(sl_loop *loop);
void stop_and_join(sl_loop *loop);
/* The running task files a request with itself. */
void cancel_self(void);

/* PENDING, or the status that the future has ended with. */
enum {
    PENDING = 1000
};
int state_of(sl_future *future);
/* Awaits a number. */
int64_t number_from(sl_future *future);
#define CHECK_DROPS(token, count) CHECK_EQUAL(atomic_load(&(token)->drops), count)

/* Tells "NAME" for SL_OK, else "NAME:cancelled", "NAME:7" and so on. Returns `status`. */
int tell_status(const char *name, int status);
void *word(const char *text);
/* These take a word(). */
void tell_word(void *text);
void tell_result(void *text, int status, sl_value value);
/* An sl_callback. */
void set_event(void *event);
/* A copy that lasts as long as the run, for an argument that outlives the main task. */
void *run_copy(const void *original, size_t size);

/* A task that goes through the fields that are set, in their order. */
struct worker {
    const char *name; /* it ends with tell_status, if it has one */
    sl_event *sets;
    unsigned yields;
    sl_duration sleeps;
    sl_event *waits_for;
    sl_future *awaits;

    unsigned cleanup_yields; /* if a wait was cancelled */
    bool swallows_cancel;    /* and goes on to the fields below */

    int64_t returns;
    struct token *returns_token;
    int fails;

    struct token *token; /* of the argument itself */
};

/* The argument of work(), for drop_worker(). */
#define WORKER(...) new_worker(&(struct worker){__VA_ARGS__})
struct worker *new_worker(const struct worker *plan);
int work(void *worker, sl_value *out);
void drop_worker(void *worker);
/* Its name and its destructor. */
const sl_task_options *options_of(const struct worker *worker);

#define SPAWN(...) spawn(work, WORKER(__VA_ARGS__))
#define SUBMIT(loop, ...) submit(loop, work, WORKER(__VA_ARGS__))
#define RUN_ON(loop, out, ...) run_worker_on(loop, WORKER(__VA_ARGS__), out)
#define GROUP_SPAWN(group, ...) spawn_worker_in(group, WORKER(__VA_ARGS__))
#define WAIT_FOR(limit, out, ...) wait_for_worker(WORKER(__VA_ARGS__), limit, out)
int run_worker_on(sl_loop *loop, struct worker *worker, sl_value *out);
int spawn_worker_in(sl_group *group, struct worker *worker);
int wait_for_worker(struct worker *worker, sl_duration limit, sl_value *out);

/* Holds a thread until open_gate. reach_gate blocks until that thread is there. */
struct gate {
    sl_future *reached, *opened;
};
struct gate *new_gate(void);
int block_at_gate(void *gate, sl_value *out);
void reach_gate(struct gate *gate);
void open_gate(void *gate);
/* Blocks `loop` in a callback, so that what is posted next arrives in one batch. */
struct gate *hold_loop(sl_loop *loop);

#endif
