/* What one_loop.c and sub_loop.c share: a log with times, and the choice of backend. */
#ifndef SUBLOOP_EXAMPLES_EXPERIMENT_H
#define SUBLOOP_EXAMPLES_EXPERIMENT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subloop.h>
#include <subloop/sim.h>

static inline void say(const char *who, const char *what) {
    printf("%4.1fs  %-4s  %s %s\n", (double)sl_now() / SL_SECONDS(1), sl_thread_name(), who, what);
    fflush(stdout);
}

/* Simulates `main_task`. With --threads it runs on real threads, and a time scale of 0.1 after
 * that makes every duration a tenth as long. Returns the exit status. */
static inline int run_experiment(sl_task_fn main_task, int argc, char **argv) {
    char *rest = NULL;
    bool threads = argc > 1 && strcmp(argv[1], "--threads") == 0;
    const sl_run_options options = {.time_scale = argc == 3 ? strtod(argv[2], &rest) : 1};
    if (argc > (threads ? 3 : 1) || (rest && *rest) || !(options.time_scale > 0)) {
        fprintf(stderr, "Usage: %s [--threads [TIME_SCALE]]\n", argv[0]);
        return 2;
    }
    int status = threads ? sl_run(main_task, NULL, &options) : sl_sim_run(main_task, NULL, NULL, 0);
    if (status != SL_OK)
        fprintf(stderr, "%s: %s\n", argv[0], sl_error_text(status));
    return status != SL_OK;
}

#endif
