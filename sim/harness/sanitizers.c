/* The sanitizers' hooks for reports are weak functions, which a shared library cannot override. So
 * a worker's standard error is a file in memory, which is read after each run and before they exit.
 * What is no report is passed on. */
#include "harness/sanitizers.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/crash.h"
#include "sanitize/interface.h"
#include "sanitize/sanitize.h"
#include "util/text.h"

void sanitizer_report_to(const char *path) IF_LINKED("__sanitizer_set_report_path");
void sanitizer_on_death(void (*callback)(void)) IF_LINKED("__sanitizer_set_death_callback");
size_t sanitizer_bytes_in_use(void) IF_LINKED("__sanitizer_get_current_allocated_bytes");
int lsan_find_leaks(void) IF_LINKED("__lsan_do_recoverable_leak_check");
void lsan_disable(void) IF_LINKED("__lsan_disable");
void lsan_enable(void) IF_LINKED("__lsan_enable");

enum {
    REPORT_BYTES = 16 * 1024,
    /* Looking for leaks takes milliseconds. A worker whose memory grows this often with no leak
     * stops looking. */
    FRUITLESS_LEAK_SEARCHES = 32
};

bool sanitizers_watched;
static int real_errors = -1;
static unsigned leak_searches_left;
static size_t bytes_before_run;
static unsigned valgrind_errors_before_run;

/* ---- Reports ---- */

static const struct {
    const char *opening;
    enum finding kind;
} OPENINGS[] = {
    {"WARNING: ThreadSanitizer: data race", FINDING_DATA_RACE},
    {"ERROR: LeakSanitizer", FINDING_LEAK},
    {"WARNING: ThreadSanitizer", FINDING_CRASH},
    {"ERROR: AddressSanitizer", FINDING_CRASH},
    {"ERROR: ThreadSanitizer", FINDING_CRASH},
    {": runtime error: ", FINDING_CRASH},
};

static const char *line_start(const char *text, const char *inside) {
    while (inside > text && inside[-1] != '\n')
        inside--;
    return inside;
}

/* A race is reported at whichever access comes second, so its place does not tell races apart. The
 * others end in a line that gives their kind and place, or else begin with one. */
static uint64_t detail_of(enum finding kind, const char *report) {
    if (kind != FINDING_CRASH)
        return 0;
    const char *summary = strstr(report, "SUMMARY: ");
    const char *fault = strstr(report, "runtime error: ");
    if (fault)
        return hash_bytes(0, report, (size_t)(fault - report));
    return summary ? hash_bytes(0, summary, strcspn(summary, "\n")) : 0;
}

/* Leaves out rules, blank lines, the process id, the map of shadow memory, and where the library
 * made the fiber that TSan calls a thread. */
static void add_report(struct words *words, const char *report) {
    bool about_fiber = false;
    for (const char *line = report; *line;) {
        size_t length = strcspn(line, "\n");
        const char *next = line + length + (line[length] != '\0');
        if (line[0] == '=' && line[1] == '=')
            line += strspn(line, "=0123456789");
        const char *creation = memmem(line, strcspn(line, "\n"), " (tid=", strlen(" (tid="));
        about_fiber = creation || (about_fiber && length > 0);
        if (creation)
            words_add(words, "\n%.*s", (int)(creation - line), line);
        else if (*line != '\n' && *line && !about_fiber)
            words_add(words, "\n%.*s", (int)strcspn(line, "\n"), line);
        if (strncmp(line, "SUMMARY: ", strlen("SUMMARY: ")) == 0)
            return;
        line = next;
    }
}

/* The first line of a finding: the report's summary, which is its last, or else its first. */
static void add_headline(struct words *words, const char *report) {
    const char *summary = strstr(report, "SUMMARY: ");
    const char *headline = summary ? summary + strlen("SUMMARY: ") : report;
    words_add(words, "%.*s", (int)strcspn(headline, "\n"), headline);
}

static void fail_run(enum finding kind, const char *report, bool at_once) {
    static char text[REPORT_BYTES];
    struct words words = {text, sizeof text};
    text[0] = '\0';
    add_headline(&words, report);
    if (at_once) {
        words_add(&words, ", in ");
        crash_name_culprit(&words);
    }
    if (strstr(report, "    #0 "))
        add_report(&words, report);
    campaign_worker_dies(kind, detail_of(kind, report), text);
}

/* Where the first report in `text` starts, or NULL. */
static const char *find_report(const char *text, enum finding *kind) {
    const char *first = NULL;
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++) {
        const char *opening = strstr(text, OPENINGS[i].opening);
        if (opening && (!first || opening < first)) {
            first = opening;
            *kind = OPENINGS[i].kind;
        }
    }
    return first ? line_start(text, first) : NULL;
}

static void pass_on(const char *text, size_t length) {
    ssize_t written = 0;
    for (size_t at = 0; at < length && written >= 0; at += (size_t)written)
        written = write(real_errors, text + at, length - at);
}

/* Empties the file. If `judges`, a report in it ends the worker. */
static void read_errors(bool judges, bool at_once) {
    off_t length = real_errors < 0 ? 0 : lseek(STDERR_FILENO, 0, SEEK_END);
    if (length <= 0 || write(STDERR_FILENO, "", 1) != 1)
        return;
    char *text = mmap(NULL, (size_t)length + 1, PROT_READ, MAP_SHARED, STDERR_FILENO, 0);
    if (text == MAP_FAILED)
        return;
    enum finding kind = FINDING_CRASH;
    const char *report = NULL;
    for (const char *part = text; judges && !report && part < text + length;
         part += strlen(part) + 1)
        report = find_report(part, &kind);
    size_t ordinary = report ? (size_t)(report - text) : (size_t)length;
    if (report && ordinary >= 2 && report[-2] == '=') /* the rule above it */
        ordinary = (size_t)(line_start(text, report - 1) - text);
    pass_on(text, ordinary);
    static char copy[4 * REPORT_BYTES];
    snprintf(copy, sizeof copy, "%s", report ? report : "");
    munmap(text, (size_t)length + 1);
    if (ftruncate(STDERR_FILENO, 0) == 0)
        lseek(STDERR_FILENO, 0, SEEK_SET);
    if (report) {
        fail_run(kind, copy, at_once);
        pass_on(copy, strlen(copy)); /* no run was being made */
    }
}

static void before_death(void) {
    read_errors(true, true);
}

void sanitizers_flush_errors(void) {
    read_errors(false, false);
}

void sanitizers_worker_begins(void) {
    sanitizers_watched = sanitizer_on_death || sl_seam_sanitize_checks_memory();
    int file = sanitizer_on_death ? memfd_create("standard error", MFD_CLOEXEC) : -1;
    if (file < 0)
        return;
    real_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(file, STDERR_FILENO);
    close(file);
    sanitizer_report_to("stderr"); /* whatever log_path says */
    sanitizer_on_death(before_death);

    /* gcc's UBSan is a second library beside ASan or TSan, with a callback of its own. */
    void *ubsan = dlopen("libubsan.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *on_death = ubsan ? dlsym(ubsan, "__sanitizer_set_death_callback") : NULL;
    if (on_death)
        (__extension__(void (*)(void (*)(void))) on_death)(before_death);
}

/* ---- Leaks of malloc's memory. Only what a run allocates counts ---- */

void sanitizers_campaign_begins(bool traced) {
    static bool leaked_before; /* then every search would blame its run for that */
    if (!lsan_find_leaks)
        return;
    /* LSan stops the process through ptrace, which a debugger has taken already. */
    leaked_before = leaked_before || traced || lsan_find_leaks();
    leak_searches_left = leaked_before ? 0 : FRUITLESS_LEAK_SEARCHES;
    lsan_disable();
}

void sanitizers_campaign_ends(void) {
    if (lsan_find_leaks)
        lsan_enable();
}

void sanitizers_run_begins(void) {
    valgrind_errors_before_run = sl_seam_sanitize_valgrind_errors();
    if (!leak_searches_left)
        return;
    bytes_before_run = sanitizer_bytes_in_use();
    lsan_enable();
}

void sanitizers_run_ends(bool abandoned) {
    if (leak_searches_left) {
        lsan_disable();
        if (abandoned) /* it could not help leaking, and later runs would get the blame */
            leak_searches_left = 0;
        else if (sanitizer_bytes_in_use() > bytes_before_run && !lsan_find_leaks())
            leak_searches_left--;
    }
    read_errors(true, false);
    if (sl_seam_sanitize_valgrind_errors() > valgrind_errors_before_run)
        campaign_worker_dies(FINDING_CRASH, 0, "Valgrind reported an error");
}
