/* The ways in which YAML surprises people, and what to tell them. */
#ifndef SUBLOOP_SCENARIO_TRAPS_H
#define SUBLOOP_SCENARIO_TRAPS_H

#include "scenario/document.h"

/* The traps of the plain scalar at these offsets. */
unsigned char traps_of_scalar(const struct source *source, size_t start, size_t end);
/* Warns of those that would change a free text, such as a log line. */
void traps_warn(const struct node *text, struct complaints *complaints);
/* For a syntax error at `offset`. `problem` is libyaml's. */
void traps_suggest_for_syntax(const struct source *source, size_t offset, const char *problem,
                              struct complaints *complaints);
/* For a scalar that stands where a key and its value should. */
void traps_suggest_for_text(const char *text, struct complaints *complaints);

#endif
