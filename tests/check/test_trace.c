/* The full trace and the digest. */
#include <pthread.h>
#include <string.h>

#include "check/digest.h"
#include "check/trace.h"
#include "seam/compiler.h"
#include "support/support.h"

static int set_up(void **state) {
    *state = trace_new();
    return 0;
}

static int tear_down(void **state) {
    trace_free(*state);
    return 0;
}

static void feed(struct trace *trace, sl_trace_event event) {
    trace->observer.notify(trace->observer.context, &event);
}

static uint64_t digest_of_c(uint64_t digest, const sl_trace_event *event) {
    return digest_add(digest, event, VALUES_MAY_BE_ADDRESSES);
}

static void test_it_owns_its_text_and_places(void **state) {
    struct trace *trace = *state;
    char text[] = "first";
    sl_place place = {text, text, text, 1};
    feed(trace, (sl_trace_event){.kind = SL_TRACE_LOG, .text = text, .place = &place});
    feed(trace, (sl_trace_event){.kind = SL_TRACE_RESUMED, .place = &place});
    strcpy(text, "later");
    place.line = 2;
    feed(trace, (sl_trace_event){.kind = SL_TRACE_LOG, .text = text, .place = &place});

    assert_string_equal(trace->events[0].text, "first");
    assert_string_equal(trace->events[0].place->file, "first");
    assert_int_equal(trace->events[0].place->line, 1);
    assert_null(trace->events[1].text);
    assert_ptr_equal(trace->events[1].place, trace->events[0].place);
    assert_string_equal(trace->events[2].place->function, "later");
    assert_int_equal(trace->events[2].place->line, 2);
}

static void tell_many(struct trace *trace, sl_trace_kind kind, int count) {
    for (int i = 0; i < count; i++)
        feed(trace, (sl_trace_event){.kind = kind, .time = trace->end + 1});
}

static void test_past_its_limit_it_keeps_the_log_and_then_only_findings(void **state) {
    struct trace *trace = *state;
    trace->limit = 10;
    tell_many(trace, SL_TRACE_RESUMED, 100);
    assert_int_equal(trace->count, 10);
    assert_false(trace->lacks_causes);
    tell_many(trace, SL_TRACE_LOG, 100);
    assert_int_equal(trace->count, 20);
    assert_true(trace->lacks_causes);
    tell_many(trace, SL_TRACE_STUCK, 100);
    assert_int_equal(trace->count, 30);
    assert_int_equal(trace->whole_count, 10);
    assert_int_equal(trace->dropped, 270);
    assert_int_equal(trace->end, 300);

    uint64_t digest = trace->digest;
    tell_many(trace, SL_TRACE_RESUMED, 1);
    assert_int_not_equal(trace->digest, digest);

    trace_reset(trace);
    tell_many(trace, SL_TRACE_RESUMED, 10);
    assert_int_equal(trace->whole_count, 10);
    assert_int_equal(trace->dropped, 0);
}

static void test_long_text_counts_against_the_limit(void **state) {
    struct trace *trace = *state;
    trace->limit = 10;
    const char *line = formatted("%*s", 9 * TRACE_TEXT_PER_EVENT, "");
    for (int i = 0; i < 10; i++)
        feed(trace, (sl_trace_event){.kind = SL_TRACE_LOG, .text = line});
    assert_int_equal(trace->count, 2);
}

enum {
    THREADS = 4,
    EVENTS_EACH = 5000
};

static void *tell_from_a_thread(void *trace) {
    for (int i = 0; i < EVENTS_EACH; i++)
        feed(trace, (sl_trace_event){.kind = SL_TRACE_LOG, .time = i, .number = i, .text = "line"});
    return NULL;
}

static void test_real_threads_lose_nothing_and_time_never_goes_back(void **state) {
    struct trace *trace = *state;
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, tell_from_a_thread, trace), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(trace->count, THREADS * EVENTS_EACH);
    int64_t sum = 0;
    for (size_t i = 1; i < trace->count; i++) {
        assert_true(trace->events[i - 1].time <= trace->events[i].time);
        sum += trace->events[i].number;
    }
    assert_int_equal(sum, THREADS * EVENTS_EACH * (EVENTS_EACH - 1) / 2);
}

static void test_the_first_difference(void **state) {
    struct trace *first = *state;
    struct trace *second = trace_new();
    tell_many(first, SL_TRACE_RESUMED, 3);
    tell_many(second, SL_TRACE_RESUMED, 3);
    assert_true(trace_first_difference(first, second) == SIZE_MAX);
    tell_many(first, SL_TRACE_RESUMED, 2);
    assert_int_equal(trace_first_difference(first, second), 3);
    tell_many(second, SL_TRACE_RESUMED, 1);
    tell_many(second, SL_TRACE_SUSPENDED, 1);
    assert_int_equal(trace_first_difference(first, second), 4);
    trace_free(second);
}

static const sl_trace_event sample = {SL_TRACE_ENDED, -2, 3, 4, 5, 6, 7, 8, "nine bytes", NULL};

static void test_the_digest_covers_each_field(void **state) {
    (void)state;
    sl_trace_event changed[9];
    for (size_t i = 0; i < COUNT_OF(changed); i++)
        changed[i] = sample;
    changed[0].kind = SL_TRACE_UNRECEIVED;
    changed[1].status++;
    changed[2].time++;
    changed[3].thread++;
    changed[4].task++;
    changed[5].object++;
    changed[6].other++;
    changed[7].number++;
    changed[8].text = "nine bytez";
    for (size_t i = 0; i < COUNT_OF(changed); i++)
        assert_int_not_equal(digest_of_c(0, &changed[i]), digest_of_c(0, &sample));
    assert_int_not_equal(digest_of_c(digest_of_c(0, &sample), changed),
                         digest_of_c(digest_of_c(0, changed), &sample));
}

static void test_the_digest_ignores_places_and_addresses_but_not_deadlines(void **state) {
    sl_trace_event first = sample;
    sl_trace_event second = sample;
    first.place = &(sl_place){"somewhere.yaml", "main", "log: x", 3};
    first.number = (intptr_t)&first;
    second.number = (intptr_t)*state;
    assert_int_equal(digest_of_c(0, &first), digest_of_c(0, &second));
    assert_int_not_equal(digest_add(0, &first, VALUES_ARE_NUMBERS),
                         digest_add(0, &second, VALUES_ARE_NUMBERS));
    first.kind = second.kind = SL_TRACE_TIMER_SET;
    assert_int_not_equal(digest_of_c(0, &first), digest_of_c(0, &second));
}

/* The suite runs with two compilers and on two architectures. */
static void test_the_digest_is_the_same_on_every_platform(void **state) {
    uint64_t digest = digest_of_c(0, &sample);
    feed(*state, sample);
    assert_int_equal(digest, ((struct trace *)*state)->digest);
    assert_int_equal(digest, 0xf8edfe4a9ae6beb6U);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(test_it_owns_its_text_and_places),
        TEST(test_past_its_limit_it_keeps_the_log_and_then_only_findings),
        TEST(test_long_text_counts_against_the_limit),
        TEST(test_real_threads_lose_nothing_and_time_never_goes_back),
        TEST(test_the_first_difference),
        TEST(test_the_digest_covers_each_field),
        TEST(test_the_digest_ignores_places_and_addresses_but_not_deadlines),
        TEST(test_the_digest_is_the_same_on_every_platform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
