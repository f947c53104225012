#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

/* A file in memory never fills up, as a pipe would while we wait. Appending keeps the writes of
 * several processes apart. */
static int open_capture(void) {
    int capture = memfd_create("output", MFD_CLOEXEC);
    assert_true(capture >= 0);
    assert_int_equal(fcntl(capture, F_SETFL, O_APPEND), 0);
    return capture;
}

static char *close_capture(int capture) {
    char *text = file_text(formatted("/proc/self/fd/%d", capture));
    close(capture);
    return text;
}

int wait_for_status(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

struct ran run_argv(const char *const *argv) {
    int out = open_capture(), err = open_capture();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail_test_at(formatted("cannot run %s: %s", argv[0], strerror(error)), __FILE__, __LINE__);

    int status = wait_for_status(child);
    return (struct ran){status, close_capture(out), close_capture(err)};
}

void assert_exit_at(struct ran ran, int status, const char *file, int line) {
    if (ran.status != status)
        fail_test_at(formatted("exit status %d, not %d\n--- output\n%s--- errors\n%s", ran.status,
                               status, ran.out, ran.err),
                     file, line);
}
