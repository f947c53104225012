/* The files that a test leaves in the folder SUBLOOP_REPORTS. Each function returns NULL, or a
 * message to be freed. */
#ifndef SUBLOOP_HARNESS_REPORT_FILES_H
#define SUBLOOP_HARNESS_REPORT_FILES_H

#include "harness/settings.h"

/* Zeroed, no file is wanted. */
struct report_files {
    char *junit, *json, *shard;
    char *html, *chrome_trace; /* a replay writes these itself */
};

/* Names the files and makes sure that they can be written. */
char *report_files_plan(struct report_files *files, const struct subject *subject,
                        const struct test_settings *settings);
char *report_files_write(const struct report_files *files, const struct campaign_result *result,
                         struct subject *subject, const struct campaign_options *options);
void report_files_free(struct report_files *files);

#endif
