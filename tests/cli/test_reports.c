#include <libxml/parser.h>
#include <libxml/xpath.h>

#include "cli.h"

static const char *xpath(const char *path, const char *expression) {
    xmlDoc *document = xmlReadFile(path, NULL, XML_PARSE_NONET);
    assert_non_null(document);
    xmlXPathContext *context = xmlXPathNewContext(document);
    xmlXPathObject *value = xmlXPathEval(BAD_CAST formatted("string(%s)", expression), context);
    const char *text = formatted("%s", (const char *)value->stringval);
    xmlXPathFreeObject(value);
    xmlXPathFreeContext(context);
    xmlFreeDoc(document);
    return text;
}

static void junit_has_a_case_for_each_file(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", greeting);
    scratch_file_in(folder, "b.yaml", lost_update);
    scratch_file_in(folder, "c.yaml", "coroutines: 7\n");
    scratch_file_in(folder, "d.yaml", formatted("%sexpect: {outcomes: 2}\n", greeting));
    assert_exit(SUBLOOP_IN(folder, "fuzz --runs 500 --junit out.xml *.yaml"), 2);
    const char *xml = formatted("%s/out.xml", folder);
    assert_string_equal(
        xpath(xml, "concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors)"),
        "421");
    assert_contains(xpath(xml, "//testcase[@name='a.yaml']/system-out"), "500 runs");
    assert_contains(xpath(xml, "//testcase[@name='a.yaml']/system-out"), "1 outcome");
    assert_string_equal(xpath(xml, "//testcase[@name='b.yaml']/failure/@type"), "assertion");
    assert_contains(xpath(xml, "//testcase[@name='b.yaml']/failure"), " run subloop-failures/b-");
    assert_contains(xpath(xml, "//testcase[@name='c.yaml']/error/@message"), "c.yaml:1:");
    assert_contains(xpath(xml, "//testcase[@name='d.yaml']/failure/@message"), "expected 2");
}

static void users_text_stays_text(void **state) {
    (void)state;
    const char *folder = folder_with(
        "<a>&\"\033\xff.yaml",
        "coroutines: {main: [log: \"]]></failure>&amp;\\e[2J\\uFFFF\\r\", raise: oops]}\n");
    for (int fuzzes = 0; fuzzes < 2; fuzzes++) {
        const char *verb = fuzzes ? "fuzz" : "run";
        struct ran ran = SUBLOOP_IN(folder, "%s --verbose --junit out.xml *.yaml", verb);
        const char *xml = formatted("%s/out.xml", folder);
        assert_exit(ran, 1);
        assert_lacks(ran.out, "\033");
        assert_lacks(ran.out, "\r");
        assert_string_equal(xpath(xml, "//testcase/@name"), "<a>&\"\\x1b\\xff.yaml");
        assert_contains(xpath(xml, "//failure"), "]]></failure>&amp;\\x1b[2J");
        json_t *line = json_line(SUBLOOP_IN(folder, "%s --json *.yaml", verb).out, 0);
        assert_contains(field(line, "outcomes"), "\\u001B[2J");
    }
}

static void lcov_sums_the_workers_and_genhtml_takes_it(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", formatted("%s  outcomes: 4\n", tie));
    scratch_file_in(folder, "b.yaml", greeting);
    assert_exit(SUBLOOP_IN(folder, "fuzz --runs 20000 --jobs 2 --lcov out.info a.yaml b.yaml"), 0);
    assert_contains_in_order(file_text(formatted("%s/out.info", folder)), "/a.yaml\n",
                             "DA:4,20000\n", "DA:12,0\n", "end_of_record", "/b.yaml\n",
                             "end_of_record");
    assert_exit(RUN_SHELL("cd '%s' && genhtml -q --branch-coverage -o html out.info", folder), 0);
    assert_true(file_exists(formatted("%s/html/index.html", folder)));
}

static void coverage_shows_growth_and_edge_cases(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", formatted("%s  outcomes: 4\n", tie));
    scratch_file_in(folder, "crowd.yaml", crowd);
    scratch_file_in(folder, "one.yaml", greeting);
    assert_contains_in_order(SUBLOOP_IN(folder, "fuzz --runs 1000 --coverage one.yaml").out,
                             "after runs", "1,000", "nothing new", "edge case", "never",
                             "edge-cases: 0 of ", "steps: 3 of 3 (100.0%)");
    assert_contains(SUBLOOP_IN(folder, "fuzz --runs 100 --coverage crowd.yaml").out, "may pay");

    struct ran ran = SUBLOOP_IN(folder, "explore --json --coverage a.yaml");
    json_t *coverage = json_object_get(json_line(ran.out, 0), "coverage");
    assert_int_equal(occurrences(ran.out, "\n"), 1);
    assert_int_equal(number_field(coverage, "outcomes"), 4);
    assert_true(number_field(coverage, "orders") >= 4);
    assert_true(json_object_size(json_object_get(coverage, "edge_cases")) > 0);
}

static void a_threshold_fails_the_job(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", formatted("%s  outcomes: 4\n", tie));
    assert_exit(SUBLOOP_IN(folder, "explore a.yaml --fail-under 1,steps=80%%,branches=10"), 0);
    struct ran ran = SUBLOOP_IN(folder, "explore a.yaml --fail-under 90 --junit out.xml");
    assert_exit(ran, 1);
    assert_contains_in_order(ran.out, "FAIL coverage", "edge-cases: ", "is under 90%");
    assert_contains(xpath(formatted("%s/out.xml", folder), "//testcase[@name='coverage']/failure"),
                    "90%");
    assert_exit(SUBLOOP_IN(folder, "explore a.yaml --fail-under steps=100"), 1);
    assert_exit(SUBLOOP_IN(folder, "explore a.yaml --fail-under branches=100"), 1);
}

static void an_unwritable_path_is_an_error_before_the_work(void **state) {
    (void)state;
    static const char *const cases[] = {"fuzz --junit no/out.xml",
                                        "fuzz --lcov .",
                                        "fuzz --out a.yaml/kept",
                                        "explore --out a.yaml",
                                        "run --html no/page",
                                        "run --trace no/trace",
                                        "run --threads --record no/r.yaml",
                                        "run --junit ./a.yaml",
                                        "run --junit x --lcov x"};
    const char *folder = folder_with("a.yaml", greeting);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct ran ran = SUBLOOP_IN(folder, "%s a.yaml", cases[i]);
        assert_exit(ran, 2);
        assert_contains(ran.err, "subloop: cannot write ");
        assert_string_equal(ran.out, "");
    }
    assert_string_equal(RUN_PROGRAM("ls", "-A", folder).out, "a.yaml\n");
    assert_string_equal(file_text(formatted("%s/a.yaml", folder)), greeting);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(junit_has_a_case_for_each_file),
        cmocka_unit_test(users_text_stays_text),
        cmocka_unit_test(lcov_sums_the_workers_and_genhtml_takes_it),
        cmocka_unit_test(coverage_shows_growth_and_edge_cases),
        cmocka_unit_test(a_threshold_fails_the_job),
        cmocka_unit_test(an_unwritable_path_is_an_error_before_the_work),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    xmlCleanupParser();
    return failures;
}
