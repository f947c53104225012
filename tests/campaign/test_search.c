#include <sys/wait.h>

#include "sample.h"

/* Some thousands of outcomes, and two rare failures. */
static int rarely_fails(void *arg, sl_value *out) {
    struct sample *sample = arg;
    int status = append_digits(sample, out);
    uint32_t choice = sl_choose(50);
    if (sample->answer % 100 == 12 && choice == 17)
        fail_at(1);
    if (sample->answer % 100 == 31 && choice == 23)
        fail_at(2);
    sample->answer += 1000000 * (int64_t)choice;
    return status;
}

static int answer_zero(void *arg, sl_value *out) {
    (void)arg;
    (void)out;
    return SL_OK;
}

static void assert_same_for_any_jobs(struct sample *sample) {
    sample->options.in_process = true;
    sample_fuzz(sample);
    const char *alone = timeless_json(&sample->result);
    uint64_t odd = sample->counters[1];
    sample->options.in_process = false;
    for (unsigned jobs = 2; jobs <= 5; jobs += 3) {
        for (int untrusted = 0; untrusted < 2; untrusted++) {
            sample->options.jobs = jobs;
            sample->options.untrusted = untrusted;
            sample_fuzz(sample);
            assert_string_equal(timeless_json(&sample->result), alone);
            assert_int_equal(sample->counters[0], sample->result.counts.runs);
            assert_int_equal(sample->counters[1], odd);
        }
    }
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void the_first_failure_is_the_same_for_any_jobs(void **state) {
    (void)state;
    struct sample sample;
    sample_init(&sample, rarely_fails);
    sample.options.runs = 100000;
    assert_same_for_any_jobs(&sample);
    assert_int_equal(sample.result.failure_count, 1);
    assert_int_equal(sample.result.counts.failing, 1);
    assert_int_equal(sample.result.failures[0].run, sample.result.counts.runs);
    assert_true(sample.result.counts.runs > FUZZ_BLOCK_RUNS);
    sample_free(&sample);
}

static void a_whole_budget_is_the_same_for_any_jobs(void **state) {
    (void)state;
    struct sample sample;
    sample_init(&sample, rarely_fails);
    sample.options.runs = 12345;
    sample.options.keep_going = true;
    assert_same_for_any_jobs(&sample);
    assert_int_equal(sample.result.counts.runs, 12345);
    assert_int_equal(sample.result.failure_count, 2);
    assert_int_equal(sample.result.outcome_count, RESULT_MAX_FUZZED_OUTCOMES);
    assert_true(distinct_count(&sample.result.sets[SET_OUTCOMES]) > RESULT_MAX_FUZZED_OUTCOMES);
    sample_free(&sample);
}

static void growth_is_what_a_shorter_campaign_ends_with(void **state) {
    (void)state;
    struct sample sample;
    sample_init(&sample, append_digits);
    sample.options.runs = 1000;
    sample_fuzz(&sample);
    assert_int_equal(sample.result.growth_count, 11);
    assert_int_equal(sample.result.growth[10].runs, 1000);
    struct growth after_32 = sample.result.growth[5];

    sample.options.runs = 32;
    sample_fuzz(&sample);
    assert_int_equal(after_32.runs, 32);
    assert_int_equal(after_32.outcomes, sample.result.outcome_count);
    assert_int_equal(after_32.orders, distinct_count(&sample.result.sets[SET_ORDERS]));
    assert_true(after_32.orders >= after_32.outcomes);
    sample_free(&sample);
}

static void exploring_is_complete_only_if_nothing_is_left(void **state) {
    (void)state;
    struct sample sample;
    for (int untrusted = 0; untrusted < 2; untrusted++) {
        sample_init(&sample, append_digits);
        sample.options.untrusted = untrusted;
        sample_explore(&sample);
        assert_int_equal(result_status(&sample.result), STATUS_PASSED);
        assert_int_equal(sample.result.outcome_count, 90);

        sample.options.runs = sample.result.counts.runs;
        sample_explore(&sample);
        assert_int_equal(result_status(&sample.result), STATUS_PASSED);
        sample.options.runs--;
        sample_explore(&sample);
        assert_int_equal(result_status(&sample.result), STATUS_INCOMPLETE);
        sample_free(&sample);
    }
}

static void the_runs_are_judged_as_a_whole(void **state) {
    (void)state;
    struct sample sample;
    sample_init(&sample, answer_zero);
    sample.options.runs = 10;
    sample.subject.counts_outcomes = true;
    sample.subject.expected_outcomes = 2;
    sample.subject.expected_findings = FINDING_BIT(FINDING_DEADLOCK);
    sample_fuzz(&sample);
    assert_int_equal(result_status(&sample.result), STATUS_FAILED);
    assert_string_equal(sample.result.unmet, "outcomes: expected 2, but found 1\n"
                                             "findings: expected deadlock, but no run had it\n"
                                             "sometimes: no answer was odd\n");
    sample_free(&sample);
}

static void a_search_cut_short_is_blamed_only_for_what_it_saw(void **state) {
    (void)state;
    struct sample sample;
    sample_init(&sample, append_digits);
    sample.options.runs = 20;
    sample.subject.counts_outcomes = true;
    sample.subject.expected_outcomes = 90;
    sample_explore(&sample);
    assert_null(sample.result.unmet);
    sample.subject.expected_outcomes = 1;
    sample_explore(&sample);
    assert_contains(sample.result.unmet, "outcomes: expected 1");
    sample_free(&sample);
}

static void each_saved_outcome_replays_to_itself(void **state) {
    (void)state;
    struct sample sample;
    struct sample replayed;
    sample_init(&sample, append_digits);
    sample_init(&replayed, append_digits);
    sample.options.saves_outcomes = true;
    sample_explore(&sample);
    assert_int_equal(sample.result.outcome_count, 90);
    for (size_t i = 0; i < 90; i++) {
        sample_replay(&replayed, sample.result.outcomes[i].saved);
        assert_string_equal(replayed.result.outcomes[0].json, sample.result.outcomes[i].json);
    }
    sample_free(&sample);
    sample_free(&replayed);
}

static int fails_in_many_places(void *arg, sl_value *out) {
    fail_at(sl_choose(40) + 1);
    return answer_zero(arg, out);
}

static void distinct_failures_are_capped_and_all_are_counted(void **state) {
    (void)state;
    struct sample sample;
    sample_init(&sample, fails_in_many_places);
    sample.options.runs = 1000;
    sample.options.keep_going = true;
    sample_fuzz(&sample);
    assert_int_equal(sample.result.failure_count, RESULT_MAX_FAILURES);
    assert_int_equal(sample.result.counts.failing, 1000);
    assert_int_equal(occurrences(RUN_PROGRAM("ls", sample.options.out).out, ".html"),
                     RESULT_MAX_FAILURES);
    sample_free(&sample);
}

static int answers_at_random(void *arg, sl_value *out) {
    (void)out;
    ((struct sample *)arg)->answer = (int64_t)(sl_random() >> 1U);
    return SL_OK;
}

static void many_outcomes_are_estimated_and_still_judged_exactly(void **state) {
    (void)state;
    struct sample sample;
    sample_init(&sample, answers_at_random);
    sample.options.runs = 40000;
    sample.options.jobs = 2;
    sample.subject.counts_outcomes = true;
    sample.subject.expected_outcomes = 100;
    sample_fuzz(&sample);
    assert_string_equal(sample.result.unmet,
                        "outcomes: expected 100, but there are more than 16000\n");
    assert_contains(timeless_json(&sample.result), "\"estimated\": true");
    uint64_t estimate = distinct_count(&sample.result.sets[SET_OUTCOMES]);

    sample.subject.expected_outcomes = 50000;
    sample_fuzz(&sample);
    uint64_t exact = distinct_count(&sample.result.sets[SET_JUDGED_OUTCOMES]);
    assert_in_range(estimate, exact * 97 / 100, exact * 103 / 100);
    sample.subject.expected_outcomes = exact;
    sample_fuzz(&sample);
    assert_null(sample.result.unmet);
    sample_free(&sample);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_failure_is_the_same_for_any_jobs),
        cmocka_unit_test(a_whole_budget_is_the_same_for_any_jobs),
        cmocka_unit_test(growth_is_what_a_shorter_campaign_ends_with),
        cmocka_unit_test(exploring_is_complete_only_if_nothing_is_left),
        cmocka_unit_test(the_runs_are_judged_as_a_whole),
        cmocka_unit_test(a_search_cut_short_is_blamed_only_for_what_it_saw),
        cmocka_unit_test(each_saved_outcome_replays_to_itself),
        cmocka_unit_test(distinct_failures_are_capped_and_all_are_counted),
        cmocka_unit_test(many_outcomes_are_estimated_and_still_judged_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
