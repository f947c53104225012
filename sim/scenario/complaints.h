/* How the reader and the compiler say what is wrong with a file. */
#ifndef SUBLOOP_SCENARIO_COMPLAINTS_H
#define SUBLOOP_SCENARIO_COMPLAINTS_H

#include "scenario/scenario.h"

struct position {
    unsigned line, column;
};

struct complaints {
    const char *file;
    struct diagnostics *diagnostics;
    size_t errors, warnings;
    bool latest_is_open; /* it was kept, and has no suggestion yet */
};

__attribute__((format(printf, 3, 4))) void complain_at(struct complaints *complaints,
                                                       struct position at, const char *format, ...);
__attribute__((format(printf, 3, 4))) void caution_at(struct complaints *complaints,
                                                      struct position at, const char *format, ...);
/* Adds to the latest of those. The first suggestion stays. */
__attribute__((format(printf, 2, 3))) void suggest(struct complaints *complaints,
                                                   const char *format, ...);
/* Puts the diagnostics from `first` on in the file's order. */
void complaints_sort(struct complaints *complaints, size_t first);

struct excerpt {
    char text[68];
};

/* The text, cut short at a whole character if it is long. */
struct excerpt excerpt_of(const char *text);

/* Looks for what a misspelt word was meant to be. Set `word`, and zero the rest. */
struct spelling {
    const char *word;
    const char *closest;
    size_t distance;
};

void spelling_consider(struct spelling *spelling, const char *candidate);
void spelling_suggest(const struct spelling *spelling, struct complaints *complaints);

#endif
