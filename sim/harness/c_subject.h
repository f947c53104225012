/* A C test as a subject: each run is its set-up, its main task and its tear-down. */
#ifndef SUBLOOP_HARNESS_C_SUBJECT_H
#define SUBLOOP_HARNESS_C_SUBJECT_H

#include <subloop/test.h>

#include "harness/marks.h"
#include "harness/places.h"
#include "harness/run_log.h"
#include "trial/subject.h"

struct c_subject {
    struct subject subject;
    const sl_test *test;
    struct marks *marks;
    bool too_many_marks;
    sl_observer observer;
    bool explaining; /* this run is for people to read, so slow work pays */
    struct places places;

    /* Of the latest run. */
    void *state;
    bool is_set_up;
    struct run_log log;
    struct sim_ending ending;
};

/* Borrows `test` and `name`. The subject must not move. */
void c_subject_init(struct c_subject *self, const sl_test *test, const char *name);
void c_subject_destroy(struct c_subject *self);

/* For campaign_hooks. */
void c_subject_explaining_begins(struct subject *subject);
void c_subject_explaining_ends(struct subject *subject, struct trace *trace);

static inline struct c_subject *c_subject_of(struct subject *subject) {
    return CONTAINER_OF(subject, struct c_subject, subject);
}

#endif
