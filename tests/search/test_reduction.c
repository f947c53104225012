/* The reduced search against two that share none of its reasoning, on seeded random scenarios. */
#include <stdlib.h>

#include "seam/random.h"
#include "searching.h"
#include "util/memory.h"

/* ---- Scenarios, dense in the operations that can block ---- */

static const char *const anywhere[] = {
    "{add: x, into: v}, {log: add $v}",
    "{read: x, into: v}, {log: x $v}",
    "{read: y, into: v}, {if: $v == 0, then: [{write: x, value: 7}]}",
    "{write: y, value: 1}",
    "{hold: m, do: [{add: y, into: v}, {log: y $v}]}",
    "{hold: m, do: [{hold: n, do: [log: mn]}]}",
    "{hold: n, do: [{hold: m, do: [log: nm]}]}",
    "{hold: m, do: [block: 1s]}, {log: held $now}",
    "{block: 1s}",
    "{resolve: p, value: 1}",
    "{cancel: p}",
    "{result: p, within: 1s}",
    "{result: p, within: 0}",
    "{set: e}",
    "{clear: e}",
    "{choose: [[log: left], [{write: y, value: 2}]]}",
    "{submit: [{add: x, into: v}, {log: late $v}], loop: main}",
};

static const char *const in_tasks[] = {
    "{sleep: 0}, {log: yielded}",
    "{sleep: 1s}",
    "{wait_for: p, within: 1s}",
    "{wait_for: e, within: 1s}",
    "{timeout: 1s, do: [{get: q}]}",
    "{timeout: 1s, do: [{put: q, value: 1}]}",
    "{timeout: 1s, do: [{hold: l, do: [sleep: 1s, log: locked]}]}",
    "{spawn: [log: spawned]}",
};

static void write_steps(FILE *out, uint64_t *seed, bool in_task, unsigned most) {
    for (uint64_t count = 1 + random_below(seed, most); count; count--) {
        const char *step = in_task && random_below(seed, 2)
                               ? in_tasks[random_below(seed, COUNT_OF(in_tasks))]
                               : anywhere[random_below(seed, COUNT_OF(anywhere))];
        fprintf(out, "{try: [%s], catch: {error: [log: $error], cancelled: [log: cut]}}%s", step,
                count > 1 ? ", " : "");
    }
}

/* Main and `others` more threads, with up to `steps` each. To be freed. */
static char *scenario_text(uint64_t seed, unsigned others, unsigned steps) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool has_loop = random_below(&seed, 2);
    fprintf(out,
            "loops: [%s]\nvars: {x: 0, y: 0}\nmutexes: [m, n]\nfutures: {p: shared}\nlocks: [l]\n"
            "events: [e]\nqueues: {q: 1}\nworkers: 1\ncoroutines:\n  main: [",
            has_loop ? "sub" : "");
    for (unsigned i = 0; i < others; i++) {
        bool on_loop = has_loop && i == 0;
        const char *verb = random_below(&seed, 4) ? "thread" : "executor";
        fprintf(out, "{as: t%u, %s: [", i, on_loop ? "loop: sub, submit" : verb);
        write_steps(out, &seed, on_loop, steps);
        fputs("]}, ", out);
    }
    write_steps(out, &seed, true, steps);
    fputs(random_below(&seed, 4) ? "]\n" : ", {cancel: t0}]\n", out);
    fclose(out);
    return text;
}

/* ---- A search that branches everywhere, and skips only states that it has seen ---- */

enum {
    MAX_PATH = 512,
    MAX_THINGS = 256
};

/* What a thread has seen fixes its state, and it sees all that was done to each object it uses. */
struct naive {
    struct chooser chooser;
    struct id_table states, things;
    uint64_t histories[MAX_THINGS];
    uint64_t state;
    struct {
        uint32_t taken, count;
    } path[MAX_PATH];
    size_t length, at;
    bool seen_before;
};

static uint64_t observe(struct naive *naive, sl_id thing, uint64_t fact) {
    uint32_t known = naive->things.count;
    uint32_t number = id_table_add(&naive->things, thing);
    if (number >= MAX_THINGS)
        abort();
    uint64_t before = number > known ? 0 : naive->histories[number];
    naive->histories[number] = hash_word(before + thing, fact);
    naive->state += naive->histories[number] - before;
    return naive->histories[number];
}

static uint32_t branch(struct naive *naive, uint32_t count, uint64_t state) {
    if (naive->at < naive->length)
        return naive->path[naive->at++].taken;
    uint32_t known = naive->states.count;
    naive->seen_before = naive->seen_before || id_table_add(&naive->states, state) <= known;
    if (!naive->seen_before) {
        if (naive->length == MAX_PATH)
            abort();
        naive->path[naive->length].taken = 0;
        naive->path[naive->length].count = count;
        naive->at = ++naive->length;
    }
    return 0;
}

static struct sim_thread *pick_naively(struct chooser *chooser, const struct simulator *sim) {
    struct naive *naive = CONTAINER_OF(chooser, struct naive, chooser);
    uint64_t state = naive->state + (uint64_t)sim->now;
    struct sim_thread *thread =
        sim->enabled[sim->enabled_count > 1 ? branch(naive, sim->enabled_count, state) : 0];
    uint64_t own = observe(naive, ~thread->base.id, (uint64_t)sim->now);
    observe(naive, ~thread->base.id, observe(naive, thread->object->id, own));
    return thread;
}

static bool answer_naively(struct chooser *chooser, const struct simulator *sim,
                           const struct choice *choice, int64_t *answer) {
    struct naive *naive = CONTAINER_OF(chooser, struct naive, chooser);
    *answer = branch(naive, (uint32_t)choice->high + 1, ~(naive->state + (uint64_t)sim->now));
    observe(naive, ~sim->current->base.id, (uint64_t)*answer);
    return true;
}

static struct haul search_naively(struct rig *rig, uint64_t max_runs) {
    struct naive naive = {.chooser = {.pick_thread = pick_naively,
                                      .pick_value = answer_naively,
                                      .sees_every_step = true}};
    struct haul haul = {0};
    do {
        id_table_clear(&naive.things);
        naive.state = naive.at = naive.seen_before = 0;
        rig_run(rig, &naive.chooser);
        haul_add(&haul, rig);
        while (naive.length &&
               ++naive.path[naive.length - 1].taken == naive.path[naive.length - 1].count)
            naive.length--;
    } while (naive.length && haul.runs < max_runs);
    haul.gaps = naive.length ? GAP_BIT(GAP_UNFINISHED) : 0;
    id_table_free(&naive.states);
    id_table_free(&naive.things);
    return haul;
}

/* ---- The comparisons ---- */

struct trial_plan {
    uint64_t first_seed;
    unsigned others, steps;
    bool naive;
    struct explore_options options;
};

/* SUBLOOP_REDUCTION_SCALE=100 tries a hundred times as many scenarios. */
static unsigned scaled(unsigned count) {
    const char *scale = getenv("SUBLOOP_REDUCTION_SCALE");
    return count * (scale ? (unsigned)strtoul(scale, NULL, 10) : 1);
}

/* Returns false if the scenario is too large to tell. The reduced search runs only schedules that
 * the other does too, so equal counts mean equal sets. */
static bool compare(const char *text, const struct trial_plan *plan) {
    enum {
        MAX_RUNS = 2000
    };
    struct rig *rig = rig_new(text);
    struct explore_options everything = plan->options;
    everything.unreduced = true;
    struct haul all =
        plan->naive ? search_naively(rig, MAX_RUNS) : rig_explore(rig, everything, MAX_RUNS);
    bool finished = !(all.gaps & GAP_BIT(GAP_UNFINISHED));
    if (finished) {
        struct haul reduced = rig_explore(rig, plan->options, MAX_RUNS);
        if (reduced.outcomes.count != all.outcomes.count ||
            reduced.traces.count != all.traces.count || reduced.gaps & ~all.gaps)
            fail_test_at(formatted("%u outcomes of %u, %u traces of %u, gaps %x:\n%s",
                                   reduced.outcomes.count, all.outcomes.count, reduced.traces.count,
                                   all.traces.count, reduced.gaps, text),
                         __FILE__, __LINE__);
        haul_free(&reduced);
    }
    haul_free(&all);
    rig_free(rig);
    return finished;
}

static void compare_many(unsigned count, struct trial_plan plan) {
    unsigned compared = 0;
    for (unsigned i = 0; i < scaled(count); i++) {
        char *text = scenario_text(plan.first_seed + i, plan.others, plan.steps);
        compared += compare(text, &plan);
        free(text);
    }
    assert_in_range(compared, scaled(count) / 3, scaled(count));
}

static void matches_every_order_of_two_threads(void **state) {
    (void)state;
    compare_many(60, (struct trial_plan){.first_seed = 1000000, .others = 1, .steps = 1});
}

static void matches_every_state_of_two_threads(void **state) {
    (void)state;
    compare_many(200, (struct trial_plan){2000000, .others = 1, .steps = 4, .naive = true});
}

static void matches_every_state_of_three_threads(void **state) {
    (void)state;
    compare_many(80, (struct trial_plan){3000000, .others = 2, .steps = 2, .naive = true});
}

static void matches_every_order_within_a_bound(void **state) {
    (void)state;
    for (unsigned bound = 0; bound <= 2; bound++) {
        struct explore_options options = {.bounds_preemptions = true, .max_preemptions = bound};
        compare_many(30, (struct trial_plan){4000000, 1, 4, .options = options});
        compare_many(20, (struct trial_plan){5000000, 2, 2, .options = options});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_every_order_of_two_threads),
        cmocka_unit_test(matches_every_state_of_two_threads),
        cmocka_unit_test(matches_every_state_of_three_threads),
        cmocka_unit_test(matches_every_order_within_a_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
