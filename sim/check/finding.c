#include "check/finding.h"

#include <string.h>

static const char *const names[FINDING_KINDS] = {
    [FINDING_DEADLOCK] = "deadlock",
    [FINDING_LIVELOCK] = "livelock",
    [FINDING_ASSERTION] = "assertion",
    [FINDING_UNHANDLED_ERROR] = "unhandled_error",
    [FINDING_CRASH] = "crash",
    [FINDING_LEAK] = "leak",
    [FINDING_DATA_RACE] = "data_race",
    [FINDING_NONDETERMINISM] = "nondeterminism",
    [FINDING_STARVED_TIMEOUT] = "starved_timeout",
    [FINDING_LOST_RESULT] = "lost_result",
    [FINDING_SWALLOWED_CANCEL] = "swallowed_cancel",
};

const char *finding_name(enum finding finding) {
    return names[finding];
}

bool finding_from_name(const char *name, enum finding *out) {
    for (enum finding finding = 0; finding < FINDING_KINDS; finding++) {
        if (strcmp(names[finding], name) == 0) {
            *out = finding;
            return true;
        }
    }
    return false;
}
