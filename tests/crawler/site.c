#include "crawler/site.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct route overlapping_pages[] = {
    {"/", .body = "<a href=quick><a href=slower>"},
    {"/quick", .body = "<title>Quick</title>"},
    {"/slower", .body = "<title>Slower</title>", .padding = 1 << 20, .delay = SL_MILLISECONDS(50)},
    {0}};

struct visitor {
    struct site_server *server;
    sl_socket *socket;
};

/* Stores the path, or "" if the visitor has left. Visitors here never pipeline. */
static int read_request(sl_socket *socket, char path[256]) {
    char request[1024] = "";
    size_t count = 1;
    int status = SL_OK;
    for (size_t have = 0; count > 0 && !strstr(request, "\r\n\r\n"); have += count)
        status = sl_socket_read(socket, request + have, sizeof request - 1 - have, &count);
    if (count == 0 || sscanf(request, "GET %255s HTTP/1.1\r\nHost: ", path) != 1)
        path[0] = '\0';
    return status;
}

static const struct route *find_route(struct site_server *server, const char *path) {
    static const struct route missing = {.head = "404 Not Found\r\n", .body = ""};
    for (size_t i = 0; server->routes[i].path; i++) {
        const struct route *route = &server->routes[i];
        if (strcmp(route->path, path) == 0 &&
            (!route->only_first || server->hits[i] < route->only_first)) {
            server->hits[i]++;
            return route;
        }
    }
    return &missing;
}

static int respond(const struct visitor *visitor, const struct route *route) {
    if (route->raw)
        return sl_socket_write(visitor->socket, route->raw, strlen(route->raw), NULL);
    const char *authority = visitor->server->url + strlen("http://");
    char body[4096], response[sizeof body + 512];
    char *end = body;
    for (const char *at = route->body ? route->body : ""; *at; at++)
        end = *at == '@' ? mempcpy(end, authority, strlen(authority) - 1) : mempcpy(end, at, 1);
    *end = '\0';
    int length = snprintf(response, sizeof response, "HTTP/1.1 %sContent-Length: %zu\r\n\r\n%s",
                          route->head ? route->head : "200 OK\r\nContent-Type: text/html\r\n",
                          strlen(body) + route->padding, body);
    int status = route->delay ? sl_sleep(route->delay) : SL_OK;
    if (status == SL_OK)
        status = sl_socket_write(visitor->socket, response, (size_t)length, NULL);
    for (size_t left = route->padding; status == SL_OK && left > 0;) {
        size_t size = left < sizeof body ? left : sizeof body;
        status = sl_socket_write(visitor->socket, memset(body, ' ', size), size, NULL);
        left -= size;
    }
    return status;
}

/* A visitor that has gone is no error of the server's. */
static int serve_visitor(void *arg, sl_value *out) {
    (void)out;
    struct visitor *visitor = arg;
    enum ending ending = KEEPS_ALIVE;
    char path[256];
    int status = SL_OK;
    while (status == SL_OK && ending == KEEPS_ALIVE &&
           (status = read_request(visitor->socket, path)) == SL_OK && *path) {
        const struct route *route = find_route(visitor->server, path);
        ending = route->ending;
        status = respond(visitor, route);
    }
    /* After an orderly close, half of a body that has no length would pass for the whole. */
    if (ending == RESETS || (ending == CLOSES && status != SL_OK)) {
        sl_socket_abort(visitor->socket);
        visitor->socket = NULL;
    }
    return status == SL_ECANCELED ? status : SL_OK;
}

static void see_off(void *arg) {
    struct visitor *visitor = arg;
    sl_socket_close(visitor->socket);
    free(visitor);
}

static int accept_visitors(void *arg, sl_value *out) {
    (void)out;
    struct site_server *server = arg;
    sl_socket *socket;
    int status;
    while ((status = sl_tcp_accept(server->listener, &socket)) == SL_OK) {
        server->connections++;
        struct visitor *visitor = malloc(sizeof *visitor);
        if (!visitor)
            abort();
        *visitor = (struct visitor){server, socket};
        const sl_task_options options = {.name = "visitor", .drop_arg = see_off};
        status = sl_spawn(serve_visitor, visitor, &options, NULL);
        if (status != SL_OK)
            break;
    }
    return status;
}

static void close_listener(void *arg) {
    const struct site_server *server = arg;
    sl_socket_close(server->listener);
}

int site_start(struct site_server *server, sl_loop **loop) {
    sl_address address;
    int status = sl_loop_start("server", loop);
    if (status == SL_OK)
        status = sl_tcp_listen(server->address ? server->address : "127.0.0.1", server->port,
                               &server->listener);
    if (status == SL_OK)
        status = sl_socket_local_address(server->listener, &address);
    if (status == SL_OK)
        status = sl_socket_detach(server->listener);
    if (status != SL_OK)
        return status;
    snprintf(server->url, sizeof server->url, "http://%s/", sl_address_format(&address).text);
    const sl_task_options options = {.name = "acceptor", .drop_arg = close_listener};
    return sl_submit(*loop, accept_visitors, server, &options, NULL);
}

static void add_word(char *line, size_t size, const char *mark, const char *word) {
    if (word)
        snprintf(line + strlen(line), size - strlen(line), " %s%s", mark, word);
}

static int keep_line(void *context, const struct page_report *page) {
    struct outcome *outcome = context;
    if (outcome->count == MOST_LINES)
        return SL_EASSERTION;
    char *line = outcome->lines[outcome->count++];
    size_t size = sizeof outcome->lines[0];
    snprintf(line, size, "%s %u", strchr(page->url + strlen("http://"), '/'), page->status);
    add_word(line, size, "", page->title);
    add_word(line, size, "!", page->error);
    add_word(line, size, ">", page->location);
    return SL_OK;
}

static int compare_lines(const void *one, const void *other) {
    return strcmp(one, other);
}

int crawl_served(struct site_server *server, struct crawl_options options,
                 struct outcome *outcome) {
    sl_loop *loop;
    int status = site_start(server, &loop);
    if (status != SL_OK)
        return status;
    options.url = options.url ? options.url : server->url;
    options.concurrency = options.concurrency ? options.concurrency : 4;
    options.max_depth = options.max_depth ? options.max_depth : UINT_MAX;
    options.max_bytes = options.max_bytes ? options.max_bytes : 1 << 20;
    options.timeout = options.timeout ? options.timeout : SL_SECONDS(60);
    options.report = keep_line;
    options.context = outcome;
    outcome->count = 0;
    status = crawl(&options, &outcome->totals);

    qsort(outcome->lines, outcome->count, sizeof outcome->lines[0], compare_lines);
    char *end = stpcpy(outcome->text, "");
    for (size_t i = 0; i < outcome->count; i++)
        end = stpcpy(stpcpy(end, i ? " | " : ""), outcome->lines[i]);

    /* The server's state may be on the caller's stack. */
    sl_protect_enter();
    int stopped = sl_loop_stop(loop);
    stopped = sl_protect_exit(stopped == SL_OK ? sl_loop_join(loop) : stopped);
    return status == SL_OK ? stopped : status;
}
