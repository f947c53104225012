/* Writes a scenario again with another schedule. */
#include <stdlib.h>
#include <yaml.h>

#include "scenario/loaded.h"

/* ---- JSON as block YAML ---- */

struct writer {
    yaml_emitter_t emitter;
    FILE *out;
    unsigned indent;
    bool is_mid_line;
};

static int write_indented(void *data, unsigned char *bytes, size_t size) {
    struct writer *writer = data;
    for (size_t i = 0; i < size; i++) {
        if (!writer->is_mid_line && writer->indent)
            fprintf(writer->out, "%*s", (int)writer->indent, "");
        putc_unlocked(bytes[i], writer->out);
        writer->is_mid_line = bytes[i] != '\n';
    }
    return 1;
}

static void emit(struct writer *writer, int is_made, yaml_event_t *event) {
    must_succeed(!is_made || !yaml_emitter_emit(&writer->emitter, event));
}

static void emit_text(struct writer *writer, const char *text) {
    bool needs_quotes = strchr(text, '\n') || strcmp(text, "<<") == 0;
    yaml_event_t event;
    emit(writer,
         yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, 1, 1,
                                      needs_quotes ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                                   : YAML_ANY_SCALAR_STYLE),
         &event);
}

static bool holds_only_scalars(json_t *json) {
    bool nests = false;
    for (size_t i = 0; i < json_array_size(json); i++)
        nests |= json_typeof(json_array_get(json, i)) <= JSON_ARRAY;
    for (void *each = json_object_iter(json); each; each = json_object_iter_next(json, each))
        nests |= json_typeof(json_object_iter_value(each)) <= JSON_ARRAY;
    return !nests;
}

/* An item of a list that holds only scalars stays on one line. */
static void emit_json(struct writer *writer, json_t *json, bool is_item) {
    yaml_event_t event;
    bool is_flow = is_item && holds_only_scalars(json);
    if (json_is_array(json)) {
        yaml_sequence_style_t style =
            is_flow ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
        emit(writer, yaml_sequence_start_event_initialize(&event, NULL, NULL, 1, style), &event);
        for (size_t i = 0; i < json_array_size(json); i++)
            emit_json(writer, json_array_get(json, i), true);
        emit(writer, yaml_sequence_end_event_initialize(&event), &event);
    } else if (json_is_object(json)) {
        yaml_mapping_style_t style = is_flow ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE;
        emit(writer, yaml_mapping_start_event_initialize(&event, NULL, NULL, 1, style), &event);
        for (void *each = json_object_iter(json); each; each = json_object_iter_next(json, each)) {
            emit_text(writer, json_object_iter_key(each));
            emit_json(writer, json_object_iter_value(each), false);
        }
        emit(writer, yaml_mapping_end_event_initialize(&event), &event);
    } else if (json_is_string(json)) {
        emit_text(writer, json_string_value(json));
    } else {
        char *text = must_have(json_dumps(json, JSON_ENCODE_ANY));
        emit_text(writer, text);
        free(text);
    }
}

static void write_yaml(json_t *mapping, unsigned indent, FILE *out) {
    struct writer writer = {.out = out, .indent = indent};
    yaml_event_t event;
    must_succeed(!yaml_emitter_initialize(&writer.emitter));
    yaml_emitter_set_output(&writer.emitter, write_indented, &writer);
    yaml_emitter_set_unicode(&writer.emitter, 1);
    yaml_emitter_set_width(&writer.emitter, -1);
    emit(&writer, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING), &event);
    emit(&writer, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1), &event);
    emit_json(&writer, mapping, false);
    emit(&writer, yaml_document_end_event_initialize(&event, 1), &event);
    yaml_emitter_delete(&writer.emitter);
}

/* ---- The user's own text ---- */

/* Writes the top mapping without its end. An old schedule that other keys follow leaves as many
 * lines as it had. */
static void write_without_schedule(const struct document *document, FILE *out) {
    const char *text = document->source.bytes;
    if (!document->schedule_end) {
        fwrite(text, 1, document->end, out);
        return;
    }
    size_t start = document->schedule_start;
    while (start && text[start - 1] == ' ')
        start--;
    fwrite(text, 1, start, out);
    size_t rest = document->schedule_end;
    if (document->schedule_is_last) {
        rest += strspn(text + rest, " \t\r\n");
    } else {
        struct position from = source_position(&document->source, start);
        struct position to = source_position(&document->source, rest);
        for (; from.line < to.line; from = (struct position){from.line + 1, 1})
            fputc('\n', out);
        if (!strchr("\r\n", text[rest]))
            fprintf(out, "%*s", (int)(to.column - from.column), "");
    }
    fwrite(text + rest, 1, rest < document->end ? document->end - rest : 0, out);
}

static char last_visible(const char *text, size_t length) {
    while (length > 1 && strchr(" \t\r\n", text[length - 1]))
        length--;
    return text[length - 1];
}

static struct source spliced(const struct document *document, json_t *entry) {
    struct source copy = {0};
    FILE *out = must_have(open_memstream(&copy.bytes, &copy.length));
    write_without_schedule(document, out);
    must_succeed(fflush(out) || !copy.length);
    bool has_comma = last_visible(copy.bytes, copy.length) == ',';
    bool has_entry = json_object_size(entry);
    if (document->is_flow) {
        fputs(has_entry && !has_comma ? "," : "", out);
        json_dumpf(entry, out, JSON_INDENT(2) | JSON_EMBED);
        fputs("}\n", out);
    } else if (has_entry) {
        fputs(strchr("\r\n", copy.bytes[copy.length - 1]) ? "" : "\n", out);
        write_yaml(entry, document->indent, out);
    }
    must_succeed(fclose(out));
    return copy;
}

/* Whether the text is the same scenario, with a schedule just if it is meant to have one. */
static bool reads_back(const struct document *original, struct document *copy, struct source text,
                       bool has_schedule) {
    static const char *const skipped[] = {"schedule", NULL};
    struct diagnostics ignored = {0};
    bool is_read =
        document_read(copy, text, &(struct complaints){.file = "", .diagnostics = &ignored});
    diagnostics_clear(&ignored);
    return is_read && node_hash(copy->root, skipped) == node_hash(original->root, skipped) &&
           (node_get(copy->root, "schedule") != NULL) == has_schedule;
}

void scenario_write_copy(const struct scenario *scenario, const json_t *schedule, FILE *out) {
    json_t *entry = must_have(json_pack("{s:O*}", "schedule", schedule));
    struct document copy;
    if (reads_back(&scenario->document, &copy, spliced(&scenario->document, entry), schedule)) {
        fwrite(copy.source.bytes, 1, copy.source.length, out);
    } else {
        /* Rare YAML, such as an alias into the old schedule, does not survive the cut. */
        json_t *whole = node_json(scenario->document.root);
        json_object_del(whole, "schedule");
        must_succeed(json_object_update(whole, entry));
        write_yaml(whole, 0, out);
        json_decref(whole);
    }
    document_free(&copy);
    json_decref(entry);
}
