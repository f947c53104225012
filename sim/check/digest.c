#include "check/digest.h"

#include <string.h>

#include "seam/random.h"
#include "util/text.h"

/* A value made by sl_pointer looks like a number, and programs are loaded at 4 MiB or above. */
#define LOWEST_ADDRESS ((int64_t)1 << 22)
#define KINDS_WITH_VALUES                                                                          \
    (SL_TRACE_BIT(SL_TRACE_ENDED) | SL_TRACE_BIT(SL_TRACE_UNRECEIVED) |                            \
     SL_TRACE_BIT(SL_TRACE_ACCESSED))

uint64_t digest_add(uint64_t digest, const sl_trace_event *event, enum digest_values values) {
    int64_t number = event->number;
    if (values == VALUES_MAY_BE_ADDRESSES && SL_TRACE_BIT(event->kind) & KINDS_WITH_VALUES &&
        number > LOWEST_ADDRESS)
        number = LOWEST_ADDRESS;
    digest = hash_word(digest, (uint64_t)event->kind << 32 | (uint32_t)event->status);
    digest = hash_word(digest, (uint64_t)event->time);
    digest = hash_word(digest, event->thread);
    digest = hash_word(digest, event->task);
    digest = hash_word(digest, event->object);
    digest = hash_word(digest, event->other);
    digest = hash_word(digest, (uint64_t)number);
    return event->text ? hash_bytes(digest, event->text, strlen(event->text)) : digest;
}
