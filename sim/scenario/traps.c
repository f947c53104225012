#include "scenario/traps.h"

#include <string.h>

static const char wide_colon[] = "\uff1a";
static const char wide_comma[] = "\uff0c";

unsigned char traps_of_scalar(const struct source *source, size_t start, size_t end) {
    unsigned char traps = 0;
    const char *after = source->bytes + end;
    size_t gap = strspn(after, " \t");
    /* People set a real comment off by two spaces, and put one after the #. */
    if (after[gap] == '#' && (gap == 1 || !strchr(" \r\n", after[gap + 1])))
        traps |= TRAP_COMMENT;
    if (after[gap] == ',')
        traps |= TRAP_COMMA;
    for (const char *at = source->bytes + start; at < after; at++) {
        if (*at != '\n')
            continue;
        at += strspn(at, " \t\r\n");
        if (at < after && strncmp(at, "- ", 2) == 0)
            traps |= TRAP_FOLDED_ITEM;
    }
    return traps;
}

void traps_warn(const struct node *text, struct complaints *complaints) {
    struct excerpt read = excerpt_of(text->text);
    if (text->traps & TRAP_COMMENT) {
        caution_at(complaints, text->at, "` #` starts a comment, so this text is only `%s`",
                   read.text);
        suggest(complaints, "put the text in quotes to keep the rest; for a comment, write two "
                            "spaces before the # and one after it");
    }
    if (text->traps & TRAP_FOLDED_ITEM) {
        caution_at(complaints, text->at, "the next line is part of this text: `%s`", read.text);
        suggest(complaints, "line its dash up with the one before, if it is an item of its own");
    }
    if (text->traps & TRAP_ANCHOR) {
        caution_at(complaints, text->at, "`&` starts an anchor, so this text is only `%s`",
                   read.text);
        suggest(complaints, "put the text in quotes to keep its first word");
    }
}

void traps_suggest_for_text(const char *text, struct complaints *complaints) {
    const char *colon = strchr(text, ':');
    if (strstr(text, wide_colon) || strstr(text, wide_comma))
        suggest(complaints, "YAML needs the ASCII `: ` and `,`, not the full-width ones");
    else if (strstr(text, "\u00a0") || strstr(text, "\u3000"))
        suggest(complaints, "this has a no-break or full-width space; type a plain one");
    else if (strstr(text, "\u201c") || strstr(text, "\u2018") || strstr(text, "\u2013"))
        suggest(complaints, "YAML needs straight quotes and plain dashes, not typographic ones");
    else if (strstr(text, "\u200b") || strstr(text, "\ufeff"))
        suggest(complaints, "this has an invisible character; type it again");
    else if (colon && colon[1] && colon[1] != ' ')
        suggest(complaints, "put a space after the colon");
    else if (text[0] == '-' && text[1] && text[1] != ' ')
        suggest(complaints, "put a space after the dash");
}

/* The line that holds `offset`, as far as it fits. Returns the place of `offset` in it. */
static size_t copy_line(const struct source *source, size_t offset, char *line, size_t size) {
    size_t start = offset;
    while (start && offset - start < size / 2 && !strchr("\r\n", source->bytes[start - 1]))
        start--;
    size_t length = strcspn(source->bytes + start, "\r\n");
    snprintf(line, size, "%.*s", (int)(length < size ? length : size), source->bytes + start);
    return offset - start;
}

static const char *advice_for(const char *line, size_t column, const char *problem) {
    if (line[column] == '\t' || strstr(problem, "tab"))
        return "indent with spaces: YAML does not allow tabs there";
    if (strncmp(line, "```", 3) == 0)
        return "remove the Markdown fence from around the scenario";
    if (strstr(problem, "escape") || strstr(problem, "hexdecimal"))
        return "between double quotes a backslash starts an escape; use single quotes";
    if (strstr(problem, "end of stream") || strstr(problem, "document indicator"))
        return "a quote is not closed";
    if (strstr(problem, "expected ','") && strstr(line, "${"))
        return "between brackets or braces, put a value that has ${name} in quotes";
    if (strstr(problem, "expected ','"))
        return "close the bracket or brace, or put a text that has any of , : ? [ ] { } in quotes";
    if (strstr(problem, "mapping values") && strcspn(line, ":") == column)
        return "line this key up with the others of its step or mapping";
    if (strstr(problem, "mapping values"))
        return "put a text that has `: ` in quotes; for a verb with options, write "
               "{verb: value, option: value}";
    if (strstr(problem, "cannot start any token") || strstr(problem, "alphabetic or numeric") ||
        strstr(problem, "expected comment") || strstr(problem, "not allowed in this context") ||
        strstr(problem, "tag"))
        return "put a text that starts with any of - ? * & ! | > % @ ` in quotes";
    if (strstr(problem, "expected ':'"))
        return "a key needs a colon and a space after it";
    return "check the indentation here and above, and put a text that starts with a quote or a "
           "bracket in quotes as a whole";
}

static void suggest_for_stray_text(const char *line, struct complaints *complaints) {
    const char *start = line + strspn(line, " \t");
    if (strstr(line, wide_colon) || strstr(line, "\u00a0") || strstr(line, "\u3000"))
        traps_suggest_for_text(line, complaints);
    else if (strncmp(start, "//", 2) == 0 || strncmp(start, "/*", 2) == 0)
        suggest(complaints, "a comment starts with #");
}

/* A line that is no key and value runs on into the next, where the error then shows. */
void traps_suggest_for_syntax(const struct source *source, size_t offset, const char *problem,
                              struct complaints *complaints) {
    char line[400] = "";
    char above[sizeof line] = "";
    size_t column = copy_line(source, offset, line, sizeof line);
    size_t end_above = offset - column;
    while (end_above && strchr("\r\n", source->bytes[end_above - 1]))
        end_above--;
    copy_line(source, end_above, above, sizeof above);
    suggest_for_stray_text(line, complaints);
    if (!strstr(above, ": "))
        suggest_for_stray_text(above, complaints);
    suggest(complaints, "%s", advice_for(line, column, problem));
}
