/* The problem. Three tasks each give a reply of 1 s a limit of 1.5 s, while a fourth computes for
 * 3 s on the same loop. The two whose limit was running by then time out, though nothing that they
 * waited for was slow. sub_loop.c has the cure. */
#include "experiment.h"

static int slow_reply(void *arg, sl_value *out) {
    (void)arg, (void)out;
    return sl_sleep(SL_SECONDS(1));
}

static int waiting_task(void *name, sl_value *out) {
    say(name, "start");
    int status = sl_wait_for_task(slow_reply, NULL, NULL, SL_MILLISECONDS(1500), out);
    if (status != SL_OK && status != SL_ETIMEOUT)
        return status;
    say(name, status == SL_OK ? "end" : "timeout");
    return SL_OK;
}

static int long_calc(void *name, sl_value *out) {
    (void)out;
    say(name, "start");
    sl_busy(SL_SECONDS(3)); /* holds the loop, as parsing would */
    say(name, "end");
    return SL_OK;
}

static int main_task(void *arg, sl_value *out) {
    static struct {
        sl_task_fn fn;
        char name[16];
    } tasks[] = {{waiting_task, "waiting task 0"},
                 {waiting_task, "waiting task 1"},
                 {long_calc, "long calc"},
                 {waiting_task, "waiting task 2"}};
    (void)arg, (void)out;

    int status = SL_OK;
    sl_group group;
    sl_group_enter(&group);
    for (size_t i = 0; i < sizeof tasks / sizeof tasks[0] && status == SL_OK; i++)
        status = sl_group_spawn(&group, tasks[i].fn, tasks[i].name, NULL, NULL);
    return sl_group_exit(&group, status);
}

int main(int argc, char **argv) {
    return run_experiment(main_task, argc, argv);
}
