/* Two cmocka tests, of which the second must fail. It is valid C and C++20. */
#include <subloop/cmocka.h>

static int at_most_two(void *state, sl_value *out) {
    (void)state;
    (void)out;
    assert_in_range(sl_choose(3), 0, 2);
    return SL_OK;
}

static int never_two(void *state, sl_value *out) {
    (void)state;
    (void)out;
    assert_int_not_equal(sl_choose(3), 2);
    return SL_OK;
}

SL_EXPLORE_TEST(test_holds, at_most_two);
SL_FUZZ_TEST(test_breaks, never_two, .runs = 100);

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_holds), cmocka_unit_test(test_breaks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
