/* The crawler's command line. */
#include <errno.h>
#include <getopt.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "crawl.h"
#include "http.h"

enum {
    EXIT_SOME_FAILED = 1,
    EXIT_UNABLE = 2,
    EXIT_INTERRUPTED = 130,
    CANNOT_WRITE = 100 /* a status */
};

static const char usage[] =
    "usage: crawler [OPTION]... URL\n"
    "Follows the links of one http site, and prints a line of JSON for each page.\n\n"
    "  --concurrency N        requests at a time (8)\n"
    "  --timeout SECONDS      for each request (10)\n"
    "  --retries N            after a request has failed (2)\n"
    "  --depth N              follow at most this many links in a row (no limit)\n"
    "  --max-bytes N          read no more of a page (8388608)\n"
    "  --parse-delay SECONDS  make parsing each page take this much longer (0)\n"
    "  --single-loop          fetch on the loop that parses, so that requests wait for it\n";

static const char https_advice[] =
    "crawler: https is not supported, as this example has no TLS. Give an http:// URL, or see\n"
    "docs/networking.md for driving libcurl from a task.\n";

struct job {
    struct crawl_options options;
    struct crawl_totals totals;
    int write_error;
};

static bool is_https(const char *url) {
    return strncmp(url, "https:", strlen("https:")) == 0;
}

static int print_page(void *context, const struct page_report *page) {
    struct job *job = context;
    json_t *line =
        json_pack("{ss so? so? ss* ss*}", "url", page->url, "status",
                  page->status ? json_integer(page->status) : NULL, "title",
                  json_string(page->title), "error", page->error, "location", page->location);
    if (!line)
        return SL_ENOMEM;
    if (json_dumpf(line, stdout, 0) != 0 || putchar('\n') == EOF || fflush(stdout) != 0)
        job->write_error = errno;
    json_decref(line);
    if (page->location && job->totals.pages == 1)
        fprintf(stderr, "crawler: the first page redirects to another site, %s\n%s", page->location,
                is_https(page->location) ? https_advice : "");
    return job->write_error ? CANNOT_WRITE : SL_OK;
}

static int main_task(void *arg, sl_value *out) {
    (void)out;
    struct job *job = arg;
    int status = sl_stop_on_interrupt();
    return status == SL_OK ? crawl(&job->options, &job->totals) : status;
}

static double number(const char *option, double low, double high, bool whole) {
    char *end;
    double value = strtod(optarg, &end);
    if (end != optarg && !*end && value >= low && value <= high &&
        (!whole || value == (double)(long)value))
        return value;
    fprintf(stderr, "crawler: --%s takes a %snumber from %.10g to %.10g\n", option,
            whole ? "whole " : "", low, high);
    exit(EXIT_UNABLE);
}

static void read_options(int argc, char **argv, struct crawl_options *options) {
    static const struct option known[] = {{"concurrency", required_argument, NULL, 'c'},
                                          {"timeout", required_argument, NULL, 't'},
                                          {"retries", required_argument, NULL, 'r'},
                                          {"depth", required_argument, NULL, 'd'},
                                          {"max-bytes", required_argument, NULL, 'b'},
                                          {"parse-delay", required_argument, NULL, 'p'},
                                          {"single-loop", no_argument, NULL, 's'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    int letter, index = 0;
    while ((letter = getopt_long(argc, argv, "h", known, &index)) != -1 && letter != '?') {
        const char *name = known[index].name;
        if (letter == 'c')
            options->concurrency = (unsigned)number(name, 1, HTTP_MAX_CONNECTIONS, true);
        else if (letter == 't')
            options->timeout = SL_SECONDS(number(name, 0.001, 86400, false));
        else if (letter == 'r')
            options->retries = (unsigned)number(name, 0, 1000, true);
        else if (letter == 'd')
            options->max_depth = (unsigned)number(name, 0, INT_MAX, true);
        else if (letter == 'b')
            options->max_bytes = (size_t)number(name, 1, 1 << 30, true);
        else if (letter == 'p')
            options->parse_delay = SL_SECONDS(number(name, 0, 86400, false));
        else if (letter == 's')
            options->single_loop = true;
        else
            exit(fputs(usage, stdout) == EOF ? EXIT_UNABLE : EXIT_SUCCESS);
    }
    if (letter == '?' || optind != argc - 1) {
        fputs(usage, stderr);
        exit(EXIT_UNABLE);
    }
    options->url = argv[optind];
}

static bool check_url(const char *typed) {
    char *url;
    struct site site;
    bool usable = url_resolve(NULL, typed, &url) == SL_OK && url_site(url, &site) == SL_OK;
    if (url && is_https(url))
        fputs(https_advice, stderr);
    else if (!usable)
        fputs("crawler: the URL must look like http://host[:port][/path]\n", stderr);
    free(url);
    return usable;
}

int main(int argc, char **argv) {
    struct job job = {.options = {.concurrency = 8,
                                  .retries = 2,
                                  .max_depth = UINT_MAX,
                                  .max_bytes = 8 << 20,
                                  .timeout = SL_SECONDS(10),
                                  .report = print_page,
                                  .context = &job}};
    read_options(argc, argv, &job.options);
    if (!check_url(job.options.url))
        return EXIT_UNABLE;

    int status = sl_run(main_task, &job, NULL);
    if (job.write_error) {
        fprintf(stderr, "crawler: cannot write the output: %s\n", strerror(job.write_error));
        return EXIT_UNABLE;
    }
    if (status != SL_OK && status != SL_ECANCELED) {
        fprintf(stderr, "crawler: %s\n", sl_error_text(status));
        return EXIT_UNABLE;
    }
    fprintf(stderr, "crawler: pages %zu, failed %zu, timeouts %zu\n", job.totals.pages,
            job.totals.failures, job.totals.timeouts);
    if (status == SL_ECANCELED)
        return EXIT_INTERRUPTED;
    return job.totals.failures ? EXIT_SOME_FAILED : EXIT_SUCCESS;
}
