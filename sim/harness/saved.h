/* The saved failure of a C test: JSON with the test's name and a schedule. */
#ifndef SUBLOOP_HARNESS_SAVED_H
#define SUBLOOP_HARNESS_SAVED_H

#include "campaign/campaign.h"

#define SAVED_FORMAT 1
#define SAVED_EXTENSION ".replay"

/* For campaign_hooks. */
void saved_write(struct subject *subject, const json_t *schedule, FILE *out);
void saved_write_command(struct subject *subject, const char *path, FILE *out);

struct saved {
    char *test;
    struct schedule *schedule;
    finding_set denied;
};

/* Returns NULL, or a message to be freed. `saved` is to be freed either way. */
char *saved_read(const char *path, struct saved *saved);
void saved_free(struct saved *saved);

#endif
