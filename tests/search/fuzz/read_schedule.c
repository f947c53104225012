/* A libFuzzer target. Its input is read as a schedule, in JSON and as a word. What is accepted must
 * be written and read back unchanged, and be safe to replay. */
#include <stdlib.h>
#include <string.h>

#include "search/replay.h"
#include "util/memory.h"
#include "virtual/simulator.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int choose_things(void *arg, sl_value *out) {
    (void)arg;
    (void)out;
    sl_choose(3);
    sl_fault("fault");
    sl_random();
    return sl_sleep(sl_duration_between(0, SL_SECONDS(1)));
}

static int use_a_sub_loop(void *arg, sl_value *out) {
    sl_loop *sub = NULL;
    int status = sl_loop_start("sub", &sub);
    return status == SL_OK ? sl_run_on(sub, choose_things, arg, out) : status;
}

static void follow(const struct schedule *schedule) {
    static struct simulator *sim;
    if (!sim)
        sim = must_have(simulator_new());
    struct replay *replay = replay_new(schedule);
    for (sl_duration jitter = 0; jitter <= 1; jitter++) {
        struct sim_ending ending =
            simulator_run(sim, &(struct program){.main = use_a_sub_loop}, replay_chooser(replay),
                          &(struct sim_settings){.jitter = jitter});
        if (ending.halted == SL_EHALTED && !replay_misfit(replay))
            abort();
    }
    replay_free(replay);
}

/* Frees `again`. */
static void require_same(json_t *json, struct schedule *again, const char *error) {
    json_t *written = again ? schedule_to_json(again) : NULL;
    if (error || !json_equal(json, written))
        abort();
    json_decref(written);
    schedule_free(again);
}

static void check(struct schedule *schedule, char **error) {
    if (!schedule == !*error)
        abort();
    free(*error);
    if (!schedule)
        return;
    json_t *json = schedule_to_json(schedule);
    char *word = schedule_to_word(schedule);
    struct schedule *again = schedule_from_json(json, error);
    require_same(json, again, *error);
    again = schedule_from_word(word, error);
    require_same(json, again, *error);
    follow(schedule);
    free(word);
    json_decref(json);
    schedule_free(schedule);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *error = NULL;
    char *text = must_have(strndup(size ? (const char *)data : "", size));
    check(schedule_from_word(text, &error), &error);
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    if (json)
        check(schedule_from_json(json, &error), &error);
    json_decref(json);
    free(text);
    return 0;
}
