#include "support/checks.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "support/support.h"

static atomic_bool failed;
static struct {
    const char *file;
    int line;
    char message[2048];
} first_failure;

/* Never held across a call to Subloop, so the simulator cannot switch threads under it. */
static pthread_mutex_t story_lock = PTHREAD_MUTEX_INITIALIZER;
static char story[1024];

bool check_at(bool held, const char *file, int line, const char *format, ...) {
    if (held || atomic_exchange(&failed, true))
        return held;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(first_failure.message, sizeof first_failure.message, format, arguments);
    va_end(arguments);
    first_failure.file = file;
    first_failure.line = line;
    /* At once, in case what follows crashes or hangs. */
    fprintf(stderr, "%s:%d: %s\n", file, line, first_failure.message);
    return false;
}

bool check_equal_at(int64_t actual, int64_t expected, const char *what, const char *file,
                    int line) {
    return check_at(actual == expected, file, line, "%s is %" PRId64 ", not %" PRId64, what, actual,
                    expected);
}

bool check_status_at(int actual, int expected, const char *what, const char *file, int line) {
    return check_at(actual == expected, file, line, "%s is %s (%d), not %s (%d)", what,
                    sl_error_name(actual), actual, sl_error_name(expected), expected);
}

bool check_text_at(const char *actual, const char *expected, const char *what, const char *file,
                   int line) {
    return check_at(actual && strcmp(actual, expected) == 0, file, line, "%s is \"%s\", not \"%s\"",
                    what, actual ? actual : "(NULL)", expected);
}

void assert_checks_held(const char *where) {
    if (atomic_exchange(&failed, false))
        fail_test_at(formatted("%s: %s", where, first_failure.message), first_failure.file,
                     first_failure.line);
}

void tell(const char *format, ...) {
    pthread_mutex_lock(&story_lock);
    size_t length = strlen(story);
    if (length && length + 1 < sizeof story)
        story[length++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(story + length, sizeof story - length, format, arguments);
    va_end(arguments);
    CHECK(length + (size_t)added < sizeof story);
    pthread_mutex_unlock(&story_lock);
}

bool check_story_at(const char *expected, const char *file, int line) {
    pthread_mutex_lock(&story_lock);
    bool held = check_text_at(story, expected, "the story", file, line);
    story[0] = '\0';
    pthread_mutex_unlock(&story_lock);
    return held;
}
