#include "api/fixtures.h"

struct started_worker {
    struct worker worker;
    sl_task_options options;
};

struct worker *new_worker(const struct worker *plan) {
    struct started_worker started = {*plan, {.name = plan->name, .drop_arg = drop_worker}};
    started.worker.token = new_token();
    return run_copy(&started, sizeof started);
}

const sl_task_options *options_of(const struct worker *worker) {
    return &((const struct started_worker *)worker)->options;
}

void drop_worker(void *worker) {
    drop_token(((struct worker *)worker)->token);
}

static int wait_as_planned(const struct worker *worker) {
    int status = SL_OK;
    for (unsigned i = 0; i < worker->yields && status == SL_OK; i++)
        status = sl_yield();
    if (worker->sleeps && status == SL_OK)
        status = sl_sleep(worker->sleeps);
    if (worker->waits_for && status == SL_OK)
        status = sl_event_wait(worker->waits_for);
    if (worker->awaits && status == SL_OK)
        status = sl_await(worker->awaits, NULL);
    return status;
}

int work(void *worker, sl_value *out) {
    const struct worker *plan = worker;
    CHECK_DROPS(plan->token, 0);
    if (plan->sets)
        set_event(plan->sets);

    int status = wait_as_planned(plan);
    if (status == SL_ECANCELED) {
        for (unsigned i = 0; i < plan->cleanup_yields; i++)
            if (sl_yield() != SL_OK)
                tell("%s:interrupted", plan->name);
        if (plan->swallows_cancel)
            status = SL_OK;
    }
    if (status == SL_OK) {
        *out = plan->returns_token ? owned(plan->returns_token) : sl_number(plan->returns);
        status = plan->fails;
    }
    return plan->name ? tell_status(plan->name, status) : status;
}

int run_worker_on(sl_loop *loop, struct worker *worker, sl_value *out) {
    return sl_run_on_with(loop, work, worker, options_of(worker), out);
}

int spawn_worker_in(sl_group *group, struct worker *worker) {
    return sl_group_spawn(group, work, worker, options_of(worker), NULL);
}

int wait_for_worker(struct worker *worker, sl_duration limit, sl_value *out) {
    return sl_wait_for_task(work, worker, options_of(worker), limit, out);
}
