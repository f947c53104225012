/* What runtime/threads stands on, as models: memory, futexes, threads, the clock and pollers. */
#include "parking/interpose.h"

#include <stdalign.h>
#include <string.h>

#include "io/poller.h"
#include "threads/real.h"

enum {
    BLOCKS = MODEL_THREADS - 1,
    BLOCK_BYTES = (sizeof(struct real_thread) + 16 + 7) / 8 * 8
};

struct sleeper {
    const void *word; /* NULL once it is woken */
    int64_t deadline_ns;
};

struct model_poller {
    bool is_open, rang;
    int64_t deadline_ns;
};

static MODEL_STATE struct {
    alignas(8) char blocks[BLOCKS][BLOCK_BYTES];
    bool freed[BLOCKS];
    size_t block_count;
    struct sleeper sleepers[MODEL_THREADS];
    struct model_poller pollers[MODEL_THREADS];
    bool saw_write[MODEL_THREADS]; /* set while it does not yield */
    const void *locked;
    bool signalled;
    int64_t now_ns, next_ns;
} world;

/* ---- Memory ---- */

static size_t block_holding(const volatile void *address) {
    return ((uintptr_t)address - (uintptr_t)world.blocks) / BLOCK_BYTES;
}

static void check_alive(const volatile void *address) {
    size_t block = block_holding(address);
    MODEL_CHECK(block < BLOCKS ? !world.freed[block] : !model_is_dead_frame(address),
                "freed memory is used");
}

void *model_access(const char *place, const volatile void *address, bool writes) {
    model_step(place);
    check_alive(address);
    if (writes)
        memset(world.saw_write, true, sizeof world.saw_write);
    return (void *)address;
}

void *model_alloc(size_t size) {
    MODEL_CHECK(world.block_count < BLOCKS && size <= BLOCK_BYTES, "too much memory");
    return world.blocks[world.block_count++];
}

void model_free(void *block) {
    model_access("free", block, true);
    world.freed[block_holding(block)] = true;
    memset(block, 0, BLOCK_BYTES);
}

/* ---- The clock ---- */

static void move_clock(void *arg) {
    (void)arg;
    world.now_ns = world.next_ns;
}

void model_start_clock(sl_time time) {
    world.next_ns = time;
    model_spawn(move_clock, NULL);
}

int model_clock(struct timespec *now) {
    if (world.next_ns)
        model_step("clock_gettime");
    *now = (struct timespec){.tv_nsec = world.now_ns};
    return 0;
}

int model_timer_slack(void) {
    return 1;
}

/* ---- What parking.h asks for ---- */

static bool is_woken(const void *arg) {
    const struct sleeper *sleeper = arg;
    return !sleeper->word || world.now_ns >= sleeper->deadline_ns;
}

void system_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns) {
    struct sleeper *self = &world.sleepers[model_self()];
    if (*(_Atomic uint32_t *)model_access("futex wait", word, false) != expected)
        return;
    *self = (struct sleeper){word, deadline_ns};
    model_wait("the end of its futex wait", is_woken, self, true);
    *self = (struct sleeper){0};
}

void system_futex_wake(_Atomic uint32_t *word) {
    /* The kernel may pick any sleeper: the first from some point in the ring. */
    unsigned start = model_choose("futex wake", MODEL_THREADS);
    for (unsigned i = 0; i < MODEL_THREADS; i++) {
        struct sleeper *sleeper = &world.sleepers[(start + i) % MODEL_THREADS];
        if (sleeper->word == word) {
            sleeper->word = NULL;
            return;
        }
    }
}

static bool is_set(const void *flag) {
    return *(const bool *)flag;
}

/* Looking again before anybody has written is of no use, so a spin for ever shows as a hang. */
void system_yield(void) {
    world.saw_write[model_self()] = false;
    model_wait("sched_yield", is_set, &world.saw_write[model_self()], false);
}

void system_relax(void) {
}

void system_wake_poller(void *poller) {
    poller_wake(poller);
}

/* ---- Pollers ---- */

void model_open_poller(struct thread *thread) {
    world.pollers[model_self()].is_open = true;
    thread->io = &world.pollers[model_self()];
}

static bool has_rung(const void *arg) {
    const struct model_poller *poller = arg;
    return poller->rang || world.now_ns >= poller->deadline_ns;
}

bool poller_wait(struct thread *thread, int64_t monotonic_deadline_ns) {
    struct model_poller *poller = thread->io;
    poller->deadline_ns = monotonic_deadline_ns;
    model_wait("poller_wait", has_rung, poller, true);
    *poller = (struct model_poller){.is_open = true};
    return false;
}

void poller_wake(void *io) {
    struct model_poller *poller = io;
    model_step("poller_wake");
    MODEL_CHECK(poller && poller->is_open, "a closed poller is woken");
    poller->rang = true;
}

void poller_close(struct thread *thread) {
    model_step("poller_close");
    *(struct model_poller *)thread->io = (struct model_poller){0};
    thread->io = NULL;
}

/* ---- Threads. A run has one mutex and one condition, on which one thread waits ---- */

static bool is_unlocked(const void *mutex) {
    return world.locked != mutex;
}

void model_lock(pthread_mutex_t *mutex) {
    model_wait("pthread_mutex_lock", is_unlocked, mutex, false);
    check_alive(mutex);
    MODEL_CHECK(!world.locked, "the model has only one mutex");
    world.locked = mutex;
}

void model_unlock(pthread_mutex_t *mutex) {
    check_alive(mutex);
    world.locked = NULL;
}

void model_await_signal(pthread_mutex_t *mutex) {
    world.signalled = false;
    model_unlock(mutex);
    model_wait("pthread_cond_wait", is_set, &world.signalled, true);
    model_lock(mutex);
}

void model_signal(void) {
    world.signalled = true;
}

int model_thread_create(uv_thread_t *handle, uv_thread_cb body, void *arg) {
    *handle = model_spawn(body, arg);
    return 0;
}

static bool has_ended(const void *handle) {
    return model_has_ended((unsigned)*(const uv_thread_t *)handle);
}

void model_thread_join(const uv_thread_t *handle) {
    model_wait("pthread_join", has_ended, handle, false);
}

/* So that nothing spins before it sleeps: such a spin only reads, and needs a running clock. */
int model_one_core(cpu_set_t *cores) {
    CPU_ZERO(cores);
    return 0;
}
