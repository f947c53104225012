/* Every page that the crawl has heard of, in that order. */
#ifndef CRAWLER_FRONTIER_H
#define CRAWLER_FRONTIER_H

#include <stdbool.h>
#include <stddef.h>

struct page {
    const char *url;
    struct page *next;
    const struct page *redirects_to;
    bool started;
    bool settled; /* it has been reported, or is only a redirect */
    void *context;
};

/* Zeroed, it is empty. */
struct frontier {
    void *by_url;
    struct page *first, *last, *last_taken;
    size_t waiting;
};

/* The page of this URL, which is added if it is new. NULL without memory. */
struct page *frontier_add(struct frontier *frontier, const char *url);
/* The oldest of those waiting. */
struct page *frontier_take(struct frontier *frontier);
void frontier_clear(struct frontier *frontier);

/* Settles `page` as a redirect. False if that would close a loop. */
bool page_redirect(struct page *page, const struct page *target);

#endif
