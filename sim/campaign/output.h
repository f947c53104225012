/* Files that are written whole or not at all. Each function returns NULL, or a message to be freed
 * that names the path and the cause. */
#ifndef SUBLOOP_CAMPAIGN_OUTPUT_H
#define SUBLOOP_CAMPAIGN_OUTPUT_H

#include <stdio.h>

/* Whether the file could be written. It changes nothing. */
char *output_check(const char *path);
/* Whether files could be written in the folder, once made. It changes nothing. */
char *output_check_folder(const char *path);
/* With its parents. */
char *output_make_folder(const char *path);

struct output {
    FILE *stream;
    const char *path;
    char *target, *temporary; /* NULL for a device or a pipe, which is written in place */
};

/* Borrows `path`. After success, write to output->stream, then call output_close. */
char *output_open(struct output *output, const char *path);
/* Puts the file in place if every write succeeded, and otherwise leaves what was there. */
char *output_close(struct output *output);

/* Both, around one text. */
char *output_write_text(const char *path, const char *text);

#endif
