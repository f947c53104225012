#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "campaign/output.h"
#include "support/platform.h"
#include "support/support.h"

static const char *listing(const char *folder) {
    return RUN_PROGRAM("ls", "-A", folder).out;
}

static void write_text(const char *path, const char *text) {
    struct output output;
    assert_null(output_open(&output, path));
    fputs(text, output.stream);
    assert_null(output_close(&output));
}

static void the_old_file_stands_until_the_new_one_is_whole(void **state) {
    (void)state;
    const char *folder = scratch_folder();
    const char *path = scratch_file_in(folder, "report", "old");
    struct output output;
    assert_null(output_open(&output, path));
    fputs("new", output.stream);
    fflush(output.stream);
    assert_string_equal(file_text(path), "old");
    assert_null(output_close(&output));
    assert_string_equal(file_text(path), "new");
    assert_string_equal(listing(folder), "report\n");
}

static void write_past_a_quota(void *path) {
    struct output output;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
    if (output_open(&output, path))
        _exit(2);
    fprintf(output.stream, "%*s", 2 << 20, "");
    char *error = output_close(&output);
    bool failed = error != NULL;
    free(error);
    if (!failed)
        _exit(3);
}

static void a_failed_write_leaves_the_old_file_and_nothing_else(void **state) {
    (void)state;
    const char *folder = scratch_folder();
    const char *path = scratch_file_in(folder, "report", "old");
    assert_int_equal(status_of_child(write_past_a_quota, (void *)path), 0);
    assert_string_equal(file_text(path), "old");
    assert_string_equal(listing(folder), "report\n");
}

static void a_link_and_a_mode_are_kept(void **state) {
    (void)state;
    const char *folder = scratch_folder();
    const char *target = scratch_file_in(folder, "target", "old");
    const char *link = formatted("%s/link", folder);
    struct stat status;
    assert_int_equal(chmod(target, 0600), 0);
    assert_int_equal(symlink("target", link), 0);
    write_text(link, "new");
    assert_string_equal(file_text(target), "new");
    assert_int_equal(stat(target, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void a_pipe_is_written_in_place(void **state) {
    (void)state;
    int ends[2];
    char text[8] = {0};
    assert_int_equal(pipe(ends), 0);
    const char *path = formatted("/dev/fd/%d", ends[1]);
    assert_null(output_check(path));
    write_text(path, "piped");
    assert_int_equal(read(ends[0], text, sizeof text), 5);
    assert_string_equal(text, "piped");
    close(ends[0]);
    close(ends[1]);
}

static void checks_name_the_cause_and_change_nothing(void **state) {
    (void)state;
    const char *folder = scratch_folder();
    const char *file = scratch_file_in(folder, "file", "kept");
    assert_null(output_check(file));
    assert_null(output_check(formatted("%s/new", folder)));
    assert_null(output_check_folder(formatted("%s/a/b/c", folder)));
    assert_contains(free_at_exit(output_check(folder)), "Is a directory");
    assert_contains(free_at_exit(output_check(formatted("%s/new/", folder))), "Is a directory");
    assert_contains(free_at_exit(output_check(formatted("%s/a/b", folder))), "No such file");
    assert_contains(free_at_exit(output_check(formatted("%s/b", file))), "Not a directory");
    assert_contains(free_at_exit(output_check_folder(file)), "Not a directory");
    assert_contains(free_at_exit(output_make_folder(formatted("%s/b", file))), "Not a directory");
    assert_string_equal(listing(folder), "file\n");
    assert_string_equal(file_text(file), "kept");
}

static void folders_are_made_with_their_parents(void **state) {
    (void)state;
    const char *deep = formatted("%s/a/b/c/", scratch_folder());
    assert_null(output_make_folder(deep));
    assert_null(output_make_folder(deep));
    assert_true(file_exists(deep));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_old_file_stands_until_the_new_one_is_whole),
        cmocka_unit_test(a_failed_write_leaves_the_old_file_and_nothing_else),
        cmocka_unit_test(a_link_and_a_mode_are_kept),
        cmocka_unit_test(a_pipe_is_written_in_place),
        cmocka_unit_test(checks_name_the_cause_and_change_nothing),
        cmocka_unit_test(folders_are_made_with_their_parents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
