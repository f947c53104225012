#include "scenario/code.h"

#include <stdlib.h>

#include "util/memory.h"

int error_words_add(struct error_words *words, struct symbol *word) {
    if (!word->error) {
        words->items = must_grow(words->items, &words->capacity, words->count + 1, sizeof word);
        word->error = FIRST_ERROR + (int)words->count;
        words->items[words->count++] = word;
    }
    return word->error;
}

const char *roles_in_words(unsigned roles) {
    static const struct {
        unsigned roles;
        const char *words;
    } phrases[] = {{IS_LOCK | IS_SEMAPHORE | IS_MUTEX, "a lock, semaphore or mutex"},
                   {IS_FUTURE | IS_EVENT, "a future or an event"},
                   {IS_FUTURE, "a future"},
                   {IS_LOOP, "a loop"},
                   {IS_LOCK, "a lock"},
                   {IS_SEMAPHORE, "a semaphore"},
                   {IS_EVENT, "an event"},
                   {IS_QUEUE, "a queue"},
                   {IS_MUTEX, "a mutex"},
                   {IS_VAR, "a variable"},
                   {IS_DECLARED_FUTURE, "a declared future"},
                   {IS_GIVEN_NAME, "a name given by `as`"},
                   {IS_COROUTINE, "a coroutine"},
                   {IS_LOCAL, "a local"}};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if ((roles & phrases[i].roles) == phrases[i].roles)
            return phrases[i].words;
    return NULL;
}

bool names_a_task(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, TASK_SUFFIX) == 0;
}

void code_free(struct code *code) {
    arena_free(&code->arena);
    arena_free(&code->symbols.arena);
    free(code->loops.items);
    free(code->objects.items);
    free(code->futures.items);
    free(code->error_words.items);
}
