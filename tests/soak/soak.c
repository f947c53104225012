/* Cross-loop operations on real threads, with cancels and stops, each accounted for.
 * Usage: soak OPERATIONS [CORES [SPINNING_THREADS [SEED]]]. CORES of 0 is all. */
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "seam/random.h"
#include "soak/round.h"

enum {
    MOST_CLIENTS = 128,
    OPERATIONS_A_CLIENT = 500,
    FEWEST_ROUNDS = 60,
    ROUND_SECONDS = 300 /* only a lost wake-up should meet this */
};

static uint64_t argument(int argc, char **argv, int at) {
    char *end = NULL;
    if (at >= argc)
        return 0;
    uint64_t number = strtoull(argv[at], &end, 10);
    require(end != argv[at] && !*end, "each argument is a number");
    return number;
}

static void keep_to_cores(uint64_t count) {
    cpu_set_t cores;
    require(sched_getaffinity(0, sizeof cores, &cores) == 0, "the cores can be listed");
    for (size_t core = CPU_SETSIZE; count && (uint64_t)CPU_COUNT(&cores) > count;)
        CPU_CLR(--core, &cores);
    require(sched_setaffinity(0, sizeof cores, &cores) == 0, "the cores can be set");
}

static void *spin(void *arg) {
    for (volatile bool for_ever = true; for_ever;)
        continue;
    return arg;
}

static void start_spinning(uint64_t count) {
    for (pthread_t thread; count; count--)
        require(pthread_create(&thread, NULL, spin, NULL) == 0 && pthread_detach(thread) == 0,
                "a thread can be started");
}

static void hung(int signal_number) {
    static const char words[] = "soak: a round hangs\n";
    (void)signal_number;
    _exit(write(STDERR_FILENO, words, sizeof words - 1) > 0 ? 1 : 2);
}

static void plan_round(uint64_t *random, uint64_t most_operations) {
    static const unsigned stop_one_in[] = {0, 300, 5000};
    the_round.seed = random_next(random);
    the_round.clients = MOST_CLIENTS >> random_below(random, 8);
    the_round.stop_one_in = stop_one_in[random_below(random, 3)];
    the_round.ends_abruptly = random_below(random, 4) == 0;
    the_round.has_guest = random_below(random, 2);
    uint64_t operations = (uint64_t)the_round.clients * HOMES * OPERATIONS_A_CLIENT;
    the_round.ledger.capacity = operations < most_operations ? operations : most_operations;
}

static void print_totals(const struct totals *totals, uint64_t rounds) {
    printf("%" PRIu64 " operations in %" PRIu64 " runs, with %" PRIu64 " loops stopped\n"
           "  results: %" PRIu64 " received, %" PRIu64 " destroyed unread\n"
           "  errors: %" PRIu64 " received, %" PRIu64 " given to the handler\n"
           "  %" PRIu64 " cancelled or timed out, %" PRIu64 " refused, %" PRIu64 " destructors\n"
           "  %" PRIu64 " not accounted for\n",
           totals->operations, rounds, totals->stops, totals->results, totals->results_dropped,
           totals->errors, totals->errors_unhandled, totals->cancelled, totals->refused,
           totals->destructors, totals->faults);
}

int main(int argc, char **argv) {
    static struct ticket tickets[MOST_CLIENTS * HOMES * OPERATIONS_A_CLIENT];
    uint64_t operations = argument(argc, argv, 1);
    uint64_t random = argument(argc, argv, 4);
    struct totals totals = {0};
    uint64_t rounds = 0;
    require(operations >= 10000, "the first argument asks for 10000 operations or more");
    keep_to_cores(argument(argc, argv, 2));
    start_spinning(argument(argc, argv, 3));
    signal(SIGALRM, hung);
    the_round.ledger.tickets = tickets;
    the_round.quiet_descriptor = eventfd(0, EFD_CLOEXEC);
    for (; totals.operations < operations && !totals.faults; rounds++) {
        alarm(ROUND_SECONDS);
        plan_round(&random, operations / FEWEST_ROUNDS);
        run_round(&totals);
    }
    print_totals(&totals, rounds);
    for (size_t i = 0; i < OPERATIONS && !totals.faults; i++)
        require(totals.by_operation[i], "every kind of operation was made");
    return totals.faults != 0;
}
