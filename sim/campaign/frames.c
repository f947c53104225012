#include "campaign/frames.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "util/memory.h"

#define ALIGNMENT 8
#define READ_SIZE 16384

struct header {
    uint64_t kind;
    uint64_t sizes[FRAME_PARTS];
};

static size_t padding_after(size_t size) {
    return -size % ALIGNMENT;
}

static bool send_all(int socket, const char *bytes, size_t size) {
    while (size) {
        ssize_t sent = send(socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return false;
        bytes += sent;
        size -= (size_t)sent;
    }
    return true;
}

static void append(struct frames *frames, const void *bytes, size_t size) {
    if (!size)
        return;
    if (frames->unbuffered) {
        send_all(frames->socket, bytes, size);
        return;
    }
    frames->bytes = must_grow(frames->bytes, &frames->capacity, frames->length + size, 1);
    memcpy(frames->bytes + frames->length, bytes, size);
    frames->length += size;
}

void frames_put(struct frames *frames, const struct frame *frame) {
    static const char zeros[ALIGNMENT];
    struct header header = {.kind = frame->kind};
    for (size_t i = 0; i < FRAME_PARTS; i++)
        header.sizes[i] = frame->parts[i].size;
    append(frames, &header, sizeof header);
    for (size_t i = 0; i < FRAME_PARTS; i++) {
        append(frames, frame->parts[i].bytes, frame->parts[i].size);
        append(frames, zeros, padding_after(frame->parts[i].size));
    }
}

/* A worker runs users' code, which may have written over anything. */
static bool is_well_formed(const struct frame *frame) {
    size_t size = frame->parts[0].size;
    switch (frame->kind) {
    case FRAME_SEEN:
        return size == sizeof(struct seen) &&
               ((const struct seen *)frame->parts[0].bytes)->set < SET_KINDS;
    case FRAME_NOTE:
        return size == sizeof(struct note);
    case FRAME_END:
        return size == sizeof(struct batch_end);
    case FRAME_DIGEST:
        return size == sizeof(uint64_t);
    default:
        return true;
    }
}

bool frames_next(const struct frames *frames, size_t *offset, struct frame *frame) {
    struct header header;
    size_t at = *offset;
    if (frames->length - at < sizeof header)
        return false;
    memcpy(&header, frames->bytes + at, sizeof header);
    at += sizeof header;
    frame->kind = (enum frame_kind)header.kind;
    for (size_t i = 0; i < FRAME_PARTS; i++) {
        size_t size = header.sizes[i];
        size_t left = frames->length - at;
        if (size > left || padding_after(size) > left - size)
            return false;
        frame->parts[i] = (struct part){frames->bytes + at, size};
        at += size + padding_after(size);
    }
    *offset = at;
    return is_well_formed(frame);
}

bool frames_find(const struct frames *frames, enum frame_kind kind, struct frame *frame) {
    for (size_t offset = 0; frames_next(frames, &offset, frame);)
        if (frame->kind == kind)
            return true;
    return false;
}

const char *part_text(struct part part) {
    const char *text = part.bytes;
    return part.size && text[part.size - 1] == '\0' ? text : NULL;
}

char *frames_text(const struct frames *frames, enum frame_kind kind) {
    struct frame frame;
    const char *text = frames_find(frames, kind, &frame) ? part_text(frame.parts[0]) : NULL;
    return text ? must_copy(text) : NULL;
}

bool frames_send(struct frames *frames, int socket) {
    bool sent = send_all(socket, frames->bytes, frames->length);
    frames->length = 0;
    return sent;
}

bool frames_receive(struct frames *frames, int socket) {
    if (frames->capacity - frames->length < READ_SIZE / 4)
        frames->bytes = must_grow(frames->bytes, &frames->capacity, frames->length + READ_SIZE, 1);
    ssize_t got =
        recv(socket, frames->bytes + frames->length, frames->capacity - frames->length, 0);
    if (got > 0)
        frames->length += (size_t)got;
    return got > 0 || (got < 0 && errno == EINTR);
}

struct frames frames_take(struct frames *frames) {
    struct frames taken = *frames;
    *frames = (struct frames){0};
    return taken;
}

void frames_free(struct frames *frames) {
    free(frames_take(frames).bytes);
}
