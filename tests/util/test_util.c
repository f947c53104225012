/* The text and memory helpers of sim/util. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "seam/compiler.h"
#include "seam/random.h"
#include "support/backends.h"
#include "support/platform.h"
#include "util/memory.h"
#include "util/text.h"

static sl_duration parsed(const char *text) {
    sl_duration duration;
    check_at(!duration_parse(text, strlen(text), &duration), __FILE__, __LINE__, "%s", text);
    return duration;
}

static const char *complaint_about(const char *text) {
    sl_duration duration;
    return duration_parse(text, strlen(text), &duration);
}

OUTSIDE_A_RUN(durations_are_read_in_every_unit) {
    CHECK_EQUAL(parsed("1.5s"), 1500000000);
    CHECK_EQUAL(parsed(" 200 ms "), 200000000);
    CHECK_EQUAL(parsed("10us"), 10000);
    CHECK_EQUAL(parsed("10\u00b5s"), 10000);
    CHECK_EQUAL(parsed("5ns"), 5);
    CHECK_EQUAL(parsed("2m"), SL_SECONDS(120));
    CHECK_EQUAL(parsed(".25h"), SL_SECONDS(900));
    CHECK_EQUAL(parsed("3."), SL_SECONDS(3));
    CHECK_EQUAL(parsed("0"), 0);
    CHECK_EQUAL(parsed("forever"), SL_FOREVER);
}

OUTSIDE_A_RUN(a_bad_duration_gets_its_cause) {
    assert_contains(complaint_about("-1s"), "negative");
    assert_contains(complaint_about(""), "a number and a unit");
    assert_contains(complaint_about("."), "a number and a unit");
    assert_contains(complaint_about("soon"), "a number and a unit");
    assert_contains(complaint_about("1d"), "the units");
    assert_contains(complaint_about("1,5s"), "the units");
    assert_contains(complaint_about("9223372037s"), "292 years");
    assert_contains(complaint_about("9223372036.9s"), "292 years");
    assert_contains(complaint_about("99999999999999999999999ns"), "292 years");
}

OUTSIDE_A_RUN(a_duration_is_written_exactly) {
    CHECK_TEXT(time_text(0).text, "0s");
    CHECK_TEXT(time_text(1).text, "0.000000001s");
    CHECK_TEXT(time_text(SL_SECONDS(10)).text, "10s");
    CHECK_TEXT(time_text(-SL_MILLISECONDS(2500)).text, "-2.5s");
    CHECK_TEXT(time_text(INT64_MIN).text, "-9223372036.854775808s");
    CHECK_TEXT(time_text(SL_FOREVER).text, "forever");
    uint64_t state = 1;
    for (unsigned i = 0; i < 2000; i++) {
        sl_duration duration = (sl_duration)(random_next(&state) >> (1 + i % 63));
        CHECK_EQUAL(parsed(time_text(duration).text), duration);
    }
}

static const char *written(void (*write)(FILE *out, const char *text), const char *text) {
    char *result = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&result, &size);
    write(out, text);
    fclose(out);
    return free_at_exit(result);
}

OUTSIDE_A_RUN(only_printable_characters_reach_a_terminal) {
    const char *printable = "a \u00e9 \u0800 \u4e2d \ud7ff \U0001f600 \U0010fffd";
    CHECK_TEXT(written(text_write_safely, printable), printable);
    const char *cases[][2] = {
        {"a\n\t\x1b[2J\x7f", "a\\n\\t\\x1b[2J\\x7f"},
        {"\xc2\x9b", "\\xc2\\x9b"},                   /* a control character */
        {"\xc0\xaf", "\\xc0\\xaf"},                   /* too long */
        {"\xe0\x80\xaf", "\\xe0\\x80\\xaf"},          /* too long */
        {"\xf0\x80\x80\xaf", "\\xf0\\x80\\x80\\xaf"}, /* too long */
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* a surrogate */
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* past Unicode's end */
        {"\xff\xe4\xb8", "\\xff\\xe4\\xb8"},          /* cut short */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_TEXT(written(text_write_safely, cases[i][0]), cases[i][1]);
}

OUTSIDE_A_RUN(a_shell_reads_a_word_back) {
    const char *words[] = {"", "a/b.yaml", "two words", "it's", "$HOME *", "\u4e2d", "a\nb\xff"};
    CHECK_TEXT(written(text_write_shell_word, "a/b.yaml"), "a/b.yaml");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *command =
            formatted("printf '<%%s>' %s", written(text_write_shell_word, words[i]));
        CHECK_TEXT(RUN_PROGRAM("bash", "-c", command).out, formatted("<%s>", words[i]));
    }
}

OUTSIDE_A_RUN(a_hash_sees_every_byte_and_the_length) {
    char bytes[20] = {0};
    for (size_t length = 1; length <= sizeof bytes; length++) {
        uint64_t hash = hash_bytes(0, bytes, length);
        CHECK(hash != hash_bytes(0, bytes, length - 1) && hash != hash_bytes(1, bytes, length));
        for (size_t i = 0; i < length; i++) {
            bytes[i] = 1;
            CHECK(hash != hash_bytes(0, bytes, length));
            bytes[i] = 0;
        }
    }
}

OUTSIDE_A_RUN(an_array_grows_geometrically_into_zeros) {
    size_t *items = NULL, capacity = 0, growths = 0;
    for (size_t i = 0; i < 10000; i++) {
        growths += i == capacity;
        items = must_grow(items, &capacity, i + 1, sizeof *items);
        CHECK(items[i] == 0 && (i == 0 || items[i - 1] == i));
        items[i] = i + 1;
    }
    CHECK(growths < 15);
    free(items);
}

OUTSIDE_A_RUN(text_is_copied_and_formatted) {
    CHECK_TEXT(free_at_exit(must_copy("text")), "text");
    CHECK_TEXT(free_at_exit(must_format("%s %d", "text", 4)), "text 4");
    CHECK_TEXT(free_at_exit(must_alloc(0, 1)), "");
}

static void have(void *pointer) {
    must_have(pointer);
}

OUTSIDE_A_RUN(without_memory_a_tool_exits_with_status_2) {
    CHECK_EQUAL(status_of_child(have, NULL), 2);
}

int main(void) {
    return run_listed_tests("util");
}
