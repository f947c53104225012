#include "cli/inputs.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "campaign/shard.h"
#include "util/memory.h"

static void add(struct inputs *inputs, const char *path, char *error) {
    inputs->items =
        must_grow(inputs->items, &inputs->capacity, inputs->count + 1, sizeof *inputs->items);
    struct input *input = &inputs->items[inputs->count++];
    input->path = must_copy(path);
    input->error = error;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_wanted(const struct command *command, const char *name) {
    const char *dot = strrchr(name, '.');
    if (!dot)
        return false;
    if (command->verb == VERB_MERGE)
        return strcmp(dot, SHARD_EXTENSION) == 0;
    return !strcasecmp(dot, ".yaml") || !strcasecmp(dot, ".yml") || !strcasecmp(dot, ".json");
}

static bool is_left_out(const struct command *command, const FTSENT *entry) {
    struct stat out;
    if (entry->fts_level == FTS_ROOTLEVEL)
        return false;
    if (entry->fts_name[0] == '.')
        return true;
    if (entry->fts_info != FTS_D || command->verb == VERB_MERGE)
        return false;
    return strcmp(entry->fts_name, CAMPAIGN_DEFAULT_OUT) == 0 ||
           (command->campaign.out && stat(command->campaign.out, &out) == 0 &&
            is_same_file(&out, entry->fts_statp));
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_folder(struct inputs *inputs, const struct command *command, char *path) {
    size_t before = inputs->count;
    FTS *walk = must_have(fts_open((char *[]){path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        int kind = entry->fts_info;
        if (is_left_out(command, entry))
            fts_set(walk, entry, FTS_SKIP);
        else if (kind == FTS_DNR || kind == FTS_ERR)
            add(inputs, entry->fts_path,
                must_format("%s: error: %s", entry->fts_path, strerror(entry->fts_errno)));
        else if ((kind == FTS_F || kind == FTS_NS || kind == FTS_SLNONE) &&
                 is_wanted(command, entry->fts_name))
            add(inputs, entry->fts_path, NULL);
    }
    fts_close(walk);
    if (inputs->count == before)
        add(inputs, path,
            must_format("%s: error: this folder has no %s files", path,
                        command->verb == VERB_MERGE ? SHARD_EXTENSION : ".yaml, .yml or .json"));
}

struct inputs inputs_find(const struct command *command) {
    struct inputs inputs = {0};
    for (size_t i = 0; i < command->path_count; i++) {
        struct stat status;
        if (stat(command->paths[i], &status) == 0 && S_ISDIR(status.st_mode))
            add_folder(&inputs, command, command->paths[i]);
        else
            add(&inputs, command->paths[i], NULL);
    }
    return inputs;
}

bool inputs_include(const struct inputs *inputs, const char *path) {
    struct stat wanted;
    struct stat status;
    if (stat(path, &wanted) != 0 || !S_ISREG(wanted.st_mode))
        return false;
    for (size_t i = 0; i < inputs->count; i++)
        if (stat(inputs->items[i].path, &status) == 0 && is_same_file(&status, &wanted))
            return true;
    return false;
}

void inputs_free(struct inputs *inputs) {
    for (size_t i = 0; i < inputs->count; i++) {
        free(inputs->items[i].path);
        free(inputs->items[i].error);
    }
    free(inputs->items);
}
