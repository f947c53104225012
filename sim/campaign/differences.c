/* Outcomes side by side: what they share is said once, so that what differs stands out. */
#include <stdlib.h>
#include <string.h>

#include "campaign/summary.h"
#include "util/memory.h"
#include "util/text.h"

#define MAX_LINES_SHOWN 12
#define MAX_LABEL_WIDTH 24

enum section {
    END,
    STATES,
    LOG,
    SECTIONS
};

/* One thing that an outcome says: how it ended, a state, or a thread's log. */
struct fact {
    enum section section;
    char *name;
    json_t *first; /* its value in the first outcome, or NULL */
    size_t seen;   /* in how many outcomes */
    bool varies;
    size_t head, tail, shortest; /* lines that all the logs start and end with; the fewest lines */
};

struct facts {
    struct fact *items;
    size_t count, capacity;
    json_t *indexes[SECTIONS];
    int width;
};

static json_t *section_of(json_t *outcome, enum section section) {
    return section == END ? outcome : json_object_get(outcome, section == LOG ? "log" : "states");
}

static json_t *parse(const struct outcome *outcome) {
    return must_have(json_loads(outcome->json, JSON_ALLOW_NUL, NULL));
}

static size_t label_width(const struct fact *fact) {
    return strlen(fact->name) + (fact->section == LOG ? strlen("log of ") : 0);
}

static struct fact *find_fact(struct facts *facts, enum section section, const char *name,
                              json_t *value) {
    json_t *index = json_object_get(facts->indexes[section], name);
    if (index)
        return &facts->items[json_integer_value(index)];
    json_object_set_new(facts->indexes[section], name, json_integer((json_int_t)facts->count));
    facts->items =
        must_grow(facts->items, &facts->capacity, facts->count + 1, sizeof *facts->items);
    struct fact *fact = &facts->items[facts->count++];
    size_t lines = json_array_size(value);
    *fact =
        (struct fact){section, must_copy(name), json_incref(value), 0, false, lines, lines, lines};
    if (label_width(fact) > (size_t)facts->width && label_width(fact) <= MAX_LABEL_WIDTH)
        facts->width = (int)label_width(fact);
    return fact;
}

static void compare(struct fact *fact, json_t *value) {
    size_t lines = json_array_size(value);
    size_t first_lines = json_array_size(fact->first);
    size_t head = 0;
    size_t tail = 0;
    fact->seen++;
    fact->varies |= !json_equal(fact->first, value);
    while (head < fact->head &&
           json_equal(json_array_get(fact->first, head), json_array_get(value, head)))
        head++;
    while (tail < fact->tail && tail < lines &&
           json_equal(json_array_get(fact->first, first_lines - 1 - tail),
                      json_array_get(value, lines - 1 - tail)))
        tail++;
    fact->head = head;
    fact->tail = tail;
    fact->shortest = lines < fact->shortest ? lines : fact->shortest;
}

static void learn(struct facts *facts, json_t *outcome) {
    const char *name;
    json_t *value;
    compare(find_fact(facts, END, "end", json_object_get(outcome, "end")),
            json_object_get(outcome, "end"));
    for (enum section section = STATES; section < SECTIONS; section++) {
        json_t *values = section_of(outcome, section);
        json_object_foreach (values, name, value)
            compare(find_fact(facts, section, name, value), value);
    }
}

static void settle(struct fact *fact, size_t outcome_count) {
    if (fact->seen < outcome_count) {
        fact->varies = true;
        fact->shortest = 0;
    }
    if (fact->head > fact->shortest)
        fact->head = fact->shortest;
    if (fact->tail > fact->shortest - fact->head)
        fact->tail = fact->shortest - fact->head;
}

static void write_string(const json_t *value, FILE *out) {
    text_write_safely(out, json_is_string(value) ? json_string_value(value) : "?");
}

static void write_lines(const json_t *lines, size_t from, size_t to, FILE *out) {
    for (size_t i = from; i < to && i < from + MAX_LINES_SHOWN; i++) {
        fputs(i == from ? "\"" : ", \"", out);
        write_string(json_array_get(lines, i), out);
        fputc('"', out);
    }
    if (to - from > MAX_LINES_SHOWN)
        fprintf(out, " and %s", count_text(to - from - MAX_LINES_SHOWN, "more line").text);
}

static void write_label(const struct facts *facts, const struct fact *fact, FILE *out) {
    size_t width = label_width(fact);
    fputs(fact->section == LOG ? "    log of " : "    ", out);
    text_write_safely(out, fact->name);
    fprintf(out, "%*s", (width < (size_t)facts->width ? facts->width - (int)width : 0) + 2, "");
}

static void write_shared(const struct facts *facts, const struct fact *fact, FILE *out) {
    size_t lines = json_array_size(fact->first);
    if (fact->varies && !fact->head && !fact->tail)
        return;
    write_label(facts, fact, out);
    if (fact->section != LOG) {
        write_string(fact->first, out);
    } else if (!fact->varies) {
        write_lines(fact->first, 0, lines, out);
    } else {
        write_lines(fact->first, 0, fact->head, out);
        fprintf(out, "%s...%s", fact->head ? ", " : "", fact->tail ? ", " : "");
        write_lines(fact->first, lines - fact->tail, lines, out);
    }
    fputc('\n', out);
}

static void write_own(const struct facts *facts, const struct fact *fact, json_t *outcome,
                      FILE *out) {
    json_t *value = json_object_get(section_of(outcome, fact->section), fact->name);
    size_t lines = json_array_size(value);
    write_label(facts, fact, out);
    if (fact->section != LOG && value) {
        write_string(value, out);
    } else if (fact->section != LOG) {
        fputs("(never made)", out);
    } else if (lines == fact->head + fact->tail) {
        fputs(lines ? "(nothing more)" : "(nothing)", out);
    } else {
        fputs(fact->head ? "..., " : "", out);
        write_lines(value, fact->head, lines - fact->tail, out);
        fputs(fact->tail ? ", ..." : "", out);
    }
    fputc('\n', out);
}

static void write_saved(const struct outcome *outcome, FILE *out) {
    if (outcome->saved) {
        fputs(", saved as ", out);
        text_write_safely(out, outcome->saved);
    }
}

static void write_outcome(const struct facts *facts, const struct outcome *outcome, size_t number,
                          FILE *out) {
    json_t *json = parse(outcome);
    fprintf(out, "  Outcome %zu, first in run %s", number, count_text(outcome->run, NULL).text);
    write_saved(outcome, out);
    fputs(":\n", out);
    for (size_t i = 0; i < facts->count; i++)
        if (facts->items[i].varies)
            write_own(facts, &facts->items[i], json, out);
    json_decref(json);
}

void summary_write_outcomes(const struct campaign_result *result, size_t limit, FILE *out) {
    size_t count = result->outcome_count;
    struct facts facts = {0};
    if (!count)
        return;
    for (enum section section = 0; section < SECTIONS; section++)
        facts.indexes[section] = must_have(json_object());
    for (size_t i = 0; i < count; i++) {
        json_t *json = parse(&result->outcomes[i]);
        learn(&facts, json);
        json_decref(json);
    }

    fputs(count == 1 ? "  Outcome" : "  In every outcome", out);
    if (count == 1)
        write_saved(&result->outcomes[0], out);
    fputs(":\n", out);
    for (size_t i = 0; i < facts.count; i++) {
        settle(&facts.items[i], count);
        write_shared(&facts, &facts.items[i], out);
    }
    for (size_t i = 0; count > 1 && i < count && i < limit; i++)
        write_outcome(&facts, &result->outcomes[i], i + 1, out);
    if (count > limit)
        fprintf(out, "  And %s, which --verbose shows.\n",
                count_text(count - limit, "more outcome").text);

    for (size_t i = 0; i < facts.count; i++) {
        free(facts.items[i].name);
        json_decref(facts.items[i].first);
    }
    for (enum section section = 0; section < SECTIONS; section++)
        json_decref(facts.indexes[section]);
    free(facts.items);
}
