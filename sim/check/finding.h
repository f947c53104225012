/* What can be wrong with a run. */
#ifndef SUBLOOP_CHECK_FINDING_H
#define SUBLOOP_CHECK_FINDING_H

#include <stdbool.h>
#include <stdint.h>

enum finding {
    FINDING_DEADLOCK,
    FINDING_LIVELOCK,
    FINDING_ASSERTION,
    FINDING_UNHANDLED_ERROR,
    FINDING_CRASH,
    FINDING_LEAK,
    FINDING_DATA_RACE,
    FINDING_NONDETERMINISM,
    FINDING_STARVED_TIMEOUT,
    FINDING_LOST_RESULT,
    FINDING_SWALLOWED_CANCEL,
    FINDING_KINDS
};

typedef uint32_t finding_set;

#define FINDING_BIT(finding) ((finding_set)1 << (finding))
#define FINDINGS_THAT_FAIL (FINDING_BIT(FINDING_STARVED_TIMEOUT) - 1)

/* The word of the scenario format, such as "starved_timeout". */
const char *finding_name(enum finding finding);
bool finding_from_name(const char *name, enum finding *out);

#endif
