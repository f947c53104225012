/* What must hold for any bytes at all. libFuzzer tries it, and found/ keeps what once broke it. */
#ifndef SUBLOOP_TESTS_SCENARIO_FOUND_H
#define SUBLOOP_TESTS_SCENARIO_FOUND_H

#include <stdbool.h>
#include <stddef.h>

/* They are refused with an error, or they load, run and can be copied. */
bool survives(const void *bytes, size_t length);

#endif
