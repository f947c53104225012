/* Which steps and branches the runs reached. */
#include <inttypes.h>
#include <stdlib.h>

#include "scenario/loaded.h"

struct scenario_coverage scenario_coverage(const struct scenario *scenario) {
    const uint64_t *counters = scenario->subject.counters;
    struct scenario_coverage coverage = {0};
    for (const struct step *step = scenario->code.newest_step; step; step = step->older) {
        coverage.steps += step->is_written;
        coverage.steps_reached += step->is_written && counters[step->counter];
        coverage.branches += step->arm_count;
        for (uint32_t arm = 0; arm < step->arm_count; arm++)
            coverage.branches_reached += counters[step->first_arm + arm] != 0;
    }
    return coverage;
}

/* A record ends at a line break, and a function's name at a comma. */
static void write_field(FILE *out, const char *text, const char *escaped) {
    for (; *text; text++) {
        if (strchr(escaped, *text))
            fprintf(out, "%%%02X", (unsigned char)*text);
        else
            fputc(*text, out);
    }
    fputc('\n', out);
}

static void write_functions(const struct scenario *scenario, FILE *out) {
    const struct code *code = &scenario->code;
    size_t reached = 0;
    for (size_t i = 0; i < code->coroutine_count; i++) {
        fprintf(out, "FN:%u,", code->coroutines[i].at.line);
        write_field(out, code->coroutines[i].name, ",%");
    }
    for (size_t i = 0; i < code->coroutine_count; i++) {
        uint64_t starts = scenario->subject.counters[code->coroutines[i].first->counter];
        reached += starts != 0;
        fprintf(out, "FNDA:%" PRIu64 ",", starts);
        write_field(out, code->coroutines[i].name, ",%");
    }
    fprintf(out, "FNF:%zu\nFNH:%zu\n", code->coroutine_count, reached);
}

static int by_line(const void *left, const void *right) {
    const struct step *a = *(const struct step *const *)left;
    const struct step *b = *(const struct step *const *)right;
    if (a->place.line != b->place.line)
        return a->place.line < b->place.line ? -1 : 1;
    return a->counter < b->counter ? -1 : 1;
}

static void write_branches(const struct scenario *scenario, const struct step **steps, size_t count,
                           FILE *out) {
    unsigned block = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *arms = &scenario->subject.counters[steps[i]->first_arm];
        if (i && steps[i]->place.line != steps[i - 1]->place.line)
            block = 0;
        bool was_reached = false;
        for (uint32_t arm = 0; arm < steps[i]->arm_count; arm++)
            was_reached |= arms[arm] != 0;
        for (uint32_t arm = 0; arm < steps[i]->arm_count; arm++) {
            fprintf(out, "BRDA:%u,%u,%u,", steps[i]->place.line, block, arm);
            if (was_reached)
                fprintf(out, "%" PRIu64 "\n", arms[arm]);
            else
                fputs("-\n", out);
        }
        block++;
    }
    struct scenario_coverage coverage = scenario_coverage(scenario);
    fprintf(out, "BRF:%zu\nBRH:%zu\n", coverage.branches, coverage.branches_reached);
}

struct counted_line {
    unsigned line;
    uint64_t count;
};

static int by_line_and_count(const void *left, const void *right) {
    const struct counted_line *a = left;
    const struct counted_line *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a->count < b->count) - (a->count > b->count);
}

/* A line counts as often as its busiest step. That of a coroutine's name counts its starts. */
static void write_lines(const struct scenario *scenario, FILE *out) {
    const struct code *code = &scenario->code;
    const uint64_t *counters = scenario->subject.counters;
    struct counted_line *lines =
        must_alloc(code->counter_count + code->coroutine_count, sizeof *lines);
    size_t count = 0;
    for (const struct step *step = code->newest_step; step; step = step->older)
        if (step->is_written)
            lines[count++] = (struct counted_line){step->place.line, counters[step->counter]};
    for (size_t i = 0; i < code->coroutine_count; i++)
        lines[count++] = (struct counted_line){code->coroutines[i].at.line,
                                               counters[code->coroutines[i].first->counter]};
    qsort(lines, count, sizeof *lines, by_line_and_count);
    size_t found = 0;
    size_t reached = 0;
    for (size_t i = 0; i < count; i++) {
        if (i && lines[i].line == lines[i - 1].line)
            continue;
        fprintf(out, "DA:%u,%" PRIu64 "\n", lines[i].line, lines[i].count);
        found++;
        reached += lines[i].count != 0;
    }
    fprintf(out, "LF:%zu\nLH:%zu\n", found, reached);
    free(lines);
}

void scenario_write_lcov(const struct scenario *scenario, FILE *out) {
    const struct code *code = &scenario->code;
    char *path = realpath(code->file, NULL);
    fputs("TN:\nSF:", out);
    write_field(out, path ? path : code->file, "\r\n");
    free(path);
    write_functions(scenario, out);

    const struct step **branching = must_alloc(code->counter_count, sizeof *branching);
    size_t count = 0;
    for (const struct step *step = code->newest_step; step; step = step->older)
        if (step->arm_count)
            branching[count++] = step;
    qsort(branching, count, sizeof *branching, by_line);
    write_branches(scenario, branching, count, out);
    free(branching);
    write_lines(scenario, out);
    fputs("end_of_record\n", out);
}
