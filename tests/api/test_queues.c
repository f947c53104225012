/* Queues, bounded and not, and closing them. */
#include "api/fixtures.h"

static int64_t get_number(sl_queue *queue) {
    sl_value item;
    CHECK_OK(sl_queue_get(queue, &item));
    return item.number;
}

TASK(get) {
    return sl_queue_get(arg, out);
}

struct delivery {
    sl_queue *queue;
    sl_value item;
};

TASK(put) {
    struct delivery *delivery = arg;
    return sl_queue_put(delivery->queue, delivery->item);
}

static sl_future *start_getter(sl_queue *queue) {
    sl_future *task = spawn(get, queue);
    yield_times(1);
    return task;
}

static sl_future *start_putter(sl_queue *queue, sl_value item) {
    sl_future *task =
        spawn(put, run_copy(&(struct delivery){queue, item}, sizeof(struct delivery)));
    yield_times(1);
    return task;
}

static sl_queue *full_queue(void) {
    sl_queue *queue = new_queue(1);
    CHECK_OK(sl_queue_put(queue, sl_number(1)));
    return queue;
}

ON_BOTH(an_unbounded_queue_keeps_its_order_as_it_grows, .seeds = 2) {
    sl_queue *queue = new_queue(0);
    int64_t next = 0;
    for (int64_t i = 0; i < 9000; i++) {
        CHECK_OK(sl_queue_put(queue, sl_number(i)));
        if (i % 3 == 0)
            CHECK_EQUAL(get_number(queue), next++);
    }
    while (next < 9000)
        CHECK_EQUAL(get_number(queue), next++);
}

ON_BOTH(a_put_goes_straight_to_the_oldest_getter) {
    sl_queue *queue = new_queue(1);
    sl_future *a = start_getter(queue), *b = start_getter(queue);
    CHECK_OK(sl_queue_put(queue, sl_number(1)));
    CHECK_OK(sl_queue_try_put(queue, sl_number(2)));
    CHECK_STATUS(sl_queue_try_get(queue, NULL), SL_EAGAIN);
    CHECK_OK(sl_cancel(a));
    CHECK_EQUAL(number_from(a), 1);
    CHECK_EQUAL(number_from(b), 2);
}

ON_BOTH(a_get_lets_the_oldest_putter_in) {
    sl_queue *queue = full_queue();
    sl_future *a = start_putter(queue, sl_number(2)), *b = start_putter(queue, sl_number(3));
    CHECK_STATUS(state_of(a), PENDING);
    CHECK_EQUAL(get_number(queue), 1);
    CHECK_STATUS(sl_queue_try_put(queue, sl_number(9)), SL_EAGAIN);
    CHECK_OK(sl_cancel(a));
    CHECK_OK(sl_await(a, NULL));
    CHECK_STATUS(state_of(b), PENDING);
    CHECK_EQUAL(get_number(queue), 2);
    CHECK_EQUAL(get_number(queue), 3);
    CHECK_OK(sl_await(b, NULL));
}

ON_BOTH(a_cancelled_get_takes_nothing) {
    sl_queue *queue = new_queue(0);
    sl_future *getter = start_getter(queue);
    CHECK_OK(sl_cancel(getter));
    CHECK_OK(sl_queue_put(queue, sl_number(4)));
    CHECK_STATUS(sl_await(getter, NULL), SL_ECANCELED);
    CHECK_EQUAL(get_number(queue), 4);
}

ON_BOTH(a_cancelled_put_drops_its_item) {
    sl_queue *queue = full_queue();
    struct token *token = new_token();
    sl_future *putter = start_putter(queue, owned(token));
    CHECK_OK(sl_cancel(putter));
    CHECK_STATUS(sl_await(putter, NULL), SL_ECANCELED);
    CHECK_DROPS(token, 1);
    CHECK_EQUAL(get_number(queue), 1);
    CHECK_STATUS(sl_queue_try_get(queue, NULL), SL_EAGAIN);
}

ON_BOTH(try_put_leaves_the_item_with_the_caller_only_if_the_queue_is_full) {
    sl_queue *queue = full_queue();
    struct token *token = new_token();
    sl_value item = owned(token);
    CHECK_STATUS(sl_queue_try_put(queue, item), SL_EAGAIN);
    CHECK_DROPS(token, 0);
    CHECK_OK(sl_queue_close(queue));
    CHECK_STATUS(sl_queue_try_put(queue, item), SL_ECLOSED);
    CHECK_DROPS(token, 1);
}

ON_BOTH(an_item_that_is_not_wanted_is_dropped) {
    sl_queue *queue = new_queue(0);
    struct token *first = new_token(), *second = new_token();
    CHECK_OK(sl_queue_put(queue, owned(first)));
    CHECK_OK(sl_queue_put(queue, owned(second)));
    CHECK_OK(sl_queue_get(queue, NULL));
    CHECK_DROPS(first, 1);
    CHECK_OK(sl_queue_try_get(queue, NULL));
    CHECK_DROPS(second, 1);
}

ON_BOTH(a_closed_queue_refuses_puts_and_drains) {
    sl_queue *queue = full_queue();
    sl_future *putter = start_putter(queue, owned(new_token()));
    sl_value item = sl_number(9);
    CHECK_OK(sl_queue_close(queue));
    CHECK_OK(sl_queue_close(queue));
    CHECK_STATUS(sl_await(putter, NULL), SL_ECLOSED);
    CHECK_EQUAL(get_number(queue), 1);
    CHECK_STATUS(sl_queue_put(queue, owned(new_token())), SL_ECLOSED);
    CHECK_STATUS(sl_queue_get(queue, &item), SL_ECLOSED);
    CHECK_EQUAL(item.number, 0);
    CHECK_STATUS(sl_queue_try_get(queue, &item), SL_ECLOSED);
}

ON_BOTH(closing_wakes_getters_on_every_loop) {
    sl_queue *queue = new_queue(0);
    sl_future *far = submit(new_loop("sub"), get, queue), *near = start_getter(queue);
    CHECK_OK(sl_queue_close(queue));
    CHECK_STATUS(sl_await(near, NULL), SL_ECLOSED);
    CHECK_STATUS(sl_await(far, NULL), SL_ECLOSED);
}

ON_BOTH(freeing_a_queue_drops_the_items_left) {
    sl_queue *queue;
    struct token *token = new_token();
    CHECK_OK(sl_queue_new(NULL, 0, &queue));
    CHECK_OK(sl_queue_put(queue, owned(token)));
    sl_queue_free(queue);
    CHECK_DROPS(token, 1);
}

ON_BOTH(a_huge_capacity_costs_nothing_until_it_is_used) {
    sl_queue *queue = new_queue(SIZE_MAX);
    CHECK_OK(sl_queue_put(queue, sl_number(4)));
    CHECK_EQUAL(get_number(queue), 4);
}

TASK(produce) {
    for (int i = 1; i <= 30; i++)
        CHECK_OK(sl_queue_put(arg, sl_number(i)));
    return SL_OK;
}

/* Each get is cancelled as soon as it has to wait, so items and cancels keep crossing. */
TASK(consume_impatiently) {
    for (int status = SL_OK; status != SL_ECLOSED;) {
        sl_value item;
        sl_timeout timeout;
        sl_timeout_enter(&timeout, 0);
        status = sl_timeout_exit(&timeout, sl_queue_get(arg, &item));
        if (status == SL_ETIMEOUT)
            status = sl_queue_get(arg, &item);
        out->number += item.number;
    }
    return SL_OK;
}

ON_BOTH(no_item_is_lost_or_doubled_between_loops) {
    sl_queue *queue = new_queue(2);
    sl_loop *sub = new_loop("sub");
    sl_future *a = spawn(consume_impatiently, queue), *b = submit(sub, consume_impatiently, queue);
    sl_future *producers[] = {submit(sub, produce, queue), submit(new_loop("far"), produce, queue)};
    CHECK_OK(sl_gather(producers, 2, NULL));
    CHECK_OK(sl_queue_close(queue));
    CHECK_EQUAL(number_from(a) + number_from(b), 30 * 31);
}

int main(void) {
    return run_listed_tests("queues");
}
