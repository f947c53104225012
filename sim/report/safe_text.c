#include "report/safe_text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "util/draft.h"
#include "util/memory.h"
#include "util/text.h"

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
