/* cmocka tests whose names say whether they must pass. Each assertion is tried both ways, in a task
 * and on the test's own stack. */
#include <errno.h>
#include <math.h>
#include <subloop/cmocka.h>

static const int SET[] = {-1, 2};
static const unsigned UNSIGNED_SET[] = {1, 2};
static const double REAL_SET[] = {0.5, 2};

#ifdef stop /* cmocka 2, which is stricter about doubles */
#define JUST_OVER_ONE (1 + 1e-9)
#else
#define JUST_OVER_ONE (1 + 1e-6)
#endif

/* Each line is an assertion that holds, and one that does not. */
#define PAIRS(PAIR)                                                                                \
    PAIR(assert_true, (SET[1]), (SET[1] - 2))                                                      \
    PAIR(assert_false, (0), (256))                                                                 \
    PAIR(assert_return_code, (0, 0), (-1, ENOENT))                                                 \
    PAIR(assert_null, (NULL), (address))                                                           \
    PAIR(assert_non_null, (address), (NULL))                                                       \
    PAIR(assert_null_msg, (NULL, "a note"), (address, "a note"))                                   \
    PAIR(assert_non_null_msg, (address, NULL), (NULL, NULL))                                       \
    PAIR(assert_ptr_equal, (address, SET), (address, SET + 1))                                     \
    PAIR(assert_ptr_not_equal, (address, NULL), (address, SET))                                    \
    PAIR(assert_ptr_equal_msg, (address, SET, "n"), (address, NULL, "n"))                          \
    PAIR(assert_ptr_not_equal_msg, (address, NULL, "n"), (address, SET, "n"))                      \
    PAIR(assert_int_equal, (-1, SET[0]), (-1, SET[1]))                                             \
    PAIR(assert_int_not_equal, (1, 2), (2, 2))                                                     \
    PAIR(assert_uint_equal, (1, 1), (UINT64_MAX, 1))                                               \
    PAIR(assert_uint_not_equal, (1, 2), (2, 2))                                                    \
    PAIR(assert_float_equal, (1, 1.05, 0.1), (1, 1.2, 0.1))                                        \
    PAIR(assert_float_not_equal, (1, NAN, 0.1), (1, 1.05, 0.1))                                    \
    PAIR(assert_double_equal, (1, 1 + DBL_EPSILON, 0), (1, JUST_OVER_ONE, 0))                      \
    PAIR(assert_double_not_equal, (1, 2, 0.1), (INFINITY, INFINITY, 0))                            \
    PAIR(assert_string_equal, ("a", "a"), ("a]]>", "b"))                                           \
    PAIR(assert_string_not_equal, ("a", "b"), ("a", NULL))                                         \
    PAIR(assert_memory_equal, ("abc", "abd", 2), ("abc", "abd", 3))                                \
    PAIR(assert_memory_not_equal, ("abc", "abd", 3), ("abc", "abd", 2))                            \
    PAIR(assert_in_range, (3, 1, 3), (4, 1, 3))                                                    \
    PAIR(assert_not_in_range, (0, 1, 3), (1, 1, 3))                                                \
    PAIR(assert_int_in_range, (-1, -2, 3), (-3, -2, 3))                                            \
    PAIR(assert_int_not_in_range, (4, -2, 3), (0, -2, 3))                                          \
    PAIR(assert_uint_in_range, (2, 1, UINT64_MAX), (0, 1, UINT64_MAX))                             \
    PAIR(assert_uint_not_in_range, (0, 1, 3), (3, 1, 3))                                           \
    PAIR(assert_float_in_range, (2.05, 1, 2, 0.1), (0.8, 1, 2, 0.1))                               \
    PAIR(assert_float_not_in_range, (2.2, 1, 2, 0.1), (1.5, 1, 2, 0.1))                            \
    PAIR(assert_in_set, (2, UNSIGNED_SET, 2), (2, UNSIGNED_SET, 1))                                \
    PAIR(assert_not_in_set, (3, UNSIGNED_SET, 2), (1, UNSIGNED_SET, 2))                            \
    PAIR(assert_int_in_set, (-1, SET, 2), (1, SET, 2))                                             \
    PAIR(assert_int_not_in_set, (1, SET, 2), (-1, SET, 2))                                         \
    PAIR(assert_uint_in_set, (1, UNSIGNED_SET, 2), (0, UNSIGNED_SET, 2))                           \
    PAIR(assert_uint_not_in_set, (0, UNSIGNED_SET, 2), (2, UNSIGNED_SET, 2))                       \
    PAIR(assert_float_in_set, (0.55, REAL_SET, 2, 0.1), (1, REAL_SET, 2, 0.1))                     \
    PAIR(assert_float_not_in_set, (1, REAL_SET, 2, 0.1), (2, REAL_SET, 2, 0.1))

static const int *address = SET;

#define HOLDS(assertion, good, bad) assertion good;
static void passes_outside(void **state) {
    (void)state;
    PAIRS(HOLDS)
}

#define DEFINE_BROKEN(assertion, good, bad)                                                        \
    static void fails_##assertion(void **state) {                                                  \
        (void)state;                                                                               \
        assertion bad;                                                                             \
    }
PAIRS(DEFINE_BROKEN)

#define LIST_BROKEN(assertion, good, bad) fails_##assertion,
static void (*const BROKEN[])(void **state) = {PAIRS(LIST_BROKEN)};

static int all_hold(void *state, sl_value *out) {
    (void)out;
    passes_outside(&state);
    return SL_OK;
}

static int break_one(void *state, sl_value *out) {
    (void)out;
    BROKEN[sl_choose(sizeof BROKEN / sizeof *BROKEN)](&state);
    abort();
}

static int break_one_elsewhere(void *state, sl_value *out) {
    sl_loop *other = NULL;
    assert_int_equal(sl_loop_start("other", &other), SL_OK);
    return sl_run_on(other, break_one, state, out);
}

static int compare(void *state, sl_value *out) {
    (void)state, (void)out;
    assert_int_not_equal(sl_choose(3), 2); /* MARK: comparison */
    return SL_OK;
}

static int skips(void *state, sl_value *out) {
    (void)state, (void)out;
    skip();
    return SL_OK;
}

static int asks_a_mock(void *state, sl_value *out) {
    (void)state, (void)out;
    function_called();
    return SL_OK;
}

static int sees_the_group_state(void *state, sl_value *out) {
    (void)out;
    assert_ptr_equal(state, &address);
    return SL_OK;
}

SL_FUZZ_TEST(passes_in_a_task, all_hold, .runs = 10);
SL_EXPLORE_TEST(passes_as_each_leaves_its_task, break_one, .expect = "assertion");
SL_FUZZ_TEST(fails_in_a_task, compare, .seed = 77);
SL_FUZZ_TEST(fails_to_skip, skips);
SL_FUZZ_TEST(fails_in_a_mock, asks_a_mock);
SL_EXPLORE_TEST(fails_as_incomplete, compare, .runs = 1);
SL_EXPLORE_TEST(passes_afterwards, sees_the_group_state);

static void passes_by_halting_a_plain_run(void **state) {
    assert_int_equal(sl_sim_run(break_one_elsewhere, *state, NULL, 1), SL_EASSERTION);
    assert_int_equal(sl_run(break_one_elsewhere, *state, NULL), SL_EASSERTION);
}

static int set_group_state(void **state) {
    *state = &address;
    return 0;
}

#define TEST_BROKEN(assertion, good, bad) cmocka_unit_test(fails_##assertion),

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(passes_outside),
                                       cmocka_unit_test(passes_in_a_task),
                                       cmocka_unit_test(passes_as_each_leaves_its_task),
                                       cmocka_unit_test(fails_in_a_task),
                                       cmocka_unit_test(fails_to_skip),
                                       cmocka_unit_test(fails_in_a_mock),
                                       cmocka_unit_test(fails_as_incomplete),
                                       cmocka_unit_test(passes_afterwards),
                                       cmocka_unit_test(passes_by_halting_a_plain_run),
                                       PAIRS(TEST_BROKEN)};
    return cmocka_run_group_tests(tests, set_group_state, NULL) != 0;
}
