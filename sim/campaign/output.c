#include "campaign/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/memory.h"

__attribute__((returns_nonnull)) static char *cannot_write(const char *path, int error) {
    return must_format("cannot write %s: %s", path, strerror(error));
}

static char *folder_of(const char *path) {
    char *copy = must_copy(path);
    char *folder = must_copy(dirname(copy));
    free(copy);
    return folder;
}

/* A rename would replace a device or a pipe, or the file behind a descriptor that is in use. */
static bool is_written_in_place(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return !S_ISREG(status.st_mode) || strncmp(path, "/dev/std", 8) == 0 ||
           strncmp(path, "/dev/fd/", 8) == 0;
}

/* Not mkstemp, whose file only its owner could read. */
static FILE *open_temporary(const char *folder, char **path) {
    unsigned long long unique = (unsigned long long)getpid();
    if (getentropy(&unique, sizeof unique) != 0)
        return NULL;
    *path = must_format("%s/.subloop-%llx.tmp", folder, unique);
    return fopen(*path, "wxe");
}

static void forget(struct output *output) {
    free(output->target);
    free(output->temporary);
    output->target = output->temporary = NULL;
}

static int open_beside_target(struct output *output) {
    struct stat old;
    output->target = realpath(output->path, NULL);
    bool replaces = output->target && stat(output->target, &old) == 0;
    if (replaces && access(output->target, W_OK) != 0)
        return errno;
    if (!output->target) {
        if (errno != ENOENT)
            return errno;
        size_t length = strlen(output->path);
        if (length == 0 || output->path[length - 1] == '/')
            return length ? EISDIR : ENOENT;
        output->target = must_copy(output->path);
    }
    char *folder = folder_of(output->target);
    output->stream = open_temporary(folder, &output->temporary);
    int error = output->stream ? 0 : errno;
    free(folder);
    if (output->stream && replaces)
        fchmod(fileno(output->stream), old.st_mode & 0777);
    return error;
}

char *output_open(struct output *output, const char *path) {
    *output = (struct output){.path = path};
    if (is_written_in_place(path)) {
        output->stream = fopen(path, "ae");
        return output->stream ? NULL : cannot_write(path, errno);
    }
    int error = open_beside_target(output);
    if (!error)
        return NULL;
    forget(output);
    return cannot_write(path, error);
}

char *output_close(struct output *output) {
    /* The cause of an earlier failed write is still in errno, unless the flush fails anew. */
    int error = 0;
    if (fflush(output->stream) != 0 || ferror(output->stream))
        error = errno ? errno : EIO;
    if (fclose(output->stream) != 0 && !error)
        error = errno;
    if (output->temporary && !error && rename(output->temporary, output->target) != 0)
        error = errno;
    if (output->temporary && error)
        unlink(output->temporary);
    forget(output);
    return error ? cannot_write(output->path, error) : NULL;
}

char *output_write_text(const char *path, const char *text) {
    struct output output;
    char *error = output_open(&output, path);
    if (error)
        return error;
    fputs(text, output.stream);
    return output_close(&output);
}

char *output_check(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return cannot_write(path, EISDIR);
    /* Opening a pipe would wait for its reader, and closing it would end the reading. */
    if (is_written_in_place(path))
        return access(path, W_OK) == 0 ? NULL : cannot_write(path, errno);

    struct output output;
    char *error = output_open(&output, path);
    if (error)
        return error;
    fclose(output.stream);
    if (output.temporary)
        unlink(output.temporary);
    forget(&output);
    return NULL;
}

/* 0, or why no file could be made in the folder or in the nearest one above it that exists. */
static int probe_folder(const char *path) {
    if (access(path, F_OK) != 0 && errno == ENOENT && strcmp(path, ".") != 0) {
        char *parent = folder_of(path);
        int error = probe_folder(parent);
        free(parent);
        return error;
    }
    char *temporary = NULL;
    FILE *stream = open_temporary(path, &temporary);
    int error = stream ? 0 : errno;
    if (stream) {
        fclose(stream);
        unlink(temporary);
    }
    free(temporary);
    return error;
}

char *output_check_folder(const char *path) {
    int error = *path ? probe_folder(path) : ENOENT;
    return error ? must_format("cannot write in %s: %s", path, strerror(error)) : NULL;
}

char *output_make_folder(const char *path) {
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return NULL;
    if (errno == ENOENT && *path && strcmp(path, ".") != 0) {
        char *parent = folder_of(path);
        char *error = output_make_folder(parent);
        free(parent);
        if (error || mkdir(path, 0777) == 0 || errno == EEXIST)
            return error;
    }
    return must_format("cannot make the folder %s: %s", path, strerror(errno));
}
