#include "faults/injector.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <uv.h>

#include "support/platform.h"

static struct fault fault;
static atomic_long requests[RESOURCES], held[RESOURCES];
static struct rlimit usual_descriptors;

static bool is_open(int descriptor) {
    return fcntl(descriptor, F_GETFD) >= 0;
}

static long count_descriptors(void) {
    long count = 0;
    for (int descriptor = 0; descriptor < 64; descriptor++)
        count += is_open(descriptor);
    return count;
}

/* The kernel's own limit also reaches the descriptors that libuv and libc open. */
static void refuse_descriptor(long nth) {
    int number = -1;
    while (nth)
        nth -= !is_open(++number);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)number, usual_descriptors.rlim_max});
}

void injector_start(struct fault planned) {
    for (enum resource resource = 0; resource < RESOURCES; resource++)
        requests[resource] = held[resource] = 0;
    held[DESCRIPTORS] = -count_descriptors();
    getrlimit(RLIMIT_NOFILE, &usual_descriptors);
    if (planned.resource == DESCRIPTORS && planned.nth)
        refuse_descriptor(planned.nth);
    fault = planned;
}

struct usage injector_stop(void) {
    struct usage usage;
    fault.nth = 0;
    setrlimit(RLIMIT_NOFILE, &usual_descriptors);
    held[DESCRIPTORS] += count_descriptors();
    for (enum resource resource = 0; resource < RESOURCES; resource++) {
        usage.requests[resource] = requests[resource];
        usage.held[resource] = held[resource];
    }
    return usage;
}

static bool refuses(enum resource resource) {
    long number = ++requests[resource];
    if (resource != fault.resource || !fault.nth || number < fault.nth ||
        (number > fault.nth && !fault.lasts))
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block, bool is_new) {
    held[MEMORY] += block && is_new;
    return block;
}

/* Declares real_NAME, and begins the definition of what the linker calls in its place. */
#define WRAP(type, name, ...)                                                                      \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size) {
    return refuses(MEMORY) ? NULL : counted(real_malloc(size), true);
}

WRAP(void *, calloc, size_t count, size_t size) {
    return refuses(MEMORY) ? NULL : counted(real_calloc(count, size), true);
}

WRAP(void *, realloc, void *block, size_t size) {
    return refuses(MEMORY) ? NULL : counted(real_realloc(block, size), !block);
}

WRAP(void *, reallocarray, void *block, size_t count, size_t size) {
    return refuses(MEMORY) ? NULL : counted(real_reallocarray(block, count, size), !block);
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
    return refuses(MEMORY) ? NULL : counted(real_aligned_alloc(alignment, size), true);
}

WRAP(char *, strdup, const char *text) {
    return refuses(MEMORY) ? NULL : counted(real_strdup(text), true);
}

WRAP(void, free, void *block) {
    held[MEMORY] -= block != NULL;
    real_free(block);
}

WRAP(void *, mmap, void *address, size_t size, int access, int flags, int file, off_t offset) {
    void *memory =
        refuses(STACKS) ? MAP_FAILED : real_mmap(address, size, access, flags, file, offset);
    held[STACKS] += memory == MAP_FAILED ? 0 : (long)size;
    return memory;
}

WRAP(int, munmap, void *address, size_t size) {
    held[STACKS] -= (long)size;
    return real_munmap(address, size);
}

WRAP(int, madvise, void *address, size_t size, int advice) {
    bool guards = advice == GUARD_ADVICE && size;
    return guards && refuses(STACKS) ? -1 : real_madvise(address, size, advice);
}

WRAP(int, mprotect, void *address, size_t size, int access) {
    return refuses(STACKS) ? -1 : real_mprotect(address, size, access);
}

WRAP(int, uv_thread_create, uv_thread_t *thread, uv_thread_cb body, void *arg) {
    int error = refuses(THREADS) ? UV_EAGAIN : real_uv_thread_create(thread, body, arg);
    held[THREADS] += !error;
    return error;
}

WRAP(int, uv_thread_join, uv_thread_t *thread) {
    held[THREADS]--;
    return real_uv_thread_join(thread);
}
