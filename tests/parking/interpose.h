/* Included ahead of each source of runtime/threads, so that its atomics and calls to the system
 * become steps of the model in system.c. */
#ifndef SUBLOOP_TESTS_PARKING_INTERPOSE_H
#define SUBLOOP_TESTS_PARKING_INTERPOSE_H

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <uv.h>

#include "parking/explorer.h"

/* A step. Returns the address, once it is known not to have been freed. */
void *model_access(const char *place, const volatile void *address, bool writes);

#define READ(pointer) (*(__typeof__(pointer))model_access(MODEL_HERE, pointer, false))
#define WRITTEN(pointer) ((__typeof__(pointer))model_access(MODEL_HERE, pointer, true))

#undef atomic_load
#undef atomic_load_explicit
#undef atomic_store
#undef atomic_store_explicit
#undef atomic_fetch_add
#undef atomic_fetch_sub
#undef atomic_exchange
#undef atomic_compare_exchange_strong
#undef atomic_init
#define atomic_init(pointer, value) ((void)(*(pointer) = (value)))
#define atomic_load(pointer) READ(pointer)
#define atomic_load_explicit(pointer, order) READ(pointer)
#define atomic_store(pointer, value) ((void)(*WRITTEN(pointer) = (value)))
#define atomic_store_explicit(pointer, value, order) atomic_store(pointer, value)
#define atomic_fetch_add(pointer, amount)                                                          \
    __extension__({ (*WRITTEN(pointer) += (amount)) - (amount); })
#define atomic_fetch_sub(pointer, amount)                                                          \
    __extension__({ (*WRITTEN(pointer) -= (amount)) + (amount); })
#define atomic_exchange(pointer, value)                                                            \
    __extension__({                                                                                \
        __typeof__(pointer) word = WRITTEN(pointer);                                               \
        __typeof__(*word + 0) old = *word;                                                         \
        *word = (value);                                                                           \
        old;                                                                                       \
    })
#define atomic_compare_exchange_strong(pointer, expected, value)                                   \
    __extension__({                                                                                \
        __typeof__(pointer) word = WRITTEN(pointer);                                               \
        bool is_equal = *word == *(expected);                                                      \
        *(expected) = *word;                                                                       \
        if (is_equal)                                                                              \
            *word = (value);                                                                       \
        is_equal;                                                                                  \
    })

/* Any other atomic would go unseen, so using one fails to build. */
#undef atomic_fetch_add_explicit
#undef atomic_fetch_sub_explicit
#undef atomic_fetch_or
#undef atomic_fetch_or_explicit
#undef atomic_fetch_and
#undef atomic_fetch_and_explicit
#undef atomic_exchange_explicit
#undef atomic_compare_exchange_strong_explicit
#undef atomic_compare_exchange_weak
#undef atomic_compare_exchange_weak_explicit

void *model_alloc(size_t size);
void model_free(void *block);
void model_lock(pthread_mutex_t *mutex);
void model_unlock(pthread_mutex_t *mutex);
void model_await_signal(pthread_mutex_t *mutex);
void model_signal(void);
int model_thread_create(uv_thread_t *handle, uv_thread_cb body, void *arg);
void model_thread_join(const uv_thread_t *handle);
int model_clock(struct timespec *now);
int model_timer_slack(void);
int model_one_core(cpu_set_t *cores);

#define calloc(count, size) model_alloc((size_t)(count) * (size))
#define free(block) model_free(block)
#define pthread_mutex_lock(mutex) model_lock(mutex)
#define pthread_mutex_unlock(mutex) model_unlock(mutex)
#define pthread_cond_wait(condition, mutex) model_await_signal(mutex)
#define pthread_cond_signal(condition) model_signal()
#define uv_thread_create(handle, body, arg) model_thread_create(handle, body, arg)
#define uv_thread_join(handle) model_thread_join(handle)
#define clock_gettime(clock, now) model_clock(now)
#define sched_getaffinity(process, size, cores) model_one_core(cores)
#define prctl(...) model_timer_slack()

/* One turn of a spin is as good as a hundred. */
#define PARKING_LOCK_SPINS 1

/* ---- For the cases ---- */

/* Gives this thread a poller, as its first use of I/O does. */
struct thread;
void model_open_poller(struct thread *thread);
/* A thread that, at any moment, moves the clock from 0 to `time`. */
void model_start_clock(sl_time time);

#endif
