#include "cli.h"

#include <stdlib.h>
#include <string.h>

const char greeting[] = "coroutines:\n"
                        "  main:\n"
                        "    - log: hello\n"
                        "    - sleep: 2s\n"
                        "    - log: bye\n";

const char lost_update[] = "vars: {count: 0}\n"
                           "coroutines:\n"
                           "  main:\n"
                           "    - {thread: bump, as: a}\n"
                           "    - {thread: bump, as: b}\n"
                           "    - wait: [a, b]\n"
                           "    - {read: count, into: n}\n"
                           "    - assert: $n == 2\n"
                           "  bump:\n"
                           "    - {read: count, into: n}\n"
                           "    - {write: count, value: $n + 1}\n";

const char tie[] = "loops: [sub]\n"
                   "coroutines:\n"
                   "  main:\n"
                   "    - log: asking\n"
                   "    - {submit: fetch, loop: sub, as: job}\n"
                   "    - try:\n"
                   "        - {wait_for: job, within: 2s, into: page}\n"
                   "        - log: got $page\n"
                   "      catch:\n"
                   "        timeout: [log: gave up]\n"
                   "        closed:\n"
                   "          - log: never\n"
                   "  fetch:\n"
                   "    - try:\n"
                   "        - sleep: 2s\n"
                   "        - return: 7\n"
                   "      finally: [log: connection closed]\n"
                   "expect:\n";

const char crowd[] = "vars: {turn: 0}\n"
                     "coroutines:\n"
                     "  main:\n"
                     "    - {for: i, in: 1..4, do: [{thread: take, as: t$i}]}\n"
                     "  take:\n"
                     "    - {add: turn, into: first}\n"
                     "    - {add: turn, into: second}\n"
                     "    - log: $first $second\n";

const char *subloop_path(void) {
    char *path = realpath(built_path("subloop"), NULL);
    assert_non_null(path);
    return free_at_exit(path);
}

const char *folder_with(const char *name, const char *text) {
    const char *folder = scratch_folder();
    scratch_file_in(folder, name, text);
    return folder;
}

json_t *json_line(const char *text, size_t index) {
    static json_t *kept;
    const char *line = text;
    for (size_t i = 0; i < index && *line; i++)
        line += strcspn(line, "\n") + 1;
    json_t *json = json_loadb(line, strcspn(line, "\n"), JSON_REJECT_DUPLICATES, NULL);
    if (!json)
        fail_test_at(formatted("line %zu is not JSON in:\n%s", index, text), __FILE__, __LINE__);
    kept = kept ? kept : json_array();
    json_array_append_new(kept, json);
    return json;
}

const char *field(const json_t *object, const char *name) {
    const json_t *value = json_object_get(object, name);
    return value ? free_at_exit(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY)) : "absent";
}

const char *text_field(const json_t *object, const char *name) {
    assert_true(json_is_string(json_object_get(object, name)));
    return json_string_value(json_object_get(object, name));
}

json_int_t number_field(const json_t *object, const char *name) {
    assert_true(json_is_integer(json_object_get(object, name)));
    return json_integer_value(json_object_get(object, name));
}
