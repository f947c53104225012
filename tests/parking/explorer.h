/* Visits every state that a few threads can reach, when the thread may change before each atomic
 * operation and system call. A state is the MODEL_STATE variables and the live part of each stack,
 * so the code under test is ordinary C, and a spin or a spurious wake is only a cycle. */
#ifndef SUBLOOP_TESTS_PARKING_EXPLORER_H
#define SUBLOOP_TESTS_PARKING_EXPLORER_H

#include "seam/fiber.h"

/* For every variable that the threads change. Each exploration starts with them zeroed. */
#define MODEL_STATE __attribute__((section("model_state")))

#define MODEL_QUOTE(text) #text
#define MODEL_PLACE(line) __FILE__ ":" MODEL_QUOTE(line)
#define MODEL_HERE MODEL_PLACE(__LINE__)

#define MODEL_CHECK(condition, fault) ((condition) ? (void)0 : model_fail(fault))

enum {
    MODEL_THREADS = 4
};

struct exploration {
    size_t states, endings;
    const char *fault; /* or NULL */
};

/* After a fault it prints the last steps that led there. */
struct exploration model_explore(void (*first_thread)(void *arg), void *arg);

/* ---- For the threads ---- */

__attribute__((noreturn)) void model_fail(const char *fault);
/* Returns the new thread's number. */
unsigned model_spawn(void (*body)(void *arg), void *arg);
unsigned model_self(void);
bool model_has_ended(unsigned thread);
/* The second stack of a thread, for fiber_switch. */
struct stack *model_spare_stack(void);
/* Whether the address is on a stack, in a frame that has returned. */
bool model_is_dead_frame(const volatile void *address);

/* Each of these is one step, before which other threads may run. */
void model_step(const char *place);
/* Returns each number below `count` in some run. */
unsigned model_choose(const char *place, unsigned count);
/* Waits until ready(arg). A spurious wait may also return earlier, but is never relied on to. */
void model_wait(const char *place, bool (*ready)(const void *arg), const void *arg, bool spurious);

#endif
