#include "harness/source_lines.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "seam/random.h"

enum {
    MOST_ADDRESSES = 2048,
    SLOTS = 2 * MOST_ADDRESSES,
    MOST_LINES = 4 * MOST_ADDRESSES
};

static struct entry {
    const void *address;
    struct code_address code;
    bool asked;
    const struct source_line *lines;
} entries[SLOTS];
static size_t entry_count;

static struct source_line lines[MOST_LINES];
static size_t line_count;

struct code_address code_address_of(const void *address) {
    Dl_info info;
    struct link_map *module = NULL;
    if (!dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP))
        return (struct code_address){"", (uintptr_t)address};
    return (struct code_address){module->l_name, (uintptr_t)address - module->l_addr};
}

static struct entry *entry_for(const void *address) {
    size_t at = mix64((uintptr_t)address) % SLOTS;
    while (entries[at].address && entries[at].address != address)
        at = (at + 1) % SLOTS;
    return &entries[at];
}

void source_lines_want(const void *address) {
    struct entry *entry = entry_for(address);
    if (entry->address || entry_count == MOST_ADDRESSES)
        return;
    *entry = (struct entry){.address = address, .code = code_address_of(address)};
    entry_count++;
}

const struct source_line *source_lines_of(const void *address) {
    return entry_for(address)->lines;
}

/* What the command printed, or NULL. Lending it our own standard output spares the allocation that
 * posix_spawn's file actions would make. */
static char *output_of(const char *const *command) {
    int file = memfd_create("addr2line", MFD_CLOEXEC), status = 1;
    int own_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    pid_t child = 0;
    if (file >= 0 && own_output >= 0 && dup2(file, STDOUT_FILENO) >= 0) {
        if (posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environ) == 0)
            waitpid(child, &status, 0);
        dup2(own_output, STDOUT_FILENO);
    }
    void *text = MAP_FAILED;
    if (status == 0 && write(file, "", 1) == 1)
        text = mmap(NULL, (size_t)lseek(file, 0, SEEK_CUR), PROT_READ | PROT_WRITE, MAP_PRIVATE,
                    file, 0);
    close(file);
    close(own_output);
    return text == MAP_FAILED ? NULL : text;
}

/* From "function" and "file:line (discriminator 2)", where "??" is unknown. */
static sl_place place_from(const char *function, char *location) {
    sl_place place = {.function = *function == '?' ? NULL : function};
    char *colon = strrchr(location, ':');
    place.line = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
    if (place.line) {
        *colon = '\0';
        place.file = location;
    }
    return place;
}

/* For each address the answer has that address, then two lines for each level of inlining. */
static void read_answer(char *answer, struct entry *const *asked, size_t count) {
    const struct source_line **link = NULL;
    size_t answered = 0;
    for (char *line = strsep(&answer, "\n"); answer; line = strsep(&answer, "\n")) {
        if (strncmp(line, "0x", 2) == 0 && answered < count) {
            link = &asked[answered++]->lines;
        } else if (link && line_count < MOST_LINES) {
            struct source_line *found = &lines[line_count++];
            found->place = place_from(line, strsep(&answer, "\n"));
            *link = found;
            link = &found->caller;
        }
    }
}

static void fetch_module(const char *module) {
    static struct entry *asked[MOST_ADDRESSES];
    static char offsets[MOST_ADDRESSES][2 * sizeof(uintptr_t) + 1], program[PATH_MAX];
    static const char *command[3 + MOST_ADDRESSES + 1] = {"addr2line", "-afiCe"};
    (void)!readlink("/proc/self/exe", program, sizeof program - 1);
    command[2] = *module ? module : program;

    size_t count = 0;
    for (struct entry *entry = entries; entry < entries + SLOTS; entry++) {
        if (!entry->address || entry->asked || strcmp(entry->code.module, module) != 0)
            continue;
        snprintf(offsets[count], sizeof offsets[count], "%" PRIxPTR, entry->code.offset);
        command[3 + count] = offsets[count];
        asked[count++] = entry;
        entry->asked = true;
    }
    command[3 + count] = NULL;
    bool is_file = access(command[2], R_OK) == 0; /* the kernel's vDSO is not */
    char *answer = is_file ? output_of(command) : NULL;
    if (answer)
        read_answer(answer, asked, count);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The library may be linked into the program, so its code is known by the folder that it was built
 * in, which `own` gives away. Without debugging information it has no lines at all. */
static bool is_ours(const char *file, const struct source_line *own) {
    if (!own || !own->place.file || !strstr(own->place.file, "sim/harness/"))
        return false;
    size_t root = (size_t)(strstr(own->place.file, "sim/harness/") - own->place.file);
    return strncmp(file, own->place.file, root) == 0 &&
           (starts_with(file + root, "runtime/") || starts_with(file + root, "sim/"));
}

static const char *from_working_folder(const char *file) {
    char folder[PATH_MAX];
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    bool inside = length > 0 && starts_with(file, folder) && file[length] == '/';
    return inside ? file + length + 1 : file;
}

static const void *own_address(void) {
    return __extension__(const void *) source_lines_fetch;
}

void source_lines_fetch(void) {
    size_t first_new = line_count;
    source_lines_want(own_address());
    for (const struct entry *entry = entries; entry < entries + SLOTS; entry++)
        if (entry->address && !entry->asked)
            fetch_module(entry->code.module);

    const struct source_line *own = source_lines_of(own_address());
    for (struct source_line *line = lines + first_new; line < lines + line_count; line++) {
        if (!line->place.file)
            continue;
        line->is_ours = is_ours(line->place.file, own);
        if (!line->is_ours)
            line->place.file = from_working_folder(line->place.file);
    }
}
