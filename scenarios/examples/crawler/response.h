/* Reads one HTTP response into an exchange, from bytes that come in pieces of any size. */
#ifndef CRAWLER_RESPONSE_H
#define CRAWLER_RESPONSE_H

#include <http_parser.h>
#include <stdio.h>

#include "http.h"

struct response {
    bool finished; /* all that is wanted of it has come */
    bool reusable; /* and the connection is fit for another request */

    http_parser parser;
    struct http_exchange *exchange;
    FILE *fields; /* each name and each value, after a NUL */
    char *field_bytes;
    size_t field_size;
    bool in_name;
    FILE *body; /* NULL unless it is wanted */
    size_t room;
};

/* response_end is owed whatever this returns. */
int response_begin(struct response *response, struct http_exchange *exchange);
/* A size of 0 is the end of the stream. */
int response_feed(struct response *response, const char *bytes, size_t size);
/* Returns `status`, or what went wrong at the last. */
int response_end(struct response *response, int status);

#endif
