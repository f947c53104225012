#include "search/roster.h"

#include <stdlib.h>
#include <string.h>

#include "util/memory.h"

void roster_name_copy(struct roster_name *name, const struct sim_thread *thread) {
    const char *text = thread->ended ? NULL : thread->base.name;
    if (!text || !memccpy(name->text, text, '\0', sizeof name->text))
        name->text[0] = '\0';
}

void roster_clear(struct roster *roster) {
    json_decref(roster->labels);
    json_decref(roster->indexes);
    json_decref(roster->uses);
    *roster = (struct roster){0};
}

void roster_add(struct roster *roster, const struct roster_name *name) {
    if (!roster->labels)
        *roster = (struct roster){must_have(json_array()), must_have(json_object()),
                                  must_have(json_object())};
    json_t *as_utf8 = json_string(name->text);
    const char *stem = as_utf8 && name->text[0] ? name->text : "thread";
    json_decref(as_utf8);

    json_int_t uses = json_integer_value(json_object_get(roster->uses, stem));
    char *label = NULL;
    do {
        free(label);
        label = ++uses == 1 ? must_copy(stem) : must_format("%s@%lld", stem, uses);
    } while (json_object_get(roster->indexes, label));
    json_object_set_new(roster->uses, stem, must_have(json_integer(uses)));
    json_object_set_new(roster->indexes, label,
                        must_have(json_integer((json_int_t)roster_count(roster))));
    json_array_append_new(roster->labels, must_have(json_string(label)));
    free(label);
}

size_t roster_count(const struct roster *roster) {
    return json_array_size(roster->labels);
}

const char *roster_label(const struct roster *roster, uint32_t index) {
    return json_string_value(json_array_get(roster->labels, index));
}

bool roster_find(const struct roster *roster, const char *label, uint32_t *index) {
    const json_t *found = json_object_get(roster->indexes, label);
    *index = (uint32_t)json_integer_value(found);
    return found;
}
