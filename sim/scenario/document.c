#include "scenario/document.h"

#include <stdlib.h>
#include <yaml.h>

#include "scenario/bounds.h"
#include "scenario/symbols.h"
#include "scenario/traps.h"
#include "util/memory.h"

enum {
    BYTES_PER_VALUE = 32 /* of a long text, towards the limits on values */
};

struct nodes {
    struct node **items;
    size_t count, capacity;
};

struct reader {
    struct document *document;
    struct complaints *complaints;
    yaml_parser_t parser;
    yaml_event_t event;
    yaml_mark_t last_seen;    /* the end of the latest event before it that has any text */
    size_t character, offset; /* libyaml counts characters; this is the latest in bytes */
    struct nodes open;        /* the items so far of each collection that has not ended */
    struct nodes anchored;
    struct symbols anchors; /* each marked with its place in `anchored`, from 1 */
    struct symbols keys;    /* each marked with the latest mapping that has it */
    uint32_t mappings;
    bool in_schedule;
    size_t values[2]; /* outside the schedule, and in it */
};

static void push(struct nodes *nodes, struct node *node) {
    nodes->items = must_grow(nodes->items, &nodes->capacity, nodes->count + 1, sizeof node);
    nodes->items[nodes->count++] = node;
}

static struct position position_of(yaml_mark_t mark) {
    return (struct position){(unsigned)mark.line + 1, (unsigned)mark.column + 1};
}

static size_t offset_of(struct reader *reader, yaml_mark_t mark) {
    const struct source *source = &reader->document->source;
    for (; reader->character < mark.index && reader->offset < source->length; reader->character++)
        while ((source->bytes[++reader->offset] & 0xc0) == 0x80)
            continue;
    for (; reader->character > mark.index; reader->character--)
        while (--reader->offset && (source->bytes[reader->offset] & 0xc0) == 0x80)
            continue;
    return reader->offset;
}

static void complain_of_syntax(struct reader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    const struct source *source = &reader->document->source;
    const char *problem = must_have((void *)parser->problem);
    if (parser->error == YAML_READER_ERROR) {
        complain_at(reader->complaints, source_position(source, parser->problem_offset),
                    "this is not text in UTF-8, or in UTF-16 with a byte-order mark: %s", problem);
        suggest(reader->complaints, "save the file as UTF-8, without control characters");
        return;
    }
    /* What is left open is found at the end of the file, or a line late. */
    bool is_open = parser->context && (offset_of(reader, parser->problem_mark) == source->length ||
                                       strstr(parser->context, "simple key"));
    yaml_mark_t mark = is_open ? parser->context_mark : parser->problem_mark;
    if (parser->context)
        complain_at(reader->complaints, position_of(mark), "invalid YAML: %s %s from line %zu",
                    problem, parser->context, parser->context_mark.line + 1);
    else
        complain_at(reader->complaints, position_of(mark), "invalid YAML: %s", problem);
    traps_suggest_for_syntax(source, offset_of(reader, mark), problem, reader->complaints);
}

static bool advance(struct reader *reader) {
    if (reader->event.end_mark.index > reader->event.start_mark.index)
        reader->last_seen = reader->event.end_mark;
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    complain_of_syntax(reader);
    return false;
}

/* Counts `node` towards the limits, where it stands `depth` deep. */
static bool admit(struct reader *reader, const struct node *node, unsigned depth) {
    struct position at = position_of(reader->event.start_mark);
    if (depth + node->height > MAX_NESTING) {
        complain_at(reader->complaints, at, "lists and mappings nest deeper than the limit of %d",
                    MAX_NESTING);
        return false;
    }
    size_t limit = reader->in_schedule ? MAX_SCHEDULE_VALUES : MAX_VALUES;
    if ((reader->values[reader->in_schedule] += node->weight) <= limit)
        return true;
    complain_at(reader->complaints, at,
                "the %s passes the limit of %zu values, with aliases expanded",
                reader->in_schedule ? "schedule" : "scenario", limit);
    return false;
}

static struct node *read_alias(struct reader *reader, unsigned depth) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    uint32_t place = symbols_add_string(&reader->anchors, name)->mark;
    if (!place) {
        complain_at(reader->complaints, position_of(reader->event.start_mark),
                    "`*%s` is an alias, but no anchor of that name has ended before it",
                    excerpt_of(name).text);
        suggest(reader->complaints, "put a text that starts with * in quotes");
        return NULL;
    }
    struct node *node = reader->anchored.items[place - 1];
    node->traps &= (unsigned char)~TRAP_ANCHOR;
    return admit(reader, node, depth) ? node : NULL;
}

static bool read_scalar(struct reader *reader, struct node *node, unsigned depth) {
    const yaml_event_t *event = &reader->event;
    const char *text = (const char *)event->data.scalar.value;
    if (strlen(text) != event->data.scalar.length) {
        complain_at(reader->complaints, node->at, "a text cannot hold the character NUL");
        return false;
    }
    node->count = (uint32_t)event->data.scalar.length;
    node->text = arena_string(&reader->document->arena, text, node->count);
    node->weight += node->count / BYTES_PER_VALUE;
    node->is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (node->is_plain) {
        size_t start = offset_of(reader, event->start_mark);
        node->traps |=
            traps_of_scalar(&reader->document->source, start, offset_of(reader, event->end_mark));
    }
    return admit(reader, node, depth);
}

static bool is_merge_key(const struct node *key) {
    return key->is_plain && strcmp(key->text, "<<") == 0;
}

/* False if the mapping that is being closed has it already. */
static bool claim_key(struct reader *reader, const struct node *key) {
    struct symbol *symbol = symbols_add(&reader->keys, key->text, key->count);
    bool is_new = symbol->mark != reader->mappings;
    symbol->mark = reader->mappings;
    return is_new;
}

static bool merge(struct reader *reader, const struct node *from, bool may_be_list) {
    if (from->kind == NODE_LIST && may_be_list) {
        for (size_t i = 0; i < from->count; i++)
            if (!merge(reader, from->items[i], false))
                return false;
        return true;
    }
    if (from->kind != NODE_MAPPING) {
        complain_at(reader->complaints, from->at, "`<<` merges a mapping, or a list of them");
        return false;
    }
    for (size_t i = 0; i < from->count; i++) {
        if (claim_key(reader, node_key(from, i))) {
            push(&reader->open, from->items[2 * i]);
            push(&reader->open, from->items[2 * i + 1]);
        }
    }
    return true;
}

/* Checks the keys of the pairs from `first` on, and replaces a merge key by what it brings. */
static bool close_mapping(struct reader *reader, size_t first) {
    struct nodes *open = &reader->open;
    const struct node *merged = NULL;
    size_t kept = first;
    reader->mappings++;
    for (size_t i = first; i < open->count; i += 2) {
        struct node *key = open->items[i];
        if (key->kind != NODE_SCALAR) {
            complain_at(reader->complaints, key->at, "a key cannot be a list or a mapping");
            suggest(reader->complaints, "put a text that starts with [ or { in quotes");
            return false;
        }
        if (!claim_key(reader, key)) {
            complain_at(reader->complaints, key->at, "the key `%s` is repeated",
                        excerpt_of(key->text).text);
            suggest(reader->complaints,
                    "remove one; if they are two steps, give each its own dash");
            return false;
        }
        if (is_merge_key(key)) {
            merged = open->items[i + 1];
        } else {
            open->items[kept++] = key;
            open->items[kept++] = open->items[i + 1];
        }
    }
    open->count = kept;
    return !merged || merge(reader, merged, true);
}

/* Called at each key of the top mapping, and at its end. */
static void note_top_entry(struct reader *reader) {
    struct document *document = reader->document;
    const yaml_event_t *event = &reader->event;
    document->end = offset_of(reader, event->start_mark);
    if (reader->in_schedule) {
        document->schedule_is_last = event->type == YAML_MAPPING_END_EVENT;
        document->schedule_end =
            document->is_flow ? document->end : offset_of(reader, reader->last_seen);
    }
    reader->in_schedule = event->type == YAML_SCALAR_EVENT &&
                          strcmp((const char *)event->data.scalar.value, "schedule") == 0;
    if (reader->in_schedule)
        document->schedule_start = document->end;
    if (!reader->open.count)
        document->indent = (unsigned)event->start_mark.column;
}

static struct node *read_node(struct reader *reader, unsigned depth);

static bool read_collection(struct reader *reader, struct node *node, unsigned depth) {
    size_t first = reader->open.count;
    node->height = 1;
    if (!admit(reader, node, depth))
        return false;
    while (advance(reader)) {
        if (!depth && node->kind == NODE_MAPPING && reader->open.count % 2 == 0)
            note_top_entry(reader);
        if (reader->event.type == YAML_SEQUENCE_END_EVENT ||
            reader->event.type == YAML_MAPPING_END_EVENT) {
            if (node->kind == NODE_MAPPING && !close_mapping(reader, first))
                return false;
            size_t count = reader->open.count - first;
            node->items = arena_take(&reader->document->arena, count * sizeof node);
            for (size_t i = 0; i < count; i++)
                node->items[i] = reader->open.items[first + i];
            node->count = (uint32_t)(node->kind == NODE_MAPPING ? count / 2 : count);
            reader->open.count = first;
            return true;
        }
        struct node *item = read_node(reader, depth + 1);
        if (!item)
            return false;
        push(&reader->open, item);
        node->weight += item->weight;
        if (item->height >= node->height)
            node->height = (unsigned char)(item->height + 1);
    }
    return false;
}

static struct node *read_node(struct reader *reader, unsigned depth) {
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    struct node *node = arena_take(&reader->document->arena, sizeof *node);
    *node = (struct node){.at = position_of(event->start_mark), .weight = 1};
    if (event->type != YAML_SCALAR_EVENT)
        node->kind = event->type == YAML_MAPPING_START_EVENT ? NODE_MAPPING : NODE_LIST;

    /* All three kinds of event start with an anchor and a tag. */
    const char *tag = (const char *)event->data.scalar.tag;
    const char *anchor = (const char *)event->data.scalar.anchor;
    static const char standard_tags[] = "tag:yaml.org,2002:";
    if (tag && strncmp(tag, standard_tags, strlen(standard_tags)) != 0) {
        complain_at(reader->complaints, node->at, "`%s` is a YAML tag, which a scenario cannot use",
                    excerpt_of(tag).text);
        suggest(reader->complaints, "put a text that starts with ! in quotes");
        return NULL;
    }
    struct symbol *name = anchor ? symbols_add_string(&reader->anchors, anchor) : NULL;
    if (!(node->kind == NODE_SCALAR ? read_scalar : read_collection)(reader, node, depth))
        return NULL;
    if (name) {
        push(&reader->anchored, node);
        name->mark = (uint32_t)reader->anchored.count;
        node->traps |= TRAP_ANCHOR;
    }
    return node;
}

/* Documents with nothing in them, as a stray --- makes, are passed over. */
static bool read_stream(struct reader *reader) {
    struct document *document = reader->document;
    while (advance(reader)) {
        const yaml_event_t *event = &reader->event;
        if (event->type == YAML_STREAM_END_EVENT) {
            if (!document->root) {
                complain_at(reader->complaints, (struct position){1, 1}, "the file is empty");
                suggest(reader->complaints, "a scenario needs at least `coroutines: {main: []}`");
            }
            return document->root;
        }
        if (event->type < YAML_ALIAS_EVENT ||
            (event->type == YAML_SCALAR_EVENT && !event->data.scalar.length))
            continue;
        if (document->root) {
            complain_at(reader->complaints, position_of(event->start_mark),
                        "a second YAML document starts here");
            suggest(reader->complaints, "give each scenario a file of its own");
            return false;
        }
        document->is_flow = event->type == YAML_MAPPING_START_EVENT &&
                            event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        if (!(document->root = read_node(reader, 0)))
            return false;
    }
    return false;
}

bool document_read(struct document *document, struct source source, struct complaints *complaints) {
    *document = (struct document){.source = source};
    struct reader reader = {.document = document, .complaints = complaints};
    must_succeed(!yaml_parser_initialize(&reader.parser));
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader.parser, (unsigned char *)source.bytes, source.length);
    bool is_read = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    free(reader.open.items);
    free(reader.anchored.items);
    arena_free(&reader.anchors.arena);
    arena_free(&reader.keys.arena);
    return is_read;
}

void document_free(struct document *document) {
    free(document->source.bytes);
    arena_free(&document->arena);
}

const struct node *node_get(const struct node *mapping, const char *key) {
    for (size_t i = 0; mapping->kind == NODE_MAPPING && i < mapping->count; i++)
        if (strcmp(node_key(mapping, i)->text, key) == 0)
            return node_value(mapping, i);
    return NULL;
}

bool node_is_null(const struct node *node) {
    return node->is_plain &&
           (!node->count || strcmp(node->text, "~") == 0 || strcmp(node->text, "null") == 0);
}

json_t *node_json(const struct node *node) {
    if (node->kind == NODE_SCALAR)
        return must_have(json_stringn_nocheck(node->text, node->count));
    json_t *json = must_have(node->kind == NODE_LIST ? json_array() : json_object());
    for (size_t i = 0; i < node->count; i++) {
        int failed = node->kind == NODE_LIST
                         ? json_array_append_new(json, node_json(node->items[i]))
                         : json_object_set_new_nocheck(json, node_key(node, i)->text,
                                                       node_json(node_value(node, i)));
        must_succeed(failed);
    }
    return json;
}
