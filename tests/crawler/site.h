/* A web server for either backend, which answers from a table, and crawls of it. */
#ifndef SUBLOOP_TESTS_CRAWLER_SITE_H
#define SUBLOOP_TESTS_CRAWLER_SITE_H

#include "crawler/crawl.h"

enum {
    MOST_ROUTES = 32,
    MOST_LINES = 40
};

enum ending {
    KEEPS_ALIVE,
    CLOSES,
    RESETS
};

/* A table of them ends with a zeroed one. Any other path is answered with an empty 404. */
struct route {
    const char *path;
    const char *head; /* the status and any fields; by default 200 and HTML */
    const char *body; /* is sent with its length. "@" stands for the site's host and port */
    const char *raw;  /* in place of those two */
    size_t padding;   /* spaces after the body */
    sl_duration delay;
    enum ending ending;
    unsigned only_first; /* if set, later requests fall through to the next route of the path */
};

struct site_server {
    const struct route *routes;
    const char *address; /* by default 127.0.0.1 */
    uint16_t port;       /* by default a free one */
    sl_socket *listener;
    char url[96];

    /* Read these once the server has stopped. */
    unsigned hits[MOST_ROUTES];
    unsigned connections;
};

/* On a loop. Listens, and serves on a loop of its own. */
int site_start(struct site_server *server, sl_loop **loop);

/* Two links: one page comes at once, and the other is on its way while that is parsed. */
extern const struct route overlapping_pages[];

/* What a crawl reported: for each page "PATH STATUS TITLE !ERROR >LOCATION", less what is NULL. */
struct outcome {
    char lines[MOST_LINES][128];
    size_t count;
    struct crawl_totals totals;
    char text[MOST_LINES * 130]; /* the lines, sorted, with " | " between them */
};

/* Task. Serves, crawls and stops the server. Zeroed options get roomy defaults. */
int crawl_served(struct site_server *server, struct crawl_options options, struct outcome *outcome);

#endif
