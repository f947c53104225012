/* Locals, expressions and durations. */
#include "playing.h"

static char *value_of(const char *expression) {
    return log_of(
        formatted(MAIN("{run: f, with: {n: 6, d: 100 ms, w: two words, sum: 1 + 2, "
                       "padded: '007', sign: '<', unit: ms}}") "  f: [let: {x: '%s'}, log: $x]\n",
                  expression));
}

static void expressions_follow_the_usual_rules(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"1 + 2 * 3 - 4", "3"},
        {"$n * $n - $n * 2 + 1", "25"},
        {"10 - $n - 3", "1"},
        {"$n + 1 == 14 - 7", "1"},
        {"$n != 6", "0"},
        {"$n < 6", "0"},
        {"$n <= 6", "1"},
        {"$n > 5", "1"},
        {"$n >= 7", "0"},
        {"-$n", "-6"},
        {"${n}0 + +1", "61"},
        {"$padded + 0", "7"},
        {"-9223372036854775808", "-9223372036854775808"},
        {"$d * 3 + 1", "1.3s"},
        {"$n * $d", "0.6s"},
        {"$d - 1s", "-0.9s"},
        {"$n $unit", "0.006s"},
        {"1.5", "1.5s"},
        {"3.00 * $n", "18"},
        {"3.01", "3.01s"},
        {"$d == 0.1", "1"},
        {"$now < 8 s", "1"},
        {"forever + $d", "forever"},
        {"$d < forever", "1"},
        {"$w", "two words"},
        {"$w == two words", "1"},
        {"$w != two", "1"},
        {"$w == 6", "0"},
        {"$w < zebra", "1"},
        {"${unit}ec == msec", "1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(value_of(cases[i][0]), cases[i][1]);
}

static void a_local_is_text_until_it_is_read(void **state) {
    (void)state;
    assert_string_equal(value_of("10 - $sum"), "11");
    assert_string_equal(value_of("$n $sign 7"), "1");
    assert_string_equal(log_of(MAIN("{for: x, in: ['007', '-0', 1.50, 1 + 1], do: [log: $x]}")),
                        "007|-0|1.50|1 + 1");
}

static void a_dollar_that_no_name_follows_is_a_dollar(void **state) {
    (void)state;
    assert_string_equal(log_of(MAIN("let: {a: 1, ab: 2}, log: '$$a $ $5 ${} ${a $a$ab ${a}b a$'")),
                        "$a $ $5 ${} ${a 12 1b a$");
    assert_string_equal(log_of(MAIN("log: $$now")), "$now");
}

static void locals_may_have_chinese_names(void **state) {
    (void)state;
    assert_string_equal(log_of(MAIN("let: {次数: 3, i: 4}, log: '第$次数次 ${次数} $i个 $元'")),
                        "第3次 3 4个 $元");
}

static void now_is_kept_as_of_when_it_was_read(void **state) {
    (void)state;
    assert_string_equal(log_of(MAIN("sleep: 1.5s, let: {began: $now}, sleep: $began * 2, "
                                    "let: {took: $now - $began}, log: $began $took $now")),
                        "1.5s 3s 4.5s");
}

static void a_range_is_picked_from_anew_unless_let_has_picked(void **state) {
    (void)state;
    struct scenario *scenario =
        loaded(MAIN("let: {low: 1s, d: $low..2s}, sleep: $d, sleep: $d, assert: $now == $d * 2, "
                    "{run: [sleep: $r, let: {one: $now - 2 * $d}, sleep: $r, "
                    "assert: $now != 2 * $d + 2 * $one, assert: $one >= 1s, assert: $one <= 2s], "
                    "with: {r: 1s..2s}}"));
    for (uint64_t seed = 1; seed <= 20; seed++)
        assert_int_equal(play(scenario, seed).verdict.findings, 0);
    scenario_free(scenario);
}

static void the_items_of_a_list_are_worked_out_before_the_first_round(void **state) {
    (void)state;
    assert_string_equal(log_of(MAIN("let: {a: 1}, {for: a, in: [x, $a, y$a], do: [log: $a]}")),
                        "x|1|y1");
    assert_string_equal(log_of(MAIN("let: {n: 2}, {for: i, in: -1..$n - 1, do: [log: $i]}, "
                                    "{for: i, in: 3..1, do: [log: never]}, log: last $i")),
                        "-1|0|1|last 1");
}

static void a_value_that_a_run_shows_to_be_wrong_is_an_error_in_the_file(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"return: $big + 1", "`$big + 1` comes to `9223372036854775807 + 1`: it overflows"},
        {"return: $big * 2", "overflows"},
        {"sleep: $big", "at most 292 years"},
        {"sleep: $word", "comes to `soon`: a duration is"},
        {"sleep: $minus", "cannot be negative"},
        {"sleep: 1s..$minus", "from the shorter to the longer"},
        {"return: $now", "a whole number is needed"},
        {"assert: $word < 3", "neither less nor more"},
        {"let: {x: $now * $now}", "only by a whole number"},
        {"let: {x: $now - forever}", "cannot be subtracted"},
        {"{for: i, in: $word, do: []}", "a list or a range"},
        {"raise: $word enough", "an error is one word"},
        {"{if: 0, then: [let: {x: 1}]}, log: $x", "the local `x` is not set"},
        {"{if: 0, then: [let: {x: 1}]}, {run: [], with: {y: $x}}", "the local `x` is not set"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *error = file_error_of(formatted(
            MAIN("let: {big: 9223372036854775807, word: soon, minus: -1},\n %s"), cases[i][0]));
        assert_contains(error, "s.yaml:3:");
        assert_contains(error, cases[i][1]);
    }
}

/* More texts than are remembered, or kept from run to run. */
static void computed_texts_are_right_in_every_run(void **state) {
    (void)state;
    struct scenario *scenario =
        loaded(MAIN("{for: i, in: 1..5000, do: [let: {j: 0 - $i}, "
                    "{run: [assert: $t == n$i/$j], with: {t: n$i/$j}}]}, log: n$i/$j"));
    for (int run = 0; run < 3; run++)
        assert_string_equal(play(scenario, 0).log, "n5000/-5000");
    scenario_free(scenario);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_follow_the_usual_rules),
        cmocka_unit_test(a_local_is_text_until_it_is_read),
        cmocka_unit_test(a_dollar_that_no_name_follows_is_a_dollar),
        cmocka_unit_test(locals_may_have_chinese_names),
        cmocka_unit_test(now_is_kept_as_of_when_it_was_read),
        cmocka_unit_test(a_range_is_picked_from_anew_unless_let_has_picked),
        cmocka_unit_test(the_items_of_a_list_are_worked_out_before_the_first_round),
        cmocka_unit_test(a_value_that_a_run_shows_to_be_wrong_is_an_error_in_the_file),
        cmocka_unit_test(computed_texts_are_right_in_every_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
