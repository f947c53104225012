#include "harness/user_program.h"

#include <stdlib.h>
#include <string.h>

struct ran run_in(const char *folder, const char *environment, const char *command) {
    const char *programs = free_at_exit(realpath(built_path("tests/harness"), NULL));
    struct ran ran =
        RUN_SHELL("cd '%s' && %s '%s'/%s 2>&1", folder, environment, programs, command);
    ran.err = ran.out;
    return ran;
}

const char *marked_line(const char *program, const char *mark) {
    char *source = file_text(formatted("tests/harness/programs/%s.c", program));
    const char *comment = formatted("MARK: %s */", mark);
    assert_int_equal(occurrences(source, comment), 1);
    *strstr(source, comment) = '\0';
    return formatted("%s.c:%zu", program, occurrences(source, "\n") + 1);
}

const char *replay_setting(const char *text) {
    assert_contains(text, "SUBLOOP_REPLAY=");
    const char *setting = strstr(text, "SUBLOOP_REPLAY=");
    return formatted("%.*s", (int)strcspn(setting, " "), setting);
}

void check_planted(const char *program, const char *bug, const char *environment,
                   const char *const *texts) {
    const char *folder = scratch_folder();
    const char *command = formatted("%s %s", program, bug);
    struct ran found = run_in(folder, environment, command);
    assert_exit(found, 1);
    assert_in_order_at(found.out, texts, __FILE__, __LINE__);

    struct ran replayed =
        run_in(folder, formatted("%s %s", environment, replay_setting(found.out)), command);
    assert_exit(replayed, 1);
    assert_in_order_at(replayed.out, texts, __FILE__, __LINE__);

    /* A short watchdog is for the bug alone: a slow machine must not trip it. */
    struct ran mended = run_in(folder, formatted("%s SUBLOOP_WATCHDOG=", environment),
                               formatted("%s fixed", command));
    assert_exit(mended, 0);
}
