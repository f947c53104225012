/* Interrupts, killed processes, full disks and closed pipes. */
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"

#define PATIENCE_MS 60000

struct job {
    const char *folder;
    pid_t pid, workers[2];
};

/* A worker ignores SIGINT once it has tied its life to its parent's. */
static bool is_set_up(pid_t worker) {
    const char *line = strstr(RUN_SHELL("cat /proc/%d/status", worker).out, "SigIgn:");
    return line && (strtoull(line + strlen("SigIgn:"), NULL, 16) >> (SIGINT - 1) & 1U);
}

static int read_children(pid_t parent, pid_t children[2]) {
    char line[64] = {0};
    FILE *list = fopen(formatted("/proc/%d/task/%d/children", parent, parent), "re");
    assert_non_null(list);
    char *at = fgets(line, sizeof line, list) ? line : NULL;
    fclose(list);
    int count = 0;
    while (at && count < 2 && (children[count] = (pid_t)strtol(at, &at, 10)) > 0)
        count++;
    return count;
}

static bool has_saved_a_failure(const char *folder) {
    return strstr(RUN_SHELL("ls '%s/kept'", folder).out, ".html") != NULL;
}

/* Fuzzes without end in a group of its own, and returns once it has two workers. */
static struct job start(const char *scenario, int errors) {
    struct job job = {.folder = folder_with("a.yaml", scenario)};
    const char *command =
        formatted("cd '%s' && exec '%s' fuzz --time 10m --jobs 2 --keep-going --out kept "
                  "--junit out.xml a.yaml a.yaml > out %s",
                  job.folder, subloop_path(), errors < 0 ? "2> err" : "");
    job.pid = fork();
    if (job.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setpgid(0, 0);
        if (errors >= 0)
            dup2(errors, STDERR_FILENO);
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    for (int waited = 0; read_children(job.pid, job.workers) < 2 || !is_set_up(job.workers[0]) ||
                         !is_set_up(job.workers[1]) ||
                         (scenario == lost_update && !has_saved_a_failure(job.folder));
         waited += 5) {
        assert_true(waited < PATIENCE_MS);
        usleep(5000);
    }
    return job;
}

static struct ran finish(const struct job *job) {
    struct ran ran = {.status = wait_for_status(job->pid)};
    const char *errors = formatted("%s/err", job->folder);
    ran.out = file_text(formatted("%s/out", job->folder));
    ran.err = file_exists(errors) ? file_text(errors) : formatted("%s", "");
    /* This process adopts any worker that was left. */
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    return ran;
}

static void an_interrupt_gives_a_summary_and_the_reports(void **state) {
    (void)state;
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < 2; i++) {
        struct job job = start(greeting, -1);
        kill(-job.pid, signals[i]);
        struct ran ran = finish(&job);
        assert_exit(ran, 128 + signals[i]);
        assert_contains_in_order(ran.out, "a.yaml: ", " in ", "interrupted", "1 not started");
        assert_string_equal(ran.err, "");
        assert_contains(file_text(formatted("%s/out.xml", job.folder)), "</testsuites>");
    }
}

static void an_interrupt_does_not_hide_a_failure(void **state) {
    (void)state;
    struct job job = start(lost_update, -1);
    kill(-job.pid, SIGINT);
    struct ran ran = finish(&job);
    assert_exit(ran, 1);
    assert_contains_in_order(ran.out, "FAIL", "interrupted", "Replay: ");
}

static void a_killed_worker_is_named_and_the_failures_are_kept(void **state) {
    (void)state;
    struct job job = start(lost_update, -1);
    RUN_SHELL("rm '%s/a.yaml'", job.folder); /* so that the second is not fuzzed */
    kill(job.workers[1], SIGKILL);
    struct ran ran = finish(&job);
    assert_exit(ran, 2);
    assert_contains(ran.err, "a.yaml: a worker process was killed by signal 9");
    assert_contains_in_order(ran.out, "assertion: ", "Replay: ");
    assert_exit(SUBLOOP_IN(job.folder, "run kept"), 1);
}

static void workers_end_with_a_killed_parent(void **state) {
    (void)state;
    struct job job = start(greeting, -1);
    kill(job.workers[0], SIGSTOP);
    kill(job.pid, SIGKILL);
    assert_int_equal(wait_for_status(job.pid), 128 + SIGKILL);
    alarm(PATIENCE_MS / 1000);
    assert_int_equal(waitpid(job.workers[0], NULL, 0), job.workers[0]);
    assert_int_equal(waitpid(job.workers[1], NULL, 0), job.workers[1]);
    alarm(0);
    assert_false(file_exists(formatted("%s/out.xml", job.folder)));
}

static void a_terminal_gets_a_progress_line(void **state) {
    (void)state;
    int screen;
    int terminal;
    char seen[4096] = {0};
    assert_int_equal(openpty(&screen, &terminal, NULL, NULL, NULL), 0);
    setenv("TERM", "xterm", 1);
    struct job job = start(greeting, terminal);
    close(terminal);
    assert_true(read(screen, seen, sizeof seen - 1) > 0);
    kill(job.pid, SIGINT);
    assert_lacks(finish(&job).out, "\r");
    for (ssize_t got = 1; got > 0 && strlen(seen) < sizeof seen - 1;)
        got = read(screen, seen + strlen(seen), sizeof seen - 1 - strlen(seen));
    close(screen);
    assert_contains_in_order(seen, "\r", " run", "/s, 1 outcome", "0 failures", "a.yaml");
    assert_string_equal(seen + strlen(seen) - 4, "\r\033[K");
}

static void a_full_disk_is_an_error_that_still_tells_the_failure(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", lost_update);
    struct ran ran = SUBLOOP_IN(folder, "fuzz a.yaml --junit /dev/full");
    assert_exit(ran, 2);
    assert_contains(ran.err, "cannot write /dev/full: No space left on device");
    assert_contains(ran.out, "Replay: ");

    /* There is room for the saved file, but not for its page. */
    ran = RUN_SHELL(
        "cd '%s' && (ulimit -f 8; '%s' fuzz a.yaml --out kept; echo status $?) 2>&1 | cat", folder,
        subloop_path());
    assert_contains_in_order(ran.out, "assertion: ", "Replay: ", ".html: File too large",
                             "status 2");
    assert_lacks(ran.out, "Timeline");
    assert_int_equal(occurrences(RUN_SHELL("ls -A '%s/kept'", folder).out, "\n"), 1);
    assert_exit(SUBLOOP_IN(folder, "run kept"), 1);
}

static void a_closed_pipe_is_an_error_that_keeps_the_failure(void **state) {
    (void)state;
    const char *folder = folder_with("a.yaml", lost_update);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    assert_int_equal(dup2(ends[1], 9), 9);
    struct ran ran = SUBLOOP_IN(folder, "fuzz --json a.yaml a.yaml --out kept --junit out.xml >&9");
    assert_exit(ran, 2);
    assert_string_equal(ran.err, "subloop: cannot write to standard output: Broken pipe\n");
    assert_true(has_saved_a_failure(folder));
    assert_contains(file_text(formatted("%s/out.xml", folder)),
                    "tests=\"2\" failures=\"1\" errors=\"1\"");
    assert_exit(SUBLOOP_IN(folder, "check a.yaml > /dev/full"), 2);
    close(9);
    close(ends[1]);
}

static void a_second_interrupt_ends_it_at_once(void **state) {
    (void)state;
    struct job job = start(greeting, -1);
    int status = 0;
    /* It would wait for these. */
    kill(job.workers[0], SIGSTOP);
    kill(job.workers[1], SIGSTOP);
    while (kill(job.pid, SIGINT) == 0 && waitpid(job.pid, &status, WNOHANG) == 0)
        usleep(50000);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), SIGINT);
    assert_int_equal(waitpid(job.workers[0], NULL, 0), job.workers[0]);
    assert_int_equal(waitpid(job.workers[1], NULL, 0), job.workers[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupt_gives_a_summary_and_the_reports),
        cmocka_unit_test(an_interrupt_does_not_hide_a_failure),
        cmocka_unit_test(a_killed_worker_is_named_and_the_failures_are_kept),
        cmocka_unit_test(workers_end_with_a_killed_parent),
        cmocka_unit_test(a_terminal_gets_a_progress_line),
        cmocka_unit_test(a_full_disk_is_an_error_that_still_tells_the_failure),
        cmocka_unit_test(a_closed_pipe_is_an_error_that_keeps_the_failure),
        cmocka_unit_test(a_second_interrupt_ends_it_at_once),
    };
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
