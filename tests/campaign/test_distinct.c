#include "campaign/distinct.h"
#include "seam/random.h"
#include "support/support.h"

static struct distinct set_of(uint64_t from, uint64_t to, size_t limit) {
    struct distinct set = {.limit = limit};
    for (uint64_t i = from; i < to; i++)
        distinct_add(&set, hash_word(0, i));
    return set;
}

static void it_is_exact_up_to_its_limit(void **state) {
    (void)state;
    struct distinct set = set_of(0, 1000, 1000);
    assert_false(distinct_add(&set, hash_word(0, 7)));
    assert_int_equal(set.halvings, 0);
    assert_int_equal(distinct_count(&set), 1000);
    assert_true(distinct_add(&set, hash_word(0, 1000)));
    assert_int_equal(set.halvings, 1);
    distinct_free(&set);
}

static void past_its_limit_it_is_close_and_stays_small(void **state) {
    (void)state;
    for (uint64_t count = 20000; count <= 2000000; count *= 10) {
        struct distinct set = set_of(0, count, 16000);
        assert_in_range(distinct_count(&set), count * 97 / 100, count * 103 / 100);
        assert_in_range(set.table.capacity, 1, 32768);
        distinct_free(&set);
    }
}

static void joined_sets_equal_the_set_of_the_union(void **state) {
    (void)state;
    struct distinct whole = set_of(0, 50000, 500);
    struct distinct small = set_of(0, 300, 500);
    struct distinct large = set_of(200, 50000, 500);
    distinct_join(&small, &large);
    assert_int_equal(small.halvings, whole.halvings);
    assert_int_equal(small.table.count, whole.table.count);
    for (size_t i = 0; i < whole.table.count; i++)
        assert_false(distinct_add(&small, whole.kept[i]));
    distinct_free(&whole);
    distinct_free(&small);
    distinct_free(&large);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_exact_up_to_its_limit),
        cmocka_unit_test(past_its_limit_it_is_close_and_stays_small),
        cmocka_unit_test(joined_sets_equal_the_set_of_the_union),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
