/* The life of real threads, from sl_run to the last join. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "io/poller.h"
#include "seam/random.h"
#include "threads/real.h"

static void prepare(struct real_thread *thread, struct real_run *run, sl_id id) {
    thread->run = run;
    heap_cache_init(&thread->heap, &run->heap);
    thread->base.heap = &thread->heap;
    thread->base.stacks = &thread->stacks;
    thread->base.pace = &thread->pace;
    thread->random = hash_word((uint64_t)run->start_ns ^ (uintptr_t)run, id);
}

void real_abandon(struct real_thread *self) {
    fiber_switch(self->base.fiber, &self->os_fiber, SWITCH_LAST);
}

static void body(struct fiber *from, struct fiber *home) {
    fiber_entered(from, home);
    struct real_thread *self = CONTAINER_OF(home, struct real_thread, base.home);
    sl_seam_thread_main(&self->base);
    self->finished = true;
    fiber_switch(home, &self->os_fiber, SWITCH_LAST);
}

static int take_home_stack(struct real_thread *thread) {
    struct stack *stack = NULL;
    int status = stack_take(&thread->stacks, STACK_CLASS_OF_THREADS, &stack);
    if (status == SL_OK)
        fiber_prepare(&thread->base.home, stack, body);
    return status;
}

static void run_body(struct real_thread *self) {
    self->base.error_number = &errno;
    /* A backend that wraps this one sees every step, and so must a halt that comes meanwhile. */
    if (self->base.backend == &sl_seam_real_threads)
        atomic_store(&self->pace.unwatched_until, UINT64_MAX);
    if (atomic_load(&self->run->halted))
        atomic_store(&self->pace.unwatched_until, 0);
    sl_seam_current = &self->base;
    fiber_switch(&self->os_fiber, &self->base.home, SWITCH_PLAIN);
    sl_seam_current = NULL;
    if (self->finished)
        stack_give(&self->stacks, self->base.home.stack);
}

static void join_and_free(struct real_thread *thread) {
    if (!thread)
        return;
    uv_thread_join(&thread->handle);
    free(thread);
}

static void thread_main(void *arg) {
    struct real_thread *self = arg;
    struct real_run *run = self->run;
    struct real_thread *earlier = NULL;
    run_body(self);
    /* An abandoned thread keeps its stacks, which the end of the run still reads. */
    if (self->finished) {
        sl_seam_stacks_unmap(&self->stacks);
        heap_cache_flush(&self->heap);
        if (run->detects_deadlock)
            real_count_stuck(run);
    }
    pthread_mutex_lock(&run->lock);
    if (self->finished) {
        list_remove(&self->in_run);
        earlier = run->unjoined;
        run->unjoined = self;
    }
    if (--run->running == 0)
        pthread_cond_signal(&run->all_left);
    pthread_mutex_unlock(&run->lock);
    parker_outlast_wakers(&self->parker);
    join_and_free(earlier);
}

static int launch(struct real_run *run, struct real_thread *thread) {
    pthread_mutex_lock(&run->lock);
    atomic_fetch_add(&run->movers, 1);
    bool started = uv_thread_create(&thread->handle, thread_main, thread) == 0;
    if (started) {
        list_append(&run->threads, &thread->in_run);
        run->running++;
    } else {
        atomic_fetch_sub(&run->movers, 1);
    }
    pthread_mutex_unlock(&run->lock);
    return started ? SL_OK : SL_ENOTHREAD;
}

static int start_thread(struct thread *creator, const struct thread_plan *plan) {
    struct real_run *run = real_thread_of(creator)->run;
    size_t name_size = strlen(plan->name) + 1;
    struct real_thread *thread = calloc(1, sizeof *thread + name_size);
    if (!thread)
        return SL_ENOMEM;
    prepare(thread, run, plan->id);
    sl_seam_thread_init(&thread->base, creator, plan);
    thread->base.name = memcpy(thread + 1, plan->name, name_size);
    int status = take_home_stack(thread);
    if (status == SL_OK)
        status = launch(run, thread);
    if (status != SL_OK) {
        sl_seam_stacks_unmap(&thread->stacks);
        free(thread);
    }
    return status;
}

/* Nothing tells us when such a thread ends, so its record lives in the thread and owns nothing. */
static struct thread *adopt(const struct backend *backend, const struct thread *main) {
    static _Thread_local struct real_thread guest;
    static _Atomic uint64_t guests;
    struct real_run *run = real_thread_of(main)->run;
    if (!guest.is_guest) {
        const struct thread_plan plan = {.id = hash_word(0, atomic_fetch_add(&guests, 1))};
        sl_seam_thread_init(&guest.base, &(struct thread){0}, &plan);
        guest.base.name = "";
        guest.is_guest = true;
    }
    prepare(&guest, run, guest.base.last_id);
    guest.heap.keeps_blocks = false;
    guest.base.backend = backend;
    guest.base.runtime = main->runtime;
    guest.base.hooks = main->hooks;
    return &guest.base;
}

void real_halt_all(struct real_run *run, int status) {
    int running = SL_OK;
    if (!atomic_compare_exchange_strong(&run->halted, &running, status))
        return;
    pthread_mutex_lock(&run->lock);
    LIST_EACH (link, &run->threads) {
        struct real_thread *thread = CONTAINER_OF(link, struct real_thread, in_run);
        atomic_store(&thread->pace.unwatched_until, 0);
        parker_interrupt(&thread->parker);
    }
    pthread_mutex_unlock(&run->lock);
}

static void halt(struct thread *thread, int status) {
    real_halt_all(real_thread_of(thread)->run, status);
    real_abandon(real_thread_of(thread));
}

static int64_t choose(struct thread *thread, const struct choice *choice) {
    if (choice->kind == CHOICE_FAULT)
        return 0;
    return random_between(&real_thread_of(thread)->random, choice->low, choice->high);
}

const struct backend sl_seam_real_threads = {
    .begin = real_begin,
    .begin_when_open = real_begin_when_open,
    .end = real_end,
    .begin_at_finish = real_lock,
    .now = real_now,
    .stamp = real_now,
    .busy = real_busy,
    .choose = choose,
    .start_thread = start_thread,
    .adopt = adopt,
    .halt = halt,
    .collect_io = poller_collect,
    .close_io = real_close_io,
    .net = &real_network,
};

static int finish(struct real_run *run, struct real_thread *main) {
    pthread_mutex_lock(&run->lock);
    while (run->running)
        pthread_cond_wait(&run->all_left, &run->lock);
    pthread_mutex_unlock(&run->lock);
    join_and_free(run->unjoined);

    LIST_EACH (link, &run->threads) {
        struct real_thread *thread = CONTAINER_OF(link, struct real_thread, in_run);
        if (!thread->finished)
            sl_seam_report_stuck(&thread->base);
        if (thread->base.io)
            real_close_io(&thread->base);
    }
    int status = sl_seam_close(&main->base, atomic_load(&run->halted));

    list_remove(&main->in_run);
    for (struct link *link = run->threads.next; link != &run->threads;) {
        struct real_thread *thread = CONTAINER_OF(link, struct real_thread, in_run);
        link = link->next;
        sl_seam_stacks_unmap(&thread->stacks);
        join_and_free(thread);
    }
    return status;
}

static bool has_several_cores(void) {
    cpu_set_t cores;
    /* It fails only if there are more cores than a cpu_set_t holds. */
    return sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) > 1;
}

int sl_seam_run_on_threads(const struct program *program, const struct backend *backend) {
    double time_scale = program->options.time_scale;
    if (sl_seam_current || !(time_scale >= 0 && time_scale < (double)INT64_MAX))
        return program_refuse(program, sl_seam_current ? SL_ESTATE : SL_EINVAL);
    struct real_run run = {
        .start_ns = monotonic_ns(),
        .time_scale = time_scale == 1 ? 0 : time_scale,
        .may_spin = has_several_cores(),
        .detects_deadlock = program->options.detect_deadlock,
        .movers = 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .all_left = PTHREAD_COND_INITIALIZER,
    };
    struct real_thread main = {.base.backend = backend};
    sl_seam_heap_init(&run.heap, true);
    prepare(&main, &run, 0);
    list_init(&run.threads);
    list_append(&run.threads, &main.in_run);

    int status = take_home_stack(&main);
    status =
        status == SL_OK ? sl_seam_open(&main.base, program, 0) : program_refuse(program, status);
    if (status == SL_OK) {
        run_body(&main);
        status = finish(&run, &main);
    }
    if (main.old_timer_slack > 0)
        prctl(PR_SET_TIMERSLACK, (unsigned long)main.old_timer_slack);
    sl_seam_stacks_unmap(&main.stacks);
    sl_seam_heap_destroy(&run.heap);
    pthread_cond_destroy(&run.all_left);
    pthread_mutex_destroy(&run.lock);
    return status;
}

int sl_run(sl_task_fn main_task, void *arg, const sl_run_options *options) {
    const struct program program = program_of(main_task, arg, options);
    return sl_seam_run_on_threads(&program, &sl_seam_real_threads);
}
