/* Runs on real threads, or with -DSIMULATED in the simulator. It is valid C and C++. */
#include <stdio.h>
#include <subloop.h>
#ifdef SIMULATED
#include <subloop/sim.h>
#endif

/* The libraries use these names inside. They must not clash. */
extern int heap_walk, trace_new;
int heap_walk = 40, trace_new = 2;

static int add(void *arg, sl_value *out) {
    (void)arg;
    *out = sl_number(heap_walk + trace_new);
    return sl_sleep(SL_MILLISECONDS(1));
}

static int ask_sub_loop(void *arg, sl_value *out) {
    (void)out;
    sl_loop *sub = NULL;
    sl_value sum = sl_number(0);
    int status = sl_loop_start("sub", &sub);
    if (status == SL_OK)
        status = sl_run_on(sub, add, arg, &sum);
    printf("sum %d\n", (int)sum.number);
    return status;
}

int main(void) {
#ifdef SIMULATED
    return sl_sim_run(ask_sub_loop, NULL, NULL, 1) != SL_OK;
#else
    return sl_run(ask_sub_loop, NULL, NULL) != SL_OK;
#endif
}
