/* The cure for one_loop.c. The waiting tasks move to a sub-loop on its own thread, so all three get
 * their reply after 3 s, inside their limit of 5 s, while the main loop computes until 8 s. */
#include "experiment.h"

enum {
    WAITING_TASKS = 3
};

static int slow_reply(void *arg, sl_value *out) {
    (void)arg, (void)out;
    return sl_sleep(SL_SECONDS(3));
}

static int waiting_task(void *name, sl_value *out) {
    say(name, "start");
    int status = sl_wait_for_task(slow_reply, NULL, NULL, SL_SECONDS(5), out);
    say(name, status == SL_OK ? "end" : sl_error_name(status));
    return status;
}

static int main_task(void *arg, sl_value *out) {
    static char names[WAITING_TASKS][16] = {"waiting task 0", "waiting task 1", "waiting task 2"};
    sl_future *jobs[WAITING_TASKS] = {NULL};
    sl_loop *sub;
    (void)arg, (void)out;

    int status = sl_loop_start("sub", &sub);
    for (size_t i = 0; i < WAITING_TASKS && status == SL_OK; i++)
        status = sl_submit(sub, waiting_task, names[i], NULL, &jobs[i]);
    if (status == SL_OK) {
        say("long calc", "start");
        sl_busy(SL_SECONDS(8)); /* holds the main loop only */
        say("long calc", "end");
        status = sl_gather(jobs, WAITING_TASKS, NULL);
    }
    for (size_t i = 0; i < WAITING_TASKS; i++)
        sl_future_release(jobs[i]);
    return status;
}

int main(int argc, char **argv) {
    return run_experiment(main_task, argc, argv);
}
