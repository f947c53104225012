#include "report/safe_text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "report/draft.h"
#include "util/memory.h"
#include "util/text.h"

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

char *safe_lines(const char *text, const char *separator) {
    struct draft draft;
    FILE *out = draft_begin(&draft);
    char *copy = must_copy(text);
    for (char *rest = copy; rest && *rest;) {
        if (rest != copy)
            fputs(separator, out);
        text_write_safely(out, strsep(&rest, "\n"));
    }
    free(copy);
    return draft_end(&draft);
}

char *json_literal(const char *safe) {
    json_t *string = must_have(json_string_nocheck(safe));
    char *literal = must_have(json_dumps(string, JSON_ENCODE_ANY));
    json_decref(string);
    if (!strchr(literal, '<'))
        return literal;
    struct draft draft;
    FILE *out = draft_begin(&draft);
    for (char *rest = literal; rest;) {
        fputs(strsep(&rest, "<"), out);
        fputs(rest ? "\\u003c" : "", out);
    }
    free(literal);
    return draft_end(&draft);
}
