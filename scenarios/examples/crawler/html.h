/* The title and the links of a page. */
#ifndef CRAWLER_HTML_H
#define CRAWLER_HTML_H

#include <stdbool.h>
#include <stddef.h>

struct html_page {
    const char *url;
    const char *charset; /* from the server; NULL leaves it to the page */
    const char *bytes;
    size_t size;
};

/* Gets an absolute URL. Anything but SL_OK stops the reading with that status. */
typedef int (*html_link_fn)(void *context, const char *url);

struct html_summary {
    char *title;  /* NULL, or UTF-8 for the caller to free */
    bool damaged; /* bytes that are no text have hidden the title, or all that follows them */
};

/* `on_link` is optional. */
int html_read(const struct html_page *page, struct html_summary *out, html_link_fn on_link,
              void *context);

#endif
