/* What the benchmark programs share. Each workload prints lines of "name value unit". */
#ifndef SUBLOOP_BENCH_MEASURE_H
#define SUBLOOP_BENCH_MEASURE_H

#include <stdio.h>
#include <stdlib.h>
#include <subloop.h>
#include <time.h>

/* A figure from work that went wrong would mean nothing. */
#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define REQUIRE_OK(call) require((call) == SL_OK, #call, __LINE__)

static inline void require(bool holds, const char *text, int line) {
    if (holds)
        return;
    fprintf(stderr, "benchmark failed at line %d: %s\n", line, text);
    exit(1);
}

static inline double wall_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline void *as_arg(int64_t number) {
    return sl_number(number).pointer;
}

static inline int64_t from_arg(void *arg) {
    return sl_pointer(arg).number;
}

#endif
