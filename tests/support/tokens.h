/* Things that must reach their destructor exactly once. Any thread. */
#ifndef SUBLOOP_TESTS_TOKENS_H
#define SUBLOOP_TESTS_TOKENS_H

#include <stdatomic.h>
#include <subloop.h>

struct token {
    atomic_int drops;
};

struct token *new_token(void);
/* An sl_destructor. */
void drop_token(void *token);
/* Checks that each token was dropped once, and forgets them all. */
void check_tokens_at(const char *file, int line);

#endif
