#include "check/checker.h"

#include <string.h>

#include "seam/random.h"
#include "util/text.h"

_Static_assert(SL_EDGE_CASES <= 64, "edge_cases has a bit for each");

#define KINDS_HEARD                                                                                \
    (SL_TRACE_BIT(SL_TRACE_UNRECEIVED) | SL_TRACE_BIT(SL_TRACE_CANCEL_INJECTED) |                  \
     SL_TRACE_BIT(SL_TRACE_CANCEL_SWALLOWED) | SL_TRACE_BIT(SL_TRACE_TIMED_OUT) |                  \
     SL_TRACE_BIT(SL_TRACE_HELD) | SL_TRACE_BIT(SL_TRACE_ASSERTION_FAILED) |                       \
     SL_TRACE_BIT(SL_TRACE_EDGE_CASE) | SL_TRACE_BIT(SL_TRACE_STUCK) |                             \
     SL_TRACE_BIT(SL_TRACE_LEAKED))

enum finding finding_of_event(const sl_trace_event *event) {
    switch (event->kind) {
    case SL_TRACE_UNRECEIVED:
        return event->status == SL_OK ? FINDING_LOST_RESULT : FINDING_UNHANDLED_ERROR;
    case SL_TRACE_CANCEL_SWALLOWED:
        return FINDING_SWALLOWED_CANCEL;
    case SL_TRACE_ASSERTION_FAILED:
        return FINDING_ASSERTION;
    case SL_TRACE_LEAKED:
        return FINDING_LEAK;
    default:
        return FINDING_KINDS;
    }
}

enum finding finding_of_ending(struct sim_ending ending, bool cancel_injected) {
    if (ending.halted == SL_EDEADLOCK)
        return FINDING_DEADLOCK;
    if (ending.halted == SL_ELIVELOCK)
        return FINDING_LIVELOCK;
    if (ending.halted || ending.status == SL_OK ||
        (ending.status == SL_ECANCELED && cancel_injected))
        return FINDING_KINDS;
    return FINDING_UNHANDLED_ERROR;
}

/* Without digits, so that job0 and job1 failing alike are one failure. */
static uint64_t hash_letters(uint64_t hash, const char *text) {
    for (; text && *text; text++)
        if (*text < '0' || *text > '9')
            hash = hash * 131 + (unsigned char)*text;
    return hash;
}

static uint64_t hash_place(uint64_t hash, const sl_place *place) {
    if (!place)
        return hash;
    if (place->function)
        hash = hash_bytes(hash, place->function, strlen(place->function));
    return hash_word(hash, place->line);
}

static bool is_first(struct checker *checker, enum finding finding) {
    bool first = !(checker->findings & FINDING_BIT(finding));
    checker->findings |= FINDING_BIT(finding);
    return first;
}

static struct finding_site site_of(const sl_trace_event *event) {
    /* These two are told by whoever lets go last, whose place says nothing about them. */
    if (event->kind == SL_TRACE_UNRECEIVED)
        return (struct finding_site){NULL, hash_letters((uint64_t)event->status, event->text)};
    if (event->kind == SL_TRACE_LEAKED)
        return (struct finding_site){NULL, hash_letters((uint64_t)event->number, event->text)};
    return (struct finding_site){event->place, event->place ? 0 : hash_letters(0, event->text)};
}

/* How likely a wait is to be the cause of a deadlock, and not a victim or a bystander. */
static int blame(sl_wait_kind wait) {
    switch (wait) {
    case SL_WAIT_PERMIT:
    case SL_WAIT_MUTEX:
    case SL_WAIT_RESULT:
        return 3;
    case SL_WAIT_EVENT:
    case SL_WAIT_CONDITION:
    case SL_WAIT_GET:
    case SL_WAIT_PUT:
    case SL_WAIT_IO:
    case SL_WAIT_SLEEP:
        return 2;
    case SL_WAIT_NONE:
    case SL_WAIT_YIELD:
    case SL_WAIT_IDLE:
    case SL_WAIT_THREADS:
        return 0;
    default:
        return 1;
    }
}

/* The least and greatest hash do not depend on the order of waiters, or how many share a place. */
static void note_stuck(struct checker *checker, const sl_trace_event *event) {
    int rank = blame((sl_wait_kind)event->number);
    if (!rank || rank < checker->stuck.rank)
        return;
    uint64_t hash = hash_place((uint64_t)event->number, event->place);
    if (rank > checker->stuck.rank || hash < checker->stuck.least)
        checker->stuck.least = hash;
    if (rank > checker->stuck.rank || hash > checker->stuck.greatest)
        checker->stuck.greatest = hash;
    checker->stuck.rank = rank;
}

static void note_timeout(struct checker *checker, const sl_trace_event *event) {
    if (event->time <= event->number || checker->findings & FINDING_BIT(FINDING_STARVED_TIMEOUT))
        return;
    const struct hold *hold = holds_starving(&checker->holds, event);
    if (hold && is_first(checker, FINDING_STARVED_TIMEOUT))
        checker->sites[FINDING_STARVED_TIMEOUT] = (struct finding_site){hold->place, 0};
}

static void hear(void *context, const sl_trace_event *event) {
    struct checker *checker = context;
    switch (event->kind) {
    case SL_TRACE_EDGE_CASE:
        checker->edge_cases |= (uint64_t)1 << event->number;
        break;
    case SL_TRACE_HELD:
        holds_add(&checker->holds, event, 0);
        break;
    case SL_TRACE_TIMED_OUT:
        note_timeout(checker, event);
        break;
    case SL_TRACE_CANCEL_INJECTED:
        checker->cancel_injected = true;
        break;
    case SL_TRACE_STUCK:
        note_stuck(checker, event);
        break;
    default: {
        enum finding finding = finding_of_event(event);
        if (finding != FINDING_KINDS && is_first(checker, finding))
            checker->sites[finding] = site_of(event);
    }
    }
}

static void hear_locked(void *context, const sl_trace_event *event) {
    struct checker *checker = context;
    pthread_mutex_lock(&checker->mutex);
    hear(checker, event);
    pthread_mutex_unlock(&checker->mutex);
}

void checker_init(struct checker *checker, bool real_threads) {
    *checker = (struct checker){
        .observer = {KINDS_HEARD, real_threads ? hear_locked : hear, checker},
        .mutex = PTHREAD_MUTEX_INITIALIZER,
    };
}

void checker_destroy(struct checker *checker) {
    holds_free(&checker->holds);
    pthread_mutex_destroy(&checker->mutex);
}

finding_set checker_finish(struct checker *checker, struct sim_ending ending) {
    enum finding finding = finding_of_ending(ending, checker->cancel_injected);
    if (finding == FINDING_KINDS || !is_first(checker, finding))
        return checker->findings;
    uint64_t detail = (uint64_t)ending.status;
    if (finding == FINDING_DEADLOCK && checker->stuck.rank)
        detail = hash_word(checker->stuck.least, checker->stuck.greatest);
    checker->sites[finding] = (struct finding_site){NULL, detail};
    return checker->findings;
}

uint64_t checker_signature(const struct checker *checker, finding_set failing) {
    if (!failing)
        return 0;
    enum finding finding = (enum finding)__builtin_ctz(failing);
    uint64_t hash = hash_word(0, finding);
    if (checker->findings & FINDING_BIT(finding)) {
        const struct finding_site *site = &checker->sites[finding];
        hash = hash_place(hash_word(hash, site->detail), site->place);
    }
    return hash | 1;
}
