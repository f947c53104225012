#include "campaign/child.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "campaign/worker.h"
#include "util/memory.h"

/* Writing a report after a crash may meet a lock that the crash left held. */
#define LAST_WORDS_PATIENCE SL_SECONDS(20)
#define DISMISSAL_POLLS (1000 / CHILD_POLL_MS)

static char *cannot_start(int error) {
    return must_format("cannot start a worker process: %s", strerror(error));
}

char *child_start(struct child *child, struct runner *runner, const struct child_plan *plan) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(errno);
    struct pulse *pulse =
        mmap(NULL, sizeof *pulse, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t parent = getpid();
    fflush(NULL); /* or the child would write it all again */
    pid_t pid = pulse == MAP_FAILED ? -1 : fork();
    int error = errno;
    if (pid == 0) {
        close(ends[0]);
        runner->pulse = pulse;
        worker_main(runner, plan, ends[1], parent);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        if (pulse != MAP_FAILED)
            munmap(pulse, sizeof *pulse);
        return cannot_start(error);
    }
    *child =
        (struct child){.pid = pid, .socket = ends[0], .pulse = pulse, .watched_at = coarse_now()};
    return NULL;
}

void child_watch(struct child *child, sl_duration patience) {
    struct pulse *pulse = child->pulse;
    sl_time now = coarse_now();
    sl_duration passed = now - child->watched_at;
    child->watched_at = now;
    if (pulse->activity == BETWEEN_RUNS || pulse->run != child->watched_run ||
        pulse->steps != child->watched_steps) {
        child->watched_run = pulse->run;
        child->watched_steps = pulse->steps;
        child->stalled = 0;
        return;
    }
    /* If the parent was stopped too, as by Ctrl-Z, that time is not the run's fault. */
    sl_duration most = 2 * SL_MILLISECONDS(CHILD_POLL_MS);
    child->stalled += passed < most ? passed : most;

    if (pulse->activity == DYING || pulse->barked) {
        if (child->stalled > LAST_WORDS_PATIENCE) {
            pulse->barked = true;
            kill(child->pid, SIGKILL);
        }
    } else if (child->stalled > patience) {
        child->stalled = 0;
        pulse->barked = true;
        kill(child->pid, WATCHDOG_SIGNAL);
    }
}

int child_reap(struct child *child) {
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->socket);
    munmap(child->pulse, sizeof *child->pulse);
    child->pid = 0;
    return status;
}

void child_dismiss(struct child *child) {
    if (child->pid)
        shutdown(child->socket, SHUT_WR);
}

void child_end(struct child *child) {
    if (child->pid) {
        struct pollfd waiting = {.fd = child->socket, .events = POLLIN};
        for (int polls = 0;;) {
            if (poll(&waiting, 1, CHILD_POLL_MS) > 0) {
                child->received.length = 0;
                if (!frames_receive(&child->received, child->socket))
                    break;
            } else if (++polls > DISMISSAL_POLLS * (child->pulse->activity == IN_A_RUN ? 1 : 20)) {
                kill(child->pid, SIGKILL);
                break;
            }
        }
        child_reap(child);
    }
    frames_free(&child->received);
}

char *child_explain_silence(const struct runner *runner, const struct pulse *last_pulse, int status,
                            struct death *death) {
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    bool from_outside = number == SIGKILL || number == SIGTERM || number == SIGHUP;
    if (last_pulse->barked) {
        *death = (struct death){
            .kind = FINDING_LIVELOCK, .words = must_copy(WATCHDOG_WORDS), .hung = true};
        return NULL;
    }
    if (runner->options->untrusted && last_pulse->activity != BETWEEN_RUNS && !from_outside) {
        *death = (struct death){
            .kind = FINDING_CRASH,
            .detail = (uint64_t)status,
            .words = number ? must_format("the run was ended by a signal: %s", strsignal(number))
                            : must_format("the run ended its process, with status %d",
                                          WEXITSTATUS(status))};
        return NULL;
    }
    if (!number)
        return must_format("%s: a worker process ended early, with status %d",
                           runner->subject->name, WEXITSTATUS(status));
    return must_format("%s: a worker process was killed by signal %d (%s)%s", runner->subject->name,
                       number, strsignal(number),
                       number == SIGKILL ? "; the system may be out of memory" : "");
}
