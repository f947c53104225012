/* The simulated network under the explorer: the reduction loses no outcome, and each fault that a
 * test allows is tried. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subloop/simnet.h>

#include "net/peers.h"
#include "search/explorer.h"
#include "virtual/simulator.h"

enum {
    MOST_OUTCOMES = 32
};

/* The outcome of a run: what its main loop saw. */
static char notes[48];

static void note(const char *word) {
    snprintf(notes + strlen(notes), sizeof notes - strlen(notes), "%s,", word);
}

static int note_read(void *socket, sl_value *out) {
    (void)out;
    char text[8] = "";
    size_t count;
    int status = sl_socket_read(socket, text, sizeof text - 1, &count);
    note(status != SL_OK ? sl_error_name(status) : text);
    return SL_OK;
}

struct outcomes {
    char found[MOST_OUTCOMES][sizeof notes];
    size_t count;
};

static int compare(const void *one, const void *other) {
    return strcmp(one, other);
}

static const char *explore(sl_task_fn main_task, bool unreduced, size_t *runs) {
    struct outcomes outcomes = {0};
    struct simulator *sim = simulator_new();
    struct explorer *explorer = explorer_new(&(struct explore_options){.unreduced = unreduced});
    *runs = 0;
    for (struct chooser *chooser; (chooser = explorer_next(explorer)); ++*runs) {
        memset(notes, 0, sizeof notes);
        CHECK_OK(simulator_run(sim, &(struct program){.main = main_task}, chooser, NULL).status);
        memcpy(outcomes.found[outcomes.count], notes, sizeof notes);
        if (!bsearch(notes, outcomes.found, outcomes.count, sizeof outcomes.found[0], compare))
            qsort(outcomes.found, ++outcomes.count, sizeof outcomes.found[0], compare);
        assert_true(outcomes.count < MOST_OUTCOMES);
    }
    assert_int_equal(explorer_gaps(explorer), 0);
    explorer_free(explorer);
    simulator_free(sim);

    const char *all = "";
    for (size_t i = 0; i < outcomes.count; i++)
        all = formatted("%s%s%s", all, i ? " " : "", outcomes.found[i]);
    return all;
}

static void check_outcomes(sl_task_fn main_task, const char *expected) {
    size_t reduced, unreduced;
    CHECK_TEXT(explore(main_task, true, &unreduced), expected);
    CHECK_TEXT(explore(main_task, false, &reduced), expected);
    CHECK(reduced <= unreduced);
    printf("%zu runs, or %zu without reduction\n", reduced, unreduced);
}

/* Both loops wake at one instant, so that only what follows is a race. */
static void meet(void) {
    CHECK_OK(sl_sleep(SL_SECONDS(1) - sl_now()));
}

static void on_other_loop(sl_task_fn fn, void *arg) {
    sl_loop *loop;
    CHECK_OK(sl_loop_start("other", &loop));
    CHECK_OK(sl_submit(loop, fn, arg, NULL, NULL));
    meet();
}

static int part(struct pair *pair) {
    CHECK_OK(sl_sleep(SL_SECONDS(10)));
    sl_socket_close(pair->client);
    return SL_OK;
}

static int write_twice(void *socket, sl_value *out) {
    (void)out;
    meet();
    send_text(socket, "a");
    send_text(socket, "b");
    CHECK_OK(sl_sleep(SL_SECONDS(1)));
    sl_socket_close(socket);
    return SL_OK;
}

static int read_against_writes(void *arg, sl_value *out) {
    (void)arg;
    struct pair pair = pair_new();
    CHECK_OK(sl_socket_detach(pair.server));
    on_other_loop(write_twice, pair.server);
    sl_timeout timeout;
    sl_timeout_enter(&timeout, 0);
    CHECK_OK(sl_timeout_exit(&timeout, note_read(pair.client, out)));
    return part(&pair);
}

OUTSIDE_A_RUN(a_read_and_its_timeout_race_two_writes) {
    check_outcomes(read_against_writes, "a, ab, cancelled,");
}

static int close_at_once(void *socket, sl_value *out) {
    (void)out;
    meet();
    sl_socket_close(socket);
    return SL_OK;
}

static int write_against_close(void *arg, sl_value *out) {
    (void)arg;
    struct pair pair = pair_new();
    CHECK_OK(sl_socket_detach(pair.server));
    on_other_loop(close_at_once, pair.server);
    for (size_t i = 0; i < 2; i++)
        note(sl_error_name(sl_socket_write(pair.client, "x", 1, NULL)));
    note_read(pair.client, out);
    return part(&pair);
}

OUTSIDE_A_RUN(writes_race_a_close) {
    check_outcomes(write_against_close, "ok,broken_pipe,, ok,ok,reset, ok,reset,reset,");
}

static int connect_against_close(void *arg, sl_value *out) {
    (void)arg;
    sl_socket *listener = listener_at("127.0.0.1");
    uint16_t port = port_of(listener);
    CHECK_OK(sl_socket_detach(listener));
    on_other_loop(close_at_once, listener);
    struct pair pair = {0};
    note(sl_error_name(sl_tcp_connect("127.0.0.1", port, &pair.client)));
    if (pair.client)
        note_read(pair.client, out);
    return part(&pair);
}

OUTSIDE_A_RUN(a_connect_races_the_close_of_its_listener) {
    check_outcomes(connect_against_close, "ok,reset, refused,");
}

static int cut_off(void *arg, sl_value *out) {
    (void)arg, (void)out;
    meet();
    return sl_simnet_partition("far", NULL);
}

static int write_against_partition(void *arg, sl_value *out) {
    (void)arg;
    CHECK_OK(sl_simnet_add_host("far", "10.0.0.1"));
    struct pair pair = pair_at("10.0.0.1");
    on_other_loop(cut_off, NULL);
    send_text(pair.server, "a");
    send_text(pair.server, "b");
    sl_socket_close(pair.server);
    CHECK_OK(sl_wait_for_task(note_read, pair.client, NULL, SL_SECONDS(1), out));
    return part(&pair);
}

OUTSIDE_A_RUN(writes_race_a_partition) {
    check_outcomes(write_against_partition, "a, ab, cancelled,");
}

static int meet_every_fault(void *arg, sl_value *out) {
    (void)arg;
    CHECK_OK(sl_simnet_add_host("far", "10.0.0.1"));
    CHECK_OK(sl_simnet_set("far", &(sl_simnet_conditions){.faults = SL_SIMNET_ALL_FAULTS}));
    sl_socket *listener = listener_at("10.0.0.1");
    struct pair pair = {0};
    sl_timeout timeout;
    sl_timeout_enter(&timeout, SL_SECONDS(1));
    int status = sl_tcp_connect("far", port_of(listener), &pair.client);
    if (status == SL_OK)
        status = sl_tcp_accept(listener, &pair.server);
    if (status == SL_OK)
        status = sl_socket_write(pair.server, "abc", 3, NULL);
    if (status == SL_OK)
        note_read(pair.client, out);
    else
        note(sl_error_name(status));
    CHECK_OK(sl_timeout_exit(&timeout, SL_OK));
    pair_close(&pair);
    sl_socket_close(listener);
    return SL_OK;
}

OUTSIDE_A_RUN(every_fault_that_is_allowed_is_tried) {
    check_outcomes(meet_every_fault, "a, ab, abc, cancelled, no_host, refused, reset,");
}

int main(void) {
    return run_listed_tests("searching the simulated network");
}
