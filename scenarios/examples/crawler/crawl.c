#include "crawl.h"

#include <stdlib.h>
#include <string.h>

#include "frontier.h"
#include "html.h"
#include "http.h"
#include "url.h"

enum {
    MAX_REDIRECTS = 20
};

#define FIRST_BACKOFF SL_MILLISECONDS(100)
#define LONGEST_BACKOFF SL_SECONDS(10)

/* Only `client` is touched on the network's loop. */
struct crawler {
    const struct crawl_options *options;
    struct crawl_totals *totals;
    struct frontier frontier;
    unsigned depth; /* of the level under way */
    sl_semaphore *slots;
    sl_loop *network;
    struct http_client client;
};

static int report(struct crawler *crawler, struct page *page, struct page_report report) {
    report.url = page->url;
    page->settled = true;
    crawler->totals->pages++;
    crawler->totals->failures += report.error != NULL;
    return crawler->options->report(crawler->options->context, &report);
}

static bool may_go_better(int status, const struct http_exchange *exchange) {
    if (status != SL_OK)
        return status != SL_ECANCELED;
    return exchange->status >= 500 || exchange->status == 429 || exchange->status == 408;
}

/* The exchange can stay on this stack: sl_run_on returns only when the request has ended. */
static int fetch(struct crawler *crawler, struct http_exchange *exchange) {
    sl_duration backoff = FIRST_BACKOFF;
    for (unsigned retries = 0;; retries++) {
        sl_timeout limit;
        sl_timeout_enter(&limit, crawler->options->timeout);
        int status = sl_run_on_with(crawler->network, http_get, exchange,
                                    &(sl_task_options){.name = "request"}, NULL);
        status = sl_timeout_exit(&limit, status);
        crawler->totals->timeouts += status == SL_ETIMEOUT;
        if (!may_go_better(status, exchange) || retries == crawler->options->retries)
            return status;

        status = sl_sleep(backoff);
        if (status != SL_OK)
            return status;
        backoff = backoff < LONGEST_BACKOFF / 2 ? 2 * backoff : LONGEST_BACKOFF;
    }
}

struct parsing {
    struct crawler *crawler;
    const struct http_exchange *exchange;
    struct html_summary summary;
};

static int add_link(void *context, const char *url) {
    struct crawler *crawler = context;
    if (!url_is_on(url, &crawler->client.site))
        return SL_OK;
    return frontier_add(&crawler->frontier, url) ? SL_OK : SL_ENOMEM;
}

/* It never suspends, so it holds its loop for as long as it takes. */
static int parse(void *arg, sl_value *out) {
    (void)out;
    struct parsing *parsing = arg;
    struct crawler *crawler = parsing->crawler;
    const struct http_exchange *exchange = parsing->exchange;
    bool follows = exchange->status < 300 && crawler->depth < crawler->options->max_depth;
    struct html_page page = {exchange->url, exchange->charset, exchange->body, exchange->size};
    sl_busy(crawler->options->parse_delay);
    return html_read(&page, &parsing->summary, follows ? add_link : NULL, crawler);
}

static int read_page(struct crawler *crawler, struct page *page,
                     const struct http_exchange *exchange) {
    struct parsing parsing = {.crawler = crawler, .exchange = exchange};
    int status = SL_OK;
    if (exchange->size > 0)
        status = sl_wait_for_task(parse, &parsing, &(sl_task_options){.name = "parser"}, SL_FOREVER,
                                  NULL);
    const char *damage = parsing.summary.damaged ? "bad_text" : NULL;
    if (status == SL_OK)
        status = report(crawler, page,
                        (struct page_report){.status = exchange->status,
                                             .title = parsing.summary.title,
                                             .error = exchange->flaw ? exchange->flaw : damage});
    free(parsing.summary.title);
    return status;
}

/* A redirect is no page: what it leads to is reported instead, and is stored in *next. */
static int redirect(struct crawler *crawler, struct page *page,
                    const struct http_exchange *exchange, unsigned hops, struct page **next) {
    struct page_report outcome = {.status = exchange->status};
    char *url;
    int status = url_resolve(page->url, exchange->location, &url);
    if (status == URL_INVALID) {
        outcome.error = "bad_redirect";
    } else if (status != SL_OK) {
        return status;
    } else if (!url_is_on(url, &crawler->client.site)) {
        outcome.location = url;
    } else if (hops == MAX_REDIRECTS) {
        outcome.error = "too_many_redirects";
    } else {
        *next = frontier_add(&crawler->frontier, url);
        free(url);
        url = NULL;
        if (!*next || page_redirect(page, *next))
            return *next ? SL_OK : SL_ENOMEM;
        outcome.error = "redirect_loop";
    }
    status = report(crawler, page, outcome);
    free(url);
    return status;
}

/* A task for each page. What fails only that page is reported; any other error ends the crawl. */
static int visit(void *arg, sl_value *out) {
    (void)out;
    struct page *page = arg;
    struct crawler *crawler = page->context;
    int status = SL_OK;
    for (unsigned hops = 0; status == SL_OK && page && !page->started; hops++) {
        page->started = true;
        struct page *next = NULL;
        struct http_exchange exchange = {.client = &crawler->client, .url = page->url};
        status = fetch(crawler, &exchange);
        if (status == SL_OK && exchange.location)
            status = redirect(crawler, page, &exchange, hops, &next);
        else if (status == SL_OK)
            status = read_page(crawler, page, &exchange);
        else if (status != SL_ECANCELED)
            status = report(crawler, page, (struct page_report){.error = http_error_name(status)});
        http_exchange_clear(&exchange);
        page = next;
    }
    return status;
}

/* Runs however the task ends, even if it never starts. */
static void give_back_slot(void *arg) {
    const struct page *page = arg;
    const struct crawler *crawler = page->context;
    if (sl_semaphore_release(crawler->slots) != SL_OK)
        abort();
}

/* Visits the next `count` pages of the frontier, which meanwhile grows by their links. */
static int crawl_level(struct crawler *crawler, size_t count) {
    sl_group visits;
    sl_group_enter(&visits);
    int status = SL_OK;
    while (count-- > 0 && (status = sl_semaphore_acquire(crawler->slots)) == SL_OK) {
        struct page *page = frontier_take(&crawler->frontier);
        page->context = crawler;
        const sl_task_options options = {.name = page->url, .drop_arg = give_back_slot};
        status = sl_group_spawn(&visits, visit, page, &options, NULL);
        if (status != SL_OK)
            break;
    }
    return sl_group_exit(&visits, status);
}

static int crawl_site(struct crawler *crawler) {
    int status = SL_OK;
    for (; status == SL_OK && crawler->frontier.waiting > 0; crawler->depth++)
        status = crawl_level(crawler, crawler->frontier.waiting);

    int reported = status == SL_ECANCELED ? SL_OK : status;
    for (struct page *page = crawler->frontier.first; page && reported == SL_OK;
         page = page->next) {
        if (!page->settled)
            reported = report(crawler, page, (struct page_report){.error = "cancelled"});
    }
    return reported == SL_OK ? status : reported;
}

int crawl(const struct crawl_options *options, struct crawl_totals *totals) {
    *totals = (struct crawl_totals){0};
    struct crawler crawler = {.options = options, .totals = totals, .network = sl_loop_current()};
    char *start;
    int status = url_resolve(NULL, options->url, &start);
    if (status == SL_OK)
        status = http_client_open(&crawler.client, start, options->max_bytes);
    if (status == SL_OK)
        status = add_link(&crawler, start);
    if (status == SL_OK)
        status = sl_semaphore_new("slots", options->concurrency, &crawler.slots);
    if (status == SL_OK && !options->single_loop)
        status = sl_loop_start("network", &crawler.network);
    if (status == SL_OK)
        status = crawl_site(&crawler);

    http_client_close(&crawler.client);
    sl_semaphore_free(crawler.slots);
    frontier_clear(&crawler.frontier);
    free(start);
    return status;
}
