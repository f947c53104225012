/* GET requests to one site, over connections that are kept for the next. */
#ifndef CRAWLER_HTTP_H
#define CRAWLER_HTTP_H

#include <subloop/net.h>

#include "url.h"

/* Statuses, beside Subloop's. */
enum {
    HTTP_MALFORMED = URL_INVALID + 1,
    HTTP_CUT_SHORT
};

enum {
    HTTP_MAX_CONNECTIONS = 1000
};

/* All its requests run on one loop. */
struct http_client {
    struct site site;
    size_t max_bytes;
    sl_socket *idle[HTTP_MAX_CONNECTIONS];
    size_t idle_count;
};

struct http_exchange {
    struct http_client *client;
    const char *url;

    /* The answer. A text that is not there is NULL. */
    unsigned status;
    char *location; /* of a redirect */
    char *charset;
    char *body; /* only of HTML */
    size_t size;
    const char *flaw; /* why the body is not all there */
};

int http_client_open(struct http_client *client, const char *url, size_t max_bytes);
/* On any thread, once no request runs. Accepts a zeroed one. */
void http_client_close(struct http_client *client);

/* A task, whose argument is an exchange. It replaces any earlier answer. */
int http_get(void *arg, sl_value *out);
void http_exchange_clear(struct http_exchange *exchange);

const char *http_error_name(int status);

#endif
