/* What the backends tell TSan, which cannot see into a library that was built without it. A switch
 * between simulated threads orders nothing; these calls declare the orderings that the API
 * promises, and no others. Call them only while sl_seam_sanitized. seam/fiber.h declares the
 * annotations of stacks and switches. */
#ifndef SUBLOOP_SANITIZE_SANITIZE_H
#define SUBLOOP_SANITIZE_SANITIZE_H

#include "seam/fiber.h"
#include "seam/seam.h"

/* On the stack of the OS thread, once no simulated thread runs and before sl_seam_close. */
SL_API void sl_seam_sanitize_run_ends(void);

/* By the creator (for the main thread, by the caller of the run, after sl_seam_open), and then by
 * the new thread as the first thing on its own stack. */
SL_API void sl_seam_sanitize_thread_made(const struct thread *thread);
SL_API void sl_seam_sanitize_thread_begins(const struct thread *thread);

/* Once the running thread is inside a bracket. No other thread is inside one on that object, so
 * this one call declares both what the operation learns and what it publishes. */
SL_API void sl_seam_sanitize_bracket(const struct shared *object, enum op op);
/* By whoever lets go of an object last, before a destructor runs. Only that thread learns from the
 * earlier OP_RELEASEs: if each did, a count of references would hide races. */
SL_API void sl_seam_sanitize_last_release(const struct shared *object);

/* Around the simulator's own work on a simulated thread: choosers, observers, its tables and its
 * locks. TSan would otherwise see that through memcpy, malloc and pthread_mutex_lock. They nest,
 * and a fiber may switch or be abandoned between them. */
SL_API void sl_seam_sanitize_hide(void);
SL_API void sl_seam_sanitize_unhide(void);

/* At any time, in a signal handler that will end the process. TSan would report each malloc that
 * follows, and spoil errno as it did so. */
SL_API void sl_seam_sanitize_process_dies(void);
/* At any time: how many errors Valgrind has found in this process. */
SL_API unsigned sl_seam_sanitize_valgrind_errors(void);

#endif
