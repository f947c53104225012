#include "campaign/worker.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "campaign/telling.h"

#define TICK_US 20000

/* Set only in a child, for its signal handlers. */
static struct {
    struct runner *runner;
    int socket;
    bool counts;
} worker;

/* Not _exit, in which ThreadSanitizer sleeps for a second. */
static __attribute__((noreturn)) void end_process(int status) {
    for (;;)
        syscall(SYS_exit_group, status);
}

static __attribute__((noreturn)) void leave(void) {
    const struct campaign_hooks *hooks = worker.runner->options->hooks;
    if (worker.counts && hooks->worker_ends)
        hooks->worker_ends(worker.runner->subject);
    /* Users' exit handlers belong to the parent. Ours, such as gcov's, should run. */
    if (!worker.runner->options->untrusted)
        exit(EXIT_SUCCESS);
    fflush(stdout);
    end_process(EXIT_SUCCESS);
}

static __attribute__((noreturn)) void die(const struct death *death) {
    struct runner *runner = worker.runner;
    frames_send(&runner->frames, worker.socket);
    runner->frames.socket = worker.socket;
    runner->frames.unbuffered = true;
    runner_dies(runner, death);
    if (runner->telling)
        runner_tell_death(runner, death);
    leave();
}

/* Whether there is a run to blame, which is then this caller's to report. */
static bool begin_dying(void) {
    if (!worker.runner || worker.runner->pulse->activity != IN_A_RUN)
        return false;
    worker.runner->pulse->activity = DYING;
    return true;
}

void campaign_worker_dies(enum finding kind, uint64_t detail, const char *words) {
    if (begin_dying())
        die(&(struct death){.kind = kind, .detail = detail, .words = words});
}

static void on_fatal_signal(int number, siginfo_t *info, void *machine_context) {
    static char words[16384];
    struct runner *runner = worker.runner;
    bool hung = number == WATCHDOG_SIGNAL && runner->pulse->barked && info->si_pid == getppid();
    if (!begin_dying()) {
        /* A run that ended just in time is let off. */
        runner->pulse->barked = false;
        if (!hung) {
            signal(number, SIG_DFL);
            raise(number);
        }
        return;
    }
    struct death death = {.kind = hung ? FINDING_LIVELOCK : FINDING_CRASH,
                          .detail = (uint64_t)number,
                          .words = words,
                          .hung = hung};
    snprintf(words, sizeof words, "%s", hung ? WATCHDOG_WORDS : strsignal(number));
    const struct campaign_hooks *hooks = runner->options->hooks;
    if (hooks->describe_signal) {
        struct fatal_signal fatal = {number, info, machine_context, hung};
        death.detail = hooks->describe_signal(runner->subject, &fatal, words, sizeof words);
    }
    /* Where a spinning run is caught is chance. */
    if (hung)
        death.detail = 0;
    die(&death);
}

static void on_exit_call(int status, void *unused) {
    static char words[64];
    (void)unused;
    snprintf(words, sizeof words, "the run called exit(%d)", status);
    campaign_worker_dies(FINDING_CRASH, (uint64_t)status, words);
}

/* The timer counts only this process's own computing, so it never cuts a system call short. */
static void on_tick(int number) {
    (void)number;
    worker.runner->pulse->steps = worker.runner->trial.sim->steps;
}

static void catch_deaths(void) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
    /* Room for a report to be written. It costs nothing until it is touched. */
    static char stack[1 << 20];
    sigset_t caught;
    sigemptyset(&caught);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        sigaction(fatal[i], &action, NULL);
        sigaddset(&caught, fatal[i]);
    }
    sigaction(SIGVTALRM,
              &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_ONSTACK | SA_RESTART},
              NULL);
    sigaddset(&caught, SIGVTALRM);
    sigprocmask(SIG_UNBLOCK, &caught, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, TICK_US}, {0, TICK_US}}, NULL);
    on_exit(on_exit_call, NULL);
}

static void silence_output(void) {
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0)
        return;
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
}

void worker_main(struct runner *runner, const struct child_plan *plan, int socket, pid_t parent) {
    /* However the parent ends, no worker outlives it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        end_process(EXIT_FAILURE);
    /* Ctrl-C reaches the whole group, and the parent still wants this batch. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_DFL);

    worker.runner = runner;
    worker.socket = socket;
    worker.counts = plan->counts;
    if (!plan->counts)
        silence_output();
    if (runner->options->untrusted)
        catch_deaths();
    if (runner->options->hooks->worker_begins)
        runner->options->hooks->worker_begins(runner->subject);

    plan->body(runner, socket, plan->arg);
    frames_send(&runner->frames, socket);
    leave();
}
