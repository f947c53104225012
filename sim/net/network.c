/* The network's memory, its brackets and its decisions. */
#include <stdlib.h>

#include "net/model.h"
#include "sanitize/sanitize.h"
#include "virtual/simulator.h"

/* Whichever thread is first to use the network, its object has this name. */
#define NETWORK_ID 0x6e6574776f726bU

enum {
    SMALLEST_BLOCK = 128
};

struct pooled {
    struct link link;
    size_t size_class;
    max_align_t room[];
};

/* TSan would take the simulator's own copies and allocations for the program's. */
static void hide(void) {
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_hide();
}

static void unhide(void) {
    if (UNLIKELY(sl_seam_sanitized))
        sl_seam_sanitize_unhide();
}

/* The model cannot go on with a part of it missing, and no real network fails that way. */
static void *alloc_or_halt(size_t size) {
    void *bytes = calloc(1, size);
    if (bytes)
        return bytes;
    sl_halt(SL_ENOMEM);
    abort();
}

/* Rounds *size up to what the block holds. */
static void *take_block(struct network *network, size_t *size) {
    size_t size_class = 0;
    while ((size_t)SMALLEST_BLOCK << size_class < *size)
        size_class++;
    *size = (size_t)SMALLEST_BLOCK << size_class;
    struct pooled *block;
    if (list_is_empty(&network->free_blocks[size_class])) {
        block = alloc_or_halt(sizeof *block + *size);
        block->size_class = size_class;
    } else {
        block = CONTAINER_OF(network->free_blocks[size_class].previous, struct pooled, link);
        list_remove(&block->link);
    }
    list_append(&network->used_blocks, &block->link);
    return block->room;
}

static void give_block(struct network *network, struct pooled *block) {
    list_remove(&block->link);
    list_append(&network->free_blocks[block->size_class], &block->link);
}

void *network_alloc(struct network *network, size_t size) {
    hide();
    size_t room = size;
    void *block = memset(take_block(network, &room), 0, size);
    unhide();
    return block;
}

void fifo_release(struct network *network, struct fifo *fifo) {
    if (fifo->bytes)
        give_block(network, CONTAINER_OF(fifo->bytes, struct pooled, room));
    *fifo = (struct fifo){0};
}

void *fifo_push(struct network *network, struct fifo *fifo, size_t size) {
    if (fifo->tail + size > fifo->capacity) {
        hide();
        struct fifo larger = {.tail = fifo_size(fifo), .capacity = 2 * fifo_size(fifo) + size};
        larger.bytes = take_block(network, &larger.capacity);
        if (larger.tail)
            memcpy(larger.bytes, fifo_front(fifo), larger.tail);
        fifo_release(network, fifo);
        *fifo = larger;
        unhide();
    }
    fifo->tail += size;
    return fifo->bytes + fifo->tail - size;
}

void network_schedule(struct network *network, struct deadlines *heap, deadline_slot *slot,
                      sl_time time) {
    if (heap->count == heap->capacity) {
        size_t size = heap->count * sizeof *heap->entries;
        struct fifo room = {.bytes = (char *)heap->entries, .tail = size, .capacity = size};
        fifo_push(network, &room, sizeof *heap->entries);
        heap->entries = fifo_front(&room);
        heap->capacity = room.capacity / sizeof *heap->entries;
    }
    deadlines_add(heap, slot, time);
}

static struct network *network_new(void) {
    struct network *network = alloc_or_halt(sizeof *network);
    list_init(&network->used_blocks);
    for (size_t i = 0; i < POOL_CLASSES; i++)
        list_init(&network->free_blocks[i]);
    return network;
}

static COLD void network_begin_run(struct simulator *sim) {
    hide();
    if (!sim->network)
        sim->network = network_new();
    struct network *network = sim->network;
    shared_init(&network->shared, NETWORK_ID, true);
    network->in_use = true;
    network->partition_changes = 0;
    network->ports_given = 0;
    list_init(&network->listeners);
    list_init(&network->connections);
    hosts_init(network);
    unhide();
}

struct network *network_of(struct thread *thread) {
    struct simulator *sim = simulator_of(thread);
    if (!sim->network || !sim->network->in_use)
        network_begin_run(sim);
    return sim->network;
}

void network_reset(struct network *network) {
    while (!list_is_empty(&network->used_blocks))
        give_block(network, CONTAINER_OF(network->used_blocks.next, struct pooled, link));
    network->in_use = false;
}

void network_free(struct network *network) {
    if (!network)
        return;
    network_reset(network);
    for (size_t i = 0; i < POOL_CLASSES; i++) {
        struct link *list = &network->free_blocks[i];
        for (struct link *link = list->next, *next; link != list; link = next) {
            next = link->next;
            free(CONTAINER_OF(link, struct pooled, link));
        }
    }
    free(network);
}

sl_time network_enter(struct thread *thread, struct shared *object) {
    shared_begin(thread, object, OP_SOCKET);
    hide();
    return simulator_of(thread)->now;
}

void network_leave(struct thread *thread, struct shared *object) {
    unhide();
    shared_end(thread, object);
}

static int64_t choose(struct thread *thread, enum choice_kind kind, int64_t low, int64_t high,
                      const char *label) {
    if (high <= low)
        return low;
    return thread->backend->choose(thread, &(struct choice){kind, low, high, label});
}

static const char *fault_name(unsigned fault) {
    static const char *const names[] = {"short read",       "short write",   "refused connection",
                                        "connection reset", "network stall", "failed look-up"};
    return names[__builtin_ctz(fault)];
}

sl_duration choose_latency(struct thread *thread, const sl_simnet_conditions *conditions) {
    return choose(thread, CHOICE_DURATION, conditions->min_latency, conditions->max_latency,
                  "network latency");
}

static bool happens(struct thread *thread, const sl_simnet_conditions *conditions, unsigned fault,
                    enum choice_kind kind) {
    return (conditions->certain & fault) ||
           ((conditions->faults & fault) && choose(thread, kind, 0, 1, fault_name(fault)));
}

bool choose_fault(struct thread *thread, const sl_simnet_conditions *conditions, unsigned fault) {
    if (!happens(thread, conditions, fault, CHOICE_FAULT))
        return false;
    if (thread_traces(thread, SL_TRACE_FAULT))
        sl_seam_emit(thread, &(sl_trace_event){.kind = SL_TRACE_FAULT, .text = fault_name(fault)});
    return true;
}

sl_duration choose_delay(struct thread *thread, const sl_simnet_conditions *conditions) {
    sl_duration latency = choose_latency(thread, conditions);
    if (choose_fault(thread, conditions, SL_SIMNET_STALLS))
        return time_after(latency, conditions->stall);
    return latency;
}

/* TCP does this all the time, so it is an ordinary option and not a fault to be kept rare. */
size_t choose_part(struct thread *thread, const sl_simnet_conditions *conditions, unsigned fault,
                   size_t size) {
    if (size < 2 || !happens(thread, conditions, fault, CHOICE_OPTION))
        return size;
    return size - (size_t)choose(thread, CHOICE_OPTION, 1, (int64_t)size - 1, "bytes held back");
}

static int poll_descriptors(struct thread *thread, struct channel *channel,
                            struct pollfd *descriptors, size_t count) {
    (void)thread;
    (void)channel;
    (void)descriptors;
    (void)count;
    return SL_EUNSUPPORTED;
}

static int stop_on_interrupt(struct thread *thread) {
    (void)thread;
    return SL_OK;
}

const struct net_backend virtual_network = {
    .open_lookup = hosts_open_lookup,
    .lookup = hosts_lookup,
    .open_listener = listener_open,
    .accept = listener_accept,
    .open_connection = dial_open,
    .connect = dial_finish,
    .read = connection_read,
    .write = connection_write,
    .shutdown = connection_shutdown,
    .detach = port_detach,
    .attach = port_attach,
    .close = port_close,
    .poll = poll_descriptors,
    .stop_on_interrupt = stop_on_interrupt,
};
