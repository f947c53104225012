#include "search/move.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/text.h"

enum value_form {
    VALUE_NONE,
    VALUE_NUMBER,
    VALUE_DURATION
};

static const struct {
    const char *word;
    enum value_form form;
} verbs[VERB_KINDS] = {
    [VERB_POST] = {"post", VALUE_NONE},
    [VERB_TAKE] = {"take", VALUE_NONE},
    [VERB_CLOSE] = {"close", VALUE_NONE},
    [VERB_FUTURE_WRITE] = {"future-write", VALUE_NONE},
    [VERB_FUTURE_READ] = {"future-read", VALUE_NONE},
    [VERB_FUTURE_WAIT] = {"future-wait", VALUE_NONE},
    [VERB_SYNC] = {"sync", VALUE_NONE},
    [VERB_LOCK] = {"lock", VALUE_NONE},
    [VERB_UNLOCK] = {"unlock", VALUE_NONE},
    [VERB_READ] = {"read", VALUE_NONE},
    [VERB_WRITE] = {"write", VALUE_NONE},
    [VERB_POOL] = {"pool", VALUE_NONE},
    [VERB_NEXT_JOB] = {"next-job", VALUE_NONE},
    [VERB_LOOPS] = {"loops", VALUE_NONE},
    [VERB_START] = {"start", VALUE_NONE},
    [VERB_EXIT] = {"exit", VALUE_NONE},
    [VERB_JOIN] = {"join", VALUE_NONE},
    [VERB_RELEASE] = {"release", VALUE_NONE},
    [VERB_SOCKET] = {"socket", VALUE_NONE},
    [VERB_OPTION] = {"option", VALUE_NUMBER},
    [VERB_DURATION] = {"duration", VALUE_DURATION},
    [VERB_JITTER] = {"jitter", VALUE_DURATION},
    [VERB_FAULT] = {"fault", VALUE_NUMBER},
    [VERB_RANDOM] = {"random", VALUE_NUMBER},
    [VERB_WAIT] = {"wait", VALUE_NONE},
    [VERB_CANCEL] = {"cancel", VALUE_NONE},
};

struct move move_of_op(enum op op) {
    static const enum verb of_op[] = {
        [OP_POST] = VERB_POST,
        [OP_TAKE] = VERB_TAKE,
        [OP_LAST_TAKE] = VERB_TAKE,
        [OP_CLOSE] = VERB_CLOSE,
        [OP_FUTURE_WRITE] = VERB_FUTURE_WRITE,
        [OP_FUTURE_READ] = VERB_FUTURE_READ,
        [OP_FUTURE_WAIT] = VERB_FUTURE_WAIT,
        [OP_SYNC] = VERB_SYNC,
        [OP_LOCK] = VERB_LOCK,
        [OP_UNLOCK] = VERB_UNLOCK,
        [OP_VAR_READ] = VERB_READ,
        [OP_VAR_WRITE] = VERB_WRITE,
        [OP_POOL] = VERB_POOL,
        [OP_NEXT_JOB] = VERB_NEXT_JOB,
        [OP_LOOPS] = VERB_LOOPS,
        [OP_SPAWN] = VERB_START,
        [OP_EXIT] = VERB_EXIT,
        [OP_JOIN] = VERB_JOIN,
        [OP_RELEASE] = VERB_RELEASE,
        [OP_SOCKET] = VERB_SOCKET,
    };
    _Static_assert(COUNT_OF(of_op) == OP_KINDS, "each operation needs a verb");
    return (struct move){of_op[op], 0};
}

struct move move_of_choice(enum choice_kind kind, int64_t answer) {
    static const enum verb of_choice[CHOICE_KINDS] = {
        [CHOICE_OPTION] = VERB_OPTION, [CHOICE_DURATION] = VERB_DURATION,
        [CHOICE_JITTER] = VERB_JITTER, [CHOICE_FAULT] = VERB_FAULT,
        [CHOICE_RANDOM] = VERB_RANDOM,
    };
    if (kind == CHOICE_CANCEL)
        return (struct move){answer ? VERB_CANCEL : VERB_WAIT, 0};
    return (struct move){of_choice[kind], answer};
}

const char *verb_word(enum verb verb) {
    return verbs[verb].word;
}

struct move_text move_text(struct move move, uint64_t repeats) {
    char value[26] = "";
    char times[24] = "";
    if (verbs[move.verb].form == VALUE_NUMBER)
        snprintf(value, sizeof value, " %" PRId64, move.value);
    if (verbs[move.verb].form == VALUE_DURATION)
        snprintf(value, sizeof value, " %s", time_text(move.value).text);
    if (repeats > 1)
        snprintf(times, sizeof times, " x%" PRIu64, repeats);
    struct move_text result;
    snprintf(result.text, sizeof result.text, "%s%s%s", verbs[move.verb].word, value, times);
    return result;
}

static bool number_parse(const char *text, int64_t *out) {
    char *end = NULL;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return !errno && end != text && !*end;
}

static const char *value_parse(const char *text, struct move *move) {
    if (verbs[move->verb].form == VALUE_DURATION)
        return duration_parse(text, strlen(text), &move->value);
    if (verbs[move->verb].form == VALUE_NUMBER)
        return number_parse(text, &move->value) ? NULL : "it needs a whole number";
    return *text ? "only a count such as x3 may follow it" : NULL;
}

const char *move_parse(char *text, struct move *move, uint64_t *repeats) {
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        text[--length] = '\0';
    text += strspn(text, " ");

    int64_t count = 1;
    char *last = strrchr(text, ' ');
    if (last && last[1] == 'x') {
        if (!number_parse(last + 2, &count) || count < 1)
            return "a count is x and a number from 1, such as x3";
        *last = '\0';
    }
    *repeats = (uint64_t)count;

    const char *word = strsep(&text, " ");
    for (enum verb verb = 0; verb < VERB_KINDS; verb++) {
        if (strcmp(word, verbs[verb].word) == 0) {
            *move = (struct move){verb, 0};
            return value_parse(text ? text + strspn(text, " ") : "", move);
        }
    }
    return "there is no such move";
}
