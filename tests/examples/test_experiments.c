/* The two founding experiments, as C programs and as scenarios, on both backends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "seam/compiler.h"
#include "support/backends.h"

struct experiment {
    const char *program, *scenario;
    /* Each line has its time in whole seconds. A thread's lines stand together. */
    const char *log;
};

static const struct experiment one_loop = {
    "examples/one_loop",
    "scenarios/timeouts/seed-one-loop.yaml",
    "0 main waiting task 0 start\n"
    "0 main waiting task 1 start\n"
    "0 main long calc start\n"
    "3 main long calc end\n"
    "3 main waiting task 2 start\n"
    "3 main waiting task 0 timeout\n"
    "3 main waiting task 1 timeout\n"
    "4 main waiting task 2 end\n",
};

static const struct experiment sub_loop = {
    "examples/sub_loop",
    "scenarios/timeouts/seed-sub-loop.yaml",
    "0 main long calc start\n"
    "8 main long calc end\n"
    "0 sub waiting task 0 start\n"
    "0 sub waiting task 1 start\n"
    "0 sub waiting task 2 start\n"
    "3 sub waiting task 0 end\n"
    "3 sub waiting task 1 end\n"
    "3 sub waiting task 2 end\n",
};

/* The lines of one thread, as in struct experiment. Simulated times must be exact. */
static const char *log_of(const char *output, const char *thread, bool exact) {
    const char *log = "";
    char *rest = formatted("%s", output);
    for (char *line; (line = strsep(&rest, "\n"));) {
        char name[8], text[64];
        double time = strtod(line, &line);
        if (sscanf(line, "s %7s %63[^\n]", name, text) == 2 && strcmp(name, thread) == 0)
            log = formatted("%s%g %s %s\n", log, exact ? time : (int)time, name, text);
    }
    return log;
}

static const char *whole_log(struct ran ran, bool exact) {
    return formatted("%s%s", log_of(ran.out, "main", exact), log_of(ran.out, "sub", exact));
}

static struct ran run_program(const struct experiment *experiment, const char *scale) {
    return RUN_PROGRAM(built_path(experiment->program), scale ? "--threads" : NULL, scale);
}

static struct ran run_scenario(const struct experiment *experiment, const char *scale) {
    return RUN_SUBLOOP("run", experiment->scenario, "--out", scratch_folder(),
                       scale ? "--threads" : NULL, "--time-scale", scale);
}

/* The experiments are about time, so a machine that stalls does change their logs. It then gets a
 * slower clock, up to one on which a stall would have to last for seconds. */
static void check_experiment(const struct experiment *experiment,
                             struct ran (*run)(const struct experiment *, const char *scale)) {
    struct ran ran = run(experiment, NULL);
    assert_exit(ran, 0);
    assert_string_equal(whole_log(ran, true), experiment->log);

    const char *scales[] = {"0.03", "0.1", "0.3", "1", "5"};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        ran = run(experiment, scales[i]);
        if (ran.status == 0 && strcmp(whole_log(ran, false), experiment->log) == 0)
            break;
    }
    assert_exit(ran, 0);
    assert_string_equal(whole_log(ran, false), experiment->log);
}

OUTSIDE_A_RUN(on_one_loop_two_tasks_time_out_in_c) {
    check_experiment(&one_loop, run_program);
}

OUTSIDE_A_RUN(on_one_loop_two_tasks_time_out_in_the_scenario) {
    check_experiment(&one_loop, run_scenario);
}

OUTSIDE_A_RUN(on_a_sub_loop_all_end_in_time_in_c) {
    check_experiment(&sub_loop, run_program);
}

OUTSIDE_A_RUN(on_a_sub_loop_all_end_in_time_in_the_scenario) {
    check_experiment(&sub_loop, run_scenario);
}

OUTSIDE_A_RUN(a_program_explains_its_usage) {
    const char *mistakes[][3] = {
        {"--help"}, {"--threads", "fast"}, {"--threads", "0"}, {"--threads", "1", "more"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        struct ran ran = RUN_PROGRAM(built_path(one_loop.program), mistakes[i][0], mistakes[i][1],
                                     mistakes[i][2]);
        assert_exit(ran, 2);
        assert_contains(ran.err, "[--threads [TIME_SCALE]]");
    }
}

int main(void) {
    return run_listed_tests("experiments");
}
