/* As little of the core as runtime/threads needs. A thread's body is all that it runs. */
#include "parking/interpose.h"

#include "io/poller.h"
#include "sanitize/sanitize.h"
#include "threads/real.h"

_Thread_local struct thread *sl_seam_current;
const struct net_backend real_network;

static void run_program(struct thread *thread, void *arg) {
    const struct program *program = arg;
    program->main(thread, NULL);
}

int sl_seam_open(struct thread *main, const struct program *program, uint64_t extra_hooks) {
    (void)extra_hooks;
    sl_seam_thread_init(main, main,
                        &(struct thread_plan){.body = run_program, .arg = (void *)program});
    return SL_OK;
}

void sl_seam_thread_init(struct thread *thread, const struct thread *creator,
                         const struct thread_plan *plan) {
    thread->backend = creator->backend;
    thread->fiber = &thread->home;
    thread->body = plan->body;
    thread->body_arg = plan->arg;
}

void sl_seam_thread_main(struct thread *thread) {
    thread->body(thread, thread->body_arg);
    if (thread->io)
        thread->backend->close_io(thread);
}

int sl_seam_close(struct thread *main, int halted) {
    (void)main;
    return halted;
}

int sl_seam_stacks_grow(struct stack_pool *pool, unsigned size_class) {
    pool->idle[size_class] = model_spare_stack();
    return SL_OK;
}

void sl_seam_report_stuck(struct thread *thread) {
    (void)thread;
}

void sl_seam_stacks_unmap(struct stack_pool *pool) {
    (void)pool;
}

bool stacks_have_surplus(const struct stack_pool *pool) {
    (void)pool;
    return false;
}

bool stacks_trim(struct stack_pool *pool, struct stack_trimmer *trimmer) {
    (void)pool, (void)trimmer;
    return false;
}

void sl_seam_heap_init(struct heap *heap, bool is_locked) {
    (void)heap, (void)is_locked;
}

void sl_seam_heap_destroy(struct heap *heap) {
    (void)heap;
}

void heap_cache_flush(struct heap_cache *cache) {
    (void)cache;
}

void poller_collect(struct thread *thread, struct link *ready, bool timers_due) {
    (void)thread, (void)ready, (void)timers_due;
}

bool poller_has_waiters(struct thread *thread) {
    (void)thread;
    return false;
}

void sl_seam_fiber_bottom(void) {
}

void sl_seam_sanitize_bracket(const struct shared *object, enum op op) {
    (void)object, (void)op;
}
