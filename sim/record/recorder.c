/* A backend that wraps real threads. Each operation is logged inside its bracket, so the log has
 * the order in which every object saw its operations. */
#include "record/recorder.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "record/entries.h"
#include "seam/net.h"
#include "util/memory.h"

#define REFUSAL(cause) "the run cannot be recorded: " cause

/* A step is given a time of its own only after this much real time, which keeps files small. */
#define TIME_GRAIN_NS 50000

struct session {
    struct backend backend;
    struct net_backend net;
    double time_grain;

    pthread_mutex_t lock; /* guards the rest; taken inside brackets, and never around one */
    struct recording *recording;
    const char *refusal;
    uint64_t logged;
    sl_time time; /* of the latest entry */
    int halt_status;
    uint32_t halter;
};

static const struct backend *const real = &sl_seam_real_threads;

static _Thread_local struct {
    uint32_t index;
    bool is_charging; /* the work that an sl_charge stands for may still be going on */
} self;

static struct session *session_of(const struct backend *backend) {
    return CONTAINER_OF(backend, struct session, backend);
}

static void refuse(const struct backend *backend, const char *refusal) {
    struct session *session = session_of(backend);
    pthread_mutex_lock(&session->lock);
    if (!session->refusal)
        session->refusal = refusal;
    pthread_mutex_unlock(&session->lock);
}

/* Returns the time, which is read under the lock so that it never goes back in the log. */
static sl_time log_entry(struct thread *thread, enum entry_kind kind, struct move move,
                         bool needs_time) {
    struct session *session = session_of(thread->backend);
    int error_number = errno;
    pthread_mutex_lock(&session->lock);
    sl_time now = real->now(thread);
    if (needs_time || (double)(now - session->time) >= session->time_grain)
        session->time = now;
    if (!session->refusal && ++session->logged > RECORDING_MAX_ENTRIES)
        session->refusal = REFUSAL("it made more than 5,000,000 steps and clock reads");
    if (!session->refusal)
        recording_append(session->recording, (struct entry){.time = session->time,
                                                            .move = move,
                                                            .kind = kind,
                                                            .thread = self.index});
    pthread_mutex_unlock(&session->lock);
    errno = error_number;
    return now;
}

/* The real work may stand on either side of its sl_charge, so it ends at the next call here. */
static void end_charge(struct thread *thread) {
    if (self.is_charging)
        log_entry(thread, ENTRY_BUSY, (struct move){0}, false);
    self.is_charging = false;
}

static void begin(struct thread *thread, struct shared *object, enum op op) {
    end_charge(thread);
    real->begin(thread, object, op);
    log_entry(thread, ENTRY_MOVE, move_of_op(op), false);
}

static bool begin_when_open(struct thread *thread, struct shared *object, enum op op,
                            sl_time deadline) {
    end_charge(thread);
    bool is_open = real->begin_when_open(thread, object, op, deadline);
    /* An idle loop may wake early, to trim its stacks. */
    while (!is_open && deadline && !thread->io && real->now(thread) < deadline)
        is_open = real->begin_when_open(thread, object, op, deadline);
    /* Giving up has a place in the order only where the object is seen to be closed. */
    if (!is_open) {
        real->begin(thread, object, op);
        is_open = shared_is_open(object);
    }
    log_entry(thread, is_open ? ENTRY_MOVE : ENTRY_MISS, move_of_op(op), !is_open && deadline);
    if (!is_open)
        real->end(thread, object);
    return is_open;
}

static sl_time now(struct thread *thread) {
    end_charge(thread);
    return log_entry(thread, ENTRY_CLOCK, (struct move){0}, true);
}

static void busy(struct thread *thread, sl_duration duration, bool modelled) {
    end_charge(thread);
    real->busy(thread, duration, modelled);
    self.is_charging = modelled;
    if (!modelled)
        log_entry(thread, ENTRY_BUSY, (struct move){.value = duration}, true);
}

static int64_t choose(struct thread *thread, const struct choice *choice) {
    int64_t answer = real->choose(thread, choice);
    if (choice->kind == CHOICE_FAULT)
        return answer;
    end_charge(thread);
    log_entry(thread, ENTRY_MOVE, move_of_choice(choice->kind, answer), false);
    return answer;
}

/* Other threads go on until they notice, so the halt is logged last of all. */
static void halt(struct thread *thread, int status) {
    struct session *session = session_of(thread->backend);
    end_charge(thread);
    pthread_mutex_lock(&session->lock);
    if (session->halt_status == SL_OK) {
        session->halt_status = status;
        session->halter = self.index;
    }
    status = session->halt_status;
    pthread_mutex_unlock(&session->lock);
    real->halt(thread, status);
}

struct birth {
    struct thread_plan plan;
    uint32_t index;
};

static void thread_body(struct thread *thread, void *arg) {
    struct birth birth = *(struct birth *)arg;
    free(arg);
    self.index = birth.index;
    birth.plan.body(thread, birth.plan.arg);
}

static int start_thread(struct thread *creator, const struct thread_plan *plan) {
    struct session *session = session_of(creator->backend);
    struct birth *birth = must_alloc(1, sizeof *birth);
    birth->plan = *plan;
    end_charge(creator);
    pthread_mutex_lock(&session->lock);
    if (!session->refusal && roster_count(&session->recording->roster) == SIM_MAX_THREADS)
        session->refusal = REFUSAL("it started more than 10,000 threads");
    if (!session->refusal)
        birth->index = recording_add_thread(session->recording, plan->name, self.index);
    pthread_mutex_unlock(&session->lock);

    int status = real->start_thread(
        creator, &(struct thread_plan){plan->id, plan->name, thread_body, birth});
    if (status != SL_OK) {
        free(birth);
        refuse(creator->backend, REFUSAL("the system could not start one of its threads"));
    }
    return status;
}

static struct thread *adopt(const struct backend *backend, const struct thread *main) {
    refuse(backend, REFUSAL("it was called from a thread that Subloop did not start"));
    return real->adopt(backend, main);
}

/* All I/O starts with one of these five. */

static const struct net_backend *real_sockets(const struct thread *thread) {
    refuse(thread->backend, REFUSAL("it used real sockets or looked up a name"));
    return real->net;
}

static int open_lookup(struct thread *thread, struct channel *channel, const char *name) {
    return real_sockets(thread)->open_lookup(thread, channel, name);
}

static int open_listener(struct thread *thread, struct channel *channel) {
    return real_sockets(thread)->open_listener(thread, channel);
}

static int open_connection(struct thread *thread, struct channel *channel) {
    return real_sockets(thread)->open_connection(thread, channel);
}

static int poll_descriptors(struct thread *thread, struct channel *channel,
                            struct pollfd *descriptors, size_t count) {
    refuse(thread->backend, REFUSAL("it waited on a file descriptor"));
    return real->net->poll(thread, channel, descriptors, count);
}

static int stop_on_interrupt(struct thread *thread) {
    refuse(thread->backend, REFUSAL("it listened for Ctrl-C"));
    return real->net->stop_on_interrupt(thread);
}

static void wrap_real_threads(struct session *session) {
    session->backend = *real;
    session->backend.begin = begin;
    session->backend.begin_when_open = begin_when_open;
    session->backend.now = now;
    session->backend.busy = busy;
    session->backend.choose = choose;
    session->backend.start_thread = start_thread;
    session->backend.adopt = adopt;
    session->backend.halt = halt;
    session->backend.orders_counts = true;
    session->backend.net = &session->net;
    session->net = *real->net;
    session->net.open_lookup = open_lookup;
    session->net.open_listener = open_listener;
    session->net.open_connection = open_connection;
    session->net.poll = poll_descriptors;
    session->net.stop_on_interrupt = stop_on_interrupt;
}

int recorder_run(void *recorder, const struct program *program) {
    double time_scale = program->options.time_scale > 0 ? program->options.time_scale : 1;
    struct session session = {.time_grain = TIME_GRAIN_NS / time_scale,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .recording = recording_new(time_scale)};
    wrap_real_threads(&session);
    int status = sl_seam_run_on_threads(program, &session.backend);
    pthread_mutex_destroy(&session.lock);

    if (session.halt_status != SL_OK)
        recording_append(
            session.recording,
            (struct entry){.time = session.time, .kind = ENTRY_HALT, .thread = session.halter});
    if (!session.logged && !session.refusal)
        session.refusal = REFUSAL("it could not begin");
    if (session.refusal) {
        recording_free(session.recording);
        session.recording = NULL;
    }
    *(struct recorder *)recorder = (struct recorder){session.recording, session.refusal};
    return status;
}
