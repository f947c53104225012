#include "harness/run_log.h"

#include <stdlib.h>
#include <string.h>

#include "util/memory.h"
#include "util/text.h"

enum {
    KEPT_BYTES = 1 << 20
};

void run_log_reset(struct run_log *log) {
    if (log->threads.count)
        id_table_clear(&log->threads);
    log->hash = 0;
    log->length = 0;
}

static void keep(struct run_log *log, const char *text) {
    size_t size = strlen(text) + 1;
    log->text = must_grow(log->text, &log->capacity, log->length + size, 1);
    memcpy(log->text + log->length, text, size);
    log->length += size;
}

void run_log_add(struct run_log *log, uint64_t thread, const char *thread_name, const char *line) {
    uint32_t known = log->threads.count;
    uint32_t number = id_table_add(&log->threads, thread);
    log->thread_hashes =
        must_grow(log->thread_hashes, &log->thread_capacity, number, sizeof *log->thread_hashes);
    uint64_t *hash = &log->thread_hashes[number - 1];
    if (number > known)
        *hash = hash_bytes(0, thread_name, strlen(thread_name));
    *hash = hash_bytes(*hash, line, strlen(line) + 1);
    log->hash += *hash;

    if (log->length < KEPT_BYTES) {
        keep(log, thread_name);
        keep(log, line);
    }
}

json_t *run_log_json(const struct run_log *log) {
    json_t *threads = must_have(json_object());
    for (size_t at = 0; at < log->length;) {
        char *name = safe_text(log->text + at);
        at += strlen(log->text + at) + 1;
        char *line = safe_text(log->text + at);
        at += strlen(log->text + at) + 1;
        if (!json_object_get(threads, name))
            json_object_set_new(threads, name, json_array());
        json_array_append_new(json_object_get(threads, name), json_string(line));
        free(name);
        free(line);
    }
    return threads;
}

void run_log_free(struct run_log *log) {
    id_table_free(&log->threads);
    free(log->thread_hashes);
    free(log->text);
}
