/* How a test is to be run: its fields, overridden by the environment. */
#ifndef SUBLOOP_HARNESS_SETTINGS_H
#define SUBLOOP_HARNESS_SETTINGS_H

#include "campaign/campaign.h"
#include "harness/c_subject.h"

struct test_settings {
    struct campaign_options campaign;
    const char *replay;  /* NULL, or the path of a saved failure */
    const char *reports; /* NULL, or a folder */
    bool verbose;
    bool traced; /* by a debugger */
};

/* Also tells the subject what it expects. Returns NULL, or a message to be freed. */
char *settings_read(struct c_subject *subject, struct test_settings *settings);

#endif
