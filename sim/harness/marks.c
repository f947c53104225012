#include "harness/marks.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "util/memory.h"
#include "util/text.h"

enum {
    SLOTS = 2 * MARKS_MAX,
    SHOWN_BYTES = 240 /* of a name; all of it tells marks apart */
};

struct mark {
    _Atomic uint64_t hash; /* 0 while the slot is free */
    _Atomic bool met;
    char name[SHOWN_BYTES];
};

struct marks {
    _Atomic uint32_t count;
    uint32_t in_use[SLOTS]; /* so that listing them need not touch every page */
    struct mark slots[SLOTS];
};

struct marks *marks_new(void) {
    void *memory =
        mmap(NULL, sizeof(struct marks), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return must_have(memory == MAP_FAILED ? NULL : memory);
}

void marks_free(struct marks *marks) {
    munmap(marks, sizeof *marks);
}

bool marks_note(struct marks *marks, const char *name, bool met) {
    uint64_t hash = hash_bytes(0, name, strlen(name)) | 1U << 31;
    for (uint32_t at = (uint32_t)(hash % SLOTS);; at = (at + 1) % SLOTS) {
        struct mark *mark = &marks->slots[at];
        uint64_t found = mark->hash;
        if (!found && marks->count >= MARKS_MAX)
            return false;
        if (!found && atomic_compare_exchange_strong(&mark->hash, &found, hash)) {
            snprintf(mark->name, sizeof mark->name, "%s", name);
            marks->in_use[marks->count++] = at;
        } else if (found != hash) {
            continue;
        }
        if (met && !mark->met) /* workers that only read do not fight over the cache line */
            mark->met = true;
        return true;
    }
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

size_t marks_write_unmet(const struct marks *marks, FILE *out) {
    const char **names = must_alloc(marks->count + 1, sizeof *names);
    size_t unmet = 0;
    for (uint32_t i = 0; i < marks->count; i++) {
        const struct mark *mark = &marks->slots[marks->in_use[i]];
        if (!mark->met)
            names[unmet++] = mark->name;
    }
    qsort(names, unmet, sizeof *names, compare_names);
    for (size_t i = 0; i < unmet; i++) {
        fputs("no run met the mark \"", out);
        text_write_safely(out, names[i]);
        fputs("\"\n", out);
    }
    free(names);
    return unmet;
}
