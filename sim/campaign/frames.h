/* What the maker of runs tells the campaign: a string of frames, which is the same whether it
 * crosses a socket or not. Both ends are one program, so structs go as they are. */
#ifndef SUBLOOP_CAMPAIGN_FRAMES_H
#define SUBLOOP_CAMPAIGN_FRAMES_H

#include "campaign/result.h"

enum frame_kind {
    FRAME_SEEN,   /* struct seen */
    FRAME_NOTE,   /* struct note, the outcome's JSON, words, and the run's decisions */
    FRAME_END,    /* struct batch_end, and the subject's counters */
    FRAME_DIGEST, /* uint64_t */
    /* One text each, of a run that is told in full. */
    FRAME_WHY,
    FRAME_WARNINGS,
    FRAME_LOG,
    FRAME_STORY,
    FRAME_ERROR
};

/* A hash that is new to the sender. Runs count from 1 in each batch. */
struct seen {
    uint64_t run, hash;
    enum distinct_set set;
};

/* A run that showed the sender something new. */
struct note {
    uint64_t run, outcome, signature;
    finding_set findings, failing;
    bool has_outcome;
    bool invalid;  /* the words are an error in the subject */
    bool hung;     /* the watchdog ended it */
    bool unlogged; /* its decisions were lost */
};

struct batch_end {
    uint64_t first; /* the index of its first run in the campaign */
    struct run_counts counts;
    unsigned gaps;
    bool exhausted; /* nothing is left to explore */
    bool stops;     /* its last run ends the campaign */
    bool died;      /* with its last run */
    bool bloated;   /* the worker's memory has grown, and it is best replaced */
};

#define FRAME_PARTS 4

struct part {
    const void *bytes;
    size_t size;
};

struct frame {
    enum frame_kind kind;
    struct part parts[FRAME_PARTS]; /* each is aligned for any of the above */
};

/* Zeroed, it is empty. */
struct frames {
    char *bytes;
    size_t length, capacity;
    bool unbuffered; /* frames go straight to `socket`, and nothing is allocated */
    int socket;
};

static inline struct part text_part(const char *text) {
    return (struct part){text, text ? __builtin_strlen(text) + 1 : 0};
}

/* NULL if the part is empty, or no text. */
const char *part_text(struct part part);

void frames_put(struct frames *frames, const struct frame *frame);
/* Reads the frame at *offset and moves past it. False if no whole one is there. */
bool frames_next(const struct frames *frames, size_t *offset, struct frame *frame);
/* The first of that kind. */
bool frames_find(const struct frames *frames, enum frame_kind kind, struct frame *frame);
/* A copy of the text of the first of that kind, or NULL. */
char *frames_text(const struct frames *frames, enum frame_kind kind);

/* Empties them into the socket. Safe in a signal handler. False if the other end has gone. */
bool frames_send(struct frames *frames, int socket);
/* Appends what one read gives. False at the end. */
bool frames_receive(struct frames *frames, int socket);
/* Leaves `frames` empty. */
struct frames frames_take(struct frames *frames);
void frames_free(struct frames *frames);

#endif
