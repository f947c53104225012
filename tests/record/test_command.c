/* `subloop run --threads --record`, and running the file that it writes. */
#include <string.h>

#include "support/backends.h"

static const char scenario[] = "loops: [sub]\n"
                               "coroutines:\n"
                               "  main:\n"
                               "    - {submit: fetch, loop: sub, as: page}\n"
                               "    - spawn: [{block: 3s}]\n"
                               "    - try: [{timeout: 2s, do: [{sleep: forever}]}]\n"
                               "      catch: {timeout: [{log: gave up at $now}]}\n"
                               "    - await: page\n"
                               "  fetch:\n"
                               "    - sleep: 1ms..1s\n"
                               "    - log: fetched at $now\n";

static const char *recording;

/* Returns the log of the real run. */
static const char *record(void) {
    recording = formatted("%s/recorded.yaml", scratch_folder());
    struct ran ran = RUN_SUBLOOP("run", scratch_file("fetch.yaml", scenario), "--threads",
                                 "--time-scale", "0.02", "--record", recording);
    assert_exit(ran, 0);
    return ran.out;
}

static const char *line_from(const char *text, const char *start) {
    assert_contains(text, start);
    const char *line = strstr(text, start);
    return formatted("%.*s", (int)strcspn(line, "\n") + 1, line);
}

OUTSIDE_A_RUN(a_recording_stands_alone_and_replays_to_the_nanosecond) {
    const char *real = record();
    const char *page = formatted("%s/run.html", scratch_folder());
    struct ran replayed = RUN_SUBLOOP("run", recording, "--html", page);
    assert_exit(replayed, 0);
    assert_contains(replayed.out, line_from(real, "gave up at "));
    assert_contains(replayed.out, line_from(real, "fetched at "));
    assert_contains(file_text(page), "fetched at ");
    assert_string_equal(RUN_SUBLOOP("run", recording, "--verbose").out,
                        RUN_SUBLOOP("run", recording, "--verbose").out);
}

OUTSIDE_A_RUN(an_edited_scenario_is_refused_with_the_step) {
    record();
    assert_exit(RUN_PROGRAM("sed", "-i", "s/block: 3s/block: 1s/", recording), 0);
    struct ran ran = RUN_SUBLOOP("run", recording);
    assert_exit(ran, 2);
    assert_contains_in_order(ran.err, "the recording no longer fits at step ",
                             "it has `main: busy 3s` next, but main comes to `busy 1s`");
}

int main(void) {
    return run_listed_tests("recording with the command");
}
