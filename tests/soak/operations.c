/* What the clients do, and the work that they send. */
#include "seam/random.h"
#include "soak/round.h"

static struct ledger *const ledger = &the_round.ledger;

static void drop_argument(void *arg) {
    tally(&((struct ticket *)arg)->argument_drops);
}

static const sl_task_options owning = {.drop_arg = drop_argument};

static void destroy_value(void *pointer) {
    tally(&((struct ticket *)pointer)->value_drops);
}

static int make_value(struct ticket *ticket, sl_value *out) {
    tally(&ticket->values);
    return sl_value_own(ticket, destroy_value, out);
}

static int hold_permit(void) {
    int status = sl_semaphore_acquire(the_round.semaphore);
    if (status != SL_OK)
        return status;
    require(atomic_fetch_add_explicit(&the_round.holders, 1, memory_order_relaxed) < PERMITS,
            "a semaphore keeps to its permits");
    status = sl_yield();
    atomic_fetch_sub_explicit(&the_round.holders, 1, memory_order_relaxed);
    require(sl_semaphore_release(the_round.semaphore) == SL_OK, "a permit can be released");
    return status;
}

static int linger(const struct ticket *ticket) {
    struct pollfd quiet = {.fd = the_round.quiet_descriptor, .events = POLLIN};
    if (ticket->whim == 0) {
        int status = sl_poll(&quiet, 1, SL_MICROSECONDS(1));
        return status == SL_ETIMEOUT ? SL_OK : status;
    }
    if (ticket->whim < 8)
        return sl_sleep(SL_MICROSECONDS(ticket->whim));
    if (ticket->whim < 16)
        return hold_permit();
    return ticket->whim < 96 ? sl_yield() : SL_OK;
}

static int work(void *arg, sl_value *out) {
    struct ticket *ticket = arg;
    tally(&ticket->starts);
    int status = ticket->operation == EXECUTE ? SL_OK : linger(ticket);
    require(status == SL_OK || status == SL_ECANCELED, "a wait fails only by a cancel");
    if (status == SL_OK)
        status = ticket->whim % 8 == 7 ? ledger_error_of(ledger, ticket) : make_value(ticket, out);
    return ticket->outcome = status;
}

static void call(void *arg) {
    tally(&((struct ticket *)arg)->starts);
}

static int receive(struct ticket *ticket, int status, sl_value *value) {
    if (status >= SL_OK) {
        require(status == ticket->outcome && value->pointer == (status ? NULL : ticket),
                "a caller gets the result of its own work");
        tally(&ticket->receipts);
    }
    sl_value_drop(value);
    return status;
}

/* Takes the future, unless starting it failed with `status`. */
static int await_result(struct ticket *ticket, int status, sl_future *future) {
    sl_value value;
    if (status != SL_OK)
        return status;
    if (ticket->given_up) {
        if (ticket->whim & 1)
            status = sl_yield();
        require(sl_cancel(future) == SL_OK, "a cancel is accepted");
    }
    if (status == SL_OK)
        status = receive(ticket, sl_await(future, &value), &value);
    sl_future_release(future);
    return status;
}

static sl_duration short_limit(const struct ticket *ticket) {
    return SL_MICROSECONDS(3) * (ticket->whim % 4);
}

static int run_with_limit(struct ticket *ticket, sl_loop *loop) {
    sl_timeout timeout;
    sl_value value;
    sl_timeout_enter(&timeout, short_limit(ticket));
    int status = sl_run_on_with(loop, work, ticket, &owning, &value);
    return receive(ticket, sl_timeout_exit(&timeout, status), &value);
}

static int chain_to_this_loop(struct ticket *ticket, sl_loop *loop) {
    sl_future *source = NULL;
    sl_future *destination = NULL;
    int status = sl_submit(loop, work, ticket, &owning, &source);
    if (status == SL_OK)
        require(sl_future_new(sl_loop_current(), NULL, &destination) == SL_OK &&
                    sl_chain(source, destination) == SL_OK,
                "a chain can be made");
    sl_future_release(source);
    return await_result(ticket, status, destination);
}

static int call_later(struct ticket *ticket, sl_loop *loop) {
    sl_future *future = NULL;
    int status = sl_call_later(loop, short_limit(ticket), call, ticket, drop_argument, &future);
    if (status == SL_OK && ticket->given_up)
        status = sl_cancel(future);
    sl_future_release(future);
    return status;
}

static int put(struct ticket *ticket) {
    sl_timeout timeout;
    sl_value item;
    require(make_value(ticket, &item) == SL_OK, "a value can be made");
    sl_timeout_enter(&timeout, ticket->given_up ? short_limit(ticket) : SL_FOREVER);
    return sl_timeout_exit(&timeout, sl_queue_put(the_round.queue, item));
}

static int operate(struct ticket *ticket, sl_loop *loop) {
    sl_future *future = NULL;
    sl_value value;
    int status = SL_OK;
    switch (ticket->operation) {
    case RUN_ON:
        return receive(ticket, sl_run_on_with(loop, work, ticket, &owning, &value), &value);
    case RUN_ON_WITH_LIMIT:
        return run_with_limit(ticket, loop);
    case SUBMIT_AND_FORGET:
        return sl_submit(loop, work, ticket, &owning, NULL);
    case CHAIN:
        return chain_to_this_loop(ticket, loop);
    case EXECUTE:
        status = sl_execute(work, ticket, &owning, &future);
        return await_result(ticket, status, future);
    case CALL_SOON:
        return sl_call_soon(loop, call, ticket);
    case CALL_LATER:
        return call_later(ticket, loop);
    case PUT:
        return put(ticket);
    default:
        status = sl_submit(loop, work, ticket, &owning, &future);
        return await_result(ticket, status, future);
    }
}

static uint64_t new_seed(void) {
    return hash_word(the_round.seed,
                     atomic_fetch_add_explicit(&the_round.seeds_taken, 1, memory_order_relaxed));
}

static void plan(struct ticket *ticket, uint64_t *random) {
    static const uint8_t mix[] = {RUN_ON, RUN_ON,  RUN_ON,    RUN_ON_WITH_LIMIT, RUN_ON_WITH_LIMIT,
                                  SUBMIT, SUBMIT,  CHAIN,     SUBMIT_AND_CANCEL, SUBMIT_AND_CANCEL,
                                  CHAIN,  EXECUTE, CALL_SOON, SUBMIT_AND_FORGET, CALL_LATER,
                                  PUT};
    enum operation operation = mix[random_below(random, sizeof mix)];
    bool may_give_up =
        operation == CHAIN || operation == EXECUTE || operation == CALL_LATER || operation == PUT;
    ticket->operation = (uint8_t)operation;
    ticket->whim = (uint8_t)random_next(random);
    ticket->given_up = operation == RUN_ON_WITH_LIMIT || operation == SUBMIT_AND_CANCEL ||
                       (may_give_up && random_below(random, 3) == 0);
}

/* The stop comes first, so that others still send work to the loop as it closes and ends. */
static void replace_a_loop(uint64_t *random) {
    sl_loop *_Atomic *slot = &the_round.loops[HOMES + random_below(random, LOOPS - HOMES)];
    sl_loop *fresh = NULL;
    require(sl_loop_stop(*slot) == SL_OK, "a loop can be stopped");
    atomic_fetch_add_explicit(&the_round.stops, 1, memory_order_relaxed);
    int status = sl_loop_start("fresh", &fresh);
    require(status == SL_OK || status == SL_ECLOSED, "a loop can be started");
    if (fresh)
        require(sl_loop_stop(atomic_exchange(slot, fresh)) == SL_OK, "a loop can be stopped again");
}

int run_client(void *home, sl_value *out) {
    uint64_t random = new_seed();
    size_t own = (size_t)((sl_loop * _Atomic *)home - the_round.loops);
    int status = SL_OK;
    (void)out;
    for (struct ticket *ticket;
         (status = sl_checkpoint()) == SL_OK && (ticket = ledger_issue(ledger));) {
        plan(ticket, &random);
        sl_loop *loop = the_round.loops[(own + 1 + random_below(&random, LOOPS - 1)) % LOOPS];
        ticket->seen = operate(ticket, loop);
        if (the_round.stop_one_in && random_below(&random, the_round.stop_one_in) == 0)
            replace_a_loop(&random);
        /* Its own cancel looks like that of its work. */
        if (ticket->seen == SL_ECANCELED && the_round.is_over)
            return SL_ECANCELED;
    }
    return status;
}

void *run_guest(void *arg) {
    uint64_t random = new_seed();
    for (struct ticket *ticket; !the_round.is_over && (ticket = ledger_issue(ledger));) {
        sl_future *future = NULL;
        sl_value value = sl_number(0);
        ticket->operation = SUBMIT_AND_BLOCK;
        ticket->whim = (uint8_t)random_next(&random);
        ticket->given_up = random_below(&random, 3) == 0;
        sl_duration limit = ticket->given_up ? short_limit(ticket) : SL_FOREVER;
        int status = sl_submit(the_round.loops[random_below(&random, LOOPS)], work, ticket, &owning,
                               &future);
        if (status == SL_OK)
            status = sl_future_result(future, limit, &value);
        /* The end of even a calm round may cut its last operation short. */
        ticket->given_up |= the_round.is_over;
        ticket->seen = receive(ticket, status, &value);
        sl_future_release(future);
    }
    return arg;
}

void receive_item(sl_value *item) {
    tally(&((struct ticket *)item->pointer)->receipts);
    sl_value_drop(item);
}

int run_consumer(void *arg, sl_value *out) {
    uint64_t random = new_seed();
    (void)arg, (void)out;
    for (;;) {
        sl_timeout timeout;
        sl_value item;
        sl_timeout_enter(&timeout, random_below(&random, 2) ? SL_FOREVER : SL_MICROSECONDS(5));
        int status = sl_timeout_exit(&timeout, sl_queue_get(the_round.queue, &item));
        if (status == SL_OK)
            receive_item(&item);
        else if (status != SL_ETIMEOUT)
            return status;
    }
}
