#include "http.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "response.h"

int http_client_open(struct http_client *client, const char *url, size_t max_bytes) {
    client->max_bytes = max_bytes;
    return url_site(url, &client->site);
}

void http_client_close(struct http_client *client) {
    while (client->idle_count > 0)
        sl_socket_close(client->idle[--client->idle_count]);
}

static int send_request(sl_socket *socket, const struct http_exchange *exchange) {
    const char *origin = exchange->client->site.origin;
    char request[URL_LONGEST + 256];
    int length = snprintf(request, sizeof request,
                          "GET %s HTTP/1.1\r\n"
                          "Host: %s\r\n"
                          "User-Agent: subloop-crawler/" SL_VERSION "\r\n"
                          "Accept: text/html, */*;q=0.5\r\n"
                          "Accept-Encoding: identity\r\n\r\n",
                          exchange->url + strlen(origin), origin + strlen("http://"));
    return sl_socket_write(socket, request, (size_t)length, NULL);
}

/* Takes the socket. *answered is whether a single byte came back. */
static int converse(sl_socket *socket, struct http_exchange *exchange, bool *answered) {
    struct response response;
    int status = response_begin(&response, exchange);
    if (status == SL_OK)
        status = send_request(socket, exchange);
    while (status == SL_OK && !response.finished) {
        char buffer[16 * 1024];
        size_t count;
        status = sl_socket_read(socket, buffer, sizeof buffer, &count);
        *answered |= count > 0;
        if (status == SL_OK)
            status = response_feed(&response, buffer, count);
    }
    status = response_end(&response, status);

    struct http_client *client = exchange->client;
    if (status == SL_OK && response.reusable && client->idle_count < HTTP_MAX_CONNECTIONS)
        client->idle[client->idle_count++] = socket;
    else
        sl_socket_close(socket);
    return status;
}

int http_get(void *arg, sl_value *out) {
    (void)out;
    struct http_exchange *exchange = arg;
    struct http_client *client = exchange->client;
    bool answered = false;
    if (client->idle_count > 0) {
        int status = converse(client->idle[--client->idle_count], exchange, &answered);
        /* A server may close an idle connection at any time. That is no failure of this request. */
        if (answered || status == SL_ECANCELED)
            return status;
    }
    sl_socket *socket;
    int status = sl_tcp_connect(client->site.host, client->site.port, &socket);
    return status == SL_OK ? converse(socket, exchange, &answered) : status;
}

void http_exchange_clear(struct http_exchange *exchange) {
    free(exchange->location);
    free(exchange->charset);
    free(exchange->body);
    *exchange = (struct http_exchange){.client = exchange->client, .url = exchange->url};
}

const char *http_error_name(int status) {
    if (status == HTTP_MALFORMED)
        return "bad_response";
    return status == HTTP_CUT_SHORT ? "cut_short" : sl_error_name(status);
}
