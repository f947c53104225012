#include "support/tokens.h"

#include <stdlib.h>

#include "seam/compiler.h"
#include "support/checks.h"

static struct token tokens[1024];
static atomic_size_t token_count;

struct token *new_token(void) {
    size_t index = atomic_fetch_add(&token_count, 1);
    if (index >= COUNT_OF(tokens))
        abort();
    return &tokens[index];
}

void drop_token(void *token) {
    atomic_fetch_add(&((struct token *)token)->drops, 1);
}

void check_tokens_at(const char *file, int line) {
    size_t count = atomic_exchange(&token_count, 0);
    for (size_t i = 0; i < count; i++) {
        int drops = atomic_exchange(&tokens[i].drops, 0);
        check_at(drops == 1, file, line, "token %zu of %zu was dropped %d times", i + 1, count,
                 drops);
    }
}
