/* A crawler that parses pages on the calling loop and fetches them on a sub-loop, so that no
 * request has to wait for a parser. */
#ifndef CRAWLER_CRAWL_H
#define CRAWLER_CRAWL_H

#include <subloop.h>

/* What became of one page. Each text may be NULL but the URL, and lasts for the call. */
struct page_report {
    const char *url;
    unsigned status; /* HTTP's, or 0 if no answer came */
    const char *title;
    const char *error;    /* one word, if the page could not be fetched whole */
    const char *location; /* of a redirect that leads off the site */
};

struct crawl_options {
    const char *url;
    unsigned concurrency;
    unsigned retries;
    unsigned max_depth; /* in links from `url` */
    size_t max_bytes;   /* of one page */
    sl_duration timeout;
    sl_duration parse_delay; /* stands for a slow parser */
    bool single_loop;        /* fetch where the parser runs */

    /* Gets each page once. Anything but SL_OK ends the crawl with that status. */
    int (*report)(void *context, const struct page_report *report);
    void *context;
};

struct crawl_totals {
    size_t pages, failures, timeouts;
};

/* Task; suspends. If it is cancelled, the pages that it knows of are reported as "cancelled". */
int crawl(const struct crawl_options *options, struct crawl_totals *totals);

#endif
