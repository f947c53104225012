#include "soak/ledger.h"

#include <stdio.h>
#include <string.h>

enum {
    FAULTS_SHOWN = 20
};

struct ticket *ledger_issue(struct ledger *ledger) {
    size_t number = atomic_fetch_add_explicit(&ledger->issued, 1, memory_order_relaxed);
    return number < ledger->capacity ? &ledger->tickets[number] : NULL;
}

int ledger_error_of(const struct ledger *ledger, const struct ticket *ticket) {
    return (int)(ticket - ledger->tickets) + 1;
}

static const char *fault_in_counts(const struct ticket *ticket) {
    bool has_argument = ticket->operation != CALL_SOON && ticket->operation != PUT;
    if (ticket->starts > 1)
        return "its work ran twice";
    if (ticket->argument_drops != has_argument)
        return "its argument was not dropped once";
    if (ticket->value_drops != ticket->values)
        return "its value was not destroyed once";
    if (ticket->outcome > 0 && ticket->receipts + ticket->unhandled != 1)
        return "its error was not told once";
    if (ticket->outcome <= 0 && (ticket->unhandled || ticket->receipts > ticket->values))
        return "a result was told that it never had";
    return NULL;
}

static const char *fault_in_result(const struct ticket *ticket, bool calm) {
    enum operation operation = ticket->operation;
    bool is_run = operation == RUN_ON || operation == RUN_ON_WITH_LIMIT;
    bool is_call = operation == CALL_SOON || operation == CALL_LATER;
    bool is_undisturbed = calm && !ticket->given_up;
    if (ticket->seen == SL_ECLOSED && (ticket->starts || ticket->receipts))
        return "it was refused, and ran all the same";
    if (operation == CALL_SOON && ticket->seen == SL_OK && !ticket->starts)
        return "its callback was accepted and never ran";
    if (operation == PUT && ticket->receipts != (ticket->seen == SL_OK))
        return "its item was not got once if and only if it was put";
    if (is_run && ticket->values && !ticket->receipts)
        return "a run on a loop lost its result";
    if (is_undisturbed && ticket->seen < 0)
        return "it failed, though nothing cancelled it";
    if (is_undisturbed && !is_call && operation != SUBMIT_AND_FORGET && !ticket->receipts)
        return "its result was lost";
    return NULL;
}

static void add_up(const struct ticket *ticket, struct totals *totals) {
    totals->operations++;
    totals->by_operation[ticket->operation]++;
    totals->results += ticket->values && ticket->receipts;
    totals->results_dropped += ticket->values && !ticket->receipts;
    totals->errors += ticket->outcome > 0 && ticket->receipts;
    totals->errors_unhandled += ticket->unhandled;
    totals->cancelled += ticket->seen == SL_ECANCELED || ticket->seen == SL_ETIMEOUT;
    totals->refused += ticket->seen == SL_ECLOSED;
    totals->destructors += (uint64_t)ticket->argument_drops + ticket->value_drops;
}

void ledger_audit(struct ledger *ledger, bool calm, struct totals *totals) {
    size_t count = ledger->issued < ledger->capacity ? ledger->issued : ledger->capacity;
    for (const struct ticket *ticket = ledger->tickets; ticket < ledger->tickets + count;
         ticket++) {
        const char *fault = fault_in_counts(ticket);
        if (!fault)
            fault = fault_in_result(ticket, calm);
        if (fault && totals->faults++ < FAULTS_SHOWN)
            fprintf(stderr,
                    "soak: an operation of kind %d, whose work gave %d and caller got %d: %s\n",
                    ticket->operation, ticket->outcome, ticket->seen, fault);
        add_up(ticket, totals);
    }
    memset(ledger->tickets, 0, count * sizeof *ledger->tickets);
    ledger->issued = 0;
}
