#include "cli.h"

static void fuzz_shards(const char *folder, int count, const char *arguments, int status) {
    for (int i = 1; i <= count; i++)
        assert_exit(SUBLOOP_IN(folder, "fuzz --out shards --shard %d/%d %s", i, count, arguments),
                    status);
}

static void add_outcomes(json_t *set, const json_t *line) {
    const json_t *outcomes = json_object_get(line, "outcomes");
    for (size_t i = 0; i < json_array_size(outcomes); i++)
        json_object_set_new(set,
                            free_at_exit(json_dumps(json_array_get(outcomes, i), JSON_SORT_KEYS)),
                            json_true());
}

static void four_shards_merge_into_their_union(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", crowd);
    json_t *apart = json_object();
    json_t *together = json_object();
    for (int i = 1; i <= 4; i++) {
        size_t before = json_object_size(apart);
        struct ran ran =
            SUBLOOP_IN(folder, "fuzz --json --runs 128 --out s%d --shard %d/4 a.yaml", i, i);
        assert_exit(ran, 0);
        add_outcomes(apart, json_line(ran.out, 0));
        assert_true(json_object_size(apart) > before);
    }
    struct ran whole = SUBLOOP_IN(folder, "fuzz --json --runs 512 --lcov whole.info a.yaml");
    struct ran merged =
        SUBLOOP_IN(folder, "merge --json --lcov merged.info s3 s1 s4/4-of-4.shard s2");
    assert_exit(merged, 0);
    add_outcomes(together, json_line(merged.out, 0));
    assert_true(json_equal(apart, together));
    assert_int_equal(number_field(json_line(merged.out, 0), "runs"), 512);
    assert_string_equal(field(json_line(merged.out, 0), "outcomes"),
                        field(json_line(whole.out, 0), "outcomes"));
    assert_string_equal(file_text(formatted("%s/merged.info", folder)),
                        file_text(formatted("%s/whole.info", folder)));
    json_decref(apart);
    json_decref(together);
}

static void the_union_is_judged_and_no_shard_alone(void **state) {
    (void)state;
    const char *coin = "coroutines: {main: [choose: [[log: heads], [log: tails]]]}\nexpect:\n"
                       "  outcomes: 2\n  sometimes: [logged: [heads], logged: [tails]]\n";
    const char *folder = folder_with("a.yaml", coin);
    assert_exit(SUBLOOP_IN(folder, "fuzz --runs 1 a.yaml"), 1);
    fuzz_shards(folder, 12, "--runs 1 a.yaml", 0);
    RUN_SHELL("rm '%s/a.yaml'", folder);
    assert_exit(SUBLOOP_IN(folder, "merge shards"), 0);
    assert_exit(SUBLOOP_IN(folder, "merge shards --fail-under 50"), 1);

    folder = folder_with("a.yaml", formatted("%s  sometimes: [logged: [never]]\n", tie));
    fuzz_shards(folder, 2, "--runs 50 a.yaml", 0);
    struct ran ran = SUBLOOP_IN(folder, "merge shards");
    assert_exit(ran, 1);
    assert_contains_in_order(ran.out, "FAIL a.yaml: 100 runs", "a.yaml:19");
}

static void failures_and_bad_files_reach_the_merge(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", lost_update);
    fuzz_shards(folder, 2, "a.yaml", 1);
    struct ran ran = SUBLOOP_IN(folder, "merge shards --junit out.xml");
    assert_exit(ran, 1);
    assert_int_equal(occurrences(ran.out, "Replay: "), 1);
    assert_contains(file_text(formatted("%s/out.xml", folder)), "failures=\"1\"");

    fuzz_shards(folder, 2, "a.yaml gone.yaml", 2);
    ran = SUBLOOP_IN(folder, "merge shards");
    assert_exit(ran, 2);
    assert_int_equal(occurrences(ran.err, "gone.yaml"), 1);
}

static void unfit_shards_are_refused_by_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"cut.shard", "cut.shard: this shard is damaged"},
        {"edited.shard", "edited.shard: this shard is damaged"},
        {"newer.shard", "newer.shard: this shard has format 2"},
        {"shards/1-of-2.shard", "shards/1-of-2.shard: this repeats shard 1/2"},
        {"seed", "seed/2-of-2.shard: this shard does not match shards/1-of-2.shard"},
        {"other", "a.yaml with another version of it"},
        {"a.yaml", "a.yaml: this shard is damaged, or is no shard"},
        {"/dev/null", "/dev/null: this shard is damaged"},
        {"gone.shard", "gone.shard: No such file"},
        {"", "lacks shard 2/2"},
    };
    const char *folder = folder_with("a.yaml", greeting);
    fuzz_shards(folder, 2, "--runs 9 a.yaml", 0);
    SUBLOOP_IN(folder, "fuzz --runs 9 --shard 2/2 --seed 1 --out seed a.yaml");
    scratch_file_in(folder, "a.yaml", crowd);
    SUBLOOP_IN(folder, "fuzz --runs 9 --shard 2/2 --out other a.yaml");
    RUN_SHELL("cd '%s' && good=shards/2-of-2.shard && head -c 200 $good > cut.shard &&"
              "sed 's/\"runs\":9/\"runs\":8/' $good > edited.shard &&"
              "sed 's/\"format\":1/\"format\":2/' $good > newer.shard",
              folder);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct ran ran = SUBLOOP_IN(folder, "merge shards/1-of-2.shard %s", cases[i][0]);
        assert_exit(ran, 2);
        assert_contains(ran.err, cases[i][1]);
        assert_lacks(ran.out, "PASS");
    }
}

static void many_missing_shards_are_counted(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", greeting);
    assert_exit(SUBLOOP_IN(folder, "fuzz --runs 1 --shard 2/50 a.yaml"), 0);
    struct ran ran = SUBLOOP_IN(folder, "merge .");
    assert_exit(ran, 2);
    assert_contains_in_order(ran.err, "lacks shards 1/50, 3/50", "11/50 and 39 more");
    assert_contains(ran.out, "ERROR a.yaml: 1 run");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_shards_merge_into_their_union),
        cmocka_unit_test(the_union_is_judged_and_no_shard_alone),
        cmocka_unit_test(failures_and_bad_files_reach_the_merge),
        cmocka_unit_test(unfit_shards_are_refused_by_name),
        cmocka_unit_test(many_missing_shards_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
