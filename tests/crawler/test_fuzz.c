/* The crawler's own source under the fuzzer, against a network that fails in every way. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subloop/simnet.h>
#include <subloop/test.h>

#include "crawler/site.h"
#include "support/backends.h"

static const struct route routes[] = {
    {"/", .body = "<title>home</title><a href=a><a href=b#x><a href=old><a href=/>"},
    {"/a", .body = "<title>a</title><a href=c><a href=b>", .ending = CLOSES},
    {"/b", .raw = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
                  "8\r\n<title>b\r\n12\r\n</title><a href=d>\r\n0\r\n\r\n"},
    {"/old", .head = "301 Moved\r\nLocation: c\r\n"},
    {"/c", .raw = "HTTP/1.0 200 OK\r\n\r\n<title>c</title><a href=d>", .ending = CLOSES},
    {"/d", .body = "<title>d</title><a href=a>"},
    {0}};

/* What the table above should come to. A redirect has a line only if it failed. */
static const struct expected_page {
    const char *path, *line_if_fetched;
    size_t links[3]; /* 0 is none */
} pages[] = {{"/", "/ 200 home", {1, 2, 3}}, {"/a", "/a 200 a", {4, 2}},
             {"/b", "/b 200 b", {5}},        {"/old", NULL, {4}},
             {"/c", "/c 200 c", {5}},        {"/d", "/d 200 d", {1}}};

enum {
    PAGES = sizeof pages / sizeof *pages
};

/* The one line of a page, or NULL. */
static const char *line_of(const struct outcome *outcome, const char *path) {
    const char *found = NULL;
    for (size_t i = 0; i < outcome->count; i++) {
        const char *line = outcome->lines[i];
        if (strncmp(line, path, strlen(path)) != 0 || line[strlen(path)] != ' ')
            continue;
        if (found)
            SL_FAIL("%s was reported twice: %s", path, outcome->text);
        found = line;
    }
    return found;
}

/* Checks a page that the crawl must have heard of, and all that it leads to. Returns their lines.
 */
static size_t check_page(const struct outcome *outcome, size_t index, bool checked[PAGES]) {
    if (checked[index])
        return 0;
    checked[index] = true;
    const struct expected_page *page = &pages[index];
    const char *line = line_of(outcome, page->path);
    if (line && strstr(line, " 0 !"))
        return 1;
    if (!line != !page->line_if_fetched || (line && strcmp(line, page->line_if_fetched) != 0))
        SL_FAIL("%s is missing or wrong: %s", page->path, outcome->text);
    size_t lines = line != NULL;
    for (size_t i = 0; i < 3 && page->links[i]; i++)
        lines += check_page(outcome, page->links[i], checked);
    return lines;
}

static void mark(const struct outcome *outcome, const char *error) {
    sl_sometimes(error, strstr(outcome->text, error) != NULL);
}

static int crawl_through_faults(void *arg, sl_value *out) {
    (void)arg, (void)out;
    SL_ASSERT_OK(sl_simnet_add_host("site.test", "10.0.0.1"));
    SL_ASSERT_OK(sl_simnet_set("site.test", &(sl_simnet_conditions){
                                                .max_latency = SL_MILLISECONDS(50),
                                                .window = 128,
                                                .faults = SL_SIMNET_ALL_FAULTS,
                                                .stall = SL_SECONDS(2),
                                            }));
    struct site_server server = {.routes = routes, .address = "10.0.0.1", .port = 80};
    const struct crawl_options options = {.url = "http://site.test",
                                          .concurrency = 1 + sl_choose(3),
                                          .retries = sl_choose(2),
                                          .timeout = SL_SECONDS(2),
                                          .parse_delay = SL_MILLISECONDS(20),
                                          .single_loop = sl_choose(2)};
    struct outcome outcome;
    int status = crawl_served(&server, options, &outcome);
    SL_ASSERT(status == SL_OK || status == SL_ECANCELED);

    bool checked[PAGES] = {false};
    if (check_page(&outcome, 0, checked) != outcome.count)
        SL_FAIL("nothing links to some of these: %s", outcome.text);
    SL_ASSERT(outcome.totals.pages == outcome.count);
    sl_sometimes("every page is fetched", outcome.count == 5 && outcome.totals.failures == 0);
    mark(&outcome, "!timeout");
    mark(&outcome, "!reset");
    mark(&outcome, "!refused");
    mark(&outcome, "!no_host");
    mark(&outcome, "!cancelled");
    return status;
}

static sl_test_result run(sl_test test, sl_test_verdict expected) {
    setenv("SUBLOOP_OUT", scratch_folder(), 0);
    sl_test_result result;
    if (sl_test_run(&test, &result) != expected)
        fail_test_at(result.text, __FILE__, __LINE__);
    return result;
}

OUTSIDE_A_RUN(each_page_is_reported_once_as_fetched_or_as_failed) {
    sl_test_result result = run((sl_test){.name = "crawler",
                                          .main = crawl_through_faults,
                                          .runs = 3000,
                                          .inject_cancel = true,
                                          .deny = "swallowed_cancel"},
                                SL_TEST_PASSED);
    fputs(result.text, stdout);
    assert_true(result.runs >= 3000);
    sl_test_result_free(&result);
}

static int crawl_with_a_slow_parser(void *single_loop, sl_value *out) {
    (void)out;
    SL_ASSERT_OK(sl_simnet_set(NULL, &(sl_simnet_conditions){.max_latency = SL_MILLISECONDS(5)}));
    struct site_server server = {.routes = overlapping_pages};
    struct outcome outcome;
    const struct crawl_options options = {.timeout = SL_MILLISECONDS(1500),
                                          .parse_delay = SL_SECONDS(3),
                                          .single_loop = *(bool *)single_loop};
    SL_ASSERT_OK(crawl_served(&server, options, &outcome));
    SL_ASSERT((outcome.totals.timeouts > 0) == options.single_loop);
    return SL_OK;
}

static sl_test slow_parser_test(bool *single_loop) {
    return (sl_test){.name = "slow_parser",
                     .main = crawl_with_a_slow_parser,
                     .state = single_loop,
                     .runs = 20,
                     .deny = "starved_timeout"};
}

OUTSIDE_A_RUN(on_one_loop_a_slow_parser_is_named_for_the_timeouts) {
    sl_test_result result = run(slow_parser_test(&(bool){true}), SL_TEST_FAILED);
    assert_string_equal(result.findings, "starved_timeout");
    assert_contains_in_order(result.text, "/slower timed out", "parse", "held loop main");
    sl_test_result_free(&result);
}

OUTSIDE_A_RUN(with_a_sub_loop_it_causes_none) {
    sl_test_result result = run(slow_parser_test(&(bool){false}), SL_TEST_PASSED);
    assert_string_equal(result.findings, "");
    sl_test_result_free(&result);
}

int main(void) {
    return run_listed_tests("the fuzzed crawler");
}
