/* Deals ranges of runs to long-lived workers. Their batches are gathered in the order of the runs,
 * however they arrive, and those past a failure that ends the campaign are dropped. So nothing in
 * the result shows who made which run. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "campaign/state.h"
#include "util/memory.h"

/* A range grows until it takes this long, so that asking for the next costs next to nothing. */
#define SHORT_RANGE SL_MILLISECONDS(20)
#define MAX_RANGE_BLOCKS 4096
/* While one worker lags, each of the others may get this many batches ahead. */
#define WAITING_PER_JOB 32
#define BLOAT_KIB (16L * 1024)
#define INTERRUPT_PATIENCE SL_SECONDS(1)

struct slot {
    struct child child;
    uint64_t next, end; /* what is left of its range */
    uint64_t range_blocks;
    bool busy;
    sl_time asked_at;
    size_t scanned; /* no FRAME_END starts before this, in what was received */
};

struct waiting_batch {
    uint64_t first, end;
    struct frames frames;
};

struct pool {
    struct campaign *campaign;
    struct slot *slots;
    struct pollfd *polls;
    unsigned jobs;
    uint64_t dealt, gathered, limit; /* indexes of runs */
    struct waiting_batch *waiting;   /* latest runs first */
    size_t waiting_count, waiting_capacity;
};

static long peak_kib(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* What users' code allocates in a run that is abandoned can only be had back with the process. */
static void serve(struct runner *runner, int socket, const void *unused) {
    struct request request;
    long warm_kib = 0;
    (void)unused;
    while (TEMP_FAILURE_RETRY(recv(socket, &request, sizeof request, MSG_WAITALL)) ==
           sizeof request) {
        runner_serve(runner, &request);
        if (runner->options->untrusted && runner->mode == CAMPAIGN_FUZZ) {
            long kib = peak_kib();
            warm_kib = warm_kib ? warm_kib : kib;
            runner->batch.bloated = kib > warm_kib + BLOAT_KIB;
        }
        runner_end_batch(runner);
        if (!frames_send(&runner->frames, socket))
            return;
    }
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static void deal_range(struct pool *pool, struct slot *slot) {
    uint64_t left = pool->limit - pool->dealt;
    /* Smaller towards the end, so that the workers finish together. */
    uint64_t blocks = least(slot->range_blocks, left / FUZZ_BLOCK_RUNS / pool->jobs / 2 + 1);
    slot->next = pool->dealt;
    pool->dealt += least(blocks * FUZZ_BLOCK_RUNS - pool->dealt % FUZZ_BLOCK_RUNS, left);
    slot->end = pool->dealt;
}

static void ask(struct pool *pool, struct slot *slot) {
    struct campaign *campaign = pool->campaign;
    if (slot->next == slot->end && pool->dealt < pool->limit &&
        pool->waiting_count < (size_t)pool->jobs * WAITING_PER_JOB)
        deal_range(pool, slot);
    if (slot->next >= least(slot->end, pool->limit))
        return;
    if (!slot->child.pid) {
        result_add_error(campaign->result, child_start(&slot->child, campaign->runner,
                                                       &(struct child_plan){serve, NULL, true}));
        if (!slot->child.pid)
            return;
    }
    struct request request = {slot->next, slot->end, campaign_batch_deadline(campaign, BATCH_TIME)};
    /* If the worker has gone, the end of its socket will say so. */
    TEMP_FAILURE_RETRY(send(slot->child.socket, &request, sizeof request, MSG_NOSIGNAL));
    slot->busy = true;
    slot->asked_at = coarse_now();
    slot->scanned = 0;
}

static void queue(struct pool *pool, struct waiting_batch batch) {
    size_t at = pool->waiting_count++;
    pool->waiting =
        must_grow(pool->waiting, &pool->waiting_capacity, pool->waiting_count, sizeof batch);
    for (; at > 0 && pool->waiting[at - 1].first < batch.first; at--)
        pool->waiting[at] = pool->waiting[at - 1];
    pool->waiting[at] = batch;
}

static void accept_batch(struct pool *pool, struct slot *slot, const struct batch_end *batch) {
    uint64_t first = slot->next;
    slot->next += least(batch->counts.runs, slot->end - first);
    slot->busy = false;
    if (batch_is_last(pool->campaign, batch))
        pool->limit = least(pool->limit, slot->next);

    if (slot->next < slot->end || batch->bloated)
        slot->range_blocks = (slot->range_blocks + 1) / 2;
    else if (coarse_now() - slot->asked_at < SHORT_RANGE)
        slot->range_blocks = least(slot->range_blocks * 2, MAX_RANGE_BLOCKS);

    /* Within a block, each run builds on what its worker learnt from the last. */
    bool retires = batch->died || (batch->bloated && slot->next % FUZZ_BLOCK_RUNS == 0);
    queue(pool, (struct waiting_batch){first, slot->next, frames_take(&slot->child.received)});
    if (retires) {
        child_dismiss(&slot->child);
        child_end(&slot->child);
    }
}

static void hear(struct pool *pool, struct slot *slot) {
    struct child *child = &slot->child;
    if (!frames_receive(&child->received, child->socket)) {
        slot->scanned = 0;
        slot->busy = campaign_bury(pool->campaign, child, slot->next);
    }
    struct frame frame;
    while (slot->busy && frames_next(&child->received, &slot->scanned, &frame))
        if (frame.kind == FRAME_END)
            accept_batch(pool, slot, frame.parts[0].bytes);
}

/* False if no worker is busy. */
static bool listen_to_workers(struct pool *pool) {
    bool any = false;
    for (unsigned i = 0; i < pool->jobs; i++) {
        const struct slot *slot = &pool->slots[i];
        pool->polls[i] = (struct pollfd){slot->busy ? slot->child.socket : -1, POLLIN, 0};
        any |= slot->busy;
    }
    if (!any)
        return false;
    poll(pool->polls, pool->jobs, CHILD_POLL_MS);
    for (unsigned i = 0; i < pool->jobs; i++) {
        struct slot *slot = &pool->slots[i];
        if (pool->polls[i].revents)
            hear(pool, slot);
        else if (slot->busy && pool->campaign->isolated)
            child_watch(&slot->child, pool->campaign->watchdog);
    }
    return true;
}

/* With `over_gaps`, also those that follow runs which nobody made. */
static void gather_waiting(struct pool *pool, bool over_gaps) {
    while (pool->waiting_count &&
           (over_gaps || pool->waiting[pool->waiting_count - 1].first == pool->gathered)) {
        struct waiting_batch *batch = &pool->waiting[--pool->waiting_count];
        if (!pool->campaign->over)
            campaign_gather(pool->campaign, &batch->frames);
        pool->gathered = batch->end;
        frames_free(&batch->frames);
    }
}

static void ask_the_idle(struct pool *pool) {
    for (unsigned i = 0; i < pool->jobs && campaign_goes_on(pool->campaign); i++)
        if (!pool->slots[i].busy)
            ask(pool, &pool->slots[i]);
}

static void work(struct pool *pool) {
    struct campaign *campaign = pool->campaign;
    sl_time give_up = SL_FOREVER;
    ask_the_idle(pool);
    while (!campaign->over && coarse_now() < give_up && listen_to_workers(pool)) {
        /* First, so that workers do not wait for the gathering; then again, as it makes room. */
        ask_the_idle(pool);
        gather_waiting(pool, false);
        ask_the_idle(pool);
        progress_update(campaign);
        if (give_up == SL_FOREVER && campaign_interrupted(campaign))
            give_up = coarse_now() + INTERRUPT_PATIENCE;
    }
}

void campaign_use_workers(struct campaign *campaign, unsigned jobs, uint64_t first) {
    struct pool pool = {.campaign = campaign,
                        .slots = must_alloc(jobs, sizeof *pool.slots),
                        .polls = must_alloc(jobs, sizeof *pool.polls),
                        .jobs = jobs,
                        .dealt = first,
                        .gathered = first,
                        .limit = campaign->run_limit};
    for (unsigned i = 0; i < jobs; i++)
        pool.slots[i].range_blocks = 1;

    work(&pool);
    for (unsigned i = 0; i < jobs; i++)
        child_dismiss(&pool.slots[i].child);
    gather_waiting(&pool, true);
    for (unsigned i = 0; i < jobs; i++)
        child_end(&pool.slots[i].child);
    free(pool.waiting);
    free(pool.polls);
    free(pool.slots);
}
