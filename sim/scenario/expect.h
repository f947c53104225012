/* A scenario's `expect`, and the judging of runs by it. */
#ifndef SUBLOOP_SCENARIO_EXPECT_H
#define SUBLOOP_SCENARIO_EXPECT_H

#include "scenario/compiler.h"
#include "scenario/run.h"

enum part_kind {
    PART_STATE,
    PART_LOG,
    PART_LOGGED,
    PART_AT,
    PART_VAR,
    PART_END
};

struct state_pattern {
    bool ended;
    bool is_bare; /* any value, or any error */
    int status;
    int64_t value;
};

/* One thing that a match asks of a run. */
struct part {
    enum part_kind kind;
    struct position at;
    const struct symbol *name; /* of a future, thread or variable; or a line */
    const char *written;       /* the state or the end */
    bool is_task;              /* the state is that of NAME.task */
    int64_t number;            /* a time or a value */
    size_t count;
    union {
        const struct symbol **lines;
        const struct state_pattern *patterns; /* the bare ones last */
    };
    const struct part *next;
};

enum rule_kind {
    RULE_ALWAYS,
    RULE_NEVER,
    RULE_SOMETIMES
};

struct rule {
    enum rule_kind kind;
    struct position at;
    const struct part *parts;
    uint32_t counter; /* of the runs that met a `sometimes` */
    bool was_matched; /* by the run that was judged last */
};

/* Where a text that `expect` speaks of turned up in the latest run. */
struct watch {
    uint32_t line; /* the latest, from 1 */
    struct binding *binding;
};

struct expectation {
    struct rule *rules;
    size_t rule_count;
    struct watch *watches;
    uint32_t watch_count;
    /* How late a time may be, beyond a share of itself; or -1 if times are exact. */
    sl_duration lateness;
    bool reads_times, reads_vars;
    bool latest_passed;
    uint64_t latest_summary;
};

extern const char *const expect_keys[];
extern const char *const match_keys[];

/* Also sets what `subject` expects of all runs together. `node` is optional. */
void compile_expect(struct compiler *compiler, const struct node *node,
                    struct expectation *expectation, struct subject *subject);

/* Counts each `sometimes` that the run met. Returns the first rule that it broke, from 1, or 0. */
unsigned expectation_judge(struct expectation *expectation, const struct run *run, int halted,
                           uint64_t outcome);
/* These speak of the run that was judged last, if it broke a rule. */
bool part_holds(const struct expectation *expectation, const struct run *run, int halted,
                const struct part *part);

bool line_is_like(const struct expectation *expectation, const struct log_line *line,
                  const struct symbol *expected);

static inline bool rule_is_broken(const struct rule *rule) {
    return rule->kind != RULE_SOMETIMES && rule->was_matched == (rule->kind == RULE_NEVER);
}

void expectation_explain(const struct expectation *expectation, const struct run *run, int halted,
                         FILE *out);
size_t expectation_explain_unmet(const struct expectation *expectation, const char *file,
                                 const uint64_t *counters, FILE *out);

#endif
