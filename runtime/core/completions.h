/* Futures in the order in which they end. */
#ifndef SUBLOOP_CORE_COMPLETIONS_H
#define SUBLOOP_CORE_COMPLETIONS_H

#include "core/task.h"

struct sl_completions {
    struct block block;
    sl_id id;
    sl_loop *loop;
    struct link pending, ended;
    struct task *taker; /* inside sl_completions_next */
    struct wait wait;
    bool released; /* while there was a taker, who frees it */
};

#endif
