#include "harness/backtrace.h"

#include <execinfo.h>
#include <inttypes.h>

#include "harness/source_lines.h"
#include "seam/compiler.h"
#include "seam/random.h"

enum {
    OWN_FRAMES = 12, /* at most, before the innermost that is wanted */
    HASHED_FRAMES = 8,
    LINE_BYTES = 512
};

void backtrace_prepare(void) {
    void *caller = NULL;
    backtrace(&caller, 1);
}

void backtrace_take(struct backtrace *trace, const void *innermost) {
    void *addresses[OWN_FRAMES + BACKTRACE_FRAMES];
    int count = backtrace(addresses, (int)COUNT_OF(addresses));
    int at = 0;
    while (at < count && addresses[at] != innermost)
        at++;
    trace->frames[0] = innermost;
    trace->count = 1;
    /* A return address may belong to the line after the call. */
    for (at++; at < count && trace->count < BACKTRACE_FRAMES; at++)
        trace->frames[trace->count++] = (const char *)addresses[at] - 1;
}

uint64_t backtrace_hash(const struct backtrace *trace) {
    uint64_t hash = 0;
    for (size_t i = 0; i < trace->count && i < HASHED_FRAMES; i++)
        hash = hash_word(hash, code_address_of(trace->frames[i]).offset);
    return hash;
}

void backtrace_want_lines(const struct backtrace *trace) {
    for (size_t i = 0; i < trace->count; i++)
        source_lines_want(trace->frames[i]);
}

const sl_place *backtrace_user_place(const struct backtrace *trace) {
    for (size_t i = 0; i < trace->count; i++)
        for (const struct source_line *line = source_lines_of(trace->frames[i]); line;
             line = line->caller)
            if (line->place.file && !line->is_ours)
                return &line->place;
    return NULL;
}

struct listing {
    struct words *words;
    char last[LINE_BYTES];
    bool repeats;
};

/* Recursion would otherwise fill the listing with one line. */
static void list(struct listing *listing, const char *address, const struct source_line *line) {
    struct code_address code = code_address_of(address);
    const char *function = line && line->place.function ? line->place.function : "?";
    char text[LINE_BYTES];
    if (line && line->place.file)
        snprintf(text, sizeof text, "%s, %s:%u", function, line->place.file, line->place.line);
    else
        snprintf(text, sizeof text, "%s, %s+0x%" PRIxPTR, function,
                 *code.module ? code.module : "the program", code.offset);

    bool same = strcmp(text, listing->last) == 0;
    if (!same)
        words_add(listing->words, "\nin %s", text);
    else if (!listing->repeats)
        words_add(listing->words, ", again and again");
    listing->repeats = same;
    memcpy(listing->last, text, sizeof text);
}

static bool may_be_the_users(const char *address) {
    const struct source_line *line = source_lines_of(address);
    if (line && line->place.function && strcmp(line->place.function, "sl_seam_fiber_bottom") == 0)
        return false;
    while (line && line->is_ours && line->caller)
        line = line->caller;
    return !line || !line->is_ours;
}

static bool is_in_libc(const char *address) {
    return strstr(code_address_of(address).module, "/libc.so") != NULL;
}

void backtrace_write(const struct backtrace *trace, struct words *words) {
    struct listing listing = {.words = words};
    size_t count = trace->count;
    while (count > 1 && !may_be_the_users(trace->frames[count - 1])) /* what started the task */
        count--;
    size_t first = 0; /* of the C library's calls, only the one that the user made says anything */
    while (first + 1 < count && is_in_libc(trace->frames[first]) &&
           is_in_libc(trace->frames[first + 1]))
        first++;
    for (size_t i = first; i < count; i++) {
        const struct source_line *line = source_lines_of(trace->frames[i]);
        do
            list(&listing, trace->frames[i], line);
        while (line && (line = line->caller));
    }
}
