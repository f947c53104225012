/* One ticket for each operation of a round, and the audit of them when the round is over. */
#ifndef SUBLOOP_TESTS_SOAK_LEDGER_H
#define SUBLOOP_TESTS_SOAK_LEDGER_H

#include <stdatomic.h>
#include <subloop.h>

enum operation {
    RUN_ON,
    RUN_ON_WITH_LIMIT,
    SUBMIT,
    SUBMIT_AND_CANCEL,
    SUBMIT_AND_FORGET,
    SUBMIT_AND_BLOCK, /* from a thread that Subloop did not start */
    CHAIN,
    EXECUTE,
    CALL_SOON,
    CALL_LATER,
    PUT,
    OPERATIONS
};

/* The counts are relaxed atomics and the rest is plain, so only the runtime orders the threads, and
 * TSan sees it if that fails. */
struct ticket {
    uint8_t operation;
    uint8_t whim;    /* random bits, for what its work does */
    bool given_up;   /* the caller cancelled it, or waited for only so long */
    int32_t outcome; /* what its work returned */
    int32_t seen;    /* the status that the caller got */
    _Atomic uint8_t starts, argument_drops, values, value_drops, receipts, unhandled;
};

struct ledger {
    struct ticket *tickets;
    size_t capacity;
    _Atomic size_t issued;
};

struct totals {
    uint64_t operations, results, results_dropped, errors, errors_unhandled, cancelled, refused;
    uint64_t destructors, stops, faults;
    uint64_t by_operation[OPERATIONS];
};

static inline void tally(_Atomic uint8_t *count) {
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
}

/* NULL once the round has had them all. */
struct ticket *ledger_issue(struct ledger *ledger);
/* Each ticket has an error code of its own. */
int ledger_error_of(const struct ledger *ledger, const struct ticket *ticket);
/* Prints each fault, adds to the totals and empties the ledger. `calm` says that no loop stopped
 * before its work was done. */
void ledger_audit(struct ledger *ledger, bool calm, struct totals *totals);

#endif
