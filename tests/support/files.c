#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/support.h"

__attribute__((noreturn)) static void fail_on_file(const char *path) {
    fail_test_at(formatted("%s: %s", path, strerror(errno)), __FILE__, __LINE__);
}

static const char *build_folder(void) {
    const char *folder = getenv("SUBLOOP_BUILD");
    return folder ? folder : "build";
}

const char *built_path(const char *name) {
    return formatted("%s/%s", build_folder(), name);
}

/* Suites of different folders may share a name, and run at the same time. */
static const char *empty_suite_folder(void) {
    const char *program = free_at_exit(realpath(program_invocation_name, NULL));
    const char *folder = formatted("%s.scratch", program);
    assert_exit(RUN_PROGRAM("rm", "-rf", folder), 0);
    if (mkdir(folder, 0777))
        fail_on_file(folder);
    return folder;
}

const char *scratch_folder(void) {
    static const char *suite_folder;
    static unsigned count;
    if (!suite_folder)
        suite_folder = empty_suite_folder();
    const char *folder = formatted("%s/%u", suite_folder, ++count);
    if (mkdir(folder, 0777))
        fail_on_file(folder);
    return folder;
}

const char *scratch_bytes_in(const char *folder, const char *name, const void *bytes, size_t size) {
    const char *path = formatted("%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file))
        fail_on_file(path);
    return path;
}

const char *scratch_file_in(const char *folder, const char *name, const char *text) {
    return scratch_bytes_in(folder, name, text, strlen(text));
}

const char *scratch_file(const char *name, const char *text) {
    return scratch_file_in(scratch_folder(), name, text);
}

char *file_text(const char *path) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(path, "rb");
    FILE *copy = open_memstream(&text, &size);
    if (!file || !copy)
        fail_on_file(path);
    char block[4096];
    for (size_t length; (length = fread(block, 1, sizeof block, file));)
        fwrite(block, 1, length, copy);
    if (ferror(file) || fclose(file) || fclose(copy))
        fail_on_file(path);
    return free_at_exit(text);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}
