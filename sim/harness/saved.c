#include "harness/saved.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/c_subject.h"
#include "util/memory.h"
#include "util/text.h"

void saved_write(struct subject *subject, const json_t *schedule, FILE *out) {
    json_t *file = must_have(json_pack("{si ss sO}", "format", SAVED_FORMAT, "test",
                                       c_subject_of(subject)->test->name, "schedule", schedule));
    json_dumpf(file, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(file);
}

void saved_write_command(struct subject *subject, const char *path, FILE *out) {
    (void)subject;
    fputs("SUBLOOP_REPLAY=", out);
    text_write_shell_word(out, path);
    /* The program's arguments may decide which tests it runs, and how. */
    FILE *arguments = fopen("/proc/self/cmdline", "re");
    char *word = NULL;
    size_t size = 0;
    fputc(' ', out);
    text_write_shell_word(out, program_invocation_name);
    for (int i = 0; arguments && getdelim(&word, &size, '\0', arguments) > 0; i++) {
        if (i > 0) {
            fputc(' ', out);
            text_write_shell_word(out, word);
        }
    }
    free(word);
    if (arguments)
        fclose(arguments);
}

static json_t *load(const char *path, char **error) {
    FILE *in = fopen(path, "re");
    if (!in) {
        *error = must_format("%s: %s", path, strerror(errno));
        return NULL;
    }
    (void)!fscanf(in, "\xEF\xBB\xBF"); /* the byte-order mark that some editors add */
    json_error_t fault;
    json_t *json = json_loadf(in, JSON_REJECT_DUPLICATES, &fault);
    if (ferror(in))
        *error = must_format("%s: %s", path, strerror(errno));
    else if (!json)
        *error = must_format("%s:%d:%d: not the saved failure of a C test: %s", path, fault.line,
                             fault.column, fault.text);
    fclose(in);
    return json;
}

static char *interpret(const json_t *json, struct saved *saved) {
    json_int_t format = json_integer_value(json_object_get(json, "format"));
    const char *test = json_string_value(json_object_get(json, "test"));
    const json_t *schedule = json_object_get(json, "schedule");
    if (format > SAVED_FORMAT)
        return must_format("it has format %" JSON_INTEGER_FORMAT ", and Subloop " SL_VERSION
                           " reads format %d",
                           format, SAVED_FORMAT);
    if (format < 1 || !test || !schedule)
        return must_copy("not the saved failure of a C test: it needs format, test and schedule");
    char *error = NULL;
    saved->test = must_copy(test);
    saved->schedule = campaign_read_schedule(schedule, &saved->denied, &error);
    return error;
}

char *saved_read(const char *path, struct saved *saved) {
    *saved = (struct saved){0};
    char *error = NULL;
    json_t *json = load(path, &error);
    char *cause = error ? NULL : interpret(json, saved);
    if (cause)
        error = must_format("%s: %s", path, cause);
    free(cause);
    json_decref(json);
    return error;
}

void saved_free(struct saved *saved) {
    free(saved->test);
    schedule_free(saved->schedule);
}
