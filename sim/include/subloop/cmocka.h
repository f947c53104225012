/* Include this in place of <cmocka.h> (1.1 or 2). It makes cmocka tests of task functions:
 *
 *     SL_FUZZ_TEST(test_fetch, fetch_task, .runs = 50000);
 *     ... cmocka_unit_test(test_fetch) ...
 *
 * cmocka's assertions fail by longjmp, which must never leave a task. So they are redefined here:
 * in a run they fail that run, and elsewhere they fail the cmocka test as usual. Their messages
 * hold no addresses, so that a failure reads the same in every process. */
#ifndef SUBLOOP_CMOCKA_H
#define SUBLOOP_CMOCKA_H

#include <float.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subloop/test.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

/* Define the cmocka test `test`. The arguments after it are the task function and then any fields
 * of sl_test, in the order of its declaration for C++. cmocka's state is the test's `state`. */
#define SL_FUZZ_TEST(test, ...) SL_CMOCKA_DEFINE(test, SL_TEST_FUZZ, __VA_ARGS__)
#define SL_EXPLORE_TEST(test, ...) SL_CMOCKA_DEFINE(test, SL_TEST_EXPLORE, __VA_ARGS__)

/* The same from inside a cmocka test, for an sl_test that you fill in. */
#define sl_assert_test_passes(test) sl_cmocka_run((test), __FILE__, __LINE__)

/* ---- The rest is how those work ---- */

/* clang-format off */
#define SL_CMOCKA_DEFINE(test, test_mode, ...)                                                     \
    static void test(void **sl_state) {                                                            \
        _Pragma("GCC diagnostic push")                                                             \
        _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                         \
        sl_test sl_this = {.name = #test, .mode = test_mode, .main = __VA_ARGS__};                 \
        _Pragma("GCC diagnostic pop")                                                              \
        if (!sl_this.state)                                                                        \
            sl_this.state = *sl_state;                                                             \
        sl_assert_test_passes(&sl_this);                                                           \
    }                                                                                              \
    struct sl_test
/* clang-format on */

enum {
    SL_CMOCKA_TEXT = 960 /* cmocka cuts a message and its place short at 1,024 bytes */
};

__attribute__((noreturn, format(printf, 3, 4))) static inline void
sl_cmocka_fail(const char *file, int line, const char *format, ...) {
    char text[SL_CMOCKA_TEXT];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (sl_test_in_run())
        sl_test_fail(file, line, "%s", text);
    for (char *end = strstr(text, "]]>"); end; end = strstr(end, "]]>"))
        end[2] = ')'; /* it would end the CDATA section of cmocka's XML */
#ifdef assert_uint_equal
    cmocka_print_error("%s\n", text);
    _fail(file, line);
#else
    _assert_true(0, text, file, line); /* the text of fail_msg does not reach the XML */
#endif
    abort();
}

static inline void sl_cmocka_run(const sl_test *test, const char *file, int line) {
    sl_test_result result;
    char summary[SL_CMOCKA_TEXT];
    sl_test_verdict verdict = sl_test_run(test, &result);
    (void)fflush(stdout);
    (void)fputs(result.text, stderr);
    (void)snprintf(summary, sizeof summary, "%s", result.summary);
    sl_test_result_free(&result);
    if (verdict == SL_TEST_SKIPPED)
        _skip(file, line);
    else if (verdict != SL_TEST_PASSED)
        sl_cmocka_fail(file, line, "%s", summary);
}

/* One assertion: where it is, how it was written, and whether its comparison should hold. */
#define SL_CMOCKA_SITE const char *file, int line, const char *text, bool wanted
#define SL_CMOCKA_CHECK(kind, text, wanted, ...)                                                   \
    sl_cmocka_##kind(__FILE__, __LINE__, text, wanted, __VA_ARGS__)

static inline void sl_cmocka_truth(SL_CMOCKA_SITE, bool value, const char *note) {
    if (value != wanted)
        sl_cmocka_fail(file, line, "%s%s%s", text, note ? ": " : "", note ? note : "");
}

static inline void sl_cmocka_code(SL_CMOCKA_SITE, intmax_t code, int error) {
    if ((code >= 0) != wanted)
        sl_cmocka_fail(file, line, "%s gave %jd, with errno %d: %s", text, code, error,
                       strerror(error));
}

static inline void sl_cmocka_ints(SL_CMOCKA_SITE, intmax_t a, intmax_t b) {
    if ((a == b) != wanted)
        sl_cmocka_fail(file, line, "%s is false: %jd and %jd", text, a, b);
}

static inline void sl_cmocka_uints(SL_CMOCKA_SITE, uintmax_t a, uintmax_t b) {
    if ((a == b) != wanted)
        sl_cmocka_fail(file, line, "%s is false: %ju and %ju", text, a, b);
}

/* As in cmocka, numbers are also equal if they differ only by rounding. cmocka 1.1 allows doubles
 * as much of that as floats. */
#ifdef assert_uint_equal
#define SL_CMOCKA_ROUNDING DBL_EPSILON
#else
#define SL_CMOCKA_ROUNDING ((double)FLT_EPSILON)
#endif

static inline bool sl_cmocka_near(double a, double b, double epsilon, double rounding) {
    if (__builtin_isnan(a) || __builtin_isnan(b))
        return __builtin_isnan(a) && __builtin_isnan(b);
    if (__builtin_isinf(a) || __builtin_isinf(b))
        return a <= b && a >= b;
    double gap = __builtin_fabs(a - b);
    return gap <= epsilon || gap <= __builtin_fabs(a) * rounding ||
           gap <= __builtin_fabs(b) * rounding;
}

static inline void sl_cmocka_reals(SL_CMOCKA_SITE, double a, double b, double epsilon,
                                   double rounding) {
    if (sl_cmocka_near(a, b, epsilon, rounding) != wanted)
        sl_cmocka_fail(file, line, "%s is false: %.15g and %.15g", text, a, b);
}

static inline void sl_cmocka_strings(SL_CMOCKA_SITE, const char *a, const char *b) {
    if (!a || !b)
        sl_cmocka_fail(file, line, "%s is false: one is NULL", text);
    if ((strcmp(a, b) == 0) != wanted)
        sl_cmocka_fail(file, line, "%s is false: \"%s\" and \"%s\"", text, a, b);
}

static inline void sl_cmocka_bytes(SL_CMOCKA_SITE, const void *a, const void *b, size_t size) {
    const unsigned char *left = (const unsigned char *)a, *right = (const unsigned char *)b;
    size_t at = 0;
    while (at < size && left[at] == right[at])
        at++;
    if (wanted && at < size)
        sl_cmocka_fail(file, line, "%s is false: byte %zu is 0x%02x and 0x%02x", text, at, left[at],
                       right[at]);
    if (!wanted && at == size)
        sl_cmocka_fail(file, line, "%s is false: all %zu bytes are the same", text, size);
}

static inline void sl_cmocka_int_range(SL_CMOCKA_SITE, intmax_t n, intmax_t low, intmax_t high) {
    if ((n >= low && n <= high) != wanted)
        sl_cmocka_fail(file, line, "%s is %jd, %s %jd to %jd", text, n,
                       wanted ? "outside" : "within", low, high);
}

static inline void sl_cmocka_uint_range(SL_CMOCKA_SITE, uintmax_t n, uintmax_t low,
                                        uintmax_t high) {
    if ((n >= low && n <= high) != wanted)
        sl_cmocka_fail(file, line, "%s is %ju, %s %ju to %ju", text, n,
                       wanted ? "outside" : "within", low, high);
}

static inline void sl_cmocka_real_range(SL_CMOCKA_SITE, double n, double low, double high,
                                        double epsilon) {
    bool within = (n > low || sl_cmocka_near(n, low, epsilon, SL_CMOCKA_ROUNDING)) &&
                  (n < high || sl_cmocka_near(n, high, epsilon, SL_CMOCKA_ROUNDING));
    if (within != wanted)
        sl_cmocka_fail(file, line, "%s is %g, %s %g to %g", text, n, wanted ? "outside" : "within",
                       low, high);
}

/* `same` compares sl_sought with sl_member. A macro, as a set's elements may be of any type. */
#define SL_CMOCKA_SET(type, format, same, wanted, value, values, count)                            \
    do {                                                                                           \
        type sl_sought = (type)(value);                                                            \
        bool sl_found = false;                                                                     \
        for (size_t sl_at = 0, sl_count = (count); sl_at < sl_count && !sl_found; sl_at++) {       \
            type sl_member = (type)(values)[sl_at];                                                \
            sl_found = (same);                                                                     \
        }                                                                                          \
        if (sl_found != (wanted))                                                                  \
            sl_cmocka_fail(__FILE__, __LINE__, "%s is " format ", which is %sin %s", #value,       \
                           sl_sought, sl_found ? "" : "not ", #values);                            \
    } while (0)
#define SL_CMOCKA_INT_SET(...) SL_CMOCKA_SET(intmax_t, "%jd", sl_sought == sl_member, __VA_ARGS__)
#define SL_CMOCKA_UINT_SET(...) SL_CMOCKA_SET(uintmax_t, "%ju", sl_sought == sl_member, __VA_ARGS__)
#define SL_CMOCKA_REAL_SET(epsilon, ...)                                                           \
    SL_CMOCKA_SET(double, "%g",                                                                    \
                  sl_cmocka_near(sl_sought, sl_member, (double)(epsilon), SL_CMOCKA_ROUNDING),     \
                  __VA_ARGS__)

/* These end a whole cmocka test, which one of its runs cannot do. */
#define SL_CMOCKA_OUTSIDE_RUNS(name, call)                                                         \
    (sl_test_in_run() ? SL_FAIL(name "() cannot be used in a run") : (call))

/* All of cmocka 2's assertions, which so work on 1.1 too. */
#undef assert_true
#define assert_true(c) SL_CMOCKA_CHECK(truth, #c " is false", true, !!(c), NULL)
#undef assert_false
#define assert_false(c) SL_CMOCKA_CHECK(truth, #c " is true", false, !!(c), NULL)
#undef assert_return_code
#define assert_return_code(rc, error) SL_CMOCKA_CHECK(code, #rc, true, (intmax_t)(rc), error)
#undef assert_null
#define assert_null(p) SL_CMOCKA_CHECK(truth, #p " is not NULL", true, !(p), NULL)
#undef assert_non_null
#define assert_non_null(p) SL_CMOCKA_CHECK(truth, #p " is NULL", false, !(p), NULL)
#undef assert_ptr_equal
#define assert_ptr_equal(a, b)                                                                     \
    SL_CMOCKA_CHECK(truth, #a " == " #b " is false", true, (uintptr_t)(a) == (uintptr_t)(b), NULL)
#undef assert_ptr_not_equal
#define assert_ptr_not_equal(a, b)                                                                 \
    SL_CMOCKA_CHECK(truth, #a " != " #b " is false", false, (uintptr_t)(a) == (uintptr_t)(b), NULL)
#undef assert_null_msg
#define assert_null_msg(p, note) SL_CMOCKA_CHECK(truth, #p " is not NULL", true, !(p), note)
#undef assert_non_null_msg
#define assert_non_null_msg(p, note) SL_CMOCKA_CHECK(truth, #p " is NULL", false, !(p), note)
#undef assert_ptr_equal_msg
#define assert_ptr_equal_msg(a, b, note)                                                           \
    SL_CMOCKA_CHECK(truth, #a " == " #b " is false", true, (uintptr_t)(a) == (uintptr_t)(b), note)
#undef assert_ptr_not_equal_msg
#define assert_ptr_not_equal_msg(a, b, note)                                                       \
    SL_CMOCKA_CHECK(truth, #a " != " #b " is false", false, (uintptr_t)(a) == (uintptr_t)(b), note)
#undef assert_int_equal
#define assert_int_equal(a, b)                                                                     \
    SL_CMOCKA_CHECK(ints, #a " == " #b, true, (intmax_t)(a), (intmax_t)(b))
#undef assert_uint_equal
#define assert_uint_equal(a, b)                                                                    \
    SL_CMOCKA_CHECK(uints, #a " == " #b, true, (uintmax_t)(a), (uintmax_t)(b))
#undef assert_float_equal
#define assert_float_equal(a, b, epsilon)                                                          \
    SL_CMOCKA_CHECK(reals, #a " == " #b, true, (double)(float)(a), (double)(float)(b),             \
                    (double)(float)(epsilon), (double)FLT_EPSILON)
#undef assert_double_equal
#define assert_double_equal(a, b, epsilon)                                                         \
    SL_CMOCKA_CHECK(reals, #a " == " #b, true, (double)(a), (double)(b), (double)(epsilon),        \
                    SL_CMOCKA_ROUNDING)
#undef assert_string_equal
#define assert_string_equal(a, b) SL_CMOCKA_CHECK(strings, #a " == " #b, true, a, b)
#undef assert_memory_equal
#define assert_memory_equal(a, b, size)                                                            \
    SL_CMOCKA_CHECK(bytes, #a " == " #b, true, (const void *)(a), (const void *)(b), size)
#undef assert_int_in_range
#define assert_int_in_range(n, low, high)                                                          \
    SL_CMOCKA_CHECK(int_range, #n, true, (intmax_t)(n), (intmax_t)(low), (intmax_t)(high))
#undef assert_uint_in_range
#define assert_uint_in_range(n, low, high)                                                         \
    SL_CMOCKA_CHECK(uint_range, #n, true, (uintmax_t)(n), (uintmax_t)(low), (uintmax_t)(high))
#undef assert_float_in_range
#define assert_float_in_range(n, low, high, epsilon)                                               \
    SL_CMOCKA_CHECK(real_range, #n, true, (double)(n), (double)(low), (double)(high),              \
                    (double)(epsilon))
#undef assert_in_range
#define assert_in_range(n, low, high) assert_uint_in_range(n, low, high)
#undef assert_int_in_set
#define assert_int_in_set(n, set, count) SL_CMOCKA_INT_SET(true, n, set, count)
#undef assert_uint_in_set
#define assert_uint_in_set(n, set, count) SL_CMOCKA_UINT_SET(true, n, set, count)
#undef assert_float_in_set
#define assert_float_in_set(n, set, count, epsilon) SL_CMOCKA_REAL_SET(epsilon, true, n, set, count)
#undef assert_in_set
#define assert_in_set(n, set, count) SL_CMOCKA_UINT_SET(true, n, set, count)
#undef assert_int_not_equal
#define assert_int_not_equal(a, b)                                                                 \
    SL_CMOCKA_CHECK(ints, #a " != " #b, false, (intmax_t)(a), (intmax_t)(b))
#undef assert_uint_not_equal
#define assert_uint_not_equal(a, b)                                                                \
    SL_CMOCKA_CHECK(uints, #a " != " #b, false, (uintmax_t)(a), (uintmax_t)(b))
#undef assert_float_not_equal
#define assert_float_not_equal(a, b, epsilon)                                                      \
    SL_CMOCKA_CHECK(reals, #a " != " #b, false, (double)(float)(a), (double)(float)(b),            \
                    (double)(float)(epsilon), (double)FLT_EPSILON)
#undef assert_double_not_equal
#define assert_double_not_equal(a, b, epsilon)                                                     \
    SL_CMOCKA_CHECK(reals, #a " != " #b, false, (double)(a), (double)(b), (double)(epsilon),       \
                    SL_CMOCKA_ROUNDING)
#undef assert_string_not_equal
#define assert_string_not_equal(a, b) SL_CMOCKA_CHECK(strings, #a " != " #b, false, a, b)
#undef assert_memory_not_equal
#define assert_memory_not_equal(a, b, size)                                                        \
    SL_CMOCKA_CHECK(bytes, #a " != " #b, false, (const void *)(a), (const void *)(b), size)
#undef assert_int_not_in_range
#define assert_int_not_in_range(n, low, high)                                                      \
    SL_CMOCKA_CHECK(int_range, #n, false, (intmax_t)(n), (intmax_t)(low), (intmax_t)(high))
#undef assert_uint_not_in_range
#define assert_uint_not_in_range(n, low, high)                                                     \
    SL_CMOCKA_CHECK(uint_range, #n, false, (uintmax_t)(n), (uintmax_t)(low), (uintmax_t)(high))
#undef assert_float_not_in_range
#define assert_float_not_in_range(n, low, high, epsilon)                                           \
    SL_CMOCKA_CHECK(real_range, #n, false, (double)(n), (double)(low), (double)(high),             \
                    (double)(epsilon))
#undef assert_not_in_range
#define assert_not_in_range(n, low, high) assert_uint_not_in_range(n, low, high)
#undef assert_int_not_in_set
#define assert_int_not_in_set(n, set, count) SL_CMOCKA_INT_SET(false, n, set, count)
#undef assert_uint_not_in_set
#define assert_uint_not_in_set(n, set, count) SL_CMOCKA_UINT_SET(false, n, set, count)
#undef assert_float_not_in_set
#define assert_float_not_in_set(n, set, count, epsilon)                                            \
    SL_CMOCKA_REAL_SET(epsilon, false, n, set, count)
#undef assert_not_in_set
#define assert_not_in_set(n, set, count) SL_CMOCKA_UINT_SET(false, n, set, count)
#undef fail
#define fail() sl_cmocka_fail(__FILE__, __LINE__, "fail() was called")
#undef fail_msg
#define fail_msg(...) sl_cmocka_fail(__FILE__, __LINE__, __VA_ARGS__)
#undef skip
#define skip() SL_CMOCKA_OUTSIDE_RUNS("skip", _skip(__FILE__, __LINE__))
#ifdef stop
#undef stop
#define stop() SL_CMOCKA_OUTSIDE_RUNS("stop", _stop())
#endif

#ifdef __cplusplus
}
#endif

#endif
