/* A channel that tasks wait on: a socket, or for the length of one call a look-up or a poll. */
#ifndef SUBLOOP_NET_SOCKET_H
#define SUBLOOP_NET_SOCKET_H

#include "core/task.h"
#include "seam/net.h"

enum socket_role {
    ROLE_CONNECTION,
    ROLE_LISTENER,
    ROLE_PRIVATE /* never handed to the user */
};

struct sl_socket {
    struct resource resource; /* a plain block once it is closed */
    struct runtime *runtime;
    _Atomic(sl_loop *) loop; /* NULL while detached */
    struct channel channel;
    struct link turns[IO_DIRECTIONS]; /* only the first of each talks to the backend */
    enum socket_role role;
    unsigned streak; /* calls to the backend since a task last had to wait */
    int broken;      /* why the connection failed, which the system tells only once */
    bool shut_down, closed;

    _Atomic bool released; /* the user has given up the handle */
    bool resets;
    struct job closing; /* carries a close from another thread */
};

/* One task's call on a socket. It lives on that task's stack. */
struct turn {
    struct wait wait;
    struct link link;
    struct task *task;
    sl_socket *socket;
    enum io_direction direction;
};

/* Of this thread's loop, with its channel not yet open. NULL without memory. */
sl_socket *socket_new(struct thread *thread, enum socket_role role);
/* On its loop, or on any thread if it is detached. The last turn to end frees it. */
void socket_destroy(struct thread *thread, sl_socket *socket);

static inline bool socket_is_valid(const sl_socket *socket) {
    return socket && socket->resource.block.kind == BLOCK_RESOURCE;
}

/* Checks that this thread may use a user's handle, and attaches it here if it is detached. */
int socket_claim(struct thread *thread, sl_socket *socket);
/* Has the task that waits for `direction`, if any, try again. */
void socket_wake(sl_socket *socket, enum io_direction direction);

/* Each of these three may suspend. SL_OK means that it is time to try the backend. */
/* Waits for the calls that came earlier. turn_end is owed whatever it returns. */
int turn_begin(struct thread *thread, struct turn *turn, sl_socket *socket,
               enum io_direction direction);
/* After the backend has given SL_EAGAIN. */
int turn_await(struct thread *thread, struct turn *turn);
/* After it has made progress. */
int turn_pace(struct turn *turn);
/* The socket may be gone after this. Returns `status`. */
int turn_end(struct thread *thread, struct turn *turn, int status);

/* Finds the calling task, and delivers a cancel that is pending. */
static inline int task_enter_checked(struct thread **thread) {
    int status = task_enter(thread);
    return status == SL_OK ? task_checkpoint(*thread, (*thread)->task) : status;
}

/* Finds the calling thread, which must be a loop's. */
static inline int loop_enter(struct thread **thread) {
    *thread = sl_seam_current;
    if (!*thread)
        return SL_ENORUN;
    return (*thread)->loop ? SL_OK : SL_EWRONGLOOP;
}

static inline void emit_access(struct thread *thread, const sl_socket *socket, const char *verb,
                               size_t count, int status) {
    EMIT(thread, SL_TRACE_ACCESSED, .object = socket->channel.id, .text = verb,
         .number = (int64_t)count, .status = status);
}

#endif
