/* The crawler against pages as real sites serve them, on both backends. In the simulator every
 * response also comes in pieces of any size. */
#include <string.h>
#include <subloop/simnet.h>

#include "crawler/site.h"
#include "support/backends.h"

#define HTML "200 OK\r\nContent-Type: text/html"
#define MOVED(location) "302 Found\r\nLocation: " location "\r\n"

static struct site_server server;
static struct outcome outcome;

static const char *crawl_with(const struct route *routes, struct crawl_options options) {
    if (backend_is_simulated())
        CHECK_OK(sl_simnet_set(NULL, &(sl_simnet_conditions){.max_latency = SL_MICROSECONDS(100),
                                                             .faults = SL_SIMNET_SHORT_READS |
                                                                       SL_SIMNET_SHORT_WRITES}));
    server = (struct site_server){.routes = routes};
    CHECK_OK(crawl_served(&server, options, &outcome));
    return outcome.text;
}

static const char *crawl_of(const struct route *routes) {
    return crawl_with(routes, (struct crawl_options){0});
}

static void check_each_was_fetched_once(void) {
    for (size_t i = 0; server.routes[i].path; i++)
        CHECK_EQUAL(server.hits[i], 1);
}

ON_BOTH(each_page_is_fetched_once_however_it_is_spelt) {
    static const struct route routes[] = {
        {"/", .body = "<title>Home</title><a href=a/b.html><a href='./a/../a/b.html#part'><a "
                      "href='#top'><a href='HTTP://@'><a href='//@/a/%62.html'><a href=' "
                      "\n/a/b.\nhtml '><a href=''><a href='a\\b.html'><a href=../../a/b.html>"},
        {"/a/b.html", .body = "<TITLE>B</TITLE><A HREF=c?x=1&amp;y=2><a href='?q'><a href=..>"},
        {"/a/c?x=1&y=2", .body = "<title>C</title>"},
        {"/a/b.html?q", .body = "no title"},
        {0}};
    CHECK_TEXT(crawl_of(routes),
               "/ 200 Home | /a/b.html 200 B | /a/b.html?q 200 | /a/c?x=1&y=2 200 C");
    check_each_was_fetched_once();
}

ON_BOTH(odd_characters_in_links_are_escaped_as_a_browser_would) {
    static const struct route routes[] = {
        {"/", .head = HTML "; charset=utf-8\r\n",
         .body = "<a href='two words'><a href=页><a href='%e9%a1%b5'><a href='a%2Fb'><a "
                 "href='100%'><a href='?a[]=|'>"},
        {0}};
    CHECK_TEXT(crawl_of(routes), "/ 200 | /%E9%A1%B5 404 | /100%25 404 | /?a%5B%5D=%7C 404 | "
                                 "/a%2Fb 404 | /two%20words 404");
}

ON_SIMULATOR(links_that_leave_the_site_or_are_no_links_are_left_alone) {
    static const struct route routes[] = {
        {"/", .body = "<a href=http://elsewhere/><a href=https://@/><a href=http://@0/><a "
                      "href=mailto:a><a href='javascript:go()'><a href=http://[><a name=x><!-- <a "
                      "href=comment> --><script>s = '</b><a href=script>'</script>"},
        {0}};
    CHECK_TEXT(crawl_of(routes), "/ 200");
}

ON_BOTH(base_applies_to_the_whole_page_and_frames_are_followed) {
    static const struct route routes[] = {
        {"/", .body = "<area href=a><base target=x><base href=deep/><base href=/no/><iframe "
                      "src=b></iframe></body></html><a href=late>"},
        {0}};
    CHECK_TEXT(crawl_of(routes), "/ 200 | /deep/a 404 | /deep/b 404 | /deep/late 404");
}

ON_BOTH(tags_that_are_never_closed_hide_no_link, .seeds = 1) {
    static char body[2100];
    char *end = body;
    for (size_t i = 0; i < 400; i++)
        end = stpcpy(end, "<div>");
    stpcpy(end, "<a href=deep>");
    CHECK_TEXT(crawl_of((struct route[]){{"/", .body = body}, {0}}), "/ 200 | /deep 404");
}

ON_BOTH(titles_come_out_as_utf8_text) {
    static const struct route routes[] = {
        {"/", .body = "<title>\n  A &amp;\t&#x4e2d; \"q\" </title><a href=1><a href=2><a href=3><a "
                      "href=4><a href=5><a href=6><a href=7>"},
        {"/1", .head = HTML "; charset=\"GBK\"\r\n",
         .body = "<meta charset=utf-8><title>\xd6\xd0\xce\xc4</title>"},
        {"/2", .body = "<meta charset=windows-1251><title>\xc4\xe0</title>"},
        {"/3", .body = "<meta http-equiv=Content-Type content='text/html; "
                       "charset=Shift_JIS'><title>\x93\xfa\x96\x7b</title>"},
        {"/4", .body = "\xef\xbb\xbf<title>é</title>"},
        {"/5", .head = HTML ";charset=nonsense\r\n", .body = "<title>plain</title>"},
        {"/6", .body = "<svg><title>icon</title></svg>"},
        {"/7", .body = "<title>中</title><meta charset=utf-8>"},
        {0}};
    CHECK_TEXT(crawl_of(routes), "/ 200 A & 中 \"q\" | /1 200 中文 | /2 200 Да | /3 200 日本 | "
                                 "/4 200 é | /5 200 plain | /6 200 | /7 200 中");
}

ON_BOTH(bytes_that_are_no_text_are_not_passed_over_in_silence, .seeds = 2) {
    static const struct route routes[] = {
        {"/", .body = "<a href=1><a href=2>"},
        {"/1", .head = HTML "; charset=gb2312\r\n",
         .body = "<title>\xd6\xd0</title>\xff\xff<a href=no>"},
        {"/2", .head = HTML "; charset=utf-8\r\n", .body = "<title>\xff</title><a href=yes>"},
        {0}};
    CHECK_TEXT(crawl_of(routes), "/ 200 | /1 200 中 !bad_text | /2 200 !bad_text | /yes 404");
}

ON_BOTH(bodies_may_be_framed_in_every_way) {
    static const struct route routes[] = {
        {"/", .raw = "HTTP/1.1 200 OK\r\nX-Empty:\r\ncontent-TYPE: Text/HTML\r\nTransfer-Encoding: "
                     "chunked\r\n\r\n5\r\n<titl\r\n16;x=y\r\ne>chunks</title><a hre\r\n"
                     "4\r\nf=1>\r\n0\r\nTrailer: yes\r\n\r\n"},
        {"/1", .raw = "HTTP/1.0 200 OK\r\n\r\n<title>until the close</title><a href=2>",
         .ending = CLOSES},
        {"/2", .raw = "HTTP/1.1 103 Early Hints\r\nContent-Type: image/png\r\n\r\n"
                      "HTTP/1.1 200 OK\nContent-Length: 10\n\n<a href=3>"},
        {"/3", .raw = "HTTP/1.1 204 No Content\r\n\r\n"},
        {0}};
    CHECK_TEXT(crawl_of(routes), "/ 200 chunks | /1 200 until the close | /2 200 | /3 204");
    CHECK_EQUAL(server.connections, 2);
}

ON_BOTH(a_connection_that_the_server_dropped_costs_no_retry) {
    static const struct route routes[] = {
        {"/", .body = "<a href=1>", .ending = CLOSES},
        {"/1", .head = HTML "\r\nConnection: close\r\n", .body = "<a href=2>"},
        {"/2", .body = "<title>end</title>"},
        {0}};
    CHECK_TEXT(crawl_of(routes), "/ 200 | /1 200 | /2 200 end");
    CHECK_EQUAL(server.connections, 3);
}

ON_BOTH(only_html_is_read_and_only_so_much_of_it) {
    static const struct route routes[] = {
        {"/", .body = "<a href=text><a href=film><a href=big><a href=gz><a href=gone>"},
        {"/text", .head = "200 OK\r\nContent-Type: text/plain\r\n",
         .body = "<title>no</title><a href=no>"},
        {"/film", .raw = "HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\nand it never ends"},
        {"/big", .body = "<title>big</title><a href=early>"
                         "@@@@@@@@@@"
                         "<a href=no>"},
        {"/gz", .head = HTML "\r\nContent-Encoding: gzip\r\n", .body = "\x1f\x8b"},
        {"/gone", .head = "410 Gone\r\nContent-Type: text/html\r\n",
         .body = "<title>Gone</title><a href=no>"},
        {0}};
    CHECK_TEXT(crawl_with(routes, (struct crawl_options){.max_bytes = 100}),
               "/ 200 | /big 200 big !too_large | /early 404 | /film 200 | /gone 410 Gone | "
               "/gz 200 !compressed | /text 200");
    CHECK_EQUAL(outcome.totals.failures, 2);
}

ON_BOTH(a_redirect_is_reported_as_the_page_that_it_leads_to) {
    static const struct route routes[] = {
        {"/", .head = MOVED("dir")},
        {"/dir", .head = "301 Moved\r\nlocation: /dir/#top\r\n", .body = "<title>moved</title>"},
        {"/dir/", .body = "<title>Dir</title><a href=old><a href=new><a href=/><a href=nowhere>"},
        {"/dir/old", .head = "308 Permanent\r\nLocation: new\r\n"},
        {"/dir/new", .body = "<title>New</title>"},
        {"/dir/nowhere", .head = "302 Found\r\n"},
        {0}};
    CHECK_TEXT(crawl_of(routes), "/dir/ 200 Dir | /dir/new 200 New | /dir/nowhere 302");
    check_each_was_fetched_once();
}

ON_SIMULATOR(a_redirect_off_the_site_is_not_followed) {
    static const struct route routes[] = {{"/", .body = "<a href=out><a href=bad>"},
                                          {"/out", .head = MOVED("https://Elsewhere")},
                                          {"/bad", .head = MOVED("http://[")},
                                          {0}};
    CHECK_TEXT(crawl_of(routes), "/ 200 | /bad 302 !bad_redirect | /out 302 >https://elsewhere/");
}

ON_BOTH(a_redirect_loop_is_reported_once_wherever_it_is_entered) {
    static const struct route routes[] = {{"/", .body = "<a href=a><a href=b><a href=self>"},
                                          {"/a", .head = MOVED("b")},
                                          {"/b", .head = MOVED("a")},
                                          {"/self", .head = MOVED("self")},
                                          {0}};
    const char *text = crawl_of(routes);
    CHECK(!strcmp(text, "/ 200 | /a 302 !redirect_loop | /self 302 !redirect_loop") ||
          !strcmp(text, "/ 200 | /b 302 !redirect_loop | /self 302 !redirect_loop"));
    check_each_was_fetched_once();
}

ON_BOTH(an_endless_chain_of_redirects_is_given_up, .seeds = 2) {
    static struct route routes[MOST_ROUTES];
    static char paths[MOST_ROUTES][MOST_ROUTES + 1];
    for (size_t i = 0; i + 1 < MOST_ROUTES; i++) {
        memset(paths[i], '/', i + 1);
        routes[i] = (struct route){paths[i], .head = MOVED(".//")};
    }
    CHECK_TEXT(crawl_of(routes), "///////////////////// 302 !too_many_redirects");
}

ON_BOTH(the_depth_of_a_page_is_that_of_its_shortest_path) {
    static const struct route routes[] = {{"/", .body = "<a href=1><a href=jump>"},
                                          {"/1", .body = "<a href=2><a href=near>"},
                                          {"/2", .body = "<a href=3>"},
                                          {"/jump", .head = MOVED("near")},
                                          {"/near", .body = "<a href=far>"},
                                          {"/far", .body = "<a href=too-far>"},
                                          {0}};
    CHECK_TEXT(crawl_with(routes, (struct crawl_options){.max_depth = 2}),
               "/ 200 | /1 200 | /2 200 | /far 200 | /near 200");
}

ON_BOTH(what_may_go_better_is_tried_again, .seeds = 10) {
    static const struct route routes[] = {
        {"/", .head = "503 Busy\r\n", .only_first = 1},
        {"/", .body = "<a href=cut><a href=reset><a href=junk><a href=down><a href=missing>"},
        {"/cut", .raw = "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nless", .ending = CLOSES},
        {"/reset", .raw = "HTTP/1.0 200 OK\r\n\r\n<title>seems whole</title>", .ending = RESETS},
        {"/junk", .raw = "SSH-2.0\r\n"},
        {"/down", .head = "500 Oops\r\n", .body = "<title>Oops</title>"},
        {"/missing", .head = "404 Not Found\r\n"},
        {0}};
    CHECK_TEXT(crawl_with(routes, (struct crawl_options){.retries = 1}),
               "/ 200 | /cut 0 !cut_short | /down 500 Oops | /junk 0 !bad_response | "
               "/missing 404 | /reset 0 !reset");
    for (size_t i = 2; i < 7; i++)
        CHECK_EQUAL(server.hits[i], i < 6 ? 2 : 1);
}

ON_SIMULATOR(requests_time_out_and_only_so_many_run_at_a_time) {
    static const struct route routes[] = {{"/", .body = "<a href=1><a href=2><a href=3>"},
                                          {"/1", .raw = ""},
                                          {"/2", .raw = "HTTP/1.1 200"},
                                          {"/3", .raw = ""},
                                          {0}};
    const struct crawl_options options = {.concurrency = 2, .timeout = SL_SECONDS(5), .retries = 1};
    CHECK_TEXT(crawl_with(routes, options),
               "/ 200 | /1 0 !timeout | /2 0 !timeout | /3 0 !timeout");
    CHECK_EQUAL(outcome.totals.timeouts, 6);
    CHECK_EQUAL(sl_now() / SL_SECONDS(1), 20);
}

int main(void) {
    return run_listed_tests("pages");
}
