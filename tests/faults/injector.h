/* Counts what the project takes from the system, and refuses it on request. */
#ifndef SUBLOOP_TESTS_FAULTS_INJECTOR_H
#define SUBLOOP_TESTS_FAULTS_INJECTOR_H

#include <stdbool.h>

enum resource {
    MEMORY,
    STACKS, /* mapping them, and guarding each */
    THREADS,
    DESCRIPTORS,
    RESOURCES
};

struct fault {
    enum resource resource;
    long nth;   /* from 1; 0 refuses nothing */
    bool lasts; /* later requests are refused too. For descriptors they always are */
};

struct usage {
    long requests[RESOURCES]; /* but for descriptors */
    long held[RESOURCES];     /* taken and not given back; for stacks, in bytes */
};

void injector_start(struct fault planned);
struct usage injector_stop(void);

#endif
