/* Which operations depend on their order. */
#ifndef SUBLOOP_SEARCH_ACCESS_H
#define SUBLOOP_SEARCH_ACCESS_H

#include "virtual/simulator.h"

enum access {
    ACCESS_WRITE,
    ACCESS_READ,
    ACCESS_COUNT /* changes the object, but commutes with its like */
};

static inline enum access access_of(enum op op) {
    const uint32_t reads =
        1U << OP_FUTURE_READ | 1U << OP_FUTURE_WAIT | 1U << OP_VAR_READ | 1U << OP_JOIN;
    const uint32_t counts = 1U << OP_SPAWN | 1U << OP_EXIT;
    if (reads >> op & 1)
        return ACCESS_READ;
    return counts >> op & 1 ? ACCESS_COUNT : ACCESS_WRITE;
}

/* Of two accesses to one object. */
static inline bool accesses_conflict(enum access one, enum access other) {
    return one != other || one == ACCESS_WRITE;
}

/* Of the pending operations of two threads. */
static inline bool threads_conflict(const struct sim_thread *one, const struct sim_thread *other) {
    return one->object == other->object &&
           accesses_conflict(access_of(one->op), access_of(other->op));
}

#endif
