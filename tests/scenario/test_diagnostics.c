/* Each fault in a file gets its position, its cause and, where one is known, the cure. */
#include <string.h>

#include "playing.h"

#define STEPS "coroutines:\n  main:\n    - "

struct fault {
    const char *text, *position, *cause, *suggestion;
};

static void check_each(const struct fault *faults, size_t count, char *(*said_of)(const char *)) {
    for (const struct fault *fault = faults; fault < faults + count; fault++)
        assert_contains_in_order(said_of(fault->text), formatted("s.yaml:%s: ", fault->position),
                                 fault->cause, fault->suggestion);
}

static void bad_yaml_is_explained(void **state) {
    (void)state;
    static const struct fault faults[] = {
        {"", "1:1", "empty", "`coroutines: {main: []}`"},
        {"# only a comment\n---\n", "1:1", "empty", NULL},
        {STEPS "log: a: b", "3:13", "invalid YAML", "in quotes"},
        {"coroutines:\n\tmain: []", "2:1", "invalid YAML", "tabs"},
        {STEPS "timeout: 1s\n        do: [log: a]", "4:11", "invalid YAML", "line this key up"},
        {STEPS "timeout: 1s\n    do: []", "4:5", "invalid YAML", "indentation"},
        {STEPS "log: \"open\n    - log: b\n", "3:12", "invalid YAML", "not closed"},
        {STEPS "log: \"C:\\dir\"", "3:15", "invalid YAML", "single quotes"},
        {STEPS "{sleep: ${n}ms}", "3:16", "invalid YAML", "${name} in quotes"},
        {STEPS "wait: [a\n", "3:13", "invalid YAML", "close the bracket"},
        {STEPS "log: @home", "3:12", "invalid YAML", "starts with"},
        {"about: a\nloops\ncoroutines: {}", "2:1", "invalid YAML", "needs a colon"},
        {"about: a\nloops:\u00a0[a]\ncoroutines: {}", "2:1", "invalid YAML", "no-break"},
        {"loops:\u00a0[a]\r\ncoroutines: {}", "2:11", "invalid YAML", "no-break"},
        {"// note\n{\"coroutines\": {}}", "2:14", "invalid YAML", "starts with #"},
        {"```yaml\n" MAIN(""), "1:1", "invalid YAML", "Markdown"},
        {STEPS "log: 中文 caf\xe9 au lait", "3:19", "not text in UTF-8", "save the file"},
        {STEPS "log: \"a\\0\"", "3:12", "NUL", NULL},
        {STEPS "log: *bold*", "3:17", "invalid YAML", "in quotes"},
        {STEPS "log: *name", "3:12", "alias", "in quotes"},
        {"coroutines: &all {main: *all}", "1:25", "alias", NULL},
        {STEPS "log: !important news", "3:12", "tag", "in quotes"},
        {STEPS "log: a\n      log: b", "4:7", "`log` is repeated", "own dash"},
        {STEPS "{[a]: b}", "3:8", "a key cannot", NULL},
        {STEPS "{<<: 1}", "3:12", "merges a mapping", NULL},
        {MAIN("") "---\n" MAIN(""), "4:1", "second YAML document", NULL},
    };
    check_each(faults, COUNT_OF(faults), errors_of);
}

static void bad_declarations_are_explained(void **state) {
    (void)state;
    static const struct fault faults[] = {
        {"- log: a", "1:1", "not a list", NULL},
        {"coroutines：", "1:1", "not a text", "full-width"},
        {"format: 2\nnovelty: 1", "1:9", "format 2", "newer release"},
        {"format: one", "1:9", "whole number", NULL},
        {"coroutine: {main: []}", "1:1", "unknown key", "`coroutines`?"},
        {MAIN("") "threads: 2", "3:1", "unknown key", "the keys there are format, about"},
        {"coroutines: {start: []}", "1:13", "`main`", NULL},
        {"coroutines:\n  main:\n", "2:3", "has no steps", NULL},
        {MAIN("") "loops: sub", "3:8", "must be a list", "[ and ]"},
        {MAIN("") "loops: [main]", "3:9", "always exists", NULL},
        {MAIN("") "loops: [shared]", "3:9", "cannot be a loop", NULL},
        {MAIN("") "loops: [a, a]", "3:12", "declared already", NULL},
        {MAIN("") "locks: [a]\nqueues: {a: 1}", "4:10", "already, as a lock", NULL},
        {MAIN("") "locks: ['']", "3:9", "cannot be empty", NULL},
        {MAIN("") "loops: [' a']", "3:9", "with a space", NULL},
        {MAIN("") "locks: [a$]", "3:9", "cannot have $", NULL},
        {MAIN("") "queues: [q]", "3:9", "must be a mapping", NULL},
        {MAIN("") "queues: {q: -1}", "3:13", "at least 0", NULL},
        {MAIN("") "workers: 0", "3:10", "at least 1", NULL},
        {MAIN("") "jitter: 1ms..2ms", "3:9", "range is not allowed", NULL},
        {MAIN("") "jitter: forever", "3:9", "cannot be forever", NULL},
        {MAIN("") "futures: {f: shard}", "3:14", "no loop", "`shared`?"},
        {MAIN("") "futures: {main: shared}", "3:11", "may not share", NULL},
        {MAIN("") "futures: {self: shared}", "3:11", "running task", NULL},
        {MAIN("") "futures: {a.task: shared}", "3:11", "cannot end in .task", NULL},
    };
    check_each(faults, COUNT_OF(faults), errors_of);
}

static void bad_steps_are_explained(void **state) {
    (void)state;
    static const struct fault faults[] = {
        {STEPS "slep: 1s", "3:7", "no verb", "`sleep`?"},
        {STEPS "{loop: main, Sumbit: []}", "3:7", "no verb", "`submit`?"},
        {STEPS "do: []", "3:7", "no verb", "`do` is an option"},
        {STEPS "log:hello", "3:7", "not the text", "space after the colon"},
        {STEPS "[log: a]", "3:7", "not a list", NULL},
        {STEPS "run: [log: one, two]", "3:23", "not the text `two`", "comma"},
        {STEPS "{log: one, two}", "3:18", "no option `two`", "comma"},
        {STEPS "{log: a, sleep: 1}", "3:16", "two verbs", "own"},
        {STEPS "{wait_for: [], timeout: 1}", "3:22", "two verbs", "`within`"},
        {STEPS "{run: [], lop: main}", "3:17", "no option", "`loop`?"},
        {STEPS "{sleep: 1, as: x}", "3:18", "no option", "takes none"},
        {STEPS "submit: []", "3:7", "needs the option `loop`", NULL},

        {STEPS "let: {}", "3:12", "needs a local", NULL},
        {STEPS "race: []", "3:13", "at least one", NULL},
        {STEPS "wait:", "3:7", "needs a list", NULL},
        {STEPS "log: {a: b}", "3:12", "not a mapping", "in quotes"},
        {STEPS "protect: {log: a}", "3:16", "must be a list", "dash"},
        {STEPS "run: wroker\n  worker: []", "3:12", "coroutine", "`worker`?"},
        {STEPS "run: $f", "3:12", "coroutine", "cannot have a local"},
        {STEPS "{run: [], loop: net}", "3:23", "a loop", "under `loops`"},
        {STEPS "stop: main", "3:13", "not a sub-loop", NULL},
        {STEPS "hold: q\n      do: []\nqueues: {q: 0}", "3:13", "is a queue, not a lock", NULL},
        {STEPS "{spawn: [], as: job}\n    - await: jbo", "4:14", "a future", "`job`?"},
        {STEPS "{spawn: [], as: job}\n    - await: job*", "4:14", "wildcard", NULL},
        {STEPS "{spawn: [], as: job}\n    - await: job.task", "4:14", "a future", "`expect`"},
        {STEPS "{spawn: [], as: job}\n    - resolve: job", "4:16", "not a declared future", NULL},
        {STEPS "{await: e, into: x}\nevents: [e]", "3:15", "no value", NULL},
        {STEPS "{wait: [], until: any}", "3:25", "`first`", NULL},
        {STEPS "{reject: f, error: cancelled}\nfutures: {f: main}", "3:26", "use `cancel`", NULL},
        {STEPS "raise: not found", "3:14", "one word", NULL},
        {STEPS "{thread: [{if: 1, then: [sleep: 1]}], as: t}", "3:32", "needs a task", NULL},
        {STEPS "{executor: f, as: t}\n  f: [{hold: l, do: []}]\nlocks: [l]", "4:8", "needs a task",
         NULL},
    };
    check_each(faults, COUNT_OF(faults), errors_of);
}

#define WITH_N STEPS "let: {count: 1}\n    - "

static void bad_values_are_explained(void **state) {
    (void)state;
    static const struct fault faults[] = {
        {WITH_N "log: $cuont", "4:12", "nothing sets", "`count`?"},
        {WITH_N "log: $v\nvars: {v: 0}", "4:12", "nothing sets", "{read: v, into: v}"},
        {WITH_N "assert: count == 1", "4:15", "fixed word", "`$count`"},
        {WITH_N "assert: v\nvars: {v: 0}", "4:15", "whole number", "read the variable"},
        {WITH_N "assert: $count==1", "4:15", "a space on both sides", NULL},
        {WITH_N "assert: $count+1 == 2", "4:15", "a space on both sides", NULL},
        {WITH_N "assert: $count = 1", "4:15", "joined only by", NULL},
        {WITH_N "assert: 0 < $count < 2", "4:15", "at most one comparison", NULL},
        {WITH_N "return: $count +", "4:15", "a term on both sides", NULL},
        {WITH_N "return: $count + one", "4:15", "only numbers and durations", NULL},
        {WITH_N "return: 9223372036854775808", "4:15", "overflows", NULL},
        {WITH_N "return: 9223372036854775807 + 1", "4:15", "overflows", NULL},
        {WITH_N "return: 1.5", "4:15", "whole number", NULL},
        {WITH_N "sleep:", "4:13", "a value is missing", NULL},
        {WITH_N "sleep: 1,5s", "4:14", "units", "with a point"},
        {WITH_N "sleep: 8\u00a0s", "4:14", "units", "no-break"},
        {WITH_N "sleep: ${count}sec", "4:14", "units", NULL},
        {WITH_N "sleep: -1s", "4:14", "negative", NULL},
        {WITH_N "sleep: 1s..forever", "4:14", "cannot end in forever", NULL},
        {WITH_N "sleep: 1s..soon", "4:14", "a range is two", NULL},
        {WITH_N "{for: i, in: 1...3, do: []}", "4:20", "two dots", NULL},
        {WITH_N "let: {x: 1..3}", "4:16", "`choose`", NULL},
        {WITH_N "let: {now: 1}", "4:13", "cannot be set", NULL},
        {WITH_N "{run: [], into: $count}", "4:23", "cannot be a local",
         "only where a local is used"},
    };
    check_each(faults, COUNT_OF(faults), errors_of);
}

#define EXPECT MAIN("log: hello") "expect: "

static void bad_expectations_are_explained(void **state) {
    (void)state;
    static const struct fault faults[] = {
        {EXPECT "{allways: {}}", "3:10", "unknown key", "`always`?"},
        {EXPECT "{always: {state: {}}}", "3:19", "unknown key", "`states`?"},
        {EXPECT "{always: }", "3:18", "empty", NULL},
        {EXPECT "{never: {logged: []}}", "3:17", "must be a list", NULL},
        {EXPECT "{never: [states: {mian: ok}]}", "3:27", "a future", "`main`?"},
        {EXPECT "{always: {states: {main: fine}}}", "3:34", "not a state", "`pending`"},
        {EXPECT "{always: {states: {main: ok one}}}", "3:34", "not a state", NULL},
        {EXPECT "{always: {states: {main: error cancelled}}}", "3:34", "not a state", NULL},
        {EXPECT "{always: {log: {net: []}}}", "3:25", "neither a loop", NULL},
        {EXPECT "{always: {vars: {n: 1}}}", "3:26", "a variable", NULL},
        {EXPECT "{always: {end: stuck}}", "3:24", "`deadlock`", NULL},
        {EXPECT "{findings: [dedlock]}", "3:21", "finding", "`deadlock`?"},
        {EXPECT "{outcomes: 0}", "3:20", "at least 1", NULL},
    };
    check_each(faults, COUNT_OF(faults), errors_of);
}

static void silent_traps_are_warned_of(void **state) {
    (void)state;
    static const struct fault traps[] = {
        {STEPS "log: 中文 item #3", "3:12",
         "warning: ` #` starts a comment, so this text is only `中文 item`", NULL},
        {STEPS "if: 1", "3:7", "neither `then`", NULL},
        {STEPS "try: []", "3:7", "neither `catch`", NULL},
        {STEPS "log: item # 3", "3:12", "comment", NULL},
        {STEPS "log: &more to come", "3:12", "anchor", NULL},
        {EXPECT "\n  always:\n    logged:\n      - a\n        - b", "6:9", "`a - b`", "dash"},
        {EXPECT "{never: [logged: [helo]]}", "3:27", "no step logs", "`hello`?"},
        {STEPS "{try: [], catch: {timeot: []}}", "3:25", "nothing raises", "`timeout`?"},
        {STEPS "{spawn: [], as: job1}\n    - wait: [jbo*]", "4:14", "can match no", NULL},
        {STEPS "run: [let: {x: 1}]\n    - log: $x", "4:12", "set neither in `main`",
         "gives none back"},
    };
    check_each(traps, COUNT_OF(traps), warnings_of);
}

static void ordinary_habits_get_no_warning(void **state) {
    (void)state;
    assert_string_equal(
        warnings_of(STEPS "log: a  # a comment\n    - sleep: 1s # another\n    - log: 'b #2'\n"
                          "    - log: c#3\n    - log: &again d\n    - log: *again\n"
                          "    - {for: i, in: 1..2, do: [{spawn: f, as: job$i}]}\n"
                          "    - wait: [j*, job1*]\n    - {try: [], catch: {error: [raise: "
                          "$error], closed: []}}\n"
                          "  f: [run: [log: line $i]]\n  unused: [log: $i]\n"
                          "expect: {always: {logged: [a, line 1], states: {job2: ok}}}\n"),
        "");
}

static void faults_are_listed_in_order_once_each_up_to_a_limit(void **state) {
    (void)state;
    char *said = errors_of(STEPS "spawn: [&bad {sleep: x}]\n    - *bad\n    - sleep: y\n");
    assert_contains_in_order(said, "s.yaml:3:", "s.yaml:5:");
    assert_int_equal(occurrences(said, "error:"), 2);
    const char *many = "coroutines:\n  main:\n";
    for (int i = 0; i < 50; i++)
        many = formatted("%s    - sleep: x\n", many);
    assert_int_equal(occurrences(errors_of(many), "error:"), 20);
}

static void a_users_text_cannot_drive_the_terminal(void **state) {
    (void)state;
    assert_contains(errors_of(STEPS "\"\\e[2J\": 1"), "`\\x1b[2J`");
}

static void a_file_that_cannot_be_read_says_why(void **state) {
    (void)state;
    const char *folder = scratch_folder();
    struct diagnostics diagnostics = {0};
    struct draft draft;
    assert_null(scenario_load(formatted("%s/missing.yaml", folder), &diagnostics));
    assert_null(scenario_load(folder, &diagnostics));
    diagnostics_write(&diagnostics, false, draft_begin(&draft));
    assert_contains_in_order(draft_text(&draft), "missing.yaml: error: cannot read it: No such",
                             "Is a directory");
    diagnostics_clear(&diagnostics);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_yaml_is_explained),
        cmocka_unit_test(bad_declarations_are_explained),
        cmocka_unit_test(bad_steps_are_explained),
        cmocka_unit_test(bad_values_are_explained),
        cmocka_unit_test(bad_expectations_are_explained),
        cmocka_unit_test(silent_traps_are_warned_of),
        cmocka_unit_test(ordinary_habits_get_no_warning),
        cmocka_unit_test(faults_are_listed_in_order_once_each_up_to_a_limit),
        cmocka_unit_test(a_users_text_cannot_drive_the_terminal),
        cmocka_unit_test(a_file_that_cannot_be_read_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
