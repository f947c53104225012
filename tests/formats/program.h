#ifndef SUBLOOP_TESTS_FORMATS_PROGRAM_H
#define SUBLOOP_TESTS_FORMATS_PROGRAM_H

#include <subloop.h>

/* The C program of the stored files. What it does must never change. Its argument is NULL. */
int stored_program(void *arg, sl_value *out);

#endif
