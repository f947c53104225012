/* A process that makes runs, as its parent sees it. */
#ifndef SUBLOOP_CAMPAIGN_CHILD_H
#define SUBLOOP_CAMPAIGN_CHILD_H

#include <sys/types.h>

#include "campaign/runner.h"

/* How long a parent waits before it looks at its children's pulses again. */
#define CHILD_POLL_MS 50

struct child {
    pid_t pid; /* 0 if there is none */
    int socket;
    struct pulse *pulse;
    struct frames received;

    uint64_t watched_run, watched_steps;
    sl_time watched_at;
    sl_duration stalled;
};

struct child_plan {
    /* Works with the child's own copy of the runner. What it leaves in the frames is sent. */
    void (*body)(struct runner *runner, int socket, const void *arg);
    const void *arg;
    bool counts; /* false if it only shrinks or explains: its output is then thrown away */
};

/* Returns NULL, or a message to be freed. */
char *child_start(struct child *child, struct runner *runner, const struct child_plan *plan);
/* Call it now and then: it ends a run that has made no step for that long. */
void child_watch(struct child *child, sl_duration patience);
/* Once its socket has ended: waits for it, and returns its status as waitpid gives it. */
int child_reap(struct child *child);
/* Tells it that nothing more will be asked. */
void child_dismiss(struct child *child);
/* Then lets it end by itself, unless its run lasts, and throws away what it sent. */
void child_end(struct child *child);

/* For a child that ended without a word. If users' code did that, fills in `death`, whose words are
 * to be freed, and returns NULL. Otherwise returns a message to be freed. */
char *child_explain_silence(const struct runner *runner, const struct pulse *last_pulse, int status,
                            struct death *death);

#endif
