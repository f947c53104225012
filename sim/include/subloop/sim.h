/* The simulator: the API of subloop.h on a virtual clock, with threads that run one at a time. */
#ifndef SUBLOOP_SIM_H
#define SUBLOOP_SIM_H

#include <subloop.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Outside any run. sl_run under the simulator; it may also return SL_EDEADLOCK or SL_ELIVELOCK.
 * One seed always gives one run. Seed 0 changes thread only when it must. */
SL_API SL_MUST_CHECK int sl_sim_run(sl_task_fn main_task, void *arg, const sl_run_options *options,
                                    uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif
