/* build/examples/crawler as its users run it, against a server on real sockets. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

#include "crawler/site.h"
#include "support/support.h"

static struct {
    struct site_server site;
    pthread_t thread;
    sem_t listening;
    sl_event *stop;
    int status;
} server;

static int serve_until_stopped(void *arg, sl_value *out) {
    (void)arg, (void)out;
    sl_loop *loop;
    int status = sl_event_new("stop", &server.stop);
    if (status == SL_OK)
        status = site_start(&server.site, &loop);
    server.status = status;
    sem_post(&server.listening);
    return status == SL_OK ? sl_event_wait(server.stop) : status;
}

static void *server_main(void *arg) {
    (void)arg;
    return sl_run(serve_until_stopped, NULL, NULL) == SL_OK ? &server : NULL;
}

/* Returns its URL. */
static const char *serve(const struct route *routes, const char *address) {
    server.site = (struct site_server){.routes = routes, .address = address};
    assert_int_equal(sem_init(&server.listening, 0, 0), 0);
    assert_int_equal(pthread_create(&server.thread, NULL, server_main, NULL), 0);
    assert_int_equal(sem_wait(&server.listening), 0);
    if (server.status == SL_EUNREACHABLE && address) {
        pthread_join(server.thread, NULL);
        server.stop = NULL;
        skip(); /* this machine has no IPv6 */
    }
    assert_int_equal(server.status, SL_OK);
    return server.site.url;
}

static int stop_server(void **state) {
    (void)state;
    void *ended_well = &server;
    if (server.stop &&
        (sl_event_set(server.stop) != SL_OK || pthread_join(server.thread, &ended_well)))
        return -1;
    return ended_well ? 0 : -1;
}

#define RUN_CRAWLER(...) RUN_PROGRAM(built_path("examples/crawler"), __VA_ARGS__)

static const struct route small_site[] = {
    {"/", .body = "<title>\"Home\" \\ &eacute;</title><a href=next>"},
    {"/next", .body = "<a href=broken>"},
    {"/broken", .raw = "nonsense"},
    {0}};

static void each_page_is_a_line_of_json(void **state) {
    (void)state;
    const char *url = serve(small_site, NULL);
    struct ran ran = RUN_CRAWLER("--retries", "0", url);
    assert_exit(ran, 1);
    assert_string_equal(
        ran.out,
        formatted("{\"url\": \"%s\", \"status\": 200, \"title\": \"\\\"Home\\\" \\\\ é\"}\n"
                  "{\"url\": \"%snext\", \"status\": 200, \"title\": null}\n"
                  "{\"url\": \"%sbroken\", \"status\": null, \"title\": null, "
                  "\"error\": \"bad_response\"}\n",
                  url, url, url));
    assert_string_equal(ran.err, "crawler: pages 3, failed 1, timeouts 0\n");

    ran = RUN_CRAWLER("--depth=0", "--concurrency=1", "--max-bytes=1e3", url);
    assert_exit(ran, 0);
    assert_int_equal(occurrences(ran.out, "\n"), 1);
}

static void a_site_may_be_on_ipv6(void **state) {
    (void)state;
    struct ran ran = RUN_CRAWLER("--depth=1", serve(small_site, "::1"));
    assert_exit(ran, 0);
    assert_contains(ran.out, formatted("\"%snext\", \"status\": 200", server.site.url));
}

static void a_slow_parser_starves_requests_only_on_a_single_loop(void **state) {
    (void)state;
    const char *url = serve(overlapping_pages, NULL);
    struct ran ran = RUN_CRAWLER("--timeout=0.7", "--parse-delay=0.8", "--retries=0", url);
    assert_exit(ran, 0);
    assert_contains(ran.err, "pages 3, failed 0, timeouts 0");

    ran = RUN_CRAWLER("--timeout=0.7", "--parse-delay=0.8", "--retries=0", "--single-loop", url);
    assert_exit(ran, 1);
    assert_contains(ran.out, "slower\", \"status\": null, \"title\": null, \"error\": \"timeout\"");
}

/* The shell is signalled once the first line is out, and has become the crawler by then. */
static void ctrl_c_reports_what_was_left(void **state) {
    (void)state;
    static const struct route routes[] = {
        {"/", .body = "<a href=silent><a href=waiting>"}, {"/silent", .raw = ""}, {0}};
    const char *out = scratch_file("out", "");
    signal(SIGINT, SIG_DFL); /* in case this suite runs in the background */
    struct ran ran = RUN_SHELL("(until [ -s '%s' ]; do sleep 0.01; done; kill -INT $$) & "
                               "exec '%s' --concurrency=1 --timeout=200 '%s' >'%s'",
                               out, built_path("examples/crawler"), serve(routes, NULL), out);
    assert_exit(ran, 130);
    assert_contains(ran.err, "pages 3, failed 2");
    assert_int_equal(occurrences(file_text(out), "\"error\": \"cancelled\""), 2);
}

static void output_that_cannot_be_written_is_an_error(void **state) {
    (void)state;
    struct ran ran =
        RUN_SHELL("'%s' '%s' >/dev/full", built_path("examples/crawler"), serve(small_site, NULL));
    assert_exit(ran, 2);
    assert_contains(ran.err, "cannot write the output: No space left");
}

static void https_gets_a_clear_message(void **state) {
    (void)state;
    static const struct route routes[] = {
        {"/", .head = "301 Moved\r\nLocation: https://localhost/\r\n"}, {0}};
    const char *url = serve(routes, NULL);
    struct ran ran = RUN_CRAWLER(formatted("HTTPS%s", url + 4));
    assert_exit(ran, 2);
    assert_contains(ran.err, "https is not supported");

    ran = RUN_CRAWLER(url);
    assert_contains(ran.out,
                    "\"status\": 301, \"title\": null, \"location\": \"https://localhost/");
    assert_contains_in_order(ran.err, "redirects to another site", "https is not supported");
}

static void bad_arguments_are_explained(void **state) {
    (void)state;
    const char *url = serve(small_site, NULL);
    const char *bad_urls[] = {"", "/a/path", "http://", "http://[", formatted("ftp%s", url + 4)};
    for (size_t i = 0; i < sizeof bad_urls / sizeof *bad_urls; i++) {
        struct ran ran = RUN_CRAWLER(bad_urls[i]);
        assert_exit(ran, 2);
        assert_contains(ran.err, "must look like http://");
    }
    const char *bad_options[] = {"--concurrency=0", "--depth=1.5", "--timeout=nan", "--retries=x"};
    for (size_t i = 0; i < sizeof bad_options / sizeof *bad_options; i++) {
        struct ran ran = RUN_CRAWLER(bad_options[i], url);
        assert_exit(ran, 2);
        assert_contains(ran.err, "number from");
    }
    assert_exit(RUN_CRAWLER("--unknown", url), 2);
    assert_exit(RUN_CRAWLER(url, url), 2);
    assert_contains(RUN_CRAWLER("--help").out, "--single-loop");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_page_is_a_line_of_json, stop_server),
        cmocka_unit_test_teardown(a_site_may_be_on_ipv6, stop_server),
        cmocka_unit_test_teardown(a_slow_parser_starves_requests_only_on_a_single_loop,
                                  stop_server),
        cmocka_unit_test_teardown(ctrl_c_reports_what_was_left, stop_server),
        cmocka_unit_test_teardown(output_that_cannot_be_written_is_an_error, stop_server),
        cmocka_unit_test_teardown(https_gets_a_clear_message, stop_server),
        cmocka_unit_test_teardown(bad_arguments_are_explained, stop_server),
    };
    return cmocka_run_group_tests_name("the crawler's command", tests, NULL, NULL);
}
