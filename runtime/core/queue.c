#include "core/task.h"

struct sl_queue {
    struct sync sync; /* its line holds the getters */
    struct link putters;
    sl_value *ring;
    size_t room; /* of the ring: 0 or a power of two */
    size_t first, count, capacity;
    bool closed;
};

enum {
    FIRST_ROOM = 4
};

int sl_queue_new(const char *name, size_t capacity, sl_queue **out) {
    struct sync *sync = NULL;
    int status = sync_new(name, SL_OBJECT_QUEUE, sizeof **out, out, &sync);
    sl_queue *queue = (sl_queue *)sync;
    if (out)
        *out = queue;
    if (!queue)
        return status;
    list_init(&queue->putters);
    queue->ring = NULL;
    queue->room = queue->first = queue->count = 0;
    queue->capacity = capacity ? capacity : SIZE_MAX;
    queue->closed = false;
    return SL_OK;
}

static sl_value *item_at(const sl_queue *queue, size_t place) {
    return &queue->ring[(queue->first + place) & (queue->room - 1)];
}

static bool push(struct thread *thread, sl_queue *queue, sl_value item) {
    if (queue->count == queue->room) {
        size_t room = queue->room ? 2 * queue->room : FIRST_ROOM;
        sl_value *ring = heap_alloc_bytes(thread->heap, room, sizeof *ring);
        if (!ring)
            return false;
        for (size_t place = 0; place < queue->count; place++)
            ring[place] = *item_at(queue, place);
        heap_free_bytes(thread->heap, queue->ring);
        queue->ring = ring;
        queue->room = room;
        queue->first = 0;
    }
    *item_at(queue, queue->count++) = item;
    return true;
}

static sl_value pop(sl_queue *queue) {
    sl_value item = *item_at(queue, 0);
    queue->first++;
    queue->count--;
    return item;
}

void queue_empty(struct thread *thread, struct sync *sync) {
    sl_queue *queue = (sl_queue *)sync;
    while (queue->count)
        value_drop(thread, pop(queue));
    heap_free_bytes(thread->heap, queue->ring);
    queue->ring = NULL;
    queue->room = 0;
}

static void tell(struct thread *thread, const sl_queue *queue, const char *verb, sl_value item,
                 int status) {
    EMIT(thread, SL_TRACE_ACCESSED, .object = queue->sync.shared.id, .text = verb,
         .number = value_as_told(item), .status = status);
}

/* With a `waiter`, SL_EAGAIN means that it now stands in line. */
static int put(struct thread *thread, sl_queue *queue, sl_value item, struct waiter *waiter) {
    struct link served;
    struct waiter *getter = NULL;
    int status = SL_OK;
    list_init(&served);
    shared_begin(thread, &queue->sync.shared, OP_SYNC);
    if (queue->closed)
        status = SL_ECLOSED;
    else if ((getter = line_serve(&queue->sync.line, &served, SL_OK)))
        getter->item = item;
    else if (queue->count == queue->capacity)
        status = SL_EAGAIN;
    else if (!push(thread, queue, item))
        status = SL_ENOMEM;
    if (status == SL_EAGAIN && waiter) {
        waiter->item = item;
        line_join(thread, &queue->sync, &queue->putters, waiter, SL_WAIT_PUT);
    } else {
        tell(thread, queue, "put", item, status);
    }
    shared_end(thread, &queue->sync.shared);
    line_wake(thread, &served);
    return status;
}

static int get(struct thread *thread, sl_queue *queue, sl_value *out, struct waiter *waiter) {
    struct link served;
    sl_value item = sl_number(0);
    int status = SL_OK;
    list_init(&served);
    shared_begin(thread, &queue->sync.shared, OP_SYNC);
    if (queue->count)
        item = pop(queue);
    else
        status = queue->closed ? SL_ECLOSED : SL_EAGAIN;
    if (status == SL_EAGAIN && waiter)
        line_join(thread, &queue->sync, &queue->sync.line, waiter, SL_WAIT_GET);
    else
        tell(thread, queue, "get", item, status);
    const struct waiter *putter = line_serve(&queue->putters, &served, SL_OK);
    if (putter)
        *item_at(queue, queue->count++) = putter->item;
    shared_end(thread, &queue->sync.shared);
    line_wake(thread, &served);
    value_hand_over(thread, item, out);
    return status;
}

int sl_queue_put(sl_queue *queue, sl_value item) {
    struct thread *thread = NULL;
    struct waiter waiter;
    int status = sync_enter_as_task(queue, SL_OBJECT_QUEUE, &thread);
    if (status == SL_OK && (status = put(thread, queue, item, &waiter)) == SL_EAGAIN)
        status = line_wait(thread, &waiter);
    if (status != SL_OK)
        sl_value_drop(&item);
    return status;
}

int sl_queue_try_put(sl_queue *queue, sl_value item) {
    struct thread *thread = NULL;
    int status = sync_enter(queue, SL_OBJECT_QUEUE, &thread);
    if (status == SL_OK)
        status = put(thread, queue, item, NULL);
    if (status != SL_OK && status != SL_EAGAIN)
        sl_value_drop(&item);
    return status;
}

int sl_queue_get(sl_queue *queue, sl_value *out) {
    struct thread *thread = NULL;
    struct waiter waiter;
    value_clear(out);
    int status = sync_enter_as_task(queue, SL_OBJECT_QUEUE, &thread);
    if (status != SL_OK || (status = task_checkpoint(thread, thread->task)) != SL_OK)
        return status;
    status = get(thread, queue, out, &waiter);
    if (status == SL_EAGAIN && (status = line_wait(thread, &waiter)) == SL_OK)
        value_hand_over(thread, waiter.item, out);
    return status;
}

int sl_queue_try_get(sl_queue *queue, sl_value *out) {
    struct thread *thread = NULL;
    value_clear(out);
    int status = sync_enter(queue, SL_OBJECT_QUEUE, &thread);
    return status == SL_OK ? get(thread, queue, out, NULL) : status;
}

int sl_queue_close(sl_queue *queue) {
    struct thread *thread = NULL;
    struct link served;
    int status = sync_enter(queue, SL_OBJECT_QUEUE, &thread);
    if (status != SL_OK)
        return status;
    list_init(&served);
    shared_begin(thread, &queue->sync.shared, OP_SYNC);
    queue->closed = true;
    line_serve_all(&queue->sync.line, &served, SL_ECLOSED);
    line_serve_all(&queue->putters, &served, SL_ECLOSED);
    tell(thread, queue, "close", sl_number(0), SL_OK);
    if (!list_is_empty(&served))
        emit_edge_case(thread, SL_EDGE_QUEUE_CLOSED_ON_WAITER, queue->sync.shared.id);
    shared_end(thread, &queue->sync.shared);
    line_wake(thread, &served);
    return SL_OK;
}

void sl_queue_free(sl_queue *queue) {
    sync_free(queue, SL_OBJECT_QUEUE);
}
