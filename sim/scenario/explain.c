/* Says how runs fell short of `expect`. */
#include <inttypes.h>
#include <stdlib.h>

#include "scenario/expect.h"
#include "scenario/outcome.h"
#include "util/text.h"

enum {
    LINES_AROUND = 20,  /* of two logs, before and after they first differ */
    WIDEST_COLUMN = 48, /* a longer line does not widen it */
    TIMES_SHOWN = 8
};

/* Near enough for lining up: the scripts from U+3000 on are mostly twice as wide. */
static int columns_of(const char *text) {
    int columns = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        columns += ((*at & 0xc0) != 0x80) + (*at >= 0xe3);
    return columns;
}

static int width_to_fit(int width, const char *text) {
    int columns = columns_of(text);
    return columns > width && columns <= WIDEST_COLUMN ? columns : width;
}

static void write_in_column(FILE *out, const char *text, int width) {
    int missing = width - columns_of(text);
    text_write_safely(out, text);
    fprintf(out, "%*s  ", missing > 0 ? missing : 0, "");
}

static void write_position(FILE *out, const char *file, struct position at) {
    text_write_safely(out, file);
    fprintf(out, ":%u:%u: ", at.line, at.column);
}

static void write_quoted(FILE *out, const char *text) {
    fputc('`', out);
    text_write_safely(out, text);
    fputc('`', out);
}

/* What the part asks for, as a clause. */
static void write_part(FILE *out, const struct part *part) {
    if (part->kind == PART_END) {
        fprintf(out, "the run ends in %s", outcome_end((int)part->number));
    } else if (part->kind == PART_LOGGED || part->kind == PART_AT) {
        write_quoted(out, part->name->bytes);
        fputs(" is logged", out);
        if (part->kind == PART_AT)
            fprintf(out, " at %s", time_text(part->number).text);
    } else if (part->kind == PART_LOG) {
        text_write_safely(out, part->name->bytes);
        fputs(part->count ? " logs just " : " logs nothing", out);
        for (size_t i = 0; i < part->count; i++) {
            fputs(i ? ", " : "", out);
            write_quoted(out, part->lines[i]->bytes);
        }
    } else {
        text_write_safely(out, part->name->bytes);
        fprintf(out, "%s ends as ", part->is_task ? TASK_SUFFIX : "");
        if (part->kind == PART_VAR)
            fprintf(out, "%" PRId64, part->number);
        else
            text_write_safely(out, part->written);
    }
}

static void write_match(FILE *out, const struct rule *rule) {
    for (const struct part *part = rule->parts; part; part = part->next) {
        fputs("    ", out);
        write_part(out, part);
        fputc('\n', out);
    }
}

static void write_logs_side_by_side(FILE *out, const struct expectation *expectation,
                                    const struct run *run, const struct part *part) {
    const struct lane *lane = outcome_log(run, part->name);
    const struct log_line *first = lane ? line_at(run, lane->first) : NULL;
    size_t agreeing = 0;
    for (const struct log_line *line = first;
         line && agreeing < part->count && line_is_like(expectation, line, part->lines[agreeing]);
         line = line_at(run, line->next))
        agreeing++;
    int width = width_to_fit(0, "(no more)");
    for (size_t i = 0; i < part->count; i++)
        width = width_to_fit(width, part->lines[i]->bytes);
    fputs("the log of ", out);
    text_write_safely(out, part->name->bytes);
    fprintf(out, " differs from line %zu on\n    %-*s  actual\n", agreeing + 1, width, "expected");
    size_t i = 0;
    const struct log_line *line = first;
    for (; (line || i < part->count) && i <= agreeing + LINES_AROUND; i++) {
        bool is_same = line && i < part->count && line_is_like(expectation, line, part->lines[i]);
        if (i + LINES_AROUND >= agreeing) {
            fputs(is_same ? "    " : "  ! ", out);
            write_in_column(out, i < part->count ? part->lines[i]->bytes : "(no more)", width);
            text_write_safely(out, line ? line->text->bytes : "(no more)");
            fputc('\n', out);
        }
        line = line ? line_at(run, line->next) : NULL;
    }
    fputs(line || i < part->count ? "    ...\n" : "", out);
}

static void write_actual_times(FILE *out, const struct expectation *expectation,
                               const struct run *run, const struct part *part) {
    struct spelling spelling = {.word = part->name->bytes};
    size_t shown = 0;
    for (size_t i = 0; i < run->line_count && shown < TIMES_SHOWN; i++) {
        if (line_is_like(expectation, &run->lines[i], part->name))
            fprintf(out, "%s%s", shown++ ? ", " : "it is logged at ",
                    time_text(run->lines[i].time).text);
        spelling_consider(&spelling, run->lines[i].text->bytes);
    }
    if (!shown)
        fputs(spelling.closest ? "it is not logged; the nearest line is " : "it is not logged",
              out);
    if (!shown && spelling.closest)
        write_quoted(out, spelling.closest);
}

static void write_actual_state(FILE *out, const json_t *states, const struct part *part) {
    char *name = must_format("%s%s", part->name->bytes, part->is_task ? TASK_SUFFIX : "");
    const char *state = json_string_value(json_object_get(states, name));
    text_write_safely(out, name);
    fputs(state ? " ends as " : " is never made", out);
    text_write_safely(out, state ? state : "");
    free(name);
}

static void write_failed_part(FILE *out, const struct expectation *expectation,
                              const struct run *run, int halted, const json_t *states,
                              const struct part *part) {
    write_position(out, run->code->file, part->at);
    fputs("`always` does not hold", out);
    if (part->kind == PART_LOG) {
        fputs(": ", out);
        write_logs_side_by_side(out, expectation, run, part);
        return;
    }
    fputs("\n    expected  ", out);
    write_part(out, part);
    fputs("\n    actual    ", out);
    if (part->kind == PART_STATE) {
        write_actual_state(out, states, part);
    } else if (part->kind == PART_VAR || part->kind == PART_END) {
        struct part actual = *part;
        actual.number = part->kind == PART_END ? halted : run->objects[part->name->var].last_value;
        write_part(out, &actual);
    } else {
        write_actual_times(out, expectation, run, part);
    }
    fputc('\n', out);
}

void expectation_explain(const struct expectation *expectation, const struct run *run, int halted,
                         FILE *out) {
    json_t *states = outcome_states(run);
    for (size_t i = 0; i < expectation->rule_count; i++) {
        const struct rule *rule = &expectation->rules[i];
        if (!rule_is_broken(rule))
            continue;
        if (rule->kind == RULE_NEVER) {
            write_position(out, run->code->file, rule->at);
            fputs("expected `never`, but in the actual run\n", out);
            write_match(out, rule);
            continue;
        }
        for (const struct part *part = rule->parts; part; part = part->next)
            if (!part_holds(expectation, run, halted, part))
                write_failed_part(out, expectation, run, halted, states, part);
    }
    json_decref(states);
}

size_t expectation_explain_unmet(const struct expectation *expectation, const char *file,
                                 const uint64_t *counters, FILE *out) {
    size_t unmet = 0;
    for (size_t i = 0; i < expectation->rule_count; i++) {
        const struct rule *rule = &expectation->rules[i];
        if (rule->kind != RULE_SOMETIMES || counters[rule->counter])
            continue;
        unmet++;
        write_position(out, file, rule->at);
        fputs("expected `sometimes`, but there was no run in which\n", out);
        write_match(out, rule);
    }
    return unmet;
}
