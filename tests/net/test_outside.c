/* Descriptors, signals and the system's limits. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "net/peers.h"
#include "seam/fiber.h"

static int ends[2];

static void open_ends(void) {
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
}

static void close_ends(void) {
    close(ends[0]);
    close(ends[1]);
}

#define WITH_ENDS .before = open_ends, .after = close_ends

static int poll_first_end(void *arg, sl_value *out) {
    (void)arg;
    struct pollfd wanted = {.fd = ends[0], .events = POLLIN};
    int status = sl_poll(&wanted, 1, SL_FOREVER);
    *out = sl_number(wanted.revents);
    return status;
}

ON_THREADS(many_tasks_may_wait_on_one_descriptor_and_it_is_left_as_it_was, WITH_ENDS) {
    sl_future *tasks[] = {start(poll_first_end, NULL), start(poll_first_end, NULL),
                          start(poll_first_end, NULL)};
    CHECK_OK(sl_sleep(BRIEFLY));
    CHECK_OK(sl_cancel(tasks[2]));
    CHECK_STATUS(finish(tasks[2], NULL), SL_ECANCELED);
    CHECK(write(ends[1], "x", 1) == 1);
    for (size_t i = 0; i < 2; i++) {
        int64_t events;
        CHECK_OK(finish(tasks[i], &events));
        CHECK_EQUAL(events, POLLIN);
    }
    CHECK(!(fcntl(ends[0], F_GETFL) & O_NONBLOCK));
}

static void write_to_second_end(void *arg) {
    (void)arg;
    CHECK(write(ends[1], "x", 1) == 1);
}

ON_THREADS(a_poll_takes_what_the_system_call_takes, WITH_ENDS) {
    int file = open("Makefile", O_RDONLY);
    struct pollfd wanted[] = {{.fd = -1, .events = POLLIN, .revents = POLLIN},
                              {.fd = ends[0], .events = POLLPRI},
                              {.fd = ends[0], .events = POLLIN},
                              {.fd = file, .events = 0}};
    CHECK_STATUS(sl_poll(wanted, 4, 0), SL_ETIMEOUT);
    CHECK_STATUS(sl_poll(NULL, 0, BRIEFLY), SL_ETIMEOUT);
    CHECK_OK(sl_call_later(sl_loop_current(), BRIEFLY, write_to_second_end, NULL, NULL, NULL));
    CHECK_OK(sl_poll(wanted, 4, SL_FOREVER));
    CHECK(!wanted[0].revents && !wanted[1].revents && wanted[2].revents == POLLIN);

    wanted[3].events = POLLIN;
    CHECK_OK(sl_poll(&wanted[3], 1, 0));
    CHECK_EQUAL(wanted[3].revents, POLLIN);
    close(file);
    CHECK_OK(sl_poll(&wanted[3], 1, SL_FOREVER));
    CHECK_EQUAL(wanted[3].revents, POLLNVAL);
}

ON_SIMULATOR(the_simulator_has_no_descriptors_and_no_signals, .seeds = 1) {
    CHECK_STATUS(sl_poll(NULL, 0, SL_FOREVER), SL_EUNSUPPORTED);
    CHECK_OK(sl_stop_on_interrupt());
}

/* ---- Signals ---- */

static void own_handler(int number) {
    (void)number;
}

static bool is_handled_by(int number, void (*handler)(int)) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == handler;
}

static void install_handlers(void) {
    signal(SIGINT, own_handler);
    signal(SIGTERM, own_handler);
}

static void handlers_are_back(void) {
    CHECK(is_handled_by(SIGINT, own_handler) && is_handled_by(SIGTERM, own_handler));
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
}

static int sleep_and_tell(void *name, sl_value *out) {
    (void)out;
    int status = sl_sleep(SL_FOREVER);
    tell("%s:%s", (const char *)name, sl_error_name(status));
    return status;
}

static int ask_for_interrupts(void *arg, sl_value *out) {
    (void)arg, (void)out;
    return sl_stop_on_interrupt();
}

static void be_interrupted_by(int number) {
    static char sub[] = "sub", main_name[] = "main";
    sl_loop *other;
    CHECK_OK(sl_stop_on_interrupt());
    CHECK_OK(sl_stop_on_interrupt());
    CHECK_OK(sl_loop_start("other", &other));
    CHECK_OK(sl_submit(other, sleep_and_tell, sub, NULL, NULL));
    CHECK_STATUS(sl_run_on(other, ask_for_interrupts, NULL, NULL), SL_ESTATE);
    raise(number);
    CHECK_STATUS(sleep_and_tell(main_name, NULL), SL_ECANCELED);
    CHECK(is_handled_by(number, SIG_DFL)); /* so the next one would end the process */
}

ON_THREADS(ctrl_c_shuts_down_in_order, .before = install_handlers, .after = handlers_are_back,
           .story = "main:cancelled sub:cancelled") {
    be_interrupted_by(SIGINT);
}

ON_THREADS(so_does_sigterm, .before = install_handlers, .after = handlers_are_back,
           .story = "main:cancelled sub:cancelled") {
    be_interrupted_by(SIGTERM);
}

ON_THREADS(an_ignored_signal_stays_ignored) {
    signal(SIGINT, SIG_IGN);
    CHECK_OK(sl_stop_on_interrupt());
    raise(SIGINT);
    CHECK_OK(sl_sleep(BRIEFLY));
    CHECK(signal(SIGINT, SIG_DFL) == SIG_IGN);
}

/* ---- Limits ---- */

static int connect_and_accept(void *arg, sl_value *out) {
    (void)arg, (void)out;
    struct pair pair = {0};
    sl_socket *listener;
    int status = sl_tcp_listen("127.0.0.1", 0, &listener);
    if (status == SL_OK)
        status = sl_tcp_connect("127.0.0.1", port_of(listener), &pair.client);
    if (status == SL_OK)
        status = sl_tcp_accept(listener, &pair.server);
    if (status == SL_OK)
        status = sl_poll(NULL, 0, 0);
    pair_close(&pair);
    sl_socket_close(listener);
    return status == SL_ETIMEOUT ? SL_OK : status;
}

OUTSIDE_A_RUN(running_out_of_descriptors_at_any_point_is_an_error) {
    CHECK_OK(sl_run(connect_and_accept, NULL, NULL));
    size_t before = open_descriptors();
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    int status = SL_ENOFILES;
    size_t failures = 0;
    for (rlim_t limit = 3; status == SL_ENOFILES && limit < 100; limit++) {
        CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, usual.rlim_max}) == 0);
        status = sl_run(connect_and_accept, NULL, NULL);
        CHECK(setrlimit(RLIMIT_NOFILE, &usual) == 0);
        CHECK_EQUAL(open_descriptors(), before);
        failures += status != SL_OK;
    }
    CHECK_OK(status);
    CHECK(failures >= 8);
}

ON_THREADS(an_accept_without_a_descriptor_leaves_the_connection_queued) {
    if (sl_seam_sanitize_checks_memory() && !sl_seam_sanitized)
        return; /* Valgrind fakes the limit: it accepts the connection, and then closes it */
    struct pair pair = {0};
    sl_socket *listener = listener_at("127.0.0.1");
    CHECK_OK(sl_tcp_connect("127.0.0.1", port_of(listener), &pair.client));
    send_text(pair.client, "still here");

    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    int lowest_free = dup(STDERR_FILENO);
    close(lowest_free);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free, usual.rlim_max}) == 0);
    int status = sl_tcp_accept(listener, &pair.server);
    CHECK(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK_STATUS(status, SL_ENOFILES);

    if (CHECK_OK(sl_tcp_accept(listener, &pair.server)))
        expect_text(pair.server, "still here");
    pair_close(&pair);
    sl_socket_close(listener);
}

static sl_duration processor_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return SL_SECONDS(time.tv_sec) + time.tv_nsec;
}

/* Events are level-triggered, so a loop that kept watching would spin for the whole sleep. */
ON_THREADS(a_ready_socket_that_nobody_waits_on_costs_nothing, .seeds = 1) {
    struct pair pair = pair_new();
    CHECK_STATUS(read_nothing_within(pair.server, 0), SL_ETIMEOUT);
    send_text(pair.client, "unread");
    CHECK_OK(sl_sleep(BRIEFLY));
    sl_duration before = processor_time();
    sl_time began = sl_now();
    CHECK_OK(sl_sleep(SL_MILLISECONDS(200)));
    CHECK(sl_now() - began >= SL_MILLISECONDS(200));
    CHECK(processor_time() - before < SL_MILLISECONDS(20));
    expect_text(pair.server, "unread");
    pair_close(&pair);
}

int main(void) {
    return run_listed_tests("descriptors and signals");
}
