#include "harness/backtrace.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <inttypes.h>
#include <link.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "seam/compiler.h"
#include "seam/random.h"

enum {
    HANDLER_FRAMES = 12, /* at most, above the interrupted one */
    HASHED_FRAMES = 8
};

void backtrace_prepare(void) {
    void *caller = NULL;
    backtrace(&caller, 1);
}

static struct frame frame_at(const char *address) {
    Dl_info info;
    struct link_map *module = NULL;
    if (!dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP))
        return (struct frame){"", (uintptr_t)address};
    return (struct frame){module->l_name, (uintptr_t)address - module->l_addr};
}

void backtrace_take(struct backtrace *trace, void *interrupted_at) {
    void *addresses[HANDLER_FRAMES + BACKTRACE_FRAMES];
    int count = backtrace(addresses, (int)COUNT_OF(addresses));
    int at = 0;
    while (at < count && addresses[at] != interrupted_at)
        at++;
    trace->frames[0] = frame_at(interrupted_at);
    trace->count = 1;
    /* A return address may belong to the line after the call. */
    for (at++; at < count && trace->count < BACKTRACE_FRAMES; at++)
        trace->frames[trace->count++] = frame_at((const char *)addresses[at] - 1);
}

uint64_t backtrace_hash(const struct backtrace *trace) {
    uint64_t hash = 0;
    for (size_t i = 0; i < trace->count && i < HASHED_FRAMES; i++)
        hash = hash_word(hash, trace->frames[i].offset);
    return hash;
}

/* Fills `answer` with addr2line's: for each frame an address, then "function at file:line" and a
 * line for each call that it was inlined into. The process is about to end, so its own standard
 * output can be given away. */
static bool look_up(const struct frame *frames, size_t count, char *answer, size_t size) {
    char program[32], offsets[BACKTRACE_FRAMES][24];
    snprintf(program, sizeof program, "/proc/%d/exe", (int)getpid());
    const char *arguments[BACKTRACE_FRAMES + 4] = {"addr2line", "-pfiCe",
                                                   *frames->module ? frames->module : program};
    for (size_t i = 0; i < count; i++) {
        snprintf(offsets[i], sizeof offsets[i], "%" PRIxPTR, frames[i].offset);
        arguments[3 + i] = offsets[i];
    }

    int file = memfd_create("addr2line", 0), status = 1;
    pid_t child = 0;
    if (file >= 0 && dup2(file, STDOUT_FILENO) >= 0 &&
        !posix_spawnp(&child, arguments[0], NULL, NULL, (char *const *)arguments, environ))
        waitpid(child, &status, 0);
    ssize_t length = status == 0 ? pread(file, answer, size - 1, 0) : 0;
    answer[length > 0 ? length : 0] = '\0';
    return length > 0;
}

struct listing {
    struct words *words;
    char last[512];
    bool repeats;
};

/* Recursion would otherwise fill the listing with one line. */
static void list(struct listing *listing, const char *line) {
    bool same = strncmp(line, listing->last, sizeof listing->last - 1) == 0;
    if (!same)
        words_add(listing->words, "\nin %s", line);
    else if (!listing->repeats)
        words_add(listing->words, ", again and again");
    listing->repeats = same;
    snprintf(listing->last, sizeof listing->last, "%s", line);
}

static void list_answer(struct listing *listing, char *answer, const char *module) {
    static const char inlined[] = " (inlined by) ";
    char *rest = NULL;
    for (char *line = strtok_r(answer, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (strncmp(line, inlined, sizeof inlined - 1) == 0)
            line += sizeof inlined - 1;
        char *needless = strstr(line, " (discriminator ");
        if (needless)
            *needless = '\0';
        if (line[0] == '?')
            list(listing, *module ? module : "the program");
        else if (strncmp(line, "sl_seam_fiber_bottom", strlen("sl_seam_fiber_bottom")) != 0)
            list(listing, line);
    }
}

void backtrace_write(const struct backtrace *trace, bool with_source, struct words *words) {
    static char answer[16 * 1024];
    struct listing listing = {.words = words};
    for (size_t first = 0, end = 0; first < trace->count; first = end) {
        const struct frame *frames = &trace->frames[first];
        while (end < trace->count && strcmp(trace->frames[end].module, frames->module) == 0)
            end++;
        if (with_source && look_up(frames, end - first, answer, sizeof answer)) {
            list_answer(&listing, answer, frames->module);
            continue;
        }
        for (size_t i = first; i < end; i++) {
            snprintf(answer, sizeof answer, "%s+0x%" PRIxPTR,
                     *frames->module ? frames->module : "the program", trace->frames[i].offset);
            list(&listing, answer);
        }
    }
}
