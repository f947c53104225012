#include "scenario/source.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/bounds.h"
#include "util/memory.h"

#define MAX_FILE_BYTES ((size_t)MAX_FILE_MIB << 20)

static const struct position whole_file = {0, 0};

bool source_read(struct source *source, struct complaints *complaints) {
    FILE *file = fopen(complaints->file, "rbe");
    int error = file ? 0 : errno;
    *source = (struct source){0};
    for (size_t room = 1 << 14; !error && !feof(file) && source->length <= MAX_FILE_BYTES;) {
        room = room * 2 > MAX_FILE_BYTES ? MAX_FILE_BYTES + 1 : room * 2;
        source->bytes = must_have(realloc(source->bytes, room + 1));
        source->length += fread(source->bytes + source->length, 1, room - source->length, file);
        source->bytes[source->length] = '\0';
        error = ferror(file) ? errno : 0;
    }
    if (file)
        fclose(file);
    if (error)
        complain_at(complaints, whole_file, "cannot read it: %s", strerror(error));
    return !error;
}

struct position source_position(const struct source *source, size_t offset) {
    struct position position = {1, 1};
    for (const char *at = source->bytes; at < source->bytes + offset; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            position = (struct position){position.line + 1, 1};
        else if ((*at & 0xc0) != 0x80)
            position.column++;
    }
    return position;
}

static bool starts_with(const struct source *source, const char *prefix) {
    return strncmp(source->bytes, prefix, strlen(prefix)) == 0;
}

/* libyaml could read it as it is, but a saved copy needs the text. */
static bool convert_utf16(struct source *source, struct complaints *complaints) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        complain_at(complaints, whole_file, "cannot read UTF-16 here: %s", strerror(errno));
        return false;
    }
    struct source original = *source;
    char *in = original.bytes;
    size_t room = original.length / 2 * 3;
    char *out = source->bytes = must_alloc(room + 1, 1);
    bool converted = iconv(converter, &in, &original.length, &out, &room) != (size_t)-1;
    source->length = (size_t)(out - source->bytes);
    iconv_close(converter);
    free(original.bytes);
    if (!converted) {
        complain_at(complaints, source_position(source, source->length),
                    "this is not valid UTF-16");
        suggest(complaints, "save the file as UTF-8");
    }
    return converted;
}

/* JSON escapes a rare character as two halves, which libyaml refuses. YAML has one escape for it.
 */
static void join_surrogates(struct source *source) {
    if (!strcasestr(source->bytes, "\\ud"))
        return;
    json_t *json = json_loadb(source->bytes, source->length, 0, NULL);
    if (!json)
        return;
    json_decref(json);
    char *out = source->bytes;
    for (const char *in = source->bytes; *in;) {
        if (strncasecmp(in, "\\ud", 3) == 0 && in[3] > '7') {
            unsigned long high = strtoul((char[]){in[3], in[4], in[5], 0}, NULL, 16) & 0x3ff;
            unsigned long low = strtoul((char[]){in[9], in[10], in[11], 0}, NULL, 16) & 0x3ff;
            out += snprintf(out, 11, "\\U%08lX", 0x10000 + (high << 10 | low));
            in += 12;
            continue;
        }
        if (*in == '\\')
            *out++ = *in++;
        *out++ = *in++;
    }
    *out = '\0';
    source->length = (size_t)(out - source->bytes);
}

bool source_decode(struct source *source, struct complaints *complaints) {
    static const char mark[] = "\xef\xbb\xbf";
    if (source->length > MAX_FILE_BYTES) {
        complain_at(complaints, whole_file, "the file is larger than the limit of %d MiB",
                    MAX_FILE_MIB);
        return false;
    }
    if ((starts_with(source, "\xff\xfe") || starts_with(source, "\xfe\xff")) &&
        !convert_utf16(source, complaints))
        return false;
    if (starts_with(source, mark)) {
        source->length -= strlen(mark);
        memmove(source->bytes, source->bytes + strlen(mark), source->length + 1);
    }
    join_surrogates(source);
    return true;
}
