#include "util/text.h"

#include <endian.h>
#include <string.h>

#include "seam/compiler.h"
#include "seam/random.h"
#include "util/draft.h"

enum {
    DECIMALS = 9
};

struct time_text time_text(sl_duration duration) {
    struct time_text result = {"forever"};
    if (duration == SL_FOREVER)
        return result;
    /* By hand, since $now is written in the inner loop of fuzzing. */
    char digits[20];
    size_t count = 0;
    size_t length = 0;
    uint64_t rest = duration < 0 ? -(uint64_t)duration : (uint64_t)duration;
    for (; rest || count <= DECIMALS; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    size_t zeros = 0;
    while (zeros < DECIMALS && digits[zeros] == '0')
        zeros++;
    if (duration < 0)
        result.text[length++] = '-';
    for (; count > zeros; count--) {
        if (count == DECIMALS)
            result.text[length++] = '.';
        result.text[length++] = digits[count - 1];
    }
    memcpy(result.text + length, "s", 2);
    return result;
}

static bool is_word(const char *text, const char *end, const char *word) {
    size_t length = strlen(word);
    return (size_t)(end - text) == length && memcmp(text, word, length) == 0;
}

static sl_duration unit_size(const char *text, const char *end) {
    static const struct {
        const char *name;
        sl_duration size;
    } units[] = {{"s", SL_SECONDS(1)},
                 {"ms", SL_MILLISECONDS(1)},
                 {"", SL_SECONDS(1)},
                 {"us", 1000},
                 {"\u00b5s", 1000},
                 {"\u03bcs", 1000},
                 {"ns", 1},
                 {"m", SL_SECONDS(60)},
                 {"h", SL_SECONDS(3600)}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (is_word(text, end, units[i].name))
            return units[i].size;
    return 0;
}

static const char *skip(const char *text, const char *end, char low, char high) {
    while (text < end && *text >= low && *text <= high)
        text++;
    return text;
}

const char *duration_parse(const char *text, size_t length, sl_duration *out) {
    const char *end = text + length;
    text = skip(text, end, ' ', ' ');
    while (end > text && end[-1] == ' ')
        end--;
    *out = SL_FOREVER;
    if (is_word(text, end, "forever"))
        return NULL;
    if (text < end && *text == '-')
        return "a duration cannot be negative";
    const char *point = skip(text, end, '0', '9');
    const char *decimals = point < end && *point == '.' ? point + 1 : point;
    const char *number_end = skip(decimals, end, '0', '9');
    if (point == text && number_end == decimals)
        return "a duration is a number and a unit, such as 1.5s or 200ms, or forever";
    sl_duration unit = unit_size(skip(number_end, end, ' ', ' '), end);
    if (!unit)
        return "the units of a duration are ns, us, ms, s, m and h, after a number such as 1.5";

    sl_duration fraction = 0;
    for (const char *digit = number_end; digit > decimals; digit--)
        fraction = (fraction + (digit[-1] - '0') * unit) / 10;
    sl_duration whole = 0;
    bool overflow = false;
    for (; text < point; text++)
        overflow |= __builtin_mul_overflow(whole, 10, &whole) ||
                    __builtin_add_overflow(whole, (*text - '0') * unit, &whole);
    if (overflow || __builtin_add_overflow(whole, fraction, out))
        return "a duration is at most 292 years; write forever for no limit";
    return NULL;
}

/* The length of the printable UTF-8 character at `text`, or 0. */
static size_t printable_length(const unsigned char *text) {
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    if (text[0] < 0xc2 || text[0] > 0xf4 || (text[0] == 0xc2 && text[1] < 0xa0))
        return 0;
    if ((text[0] == 0xe0 && text[1] < 0xa0) || (text[0] == 0xed && text[1] > 0x9f) ||
        (text[0] == 0xf0 && text[1] < 0x90) || (text[0] == 0xf4 && text[1] > 0x8f))
        return 0;
    if (text[0] == 0xef && text[1] == 0xbf && text[2] >= 0xbe) /* XML forbids these two */
        return 0;
    size_t length = 2 + (size_t)(text[0] >= 0xe0) + (size_t)(text[0] >= 0xf0);
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

void text_write_safely(FILE *out, const char *text) {
    while (*text) {
        size_t length = printable_length((const unsigned char *)text);
        if (length)
            fwrite(text, 1, length, out);
        else if (*text == '\n' || *text == '\t')
            fputs(*text == '\n' ? "\\n" : "\\t", out);
        else
            fprintf(out, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
}

static bool is_plain(const char *text) {
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

char *safe_text(const char *text) {
    if (is_plain(text))
        return must_copy(text);
    struct draft draft;
    text_write_safely(draft_begin(&draft), text);
    return draft_end(&draft);
}

void text_write_shell_word(FILE *out, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%";
    if (*word && !word[strspn(word, plain)]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    while (*word) {
        size_t length = printable_length((const unsigned char *)word);
        if (*word == '\'')
            fputs("'\\''", out);
        else if (length)
            fwrite(word, 1, length, out);
        else
            fprintf(out, "'$'\\x%02x''", (unsigned char)*word);
        word += length ? length : 1;
    }
    fputc('\'', out);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length) {
    const unsigned char *next = bytes;
    uint64_t word = 0;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_word(hash, le64toh(word));
    }
    word = length;
    for (size_t i = 0; i < length; i++)
        word = word << 8 | next[i];
    return hash_word(hash, word);
}
