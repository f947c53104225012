#include <string.h>

#include "campaign/shard.h"
#include "sample.h"

#define SHARD_RUNS (4 * (uint64_t)FUZZ_BLOCK_RUNS)

static int sometimes_fails(void *arg, sl_value *out) {
    struct sample *sample = arg;
    int status = append_digits(sample, out);
    uint32_t choice = sl_choose(20);
    if (choice % 7 == 5 && sample->answer % 10 == 1)
        fail_at(choice);
    sample->answer += 1000000 * (int64_t)choice;
    return status;
}

static void init(struct sample *sample) {
    sample_init(sample, sometimes_fails);
    sample->options.keep_going = true;
    sample->options.runs = SHARD_RUNS;
    sample->options.jobs = 1;
}

static json_t *record_of(struct sample *sample, unsigned index, unsigned count) {
    sample->options.shard_index = index;
    sample->options.shard_count = count;
    sample_fuzz(sample);
    json_t *record = shard_record(&sample->result, &sample->subject, &sample->options, 1, NULL);
    sample_free(sample);
    return record;
}

/* Takes the record. */
static char *file_of(json_t *record) {
    json_t *records = json_pack("[o]", record);
    const char *path = scratch_file("shard", "");
    assert_null(shard_write(records, path));
    json_decref(records);
    return file_text(path);
}

static const char *add(struct shard_union *all, const char *name, const char *text) {
    char *error = shard_union_add(all, name, text, strlen(text));
    return error ? free_at_exit(error) : "";
}

static void shards_in_any_order_add_up_to_the_whole_job(void **state) {
    (void)state;
    static const unsigned order[] = {3, 1, 4, 2};
    struct shard_union all = {0};
    struct sample sample;
    init(&sample);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        assert_string_equal(add(&all, "file", file_of(record_of(&sample, order[i], 4))), "");
    struct merged *merged = all.subjects[0];
    assert_null(shard_missing(merged));

    sample.options.shard_count = 0;
    sample.options.runs = 4 * SHARD_RUNS;
    sample_fuzz(&sample);
    assert_true(sample.result.failure_count > 1);
    sample.result.growth_count = merged->result.growth_count = 0;
    assert_string_equal(timeless_json(&merged->result), timeless_json(&sample.result));
    assert_memory_equal(merged->subject.counters, sample.counters, sizeof sample.counters);
    shard_union_free(&all);
    sample_free(&sample);
}

static int answer_two(void *arg, sl_value *out) {
    (void)out;
    ((struct sample *)arg)->answer = 2;
    return SL_OK;
}

static void what_any_shard_meets_is_met(void **state) {
    (void)state;
    struct shard_union all = {0};
    struct sample sample;
    init(&sample);
    sample.main = answer_two;
    add(&all, "first", file_of(record_of(&sample, 1, 3)));
    add(&all, "second", file_of(record_of(&sample, 2, 3)));
    struct merged *merged = all.subjects[0];
    result_judge(&merged->result, &merged->subject);
    assert_string_equal(merged->result.unmet, "sometimes: no answer was odd\n");
    assert_contains(free_at_exit(shard_missing(merged)), "lacks shard 3/3");

    sample.main = append_digits;
    add(&all, "third", file_of(record_of(&sample, 3, 3)));
    result_judge(&merged->result, &merged->subject);
    assert_null(merged->result.unmet);
    shard_union_free(&all);
}

static void a_shard_of_another_job_is_refused_by_name(void **state) {
    (void)state;
    struct shard_union all = {0};
    struct sample sample;
    init(&sample);
    const char *first = file_of(record_of(&sample, 1, 2));
    add(&all, "one", first);
    assert_string_equal(add(&all, "copy", first),
                        "copy: this repeats shard 1/2 of sample, which was read from one");
    assert_contains(add(&all, "two", file_of(record_of(&sample, 2, 3))),
                    "another number of shards");
    sample.options.fuzz.seed = 5;
    assert_string_equal(add(&all, "two", file_of(record_of(&sample, 2, 2))),
                        "two: this shard does not match one: it fuzzed sample with another seed");
    assert_int_equal(all.subjects[0]->result.counts.runs, SHARD_RUNS);
    shard_union_free(&all);
}

static void damage_anywhere_is_refused(void **state) {
    (void)state;
    struct shard_union all = {0};
    struct sample sample;
    init(&sample);
    sample.options.runs = 3;
    char *text = file_of(record_of(&sample, 1, 1));
    for (size_t i = 0; text[i + 1]; i++) {
        char kept = text[i];
        text[i] ^= 1;
        assert_contains(add(&all, "flipped", text), "flipped: ");
        text[i] = '\0';
        assert_contains(add(&all, "cut", text), "cut: this shard is damaged");
        text[i] = kept;
    }
    assert_int_equal(all.count, 0);
    assert_string_equal(add(&all, "whole", text), "");
    shard_union_free(&all);
}

static void a_record_that_lacks_any_part_is_refused(void **state) {
    (void)state;
    struct shard_union all = {0};
    struct sample sample;
    init(&sample);
    json_t *record = record_of(&sample, 1, 1);
    const char *key;
    json_t *value;
    json_object_foreach (record, key, value) {
        json_t *lacking = json_copy(record);
        json_object_del(lacking, key);
        assert_contains(add(&all, "lacking", file_of(lacking)), formatted("`%s` is wrong", key));
    }
    assert_int_equal(all.count, 0);
    json_decref(record);
}

static void a_newer_format_is_refused_by_name(void **state) {
    (void)state;
    struct shard_union all = {0};
    assert_contains(add(&all, "new", "{\"kind\": \"subloop shard\", \"format\": 2}"),
                    "new: this shard has format 2, from a newer Subloop");
    assert_contains(add(&all, "other", "{\"format\": 1}"),
                    "other: this is not the result of a shard");
}

static void positions_are_read_strictly(void **state) {
    (void)state;
    static const char *const bad[] = {"",     "2",    "2/",   "/4",    "0/4",     "5/4",
                                      "-1/4", "1/4x", "1/ 4", "1/2/3", "1/100001"};
    unsigned index;
    unsigned count;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_non_null(shard_parse_position(bad[i], &index, &count));
    assert_null(shard_parse_position("02/10", &index, &count));
    assert_int_equal(index, 2);
    assert_int_equal(count, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_in_any_order_add_up_to_the_whole_job),
        cmocka_unit_test(what_any_shard_meets_is_met),
        cmocka_unit_test(a_shard_of_another_job_is_refused_by_name),
        cmocka_unit_test(damage_anywhere_is_refused),
        cmocka_unit_test(a_record_that_lacks_any_part_is_refused),
        cmocka_unit_test(a_newer_format_is_refused_by_name),
        cmocka_unit_test(positions_are_read_strictly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
