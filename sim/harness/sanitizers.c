/* The sanitizers' hooks for reports are weak functions, which a shared library cannot override. So
 * their reports go to a file in memory, which is looked at after each run and before they exit. */
#include "harness/sanitizers.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/crash.h"
#include "sanitize/interface.h"
#include "util/text.h"

void sanitizer_report_to(intptr_t descriptor) IF_LINKED("__sanitizer_set_report_fd");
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
static int report_file = -1;
static unsigned leak_searches_left;
static size_t bytes_before_run;

/* ---- Reports ---- */

static const struct {
    const char *opening;
    enum finding kind;
} OPENINGS[] = {
    {"WARNING: ThreadSanitizer: data race", FINDING_DATA_RACE},
    {"ERROR: LeakSanitizer", FINDING_LEAK},
    {"WARNING: ThreadSanitizer", FINDING_CRASH},
    {"ERROR: ", FINDING_CRASH},
    {"runtime error: ", FINDING_CRASH},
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

/* Leaves out rules, blank lines, the process id and the map of shadow memory. */
static void add_report(struct words *words, const char *report) {
    for (const char *line = report; *line;) {
        size_t length = strcspn(line, "\n");
        const char *next = line + length + (line[length] != '\0');
        if (line[0] == '=' && line[1] == '=')
            line += strspn(line, "=0123456789");
        if (*line != '\n' && *line)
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

static void read_reports(bool at_once) {
    static char report[4 * REPORT_BYTES];
    ssize_t length = pread(report_file, report, sizeof report - 1, 0);
    if (length <= 0)
        return;
    report[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++) {
        const char *opening = strstr(report, OPENINGS[i].opening);
        if (opening)
            fail_run(OPENINGS[i].kind, line_start(report, opening), at_once);
    }
    /* A mere warning, or a report from outside any run. */
    fputs(report, stderr);
    if (ftruncate(report_file, 0) == 0)
        lseek(report_file, 0, SEEK_SET);
}

static void before_death(void) {
    read_reports(true);
}

static void watch(void (*report_to)(intptr_t), void (*on_death)(void (*)(void))) {
    if (report_file < 0)
        report_file = memfd_create("sanitizer reports", MFD_CLOEXEC);
    if (report_file < 0)
        return;
    report_to(report_file);
    on_death(before_death);
    sanitizers_watched = true;
}

void sanitizers_worker_begins(void) {
    if (!sanitizer_report_to)
        return;
    watch(sanitizer_report_to, sanitizer_on_death);

    /* gcc's UBSan is a second library beside ASan or TSan, with its own copy of these settings. */
    void *ubsan = dlopen("libubsan.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (ubsan)
        watch(__extension__(void (*)(intptr_t)) dlsym(ubsan, "__sanitizer_set_report_fd"),
              __extension__(void (*)(void (*)(void)))
                  dlsym(ubsan, "__sanitizer_set_death_callback"));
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
    read_reports(false);
}
