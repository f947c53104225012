/* How a failed assertion leaves users' code. */
#ifndef SUBLOOP_HARNESS_ASSERTION_H
#define SUBLOOP_HARNESS_ASSERTION_H

void assertion_run_begins(void);
/* Calls `body` where there is no thread left to halt. An assertion that fails ends only `body`. */
void assertion_shelter(void (*body)(void *context), void *context);

#endif
