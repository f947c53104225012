/* Waiting for several futures: wait and gather. */
#include <string.h>

#include "core/task.h"
#include "seam/random.h"

enum {
    FEW = 4 /* so many members fit on the stack */
};

struct member {
    struct job ended;
    struct party *party;
    sl_id id;
    sl_future *local;
    bool repeats; /* an earlier member has the same future, and owns `local` */
};

/* The futures of one call. */
struct party {
    struct wait wait;
    struct task *task;
    struct member *members;
    size_t count, unfinished;
    bool over;

    sl_until until; /* of a wait */
    struct timer limit;

    bool cancel_passed_on; /* of a gather */
    int status;

    struct member few[FEW];
};

/* An open-addressed table from futures to the members that first had them. */
struct seen {
    struct member **slots;
    size_t mask;
};

static struct member *first_with_same_id(struct seen *seen, struct member *member) {
    size_t at = (size_t)mix64(member->id) & seen->mask;
    while (seen->slots[at] && seen->slots[at]->id != member->id)
        at = (at + 1) & seen->mask;
    if (!seen->slots[at])
        seen->slots[at] = member;
    return seen->slots[at];
}

static void party_leave(struct thread *thread, struct party *party) {
    for (struct member *member = party->members; member < party->members + party->count; member++) {
        list_detach(&member->ended.link);
        if (!member->repeats)
            future_unlocalize(thread, member->local);
    }
    if (party->members != party->few)
        heap_free_bytes(thread->heap, party->members);
}

static bool add_members(struct thread *thread, struct party *party, sl_future *const *futures,
                        size_t count, struct seen *seen) {
    memset(seen->slots, 0, (seen->mask + 1) * sizeof(struct member *));
    for (; party->count < count; party->count++) {
        struct member *member = &party->members[party->count];
        list_init(&member->ended.link);
        member->party = party;
        member->id = futures[party->count]->shared.id;
        struct member *first = first_with_same_id(seen, member);
        member->repeats = first != member;
        member->local =
            member->repeats ? first->local : future_localize(thread, futures[party->count]);
        if (!member->local)
            return false;
        party->unfinished += !member->repeats;
    }
    return true;
}

static int party_join(struct thread *thread, struct party *party, sl_future *const *futures,
                      size_t count) {
    struct member *few_slots[2 * FEW];
    struct seen seen = {few_slots, 2 * FEW - 1};
    party->task = thread->task;
    party->members = party->few;
    party->count = party->unfinished = 0;
    party->over = false;
    if (count > FEW) {
        while (seen.mask < 2 * count)
            seen.mask = 2 * seen.mask + 1;
        seen.slots = heap_alloc_bytes(thread->heap, seen.mask + 1, sizeof(struct member *));
        party->members = heap_alloc_bytes(thread->heap, count, sizeof *party->members);
    }
    bool joined = seen.slots && party->members && add_members(thread, party, futures, count, &seen);
    if (count > FEW)
        heap_free_bytes(thread->heap, seen.slots);
    if (!joined && party->members)
        party_leave(thread, party);
    return joined ? SL_OK : SL_ENOMEM;
}

static int check_futures(struct thread **thread, sl_future *const *futures, size_t count) {
    int status = futures || !count ? task_enter(thread) : SL_EINVAL;
    for (size_t i = 0; i < count && (status == SL_OK || status == SL_EWOULDDEADLOCK); i++) {
        int refusal = task_may_await(*thread, futures[i]);
        if (refusal != SL_OK)
            status = refusal;
    }
    return status;
}

static void list_unfinished(struct wait *wait, void (*tell)(void *context, sl_id object),
                            void *context) {
    const struct party *party = CONTAINER_OF(wait, struct party, wait);
    for (size_t i = 0; i < party->count; i++)
        if (!party->members[i].repeats && !future_has_ended(party->members[i].local))
            tell(context, party->members[i].id);
}

static void end_party(struct party *party, int status) {
    if (party->over)
        return;
    party->over = true;
    party->status = status;
    if (party->task->wait == &party->wait)
        task_wake(party->task, status);
}

static void waited_future_ended(struct thread *thread, struct job *job) {
    const struct member *member = CONTAINER_OF(job, struct member, ended);
    struct party *party = member->party;
    (void)thread;
    if (--party->unfinished == 0 || party->until == SL_UNTIL_FIRST ||
        (party->until == SL_UNTIL_ERROR && status_is_error(member->local->status)))
        end_party(party, SL_OK);
}

static void limit_reached(struct thread *thread, struct job *job) {
    (void)thread;
    end_party(CONTAINER_OF(job, struct party, limit.job), SL_OK);
}

static sl_future *cancel_wait(struct thread *thread, struct task *task, struct wait *wait,
                              size_t round) {
    (void)thread, (void)task, (void)round;
    end_party(CONTAINER_OF(wait, struct party, wait), SL_ECANCELED);
    return NULL;
}

static int wait_for_party(struct thread *thread, struct party *party, sl_duration limit) {
    static const struct wait_type type = {cancel_wait, list_unfinished};
    timer_init(&party->limit, limit_reached);
    if (!timer_start(thread, &party->limit, deadline_in(thread, limit), 0))
        return SL_ENOMEM;
    for (struct member *member = party->members; member < party->members + party->count; member++) {
        member->ended.run = waited_future_ended;
        if (!member->repeats)
            future_watch_here(thread, member->local, &member->ended);
    }
    wait_init(&party->wait, &type, SL_WAIT_FUTURES, 0);
    int status = task_suspend(thread, &party->wait);
    timer_stop(thread->loop, &party->limit);
    return status;
}

int sl_wait(sl_future *const *futures, size_t count, sl_until until, sl_duration limit,
            size_t *ended) {
    struct thread *thread = NULL;
    struct party party;
    if (ended)
        *ended = 0;
    int status =
        (unsigned)until > SL_UNTIL_ERROR ? SL_EINVAL : check_futures(&thread, futures, count);
    if (status == SL_OK && count == 0)
        return sl_yield();
    if (status != SL_OK || (status = party_join(thread, &party, futures, count)) != SL_OK)
        return status;
    party.until = until;
    status = wait_for_party(thread, &party, limit);
    for (size_t i = 0; ended && status == SL_OK && i < count; i++)
        *ended += !party.members[i].repeats && future_has_ended(party.members[i].local);
    party_leave(thread, &party);
    return status;
}

static void gathered_future_ended(struct thread *thread, struct job *job) {
    const struct member *member = CONTAINER_OF(job, struct member, ended);
    struct party *party = member->party;
    (void)thread;
    if (party->over)
        return;
    if (member->local->status != SL_OK)
        end_party(party, future_receive(member->local, NULL));
    else if (--party->unfinished == 0)
        end_party(party, party->cancel_passed_on ? SL_ECANCELED : SL_OK);
}

static sl_future *cancel_gather(struct thread *thread, struct task *task, struct wait *wait,
                                size_t round) {
    struct party *party = CONTAINER_OF(wait, struct party, wait);
    if (round == party->count)
        return NULL;
    sl_future *local = party->members[round].local;
    if (!party->cancel_passed_on && !future_has_ended(local)) {
        party->cancel_passed_on = true;
        emit_edge_case(thread, SL_EDGE_CANCEL_SPREAD_BY_GATHER, task_id(task));
    }
    return local;
}

static int gather_party(struct thread *thread, struct party *party) {
    static const struct wait_type type = {cancel_gather, list_unfinished};
    party->cancel_passed_on = false;
    for (struct member *member = party->members; member < party->members + party->count; member++) {
        member->ended.run = gathered_future_ended;
        if (member->repeats)
            continue;
        if (future_has_ended(member->local))
            gathered_future_ended(thread, &member->ended);
        else
            future_watch_here(thread, member->local, &member->ended);
    }
    if (party->over) {
        if (party->status == SL_ECANCELED)
            task_deliver(thread, party->task);
        return party->status;
    }
    wait_init(&party->wait, &type, SL_WAIT_FUTURES, 0);
    return task_suspend(thread, &party->wait);
}

int sl_gather(sl_future *const *futures, size_t count, sl_value *values) {
    struct thread *thread = NULL;
    struct party party;
    for (size_t i = 0; values && i < count; i++)
        value_clear(&values[i]);
    int status = check_futures(&thread, futures, count);
    if (status != SL_OK || count == 0 ||
        (status = party_join(thread, &party, futures, count)) != SL_OK)
        return status;
    status = gather_party(thread, &party);
    for (size_t i = 0; status == SL_OK && i < count; i++)
        future_receive(party.members[i].local, values ? &values[i] : NULL);
    party_leave(thread, &party);
    return status;
}
