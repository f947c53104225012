/* Runs the libcurl code of docs/networking.md against a server on the very same loop, which could
 * never answer if that code blocked. */
#include <curl/curl.h>
#include <string.h>

#include "net/peers.h"

int perform_transfer(CURL *easy, CURLcode *result);

enum {
    BODY_BYTES = 1 << 20
};

static sl_socket *accept_request(sl_socket *listener) {
    sl_socket *socket;
    CHECK_OK(sl_tcp_accept(listener, &socket));
    char request[1024] = "";
    for (size_t have = 0, count = 1; count > 0 && !strstr(request, "\r\n\r\n"); have += count)
        CHECK_OK(sl_socket_read(socket, request + have, sizeof request - 1 - have, &count));
    CHECK(strncmp(request, "GET /page ", strlen("GET /page ")) == 0);
    return socket;
}

static size_t check_body(char *bytes, size_t size, size_t count, void *total) {
    uint8_t expected[CURL_MAX_WRITE_SIZE];
    pattern_fill(expected, size * count, *(size_t *)total);
    CHECK(memcmp(bytes, expected, size * count) == 0);
    *(size_t *)total += size * count;
    return size * count;
}

struct download {
    uint16_t port;
    long limit_ms; /* libcurl's own */
    size_t received;
};

static int download(void *arg, sl_value *out) {
    struct download *download = arg;
    CURL *easy = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, "http://127.0.0.1/page");
    curl_easy_setopt(easy, CURLOPT_PORT, (long)download->port);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, download->limit_ms);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, check_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, &download->received);
    CURLcode result;
    int status = perform_transfer(easy, &result);
    curl_easy_cleanup(easy);
    *out = sl_number(result);
    return status;
}

ON_THREADS(transfers_run_side_by_side) {
    sl_socket *listener = listener_at("127.0.0.1");
    struct download downloads[] = {{.port = port_of(listener)}, {.port = port_of(listener)}};
    sl_future *tasks[] = {start(download, &downloads[0]), start(download, &downloads[1])};
    sl_socket *sockets[] = {accept_request(listener), accept_request(listener)};
    uint8_t *body = sl_run_alloc(BODY_BYTES);
    pattern_fill(body, BODY_BYTES, 0);
    for (size_t i = 0; i < 2; i++) {
        send_text(sockets[i], "HTTP/1.0 200 OK\r\n\r\n");
        CHECK_OK(sl_socket_write(sockets[i], body, BODY_BYTES, NULL));
        sl_socket_close(sockets[i]);
    }
    for (size_t i = 0; i < 2; i++) {
        int64_t result;
        CHECK_OK(finish(tasks[i], &result));
        CHECK_EQUAL(result, CURLE_OK);
        CHECK_EQUAL(downloads[i].received, BODY_BYTES);
    }
    sl_socket_close(listener);
}

ON_THREADS(a_cancel_ends_a_transfer_and_its_connection) {
    sl_socket *listener = listener_at("127.0.0.1");
    sl_future *task = start(download, &(struct download){.port = port_of(listener)});
    sl_socket *socket = accept_request(listener);
    CHECK_OK(sl_cancel(task));
    CHECK_STATUS(finish(task, NULL), SL_ECANCELED);
    CHECK_OK(read_nothing(socket));
    sl_socket_close(socket);
    sl_socket_close(listener);
}

ON_THREADS(the_timers_of_libcurl_fire) {
    sl_socket *listener = listener_at("127.0.0.1");
    sl_value result;
    CHECK_OK(download(&(struct download){.port = port_of(listener), .limit_ms = 50}, &result));
    CHECK_EQUAL(result.number, CURLE_OPERATION_TIMEDOUT);
    sl_socket_close(listener);
}

int main(void) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    int status = run_listed_tests("libcurl");
    curl_global_cleanup();
    return status;
}
