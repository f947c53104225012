/* URLs, each in one spelling, so that two links to a page compare equal. */
#ifndef CRAWLER_URL_H
#define CRAWLER_URL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    URL_INVALID = 1, /* a status, beside Subloop's */
    URL_LONGEST = 8000
};

/* Where an http URL leads. */
struct site {
    char origin[280]; /* "http://host:port", which each of its URLs continues with a slash */
    char host[256];
    uint16_t port;
};

/* Resolves a link as people write it against `base`, which is NULL or came from here. The result
 * has no fragment and is the caller's to free; it is NULL on failure. */
int url_resolve(const char *base, const char *link, char **out);

/* These take what url_resolve made. */
int url_site(const char *url, struct site *out);
bool url_is_on(const char *url, const struct site *site);

#endif
