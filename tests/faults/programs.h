/* Small programs that between them use the whole API as a careful user would: each passes the first
 * error up, and releases what it holds. With nothing refused, each returns SL_OK. */
#ifndef SUBLOOP_TESTS_FAULTS_PROGRAMS_H
#define SUBLOOP_TESTS_FAULTS_PROGRAMS_H

#include <subloop.h>

/* The main task's argument: handles that release_belongings gives up as on_finish. */
struct belongings {
    sl_future *futures[48];
    size_t future_count;
    sl_loop *sub;
    sl_lock *lock;
    sl_semaphore *semaphore;
    sl_event *event;
    sl_condition *condition;
    sl_queue *queue;
    sl_mutex *mutex;
    sl_var *var;
};

void release_belongings(void *belongings);

int use_tasks_and_timers(void *arg, sl_value *out);
int use_scopes(void *arg, sl_value *out);
int use_waits(void *arg, sl_value *out);
int use_other_loops(void *arg, sl_value *out);
int use_threads(void *arg, sl_value *out);
int use_sync_objects(void *arg, sl_value *out);
int use_sockets(void *arg, sl_value *out);

#endif
