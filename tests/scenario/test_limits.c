/* Large jobs are done, and those past a limit are refused by name. */
#include "playing.h"
#include "scenario/bounds.h"

/* Each # in `part` becomes its number. */
static char *repeated(const char *before, const char *part, size_t count, const char *after) {
    struct draft draft;
    FILE *out = draft_begin(&draft);
    fputs(before, out);
    for (size_t i = 0; i < count; i++) {
        for (const char *at = part; *at; at++) {
            if (*at == '#')
                fprintf(out, "%zu", i);
            else
                fputc(*at, out);
        }
    }
    fputs(after, out);
    return draft_text(&draft);
}

static void an_endless_file_is_refused(void **state) {
    (void)state;
    struct diagnostics diagnostics = {0};
    assert_null(scenario_load("/dev/zero", &diagnostics));
    assert_contains(diagnostics.items[0].cause, "limit of 64 MiB");
    diagnostics_clear(&diagnostics);
}

static void nesting_is_limited_also_through_aliases(void **state) {
    (void)state;
    char *closing = repeated("", "}]", 90, "}");
    assert_string_equal(log_of(repeated("coroutines: {main: ", "[{protect: ", 90,
                                        formatted("[log: deep]%s", closing))),
                        "deep");
    assert_contains(errors_of(repeated("a: ", "[", 100000, "")), "limit of 200");
    assert_contains(errors_of(repeated("- &a []\n", "- &a [[[*a]]]\n", 100, "")), "limit of 200");
}

static void aliases_cannot_expand_without_end(void **state) {
    (void)state;
    static const char doubling[] = "  - &a [*a, *a]\n";
    assert_contains(errors_of(repeated("about:\n  - &a x\n", doubling, 40, "")),
                    "scenario passes the limit of 2000000 values");
    assert_contains(errors_of(repeated("schedule:\n  - &a x\n", doubling, 40, "")),
                    "schedule passes the limit of 4000000 values");
    assert_contains(
        errors_of(repeated(repeated("about:\n  - &a ", "x", 100000, "\n"), doubling, 10, "")),
        "limit");
}

static void declarations_are_limited(void **state) {
    (void)state;
    assert_contains(errors_of(repeated(MAIN("") "loops: [", "l#, ", MAX_LOOPS + 1, "]")),
                    "limit of 1000");
    assert_contains(errors_of(MAIN("") "workers: 1001"), "at most 1000");
    assert_contains(errors_of(repeated(MAIN("") "locks: [", "x", MAX_NAME_BYTES + 1, "]")),
                    "limit of 200");
    char *locals = repeated("]\n  f: [", "let: {v#: $v#}, ", 1001, "]");
    assert_contains(errors_of(repeated("coroutines:\n  main: [", "run: f, ", 1000, locals)),
                    "limit of 1000000");
}

static void calls_nest_up_to_the_limit(void **state) {
    (void)state;
    static const char recursion[] =
        MAIN("let: {n: %d}, run: f, log: back") "  f: [let: {n: $n - 1}, {if: $n, then: [run: f]}]";
    assert_string_equal(log_of(formatted(recursion, MAX_CALL_DEPTH)), "back");
    assert_contains(file_error_of(formatted(recursion, MAX_CALL_DEPTH + 1)),
                    "s.yaml:3:41: calls of `f` nest deeper than the limit of 1000");
}

static void a_text_that_keeps_doubling_is_refused(void **state) {
    (void)state;
    assert_contains(file_error_of(MAIN("let: {t: x}, {while: 1, do: [let: {t: $t$t}]}")),
                    "limit of 65536 bytes");
}

static void a_loop_that_never_ends_is_a_livelock(void **state) {
    (void)state;
    assert_int_equal(played_once(MAIN("{while: 1, do: []}")).verdict.failing,
                     FINDING_BIT(FINDING_LIVELOCK));
    assert_int_equal(played_once(MAIN("{while: 1, do: [log: again]}")).verdict.failing,
                     FINDING_BIT(FINDING_LIVELOCK));
}

static void tasks_and_names_are_limited(void **state) {
    (void)state;
    assert_contains(file_error_of(MAIN("{while: 1, do: [spawn: []]}")),
                    "limit of 1048576 coroutines");
    assert_contains(
        file_error_of(MAIN("{while: 1, do: [{wrap: f, as: again}]}") "futures: {f: main}"),
        "limit of 1048576 named futures");
}

static void a_hundred_thousand_named_tasks_are_found_again(void **state) {
    (void)state;
    assert_string_equal(
        log_of(MAIN("{spawn: [], as: t0}, {for: i, in: 1..100000, do: [let: {before: $i - 1}, "
                    "{spawn: [{await: t$before, into: n}, return: $n + 1], as: t$i}]}, "
                    "{wait: [t*], into: ended}, {gather: [t*], into: sum}, log: $ended $sum")),
        "100001 5000050000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_endless_file_is_refused),
        cmocka_unit_test(nesting_is_limited_also_through_aliases),
        cmocka_unit_test(aliases_cannot_expand_without_end),
        cmocka_unit_test(declarations_are_limited),
        cmocka_unit_test(calls_nest_up_to_the_limit),
        cmocka_unit_test(a_text_that_keeps_doubling_is_refused),
        cmocka_unit_test(a_loop_that_never_ends_is_a_livelock),
        cmocka_unit_test(tasks_and_names_are_limited),
        cmocka_unit_test(a_hundred_thousand_named_tasks_are_found_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
