#include "frontier.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_urls(const void *one, const void *other) {
    return strcmp(((const struct page *)one)->url, ((const struct page *)other)->url);
}

struct page *frontier_add(struct frontier *frontier, const char *url) {
    struct page **known = tfind(&(struct page){.url = url}, &frontier->by_url, compare_urls);
    if (known)
        return *known;
    size_t size = strlen(url) + 1;
    struct page *page = malloc(sizeof *page + size);
    if (!page)
        return NULL;
    *page = (struct page){.url = memcpy(page + 1, url, size)};
    if (!tsearch(page, &frontier->by_url, compare_urls)) {
        free(page);
        return NULL;
    }
    *(frontier->last ? &frontier->last->next : &frontier->first) = page;
    frontier->last = page;
    frontier->waiting++;
    return page;
}

struct page *frontier_take(struct frontier *frontier) {
    frontier->waiting--;
    frontier->last_taken = frontier->last_taken ? frontier->last_taken->next : frontier->first;
    return frontier->last_taken;
}

void frontier_clear(struct frontier *frontier) {
    tdestroy(frontier->by_url, free);
    *frontier = (struct frontier){0};
}

bool page_redirect(struct page *page, const struct page *target) {
    for (const struct page *hop = target; hop; hop = hop->redirects_to) {
        if (hop == page)
            return false;
    }
    page->redirects_to = target;
    page->settled = true;
    return true;
}
