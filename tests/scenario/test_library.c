/* The files that are kept: those in scenarios/, and those that libFuzzer found. */
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "found.h"
#include "playing.h"

static void check_file(const char *path, json_t *edge_cases) {
    assert_contains(file_text(path), "\nexpect:");
    assert_string_equal(warnings_of(file_text(path)), "");
    struct ran ran =
        RUN_SUBLOOP("explore", "--json", "--runs", "5000", "--out", scratch_folder(), path);
    if (ran.status == 3) { /* only ranges of durations may keep it from being complete */
        assert_contains(file_text(path), "s..");
        ran = RUN_SUBLOOP("fuzz", "--json", "--runs", "2000", "--jobs", "1", "--out",
                          scratch_folder(), path);
    }
    assert_exit(ran, 0);
    json_t *result = json_loads(ran.out, 0, NULL);
    json_object_update(edge_cases,
                       json_object_get(json_object_get(result, "coverage"), "edge_cases"));
    json_decref(result);
}

static void the_scenarios_pass_and_reach_every_edge_case(void **state) {
    (void)state;
    glob_t found;
    json_t *edge_cases = json_object();
    assert_int_equal(glob("scenarios/*/*.yaml", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_file(found.gl_pathv[i], edge_cases);
    for (sl_edge_case edge_case = 0; edge_case < SL_EDGE_CASES; edge_case++)
        if (!json_integer_value(json_object_get(edge_cases, sl_edge_case_name(edge_case))))
            fail_test_at(formatted("no scenario reaches `%s`", sl_edge_case_name(edge_case)),
                         __FILE__, __LINE__);
    json_decref(edge_cases);
    globfree(&found);
}

static void awkward_files_are_refused_or_run_and_copied(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob("tests/scenario/found/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        assert_int_equal(stat(found.gl_pathv[i], &status), 0);
        if (!survives(file_text(found.gl_pathv[i]), (size_t)status.st_size))
            fail_test_at(found.gl_pathv[i], __FILE__, __LINE__);
    }
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_scenarios_pass_and_reach_every_edge_case),
        cmocka_unit_test(awkward_files_are_refused_or_run_and_copied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
