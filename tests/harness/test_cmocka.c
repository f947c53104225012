/* subloop/cmocka.h, through what programs/assertions.c prints. */
#include <string.h>

#include "harness/user_program.h"

#define PROGRAM "programs/assertions"

static const char *folder, *output;

static int run_the_program(void **state) {
    (void)state;
    folder = scratch_folder();
    output = run_in(folder, "", PROGRAM).out;
    return 0;
}

static void each_test_ends_as_its_name_says(void **state) {
    (void)state;
    assert_int_equal(occurrences(output, "RUN      ] passes_"), 5);
    assert_int_equal(occurrences(output, "OK ] passes_"), 5);
    assert_int_equal(occurrences(output, "RUN      ] fails_"), 43);
    assert_lacks(output, "OK ] fails_");
    assert_lacks(output, "SKIPPED");
}

static void a_failure_gives_its_line_story_and_replay(void **state) {
    (void)state;
    assert_contains_in_order(output, "] fails_in_a_task",
                             "assertion: ", "sl_choose(3) != 2 is false: 2 and 2",
                             "SUBLOOP_REPLAY=", "FAILED  ] fails_in_a_task");
    assert_contains(output, marked_line("assertions", "comparison"));
}

static void what_cannot_leave_a_task_is_explained(void **state) {
    (void)state;
    assert_contains_in_order(output, "] fails_to_skip", "skip() cannot be used in a run",
                             "] fails_in_a_mock", "crash: abort was called",
                             "] fails_as_incomplete", "not complete");
}

static void the_xml_has_the_finding_seed_and_replay(void **state) {
    (void)state;
    run_in(folder, "CMOCKA_MESSAGE_OUTPUT=xml CMOCKA_XML_FILE=out.xml", PROGRAM);
    const char *xml = file_text(formatted("%s/out.xml", folder));
    assert_contains_in_order(xml, "\"fails_in_a_task\"", "assertion: ", "(seed 77)",
                             "SUBLOOP_REPLAY=", "</testcase>", "\"fails_to_skip\"");
    assert_int_equal(occurrences(xml, "]]>"), occurrences(xml, "<![CDATA["));
}

static void a_replay_skips_the_other_fuzzed_tests(void **state) {
    (void)state;
    const char *setting = replay_setting(strstr(output, "] fails_in_a_task"));
    const char *replayed = run_in(folder, setting, PROGRAM).out;
    assert_contains_in_order(replayed, "SKIPPED ] passes_in_a_task", "2 and 2",
                             "FAILED  ] fails_in_a_task", "SKIPPED ] fails_to_skip");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_test_ends_as_its_name_says),
        cmocka_unit_test(a_failure_gives_its_line_story_and_replay),
        cmocka_unit_test(what_cannot_leave_a_task_is_explained),
        cmocka_unit_test(the_xml_has_the_finding_seed_and_replay),
        cmocka_unit_test(a_replay_skips_the_other_fuzzed_tests),
    };
    return cmocka_run_group_tests(tests, run_the_program, NULL);
}
