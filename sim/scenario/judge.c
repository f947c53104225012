/* Whether a run matches the rules of `expect`. */
#include "scenario/expect.h"
#include "scenario/outcome.h"
#include "seam/random.h"
#include "util/text.h"

enum {
    SHARE_OF_TIME = 20 /* on real threads a time may be off by one part in this many */
};

static bool time_is_like(const struct expectation *expectation, sl_time actual, sl_time expected) {
    if (expectation->lateness < 0)
        return actual == expected;
    sl_duration share = expected / SHARE_OF_TIME;
    return actual >= expected - share && actual - expected - share <= expectation->lateness;
}

/* Reads a time as $now writes it, and moves past it. */
static bool take_time(const char **text, sl_time *out) {
    size_t length = strspn(*text, "0123456789.");
    if (!length || (*text)[length] != 's' || duration_parse(*text, length, out))
        return false;
    *text += length + 1;
    return true;
}

/* On real threads the $now in a line is never exact. */
static bool text_is_like(const struct expectation *expectation, const char *actual,
                         const char *expected) {
    while (*actual && *expected) {
        const char *actual_rest = actual;
        const char *expected_rest = expected;
        sl_time actual_time = 0;
        sl_time expected_time = 0;
        if (take_time(&actual_rest, &actual_time) && take_time(&expected_rest, &expected_time)) {
            if (!time_is_like(expectation, actual_time, expected_time))
                return false;
            actual = actual_rest;
            expected = expected_rest;
        } else if (*actual++ != *expected++) {
            return false;
        }
    }
    return *actual == *expected;
}

bool line_is_like(const struct expectation *expectation, const struct log_line *line,
                  const struct symbol *expected) {
    return line->text == expected ||
           (expectation->lateness >= 0 && line->tells_time &&
            text_is_like(expectation, line->text->bytes, expected->bytes));
}

static bool is_on_time(const struct expectation *expectation, const struct log_line *line,
                       const struct part *part) {
    return part->kind != PART_AT || time_is_like(expectation, line->time, part->number);
}

static bool was_logged(const struct expectation *expectation, const struct run *run,
                       const struct part *part) {
    for (const struct log_line *line = line_at(run, expectation->watches[part->name->watch].line);
         line; line = line_at(run, line->same_text))
        if (is_on_time(expectation, line, part))
            return true;
    for (size_t i = 0; run->lines && expectation->lateness >= 0 && i < run->line_count; i++)
        if (line_is_like(expectation, &run->lines[i], part->name) &&
            is_on_time(expectation, &run->lines[i], part))
            return true;
    return false;
}

static bool log_matches(const struct expectation *expectation, const struct run *run,
                        const struct part *part) {
    const struct lane *lane = outcome_log(run, part->name);
    if (!lane || lane->count != part->count)
        return !lane && !part->count;
    const struct symbol **expected = part->lines;
    for (const struct log_line *line = line_at(run, lane->first); line;
         line = line_at(run, line->next))
        if (!line_is_like(expectation, line, *expected++))
            return false;
    return true;
}

static bool is_failure(int status) {
    return status != SL_OK && status != SL_ECANCELED;
}

static bool fate_matches(const struct fate *fate, const struct state_pattern *pattern) {
    if (fate->ended != pattern->ended)
        return false;
    if (pattern->is_bare)
        return pattern->status == SL_OK ? fate->status == SL_OK : is_failure(fate->status);
    return fate->status == pattern->status && fate->value == pattern->value;
}

/* Pairs each pattern off with a future of its own. The bare ones pick last. */
static bool each_has_its_pattern(struct binding *latest, const struct part *part) {
    size_t count = 0;
    for (struct binding *each = latest; each; each = each->same_name) {
        each->is_matched = !each->fates[part->is_task].was_made;
        count += !each->is_matched;
    }
    for (size_t i = 0; count == part->count && i < count; i++) {
        struct binding *each = latest;
        while (each &&
               (each->is_matched || !fate_matches(&each->fates[part->is_task], &part->patterns[i])))
            each = each->same_name;
        if (!each)
            return false;
        each->is_matched = true;
    }
    return count == part->count;
}

/* A single state stands for every future of that name. */
static bool state_matches(struct binding *latest, const struct part *part) {
    if (part->count > 1)
        return each_has_its_pattern(latest, part);
    bool was_made = false;
    for (const struct binding *each = latest; each; each = each->same_name) {
        const struct fate *fate = &each->fates[part->is_task];
        if (fate->was_made && !fate_matches(fate, part->patterns))
            return false;
        was_made |= fate->was_made;
    }
    return was_made;
}

bool part_holds(const struct expectation *expectation, const struct run *run, int halted,
                const struct part *part) {
    switch (part->kind) {
    case PART_STATE:
        return state_matches(expectation->watches[part->name->watch].binding, part);
    case PART_LOG:
        return log_matches(expectation, run, part);
    case PART_VAR:
        return run->objects[part->name->var].last_value == part->number;
    case PART_END:
        return halted == part->number;
    default:
        return was_logged(expectation, run, part);
    }
}

static bool rule_matches(const struct expectation *expectation, const struct run *run, int halted,
                         const struct rule *rule) {
    for (const struct part *part = rule->parts; part; part = part->next)
        if (!part_holds(expectation, run, halted, part))
            return false;
    return true;
}

/* Texts that `expect` does not speak of all go to the watch at 0, which nobody reads. */
static void fill_watches(struct expectation *expectation, const struct run *run) {
    memset(expectation->watches, 0, (expectation->watch_count + 1) * sizeof(struct watch));
    for (uint32_t i = 0; i < run->line_count; i++) {
        struct watch *watch = &expectation->watches[run->lines[i].text->watch];
        run->lines[i].same_text = watch->line;
        watch->line = i + 1;
    }
    for (struct binding *binding = run->newest_binding; binding; binding = binding->older) {
        struct watch *watch = &expectation->watches[binding->name->watch];
        binding->same_name = watch->binding;
        watch->binding = binding;
    }
}

/* A hash of all that rules can speak of. */
static uint64_t summary_of(const struct expectation *expectation, const struct run *run,
                           uint64_t outcome) {
    uint64_t summary = outcome;
    for (size_t i = 0; expectation->reads_times && i < run->line_count; i++)
        if (run->lines[i].text->watch)
            summary += mix64(run->lines[i].text->hash + (uint64_t)run->lines[i].time);
    for (size_t i = 0; expectation->reads_vars && i < run->code->objects.count; i++)
        summary = hash_word(summary, (uint64_t)run->objects[i].last_value);
    return summary;
}

/* Most runs end just as the one before, and then its verdict stands. A failing run is always judged
 * in full, which leaves what its explanation needs. */
unsigned expectation_judge(struct expectation *expectation, const struct run *run, int halted,
                           uint64_t outcome) {
    uint64_t summary = summary_of(expectation, run, outcome);
    bool is_known = expectation->latest_passed && summary == expectation->latest_summary &&
                    expectation->lateness < 0;
    unsigned first_broken = 0;
    if (!is_known && expectation->watch_count)
        fill_watches(expectation, run);
    for (unsigned i = 0; i < expectation->rule_count; i++) {
        struct rule *rule = &expectation->rules[i];
        if (!is_known)
            rule->was_matched = rule_matches(expectation, run, halted, rule);
        if (rule->kind == RULE_SOMETIMES)
            run->counters[rule->counter] += rule->was_matched;
        else if (!first_broken && rule_is_broken(rule))
            first_broken = i + 1;
    }
    expectation->latest_summary = summary;
    expectation->latest_passed = !first_broken && expectation->lateness < 0;
    return first_broken;
}
